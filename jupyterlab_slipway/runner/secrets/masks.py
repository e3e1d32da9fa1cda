"""Replaces credentials: for good in what is shown, and reversibly in what is stored."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, cast
from urllib.parse import quote

from .telling import in_file, in_value

SHOWN = "***"
_OUR_FIELDS = ("type", "kind", "report")
"""A report is stored as a blob, and masked then."""
_BLOCK_BYTES = 1 << 20
_LARGEST_FILE_BYTES = 256 << 10


class Masks:
    """A stored mask is as long as its value, so pickles and archives keep their offsets.

    It follows from the secret's name, not its value, so any step that has the secret can undo it.
    """

    def __init__(self, values: dict[str, str]) -> None:
        """Each label is a secret's name, a `#`, and what tells its parts apart."""
        self.values = values
        longest_first = sorted(values.items(), key=lambda item: -len(item[1]))
        self._texts = list(dict.fromkeys(value for _, value in longest_first))
        raw = [(label, os.fsencode(value)) for label, value in longest_first]
        self._hiding = [(value, _mask(label, len(value)), label) for label, value in raw]
        self._revealing = [(mask, value, label) for value, mask, label in self._hiding]

    def shown(self, value: Any) -> Any:
        """For anything that JSON can hold."""
        if isinstance(value, str):
            for text in self._texts:
                value = value.replace(text, SHOWN)
        elif isinstance(value, list):
            return [self.shown(each) for each in value]
        elif isinstance(value, dict):
            return {self.shown(key): self.shown(each) for key, each in value.items()}
        return value

    def shown_in(self, fields: dict[str, Any]) -> dict[str, Any]:
        """For an event or a failure. A password may be a word that its own structure has too."""
        return {
            key: each if key in _OUR_FIELDS else self.shown(each) for key, each in fields.items()
        }

    def split_unfinished(self, text: str) -> tuple[str, str]:
        """What can be shown of a stream's text, and its end if a credential may begin there."""
        cut = len(text)
        for secret in self._texts:
            at = text.find(secret[0], max(0, len(text) - len(secret) + 1), cut)
            while at >= 0 and not secret.startswith(text[at:]):
                at = text.find(secret[0], at + 1, cut)
            cut = cut if at < 0 else at
        # A whole one may end with what another begins with, and must not be cut in two.
        while whole := [at for secret in self._texts if (at := _across(text, secret, cut)) >= 0]:
            cut = min(whole)
        return self.shown(text[:cut]), text[cut:]

    def hidden(self, source: IO[bytes]) -> Replacing:
        return source if isinstance(source, Replacing) else Replacing(source, self._hiding)

    def revealed(self, source: IO[bytes]) -> Replacing:
        return Replacing(source, self._revealing)


class Replacing:
    """Reads a stream with some texts replaced by others of the same length."""

    def __init__(self, source: IO[bytes], pairs: list[tuple[bytes, bytes, str]]) -> None:
        self.found: set[str] = set()
        """The labels of those that it has met."""
        self._source = source
        self._pairs = pairs
        self._held = len(pairs[0][0]) - 1
        self._buffer = bytearray()
        self._position = 0
        self._has_ended = False

    @property
    def stream(self) -> IO[bytes]:
        return cast("IO[bytes]", self)

    def read(self, size: int = -1) -> bytes:
        while not self._has_ended and (size < 0 or len(self._buffer) < size + self._held):
            self._fill()
        data = bytes(self._buffer if size < 0 else self._buffer[:size])
        del self._buffer[: len(data)]
        self._position += len(data)
        return data

    def seek(self, position: int) -> None:
        """Only back to its start."""
        assert position == 0
        self._source.seek(0)
        self._buffer, self._position, self._has_ended = bytearray(), 0, False

    def tell(self) -> int:
        return self._position

    def _fill(self) -> None:
        block = self._source.read(_BLOCK_BYTES)
        self._has_ended = not block
        start = max(0, len(self._buffer) - self._held)
        self._buffer += block
        for old, new, label in self._pairs:
            at = self._buffer.find(old, start)
            while at >= 0:
                self._buffer[at : at + len(old)] = new
                self.found.add(label)
                at = self._buffer.find(old, at + len(old))


def find_masks(variables: dict[str, str], files: dict[str, Path]) -> Masks | None:
    """Both are by the secret's name. None where nothing among them is a credential."""
    found = {name: list(in_value(name, value)) for name, value in variables.items()}
    for name, path in files.items():
        with contextlib.suppress(OSError, UnicodeError):
            if path.stat().st_size <= _LARGEST_FILE_BYTES:
                found[name] = list(in_file(os.path.basename(name), path.read_text("utf-8")))
    values = {
        f"{name}#{at}.{form}.{len(text)}": text
        for name, parts in found.items()
        for at, part in enumerate(dict.fromkeys(parts))
        for form, text in enumerate(dict.fromkeys(_spellings(part)))
    }
    return Masks(values) if values else None


def held_here(hidden: dict[str, list[str]]) -> tuple[dict[str, str], dict[str, Path]]:
    """Those of these variables that this process has, and the files at or below these paths."""
    variables = {name: os.environ[name] for name in hidden["variables"] if name in os.environ}
    files = {top: Path(top) for top in hidden["paths"] if os.path.isfile(top)}
    for top in hidden["paths"]:
        for folder, below, names in os.walk(top, followlinks=True):
            # Kubernetes has each key of a Secret once more, under a dated folder.
            below[:] = [name for name in below if not name.startswith("..")]
            files.update((os.path.join(folder, name), Path(folder, name)) for name in names)
    return variables, files


def _spellings(text: str) -> Iterator[str]:
    yield text
    yield json.dumps(text)[1:-1]
    yield repr(text)[1:-1]
    if not {"\n", ":"} & {*text}:
        yield quote(os.fsencode(text), safe="")


def _mask(label: str, length: int) -> bytes:
    digest = base64.b64encode(hashlib.sha256(os.fsencode(label)).digest(), b"-_")
    return (b"*" + digest[:11]).ljust(length, b"*")[:length]


def _across(text: str, secret: str, cut: int) -> int:
    return text.find(secret, max(0, cut - len(secret) + 1), cut + len(secret) - 1)

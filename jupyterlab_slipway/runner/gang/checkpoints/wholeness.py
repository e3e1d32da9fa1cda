"""Signs that a save was cut short, for when a rank stops without warning."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO

_LARGEST_PARSED_BYTES = 16 << 20
_ZIP_TAIL_BYTES = 66_000
_NEVER_EMPTY = (".pt", ".pth", ".ckpt", ".safetensors", ".keras", ".h5", ".npz", ".npy", ".pkl")


def is_whole(path: Path) -> bool | None:
    """None where its format does not tell."""
    try:
        with path.open("rb") as file:
            return _judge(file, path.suffix, os.fstat(file.fileno()).st_size)
    except OSError:
        return None
    except (ValueError, LookupError, TypeError, AttributeError):
        return False


def _judge(file: IO[bytes], suffix: str, size: int) -> bool | None:
    head = file.read(8)
    file.seek(max(size - _ZIP_TAIL_BYTES, 0))
    tail = file.read()
    if head.startswith(b"PK\x03\x04"):  # torch.save, Keras and NumPy's archives
        return b"PK\x05\x06" in tail
    if suffix == ".json" and size <= _LARGEST_PARSED_BYTES:
        file.seek(0)
        text = file.read()
        with contextlib.suppress(ValueError):
            json.loads(text)
            return True
        return None if text.endswith(b"}\n") else False  # it may have one value on each line
    if not size:
        return False if suffix in _NEVER_EMPTY else None
    if suffix == ".safetensors":
        file.seek(8)
        length = int.from_bytes(head, "little")
        parts = json.loads(file.read(min(length, _LARGEST_PARSED_BYTES))).values()
        ends = [part["data_offsets"][1] for part in parts if "data_offsets" in part]
        return size >= 8 + length + int(max(ends, default=0))
    if suffix in (".pkl", ".pickle") and head.startswith(b"\x80"):
        return tail.endswith(b".")
    return None


def unfinished_folders(names: Iterable[str]) -> list[str]:
    """The last of a numbered series, such as `step-200/`, if it lacks what the one before has."""
    series: dict[tuple[str, str], dict[tuple[int, str], set[str]]] = {}
    for name in names:
        if found := re.match(r"((?:[^/]*/)*?[^/\d]*)(\d+)([^/\d]*)/", name):
            folders = series.setdefault((found[1], found[3]), {})
            folders.setdefault((int(found[2]), found[0]), set()).add(name[found.end() :])
    return [
        last[1]
        for folders in series.values()
        if len(folders) > 1
        for before, last in [sorted(folders)[-2:]]
        if folders[last] < folders[before]
    ]

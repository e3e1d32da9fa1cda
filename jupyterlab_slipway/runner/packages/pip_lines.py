"""Makes the notebook's own `%pip install` lines work beside the layer."""

from __future__ import annotations

import contextlib
import importlib.metadata
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .survey import normal_name
from .wheels import site_folder

_ARGUMENTS = re.compile(r"""(\bpip3?\s+(?:-\S+\s+)*install\b)((?:"[^"]*"|'[^']*'|[^;&|\n])*)""")
_WORD = re.compile(r"""(?:(-e|--editable|-r|--requirement)[\s=]+)?("[^"]*"|'[^']*'|\S+)""")
_ANEW = ("-U", "--upgrade", "--force-reinstall", "--ignore-installed", "-I")


class PipLines:
    def __init__(self, layer: dict[str, Any]) -> None:
        self._prefix = Path(layer["prefix"])
        self._given: dict[str, str] = layer["given"]

    def rewrite(self, line: str) -> str:
        """Name each path or repository that came along by its package, which pip then finds."""
        return _ARGUMENTS.sub(lambda found: found[1] + self._rewrite_arguments(found[2]), line)

    def _rewrite_arguments(self, arguments: str) -> str:
        rewritten = _WORD.sub(self._rewrite_word, arguments)
        if rewritten == arguments:
            return arguments
        # With these, pip would ask an index for a package of that name.
        return _WORD.sub(lambda word: "" if word[0] in _ANEW else word[0], rewritten)

    def _rewrite_word(self, word: re.Match[str]) -> str:
        option, text = word[1], word[2].strip("'\"")
        if option not in ("-r", "--requirement"):
            return self._given.get(text, word[0])
        with contextlib.suppress(OSError, ValueError):
            lines = Path(text).read_text("utf-8-sig").splitlines()
            bare = [re.sub(r"^(-e|--editable)[\s=]+|\s+#.*", "", line.strip()) for line in lines]
            if any(line in self._given for line in bare):
                descriptor, name = tempfile.mkstemp(".txt", dir=self._prefix.parent)
                with open(descriptor, "w", encoding="utf-8") as file:
                    file.writelines(f"{self._given.get(b, line)}\n" for b, line in zip(bare, lines))
                return f"-r {name}"
        return word[0]

    @contextlib.contextmanager
    def installing(self) -> Iterator[None]:
        """In a virtual environment pip leaves the layer's copy, which would hide the new one."""
        own = site_folder(self._prefix)
        before = _records(own)
        yield
        new = {
            normal_name(os.path.basename(path).split("-")[0]) for path, _ in _records(own) - before
        }
        for record in own.glob("*.dist-info"):
            if normal_name(record.name.split("-")[0]) in new:
                self._remove(record)
        importlib.invalidate_caches()

    def _remove(self, record: Path) -> None:
        for file in importlib.metadata.PathDistribution(record).files or ():
            path = Path(os.path.normpath(record.parent / file))
            if path.is_relative_to(self._prefix):
                path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            record.rmdir()


def _records(but: Path) -> set[tuple[str, int]]:
    folders = (Path(path) for path in sys.path if path.endswith("-packages") and Path(path) != but)
    return {
        (str(record), record.stat().st_mtime_ns)
        for folder in folders
        for record in folder.glob("*.dist-info")
    }

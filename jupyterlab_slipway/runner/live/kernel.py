"""The runner's machinery for values, in a process that it did not start and must not alter."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from ..store import FolderStore
from ..values.functions import is_definition
from ..values.imports import Imports
from ..values.units import Unit, Units

ABSENT = object()
_PLAIN = (int, float, bool, str, bytes, complex)


class RefusalError(Exception):
    """The message is a whole sentence for the user."""


def is_same(one: Any, other: Any) -> bool:
    """Running `rate = 0.1` again makes another object, and changes nothing."""
    return one is other or (type(one) is type(other) and type(one) in _PLAIN and one == other)


class Meeting(FolderStore):
    """The folder that kernel and gateway share. A job waits for a full disk; a user should not."""

    def write(self, key: str, source: IO[bytes], size: int, once: bool = False) -> bool:
        with self._refusing():
            return super().write(key, source, size, once)

    @contextlib.contextmanager
    def drafting(self, key: Any) -> Iterator[IO[bytes]]:
        with self._refusing(), super().drafting(key) as draft:
            yield draft

    @contextlib.contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RefusalError(
                f"The variables cannot be written to {self.root.parent} ({error.strerror}); make"
                " room there, or move it with SLIPWAY_HOME."
            ) from error


class KernelImports(Imports):
    """Nobody watched this process's imports, so its modules are taken as they are now."""

    def __init__(self) -> None:
        super().__init__("\0")
        self.look_again()

    def look_again(self) -> None:
        for name, module in list(sys.modules.items()):
            with contextlib.suppress(Exception):
                if _is_users_file(object.__getattribute__(module, "__dict__")["__file__"]):
                    self.local[name] = module
        self._imported("")
        for space in self._originals.values():
            for name in [n for n, value in space.items() if _is_notebooks(value)]:
                del space[name]


def _is_users_file(file: str) -> bool:
    is_installed = "-packages/" in file or file.startswith(os.path.dirname(os.__file__))
    return not is_installed and os.path.isfile(file)


def _is_notebooks(value: Any) -> bool:
    return type(value).__module__ == "__main__" or is_definition(value)


class KernelUnits(Units):
    def __init__(self, meeting: Meeting, records: dict[str, Any], home: str) -> None:
        """`home` is the notebook's folder, which stands for the job's in the paths that travel."""
        workspace = home if len(Path(home).parts) > 1 else "\0"
        super().__init__(meeting, records, KernelImports(), workspace, str(meeting.root.parent))

    def watch(self, sent: Iterable[Unit], others: dict[str, Any]) -> dict[str, Unit]:
        """From now on `find_stale` tells of changes to these. Return the units of `others`."""
        self.present.update((unit.id, unit) for unit in sent)
        packed = list(self.present.values())
        watched = self.add_live(others)
        for unit in packed:
            unit.fingerprint = self._fingerprint(unit)
        return watched

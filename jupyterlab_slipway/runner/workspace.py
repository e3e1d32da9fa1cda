"""The fresh folder that a step runs in, and the files that it leaves there."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from .store import Store, StoreError, transfer_each

_CACHES = {"__pycache__", ".ipynb_checkpoints"}

_Signature = tuple[int, int, int]


class Workspace:
    def __init__(self, root: Path, store: Store, bundle: dict[str, Any]) -> None:
        self._root = root
        self.folder = self._inside(root / bundle["folder"])
        self.folder.mkdir(parents=True)
        for name in bundle["emptyFolders"]:
            self._inside(self.folder / name).mkdir(parents=True, exist_ok=True)
        transfer_each(lambda entry: self._unpack(store, entry), bundle["files"])
        # Last, so that nothing is unpacked through one.
        for link in bundle["links"]:
            path = self._inside(self.folder / link["name"])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(link["target"])
        self._links = {self._normal(self.folder / link["name"]) for link in bundle["links"]}
        self._outside: list[Path] = []
        self._before = dict(_signatures(_files_under(root)))

    def also_watch(self, names: Iterable[str]) -> None:
        """Keep what appears at these absolute paths too: in a pod it would be lost."""
        paths = (Path(os.path.expanduser(name)) for name in names)
        self._outside = [path for path in paths if not os.path.lexists(path)]

    def written(self) -> dict[str, Path]:
        """Return the new and changed files, by their names relative to the notebook."""
        found = {
            os.path.relpath(path, self.folder): path
            for path, signature in _signatures(_files_under(self._root))
            if self._before.get(path) != signature and path not in self._links
        }
        for top in self._outside:
            found.update((str(path), path) for path, _ in _signatures([top, *_files_under(top)]))
        return {
            os.fsencode(name).decode(errors="backslashreplace"): found[name]
            for name in sorted(found)
        }

    def _unpack(self, store: Store, entry: dict[str, Any]) -> None:
        path = self._inside(self.folder / entry["name"])
        store.download({"sha256": entry["sha256"], "size": entry["size"]}, path)
        if entry["executable"]:
            path.chmod(0o755)
        # Dated back, so that a rewrite within the clock's resolution still shows.
        earlier = time.time() - 10
        os.utime(path, (earlier, earlier))

    @staticmethod
    def _normal(path: Path) -> Path:
        return Path(os.path.normpath(path))

    def _inside(self, path: Path) -> Path:
        if not path.resolve().is_relative_to(self._root.resolve()):
            raise StoreError(f"the bundle names {path}, which is outside its folder")
        return self._normal(path)


def _files_under(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if name not in _CACHES]
        yield from (Path(folder, name) for name in names)


def _signatures(paths: Iterable[Path]) -> Iterator[tuple[Path, _Signature]]:
    for path in paths:
        try:
            status = path.stat()
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            yield path, (status.st_ino, status.st_size, status.st_mtime_ns)

"""The fresh folder that a step runs in, and the files that it leaves there."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .handover.state import DELETED, FOLDER
from .store import BLOCK_BYTES, BlobRef, Hashing, Store, StoreError, transfer_each

if TYPE_CHECKING:
    from .paths import Aliases

_LARGEST_REWRITTEN_BYTES = 128 << 20
_SMALLEST_LINKED_BYTES = 64 << 20
_CACHES = {"__pycache__", ".ipynb_checkpoints"}


class _Entry(NamedTuple):
    signature: tuple[int, ...] | None
    """For a file, or a link to one."""
    link: str | None
    is_folder: bool
    accessed: int


class Survey(NamedTuple):
    """By names relative to the notebook, or absolute for what lies outside the workspace."""

    written: dict[str, Path]
    others: dict[str, dict[str, Any]]
    """New folders and links, and what is gone."""
    opened: list[str]


class Workspace:
    def __init__(
        self, root: Path, store: Store, bundle: dict[str, Any], is_guest: bool = False
    ) -> None:
        """`is_guest` says that earlier steps may have run on a machine with other folders."""
        self.root = root
        self.linked: set[Path] = set()
        """Large inputs that are links into a claim which pods share. They count as files."""
        self._views: set[str] = set()
        self._is_guest = is_guest
        self.folder = self._inside(root / bundle["folder"])
        self._store = store
        self._bundle = bundle
        self._links = {self._normal(self.folder / link["name"]) for link in bundle["links"]}
        self.aliases: Aliases | None = None
        """Set it before filling, where absolute paths are to lead into the workspace."""
        self._outside: list[Path] = []
        self._before: dict[Path, _Entry] = {}

    def fill(self, changes: dict[str, dict[str, Any]], keep: Iterable[str], start: str) -> Path:
        """Unpack the bundle as earlier steps changed it, and return the folder to start in.

        What appears at the absolute paths in `keep` is kept too: in a pod it would be lost.
        """
        bundle = self._bundle
        paths = (Path(os.path.expanduser(name)) for name in keep)
        new = [path for path in paths if self._is_unused(path)]
        for name in ("", start, *bundle["emptyFolders"]):
            self._inside(self.folder / name).mkdir(parents=True, exist_ok=True)
        for entry in bundle["files"]:
            self._inside(self.folder / entry["name"]).parent.mkdir(parents=True, exist_ok=True)
        absolute = {name: change for name, change in changes.items() if os.path.isabs(name)}
        self._apply(
            {entry["name"]: entry for entry in bundle["files"]},
            {link["name"]: {"link": link["target"]} for link in bundle["links"]},
            {name: change for name, change in changes.items() if name not in absolute},
        )
        if self.aliases:
            self.aliases.make(self.folder)
        self._apply({}, {}, absolute)
        self._outside = [path for path in new if self._resolve(path) == path]
        self._before = dict(self._entries())
        return self._inside(self.folder / start)

    def _is_unused(self, path: Path) -> bool:
        is_made = self.aliases and path in self.aliases.folders and path != Path.home()
        return not os.path.lexists(path) or bool(is_made and path.is_dir() and not os.listdir(path))

    def _resolve(self, path: Path) -> Path:
        return self.aliases.resolve(path) if self.aliases else path

    def _apply(
        self, files: dict[str, Any], links: dict[str, Any], changes: dict[str, dict[str, Any]]
    ) -> None:
        for name, change in changes.items():
            if change.get("folder"):
                with self._placing(name) as path:
                    path.mkdir(parents=True, exist_ok=True)
            elif not os.path.isabs(name) and self._place(name).is_dir():
                shutil.rmtree(self._place(name))
        transfer_each(
            self._unpack, [item for item in (files | changes).items() if "sha256" in item[1]]
        )
        # Last, so that nothing is unpacked through one.
        for name, change in (links | changes).items():
            if "link" in change:
                with self._placing(name) as path:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    if not (path.is_symlink() and os.readlink(path) == change["link"]):
                        path.symlink_to(change["link"])

    def name_of(self, path: str | Path) -> str:
        path = self._resolve(Path(path))
        is_inside = path.is_relative_to(self.root)
        name = os.path.relpath(path, self.folder) if is_inside else str(path)
        return os.fsencode(name).decode(errors="backslashreplace")

    def is_named_in(self, path: Path) -> bool:
        """Whether this is a text file with paths that the next step's copy must have rewritten."""
        with path.open("rb") as file:
            if b"\0" in file.read(8192) or path.stat().st_size > _LARGEST_REWRITTEN_BYTES:
                return False
            file.seek(0)
            text = file.read()
        return os.fsencode(self.root) in text and b"\0" not in text

    def survey(self, also: Iterable[str] = ()) -> Survey:
        """`also` names paths outside the workspace that the step is known to have written."""
        now = dict(self._entries())
        others = (path for path in map(Path, also) if self._resolve(path) == path)
        now.update(entry for path in others for entry in _tree(path))
        found = Survey({}, {}, [])
        for path in sorted({*now, *self._before}, key=self.name_of):
            name, before, entry = self.name_of(path), self._before.get(path), now.get(path)
            if not entry:
                found.others[name] = DELETED
                continue
            if entry.signature and entry.signature != (before and before.signature):
                found.written.update({} if path in self._links else {name: path})
            elif path in self.linked or (
                before and entry.signature and entry.accessed != before.accessed
            ):
                found.opened.append(name)
            if entry.link and entry.link != (before and before.link):
                found.others[name] = {"version": f"link {entry.link}", "link": entry.link}
            elif entry.is_folder and not (before and before.is_folder):
                found.others[name] = FOLDER
        return found

    def _entries(self) -> Iterator[tuple[Path, _Entry]]:
        for top in (self.root, *self._outside):
            for path, entry in _tree(top):
                if self.aliases and path in self.aliases.targets:
                    continue
                # The next step's workspace lies elsewhere.
                is_inside = entry.link and Path(entry.link).is_relative_to(self.root)
                link = os.path.relpath(str(entry.link), path.parent) if is_inside else entry.link
                is_view = link and os.path.dirname(link) in self._views
                yield path, entry._replace(link=None if is_view else link)

    def _unpack(self, item: tuple[str, dict[str, Any]]) -> None:
        name, entry = item
        blob = BlobRef(sha256=entry["sha256"], size=entry["size"])
        with self._placing(name) as path:
            if os.path.isabs(name):
                # Steps on one machine share it, and another may be reading it.
                if entry.get("workspace") or not _holds(path, blob):
                    self._write(path, blob, entry)
            elif not self._link(path, blob, entry):
                self._write(path, blob, entry)

    def _link(self, path: Path, blob: BlobRef, entry: dict[str, Any]) -> bool:
        is_as_stored = not (entry["executable"] or entry.get("workspace"))
        view = is_as_stored and blob["size"] >= _SMALLEST_LINKED_BYTES and self._store.view(blob)
        if view:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(view)
            self.linked.add(path)
            self._views.add(str(view.parent))
        return bool(view)

    def _write(self, path: Path, blob: BlobRef, entry: dict[str, Any]) -> None:
        self._store.download(blob, path)
        if earlier_root := entry.get("workspace"):
            text = path.read_bytes()
            path.write_bytes(text.replace(os.fsencode(earlier_root), os.fsencode(self.root)))
        if entry["executable"]:
            path.chmod(0o755)
        # Dated back, so that a rewrite within the clock's resolution still shows, and a read too.
        earlier = time.time() - 10
        os.utime(path, (earlier, earlier))

    @contextlib.contextmanager
    def _placing(self, name: str) -> Iterator[Path]:
        try:
            yield self._place(name)
        except OSError as error:
            is_barred = error.errno in (errno.EACCES, errno.EROFS)
            if not (is_barred and self._is_guest and os.path.isabs(name)):
                raise
            self._store.note(
                f"An earlier step's {name} cannot be put here ({error.strerror}); if this step"
                " needs it, write it to the notebook's folder."
            )

    def _place(self, name: str) -> Path:
        return Path(name) if os.path.isabs(name) else self._inside(self.folder / name)

    @staticmethod
    def _normal(path: Path) -> Path:
        return Path(os.path.normpath(path))

    def _inside(self, path: Path) -> Path:
        # What is checked must be what is used: `..` after a link means two things.
        normal = self._normal(path)
        if not Path(os.path.realpath(normal)).is_relative_to(self.root.resolve()):
            raise StoreError(f"the bundle names {path}, which is outside its folder")
        return normal


def _holds(path: Path, blob: BlobRef) -> bool:
    if not path.is_file() or path.stat().st_size != blob["size"]:
        return False
    with path.open("rb") as file:
        hashing = Hashing(file)
        while hashing.read(BLOCK_BYTES):
            pass
    return hashing.digest.hexdigest() == blob["sha256"]


def _tree(top: Path) -> Iterator[tuple[Path, _Entry]]:
    paths = [top]
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if name not in _CACHES]
        paths.extend(Path(folder, name) for name in (*subfolders, *names))
    for path in paths:
        link = os.readlink(path) if path.is_symlink() else None
        try:
            status = path.stat()
        except OSError:
            yield from [(path, _Entry(None, link, False, 0))] if link else ()
            continue
        is_file, is_folder = stat.S_ISREG(status.st_mode), stat.S_ISDIR(status.st_mode)
        signature = status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode & 0o100
        if is_file or is_folder:
            yield (
                path,
                _Entry(
                    signature if is_file else None, link, is_folder and not link, status.st_atime_ns
                ),
            )

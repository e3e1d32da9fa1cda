"""Stores one node's snapshots of one round, and drops those that can no longer be needed."""

from __future__ import annotations

import contextlib
import io
from typing import Any, NamedTuple

from ...store import Store, StoreError, transfer_each
from .folder import Entry, Folder
from .snapshots import FOR_GOOD, Files, Snapshots, Span, content_keys, latest_together

_IN_MEMORY_BYTES = 64 << 20
_MOST_KEPT = 8
# How far apart the nodes may begin one save.
_LARGEST_SKEW_SECONDS = 30


class _Kept(NamedTuple):
    span: Span
    files: Files
    is_settled: bool


class Copier:
    def __init__(
        self, store: Store, snapshots: Snapshots, folder: Folder, position: int, has_peers: bool
    ) -> None:
        self._store = store
        self._snapshots = snapshots
        self._folder = folder
        self._position = position
        self._has_peers = has_peers
        self._base = self.stored = folder.entries
        self._kept: list[_Kept] = []
        self._uploaded: dict[tuple[str, Entry], dict[str, Any]] = {}

    @property
    def has_stored(self) -> bool:
        return bool(self._kept)

    def copy(
        self, entries: dict[str, Entry], since: float, until: float | None, is_settled: bool
    ) -> bool:
        """Return False if the folder changed meanwhile. Without `until`, it holds for good."""
        names = [n for n in {*entries, *self._base} if entries.get(n) != self._base.get(n)]
        wanted = [(name, entries[name]) for name in names if name in entries]
        try:
            if not self._upload([each for each in wanted if each not in self._uploaded]):
                return False
            files: Files = {**dict.fromkeys(names), **{n: self._uploaded[n, e] for n, e in wanted}}
            span = self._span(round(since * 1000), until)
            self._snapshots.write(span, files, is_settled)
            self._kept.append(_Kept(span, files, is_settled))
            self.stored = entries
        finally:
            with contextlib.suppress(StoreError, OSError):
                self._drop_superseded(set(wanted))
        return True

    def confirm(self, until: float | None) -> None:
        """Say that the last snapshot was still this node's state then. At first it is the base."""
        last = self._kept[-1] if self._kept else _Kept(Span(self._position, 0, -1), {}, True)
        span = self._span(last.span.since, until)
        if self._has_peers and span.until > last.span.until:
            self._snapshots.write(span, last.files, last.is_settled)
            self._kept[-1:] = [last._replace(span=span)]
            self._store.delete(self._snapshots.key(last.span))

    def _span(self, since_ms: int, until: float | None) -> Span:
        """It is cut short, so that it does not meet the next save of a node that is ahead."""
        if until is None:
            return Span(self._position, since_ms, FOR_GOOD)
        length = max(round(until * 1000) - since_ms, 0)
        margin = min(length // 2, _LARGEST_SKEW_SECONDS * 1000)
        return Span(self._position, since_ms, since_ms + length - margin)

    def _upload(self, files: list[tuple[str, Entry]]) -> bool:
        held: dict[str, bytes] = {}
        if sum(entry.size for _, entry in files) <= _IN_MEMORY_BYTES:
            # Small files are read at once, so that the next save need not wait for the store.
            with contextlib.suppress(OSError):
                path = self._folder.path
                held = {name: (path / name).read_bytes() for name, e in files if not e.link}
            if not all(self._is_unchanged(*file) for file in files):
                return False
        return all(transfer_each(lambda f: self._upload_one(f[0], f[1], held.get(f[0])), files))

    def _upload_one(self, name: str, entry: Entry, held: bytes | None) -> bool:
        if entry.link:
            self._uploaded[name, entry] = {"link": entry.link}
            return True
        size = entry.size if held is None else len(held)
        try:
            with (
                (self._folder.path / name).open("rb") if held is None else io.BytesIO(held) as file
            ):
                content = self._snapshots.write_content(self._store.hidden(file), size)
        except (StoreError, OSError):
            if self._is_unchanged(name, entry) and (self._folder.path / name).exists():
                raise
            return False
        if held is None and not self._is_unchanged(name, entry):
            self._store.delete(content["key"])
            return False
        self._uploaded[name, entry] = {**content, "modified": entry.modified_ns}
        return True

    def _is_unchanged(self, name: str, entry: Entry) -> bool:
        try:
            status = (self._folder.path / name).lstat()
        except OSError:
            return False
        now = status.st_size, status.st_mtime_ns, status.st_ino
        return now == entry[:3] or self._folder.is_log(name)

    def _drop_superseded(self, wanted: set[tuple[str, Entry]]) -> None:
        """An older snapshot stays until the other nodes have stored theirs of a later moment."""
        together = latest_together(self._snapshots.spans()) if self._has_peers else []
        floor = next((s.since for s in together if s.position == self._position), 0)
        recent = self._kept[-_MOST_KEPT if self._has_peers else -1 :]
        for kept in list(self._kept):
            if kept.span not in together and (kept.span.since < floor or kept not in recent):
                self._store.delete(self._snapshots.key(kept.span))
                self._kept.remove(kept)
        needed = {key for kept in self._kept for key in content_keys(kept.files)}
        for file, content in list(self._uploaded.items()):
            if file not in wanted and content.get("key") not in needed:
                if "key" in content:
                    self._store.delete(content["key"])
                del self._uploaded[file]

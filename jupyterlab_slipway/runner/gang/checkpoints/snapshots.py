"""The checkpoints of one round in the store: what it began with, and each node's changes to that.

A snapshot's key says from when to when it was its node's state. Shards from several nodes belong
together only if there was one moment at which each was so.
"""

from __future__ import annotations

import json
import os
from typing import IO, Any, NamedTuple, Optional, cast

from ... import layout
from ...store import Hashing, Store, transfer_each
from .wholeness import unfinished_folders

FOR_GOOD = 10**13 - 1
Files = dict[str, Optional[dict[str, Any]]]
"""By name: a file's `key`, `size`, `sha256` and `modified`, a `link`, or None if deleted."""


class Span(NamedTuple):
    """In milliseconds since 1970."""

    position: int
    since: int
    until: int


def latest_together(spans: list[Span]) -> list[Span]:
    """One for each node that has any. None at all, if they never held at the same moment."""
    positions = {span.position for span in spans}
    for moment in sorted({span.until for span in spans}, reverse=True):
        held = {s.position: s for s in sorted(spans) if s.since <= moment <= s.until}
        if held.keys() == positions:
            return list(held.values())
    return []


class Snapshots:
    def __init__(self, store: Store, folder: str) -> None:
        self._store = store
        self.folder = folder

    @staticmethod
    def of_round(store: Store, attempt: layout.Replica, number: int) -> Snapshots:
        top = layout.checkpoints(attempt.run, attempt.step)
        return Snapshots(store, f"{top}{attempt.attempt}.{number}/")

    @staticmethod
    def last_of(store: Store, run: str, step: str, attempts: range | None) -> Snapshots | None:
        top = layout.checkpoints(run, step)
        names = (key.split("/")[-2] for key in store.keys(top) if key.endswith("/base.json"))
        rounds = [tuple(map(int, name.split("."))) for name in names]
        last = max((r for r in rounds if attempts is None or r[0] in attempts), default=None)
        return Snapshots(store, f"{top}{last[0]}.{last[1]}/") if last else None

    def base(self) -> Files:
        files: Files = self._store.read_json(f"{self.folder}base.json")["files"]
        return files

    def write_base(self, files: Files) -> None:
        self._write(f"{self.folder}base.json", {"files": files})

    def spans(self) -> list[Span]:
        names = (key.rpartition("/")[2] for key in self._store.keys(f"{self.folder}states/"))
        return [Span(*map(int, name.split(".")[:3])) for name in names]

    def write(self, span: Span, files: Files, is_settled: bool) -> None:
        self._write(self.key(span), {"files": files, "isSettled": is_settled})

    def key(self, span: Span) -> str:
        return f"{self.folder}states/{span.position}.{span.since}.{span.until}.json"

    def write_content(self, source: IO[bytes], size: int) -> dict[str, Any]:
        """Return its `key`, `size` and `sha256`."""
        key, hashing = f"{self.folder}files/{os.urandom(12).hex()}", Hashing(source)
        self._store.write(key, cast("IO[bytes]", hashing), size)
        return {"key": key, "size": size, "sha256": hashing.digest.hexdigest()}

    def changes(self, spans: list[Span]) -> tuple[Files, bool]:
        """Also say if all were taken between saves. Of two nodes' versions, the first's stands."""
        states = transfer_each(lambda s: self._store.read_json(self.key(s)), sorted(spans)[::-1])
        changes = [item for state in states for item in state["files"].items()]
        deletions_first = sorted(changes, key=lambda change: change[1] is not None)
        return dict(deletions_first), all(state["isSettled"] for state in states)

    def outcome(self) -> Files:
        """What the next round begins with."""
        changes, is_settled = self.changes(latest_together(self.spans()))
        files = {**self.base(), **changes}
        present = [name for name, entry in files.items() if entry]
        torn = () if is_settled else tuple(unfinished_folders(present))
        return {n: entry for n, entry in files.items() if not (n in changes and n.startswith(torn))}

    def _write(self, key: str, fields: dict[str, Any]) -> None:
        record = {"version": layout.FORMAT_VERSION, **fields}
        self._store.write_bytes(key, json.dumps(record).encode())


def content_keys(files: Files) -> set[str]:
    return {entry["key"] for entry in files.values() if entry and "key" in entry}

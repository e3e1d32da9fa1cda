"""A node's checkpoint folder, from a round's start to its end."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from ... import layout
from ...store import StoreError, patiently
from ..rank import Rank
from ..seat import Seat
from .folder import Folder
from .mirror import Mirror
from .restoring import choose_base, drop, put_back
from .snapshots import Files, Snapshots, latest_together
from .watch import Watch


def drop_checkpoints(seat: Seat) -> None:
    with contextlib.suppress(StoreError, OSError):
        drop(seat.store, seat.store.keys(layout.checkpoints(seat.attempt.run, seat.attempt.step)))


class Checkpoints:
    def __init__(self, seat: Seat, number: int, ranks: list[Rank]) -> None:
        self._seat = seat
        self._ranks = ranks
        self._name: str = seat.gang["checkpoints"]
        self._snapshots = Snapshots.of_round(seat.store, seat.attempt, number)
        self._watch: Watch | None = None
        self._mirror: Mirror | None = None

    def choose(self) -> None:
        """For the first node, once all have left the round before."""
        seat = self._seat
        if self._name:
            retry, resumes = seat.order["retry"], seat.task.run.get("resumes")
            patiently(
                lambda: choose_base(seat.store, seat.attempt, self._snapshots, retry, resumes)
            )

    def restore(self, working_folder: Path) -> None:
        if not self._name:
            return
        seat, path = self._seat, Path(os.path.normpath(working_folder / self._name))
        files = patiently(self._snapshots.base)
        put_back(seat.store, files, path, seat.scratch)
        if count := sum(map(bool, files.values())):
            seat.note(f"The folder {self._name} is put back, with {count} file{'s' * (count > 1)}.")
        if seat.member.role == "evaluator":
            self._mirror = Mirror(seat, self._snapshots, path)
        else:
            self._watch = Watch(seat, self._snapshots, Folder(path), self._ranks)

    def before_stop(self) -> None:
        if self._watch:
            self._watch.await_save()

    def store_last(self) -> None:
        """Once the ranks have finished or are gone."""
        if self._watch:
            self._watch.finish(stores=True)
        if self._mirror:
            self._mirror.finish()

    def gather(self) -> None:
        """After success, the other nodes' shards join rank 0's files."""
        if self._watch:
            self._watch.finish(stores=False)
            seat, folder = self._seat, self._watch.folder.path
            own = self._watch.changed_names()
            files = patiently(lambda: self._changes_of_others(own))
            patiently(lambda: put_back(seat.store, files, folder, seat.scratch))

    def _changes_of_others(self, own: set[str]) -> Files:
        spans = [span for span in self._snapshots.spans() if span.position]
        files, _ = self._snapshots.changes(latest_together(spans))
        return {name: entry for name, entry in files.items() if name not in own}

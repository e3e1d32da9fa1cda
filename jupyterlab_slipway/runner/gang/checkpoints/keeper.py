"""Decides when a node's checkpoint folder is copied: between saves, and when its ranks stop."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from pathlib import Path

from ... import layout
from ...store import StoreError, patiently
from ..rank import Rank
from ..seat import Seat
from .copier import Copier
from .folder import Folder
from .restoring import choose_base, drop, put_back
from .snapshots import Files, Snapshots, latest_together

_LOOK_SECONDS = 0.1
_LONGEST_WAIT_FOR_A_SAVE_SECONDS = 60


def drop_checkpoints(seat: Seat) -> None:
    with contextlib.suppress(StoreError, OSError):
        drop(seat.store, seat.store.keys(layout.checkpoints(seat.attempt.run, seat.attempt.step)))


class Checkpoints:
    def __init__(self, seat: Seat, number: int, ranks: list[Rank]) -> None:
        self._seat = seat
        self._ranks = ranks
        self._name: str = seat.gang["checkpoints"]
        self._snapshots = Snapshots.of_round(seat.store, seat.attempt, number)
        self._watch: _Watch | None = None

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
        put_back(seat.store, files, path)
        if count := sum(map(bool, files.values())):
            seat.note(f"The folder {self._name} is put back, with {count} file{'s' * (count > 1)}.")
        self._watch = _Watch(seat, self._snapshots, Folder(path), self._ranks)

    def before_stop(self) -> None:
        if self._watch:
            self._watch.await_save()

    def store_last(self) -> None:
        """Once the ranks have finished or are gone."""
        if self._watch:
            self._watch.finish(stores=True)

    def gather(self) -> None:
        """After success, the other nodes' shards join rank 0's files."""
        if self._watch and self._watch.finish(stores=False) and len(self._seat.members) > 1:
            own, folder = self._watch.changed_names(), self._watch.folder.path
            patiently(lambda: put_back(self._seat.store, self._changes_of_others(own), folder))

    def _changes_of_others(self, own: set[str]) -> Files:
        spans = [span for span in self._snapshots.spans() if span.position]
        files, _ = self._snapshots.changes(latest_together(spans))
        return {name: entry for name, entry in files.items() if name not in own}


class _Watch:
    def __init__(self, seat: Seat, snapshots: Snapshots, folder: Folder, ranks: list[Rank]) -> None:
        self.folder = folder
        self._seat = seat
        self._ranks = ranks
        self._base = folder.entries
        has_peers = len(seat.members) > 1
        self._copier = Copier(seat.store, snapshots, folder, seat.member.position, has_peers)
        self._stored_changes = 0
        self._unchanged_until = self._confirmed_at = self._began = time.time()
        self._is_superseded = False
        self._copies = 0
        self._next_copy_at = 0.0
        self._has_complained = False
        self._stopped_at: float | None = None
        self._looking = threading.Lock()
        self._finishing = threading.Event()
        self._thread = threading.Thread(target=self._keep_watch, daemon=True)
        self._thread.start()

    def changed_names(self) -> set[str]:
        self._look()
        return set(self.folder.differences(self._base))

    def await_save(self) -> None:
        """Let a save that is under way end."""
        deadline = time.monotonic() + _LONGEST_WAIT_FOR_A_SAVE_SECONDS
        while not self._finishing.is_set() and time.monotonic() < deadline:
            self._look()
            if self.folder.is_settled or all(r.failure or r.has_left_cells for r in self._ranks):
                break
            time.sleep(_LOOK_SECONDS / 2)
        self._stopped_at = time.time()

    def finish(self, stores: bool) -> bool:
        """Return False if it was finished before."""
        if self._finishing.is_set():
            return False
        self._finishing.set()
        self._thread.join()
        if stores:
            patiently(self._store_last)
        return True

    def _look(self) -> None:
        with self._looking:
            self.folder.look()
            if self.folder.changes == self._stored_changes:
                self._unchanged_until = self.folder.looked_at

    def _keep_watch(self) -> None:
        pause = _LOOK_SECONDS
        while not self._finishing.wait(pause):
            began = time.thread_time()
            self._look()
            pause = max(_LOOK_SECONDS, 50 * (time.thread_time() - began))
            try:
                # What a rank left half-written is quiet too.
                if not (self._stopped_at or any(rank.failure for rank in self._ranks)):
                    self._store_news()
            except (StoreError, OSError) as error:
                self._next_copy_at = time.time() + 5
                self._complain(f"could not be stored ({error}); it is tried again")

    def _store_news(self) -> None:
        folder, copier, now = self.folder, self._copier, time.time()
        with self._looking:
            changes, entries, is_settled = folder.changes, folder.entries, folder.is_settled
            span = folder.save_began_at, folder.looked_at
        if now < self._next_copy_at:
            return
        if changes == self._stored_changes:
            if copier.has_stored and now - self._confirmed_at > min(
                2 + (now - self._began) / 20, 60
            ):
                self._confirmed_at = now
                copier.confirm(self._unchanged_until)
            return
        if is_settled:
            copier.confirm(self._unchanged_until)
            if copier.copy(entries, *span, is_settled=True):
                self._stored_changes, self._is_superseded = changes, False
                self._unchanged_until = self._confirmed_at = span[1]
                # Prompt at first, then slower, for code that saves after every batch.
                self._copies += 1
                self._next_copy_at = now + min(self._copies / 100, 10)
        elif not self._is_superseded:
            copier.confirm(self._unchanged_until)
            self._is_superseded = True

    def _store_last(self) -> None:
        folder, copier = self.folder, self._copier
        self._look()
        changed = folder.differences(copier.stored)
        if not changed and not copier.has_stored:
            return
        has_finished = all(rank.has_succeeded for rank in self._ranks) or not self._stopped_at
        failures = [rank.failed_at / 1000 for rank in self._ranks if rank.failure]
        stopped_at = min([*failures, self._stopped_at or time.time()])
        # A node that stopped just after a save has its share of it; else it may lack the next.
        has_just_saved = stopped_at - folder.changed_at < min(folder.last_gap / 2, 1)
        until = None if has_finished or has_just_saved else stopped_at
        if not changed:
            copier.confirm(until)
            return
        if folder.changes != self._stored_changes:
            copier.confirm(self._unchanged_until)
        saved = (name for name in changed if name in folder.entries and not folder.is_log(name))
        torn = [] if has_finished else [n for n in saved if folder.is_cut_short(n, stopped_at)]
        if torn:
            self._complain(f"has a half-written {min(torn)}, so its last whole state stands")
        else:
            copier.copy(folder.entries, folder.save_began_at, until, is_settled=has_finished)

    def _complain(self, what: str) -> None:
        if not self._has_complained or self._finishing.is_set():
            self._has_complained = True
            self._seat.journals[self._ranks[0].number].note(f"The checkpoint folder {what}.")

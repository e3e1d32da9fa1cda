"""Decides when a node's checkpoint folder is copied: between saves, and when its ranks stop."""

from __future__ import annotations

import threading
import time

from ...store import StoreError, patiently
from ..rank import Rank
from ..seat import Seat
from .copier import Copier
from .folder import Folder
from .snapshots import Snapshots

_LOOK_SECONDS = 0.1
_LONGEST_WAIT_FOR_A_SAVE_SECONDS = 60


class Watch:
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

    def finish(self, stores: bool) -> None:
        if self._finishing.is_set():
            return
        self._finishing.set()
        self._thread.join()
        if stores:
            patiently(self._store_last)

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
            pause = max(_LOOK_SECONDS, 10 * (time.thread_time() - began))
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
                # Prompt at first, then slower, for code that saves after every batch. The beat is
                # the clock's, so that all nodes pick the same saves.
                self._copies += 1
                beat = 2 ** min(self._copies // 50, 6) / 8
                self._next_copy_at = (now // beat + 1) * beat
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

"""What a node knows for as long as it lives, whichever round is on."""

from __future__ import annotations

import contextlib
import os
import queue
import signal
from pathlib import Path
from typing import Any

from .. import layout
from ..fork import STOP_SIGNALS
from ..journal import Journal
from ..layout import Replica
from ..secrets import mask_secrets
from ..store import Store, patiently
from ..task import Task
from ..usage.sampler import Sampler
from ..work import read_order
from .members import members_of, own_member
from .processes import Processes
from .variables import machine_share


class Seat:
    def __init__(self, store: Store, attempt: Replica, settings: dict[str, str]) -> None:
        self.store = store
        self.attempt = attempt
        self.settings = settings
        self.scratch = Path(settings["SCRATCH"]).resolve()
        self.task = task = patiently(lambda: Task.read(store, attempt))
        mask_secrets(store, task, settings)
        self.order = patiently(lambda: read_order(store, attempt, task))
        self.gang: dict[str, Any] = task.step["training"]
        self.members = members_of(self.gang)
        self.member = own_member(self.members, settings)
        self.leads = self.member.position == 0
        self.token = os.urandom(8).hex()
        """Tells this process from an earlier or later one for the same member."""
        self.machine_share: dict[str, str] = {}
        if settings["KIND"] == "local":
            self.machine_share = machine_share(self.gang, self.member, task.gpus)
        self.processes = Processes()
        self.sampler = Sampler(store, attempt, self.member.position)
        self.journals: dict[int, Journal] = {}
        self._launcher = settings.get("LAUNCHER")
        self._was_signalled = False
        self._changes: queue.SimpleQueue[None] = queue.SimpleQueue()
        for number in STOP_SIGNALS:
            signal.signal(number, self._on_signal)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)

    @property
    def must_stop(self) -> bool:
        return self._was_signalled or self._launcher not in (None, str(os.getppid()))

    def is_cancelled(self) -> bool:
        return patiently(lambda: self.store.exists(layout.cancel(self.attempt.run)))

    def replica(self, rank: int) -> Replica:
        return self.attempt._replace(rank=str(rank))

    def has_result(self, rank: int) -> bool:
        return patiently(lambda: self.store.exists(self.replica(rank).record("result")))

    def open_journal(self, rank: int) -> Journal:
        spool = self.scratch / f"journal-{rank}"
        return patiently(lambda: Journal(self.store, self.replica(rank), spool, goes_on=True))

    def open_journals(self) -> None:
        ranks = self.member.ranks
        self.journals = self.journals or {rank: self.open_journal(rank) for rank in ranks}
        self.store.note = self.journals[ranks[0]].note

    def start_sampling(self) -> None:
        is_in_pod = self.settings["KIND"] != "local"
        gpus = 0 if self.member.role == "ps" else self.task.gpus
        self.sampler.start(is_in_pod, gpus, {**os.environ, **self.machine_share})

    def note(self, text: str) -> None:
        """What concerns the whole training goes into rank 0's log."""
        if self.leads:
            self.journals[0].note(text)

    def wake(self) -> None:
        self._changes.put(None)

    def pause(self, seconds: float) -> None:
        """Sleep, but not through a signal or a rank's news."""
        with contextlib.suppress(queue.Empty):
            self._changes.get(timeout=seconds)

    def _on_signal(self, *_: object) -> None:
        self._was_signalled = True
        self.wake()

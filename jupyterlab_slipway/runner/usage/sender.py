"""Stores a runner's newest usage record, and removes those that it supersedes."""

from __future__ import annotations

import contextlib
import queue
import threading
from typing import Any

from ..layout import Replica
from ..store import Store, StoreError


class Sender:
    """In a thread of its own, so that a store that is away leaves no gap in the samples."""

    def __init__(self, store: Store, replica: Replica, member: int) -> None:
        self._store = store
        self._replica = replica
        self._member = member
        self._newest: dict[str, Any] = {}
        self._offers: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._stored: list[str] = []
        self._doubtful: dict[str, Any] | None = None
        self.is_done = threading.Event()

    def offer(self, record: dict[str, Any]) -> None:
        self._newest = record
        self._offers.put(None)

    def keep_sending(self) -> None:
        while not self.is_done.is_set():
            self._offers.get()
            record = self._newest
            with contextlib.suppress(StoreError, OSError):
                self.send(record)
            if record["isLast"]:
                self.is_done.set()

    def send(self, record: dict[str, Any]) -> None:
        # A write that seemed to fail may have landed, so it is repeated unchanged.
        for each in filter(None, (self._doubtful, record)):
            key = self._replica.usage(self._member, each["since"], each["time"])
            if key not in self._stored:
                self._doubtful = each
                self._store.write_record(key, each)
                self._stored.append(key)
        self._doubtful = None
        if record["isLast"]:
            self.is_done.set()  # the step does not wait for the tidying
        # The one before the newest stays for a reader that has just listed it.
        while len(self._stored) > (1 if record["isLast"] else 2):
            self._store.delete(self._stored[0])
            del self._stored[0]

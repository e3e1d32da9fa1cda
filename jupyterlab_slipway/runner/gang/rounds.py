"""The records through which the nodes agree on a round: one start of all ranks, and its end."""

from __future__ import annotations

import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..journal import now_ms
from ..layout import Replica
from ..store import Store, StoreError, patiently, transfer_each

Record = dict[str, Any]

_PULSE_SECONDS = 4
_SILENCE_SECONDS = 20
_BEFORE_THE_FIRST: Record = {"restarts": 0, "ran": 0, "lasted": 0}


def is_final(end: Record) -> bool:
    return end["cause"] not in ("lost", "interrupted")


def poll_pause(waited: float, members: int) -> float:
    """Prompt at first. In the long run a whole job looks about 30 times a second at most."""
    return min(0.02 * (1 + members / 8) + waited / 40, max(1.0, min(members / 16, 5)))


class Round:
    def __init__(
        self, store: Store, attempt: Replica, gang: Record, number: int, before: Record | None
    ) -> None:
        """`before` is the end of the round before it."""
        self.number = number
        self.before = before or _BEFORE_THE_FIRST
        self._store = store
        self._gang = gang
        self._folder = attempt.round(number)
        self._known: dict[str, Record] = {}

    def read(self, name: str) -> Record | None:
        key = f"{self._folder}{name}.json"
        if name not in self._known and patiently(lambda: self._store.exists(key)):
            self._known[name] = patiently(lambda: self._store.read_json(key))
        return self._known.get(name)

    def read_all(self, names: Iterable[str]) -> list[Record]:
        return transfer_each(self.read, list(names))

    def write(self, name: str, fields: Record) -> Record:
        """Return the record that stands, which may be another's."""
        key, record = f"{self._folder}{name}.json", {"time": now_ms(), **fields}
        # Some stores ignore the condition that keeps a record from being replaced.
        if not self.read(name):
            patiently(lambda: self._store.write_record(key, record))
        return self.read(name) or record

    def mark(self, group: str, name: object) -> None:
        patiently(lambda: self._store.write_bytes(f"{self._folder}{group}/{name}", b""))

    def has_mark(self, group: str, name: object) -> bool:
        return patiently(lambda: self._store.exists(f"{self._folder}{group}/{name}"))

    def marks(self, group: str) -> set[str]:
        keys = patiently(lambda: self._store.keys(f"{self._folder}{group}/"))
        return {key.rpartition("/")[2].removesuffix(".json") for key in keys}

    def spent(self, position: int) -> dict[str, float]:
        """Seconds so far in which cells `ran`, and that the job `lasted` while not suspended."""
        records = {"ran": "start", "lasted": f"members/{position}"}
        return {
            clock: self.before[clock] + (max(now_ms() - since["time"], 0) / 1000 if since else 0)
            for clock, name in records.items()
            for since in [self._known.get(name)]
        }

    def close(self, position: int, cause: str, **fields: Any) -> Record:
        """End it in a member's name, unless another has. Return the end that stands."""
        self.read("start")
        restarts = self.before["restarts"] + (cause == "lost")
        end = {"cause": cause, "member": position, "rank": None, "failure": None, **fields}
        if restarts > self._gang["restarts"]:
            restarts, killed = restarts - 1, end["failure"] or {}
            failure = {"kind": "lost", "cell": killed.get("cell"), "signal": killed.get("signal")}
            end.update(cause="failed", failure={**failure, "restarts": restarts})
        return self.write("end", {**end, "restarts": restarts, **self.spent(position)})

    @contextlib.contextmanager
    def leaving(self, position: int) -> Iterator[None]:
        """Storing may take long. A pulse meanwhile tells the others that the wait is worth it."""
        has_left = threading.Event()

        def pulse() -> None:
            for count in itertools.takewhile(
                lambda _: not has_left.wait(_PULSE_SECONDS), itertools.count()
            ):
                with contextlib.suppress(StoreError, OSError):
                    self._store.write_bytes(f"{self._folder}leaving/{position}.{count}", b"")

        threading.Thread(target=pulse, daemon=True).start()
        try:
            yield
        finally:
            has_left.set()
        self.mark("leaving", f"{position}.left")

    def await_leaving(self, positions: Iterable[int], is_moot: Callable[[], bool] = bool) -> None:
        """Until these members have stored all that they have, or have fallen silent."""
        awaited, heard = set(map(str, positions)), set[str]()
        began = last_heard = time.monotonic()
        while awaited and self._store.heard_for(last_heard) < _SILENCE_SECONDS and not is_moot():
            marks = {mark for mark in self.marks("leaving") if mark.split(".")[0] in awaited}
            if marks - heard:
                heard, last_heard = marks, time.monotonic()
            awaited = {position for position in awaited if f"{position}.left" not in marks}
            if awaited:
                time.sleep(poll_pause(time.monotonic() - began, self._gang["nodes"]))

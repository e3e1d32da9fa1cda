"""Says how far long transfers have come, and more and more rarely."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

_FIRST_SECONDS = 5
_LONGEST_SECONDS = 600


class Progress:
    """Transfers that overlap count as one."""

    def __init__(self, verb: str, note: Callable[[str], None]) -> None:
        self._verb = verb
        self._note = note
        self._lock = threading.Lock()
        self._running = self._done = self._total = 0
        self._began = self._quiet_until = 0.0
        self._pause = _FIRST_SECONDS

    def begin(self, size: int) -> None:
        with self._lock:
            if not self._running:
                self._began, self._done, self._total = time.monotonic(), 0, 0
            self._running += 1
            self._total += size

    def advance(self, count: int) -> None:
        with self._lock:
            self._done += count
            now = time.monotonic()
            is_due = now > max(self._began + _FIRST_SECONDS, self._quiet_until)
            if not is_due or self._done >= self._total:
                return
            self._pause = min(2 * self._pause, _LONGEST_SECONDS)
            self._quiet_until = now + self._pause
            text = f"{self._verb}: {_amount(self._done)} of {_amount(self._total)}."
        self._note(text)

    def end(self) -> None:
        with self._lock:
            self._running -= 1


def _amount(size: int) -> str:
    return f"{size / 2**30:.1f} GiB" if size >= 2**30 else f"{size >> 20} MiB"

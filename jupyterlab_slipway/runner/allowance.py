"""Keeps a cell that prints without end from filling the disk and the store."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable

FREE_BYTES = 250 * 10**6
BYTES_PER_SECOND = 2000
TAIL_BYTES = 250_000


class Allowance:
    """Passes a journal's lines on. Past the allowance the newest wait, and the gap is named."""

    def __init__(self, write: Callable[[bytes | str], None], written: int = 0) -> None:
        self._write = write
        self._left = max(FREE_BYTES - written, 0.0)
        self._time = time.monotonic()
        self._tail: deque[bytes] = deque()
        self._held = self._lost = 0
        self._has_warned = False

    def add(self, kind: str, line: bytes) -> None:
        before, self._time = self._time, time.monotonic()
        self._left += (self._time - before) * BYTES_PER_SECOND
        # These are few, and later outputs would be misplaced without them.
        is_mark = kind in ("cell", "source")
        self._tail.append(line)
        self._held += len(line)
        if is_mark or self._held <= self._left:
            self.release()
            return
        if not self._has_warned:
            self._has_warned = True
            self._write(
                f"The output is past the limit of {FREE_BYTES // 10**6} MB, so from here on "
                f"the log keeps {BYTES_PER_SECOND // 1000} kB a second and the end of each cell; "
                "print less, or write to a file."
            )
        while self._held > TAIL_BYTES and len(self._tail) > (kind == "error"):
            size = len(self._tail.popleft())
            self._held -= size
            self._lost += size

    def release(self) -> None:
        if self._lost:
            self._write(f"{self._lost:,} bytes of output are left out here.")
        self._left = max(self._left - self._held, 0)
        self._held = self._lost = 0
        while self._tail:
            self._write(self._tail.popleft())

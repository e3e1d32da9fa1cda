"""The cell process's line to its supervisor."""

from __future__ import annotations

import base64
import json
import numbers
import os
import signal
import threading
from collections.abc import Iterable
from typing import Any


class Channel:
    def __init__(self, pipes: dict[str, int]) -> None:
        self._writer = os.fdopen(pipes["events"], "wb", closefd=False)
        self._reader = os.fdopen(pipes["replies"], "rb", closefd=False)
        self.is_muted = False
        self._lock = threading.RLock()
        self._owner = os.getpid()
        threading.Thread(target=_end_with_supervisor, args=[pipes["lifeline"]], daemon=True).start()

    def receive(self) -> Any:
        return json.loads(self._reader.readline())

    def send(self, event: dict[str, Any], always: bool = False) -> bool:
        """Return whether the step may go on.

        Waiting for that answer keeps events in order with printed text.
        """
        if self.is_muted and not always:
            return True
        if os.getpid() != self._owner:
            # A forked worker shares the pipes but not the lock.
            if text := event.get("data", {}).get("text/plain"):
                print(text)
            return True
        with self._lock:
            self._writer.write(b"\n" + _to_json(event).encode() + b"\n")
            self._writer.flush()
            return bool(self.receive())


def _end_with_supervisor(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


def _to_json(event: dict[str, Any]) -> str:
    text = json.dumps(event, default=_plain, skipkeys=True)
    if "NaN" in text or "Infinity" in text:
        # Python writes these as bare words, which is not JSON.
        return json.dumps(json.loads(text, parse_constant=lambda _: None))
    return text


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return list(value) if isinstance(value, Iterable) else repr(value)

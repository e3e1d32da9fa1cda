"""Everything a step prints or shows, as JSON lines that reach the store while it runs."""

from __future__ import annotations

import contextlib
import json
import threading
import time
from pathlib import Path
from typing import Any

from .layout import Replica
from .store import BlobRef, Store, StoreError


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Journal:
    """Spools to a file, so that a slow or absent store never holds up the user's code."""

    def __init__(self, store: Store, replica: Replica, spool: Path) -> None:
        self._store = store
        self._replica = replica
        self._spool = spool
        self._file = spool.open("wb")
        self._written = 0
        self._chunks: list[str] = []
        self._grown = threading.Event()
        self._closing = threading.Event()
        self._sender = threading.Thread(target=self._send_chunks, daemon=True)
        self._sender.start()

    def add(self, event: dict[str, Any]) -> None:
        line = json.dumps({"time": now_ms(), **event}).encode() + b"\n"
        self._file.write(line)
        self._file.flush()
        self._written += len(line)
        self._grown.set()

    def close(self) -> BlobRef:
        """Store the whole journal as one blob. Call again if the store was away."""
        self._closing.set()
        self._grown.set()
        self._sender.join()
        self._file.close()
        return self._store.upload(self._spool)

    def drop_chunks(self) -> None:
        with contextlib.suppress(StoreError, OSError):
            for key in self._chunks:
                self._store.delete(key)

    def _send_chunks(self) -> None:
        sent = end = 0
        with self._spool.open("rb") as source:
            while self._grown.wait() and not self._closing.is_set():
                self._grown.clear()
                # A write that seemed to fail may have landed, so it is repeated unchanged.
                end = self._written if end == sent else end
                key = self._replica.journal_chunk(sent)
                try:
                    if end > sent:
                        source.seek(sent)
                        self._store.write(key, source, end - sent)
                        self._chunks.append(key)
                        sent = end
                except (StoreError, OSError):
                    self._closing.wait(2)
                if self._written > sent:
                    self._grown.set()
                # Prompt at first, then slower, so that a week's run is not millions of objects.
                self._closing.wait(min(0.1 + len(self._chunks) * 0.002, 10))

"""Everything a step prints or shows, as JSON lines that reach the store while it runs."""

from __future__ import annotations

import contextlib
import json
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .allowance import Allowance
from .layout import Replica
from .store import BlobRef, Store, StoreError, transfer_each

_CHUNKS_AT_ONCE = 256

LISTENERS: list[Callable[[dict[str, Any]], None]] = []
"""They hear each event of rank 0."""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def _line_of(event: dict[str, Any]) -> bytes:
    return json.dumps({"time": now_ms(), **event}).encode() + b"\n"


class Journal:
    """Spools to a file, so that a slow or absent store never holds up the user's code."""

    def __init__(self, store: Store, replica: Replica, spool: Path, goes_on: bool = False) -> None:
        """With `goes_on`, it begins with what an earlier runner of the same rank wrote."""
        self._store = store
        self._replica = replica
        self._spool = spool
        self._chunks = store.keys(replica.journal_chunks()) if goes_on else []
        self._sent = self._fetch_chunks() if self._chunks else 0
        self._file = spool.open("ab" if goes_on else "wb")
        self._written = self._file.tell()
        self._allowance = Allowance(self._write, self._written)
        self._chunk_end = 0
        self._lock = threading.Lock()
        self._grown = threading.Event()
        self._closing = threading.Event()
        self._sender = threading.Thread(target=self._send_chunks, daemon=True)
        self._sender.start()

    def add(self, event: dict[str, Any]) -> None:
        if self._store.masks and event["type"] == "note":
            event = self._store.masks.shown_in(event)  # the cells' own events come masked
        line = _line_of(event)
        with self._lock:
            if self._file.closed:
                return  # the journal's own upload has no place in it
            self._allowance.add(event["type"], line)
            for listener in LISTENERS if self._replica.rank == "0" else ():
                listener(event)

    def _write(self, line: bytes | str) -> None:
        """Text is a note about the journal itself."""
        if isinstance(line, str):
            line = _line_of({"type": "note", "text": line})
        self._file.write(line)
        self._file.flush()
        self._written += len(line)
        self._grown.set()

    def note(self, text: str) -> None:
        """Say something about this attempt."""
        self.add({"type": "note", "text": text, "passing": True})

    def close(self) -> BlobRef:
        """Store the whole journal as one blob. Call again if the store was away."""
        self._stop_sending()
        return self._store.upload(self._spool)

    def set_aside(self) -> None:
        """Store the rest as a chunk, for another runner to go on from."""
        self._stop_sending()
        while self._sent < self._written:
            self._send_chunk()

    def _stop_sending(self) -> None:
        self._closing.set()
        self._grown.set()
        self._sender.join()
        with self._lock:
            self._allowance.release()
            self._file.close()

    def drop_chunks(self) -> None:
        with contextlib.suppress(StoreError, OSError):
            for key in self._chunks:
                self._store.delete(key)

    def _fetch_chunks(self) -> int:
        """Return how much the store has. A restarted container's own spool may have more."""

        def fetch(key: str) -> bytes:
            with self._store.open(key) as source:
                return source.read()

        last = self._chunks[-1]
        stored = int(last.rpartition("/")[2]) + len(fetch(last))
        with self._spool.open("a+b") as spool:
            if spool.tell() >= stored:
                spool.seek(stored)
                spool.truncate(stored + spool.read().rfind(b"\n") + 1)
            else:
                spool.truncate(0)
                for first in range(0, len(self._chunks), _CHUNKS_AT_ONCE):
                    batch = self._chunks[first : first + _CHUNKS_AT_ONCE]
                    spool.writelines(transfer_each(fetch, batch))
        return stored

    def _send_chunks(self) -> None:
        while self._grown.wait() and not self._closing.is_set():
            self._grown.clear()
            try:
                self._send_chunk()
            except (StoreError, OSError):
                self._closing.wait(2)
            if self._written > self._sent:
                self._grown.set()
            # Prompt at first, then slower, so that a week's run is not millions of objects.
            self._closing.wait(min(0.1 + len(self._chunks) * 0.002, 10))

    def _send_chunk(self) -> None:
        # A write that seemed to fail may have landed, so it is repeated unchanged.
        if self._chunk_end <= self._sent:
            self._chunk_end = self._written
        if self._chunk_end > self._sent:
            key = self._replica.journal_chunk(self._sent)
            with self._spool.open("rb") as source:
                source.seek(self._sent)
                self._store.write(key, source, self._chunk_end - self._sent)
            self._chunks.append(key)
            self._sent = self._chunk_end


def echo(event: dict[str, Any]) -> None:
    """Repeat the text in the pod's own log, for kubectl and log collectors."""
    if event["type"] == "stream":
        stream, text = getattr(sys, event["name"]), event["text"]
    elif event["type"] == "error":
        stream, text = sys.stderr, "\n".join(event["traceback"]) + "\n"
    else:
        return
    stream.buffer.write(text.encode(errors="replace"))
    stream.buffer.flush()

"""Gives the evaluator, which shares no folder with the others, their checkpoints as they come."""

from __future__ import annotations

import contextlib
import threading
import time
from pathlib import Path

from ...store import StoreError
from ..seat import Seat
from .restoring import put_back
from .snapshots import Files, Snapshots, Span, latest_together


class Mirror:
    def __init__(self, seat: Seat, snapshots: Snapshots, folder: Path) -> None:
        self._seat = seat
        self._snapshots = snapshots
        self._folder = folder
        self._spans: list[Span] = []
        self._files: Files = {}
        self._finishing = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def finish(self) -> None:
        self._finishing.set()
        self._thread.join()

    def _follow(self) -> None:
        began = time.monotonic()
        while not self._finishing.wait(min(0.2 + (time.monotonic() - began) / 50, 5)):
            # A snapshot may be superseded while it is fetched.
            with contextlib.suppress(StoreError, OSError):
                self._fetch_news()

    def _fetch_news(self) -> None:
        spans = latest_together(self._snapshots.spans())
        if spans and spans != self._spans:
            files, _ = self._snapshots.changes(spans)
            names = (n for n in {*files, *self._files} if files.get(n) != self._files.get(n))
            news = {name: files.get(name) for name in names}
            put_back(self._seat.store, news, self._folder, self._seat.scratch)
            self._spans, self._files = spans, files

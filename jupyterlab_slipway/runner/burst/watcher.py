"""Ends a job that home has cancelled or given up, where home cannot reach its cluster."""

from __future__ import annotations

import os
import signal
import threading
import time
from typing import TYPE_CHECKING

from .. import layout
from ..store import StoreError
from .link import give_up

if TYPE_CHECKING:
    from .store import BurstStore

_LOOK_SECONDS = 2
# Long enough for a kubelet to bring new keys.
_LONGEST_REFUSAL_SECONDS = 600


def start_watcher(store: BurstStore, run: str) -> None:
    threading.Thread(target=_watch, args=(store, run), daemon=True).start()


def _watch(store: BurstStore, run: str) -> None:
    refused_since: float | None = None
    while not store.has_concluded:
        time.sleep(_LOOK_SECONDS)
        try:
            if not store.is_cancelled and store.exists(layout.cancel(run)):
                os.kill(os.getpid(), signal.SIGTERM)
                store.is_cancelled = True
            store.confirm_wanted()
            refused_since = None
        except StoreError as error:
            refused_since = refused_since or time.monotonic()
            if time.monotonic() - refused_since > _LONGEST_REFUSAL_SECONDS:
                give_up(f"{error}, and that for {_LONGEST_REFUSAL_SECONDS // 60} minutes")

"""The inputs that home lets an attempt read, each by a presigned URL."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from typing import NamedTuple

from .. import layout
from ..store import Store, StoreError
from .link import IDLE_WAIT_SECONDS


class _Listed(NamedTuple):
    urls: dict[str, str]
    withheld: frozenset[str]
    """Home sends these only when it is asked."""


class Grants:
    def __init__(self, store: Store, read: Callable[[], bytes]) -> None:
        self._store = store
        self._read = read
        self._listed: _Listed | None = None

    def url(self, key: str | None) -> str | None:
        """The path and the query, which is a credential."""
        sha256 = _hash_in(key)
        return (self._listed or self.refresh()).urls.get(sha256) if sha256 else None

    def is_input(self, key: str) -> bool:
        return bool(self.url(key)) or self._is_withheld(key)

    def refresh(self) -> _Listed:
        record = json.loads(self._read())
        self._listed = _Listed(record["inputs"], frozenset(record.get("withheld", ())))
        return self._listed

    def obtain(self, key: str) -> None:
        """Ask home for an input that it has withheld, and wait for it."""
        if self.url(key) or not self._is_withheld(key):
            return
        self._store.write_bytes(layout.want(_hash_in(key)), b"")
        self._store.note("Waiting for home to send a value that this step was not seen to need.")
        began = time.monotonic()
        while _hash_in(key) not in self.refresh().urls:
            waited = time.monotonic() - began
            if waited > IDLE_WAIT_SECONDS:
                raise StoreError(
                    "home did not send it within an hour; name it in a cell of this step, so that"
                    " it is sent beforehand"
                )
            time.sleep(min(0.2 + waited / 20, 5))

    def _is_withheld(self, key: str) -> bool:
        return bool(self._listed and _hash_in(key) in self._listed.withheld)


def _hash_in(key: str | None) -> str:
    return key.rpartition("/")[2] if key and key.startswith(layout.BLOBS) else ""

"""The attempt's folder in the exchange, and the inputs that home has granted it."""

from __future__ import annotations

import contextlib
import hashlib
import http.client
import io
import itertools
import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from .. import layout
from ..s3 import PART_BYTES, Answer, AwayError, Download, Keys, RefusalError, Request, S3Store
from ..store import BLOCK_BYTES, BlobRef, StoreError, transfer_each
from .grants import Grants
from .keys import KeyFile
from .link import IDLE_WAIT_SECONDS, Link, give_up
from .progress import Progress
from .stage import Stage
from .watcher import start_watcher

# A store that has never answered may well have the wrong address.
_FIRST_WAIT_SECONDS = 1200
_MOST_AT_HAND_BYTES = 1 << 30
_SECONDS_TO_TRUST_A_LOOK = 5
_SECONDS_TO_CALL_IT_A_STALL = 5
_Result = TypeVar("_Result")


class BurstStore(S3Store):
    """Its requests wait for a store that is away. It ends a process that nobody needs."""

    keeps_cache = False

    def __init__(self, settings: Mapping[str, str]) -> None:
        super().__init__(settings)
        self.has_concluded = False
        self.is_cancelled = False
        self._key_file = KeyFile(settings["BURST"], self._endpoint.scheme == "https")
        self._link = Link(lambda: self.is_working())
        self._grants = Grants(self, self._read_grants)
        self._stage = Stage(Path(settings["STAGE"])) if settings.get("STAGE") else None
        self._at_hand = Path(settings["SCRATCH"], "values")
        self._has_missed_stage = False
        self._wanted_at = float("-inf")
        self._fetching = Progress("Fetching from the store", lambda text: self.note(text))
        self._sending = Progress("Sending to the store", lambda text: self.note(text))

    def keep_watch(self, run: str) -> None:
        link = self._link
        link.complains, link.patience = True, _FIRST_WAIT_SECONDS
        self.confirm_wanted()
        link.patience = IDLE_WAIT_SECONDS
        start_watcher(self, run)

    def confirm_wanted(self) -> None:
        """Only a listing shows that the grants are gone: a gateway on the way may say 404 too."""
        asked_at = time.monotonic()
        try:
            is_wanted = self.exists(layout.GRANTS) or bool(self.keys(layout.GRANTS))
        except RefusalError as error:
            if error.code != "NoSuchBucket":
                raise
            is_wanted = False
        if not is_wanted and not self.has_concluded:
            give_up("home has given this attempt up")
        self._wanted_at = asked_at

    def heard_for(self, since: float) -> float:
        return self._link.heard_for(since)

    def conclude(self) -> None:
        """Home now clears the folder, and whatever came later would be left behind."""
        self.has_concluded = True

    def open(self, key: str) -> IO[bytes]:
        near = self._at_hand / key.rpartition("/")[2]
        staged = near if near.is_file() else self._staged(key)
        return staged.open("rb") if staged else io.BufferedReader(self._download(key))

    def prefetch(self, blobs: Iterable[BlobRef]) -> None:
        """So that no cut comes between a cell and its variables. A pod's own disk is spared."""
        sizes = {
            b["sha256"]: b["size"] for b in blobs if self._grants.url(layout.blob(b["sha256"]))
        }
        ordered = sorted(sizes, key=sizes.__getitem__)
        totals = dict(zip(ordered, itertools.accumulate(map(sizes.__getitem__, ordered))))

        def fetch(sha256: str) -> None:
            key = layout.blob(sha256)
            # A cell that needs it will try again, and can name the variable.
            with contextlib.suppress(StoreError, OSError):
                if not self._staged(key) and totals[sha256] <= _MOST_AT_HAND_BYTES:
                    self._at_hand.mkdir(exist_ok=True)
                    self._put_on(Stage(self._at_hand), key)

        transfer_each(fetch, ordered)

    def copy_verified(self, blob: BlobRef, target: IO[bytes]) -> None:
        with self.open(layout.blob(blob["sha256"])) as source:
            shutil.copyfileobj(self.revealed(source), target, BLOCK_BYTES)

    def view(self, blob: BlobRef) -> Path | None:
        folder = self._settings.get("STAGE_VIEW")
        if folder and self._staged(layout.blob(blob["sha256"])):
            return path if (path := Path(folder, blob["sha256"])).exists() else None
        return None

    def exists(self, key: str) -> bool:
        return self._grants.is_input(key) or super().exists(key)

    def write(self, key: str, source: IO[bytes], size: int, once: bool = False) -> bool:
        if self.has_concluded:
            return True
        if size <= PART_BYTES:
            return super().write(key, source, size, once)
        self._sending.begin(size)
        try:
            return super().write(key, cast("IO[bytes]", _Counted(source, self._sending)), size)
        finally:
            self._sending.end()

    def delete(self, key: str) -> None:
        if not self.has_concluded:
            super().delete(key)

    def _download(self, key: str) -> _Download:
        self._grants.obtain(key)
        return _Download(self, key)

    def _staged(self, key: str) -> Path | None:
        if not self._stage or not self._grants.is_input(key):
            return None
        try:
            return self._put_on(self._stage, key)
        except OSError as error:
            if not self._has_missed_stage:
                self._has_missed_stage = True
                self.note(f"This pod fetches its own inputs: the claim says {error.strerror}.")
            return None

    def _put_on(self, stage: Stage, key: str) -> Path:
        def fetch(target: IO[bytes]) -> None:
            with self._download(key) as source:
                stage.require_room(source.size or 0)
                shutil.copyfileobj(source, target, BLOCK_BYTES)

        return stage.provide(key.rpartition("/")[2], fetch)

    def _read_grants(self) -> bytes:
        try:
            return self._ask(Request("GET", layout.GRANTS)).body
        except RefusalError:
            self.confirm_wanted()
            raise

    def _keys(self) -> Keys:
        return self._key_file.current() or give_up(
            "the keys to the store have expired and home has not renewed them"
        )

    def _address(self, request: Request, keys: Keys) -> tuple[str, dict[str, str]]:
        url = request.method == "GET" and self._grants.url(request.key)
        return (url, {"host": self._endpoint.netloc}) if url else super()._address(request, keys)

    def _persist(self, action: Callable[[], _Result]) -> _Result:
        return self._link.persist(action)

    def _ask(self, request: Request, expects: bytes = b"") -> Answer:
        began = time.monotonic()
        answer = super()._ask(request, expects)
        if not request.body and time.monotonic() - began > _SECONDS_TO_CALL_IT_A_STALL:
            self._link.troubled_at = time.monotonic()
        return answer

    def _send(self, request: Request) -> http.client.HTTPResponse:
        # Home may have cleared the folder during an outage, and would never remove this.
        stale = max(self._link.troubled_at, time.monotonic() - _SECONDS_TO_TRUST_A_LOOK)
        if request.method in ("PUT", "POST") and self._wanted_at < stale:
            with contextlib.suppress(RefusalError):
                self.confirm_wanted()
        url = self._grants.url(request.key)
        try:
            return super()._send(request)
        except RefusalError:
            if url:
                self._grants.refresh()
            if self._grants.url(request.key) == url:
                raise
        return super()._send(request)

    def _refusal(self, request: Request, status: int, body: bytes) -> StoreError:
        error = super()._refusal(request, status, body)
        # Without a code it is the word of a gateway that has lost the store.
        is_strangers = isinstance(error, RefusalError) and not error.code
        return AwayError(str(error)) if is_strangers else error


class _Download(Download):
    """The read that reaches a blob's end fails, unless the blob is what its name says."""

    _progress: Progress | None = None

    def __init__(self, store: BurstStore, key: str) -> None:
        super().__init__(store, key)
        self._digest = hashlib.sha256() if key.startswith(layout.BLOBS) else None
        self._is_moot: Callable[[], bool] = bool
        if self.size and self.size > PART_BYTES:
            self._progress = store._fetching
            self._progress.begin(self.size)
            self._is_moot = lambda: store.is_cancelled and store._grants.is_input(key)

    def readinto(self, buffer: Any) -> int:
        if self._is_moot():
            raise StoreError("the run was cancelled while its inputs were fetched")
        count = super().readinto(buffer)
        if self._progress:
            self._progress.advance(count)
        if self._digest:
            self._digest.update(memoryview(buffer)[:count])
            is_at_end = not count or self.position == self.size
            if is_at_end and layout.blob(self._digest.hexdigest()) != self._key:
                raise StoreError(
                    f"the object {self._key.rpartition('/')[2]} is damaged in the burst target's"
                    " store; delete it there and run again"
                )
        return count

    def close(self) -> None:
        if self._progress:
            self._progress.end()
        self._progress = None
        super().close()


class _Counted:
    """What was read before is sent by the time that more is asked for."""

    def __init__(self, source: IO[bytes], progress: Progress) -> None:
        self._source = source
        self._progress = progress
        self._last = 0

    def read(self, size: int) -> bytes:
        self._progress.advance(self._last)
        self._last = size
        return self._source.read(size)

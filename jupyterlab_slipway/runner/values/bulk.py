"""Large buffers. Each is a blob of its own, written from and read into the memory that holds it."""

from __future__ import annotations

import functools
import hashlib
import importlib
import io
import mmap
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, cast

from .. import layout
from ..store import FolderStore, Store, StoreError

SMALLEST_BYTES = 4 << 20
_SMALLEST_MAPPED_BYTES = 256 << 20
_PIECE_BYTES = 512 << 10
_SHARE = 64
_THREADS = 4


def _pieces(memory: memoryview) -> list[memoryview]:
    return [memory[start : start + _PIECE_BYTES] for start in range(0, len(memory), _PIECE_BYTES)]


@functools.cache
def _weights() -> Any:
    numpy = importlib.import_module("numpy")
    return numpy.frombuffer(hashlib.shake_128(b"weights").digest(_PIECE_BYTES), "<u8") | 1


def _sum(piece: memoryview) -> tuple[int, int, bytes]:
    """Two weighted sums modulo 2**64, at several times the speed of CRC-32.

    The first alone would miss many changes to high bits, such as an array changing its sign.
    """
    words = importlib.import_module("numpy").frombuffer(piece, "<u8", len(piece) // 8)
    weights = _weights()[: len(words)]
    return int(words @ weights), int((words >> 32) @ weights), bytes(piece[words.nbytes :])


def _joined(sums: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(sums)).encode()).hexdigest()[:32]


def checksum(memory: memoryview) -> str:
    """Tells whether a buffer changed, in a fraction of the time that SHA-256 takes."""
    pieces = _pieces(memory)
    shares = [pieces[start : start + _SHARE] for start in range(0, len(pieces), _SHARE)]
    with ThreadPoolExecutor(_THREADS) as pool:
        sums = pool.map(lambda share: list(map(_sum, share)), shares)
        return _joined(each for share in sums for each in share)


class Outgoing:
    """Stands for a buffer in a pickle. `holder` is the object whose memory it is."""

    def __init__(self, memory: memoryview, holder: Any) -> None:
        self.memory = memory
        self.holder = holder

    def put(self, store: Store) -> dict[str, Any]:
        if store.masks:
            hiding = store.masks.hidden(cast("IO[bytes]", _Reader(self.memory)))
            while hiding.read(_PIECE_BYTES):
                pass
            if hiding.found:
                masked = {"masked": sorted(hiding.found), "checksum": checksum(self.memory)}
                return {**store.upload_stream(hiding.stream), **masked}
        return self._put_as_it_is(store)

    def _put_as_it_is(self, store: Store) -> dict[str, Any]:
        memory = self.memory
        with ThreadPoolExecutor(1) as pool:
            digest = pool.submit(lambda: hashlib.sha256(memory).hexdigest())
            if isinstance(store, FolderStore):
                # Hashing takes longest, so the rest is done meanwhile.
                with store.drafting(lambda: layout.blob(digest.result())) as draft:
                    draft.write(memory)
                    summed = checksum(memory)
            else:
                summed = checksum(memory)
                if not store.reuses(digest.result()):
                    key = layout.blob(digest.result())
                    store.write(key, cast("IO[bytes]", _Reader(memory)), len(memory))
        return {"sha256": digest.result(), "size": len(memory), "checksum": summed}


class _Reader:
    def __init__(self, memory: memoryview) -> None:
        self._whole = self._rest = memory

    def seek(self, position: int) -> None:
        self._rest = self._whole[position:]

    def read(self, size: int) -> bytes:
        piece, self._rest = self._rest[:size], self._rest[size:]
        return bytes(piece)


class Incoming:
    """What an `Outgoing` has become when its pickle is loaded."""

    def __init__(self, store: Store, blob: dict[str, Any]) -> None:
        self.blob = blob
        self.holder: Any = None
        self._store = store

    def fill(self, memory: memoryview, holder: Any) -> None:
        sums = []
        with self._store.open(layout.blob(self.blob["sha256"])) as source:
            revealed = self._store.revealed(source) if "masked" in self.blob else None
            for piece in _pieces(memory):
                data = revealed.read(len(piece)) if revealed else b""
                piece[: len(data)] = data
                rest = piece[len(data) :]
                while rest and (count := cast("io.BufferedIOBase", source).readinto(rest)):
                    rest = rest[count:]
                sums.append(_sum(piece))
        self._verify(_joined(sums))
        self.holder = holder

    def mapped(self) -> mmap.mmap | None:
        """A very large blob in a folder needs no copy. Writes to this go to memory only."""
        is_mappable = isinstance(self._store, FolderStore) and "masked" not in self.blob
        if not is_mappable or self.blob["size"] < _SMALLEST_MAPPED_BYTES:
            return None
        with self._store.open(layout.blob(self.blob["sha256"])) as source:
            try:
                memory = mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_COPY)
            except (OSError, ValueError):
                return None
        self._verify(checksum(memoryview(memory)))
        return memory

    def _verify(self, summed: str) -> None:
        if summed != self.blob["checksum"]:
            key = layout.blob(self.blob["sha256"])
            raise StoreError(f"the object {key} is damaged; delete it and run again")


def fill(memory: memoryview, holder: Any, content: bytes | Incoming) -> None:
    if isinstance(content, Incoming):
        content.fill(memory, holder)
    elif content:
        memory[:] = content

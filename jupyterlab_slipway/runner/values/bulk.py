"""Large buffers. Each is a blob of its own, written from and read into the memory that holds it."""

from __future__ import annotations

import hashlib
import io
import zlib
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, cast

from .. import layout
from ..store import FolderStore, Store, StoreError

SMALLEST_BYTES = 4 << 20
_PIECE_BYTES = 16 << 20
_THREADS = 4


def _pieces(memory: memoryview) -> list[memoryview]:
    return [memory[start : start + _PIECE_BYTES] for start in range(0, len(memory), _PIECE_BYTES)]


def _joined(sums: list[int]) -> str:
    return hashlib.sha256(repr(sums).encode()).hexdigest()[:16]


def checksum(memory: memoryview) -> str:
    """Tells whether a buffer changed, in a fraction of the time that SHA-256 takes."""
    with ThreadPoolExecutor(_THREADS) as pool:
        return _joined(list(pool.map(zlib.crc32, _pieces(memory))))


class Outgoing:
    """Stands for a buffer in a pickle. `holder` is the object whose memory it is."""

    def __init__(self, memory: memoryview, holder: Any) -> None:
        self.memory = memory
        self.holder = holder

    def put(self, store: Store) -> dict[str, Any]:
        memory = self.memory
        with ThreadPoolExecutor(1) as pool:
            digest = pool.submit(lambda: hashlib.sha256(memory).hexdigest())
            if isinstance(store, FolderStore):
                # Hashing takes longest, so the rest is done meanwhile.
                with store.drafting(lambda: layout.blob(digest.result())) as draft:
                    sums = [_write(draft, piece) for piece in _pieces(memory)]
            else:
                sums = [zlib.crc32(piece) for piece in _pieces(memory)]
                if not store.exists(key := layout.blob(digest.result())):
                    store.write(key, cast("IO[bytes]", _Reader(memory)), len(memory))
        return {"sha256": digest.result(), "size": len(memory), "checksum": _joined(sums)}


def _write(target: IO[bytes], piece: memoryview) -> int:
    target.write(piece)
    return zlib.crc32(piece)


class _Reader:
    def __init__(self, memory: memoryview) -> None:
        self._rest = memory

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
        key = layout.blob(self.blob["sha256"])
        sums = []
        with self._store.open(key) as source, ThreadPoolExecutor(_THREADS) as pool:
            for piece in _pieces(memory):
                rest = piece
                while rest and (count := cast("io.BufferedIOBase", source).readinto(rest)):
                    rest = rest[count:]
                sums.append(pool.submit(zlib.crc32, piece))
        if _joined([each.result() for each in sums]) != self.blob["checksum"]:
            raise StoreError(f"the object {key} is damaged; delete it and run again")
        self.holder = holder


def fill(memory: memoryview, holder: Any, content: bytes | Incoming) -> None:
    if isinstance(content, Incoming):
        content.fill(memory, holder)
    elif content:
        memory[:] = content

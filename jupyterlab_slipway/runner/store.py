"""The store as the runner sees it: objects by key, and blobs by content."""

from __future__ import annotations

import contextlib
import hashlib
import io
import json
import os
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypedDict, TypeVar, cast

from . import layout

if TYPE_CHECKING:
    from .secrets.masks import Masks

BLOCK_BYTES = 1 << 20
STORE_FAILED = 3
"""The exit status of a runner that could not record its result."""
_TRANSFERS = 4
_PAUSES_SECONDS = (1, 2, 5, 10, 20, 30, 60, 60, 120, 120, 180)
_Result = TypeVar("_Result")


class StoreError(Exception):
    """The store refused a request or did not answer. The message is for the user."""


class BlobRef(TypedDict):
    sha256: str
    size: int


class Store(ABC):
    keeps_cache = True
    """Whether it outlasts the attempt, so that later runs find what is left under `cache/`."""
    note: Callable[[str], None] = staticmethod(lambda _: None)
    """Set it to hear what the log should say of long transfers."""
    is_working: Callable[[], bool] = staticmethod(lambda: False)
    """Set it to say whether the user's code is running, and so must not be ended for an outage."""
    masks: Masks | None = None
    """Set it to keep credentials out of blobs and records, and to put them back into blobs."""

    @abstractmethod
    def open(self, key: str) -> IO[bytes]:
        """Return the object's bytes as a stream."""

    @abstractmethod
    def exists(self, key: str) -> bool: ...

    @abstractmethod
    def write(self, key: str, source: IO[bytes], size: int, once: bool = False) -> bool:
        """Store `size` bytes atomically. With `once`, leave an existing object and return False."""

    @abstractmethod
    def delete(self, key: str) -> None: ...

    @abstractmethod
    def keys(self, prefix: str) -> list[str]:
        """Return the keys under a prefix that ends in a slash, in ascending order."""

    def keep_watch(self, run: str) -> None:  # noqa: B027 (at home, the target stops a runner)
        """From now on, stop this process when its run is cancelled or given up."""

    def heard_for(self, since: float) -> float:
        """The seconds after this monotonic time in which a living peer would have been heard."""
        return time.monotonic() - since

    def prefetch(self, blobs: Iterable[BlobRef]) -> None:  # noqa: B027 (a store at home is near)
        """Say which values the cells may load."""

    def view(self, blob: BlobRef) -> Path | None:
        """A read-only file with this content, if the store can give one that pods share."""
        return None

    def conclude(self) -> None:  # noqa: B027 (most stores have nothing to do)
        """Say that the attempt's last record is written."""

    def hidden(self, source: IO[bytes]) -> IO[bytes]:
        return self.masks.hidden(source).stream if self.masks else source

    def revealed(self, source: IO[bytes] | Hashing) -> IO[bytes]:
        stream = cast("IO[bytes]", source)
        return self.masks.revealed(stream).stream if self.masks else stream

    def write_bytes(self, key: str, data: bytes, once: bool = False) -> bool:
        return self.write(key, io.BytesIO(data), len(data), once)

    def read_json(self, key: str) -> Any:
        with self.open(key) as stream:
            return json.load(stream)

    def write_record(self, key: str, fields: dict[str, Any]) -> bool:
        record = {"version": layout.FORMAT_VERSION, **fields}
        if self.masks and record.get("failure"):
            record["failure"] = self.masks.shown_in(record["failure"])
        return self.write_bytes(key, json.dumps(record).encode(), once=True)

    def read_blob_json(self, blob: BlobRef) -> Any:
        buffer = io.BytesIO()
        self.copy_verified(blob, buffer)
        return json.loads(buffer.getvalue())

    def download(self, blob: BlobRef, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as target:
            try:
                self.copy_verified(blob, target)
            except (StoreError, FileNotFoundError):
                self._void_receipts()
                raise

    def _void_receipts(self) -> None:
        """A file may be lost, so the next submit must not take the store's word for its files."""
        with contextlib.suppress(StoreError, OSError):
            for key in self.keys(layout.RECEIPTS) if self.keeps_cache else ():
                self.delete(key)

    def upload(self, path: Path) -> BlobRef:
        with path.open("rb") as source:
            return self.upload_stream(source)

    def upload_json(self, value: Any) -> BlobRef:
        return self.upload_stream(io.BytesIO(json.dumps(value).encode()))

    def upload_stream(self, source: IO[bytes]) -> BlobRef:
        digest, source = hashlib.sha256(), self.hidden(source)
        source.seek(0)
        while block := source.read(BLOCK_BYTES):
            digest.update(block)
        blob = BlobRef(sha256=digest.hexdigest(), size=source.tell())
        if not self.reuses(blob["sha256"]):
            source.seek(0)
            self.write(layout.blob(blob["sha256"]), source, blob["size"])
        return blob

    def reuses(self, sha256: str) -> bool:
        """Whether it has the blob. No record may name that yet, so a mark keeps cleaning off it."""
        is_there = self.exists(layout.blob(sha256))
        if is_there and self.keeps_cache:
            self.write_bytes(layout.touched(sha256), b"")
        return is_there

    def copy_verified(self, blob: BlobRef, target: IO[bytes]) -> None:
        key = layout.blob(blob["sha256"])
        with self.open(key) as source:
            hashing = Hashing(source)
            content = self.revealed(hashing)
            while block := content.read(BLOCK_BYTES):
                target.write(block)
        if hashing.digest.hexdigest() != blob["sha256"]:
            raise StoreError(f"the object {key} is damaged; delete it and run again")


def open_store(settings: Mapping[str, str]) -> Store:
    if settings.get("BURST"):
        from .burst.store import BurstStore

        return BurstStore(settings)
    if settings["STORE"].startswith("s3://"):
        from .s3 import S3Store

        return S3Store(settings)
    return FolderStore(Path(settings["STORE"]))


def patiently(write: Callable[[], _Result]) -> _Result:
    """Hours of work may hang on this, so a store that is away is waited for."""
    for pause in _PAUSES_SECONDS:
        try:
            return write()
        except (StoreError, OSError) as error:
            with contextlib.suppress(OSError):  # the log may lie on the disk that is full
                print(f"slipway: {error}; trying again in {pause} s", file=sys.stderr)
            time.sleep(pause)
    return write()


def transfer_each(transfer: Callable[[Any], Any], items: list[Any]) -> list[Any]:
    """Call `transfer` on each item, a few at a time."""
    if len(items) <= _TRANSFERS:
        return [transfer(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor  # slower to import than a few transfers

    with ThreadPoolExecutor(_TRANSFERS) as pool:
        return list(pool.map(transfer, items))


def read_exactly(source: IO[bytes], size: int) -> bytes:
    data = source.read(size)
    if len(data) != size:
        raise StoreError("the data ended early while it was being stored")
    return data


class Hashing:
    """Hashes what is read from a stream."""

    def __init__(self, source: IO[bytes]) -> None:
        self.digest = hashlib.sha256()
        self._source = source

    def read(self, size: int = -1) -> bytes:
        data = self._source.read(size)
        self.digest.update(data)
        return data


class FolderStore(Store):
    """A folder on this machine, or a mounted claim."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, key: str) -> Path:
        if key.startswith("/") or ".." in key.split("/"):
            raise StoreError(f"{key} is not a key of the store")
        return self.root / key

    def open(self, key: str) -> IO[bytes]:
        return self.path(key).open("rb")

    def exists(self, key: str) -> bool:
        return self.path(key).is_file()

    def write(self, key: str, source: IO[bytes], size: int, once: bool = False) -> bool:
        path = self.path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{os.urandom(8).hex()}")
        try:
            with draft.open("wb") as target:
                for offset in range(0, size, BLOCK_BYTES):
                    target.write(read_exactly(source, min(BLOCK_BYTES, size - offset)))
            return _publish(draft, path, once)
        finally:
            draft.unlink(missing_ok=True)

    @contextlib.contextmanager
    def drafting(self, key: Callable[[], str]) -> Iterator[IO[bytes]]:
        """For a blob whose name is known only once it is written."""
        draft = self.path(layout.BLOBS) / f".{os.urandom(8).hex()}"
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as target:
                yield target
            path = self.path(key())
            path.parent.mkdir(parents=True, exist_ok=True)
            _publish(draft, path, once=False)  # an equal blob is renewed, for cleaning to spare
        finally:
            draft.unlink(missing_ok=True)

    def delete(self, key: str) -> None:
        self.path(key).unlink(missing_ok=True)

    def keys(self, prefix: str) -> list[str]:
        return sorted(
            Path(folder, name).relative_to(self.root).as_posix()
            for folder, _, names in os.walk(self.path(prefix))
            for name in names
            if not name.startswith(".")
        )


def _publish(draft: Path, path: Path, once: bool) -> bool:
    if once:
        try:
            os.link(draft, path)
            return True
        except OSError:
            # Some network file systems have no hard links; there a check has to do.
            if path.exists():
                return False
    os.replace(draft, path)
    return True

"""A claim on which a job's pods keep their inputs, so that each is downloaded once.

It needs no locks of the file system's and no clocks that agree, which NFS may lack. Whoever
creates `<hash>.<turn>.lock` downloads, and makes that file grow for as long as it lives. When it
stops growing, the next turn is anyone's.
"""

from __future__ import annotations

import contextlib
import errno
import os
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

_PULSE_SECONDS = 2
_SILENCE_SECONDS = 20

Fetch = Callable[[IO[bytes]], None]


class Stage:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def provide(self, sha256: str, fetch: Fetch) -> Path:
        """`fetch` writes the verified content. An OSError means that the claim cannot hold it."""
        path, turn = self._folder / sha256, 0
        while not self._has(path):
            lock = self._folder / f"{sha256}.{turn}.lock"
            try:
                descriptor = os.open(lock, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o444)
            except FileExistsError:
                turn += self._has_fallen_silent(lock, path, turn)
                continue
            with _holding(lock, descriptor):
                if not self._has(path):
                    self._download(path, turn, fetch)
        return path

    def require_room(self, size: int) -> None:
        """Filling the claim would also spoil the downloads that do fit."""
        status = os.statvfs(self._folder)
        if status.f_blocks and status.f_bavail * status.f_frsize < size:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def _has(self, path: Path) -> bool:
        # Opening the folder makes an NFS client forget which names were missing.
        os.close(os.open(self._folder, os.O_RDONLY))
        return path.exists()

    def _has_fallen_silent(self, lock: Path, path: Path, turn: int) -> bool:
        """Wait for the lock's holder. False if it has delivered or stepped back."""
        began = heard_at = time.monotonic()
        pulses = 0
        while not self._has(path):
            if path.with_name(f"{path.name}.{turn + 1}.lock").exists():
                return True
            try:
                with lock.open("rb") as file:
                    size = os.fstat(file.fileno()).st_size
            except FileNotFoundError:
                return False
            except PermissionError:
                size = pulses  # its mode is set just after it is made
            now = time.monotonic()
            if size != pulses:
                pulses, heard_at = size, now
            if now - heard_at > _SILENCE_SECONDS:
                return True
            time.sleep(min(0.01 + (now - began) / 10, 0.5))
        return False

    def _download(self, path: Path, turn: int, fetch: Fetch) -> None:
        drafts = [path.with_name(f"{path.name}.{each}.part") for each in range(turn + 1)]
        try:
            _remove(drafts)
            with drafts[-1].open("wb") as target:
                _share(target.fileno())
                fetch(target)
                target.flush()
                os.fsync(target.fileno())
            os.replace(drafts[-1], path)
        finally:
            _remove(drafts[-1:])


@contextlib.contextmanager
def _holding(lock: Path, descriptor: int) -> Iterator[None]:
    """After a success the lock stays, so that nobody who has not yet seen the file fetches it."""
    is_over = threading.Event()

    def pulse() -> None:
        while not is_over.wait(_PULSE_SECONDS):
            with contextlib.suppress(OSError):
                os.write(descriptor, b".")
                os.fsync(descriptor)

    thread = threading.Thread(target=pulse, daemon=True)
    thread.start()
    try:
        _share(descriptor)
        yield
    except BaseException:
        _remove([lock])
        raise
    finally:
        is_over.set()
        thread.join()
        os.close(descriptor)


def _share(descriptor: int) -> None:
    """With pods of other user ids, whatever the umask. Some file systems have no modes."""
    with contextlib.suppress(OSError):
        os.fchmod(descriptor, 0o444)


def _remove(paths: list[Path]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            path.unlink()

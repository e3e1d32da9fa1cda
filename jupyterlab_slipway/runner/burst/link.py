"""The link to the exchange, which may drop for minutes at any moment."""

from __future__ import annotations

import contextlib
import os
import socket
import ssl
import time
from collections.abc import Callable
from typing import NoReturn, TypeVar

from ..s3 import TIMEOUT_SECONDS, AwayError
from ..store import StoreError

IDLE_WAIT_SECONDS = 3600
"""How long a pod that has nothing else to do may hold its GPUs."""
_FIRST_PAUSE_SECONDS = 0.2
_LONGEST_PAUSE_SECONDS = 2
# A peer's request may hang for this long after the link is back.
_SECONDS_TO_RECOVER = TIMEOUT_SECONDS + 2 * _LONGEST_PAUSE_SECONDS
_SECONDS_BETWEEN_COMPLAINTS = 300
# A new pod may have no name service for some moments.
_SECONDS_TO_FIND_A_NAME = 60
_Result = TypeVar("_Result")


def say(text: str) -> None:
    """In the pod's own log, which needs no store."""
    with contextlib.suppress(OSError):
        os.write(2, f"slipway: {text}\n".encode(errors="replace"))


def give_up(reason: str) -> NoReturn:
    """From any thread, and without another write. The cells end with their supervisor."""
    say(f"{reason}, so this job ends.")
    os._exit(1)


class Link:
    def __init__(self, is_working: Callable[[], bool]) -> None:
        self.patience: float = IDLE_WAIT_SECONDS
        self.complains = False
        self.troubled_at = float("-inf")
        self._is_working = is_working
        self._complained_at = float("-inf")
        self._has_answered = False

    def persist(self, action: Callable[[], _Result]) -> _Result:
        """Repeat it through an outage. Time in which the user's code runs does not count."""
        began = idle_since = time.monotonic()
        pause = _FIRST_PAUSE_SECONDS
        while True:
            try:
                result = action()
            except AwayError as error:
                self.troubled_at = now = time.monotonic()
                if not self._has_answered:
                    _refuse_stranger(error, now - began)
                if self._is_working():
                    idle_since = now
                if now - idle_since > self.patience:
                    give_up(f"{error}, and that for {round(self.patience / 60)} minutes")
                if self.complains and now - self._complained_at > _SECONDS_BETWEEN_COMPLAINTS:
                    self._complained_at = now
                    say(f"{error}; waiting for it.")
            else:
                self._has_answered = True
                return result
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def heard_for(self, since: float) -> float:
        return time.monotonic() - max(since, self.troubled_at + _SECONDS_TO_RECOVER)


def _refuse_stranger(error: AwayError, waited: float) -> None:
    """Waiting cures no certificate or name that was wrong from the start."""
    cause = error.__cause__
    if isinstance(cause, ssl.SSLCertVerificationError):
        raise StoreError(
            f"the store's certificate is not trusted here ({cause.verify_message}); add its"
            ' authority to the burst target\'s Secret as "minio-ca"'
        ) from None
    if isinstance(cause, socket.gaierror) and waited > _SECONDS_TO_FIND_A_NAME:
        raise StoreError(
            f"{error}, since this cluster does not know that name; edit the burst target, and give"
            ' the store\'s address from this cluster ("minio-remote-url")'
        ) from None

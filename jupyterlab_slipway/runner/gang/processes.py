"""The processes below a node: starting them, hearing of their ends, and ending all of them."""

from __future__ import annotations

import contextlib
import os
import signal
import threading
from collections.abc import Callable

from ..descendants import descendants
from ..fork import STOP_SIGNALS

_PR_SET_CHILD_SUBREAPER = 36


class Processes:
    """It waits for every process: as a pod's first, this one inherits all orphans."""

    def __init__(self) -> None:
        self._listeners: dict[int, Callable[[int], None]] = {}
        self._changed = threading.Condition()
        if os.getpid() != 1:
            _adopt_orphans()
        threading.Thread(target=self._reap, daemon=True).start()

    def start(
        self, command: list[str], stdout: int, stderr: int, ended: Callable[[int], None]
    ) -> int:
        """In a group of its own. `ended` is called with its exit status, from another thread."""
        streams = [(os.POSIX_SPAWN_DUP2, stdout, 1), (os.POSIX_SPAWN_DUP2, stderr, 2)]
        with self._changed:
            pid = os.posix_spawn(
                command[0],
                command,
                os.environ,
                file_actions=streams,
                setpgroup=0,
                setsigmask=STOP_SIGNALS,
            )
            self._listeners[pid] = ended
            self._changed.notify()
        return pid

    def _reap(self) -> None:
        while True:
            try:
                pid, status = os.wait()
            except ChildProcessError:
                with self._changed:
                    self._changed.wait_for(lambda: self._listeners)
                continue
            with self._changed:
                ended = self._listeners.pop(pid, None)
            if ended:
                ended(os.waitstatus_to_exitcode(status))


def kill_descendants() -> None:
    """torchrun and others leave their process group, and would keep their GPUs."""
    for pid in descendants(or_by_ps=True):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal.SIGKILL)


def _adopt_orphans() -> None:
    with contextlib.suppress(ImportError, AttributeError, OSError):
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

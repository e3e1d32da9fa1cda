"""Does on this machine what a Job does on a cluster: keeps one process going for each node."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import signal
import subprocess
from pathlib import Path

from ..fork import STOP_SIGNALS, runner_command, take_settings
from ..layout import Replica
from ..settings import as_variables
from ..store import open_store
from ..task import Task
from .members import members_of
from .node import INTERRUPTED

# Beyond the training's own restarts: a node that dies before it checks in uses none of them up.
_SPARE_REPLACEMENTS = 3


def launch(run: str, step: str, attempt: str) -> int:
    settings = take_settings()
    scratch, store = Path(settings["SCRATCH"]), open_store(settings)
    replica = Replica(run, step, attempt, "0")
    with (scratch / "launcher.pid").open("a") as pid_file:
        try:
            fcntl.flock(pid_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return 0  # a repeated request
        pid_file.truncate(0)
        print(os.getpid(), file=pid_file, flush=True)
        gang = Task.read(store, replica).step["training"]
        nodes = _Nodes(runner_command("step", run, step, attempt), settings)
        nodes.keep(len(members_of(gang)), gang["restarts"] + _SPARE_REPLACEMENTS)
    if store.exists(replica.record("result")):
        shutil.rmtree(scratch, ignore_errors=True)
    return 0


class _Nodes:
    def __init__(self, command: list[str], settings: dict[str, str]) -> None:
        self._command = command
        self._settings = settings
        self._running: dict[int, tuple[int, subprocess.Popen[bytes]]] = {}
        self._is_stopping = False

    def keep(self, count: int, replacements: int) -> None:
        for position in range(count):
            self._start(position)
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: self._stop())
        deaths = [0] * count
        while self._running:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
            pid, wait_status = os.wait()
            # A node inherits this, and so misses no signal while it starts.
            signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
            position, process = self._running.pop(pid)
            process.returncode = status = os.waitstatus_to_exitcode(wait_status)
            deaths[position] += status < 0
            is_lost = status < 0 or status == INTERRUPTED
            if is_lost and deaths[position] <= replacements and not self._is_stopping:
                self._start(position)
            elif status:
                self._stop()

    def _start(self, position: int) -> None:
        settings = {
            **self._settings,
            "SCRATCH": os.path.join(self._settings["SCRATCH"], f"node-{position}"),
            "KIND": "local",
            "MEMBER": str(position),
            "ADDRESS": "127.0.0.1",
            "LAUNCHER": str(os.getpid()),
        }
        process = subprocess.Popen(self._command, env={**os.environ, **as_variables(settings)})
        self._running[process.pid] = position, process

    def _stop(self) -> None:
        self._is_stopping = True
        for pid in list(self._running):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)

"""Katib's collector: a container beside this one, which reads a file and sees our processes."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable
from datetime import datetime, timezone
from pathlib import Path

# src/core/tuning/manifest.ts names the file and the form of its lines.
_FILE = Path("/var/log/katib/metrics.log")
_LONGEST_WAIT_SECONDS = 300
_CATCHING_UP_SECONDS = 1.5


class Collector:
    def __init__(self) -> None:
        self.is_here = _FILE.parent.is_dir()
        """Of a training, only the first pod has one."""
        if self.is_here:
            _FILE.touch()  # it spins until the file is there

    def reporter(self, metric: str) -> Callable[[float], None]:
        def report(value: float) -> None:
            if self.is_here:
                now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
                with _FILE.open("a", encoding="utf-8") as file:
                    file.write(f"{now} {metric}={value!r}\n")

        return report

    def has_stopped_trial(self) -> bool:
        """It marks that in a file named for our shell, which only root may be able to read."""
        return self.is_here and _FILE.with_name(f"{os.getppid()}.pid").exists()

    def let_catch_up(self) -> None:
        """It fails the trial if it starts after we end, or wants to stop us when we are gone."""
        if self.is_here:
            deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
            while not _is_running() and time.monotonic() < deadline:
                time.sleep(0.5)
            time.sleep(_CATCHING_UP_SECONDS)


def _is_running() -> bool:
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if b"\0-s-db\0" in command.read_bytes():
                return True
    return False

"""A runner that starts before it is known to be needed, so that IPython loads in the meantime."""

from __future__ import annotations

import contextlib
import os
import signal

from ..fork import split_step, take_settings


class Standby:
    def __init__(self, pid: int, pipe: int) -> None:
        self._pid = pid
        self._pipe = pipe
        self.is_ready = True

    def begin(self, run: str, step: str, attempt: str) -> None:
        with contextlib.suppress(BrokenPipeError):
            os.write(self._pipe, f"{run} {step} {attempt}".encode())
        self.dismiss()

    def dismiss(self) -> None:
        if self.is_ready:
            self.is_ready = False
            os.close(self._pipe)

    def wait(self) -> None:
        os.waitpid(self._pid, 0)

    def terminate(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGTERM)


def run_task_with_standby(*arguments: str) -> int:
    settings = take_settings()
    reader, writer = os.pipe()
    if pid := os.fork():
        os.close(reader)
        from .task import run_task

        return run_task(settings, Standby(pid, writer), *arguments)
    os.close(writer)
    return split_step(settings, lambda: os.read(reader, 4096).decode().split())

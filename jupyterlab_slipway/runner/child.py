"""The process that runs the cells, as its supervisor sees it."""

from __future__ import annotations

import codecs
import contextlib
import json
import os
import select
import signal
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .secrets.masks import Masks

_SECONDS_TO_OBEY_INTERRUPT = 5
SECONDS_TO_EXIT = 30
_TICK = 0.25
_READ_BYTES = 1 << 20

Listener = Callable[[dict[str, Any]], None]


def crash(status: int, cell: int | None) -> dict[str, Any]:
    """The failure of a process that ended without saying why."""
    name = None
    with contextlib.suppress(ValueError):
        name = signal.Signals(-status).name
    return {"kind": "crash", "cell": cell, "status": status, "signal": name}


class Child:
    def __init__(self, pid: int, pipes: dict[str, int]) -> None:
        self._pid = pid
        self._pipes = pipes
        self.stop_requested = False
        self.timeout: float | None = None
        self.timed_out = False
        self.masks: Masks | None = None
        self._time_is_up: float | None = None
        self._deadline: float | None = None
        self._status: int | None = None
        self._wake, self._wake_writer = os.pipe()
        os.set_blocking(self._wake_writer, False)
        self._streams = {
            pipes[name]: (name, codecs.getincrementaldecoder("utf-8")("replace"))
            for name in ("stdout", "stderr")
        }
        for descriptor in self._streams:
            os.set_blocking(descriptor, False)

    def take_signals(self) -> None:
        """For a supervisor that has no other child."""
        signal.set_wakeup_fd(self._wake_writer, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self.interrupt())
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])

    def tell(self, message: Any) -> None:
        data = memoryview(json.dumps(message).encode() + b"\n")
        with contextlib.suppress(BrokenPipeError):
            while data:
                data = data[os.write(self._pipes["replies"], data) :]

    def run(self, task: dict[str, Any], listener: Listener) -> int:
        """Hand over the task and relay events until the process ends. Return its exit status."""
        if not self.masks:
            return self._run(task, listener)
        from .secrets.censor import Censor

        censor = Censor(self.masks, listener)
        try:
            return self._run({**task, "masked": self.masks.values}, censor.hear)
        finally:
            censor.flush()

    def _run(self, task: dict[str, Any], listener: Listener) -> int:
        self.tell(task)
        self._time_is_up = self.timeout and time.monotonic() + self.timeout
        channel = [self._pipes["events"]]
        unread = bytearray()
        while not self._has_ended():
            ready, _, _ = select.select([self._wake, *channel, *self._streams], [], [], _TICK)
            if self._wake in ready:
                os.read(self._wake, 512)
            # The child waits after each event, so what is in the pipes now was printed before it.
            self._relay_output(listener)
            if channel and channel[0] in ready:
                data = os.read(channel[0], _READ_BYTES)
                unread += data
                if not data:
                    channel.clear()
                elif b"\n" in data:
                    *lines, unread = unread.split(b"\n")
                    self._relay_events(lines, listener)
            if self._time_is_up and time.monotonic() > self._time_is_up and not self.stop_requested:
                self.timed_out = True
                self.interrupt()
            if self._deadline and time.monotonic() > self._deadline:
                self.kill()
        self.kill()
        self._relay_output(listener)
        assert self._status is not None
        return self._status

    def stop_clock(self) -> None:
        """The timeout is for the cells, not for storing what they made."""
        self._time_is_up = None

    def kill(self) -> None:
        """End the process and whatever it left running."""
        self._signal(signal.SIGKILL)

    def interrupt(self, grace: float = _SECONDS_TO_OBEY_INTERRUPT) -> None:
        if not self.stop_requested:
            self.stop_requested = True
            self._deadline = time.monotonic() + grace
            self._signal(signal.SIGINT)

    def _on_done(self) -> None:
        # Exit handlers may still write files, but a stray thread must not hold the run.
        self._deadline = self._deadline or time.monotonic() + SECONDS_TO_EXIT

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._pid, number)

    def _has_ended(self) -> bool:
        # Waits for any process: in a pod, this one inherits every orphan.
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._pid:
                    self._status = os.waitstatus_to_exitcode(ended[1])
        return self._status is not None

    def _relay_output(self, listener: Listener) -> None:
        for descriptor, (name, decoder) in list(self._streams.items()):
            try:
                data = os.read(descriptor, _READ_BYTES)
            except BlockingIOError:
                continue
            if not data:
                del self._streams[descriptor]
            if text := decoder.decode(data, final=not data):
                listener({"type": "stream", "name": name, "text": text})

    def _relay_events(self, lines: list[bytearray], listener: Listener) -> None:
        for line in filter(None, lines):
            try:
                event = json.loads(line)
            except ValueError:
                continue  # cut short by an interrupt
            self._relay_output(listener)
            if event["type"] == "done":
                self._on_done()
            listener(event)
            self.tell(not self.stop_requested)

"""One rank's process for one round, as its node sees it."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from ..child import Child, crash
from ..fork import open_pipes, runner_command
from ..journal import Journal, echo, now_ms
from .blame import memory_kills
from .processes import Processes

_LONGEST_HOLD_SECONDS = 10


class Rank(Child):
    """A thread relays its events, so that a slow store never holds up its output."""

    def __init__(
        self,
        number: int,
        journal: Journal,
        settings: dict[str, str],
        processes: Processes,
        changed: Callable[[], None],
    ) -> None:
        self.number = number
        self.cell: int | None = None
        self.failure: dict[str, Any] | None = None
        self.failed_at = 0
        self.has_left_cells = False
        self.done: dict[str, Any] | None = None
        self.last_heard = time.monotonic()
        self.may_exit = threading.Event()
        """Its peers fail when it exits, so it waits until the node has recorded why it does."""
        self._journal = journal
        self._echoes = bool(settings.get("ECHO"))
        self._in_pod = settings["KIND"] != "local"
        self._memory_kills = memory_kills(self._in_pod)
        self._changed = changed
        self._relay: threading.Thread | None = None
        self._ended = threading.Event()
        self._is_ready = threading.Lock()
        ours, theirs = open_pipes()
        passed = [theirs[name] for name in ("events", "replies", "lifeline")]
        for descriptor in passed:
            os.set_inheritable(descriptor, True)
        command = runner_command("rank", *map(str, passed))
        with self._is_ready:
            pid = processes.start(command, theirs["stdout"], theirs["stderr"], self._on_end)
            super().__init__(pid, ours)
        for descriptor in theirs.values():
            os.close(descriptor)
        self._descriptors = [*ours.values(), self._wake, self._wake_writer]
        self.tell(settings)

    @property
    def has_succeeded(self) -> bool:
        return bool(self.done) and not self.failure

    @property
    def is_in_cells(self) -> bool:
        return bool(self._relay) and not (self.has_left_cells or self._ended.is_set())

    def begin(self, task: dict[str, Any]) -> None:
        self.last_heard = time.monotonic()
        self._relay = threading.Thread(target=self._follow, args=[task], daemon=True)
        self._relay.start()

    def stop(self, grace: float) -> None:
        """Ask it to leave its cells. One that has left them may finish storing its outputs."""
        self.may_exit.set()
        if not self._relay:
            self.kill()
        elif not self.has_left_cells:
            self.interrupt(grace)

    def has_ended_within(self, seconds: float) -> bool:
        return self._ended.wait(seconds)

    def close(self) -> None:
        self.may_exit.set()
        if not self._ended.is_set():
            self.stop_requested = True
            self.kill()
        if self._relay:
            self._relay.join()
        self._ended.wait()
        while self._descriptors:
            os.close(self._descriptors.pop())

    def _on_end(self, status: int) -> None:
        with self._is_ready, contextlib.suppress(BlockingIOError):
            self._status = status
            os.write(self._wake_writer, b"\0")
        self._ended.set()

    def _has_ended(self) -> bool:
        return self._status is not None

    def _on_done(self) -> None:
        """It has no time limit: TensorFlow's exit handlers wait for the slowest peer."""

    def _follow(self, task: dict[str, Any]) -> None:
        try:
            status = self.run(task, self._on_event)
        except OSError as error:
            self._fail({"kind": "setup", "message": f"its log cannot be written ({error})"})
        else:
            if not self.done:
                self._fail(crash(status, self.cell))

    def _fail(self, failure: dict[str, Any]) -> None:
        if self.failure or self.stop_requested:
            return
        if failure.get("signal") == "SIGKILL":
            failure["outOfMemory"] = memory_kills(self._in_pod) > self._memory_kills
        self.failed_at, self.failure = now_ms(), failure
        self._changed()

    def _on_event(self, event: dict[str, Any]) -> None:
        kind, self.last_heard = event["type"], time.monotonic()
        if kind in ("saving", "done"):
            self.has_left_cells = True
            if event["failure"]:
                self._fail(event["failure"])
            if kind == "done":
                self.done = event
                self._changed()
            if self.failure or self.done:
                self.may_exit.wait(_LONGEST_HOLD_SECONDS)
        # What the node's own interrupt causes is not news.
        elif not (self.stop_requested and kind in ("cell", "error")):
            self.cell = event["index"] if kind == "cell" else self.cell
            self._journal.add(event)
            if self._echoes:
                echo(event)

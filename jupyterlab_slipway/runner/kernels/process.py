"""A kernel's process and its sockets."""

from __future__ import annotations

import contextlib
import os
import string
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from .choice import KernelUnavailable

Message = dict[str, Any]

_LOOK_MS = 100
_SECONDS_TO_START = 300
_SECONDS_BETWEEN_GREETINGS = 1
_GREETINGS_WITHOUT_BROADCAST = 3
_SECONDS_TO_SHUT_DOWN = 5


class Kernel:
    def __init__(self, name: str, spec: Any, scratch: str, environment: dict[str, str]) -> None:
        import zmq
        from jupyter_client.connect import ConnectionFileMixin

        self.name = name
        self._is_interrupted_by_message = spec.interrupt_mode == "message"
        self._connection: Any = ConnectionFileMixin(
            connection_file=os.path.join(scratch, "kernel.json"), ip="127.0.0.1"
        )
        self._connection.write_connection_file()
        places = {
            "{connection_file}": self._connection.connection_file,
            "{resource_dir}": spec.resource_dir,
            "{prefix}": sys.prefix,
        }
        command = list(spec.argv)
        for place, value in places.items():
            command = [word.replace(place, value) for word in command]
        if command and command[0] in ("python", "python3"):
            command[0] = sys.executable  # as Jupyter reads it
        own = {k: string.Template(v).safe_substitute(environment) for k, v in spec.env.items()}
        own["JPY_PARENT_PID"] = str(os.getpid())
        try:
            # What it prints by itself, such as a banner, is no output of the cells.
            # jupyter_client would give it a process group of its own, out of a cancel's reach.
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=sys.stderr, env={**environment, **own}
            )
        except (OSError, IndexError) as error:
            raise KernelUnavailable(
                f'the kernel "{name}" cannot be started ({error}); repair its kernel.json'
            ) from None
        context = self._connection.context = zmq.Context()
        context.setsockopt(zmq.RCVHWM, 0)  # a kernel drops what a full queue does not take
        self._shell = self._connection.connect_shell()
        self._control = self._connection.connect_control()
        self._broadcasts = self._connection.connect_iopub()
        self._poller = zmq.Poller()
        for socket in (self._shell, self._broadcasts):
            self._poller.register(socket, zmq.POLLIN)

    def await_ready(self, is_stopped: Callable[[], bool]) -> None:
        """Outputs are lost until the subscription to them has reached the kernel."""
        deadline, greeted = time.monotonic() + _SECONDS_TO_START, 0.0
        replies, has_broadcast = 0, False
        for message in self.messages():
            kind = message["msg_type"] if message else None
            replies += kind == "kernel_info_reply"
            has_broadcast = has_broadcast or kind == "status"
            if is_stopped() or replies >= (1 if has_broadcast else _GREETINGS_WITHOUT_BROADCAST):
                return
            if time.monotonic() > deadline:
                raise KernelUnavailable(
                    f'the kernel "{self.name}" did not answer within {_SECONDS_TO_START} s; '
                    "check that it starts in Jupyter"
                )
            if not greeted or (replies and time.monotonic() > greeted + _SECONDS_BETWEEN_GREETINGS):
                self._send(self._shell, "kernel_info_request", {})
                greeted = time.monotonic()
        if not is_stopped():
            raise KernelUnavailable(
                f'the kernel "{self.name}" ended with status {self.process.returncode} as it '
                "started; the log may say why"
            )

    def execute(self, code: str) -> str:
        """Return the id that the answers bear as their parent's."""
        options = {"silent": False, "store_history": True, "user_expressions": {}}
        request = {"code": code, **options, "allow_stdin": False, "stop_on_error": False}
        return self._send(self._shell, "execute_request", request)

    def messages(self) -> Iterator[Message | None]:
        """Until the process has ended. None says that a moment has passed without one."""
        while True:
            has_ended = self.process.poll() is not None
            ready = self._poller.poll(_LOOK_MS)
            if has_ended and not ready:
                return
            if not ready:
                yield None
            for socket, _ in ready:
                yield self._receive(socket)

    def interrupt(self) -> None:
        """The signal that stops a step has reached the kernel too, but some do not listen to it."""
        if self._is_interrupted_by_message:
            self._send(self._control, "interrupt_request", {})

    def shut_down(self) -> None:
        """Asked first, so that it closes the files that it writes."""
        if self.process.poll() is None:
            self._send(self._control, "shutdown_request", {"restart": False})
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(_SECONDS_TO_SHUT_DOWN)
            self.process.kill()
            self.process.wait()
        self._connection.context.destroy(linger=0)

    def _send(self, socket: Any, kind: str, content: Message) -> str:
        return str(self._connection.session.send(socket, kind, content)["header"]["msg_id"])

    def _receive(self, socket: Any) -> Message | None:
        try:
            message: Message | None = self._connection.session.recv(socket)[1]
        except (ValueError, TypeError, KeyError):
            return None  # Jupyter, too, passes over what it cannot read
        return message

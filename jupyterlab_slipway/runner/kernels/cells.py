"""Sends a step's cells to the kernel, and reports what it answers as the shell would."""

from __future__ import annotations

import signal
import sys
import time
from typing import Any

from ..channel import Channel
from ..child import crash
from .choice import KernelUnavailable, choose_kernel
from .process import Kernel, Message

_RICH = {"execute_result": "result", "display_data": "display", "update_display_data": "update"}
_LONGEST_MESSAGE = 4000
# A kernel that floods its outputs may lose the one that says it is idle.
_SECONDS_FOR_LATE_OUTPUTS = 5


class KernelCells:
    def __init__(self, channel: Channel, task: dict[str, Any]) -> None:
        self.failure: dict[str, Any] | None = None
        self.exited = False
        self.is_stopped = False
        self._channel = channel
        self._task = task

    def run(self) -> None:
        before = signal.signal(signal.SIGINT, lambda *_: setattr(self, "is_stopped", True))
        try:
            self._run_in(self._start())
        except KernelUnavailable as error:
            self.failure = {"kind": "setup", "message": str(error)}
        finally:
            signal.signal(signal.SIGINT, before)

    def _start(self) -> Kernel:
        task, wanted = self._task, self._task["kernel"]
        name, spec = choose_kernel(wanted, task["language"], task["isInPod"])
        if name != wanted.lower():
            self._note(f'There is no kernel "{wanted}", so "{name}" stands in for it.')
        # Without what the shell has set for Python's libraries.
        environment = {**task["variables"], **task["inherited"]}
        return Kernel(name, spec, task["scratch"], environment)

    def _run_in(self, kernel: Kernel) -> None:
        try:
            kernel.await_ready(lambda: self.is_stopped)
            for cell in self._task["cells"]:
                event = {"type": "cell", "index": cell["index"], "count": cell["count"]}
                if self.is_stopped or not self._channel.send(event):
                    self.is_stopped = True
                    return
                self._judge(kernel, cell, *self._execute(kernel, cell["source"]))
                if self.failure or self.exited:
                    return
        finally:
            kernel.shut_down()

    def _execute(self, kernel: Kernel, source: str) -> tuple[Message | None, Message | None]:
        """Return the reply, unless the kernel died first, and the error that it showed."""
        request = kernel.execute(source)
        reply = shown = None
        is_idle = is_interrupted = False
        heard = time.monotonic()
        for message in kernel.messages():
            if self.is_stopped and not is_interrupted:
                is_interrupted = True
                kernel.interrupt()
            if message:
                kind, content = message["msg_type"], message["content"]
                self._show(kind, content)
                if (message["parent_header"] or {}).get("msg_id") == request:
                    heard = time.monotonic()
                    reply = content if kind == "execute_reply" else reply
                    shown = content if kind == "error" else shown
                    is_idle = is_idle or (kind == "status" and content["execution_state"] == "idle")
            if reply and (is_idle or time.monotonic() > heard + _SECONDS_FOR_LATE_OUTPUTS):
                break
        return reply, shown

    def _show(self, kind: str, content: Message) -> None:
        if kind == "stream":
            stream = sys.stderr if content.get("name") == "stderr" else sys.stdout
            stream.write("".join(content.get("text") or ""))
        elif kind in _RICH:
            # Some kernels send an empty list for an empty table.
            event = {field: content.get(field) or {} for field in ("data", "metadata")}
            display_id = (content.get("transient") or {}).get("display_id")
            named = {} if display_id is None else {"displayId": str(display_id)}
            self._channel.send({"type": _RICH[kind], **event, **named})
        elif kind == "clear_output":
            self._channel.send({"type": "clear", "wait": bool(content.get("wait"))})
        elif kind == "error":
            self._channel.send({"type": "error", **_describe(content)})

    def _judge(
        self, kernel: Kernel, cell: dict[str, Any], reply: Message | None, shown: Message | None
    ) -> None:
        place = {"kind": "exception", "cell": cell["index"], "line": None}
        status = kernel.process.returncode
        asks_exit = any(p.get("source") == "ask_exit" for p in (reply or {}).get("payload") or ())
        if self.is_stopped:
            self.failure = {**place, "name": "KeyboardInterrupt", "message": "", "traceback": []}
        elif reply is None and status:
            self.failure = {**crash(status, cell["index"]), "kernel": kernel.name}
        elif reply is None or asks_exit:
            self._note("The notebook exited early, by choice.")
            self.exited = True
        elif reply.get("status") != "ok":
            if not shown:
                self._show("error", reply)
            if not cell["mayRaise"]:
                self.failure = {**place, **_describe(shown or reply)}

    def _note(self, text: str) -> None:
        self._channel.send({"type": "note", "text": text})


def _describe(error: Message) -> dict[str, Any]:
    name = str(error.get("ename") or "Error")
    message = str(error.get("evalue") or "")[:_LONGEST_MESSAGE]
    lines = error.get("traceback") or [f"{name}: {message}"]
    traceback = [lines] if isinstance(lines, str) else [str(line) for line in lines]
    return {"name": name, "message": message, "traceback": traceback}

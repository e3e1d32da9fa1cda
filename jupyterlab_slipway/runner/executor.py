"""The cell process: runs cells in order, inside an event loop as a kernel does."""

from __future__ import annotations

import asyncio
import gc
import importlib.util
import io
import os
import signal
import sys
import traceback
import types
from typing import TYPE_CHECKING, Any

from .channel import Channel

if TYPE_CHECKING:
    from .shell import ZMQInteractiveShell


def execute(pipes: dict[str, int]) -> int:
    channel = Channel(pipes)
    del sys.path[0]
    sys.argv[:] = ["notebook"]
    for name, descriptor in (("stdout", 1), ("stderr", 2)):
        # Unbuffered, so that the log is live and in order with what subprocesses print.
        raw = io.FileIO(descriptor, "w", closefd=False)
        stream = io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)

    gc.disable()  # importing makes many objects and no garbage
    if not importlib.util.find_spec("IPython"):
        _import_carried_ipython(channel)
    from .shell import create_shell

    task = channel.receive()
    os.chdir(task["folder"])
    shell = create_shell(channel, task["ipythonFolder"])
    gc.enable()
    if any("%store" in cell["source"] for cell in task["cells"]):
        shell.extension_manager.load_extension("IPython.extensions.storemagic")
    # A process started in the background inherits "ignore", and could not be interrupted.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT, signal.SIGTERM])
    _import_from_working_folder()
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    failure = loop.run_until_complete(_run_cells(shell, task["cells"]))
    channel.send({"type": "done", "failure": failure})
    return 0


def _import_carried_ipython(channel: Channel) -> None:
    # IPython needs these, and they can load while the supervisor is still fetching it.
    for name in (
        "argparse",
        "importlib.metadata",
        "logging.config",
        "pdb",
        "pydoc",
        "tempfile",
        "urllib.request",
    ):
        importlib.import_module(name)
    sys.path.append(channel.receive())  # last, so that it hides none of the image's packages
    # Most of its import time goes into the terminal interface, which only `embed` needs.
    name = "IPython.terminal.embed"
    stand_in: Any = types.ModuleType(name)
    stand_in.embed = lambda **options: importlib.import_module(name).embed(**options)
    sys.modules[name] = stand_in
    importlib.import_module("IPython")
    del sys.modules[name]


def _import_from_working_folder() -> None:
    """As in a kernel: after the standard library, before installed packages."""
    installed = ("site-packages", "dist-packages")
    first = next((i for i, path in enumerate(sys.path) if os.path.basename(path) in installed), 0)
    sys.path.insert(first, "")


async def _run_cells(
    shell: ZMQInteractiveShell, cells: list[dict[str, Any]]
) -> dict[str, Any] | None:
    from .shell import is_clean_exit

    for cell in cells:
        source = cell["source"]
        event = {"type": "cell", "index": cell["index"], "count": shell.execution_count}
        # Training loops often catch the interrupt that a cancel sends.
        if not shell.channel.send({**event, "source": source} if cell["changed"] else event):
            break
        shell.compile.names.clear()
        shell.shown_traceback = []
        error = await _run_cell(shell, source)
        if is_clean_exit(error):
            shell.channel.send({"type": "note", "text": "The notebook exited early, by choice."})
            break
        if error is not None and (isinstance(error, KeyboardInterrupt) or not cell["mayRaise"]):
            return {
                "kind": "exception",
                "cell": cell["index"],
                "line": _failing_line(error, source, shell.compile.names),
                "name": type(error).__name__,
                "message": _describe(error),
                "traceback": shell.shown_traceback,
            }
        await asyncio.sleep(0)  # tasks that the cell started get their turn
    return None


async def _run_cell(shell: ZMQInteractiveShell, source: str) -> BaseException | None:
    try:
        code = shell.transform_cell(source)
    except Exception:
        code = ""  # run_cell reports it
    if code and shell.should_run_async(source, transformed_cell=code):
        result = await shell.run_cell_async(source, store_history=True, transformed_cell=code)
        shell.events.trigger("post_execute")
        shell.events.trigger("post_run_cell", result)
    else:
        result = shell.run_cell(source, store_history=True)
    error: BaseException | None = result.error_before_exec
    return result.error_in_exec if error is None else error


def _describe(error: BaseException) -> str:
    try:
        return str(error.msg if isinstance(error, SyntaxError) else error)[:4000]
    except Exception:
        return ""


def _failing_line(error: BaseException, source: str, code_names: list[str]) -> int | None:
    lines = [
        line
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename in code_names[:1]
    ]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    if not isinstance(line, int):
        return None
    # IPython numbers a cell from its first line that is not blank.
    return line + source.count("\n", 0, len(source) - len(source.lstrip()))

"""The cell process: runs cells in order, inside an event loop as a kernel does."""

from __future__ import annotations

import asyncio
import gc
import importlib.util
import io
import json
import os
import signal
import sys
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .channel import Channel

if TYPE_CHECKING:
    from .cells import Cells
    from .handover.step import Step
    from .store import Store


def execute_rank(*descriptors: str) -> int:
    """As a process that a training's node started. The settings come as its first message."""
    pipes = dict(zip(("events", "replies", "lifeline"), map(int, descriptors)))
    for descriptor in pipes.values():
        os.set_inheritable(descriptor, False)
    return execute(pipes, None)


def execute(pipes: dict[str, int], given: dict[str, str] | None) -> int:
    channel = Channel(pipes)
    settings: dict[str, str] = given or channel.receive()
    command = _become_notebook()
    library = None
    if not importlib.util.find_spec("IPython"):
        library = _import_carried_ipython(channel.receive)
    importlib.import_module(".cells", __package__)  # while the supervisor fetches the files
    task = channel.receive()
    os.environ.update(task["environment"])
    if task["layer"]:
        _start_again(command, pipes, [settings, library, task])
    return _run(channel, settings, task)


def execute_again(descriptor: str) -> int:
    """As the process that `_start_again` makes of the first."""
    with open(int(descriptor), "rb") as file:
        pipes, settings, library, task = json.load(file)
    for pipe in pipes.values():
        os.set_inheritable(pipe, False)
    channel = Channel(pipes)
    _become_notebook()
    if not importlib.util.find_spec("IPython"):
        _import_carried_ipython(lambda: library)
    return _run(channel, settings, task)


def _start_again(command: str, pipes: dict[str, int], state: list[Any]) -> None:
    """IPython has already imported some of the image's packages that the layer replaces."""
    import tempfile

    from .fork import runner_command

    with tempfile.TemporaryFile(dir=state[-1]["scratch"]) as file:
        file.write(json.dumps([pipes, *state]).encode())
        file.seek(0)
        for descriptor in (file.fileno(), *pipes.values()):
            os.set_inheritable(descriptor, True)
        sys.argv[0] = command
        os.execv(sys.executable, runner_command("layered", str(file.fileno())))


def _become_notebook() -> str:
    """Return the program that this process was started as."""
    command = sys.argv[0]
    del sys.path[0]
    sys.argv[:] = ["notebook"]
    for name, descriptor in (("stdout", 1), ("stderr", 2)):
        # Unbuffered, so that the log is live and in order with what subprocesses print.
        raw = io.FileIO(descriptor, "w", closefd=False)
        stream = io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)
    gc.disable()  # importing makes many objects and no garbage
    return command


def _run(channel: Channel, settings: dict[str, str], task: dict[str, Any]) -> int:
    from .cells import Cells
    from .handover.step import Step
    from .shell import create_shell
    from .spawning import serve_spawned_processes

    task["inherited"] = dict(os.environ)
    os.chdir(task["folder"])
    for name, value in task["variables"].items():
        os.environ.setdefault(name, value)
    os.environ.update(task.get("rankVariables", {}))
    ipython_folder = os.path.join(task["scratch"], f"ipython-{task.get('rank', 0)}")
    shell = create_shell(channel, ipython_folder, task)
    serve_spawned_processes(task["scratch"])
    if task["hasLinkedInputs"]:
        from .burst.linked import copy_before_writing

        copy_before_writing(os.path.normpath(settings["STAGE_VIEW"]))
    step = Step(shell, task, lambda: _open_store(settings, channel))
    gc.freeze()  # and IPython collects often, which need not go through them again
    gc.enable()
    if any("%store" in cell["source"] for cell in task["cells"]):
        shell.extension_manager.load_extension("IPython.extensions.storemagic")
    # A process started in the background inherits "ignore", and could not be interrupted.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT, signal.SIGTERM])
    _import_from_working_folder()
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    loop.run_until_complete(_perform(channel, Cells(shell, task, step), step, task))
    return 0


def _open_store(settings: dict[str, str], channel: Channel) -> Store:
    from .store import open_store

    def note(text: str) -> None:
        channel.send({"type": "note", "text": text, "passing": True}, always=True)

    store = open_store(settings)
    store.note = note
    return store


async def _perform(channel: Channel, cells: Cells, step: Step, task: dict[str, Any]) -> None:
    """In one task, because NumPy and decimal keep their settings in its context."""
    from .store import StoreError

    await cells.run()
    failure, report = cells.failure, None
    saves = not cells.is_stopped and channel.send({"type": "saving", "failure": failure})
    if saves and not task.get("rank"):
        try:
            report = step.finish(succeeded=not failure and not cells.exited)
        except (StoreError, OSError) as error:
            message = f"Its values could not be stored ({error}); check the store and run it again."
            failure = failure or {"kind": "value", "cell": None, "name": "", "message": message}
    channel.send({"type": "done", "failure": failure, "exited": cells.exited, "report": report})


def _import_carried_ipython(receive: Callable[[], str]) -> str:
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
    sys.path.append(library := receive())  # last, so that it hides none of the image's packages
    # Most of its import time goes into the terminal interface, which only `embed` needs.
    name = "IPython.terminal.embed"
    stand_in: Any = types.ModuleType(name)
    stand_in.embed = lambda **options: importlib.import_module(name).embed(**options)
    sys.modules[name] = stand_in
    importlib.import_module("IPython")
    del sys.modules[name]
    return library


def _import_from_working_folder() -> None:
    """As in a kernel: after the standard library, before installed packages."""
    installed = ("site-packages", "dist-packages")
    first = next((i for i, path in enumerate(sys.path) if os.path.basename(path) in installed), 0)
    sys.path.insert(first, "")

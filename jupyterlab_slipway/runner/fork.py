"""Splits a step into its two processes: a supervisor, and a child that runs the cells.

With a process of their own, a crash in the cells cannot lose the log or the files. The split
comes before any slow import, so that IPython loads while the supervisor fetches the files.
"""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable

from .account import provide_account
from .settings import as_variables, read_settings

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


def run_step(run: str, step: str, attempt: str) -> int:
    settings = take_settings()
    if "KIND" in settings:
        from .gang.node import run_node

        provide_account(settings["SCRATCH"])
        return run_node(run, step, attempt, settings)
    return split_step(settings, lambda: [run, step, attempt])


def split_step(settings: dict[str, str], identify: Callable[[], list[str]]) -> int:
    """`identify` gives the run, the step and the attempt, or nothing if there is no work."""
    provide_account(settings["SCRATCH"])
    ours, theirs = open_pipes()
    pid = os.fork()
    for descriptor in (theirs if pid else ours).values():
        os.close(descriptor)
    if pid:
        # A group of its own, so that whatever the cells start can be ended with them.
        os.setpgid(pid, pid)
        from .child import Child
        from .supervisor import supervise

        if not (named := identify()):
            return 0
        return supervise(named[0], named[1], named[2], settings, Child(pid, ours))
    os.setpgid(0, 0)
    os.dup2(theirs["stdout"], 1)
    os.dup2(theirs["stderr"], 2)
    from .executor import execute

    return execute(theirs, settings)


def take_settings() -> dict[str, str]:
    """Call it first. The signals that stop a runner are held back from here on."""
    # Until there is a handler: a pod's first process would otherwise lose them.
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    settings = read_settings()
    for name in as_variables(settings):
        del os.environ[name]  # so that the user's code does not inherit the store's keys
    return settings


def runner_command(*arguments: str) -> list[str]:
    import subprocess

    options = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    return [sys.executable, *options, os.path.abspath(sys.argv[0]), *arguments]


def open_pipes() -> tuple[dict[str, int], dict[str, int]]:
    """Return the supervisor's ends and the child's."""
    from_child = {name: os.pipe() for name in ("stdout", "stderr", "events")}
    to_child = {name: os.pipe() for name in ("replies", "lifeline")}
    ours = {name: ends[0] for name, ends in from_child.items()}
    ours.update((name, ends[1]) for name, ends in to_child.items())
    theirs = {name: ends[1] for name, ends in from_child.items()}
    theirs.update((name, ends[0]) for name, ends in to_child.items())
    return ours, theirs

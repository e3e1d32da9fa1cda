"""Runs a Python script for a cell, and makes the script's failure the cell's own."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from typing import Any

_LOOK_SECONDS = 0.1
# TensorFlow's exit handlers wait for peers that are waiting for the script that failed.
_SECONDS_TO_EXIT_IN_A_TRAINING = 3

# It does what `python script.py` does, and writes down an exception that nothing catches.
_STARTER = """
def start():
    import os, sys
    from importlib.machinery import SourceFileLoader

    space, pid, report, path = globals(), os.getpid(), sys.argv[1], os.path.abspath(sys.argv[2])
    del space["start"], sys.argv[:2]
    if sys.path[0] == "":
        sys.path[0] = os.path.dirname(os.path.realpath(path))
    space.update(__file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path))
    try:
        with open(path, "rb") as file:
            source = file.read()
        exec(compile(source, path, "exec"), space)
    except KeyboardInterrupt:
        sys.exit(130)  # the runner stopped it, and says why
    except Exception as error:
        if os.getpid() != pid:
            raise
        import json, traceback

        trace = error.__traceback__ = error.__traceback__.tb_next
        lines = [n for frame, n in traceback.walk_tb(trace) if frame.f_code.co_filename == path]
        text = "".join(traceback.format_exception(type(error), error, trace))
        found = {
            "name": type(error).__name__,
            "message": str(error.msg if isinstance(error, SyntaxError) else error),
            "line": lines[-1] if lines else getattr(error, "lineno", None),
            "traceback": text.splitlines(),
        }
        with open(report, "w") as file:
            json.dump(found, file)
        hook_owner = str(getattr(sys.excepthook, "__module__", "")).split(".")[0]
        if hook_owner not in ("sys", "torch"):
            sys.excepthook(type(error), error, trace)
        sys.exit(1)

start()
"""


class ScriptError(Exception):
    """A subclass with the name of the script's exception stands for that."""

    place: str
    traceback: list[str]

    def _render_traceback_(self) -> list[str]:
        return self.traceback


def run_script(script: str, arguments: list[str], scratch: str, is_training: bool) -> None:
    if os.environ.get("MPLBACKEND", "").startswith("module://matplotlib_inline"):
        del os.environ["MPLBACKEND"]
    with tempfile.NamedTemporaryFile(dir=scratch) as report:
        command = [sys.executable, "-u", "-c", _STARTER, report.name, script, *arguments]
        with subprocess.Popen(command) as process:
            try:
                _await_end(process, report.name, is_training)
            except KeyboardInterrupt:
                process.wait()  # it was interrupted too, and may save its work
                raise
        with contextlib.suppress(ValueError):
            raise _as_error(script, json.load(report))
    if process.returncode < 0:
        _die_of(-process.returncode)
    if process.returncode:
        message = f"it ended with status {process.returncode}"
        exit_ = {"name": "SystemExit", "message": message, "line": None, "traceback": [message]}
        raise _as_error(script, exit_)


def _await_end(process: subprocess.Popen[bytes], report: str, is_training: bool) -> None:
    while is_training and process.poll() is None:
        has_failed = os.path.getsize(report)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_EXIT_IN_A_TRAINING if has_failed else _LOOK_SECONDS)
        if has_failed:
            process.kill()
    process.wait()


def _as_error(script: str, found: dict[str, Any]) -> ScriptError:
    error: ScriptError = type(found["name"], (ScriptError,), {})(found["message"])
    error.place = f"{script}, line {found['line']}" if found["line"] else script
    error.traceback = found["traceback"]
    return error


def _die_of(number: int) -> None:
    """So that the supervisor sees the signal, and can tell a lack of memory from a loss."""
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(OSError):
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)

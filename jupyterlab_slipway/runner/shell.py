"""An IPython shell that behaves like a Jupyter kernel's, and reports outputs as events."""

from __future__ import annotations

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from subprocess import CalledProcessError
from types import SimpleNamespace
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets import Bool, Type
from traitlets.config import Config

from .channel import Channel
from .values.missing import Untravelled

_KERNEL_ENVIRONMENT = {
    "TERM": "xterm-color",
    "CLICOLOR": "1",
    "FORCE_COLOR": "1",
    "CLICOLOR_FORCE": "1",
    "PAGER": "cat",
    "GIT_PAGER": "cat",
}
_MAGICS_THAT_NEED_A_SCREEN = ("autosave", "clear", "less", "man", "more")
LASTING_MAGICS = re.compile(
    "aimport|alias|autoreload|config|(re|un)?load_ext|matplotlib|pprint|precision|unalias|xmode"
)
INSTALLING = re.compile(r"(^|\s|/)(pip3?|conda|mamba|apt|apt-get)( +-\S+)* +install ")
_TRAINING = re.compile(
    r"\btorchrun\b|torch\.distributed\.|\baccelerate launch|^\s*deepspeed |(python\S*|}) .*\.py\b"
)


class _ResultHook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.channel.send({"type": "result", "data": format_dict, "metadata": md_dict or {}})

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Publisher(DisplayPublisher):
    def publish(
        self,
        data: Any,
        metadata: Any = None,
        *_: Any,
        transient: Any = None,
        update: bool = False,
        **__: Any,
    ) -> None:
        event = {"type": "update" if update else "display", "data": data}
        display_id = (transient or {}).get("display_id")
        if display_id is not None:
            event["displayId"] = str(display_id)
        self.shell.channel.send({**event, "metadata": metadata or {}})

    def clear_output(self, wait: bool = False) -> None:
        self.shell.channel.send({"type": "clear", "wait": bool(wait)})


class _Compiler(CachingCompiler):
    """Remembers the file names it gives to code, to find a cell's lines in a traceback."""

    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []

    def cache(self, *args: Any, **kwargs: Any) -> str:
        name: str = super().cache(*args, **kwargs)
        self.names.append(name)
        return name


class ZMQInteractiveShell(InteractiveShell):
    """pandas, rich and others choose notebook output by this class name and by `kernel`."""

    displayhook_class = Type(_ResultHook)
    display_pub_class = Type(_Publisher)
    compiler_class = Type(_Compiler)
    # IPython 9 has this setting. The images' older ones get it here.
    system_raise_on_error = Bool(False).tag(config=True)
    kernel = SimpleNamespace()
    channel: Channel
    shown_traceback: list[str]
    repeated_lines: list[tuple[str, str]]
    """Magics, and shell lines (without a name), whose effects later steps need too."""
    is_remote = False
    """Whether any step runs in a pod, and so needs the others' installs."""
    is_in_pod = False
    is_training = False
    scratch: str
    layer: dict[str, Any] | None

    def note(self, text: str, always: bool = False) -> None:
        self.channel.send({"type": "note", "text": text}, always)

    @contextlib.contextmanager
    def silenced(self) -> Iterator[None]:
        """For what an earlier step has already done aloud."""
        kept = [(descriptor, os.dup(descriptor)) for descriptor in (1, 2)]
        with open(os.devnull, "wb") as nowhere:
            for descriptor, _ in kept:
                os.dup2(nowhere.fileno(), descriptor)
        self.channel.is_muted = True
        try:
            yield
        finally:
            self.channel.is_muted = False
            for descriptor, copy in kept:
                os.dup2(copy, descriptor)
                os.close(copy)

    def count_from(self, count: int, sources: list[str]) -> None:
        """Give the next cell the number that it has in Run All, and `In` the cells before it."""
        self.execution_count = count
        history = self.history_manager
        for entries in (history.input_hist_raw, history.input_hist_parsed) if sources else ():
            entries[1:] = sources[: count - 1]

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        result = super().run_line_magic(magic_name, line, _stack_depth + 1)
        installs = self.is_remote and INSTALLING.search(f"{magic_name} {line} ")
        if (installs or LASTING_MAGICS.fullmatch(magic_name)) and not self.channel.is_muted:
            self.repeated_lines.append((magic_name, self.var_expand(line)))
        return result

    def repeat(self, magic_name: str, line: str) -> None:
        if not self.is_in_pod and not LASTING_MAGICS.fullmatch(magic_name):
            return  # nothing is installed on the user's own machine in silence
        with contextlib.suppress(Exception):
            if magic_name:
                self.run_line_magic(magic_name, line)
            else:
                self._run_shell_line(line)

    def run_script(self, script: str, *arguments: str) -> None:
        """What the cell that stands for a Python script calls."""
        from .script import run_script

        run_script(script, list(arguments), self.scratch, self.is_training)

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit(0)

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        error = sys.exc_info()[1]
        if not is_clean_exit(error) and not isinstance(error, Untravelled):
            super().showtraceback(*args, **kwargs)

    def _showtraceback(self, etype: Any, evalue: Any, stb: Any) -> None:
        self.shown_traceback = stb
        self.channel.send(
            {"type": "error", "name": etype.__name__, "message": str(evalue), "traceback": stb}
        )

    def var_expand(self, cmd: str, depth: int = 0, *rest: Any, **options: Any) -> str:
        """A shell line's variables are those of the user's frame, not of this class's."""
        while sys._getframe(depth + 1).f_globals is globals():
            depth += 1
        return str(super().var_expand(cmd, depth + 1, *rest, **options))

    def _run_shell_line(self, command: str) -> None:
        if not (self.layer and INSTALLING.search(command)):
            self.system_piped(command)
            return
        from .packages.pip_lines import PipLines

        lines = PipLines(self.layer)
        with lines.installing():
            self.system_piped(lines.rewrite(command))

    def system(self, command: str) -> None:
        self._run_shell_line(command)
        if self.is_remote and INSTALLING.search(command) and not command.startswith(sys.executable):
            self.repeated_lines.append(("", self.var_expand(command)))
        # Run All goes on after a failed shell line, so this does too, but not in silence.
        if status := self.user_ns.get("_exit_code"):
            if self.system_raise_on_error:
                raise CalledProcessError(status, command)
            if self.is_training and _TRAINING.search(command):
                raise ChildProcessError(f"`{command.strip()}` ended with status {status}")
            self.note(f"A shell line ended with status {status}.")


def is_clean_exit(error: BaseException | None) -> bool:
    return isinstance(error, SystemExit) and not error.code


def create_shell(
    channel: Channel, ipython_folder: str, task: dict[str, Any]
) -> ZMQInteractiveShell:
    os.environ.update(_KERNEL_ENVIRONMENT)
    os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    os.makedirs(ipython_folder, exist_ok=True)
    ZMQInteractiveShell.channel = channel
    shell: ZMQInteractiveShell = ZMQInteractiveShell.instance(
        config=Config({"HistoryManager": {"enabled": False}}), ipython_dir=ipython_folder
    )
    shell.repeated_lines, shell.is_remote = [], task["isRemote"]
    shell.is_in_pod, shell.layer = task["isInPod"], task["layer"]
    shell.scratch, shell.is_training = task["scratch"], "rank" in task
    if "LOCAL_RANK" in task.get("rankVariables", ()):
        del sys.ps1  # Lightning refuses to join other ranks from what looks like a prompt
    # Help such as `len?` goes to a pager in JupyterLab and is not an output.
    shell.set_hook("show_in_pager", lambda *_, **__: None, 99)
    for name in _MAGICS_THAT_NEED_A_SCREEN:
        shell.register_magic_function(lambda _: None, "line", name)
    return shell

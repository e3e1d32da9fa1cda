"""Notes the files that the cells' process opens, lists or asks about."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import os
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

_SYSTEM = ("/proc/", "/sys/", "/dev/", "/usr/", "/etc/", "/lib/", "/bin/", "/run/", "/var/lib/")
_NOISE = ("/site-packages/", "/__pycache__", "/.cache/", "/.config/", "/.matplotlib/", "/.keras/")
_MOST_OUTSIDE = 1000
_PROGRAMS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.forkpty")
_PASSING_THROUGH = ("subprocess", "os", "asyncio", "pexpect", "ptyprocess", "inspect")
_SEARCHING_FOR_CODE = ("importlib", "_frozen_importlib", "pkg_resources", "pkgutil", "zipimport")
_SHELL_LINES = ("system_piped", "getoutput", "shebang", "run_script")
_MAKING_FOLDERS = ("makedirs", "mkdir")


class Accesses:
    """Code in C goes unseen here; the supervisor finds what that read by the files' times."""

    def __init__(self, workspace: str, own_paths: list[str]) -> None:
        """`own_paths` are the runner's files and folders."""
        self.read: set[str] = set()
        self.listed: set[str] = set()
        self.written: set[str] = set()
        self.replaced: set[str] = set()
        """Those that it emptied before it read them."""
        self.may_read_any = False
        self.variables: dict[str, str] = {}
        """The environment variables that the user's code asked for, each with a hash."""
        self.on_evaluation: Callable[[types.CodeType | None], None] = lambda _: None
        """Called when the user's code runs text, or looks into a frame (with None)."""
        self._inside = f"{workspace}/"
        self._ignored = (*_SYSTEM, *(f"{p}/" for p in (*own_paths, sys.prefix, sys.base_prefix)))
        self._outside = 0
        self._is_paused = False

    def watch(self, inherited: dict[str, str]) -> None:
        """`inherited` is the environment before the runner added to it."""
        handlers: dict[str, Callable[..., object]] = {
            "open": self._on_open,
            "os.listdir": self._on_listing,
            "os.scandir": self._on_listing,
            "os.mkdir": lambda path, *_: self._note(self.written, path),
            "os.rename": lambda _, path, *__: self._note(self.written, path),
            "sqlite3.connect": lambda path: self._on_open(path, None, os.O_RDWR),
            "exec": self._on_evaluation,
            "sys._getframe": self._on_frame,
            **dict.fromkeys(_PROGRAMS, self._on_program),
        }

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers and not self._is_paused:
                self._is_paused = True
                try:
                    handlers[event](*arguments)
                except ValueError:
                    pass  # no Python frame made the call
                finally:
                    self._is_paused = False

        sys.addaudithook(audit)
        self._watch_environment(inherited)
        accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)  # until 3.10
        for name in ("stat", "lstat", "access"):
            original = getattr(os, name)
            setattr(os, name, asking := _Asking(original, self._on_question))
            if getattr(accessor, name, None) is original:
                setattr(accessor, name, asking)
            for abilities in (v for k, v in vars(os).items() if k.startswith("supports_")):
                if isinstance(abilities, set) and original in abilities:
                    abilities.add(asking)

    def _watch_environment(self, inherited: dict[str, str]) -> None:
        environment: Any = type(os.environ)
        original = environment.__getitem__

        def get(table: Any, name: Any) -> Any:
            if isinstance(name, str) and name not in self.variables and not self._is_paused:
                with self.paused():
                    if self._is_users(sys._getframe(1), through=("os", "collections")):
                        text = f"{name}={inherited[name]}" if name in inherited else name
                        self.variables[name] = hashlib.sha256(os.fsencode(text)).hexdigest()
            return original(table, name)

        environment.__getitem__ = get

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        was, self._is_paused = self._is_paused, True
        try:
            yield
        finally:
            self._is_paused = was

    def note_read(self, path: Any) -> None:
        self._note(self.read, path)

    def _note(self, paths: set[str], path: Any) -> str | None:
        try:
            full = os.path.abspath(os.fsdecode(path))
        except (TypeError, OSError):
            return None  # a descriptor, or a working folder that is gone
        if full not in paths and not f"{full}/".startswith(self._inside):
            is_noise = f"{full}/".startswith(self._ignored) or any(n in full for n in _NOISE)
            if is_noise or self._outside >= _MOST_OUTSIDE:
                return None
            self._outside += 1
        if full not in self.replaced:
            paths.add(full)
        return full

    def _on_open(self, path: Any, _: Any, flags: int) -> None:
        full = self._note(self.written, path) if flags & (os.O_WRONLY | os.O_RDWR) else None
        if full and flags & os.O_TRUNC and full not in self.read:
            self.replaced.add(full)
        elif not flags & os.O_WRONLY:
            self._note(self.read, path)

    def _on_listing(self, path: Any) -> None:
        if not _package_of(sys._getframe(2)).startswith(_SEARCHING_FOR_CODE):
            self._note(self.listed, "." if path is None else path)

    def _on_question(self, path: Any) -> None:
        if self._is_paused:
            return
        with self.paused():
            frames = itertools.islice(_callers(sys._getframe(2)), 4)
            # Two steps may both make sure of a folder without depending on each other.
            if not any(frame.f_code.co_name in _MAKING_FOLDERS for frame in frames):
                self._note(self.read, path)

    def _on_program(self, *_: Any) -> None:
        """A library's own helpers, such as workers, are not counted."""
        frame = sys._getframe(2)
        is_shell_line = any(f.f_code.co_name in _SHELL_LINES for f in _callers(frame))
        self.may_read_any = self.may_read_any or is_shell_line or self._is_users(frame)

    def _on_evaluation(self, code: Any) -> None:
        if isinstance(code, types.CodeType) and self._is_users(sys._getframe(2)):
            self.on_evaluation(code)

    def _on_frame(self, *_: Any) -> None:
        if self._is_users(sys._getframe(2)):
            self.on_evaluation(None)

    def _is_users(
        self, frame: types.FrameType, through: tuple[str, ...] = _PASSING_THROUGH
    ) -> bool:
        caller = next((f for f in _callers(frame) if _package_of(f) not in through), frame)
        return _package_of(caller) == "__main__" or caller.f_code.co_filename.startswith(
            self._inside
        )


def _callers(frame: types.FrameType | None) -> Iterator[types.FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _package_of(frame: types.FrameType) -> str:
    return str(frame.f_globals.get("__name__")).split(".")[0]


class _Asking:
    """Wraps a function of `os` that has no audit event. Like that, it does not bind as a method."""

    def __init__(self, original: Any, note: Callable[[Any], None]) -> None:
        self.__wrapped__ = original
        self.__name__ = self.__qualname__ = original.__name__
        self.__module__ = "os"
        self._note = note

    def __call__(self, path: Any, *arguments: Any, **keywords: Any) -> Any:
        if keywords.get("dir_fd") is None:
            self._note(path)
        return self.__wrapped__(path, *arguments, **keywords)

    def __reduce__(self) -> str:
        return str(self.__name__)

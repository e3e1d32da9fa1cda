"""The folder in which a process leaves its `__main__`'s values for the processes that it spawns."""

from __future__ import annotations

import _thread
import contextlib
import importlib
import os
import pickle
import sys
import tempfile
import threading
import types
import typing
from typing import IO, Any, ClassVar, cast

from . import classes, functions, standard
from .missing import Missing, Unsent, why_missing
from .reduction import Reducer

_PARTS_OF_CLASSES = (
    *(classmethod, staticmethod, property, types.MappingProxyType),
    *(typing.TypeVar, typing.NewType, _thread.LockType, _thread.RLock),
)
_REDUCERS: dict[Any, Reducer] = {
    types.FunctionType: functions.reduce_function,
    types.CellType: functions.reduce_cell,
    types.CodeType: functions.reduce_code,
    functions.CachedFunction: functions.reduce_cached,
    **{cls: standard.BY_TYPE[cls] for cls in _PARTS_OF_CLASSES},
}


class Shelf:
    _of_process: ClassVar[dict[int, Shelf]] = {}

    def __init__(self, scratch: str) -> None:
        self.folder = tempfile.mkdtemp(prefix="shelf-", dir=scratch)
        self._placed: dict[str, Any] = {}
        self._lock = threading.RLock()

    @classmethod
    def open(cls, scratch: str) -> Shelf:
        """Call it for each new process, which then gets the globals as they are by now."""
        if os.getpid() not in cls._of_process:
            cls._of_process[os.getpid()] = cls(scratch)
        reduction: Any = importlib.import_module("multiprocessing.reduction")
        reduction.ForkingPickler.reducer_override = staticmethod(cls._on_pickling)
        shelf = cls._of_process[os.getpid()]
        shelf._placed = {}
        return shelf

    @classmethod
    def _on_pickling(cls, value: Any) -> Any:
        if (name := _name_in_main(value)) and (shelf := cls._of_process.get(os.getpid())):
            shelf._place(name)
        return NotImplemented

    def _place(self, first: str) -> None:
        space, pending = vars(sys.modules["__main__"]), [first]
        context: Any = importlib.import_module("multiprocessing.context")
        with self._lock:
            # Queues and locks would take this for their one chance to be passed on.
            spawning = context.get_spawning_popen()
            context.set_spawning_popen(None)
            try:
                for name in pending:
                    if name in space and self._placed.get(name, self) is not space[name]:
                        self._placed[name] = space[name]
                        pending.extend(self._write(name, space[name]))
            finally:
                context.set_spawning_popen(spawning)

    def _write(self, name: str, value: Any) -> set[str]:
        """Return the other names that it needs."""
        with tempfile.NamedTemporaryFile(dir=self.folder, prefix=".", delete=False) as file:
            pickler = _Pickler(file, name)
            try:
                pickler.dump(value)
            except Exception as error:
                file.seek(0)
                file.truncate()
                pickler = _Pickler(file, name)
                pickler.dump(unsent(name, error))
            pickle.dump((sorted(pickler.uses), pickler.submodules()), file)
        os.replace(file.name, os.path.join(self.folder, name))
        return pickler.uses


def unsent(name: str, error: Exception) -> Unsent:
    return Unsent(
        name,
        f"The variable {name} cannot be sent to a spawned process ({error}); pass it as an"
        " argument, or make it inside the function that uses it.",
    )


def take(path: str) -> tuple[Any, list[str]]:
    """Return a value, and the globals that its functions may read."""
    with open(path, "rb") as file:
        value, (uses, submodules) = pickle.load(file), pickle.load(file)
    for name in submodules:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    return value, uses


def _name_in_main(value: Any) -> str | None:
    """The global through which pickle finds a definition."""
    if not functions.is_definition(value):
        return None
    first, *inner = value.__qualname__.split(".")
    found = vars(sys.modules["__main__"]).get(first)
    for part in inner:
        found = getattr(found, part, None)
    return str(first) if found is value else None


class _Pickler(pickle.Pickler):
    """Holds one global's definitions and names the others. Reducers take it for a packer."""

    is_checking = False
    takes_second_way = True

    def __init__(self, file: IO[bytes], name: str) -> None:
        super().__init__(file, 5)
        self.uses: set[str] = set()
        self.imports = types.SimpleNamespace(
            is_users=lambda definition: getattr(definition, "__module__", None) == "__main__"
        )
        self._name = name
        self._attributes: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if issubclass(type(value), Missing):
            return Unsent, why_missing(value)
        if (name := _name_in_main(value)) and name != self._name:
            self.uses.add(name)
            return NotImplemented
        cls = type(value)
        if cls is types.CodeType:
            self._attributes.update(value.co_names)
        if issubclass(cls, types.ModuleType) and sys.modules.get(module := value.__name__) is value:
            return importlib.import_module, (module,)
        reducer = classes.reduce_class if issubclass(cls, type) else _REDUCERS.get(cls)
        return (reducer and reducer(cast("Any", self), value)) or NotImplemented

    def submodules(self) -> list[str]:
        """After `import xml.dom`, its code reaches the one through the other."""
        space = vars(sys.modules["__main__"])
        used: list[Any] = [space[name] for name in self.uses if name in space]
        found = [each.__name__ for each in used if issubclass(type(each), types.ModuleType)]
        packages = len(found)
        for package in found:
            parts = (f"{package}.{attribute}" for attribute in sorted(self._attributes))
            found.extend(part for part in parts if part in sys.modules)
        return found[packages:]

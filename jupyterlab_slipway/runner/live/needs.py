"""Follows the names that cells read, through functions and classes, to all that must go too."""

from __future__ import annotations

import contextlib
import inspect
import itertools
import os
import pathlib
import textwrap
import types
from collections.abc import Container, Iterable, Iterator
from typing import IO, Any, cast

from ..values.functions import REACHING_ALL, global_names, is_definition
from ..values.pickler import Digest, Packer
from ..values.units import Unit, Units

_LONGEST_PATH = 1024
_MOST_LOOKED_AT = 100_000
_DEEPEST_LOOK = 3


class Needs:
    def __init__(self, units: Units, names: dict[str, Any]) -> None:
        self.reached: dict[str, str | None] = {}
        """The kernel's names that go, each with the one whose code reads it."""
        self.definitions: dict[int, Any] = {}
        self.modules: set[str] = set()
        """Those that the values are, or that their classes and functions come from."""
        self.packages: set[str] = set()
        self._units = units
        self._names = names
        self._uses: dict[str, list[str]] = {}

    def follow(self, wanted: Iterable[str], bound: Container[str] = ()) -> None:
        """A function that is called later finds the names in `bound` as the cells made them."""
        pending: list[tuple[str, str | None]] = [(name, None) for name in wanted]
        seen = set()
        for name, reader in pending:
            if name in self._names and name not in seen:
                seen.add(name)
                if name not in self.reached:
                    self.reached[name] = reader
                    self._uses[name] = sorted(self.meet(self._names[name]))
                pending.extend((used, name) for used in self._uses[name] if used not in bound)

    def meet(self, value: Any) -> set[str]:
        """Return the globals that its functions may read."""
        packer = Packer(self._units, Unit(value))
        with contextlib.suppress(Exception):  # packing it will say why
            packer.dump(value, cast("IO[bytes]", Digest()))
        met = packer.met.values()
        self.definitions.update((id(each), each) for each in met if is_definition(each))
        self.modules.update(_module_of(each) for each in (value, *met))
        self.packages.update(packer.packages, [_module_of(value).split(".")[0]])
        return packer.uses

    def reaches_all(self) -> bool:
        functions = (f for f in self.definitions.values() if type(f) is types.FunctionType)
        return any(
            name in REACHING_ALL
            for function in functions
            for name in global_names(function.__code__)
        )

    def sources(self) -> list[str]:
        """Code from which the gateway learns the files that the functions and variables name."""
        found = []
        for definition in self.definitions.values():
            if type(definition) is types.FunctionType:
                with contextlib.suppress(Exception):
                    found.append(textwrap.dedent(inspect.getsource(definition.__code__)))
        for name in self.reached:
            if (text := self._as_path(self._names[name])) and name.isidentifier():
                found.append(f"{name} = {text!r}")
        return found

    def paths(self) -> list[str]:
        """Those inside lists, dicts and plain objects, such as a configuration, that exist."""
        inner = (part for name in self.reached for part in _parts(self._names[name], _DEEPEST_LOOK))
        texts = set(map(self._as_path, itertools.islice(inner, _MOST_LOOKED_AT)))
        return sorted(text for text in texts if text.strip("./") and os.path.lexists(text))

    def _as_path(self, value: Any) -> str:
        if type(value) is not str and not issubclass(type(value), pathlib.PurePath):
            return ""
        text, home = str(value), self._units.workspace
        if len(text) > _LONGEST_PATH or not text.isprintable():
            return ""
        return os.path.relpath(text) if f"{text}/".startswith(f"{home}/") else text


def _module_of(value: Any) -> str:
    cls = type(value)
    if issubclass(cls, types.ModuleType):
        return str(value.__name__)
    return str((value if issubclass(cls, (type, types.FunctionType)) else cls).__module__)


def _parts(value: Any, depth: int) -> Iterator[Any]:
    cls, parts = type(value), cast("Iterable[Any]", ())
    if issubclass(cls, dict):
        parts = dict.values(value)
    elif cls in (list, tuple, set):
        parts = value
    elif not issubclass(cls, (type, types.ModuleType)):
        with contextlib.suppress(AttributeError):
            parts = object.__getattribute__(value, "__dict__").values()
    for part in list(itertools.islice(parts, _MOST_LOOKED_AT)):
        yield part
        if depth > 1 and type(part) not in (str, int, float):
            yield from _parts(part, depth - 1)

"""What lives in modules: which are imported, the globals of the user's own, patches to others."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import sys
import types
from collections.abc import Iterable
from typing import Any

from ..values.imports import Imports, is_importable
from ..values.missing import Missing
from .slots import Slots, UnavailableError

IMPORT, MODULE, PATCH = "import:", "module:", "patch:"
_CONTAINERS = (dict, list, set)
CONSTANTS = (int, float, str, bytes)
_CARRIED_AS_SETTINGS = (("sys", "path"), ("sys", "modules"), ("warnings", "filters"))
_CODE = (types.FunctionType, types.ModuleType, classmethod, staticmethod, property)
_ABSENT = object()


class Modules:
    def __init__(self, imports: Imports, slots: Slots, workspace: str) -> None:
        self._imports = imports
        self._slots = slots
        self._workspace = workspace
        self._sealed: set[str] = set()
        self._imported_before: set[str] = set()
        self._given: dict[str, Any] = {}
        self._patched: set[str] = set()
        self._named: dict[str, None] = {}

    def new_globals(self) -> dict[str, Any]:
        """The state of the user's modules that were imported since the last call, by key."""
        new = [name for name in self._imports.local if name not in self._sealed]
        self._sealed.update(new)
        found = {key: value for name in new for key, value in self._globals_of(name).items()}
        self._given.update(found)
        return found

    def _globals_of(self, name: str) -> dict[str, Any]:
        found = {}
        for attribute, value in list(vars(self._imports.local[name]).items()):
            if attribute.startswith("__") or issubclass(type(value), types.ModuleType):
                continue
            found[attribute] = value
            if issubclass(type(value), (type, types.FunctionType)) and value.__module__ == name:
                own = vars(value).items() if is_importable(value) else ()
                found.update((f"{attribute}.{k}", v) for k, v in own if _is_state(value, k, v))
        return {f"{MODULE}{name}:{path}": value for path, value in found.items()}

    def import_again(self) -> None:
        """An import may do more than bind a name, so each step repeats those before it."""
        for key in self._slots.under(IMPORT):
            folder = self._slots.inherited[key].get("folder")
            added = [os.path.join(self._workspace, folder)] if folder else []
            sys.path.extend(added)
            # Another image may lack it. That matters only if the step uses it, and shows then.
            with contextlib.suppress(Exception):
                importlib.import_module(key.removeprefix(IMPORT))
            for entry in added:
                del sys.path[len(sys.path) - 1 - sys.path[::-1].index(entry)]

    def restore(self) -> None:
        self._imported_before.update(self._sealed)
        self._slots.listings.add(PATCH)
        for key in [*self._slots.under(MODULE), *self._slots.under(PATCH)]:
            try:
                owner, attribute = _place_of(key)
            except (ImportError, AttributeError):
                continue
            try:
                value = self._slots.load(key)
            except UnavailableError as error:
                name = ".".join(key.split(":")[1:]).removesuffix("[]")
                value = Missing(name, f"The value of {name} {error}.")
            if attribute.endswith("[]") and type(value) is not Missing:
                _refill(getattr(owner, attribute[:-2]), value)
            else:
                setattr(owner, attribute.removesuffix("[]"), value)
            self._given[key] = value
            self._patched.update([key] if key.startswith(PATCH) else [])

    def after_cell(self, use: dict[str, list[str]], space: dict[str, Any]) -> None:
        self._named.update(dict.fromkeys(use.get("imports", ())))
        for path in use.get("patches", ()):
            with contextlib.suppress(Exception):
                self._patched.update(self._patch_keys(path, space))

    def _patch_keys(self, path: str, space: dict[str, Any]) -> Iterable[str]:
        first, *rest = path.split(".")
        chain, libraries = [space[first]], self._imports.owners()
        for attribute in rest:
            is_namespace = issubclass(type(chain[-1]), (type, types.ModuleType))
            if not is_namespace and id(chain[-1]) not in libraries:
                return
            chain.append(getattr(chain[-1], attribute))
        if place := libraries.get(id(chain[-1])):
            is_content = place not in _CARRIED_AS_SETTINGS and place[1] != "__dict__"
            if type(chain[-1]) in _CONTAINERS and is_content:
                yield f"{PATCH}{place[0]}:{place[1]}[]"
        owner = chain[-2] if rest else None
        if isinstance(owner, types.ModuleType):
            module, inner = owner.__name__, rest[-1]
            with contextlib.suppress(AttributeError):
                if self._imports.original(module, inner) is chain[-1] and place:
                    return
        elif isinstance(owner, type) and is_importable(owner):
            module, inner = owner.__module__, f"{owner.__qualname__}.{rest[-1]}"
        elif id(owner) in libraries:
            module, inner = libraries[id(owner)][0], f"{libraries[id(owner)][1]}.{rest[-1]}"
        else:
            return
        if module not in self._imports.local and module != "__main__":
            yield f"{PATCH}{module}:{inner}"

    def note_reads(self) -> None:
        self._slots.listings.update(f"{MODULE}{name}:" for name in self._imports.local)

    def changed(self, stale: set[str]) -> dict[str, Any]:
        """The values that are new or changed, by key. It records the imports."""
        for name in self._named:
            if name in sys.modules and IMPORT + name not in self._slots.inherited:
                self._slots.changes[IMPORT + name] = {
                    "version": "",
                    "folder": self._folder_of(name),
                }
        now = {key: value for name in self._sealed for key, value in self._globals_of(name).items()}
        now.update((key, _patch_value(key)) for key in self._patched)
        # The next step's import may draw another number or read another time.
        for name in self._sealed - self._imported_before:
            for key, value in self._globals_of(name).items():
                if type(value) in CONSTANTS:
                    self._given.pop(key, None)
        return {
            key: value
            for key, value in sorted(now.items())
            if value is not _ABSENT
            if not _is_same(key, value, self._given.get(key, _ABSENT))
            or self._slots.unit_id(key) in stale
        }

    def _folder_of(self, name: str) -> str | None:
        """Where one of the user's modules was found, which may be off the path by now."""
        module = self._imports.local.get(name)
        if not module:
            return None
        depth = name.count(".") + 1 + hasattr(module, "__path__")
        return os.path.relpath(os.path.join(str(module.__file__), *[".."] * depth), self._workspace)


def _is_state(owner: Any, name: str, value: Any) -> bool:
    is_internal = name.startswith("__") or name == "_abc_impl" or hasattr(owner, "__members__")
    return not (is_internal or issubclass(type(value), _CODE) or hasattr(type(value), "__get__"))


def _place_of(key: str) -> tuple[Any, str]:
    _, module, path = key.split(":")
    *owners, attribute = path.split(".")
    return functools.reduce(getattr, owners, importlib.import_module(module)), attribute


def _patch_value(key: str) -> Any:
    """A library's own container stays the library's, so only its content travels."""
    owner, attribute = _place_of(key)
    if attribute.endswith("[]"):
        return getattr(owner, attribute[:-2]).copy()
    if isinstance(owner, type):
        return vars(owner).get(attribute, _ABSENT)
    return getattr(owner, attribute, _ABSENT)


def _refill(container: Any, content: Any) -> None:
    container.clear()
    (container.extend if isinstance(container, list) else container.update)(content)


def _is_same(key: str, value: Any, given: Any) -> bool:
    if not key.endswith("[]") or type(given) is not type(value):
        return value is given

    def ids(container: Any) -> list[int]:
        return [*map(id, container), *map(id, getattr(container, "values", list)())]

    return ids(value) == ids(given)

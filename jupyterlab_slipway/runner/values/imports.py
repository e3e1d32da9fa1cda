"""Watches imports, to tell what libraries own from what the notebook made."""

from __future__ import annotations

import importlib
import sys
import threading
import types
from collections.abc import Callable
from typing import Any

_PLAIN = (int, float, bool, str, bytes, tuple, frozenset, type(None), type, types.ModuleType)
_NOT_LIBRARIES = ("__main__", "__mp_main__")
_MISSING = object()


class Imports:
    """`before` and `after` are called around each import that no other import caused."""

    def __init__(self, workspace: str) -> None:
        self.before: list[Callable[[], None]] = []
        self.after: list[Callable[[str], None]] = []
        self.local: dict[str, types.ModuleType] = {}
        """The user's own modules, which lie in the workspace."""
        self._inside = f"{workspace}/"
        self._depth = 0
        self._originals: dict[str, dict[str, Any]] = {}
        self._owners: dict[int, tuple[str, str]] = {}
        self._indexed: set[str] = set()

    @property
    def under_way(self) -> bool:
        return self._depth > 0

    def watch(self) -> None:
        machinery: Any = sys.modules["_frozen_importlib"]
        original = machinery._find_and_load
        main = threading.get_ident()

        def find_and_load(name: str, *arguments: Any) -> Any:
            if self._depth or name in sys.modules or threading.get_ident() != main:
                return original(name, *arguments)
            self._depth += 1
            try:
                for before in self.before:
                    before()
                return original(name, *arguments)
            finally:
                try:
                    self._imported(name)
                finally:
                    self._depth -= 1

        # Under this name, tracebacks and warnings pass over the frame as they do over its kin.
        file = original.__code__.co_filename
        find_and_load.__code__ = find_and_load.__code__.replace(co_filename=file)
        machinery._find_and_load = find_and_load
        self._imported("")

    def _imported(self, name: str) -> None:
        new = sys.modules.keys() - self._originals.keys() - self.local.keys()
        modules = {other: sys.modules.get(other) for other in sorted(new)}
        spaces = {other: _namespace(module) for other, module in modules.items()}
        for other, module in modules.items():
            if module and str(spaces[other].get("__file__")).startswith(self._inside):
                self.local[other] = module
        for after in self.after:
            after(name)
        for other in new - self.local.keys():
            self._originals[other] = {} if other in _NOT_LIBRARIES else dict(spaces[other])
            if type(spaces[other]) is dict:
                self._originals[other]["__dict__"] = spaces[other]

    def is_users(self, definition: Any) -> bool:
        module = getattr(definition, "__module__", None)
        return module == "__main__" or module in self.local

    def owners(self) -> dict[int, tuple[str, str]]:
        """By its id, the module and name of each object that a library had once it was imported."""
        for name, local in self.local.items():
            self._owners.setdefault(id(vars(local)), (name, "__dict__"))
        for module in sorted(self._originals.keys() - self._indexed, key=len):
            self._indexed.add(module)
            for name, value in self._originals[module].items():
                is_public = not name.startswith("__") or name == "__dict__"
                if is_public and not issubclass(type(value), _PLAIN):
                    self._owners.setdefault(id(value), (module, name))
        return self._owners

    def original(self, module: str, name: str) -> Any:
        """What the name stood for before the notebook could replace it."""
        imported = sys.modules.get(module) or importlib.import_module(module)
        if name == "__dict__":
            return vars(imported)
        found = self._originals.get(module, {}).get(name, _MISSING)
        return getattr(imported, name) if found is _MISSING else found


def _namespace(module: Any) -> dict[str, Any]:
    """Without waking a module that loads itself on first use."""
    try:
        return object.__getattribute__(module, "__dict__")  # type: ignore[no-any-return]
    except AttributeError:
        return {}


def is_importable(definition: Any) -> bool:
    """Whether its module and name lead to this very function or class, outside the notebook."""
    module = getattr(definition, "__module__", None)
    found: Any = None if module in _NOT_LIBRARIES else sys.modules.get(module or "")
    for part in definition.__qualname__.split("."):
        found = getattr(found, part, None)
    return found is definition

"""The notebook's own names: each is loaded just before the first cell that may read it."""

from __future__ import annotations

import re
import sys
import types
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any

from ..values.functions import REACHING_ALL
from ..values.missing import Missing, Untravelled
from .slots import NAME, Packing, Slots, UnavailableError
from .state import DELETED

HISTORY = "history:"
_OF_EVERY_MODULE = re.compile(r"__(name|doc|package|loader|spec|builtins?|warningregistry)__")
_ABSENT = object()


def own_names(shell: Any) -> dict[str, Any]:
    """Without those that IPython or Python put there."""
    hidden = shell.user_ns_hidden
    return {
        name: value
        for name, value in list(shell.user_ns.items())
        if isinstance(name, str) and hidden.get(name, _ABSENT) is not value
        if not _OF_EVERY_MODULE.fullmatch(name)
    }


class Variables:
    def __init__(
        self, shell: Any, slots: Slots, loading: Callable[[], AbstractContextManager[Any]]
    ) -> None:
        self.cells: dict[str, int] = {}
        """For a key, the cell that last bound it."""
        self._shell = shell
        self._space: dict[str, Any] = shell.user_ns
        self._slots = slots
        self._loading = loading
        self._waiting: set[str] = set()
        """Names that earlier steps bound and that are neither loaded nor bound anew."""
        self._given: dict[str, Any] = {}
        """What names stood for when the prelude ended, or when they were loaded."""
        self._bound: set[str] = set()
        self._looked_at: set[str] = set()
        self._to_delete: dict[str, object] = {}
        self._followed: set[Any] = set()
        self._first_count = 0

    def begin(self, first_count: int) -> None:
        """Call once the prelude has run, and its values are live units."""
        self._first_count = first_count
        self._given = own_names(self._shell)
        for key in self._slots.under(NAME):
            name = key.removeprefix(NAME)
            self._space.pop(name, None)
            self._given.pop(name, None)
            self._slots.held.pop(key, None)
            if not self._slots.inherited[key].get("deleted"):
                self._waiting.add(name)

        class Main(types.ModuleType):
            """For pickle and others that look a name up in `__main__`."""

            def __getattr__(module, name: str) -> Any:
                self.fetch([] if name.startswith("__") else [name])
                if name not in self._space:
                    raise AttributeError(f"module '__main__' has no attribute '{name}'")
                return self._space[name]

        if type(sys.modules["__main__"]) is types.ModuleType:
            sys.modules["__main__"].__class__ = Main

    def before_cell(self, use: dict[str, list[str]]) -> None:
        reaches = use.get("reaches", ())
        self.fetch([*use.get("reads", ()), *use.get("mayRead", ())])
        if "all" in reaches:
            self.fetch_all()
        if "definitions" in reaches:
            self.fetch(n for n in sorted(self._waiting) if self._entry(n).get("isDefinition"))
        if "history" in reaches:
            self._restore_history()
        for name in use.get("reads", ()):
            if type(value := self._space.get(name)) is Missing:
                bool(value)  # raises; asked whether it is None, it could only lie
        # What the cell only deletes need not be loaded, but it must be there.
        absent = (name for name in use.get("deletes", ()) if name not in self._space)
        self._to_delete = {name: object() for name in absent if name in self._waiting}
        self._space.update(self._to_delete)
        # An equal value cannot be told from none at all, so these count as read.
        certain = use.get("binds", ())
        unsure = (name for name in use.get("rebinds", ()) if name not in certain)
        self._slots.reads.update(
            NAME + n for n in unsure if n in self._given or n in use.get("deletes", ())
        )

    def after_cell(self, index: int, use: dict[str, list[str]]) -> None:
        bound = set(use.get("binds", ()))
        for name, stand_in in self._to_delete.items():
            if self._space.get(name) is stand_in:
                del self._space[name]
            else:
                bound.add(name)
        self._bound |= bound
        self._waiting -= bound
        self.cells.update((NAME + name, index) for name in use.get("rebinds", ()))

    def _entry(self, name: str) -> dict[str, Any]:
        return self._slots.inherited[NAME + name]

    def fetch_all(self) -> None:
        self.fetch(self._all_names())

    def _all_names(self) -> list[str]:
        self._slots.listings.add(NAME)
        return [*self._given, *sorted(self._waiting)]

    def fetch(self, names: Iterable[str]) -> None:
        """What a value's functions read is loaded before it, since loading may call them."""
        pending = [(name, False) for name in names if name not in self._looked_at][::-1]
        if not pending:
            return
        with self._loading():
            while pending:
                name, is_ready = pending.pop()
                if is_ready:
                    self._load(name)
                elif name not in self._looked_at:
                    self._looked_at.add(name)
                    pending.append((name, True))
                    pending.extend((other, False) for other in self._look_at(name))

    def _look_at(self, name: str) -> list[str]:
        """Return the names that its functions may read."""
        is_own = self._space.get(name, _ABSENT) is not self._given.get(name, _ABSENT)
        if is_own or name in self._bound:
            self._waiting.discard(name)
            return []
        self._slots.reads.add(NAME + name)
        unit = self._slots.unit_id(NAME + name)
        used = Packing(self._slots.units).uses([unit] if unit else [], self._followed)
        return sorted(used) if used.isdisjoint(REACHING_ALL) else self._all_names()

    def _load(self, name: str) -> None:
        if name in self._waiting:
            try:
                self._place(name, self._slots.load(NAME + name))
            except UnavailableError as error:
                self._place(name, Missing(name, f"The variable {name} {error}."))

    def _place(self, name: str, value: Any) -> None:
        self._space[name] = self._given[name] = value
        self._waiting.discard(name)

    def _restore_history(self) -> None:
        if HISTORY in self._slots.listings:
            return
        self._slots.listings.add(HISTORY)
        results, hook = self._space["_oh"], self._shell.displayhook
        with self._loading():
            for key in self._slots.under(HISTORY):
                try:
                    value = self._slots.load(key)
                except UnavailableError as error:
                    value = Missing("Out", f"The result {error}.")
                results[int(key.removeprefix(HISTORY))] = value
        in_order = sorted(results.items())
        results.clear()
        results.update(in_order)
        latest = dict(zip(("_", "__", "___"), (value for _, value in reversed(in_order))))
        if any(name in own_names(self._shell) for name in latest):
            latest = {}  # IPython leaves these alone once the user has taken one
        vars(hook).update(latest)
        self._shell.push({**latest, **{f"_{n}": value for n, value in in_order}}, interactive=False)

    def on_error(self, error: BaseException) -> None:
        """The error may be about a variable that no analysis saw the step read."""
        if not isinstance(error, (NameError, KeyError)):
            return
        for name in re.findall(r"'([^\W\d]\w*)'", str(error))[:1]:
            self._slots.reads.add(NAME + name)
            if name in self._waiting and isinstance(error, NameError):
                message = (
                    f"The variable {name} from the step {self._entry(name)['step']} is read in a"
                    " way that cannot be foreseen; name it in a cell of this step, on a line of its"
                    " own."
                )
                Untravelled.raised.append(Untravelled(name, message))

    def changed(self, stale: set[str]) -> dict[str, Any]:
        """The values that are new or changed, by key. It records the names that are gone."""
        slots, now = self._slots, own_names(self._shell)
        for name in sorted((self._given.keys() | self._bound) - now.keys()):
            slots.changes[NAME + name] = DELETED
        found = {}
        for name, value in now.items():
            key = NAME + name
            is_new = value is not self._given.get(name, _ABSENT)
            is_bound_alike = name in self._bound and key not in slots.reads
            if is_new or is_bound_alike or slots.unit_id(key) in stale:
                found[key] = value
                slots.reads.update([] if is_new or is_bound_alike else [key])
        return found

    def results(self, stale: set[str]) -> dict[str, Any]:
        """The entries of `Out` that are new or changed, by key."""
        return {
            key: value
            for count, value in self._space["_oh"].items()
            for key in [f"{HISTORY}{count}"]
            if count >= self._first_count or self._slots.unit_id(key) in stale
        }

    def unloaded(self, stale: set[str]) -> list[str]:
        """The keys of values that this step never saw, though it changed a part of them."""
        keys = [NAME + name for name in sorted(self._waiting) if name not in self._space]
        keys += [key for key in self._slots.under(HISTORY) if key not in self._slots.held]
        return [key for key in keys if self._slots.unit_id(key) in stale]

"""Chooses which of a step's values later steps may need, and stores those."""

from __future__ import annotations

import contextlib
from typing import Any

from ..values.functions import is_definition
from ..values.reduction import names_of
from .slots import NAME, Packing, Slots, UnavailableError
from .variables import HISTORY, Variables


class Saving:
    def __init__(
        self, slots: Slots, variables: Variables, shared: dict[str, Any], stale: set[str]
    ) -> None:
        self._slots = slots
        self._cells = variables.cells
        self._read_later = set(shared["readLater"])
        self._unwanted = set(shared["unwanted"])
        self._stale = stale
        self._unloaded = variables.unloaded(stale)
        self.changed = variables.changed(stale)
        self._results = variables.results(stale) if "#" in self._read_later else {}

    def save(self, always: dict[str, Any]) -> list[str]:
        """Return a note for each value that is wanted but cannot travel."""
        slots = self._slots
        values = {**self.changed, **self._results, **always}
        self._load_dependents(values)
        present = slots.units.present
        slots.units.disown(present[unit_id] for unit_id in self._stale if unit_id in present)
        slots.listings.update(f"link:{unit_id}:" for unit_id in self._stale)
        slots.reads.update(self._unloaded)
        cells = {key: entry.get("cell") for key, entry in slots.inherited.items()} | self._cells
        lost = slots.store(lambda packing: self._choose(packing, values, always), cells)
        for key in {**values, **dict.fromkeys(self._unloaded)}:
            if key not in slots.changes:
                slots.drop(key, cells.get(key))
            elif is_definition(values.get(key)):
                slots.changes[key]["isDefinition"] = True
        if "#" not in self._read_later:
            slots.drop(f"{HISTORY}0", None)
        return [
            f"{key.removeprefix(NAME)} cannot travel to later steps: it is or holds {what}."
            for key, what in lost.items()
            if key.removeprefix(NAME) in self._read_later
        ]

    def _is_wanted(self, key: str) -> bool:
        if key.startswith(HISTORY):
            return "#" in self._read_later
        name = key.removeprefix(NAME)
        return name not in self._unwanted and not self._read_later.isdisjoint((name, "*"))

    def _load_dependents(self, values: dict[str, Any]) -> None:
        """A stored value that refers to a changed one has changed too, and is stored anew."""
        packing = Packing(self._slots.units)
        keys = (
            key for key in {**self._slots.held, **self._slots.inherited} if self._is_wanted(key)
        )
        used = packing.uses(filter(None, map(self._slots.unit_id, keys)), set())
        for key in self._unloaded:
            is_called = self._slots.inherited[key].get("isDefinition")
            if self._is_wanted(key) or is_called or key.removeprefix(NAME) in used:
                with contextlib.suppress(UnavailableError):
                    values[key] = self._slots.load(key)

    def _choose(self, packing: Packing, values: dict[str, Any], always: dict[str, Any]) -> None:
        # Definitions are small and can be reached without their names. With them first, and with
        # models before their layers, each object belongs to the unit that one would expect.
        for key, value in values.items():
            if is_definition(value):
                packing.add(key, value)
        known = {**self._slots.held, **self._slots.inherited, **values}
        pending = [key for key in known if key in always or self._is_wanted(key)]
        pending.sort(key=lambda key: "keras.Model" not in names_of(type(values.get(key))))
        queued, followed = set(pending), set[Any]()
        for key in pending:
            if key in values and key not in packing:
                packing.add(key, values[key])
            unit = packing.units.get(key) if key in values else self._slots.unit_id(key)
            used = {NAME + name for name in packing.uses([unit] if unit else [], followed)}
            pending.extend(sorted(used & known.keys() - queued))
            queued |= used

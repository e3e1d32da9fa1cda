"""Slots: the places that hold values, each by its key. Moves their values in and out of units."""

from __future__ import annotations

import gc
import hashlib
import re
from collections.abc import Callable, Iterable
from typing import Any

from ..store import StoreError
from ..values.machine import OtherMachineError
from ..values.reduction import AbsentSecretError, CannotTravelError
from ..values.units import Unit, Units
from ..values.wholes import SharedOwnerError

NAME = "name:"
_PICKLE_SAYS = ("cannot pickle ", "Can't pickle ", "can't pickle ")


class UnavailableError(Exception):
    """The message ends a sentence that begins with the variable's name."""


class Slots:
    def __init__(self, units: Units, inherited: dict[str, dict[str, Any]], step: Any) -> None:
        self.units = units
        self.inherited = inherited
        self.held: dict[str, Unit] = {}
        """The units that this step began with or has loaded."""
        self.reads: set[str] = set()
        self.listings: set[str] = set()
        self.changes: dict[str, dict[str, Any]] = {}
        self.records: dict[str, Any] = {}
        self._step = step

    def under(self, prefix: str) -> list[str]:
        return [key for key in self.inherited if key.startswith(prefix)]

    def load(self, key: str) -> Any:
        self.reads.add(key)
        entry = self.inherited[key]
        origin = _origin(entry)
        if entry.get("dropped"):
            raise UnavailableError(
                f"{origin} was not kept, because no later cell seemed to read it; name it in a cell"
                " of this step, on a line of its own"
            )
        if "lost" in entry:
            raise UnavailableError(
                f"{origin} cannot travel to the step {self._step['name']}: it is or holds"
                f" {entry['lost']}. Make it in the step that uses it, or merge the two steps"
            )
        try:
            self.held[key] = self.units.load(entry["unit"])
        except Exception as error:
            raise UnavailableError(f"{origin} {self._explain_unloadable(error)}") from error
        return self.held[key].value

    def _explain_unloadable(self, error: Exception) -> str:
        start = f"cannot be loaded in the step {self._step['name']}"
        if isinstance(error, (StoreError, OtherMachineError)):
            return f"{start}: {error}"
        if isinstance(error, AbsentSecretError):
            return f"{start} (it holds {error}). Send it to both steps, and reuse neither"
        if isinstance(error, ModuleNotFoundError):
            cause = f"its image lacks the module {error.name}"
        elif isinstance(error, CannotTravelError):
            cause = f"it is or holds {error}"
        else:
            cause = f"{type(error).__name__}: {_in_one_line(error)}"
        differences = "".join(f"; {text}" for text in self.units.differences.values())
        if differences or isinstance(error, ModuleNotFoundError):
            return f"{start} ({cause}{differences}). Give both steps the same image, or merge them"
        return f"{start} ({cause}). Make it in the step that uses it, or merge the two steps"

    def unit_id(self, key: str) -> str | None:
        held = self.held.get(key)
        return held.id if held else self.inherited.get(key, {}).get("unit")

    def drop(self, key: str, cell: int | None) -> None:
        self._mark(key, cell, dropped=True)

    def _mark(self, key: str, cell: int | None, **why: Any) -> None:
        version = hashlib.sha256(repr((self._step["id"], key, why)).encode()).hexdigest()[:32]
        self.changes[key] = {"version": version, "step": self._step["name"], "cell": cell, **why}

    def store(self, choose: Callable[[Packing], None], cells: dict[str, Any]) -> dict[str, str]:
        """Store what `choose` packs. Return, for each value that cannot travel, what it is."""
        was_collecting = gc.isenabled()
        gc.disable()  # packing makes many objects and no garbage
        try:
            while True:
                packing = Packing(self.units)
                try:
                    choose(packing)
                    break
                except SharedOwnerError:
                    self.units.disown(unit for unit in packing.units.values() if not unit.id)
                    self.units.wholes.begin_again()
        finally:
            if was_collecting:
                gc.enable()
        for key, unit in packing.units.items():
            if not unit.id:
                record = self.units.put(unit, key, self._step)
                self.records[unit.id] = record
                # Whoever changes a unit must know of all that refer to it.
                self.changes.update(
                    (f"link:{n}:{unit.id}", {"version": ""}) for n in record["needs"]
                )
            entry = {"step": self._step["name"], "cell": cells.get(key)}
            self.changes[key] = {"version": unit.id, "unit": unit.id, **entry}
            alias = hashlib.sha256(key.encode()).hexdigest()[:16]
            self.changes[f"link:{unit.id}:{alias}"] = {"version": ""}
        for key, what in packing.lost.items():
            self._mark(key, cells.get(key), lost=what)
        return packing.lost


class Packing:
    """The units made for one step's changes, each after those that it needs."""

    def __init__(self, units: Units) -> None:
        self.units: dict[str, Unit] = {}
        self.lost: dict[str, str] = {}
        self._all = units
        self._by_value: dict[int, Unit] = {}

    def __contains__(self, key: str) -> bool:
        return key in self.units or key in self.lost

    def add(self, key: str, value: Any) -> None:
        try:
            unit = self._by_value.get(id(value)) or self._all.pack(value)
        except SharedOwnerError:
            raise
        except Exception as error:
            self.lost[key] = _what_it_is(error)
        else:
            self.units[key] = self._by_value[id(value)] = unit

    def uses(self, start: Iterable[Unit | str], seen: set[Unit | str]) -> set[str]:
        """The globals that functions in these units, or in those that they need, may read."""
        names: set[str] = set()
        pending = list(start)
        while pending:
            if (item := pending.pop()) not in seen:
                seen.add(item)
                unit = self._all.present.get(item) if isinstance(item, str) else item
                record = {} if unit else self._all.records.get(str(item), {})
                names.update(unit.uses if unit else record.get("uses", ()))
                pending.extend(unit.needs if unit else record.get("needs", ()))
        return names


def _in_one_line(error: Exception) -> str:
    return " ".join(re.sub(r"\x1b\[[0-9;]*m", "", str(error)).split())[:300]


def _what_it_is(error: Exception) -> str:
    text = _in_one_line(error)
    if isinstance(error, CannotTravelError):
        return text
    if text.startswith(_PICKLE_SAYS) and text.endswith("' object"):
        return f"a {text.split(chr(39))[-2]} object, which cannot be saved"
    return f"something that cannot be saved ({type(error).__name__}: {text})"


def _origin(entry: dict[str, Any]) -> str:
    cell = "" if entry.get("cell") is None else f"cell {entry['cell'] + 1} of "
    return f"from {cell}the step {entry['step']}"

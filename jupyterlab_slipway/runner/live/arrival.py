"""Takes what the cells made or changed into the kernel."""

from __future__ import annotations

import contextlib
import importlib
import types
from collections.abc import Iterable
from typing import Any

from ..handover.modules import CONSTANTS, IMPORT, MODULE, PATCH, Modules
from ..handover.randomness import Randomness
from ..handover.settings import setting_groups
from ..handover.sharing import RANDOM, SETTING
from ..handover.slots import NAME, Packing, Slots
from ..handover.variables import own_names
from ..values.functions import is_definition
from ..values.pickler import ROOT
from ..values.units import LIVE, Unit
from .away import TWINS, cause_of
from .departure import Departure
from .kernel import ABSENT, KernelImports, KernelUnits, Meeting, is_same
from .mending import Mender
from .surroundings import RETURNING


class Arrival:
    """`departure` is None in a kernel that did not send the cells, or has forgotten that it did."""

    def __init__(
        self, shell: Any, meeting: Meeting, request: dict[str, Any], departure: Departure | None
    ) -> None:
        self._shell = shell
        self._departure = departure
        self._start, end = request["start"], request["end"]
        self._changes: dict[str, Any] = end["changes"]
        records = {**self._start["units"], **end["units"]}
        self._units = KernelUnits(meeting, records, request["home"])
        self._units.checks_changes = False
        # What went out and did not change is referred to, and so is still the very same object.
        self._sent = dict(departure.units.present) if departure else {}
        self._units.present.update(self._sent)
        self._entries = _under(self._changes, NAME)
        self._left: dict[str, str] = {}

    def conflicts(self) -> list[dict[str, Any]]:
        names = own_names(self._shell)
        coming = [name for name, it in self._entries.items() if "unit" in it or "deleted" in it]
        changes = (
            self._departure.changes(coming)
            if self._departure
            else {name: "unknown" for name in coming if name in names}
        )
        return [
            {
                "name": name,
                "change": change,
                "type": type(names[name]).__name__ if name in names else None,
                "isDeleted": "deleted" in self._entries[name],
            }
            for name, change in sorted(changes.items())
            if not self._is_there(self._entries[name], names.get(name, ABSENT))
        ]

    def _is_there(self, entry: dict[str, Any], value: Any) -> bool:
        """Nobody need be asked whether `np` may become what it is."""
        if "deleted" in entry:
            return value is ABSENT
        record = self._units.records.get(entry["unit"], {})
        with contextlib.suppress(Exception):
            if "inline" in record and not record["needs"] and not record["buffers"]:
                return is_same(self._units.load(entry["unit"]).value, value)
        return False

    def take(self, kept: list[str]) -> dict[str, Any]:
        """All is loaded before any name is bound, so an interrupt leaves the variables alone."""
        space, before = self._shell.user_ns, own_names(self._shell)
        entries = {name: entry for name, entry in self._entries.items() if name not in kept}
        self._import()
        restored = {} if self._departure else self._load(self._companions(entries, before))
        loaded = self._load(entries)
        mender = Mender()
        mender.spare(before[name] for name in kept if name in before)
        if self._departure:
            self._join_twins(mender, self._departure, kept)
        else:
            self._recognise_definitions(mender, before)
        deleted = [name for name, entry in entries.items() if "deleted" in entry and name in before]
        for name in deleted:
            del space[name]
        space.update({**restored, **loaded})
        mender.mend(space, own_names(self._shell))
        self._take_surroundings()
        self._take_module_state()
        return {
            "kind": "arrived",
            "brought": sorted(loaded, key=lambda name: (_is_minor(name, loaded[name]), name)),
            "deleted": deleted,
            "kept": [name for name in kept if name in self._entries],
            "left": [{"name": name, "reason": reason} for name, reason in self._left.items()],
        }

    def _load(self, entries: dict[str, Any]) -> dict[str, Any]:
        loaded = {}
        for name, entry in entries.items():
            if "lost" in entry:
                self._left[name] = f"it is or holds {entry['lost']}"
            elif entry.get("dropped"):
                self._left[name] = "it could not be loaded in the job"
            elif "unit" in entry:
                try:
                    loaded[name] = self._units.load(entry["unit"]).value
                except Exception as error:
                    self._left[name] = f"the kernel cannot load it: {cause_of(error)}"
        return loaded

    def _import(self) -> None:
        """Values may refer to the globals of the user's modules, and get the kernel's own."""
        units = self._units
        ids = [need for record in units.records.values() for need in record["needs"]]
        ids += [entry.get("unit", "") for entry in self._entries.values()]
        referred = {each.split(":")[2] for each in ids if each.startswith(LIVE + MODULE)}
        importlib.invalidate_caches()
        for name in [*_under(self._changes, IMPORT), *sorted(referred)]:
            with contextlib.suppress(Exception):  # it matters only to a value that needs it
                importlib.import_module(name)
        if referred and isinstance(units.imports, KernelImports):
            units.imports.look_again()
            found = Modules(units.imports, Slots(units, {}, None), units.workspace).new_globals()
            units.add_live({k: v for k, v in found.items() if k.split(":")[1] in referred})

    def _companions(self, entries: dict[str, Any], names: dict[str, Any]) -> dict[str, Any]:
        """What went out, that this kernel lacks, and that the returning values need."""
        sent = {
            name: entry
            for name, entry in _under(self._start["changes"], NAME).items()
            if "unit" in entry and name not in names and name not in self._entries
        }
        found = {name: entry for name, entry in sent.items() if entry["isDefinition"]}
        pending, seen = [*entries.values(), *found.values()], set[Any]()
        for entry in pending:
            used = Packing(self._units).uses([entry["unit"]] if "unit" in entry else [], seen)
            new = {name: sent[name] for name in sorted(used) if name in sent and name not in found}
            found.update(new)
            pending.extend(new.values())
        return found

    def _join_twins(self, mender: Mender, departure: Departure, kept: list[str]) -> None:
        own = [departure.held[name] for name in kept if name in departure.held]
        spared = {unit.id for unit in _with_needs(own)}
        table = self._units.load(self._changes[TWINS]["unit"]).value
        pairs: dict[bool, list[tuple[Any, Any]]] = {True: [], False: []}
        for (old_id, new_id), places in table.items():
            old, new = self._sent[old_id], self._units.present.get(new_id)
            found = ((_at(old, one), _at(new, other)) for one, other in places) if new else ()
            pairs[old_id not in spared] += [(a, b) for a, b in found if _are_twins(a, b)]
        for takes_state, chosen in pairs.items():
            mender.join(chosen, takes_state)

    def _recognise_definitions(self, mender: Mender, names: dict[str, Any]) -> None:
        """After a restart the user may have run the same `class` statement again."""
        for name, entry in _under(self._start["changes"], NAME).items():
            unit, own = self._units.present.get(entry.get("unit", "")), names.get(name)
            if unit and is_definition(own) and _outline(own) == _outline(unit.value):
                mender.prefer(own, unit.value)

    def _take_surroundings(self) -> None:
        groups = setting_groups(self._shell)
        for key, entry in self._changes.items():
            # The kernel may lack the library, or have a version without that setting.
            with contextlib.suppress(Exception):
                if key.startswith(RANDOM):
                    state = self._units.load(entry["unit"]).value
                    Randomness().restore(key.removeprefix(RANDOM), state)
                elif key.startswith(tuple(f"{SETTING}{group}:" for group in RETURNING)):
                    _, group, name = key.split(":", 2)
                    if (group, name) != ("matplotlib", "backend"):
                        module = importlib.import_module(groups[group].module)
                        groups[group].write(module, name, self._units.load(entry["unit"]).value)

    def _take_module_state(self) -> None:
        """A module that the job imported by itself reports its constants, which hold only there."""
        slots = Slots(self._units, {}, None)
        for key, entry in self._changes.items():
            with contextlib.suppress(Exception):
                if key.startswith((MODULE, PATCH)):
                    value = self._units.load(entry["unit"]).value
                    was_known = IMPORT + key.split(":")[1] in self._start["changes"]
                    if was_known or key.startswith(PATCH) or not isinstance(value, CONSTANTS):
                        slots.inherited[key] = entry
        Modules(self._units.imports, slots, self._units.workspace).restore()


def _is_minor(name: str, value: Any) -> bool:
    return name.startswith("_") or issubclass(type(value), types.ModuleType)


def _under(changes: dict[str, Any], prefix: str) -> dict[str, Any]:
    return {key.removeprefix(prefix): it for key, it in changes.items() if key.startswith(prefix)}


def _with_needs(units: Iterable[Unit]) -> set[Unit]:
    found, pending = set[Unit](), list(units)
    while pending:
        if (unit := pending.pop()) not in found:
            found.add(unit)
            pending.extend(unit.needs)
    return found


def _at(unit: Unit, position: int) -> Any:
    return unit.value if position == ROOT else unit.objects.get(position)


def _are_twins(old: Any, new: Any) -> bool:
    return old is not None and old is not new and type(old).__name__ == type(new).__name__


def _outline(value: Any) -> Any:
    """Equal for two runs of one `def` or `class`, wherever it stood."""
    if isinstance(value, types.CodeType):
        return value.co_code, value.co_names, [_outline(each) for each in value.co_consts]
    if isinstance(value, types.FunctionType):
        return _outline(value.__code__), _outline(value.__defaults__)
    if isinstance(value, type):
        own = sorted(item for item in vars(value).items() if item[0] != "__firstlineno__")
        parts = [(name, _outline(part)) for name, part in own if not isinstance(part, type)]
        return [base.__name__ for base in value.__mro__], [p for p in parts if p[1] is not None]
    if isinstance(value, tuple):
        return [_outline(each) for each in value]
    if isinstance(value, (classmethod, staticmethod)):
        return _outline(value.__func__)
    return repr(value) if isinstance(value, (int, float, str, bytes)) else None

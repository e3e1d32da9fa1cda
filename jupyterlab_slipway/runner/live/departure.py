"""Writes the handover that the cells start from, and remembers how the kernel stood."""

from __future__ import annotations

import json
from typing import Any

from .. import layout
from ..handover.slots import NAME, Packing, Slots
from ..handover.variables import HISTORY, own_names
from ..values.functions import is_definition
from ..values.reduction import names_of
from .kernel import ABSENT, KernelUnits, Meeting, RefusalError, is_same
from .needs import Needs
from .surroundings import Surroundings

_DEFINITION = "definition:"
_MOST_NAMED = 5
_NOT_SENT = (
    "stayed in the kernel, because the cells did not seem to read it; name it in one of them, on a"
    " line of its own"
)


class Departure:
    def __init__(self, shell: Any, meeting: Meeting) -> None:
        self._shell = shell
        self._meeting = meeting
        self._request = request = meeting.read_json("request.json")
        self.units = KernelUnits(meeting, {}, request["home"])
        self.held: dict[str, Any] = {}
        """By name, the units of what went out and of what the cells may bind anew."""
        self._ids: dict[str, int] = {}
        """The other names. Holding their values would keep the user from freeing them."""

    def leave(self) -> dict[str, Any]:
        request, names = self._request, own_names(self._shell)
        needs = Needs(self.units, names)
        certain = _follow_cells(needs, request["cells"])
        around = Surroundings(self._shell, needs, self.units, request)
        others = {**around.values(), **self._results()}
        needs.follow(sorted(needs.meet(list(others.values()))))
        if "all" in request["reaches"] or needs.reaches_all():
            needs.follow(names)
        if "definitions" in request["reaches"]:
            needs.follow(name for name, value in names.items() if is_definition(value))
        needs.follow([name for name, value in names.items() if id(value) in needs.definitions])

        values = {NAME + name: names[name] for name in needs.reached}
        slots = Slots(self.units, {}, {"id": self._meeting.root.name, "name": "kernel"})
        packed: dict[str, Any] = {}

        def choose(packing: Packing) -> None:
            _pack(packing, values, others, needs)
            _refuse_lost(packing.lost, certain)
            packed.update(packing.units)

        lost = slots.store(choose, {})
        sent = [name for name in needs.reached if NAME + name not in lost]
        unsent = {name: names[name] for name in request["rebinds"] if name in names.keys() - sent}
        self.held = {name: packed[NAME + name] for name in sent}
        self.held.update(self.units.watch(packed.values(), unsent))
        self._ids = {name: id(value) for name, value in names.items()}

        changes = {**around.imports(), **slots.changes}
        for name, value in names.items():
            entry = changes.setdefault(NAME + name, {"version": "", "refusal": _NOT_SENT})
            if what := lost.get(NAME + name):
                entry["refusal"] = f"cannot leave the kernel: it is or holds {what}"
            entry.update({"step": "kernel", "isDefinition": name in sent and is_definition(value)})
        self._write(changes, slots.records, [around.source(), *needs.sources()], needs.paths())
        absent = [name for name in request["expects"] if name not in self._shell.user_ns]
        return {"kind": "packed", "names": sorted(sent), "absent": absent}

    def _results(self) -> dict[str, Any]:
        results = (
            self._shell.user_ns.get("_oh", {}) if "history" in self._request["reaches"] else {}
        )
        return {f"{HISTORY}{count}": value for count, value in results.items()}

    def _write(self, changes: Any, records: Any, sources: list[str], paths: list[str]) -> None:
        handover = {
            "version": layout.FORMAT_VERSION,
            "departure": self._meeting.root.name,
            "changes": changes,
            "units": {key: {**record, "origin": "the kernel"} for key, record in records.items()},
            **{field: {} for field in ("reads", "listings", "outside")},
        }
        packed = {"start": self._meeting.upload_json(handover), "sources": sources, "paths": paths}
        self._meeting.write_bytes("packed.json", json.dumps(packed).encode())

    def changes(self, wanted: list[str]) -> dict[str, str]:
        """For those of the names that are not as they were, what happened to each."""
        names, stale, found = own_names(self._shell), self.units.find_stale(), {}
        for name in wanted:
            now, unit = names.get(name, ABSENT), self.held.get(name)
            if (now is ABSENT) == (name in self._ids):
                found[name] = "deleted" if now is ABSENT else "created"
            elif now is ABSENT:
                continue
            elif not (is_same(now, unit.value) if unit else id(now) == self._ids[name]):
                found[name] = "rebound"
            elif unit and unit.id in stale:
                found[name] = "mutated"
        return found


def _follow_cells(needs: Needs, cells: list[dict[str, list[str]]]) -> dict[str, str | None]:
    """Return what they cannot do without. What one cell binds, the next need not be given."""
    bound: set[str] = set()
    for cell in cells:
        needs.follow(sorted({*cell["reads"]} - bound), bound | {*cell["binds"]})
        bound.update(cell["binds"])
    certain, bound = dict(needs.reached), set()
    for cell in cells:
        needs.follow(sorted({*cell["reads"], *cell["mayRead"]} - bound), bound)
        bound.update(cell["binds"])
    return certain


def _pack(packing: Packing, values: dict[str, Any], others: dict[str, Any], needs: Needs) -> None:
    """With a unit to itself, a class is unchanged when its instance changes, and stays here."""
    keys = {id(value): key for key, value in values.items()}
    classes = [each for each in needs.definitions.values() if issubclass(type(each), type)]
    for position, cls in enumerate(sorted(classes, key=lambda each: len(each.__mro__))):
        packing.add(keys.get(id(cls), f"{_DEFINITION}{position}"), cls)

    def turn(key: str) -> tuple[bool, bool]:
        return not is_definition(values[key]), "keras.Model" not in names_of(type(values[key]))

    for key in sorted(values, key=turn):
        if key not in packing:
            packing.add(key, values[key])
    for key, value in others.items():
        packing.add(key, value)


def _refuse_lost(lost: dict[str, str], certain: dict[str, str | None]) -> None:
    faults = [
        f"{name}{f', which {reader} reads,' if reader else ''} is or holds {lost[NAME + name]}"
        for name, reader in certain.items()
        if NAME + name in lost
    ]
    if faults:
        more = f", and {len(faults) - _MOST_NAMED} more" if len(faults) > _MOST_NAMED else ""
        named = "; ".join(faults[:_MOST_NAMED])
        raise RefusalError(
            f"The cells need what cannot leave the kernel ({named}{more});"
            " select the cell that makes it too."
        )

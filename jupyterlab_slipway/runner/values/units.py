"""Units: one pickle for each variable, which refers to the objects that other units own.

So a step loads only what it uses, two variables still share what they shared, and a unit that a
step leaves unchanged is not stored again. A *live* unit is one that every step makes for itself,
in the prelude or by an import; it is referred to but not stored.
"""

from __future__ import annotations

import base64
import contextlib
import hashlib
import importlib
import io
import json
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterable
from typing import IO, Any, cast

from ..store import Store, patiently
from . import bulk, machine, sets
from .functions import PYTHON
from .imports import Imports
from .pickler import NAN, ROOT, WORKSPACE, Digest, Identities, Packer, kind_of
from .reduction import AbsentSecretError, CannotTravelError
from .wholes import SharedOwnerError, Wholes

LIVE = "live:"
_INLINE_BYTES = 2048
_IN_MEMORY_BYTES = 8 << 20
_PLATFORM = {"Python": PYTHON, "the machine": machine.MACHINE}


class Unit:
    def __init__(self, value: Any, unit_id: str = "") -> None:
        self.id = unit_id
        """Empty until a new unit is stored."""
        self.value = value
        self.objects: dict[int, Any] = {}
        self.needs: list[Unit] = []
        self.uses: list[str] = []
        self.fingerprint: bytes | None = None
        self.packed: tuple[Packer, IO[bytes]] | None = None


class Units:
    def __init__(
        self, store: Store, records: dict[str, Any], imports: Imports, workspace: str, scratch: str
    ) -> None:
        self.records = records
        """What earlier steps stored, by id."""
        self.imports = imports
        self.identities = Identities(imports)
        self.workspace = workspace
        self.present: dict[str, Unit] = {}
        self.owners: dict[int, tuple[Unit, int]] = {}
        self.checks_changes = True
        self.on_live_use: Callable[[str], None] = lambda _: None
        self.differences: dict[str, str] = {}
        """How Python, the machine and each package differ from where a value was stored."""
        self.wholes = Wholes(self.owners)
        self._store = store
        self._scratch = scratch
        self._loading: set[str] = set()
        self._loaded_buffers: dict[int, bulk.Incoming] = {}
        self._checksums: dict[int, str] = {}

    def load(self, unit_id: str) -> Unit:
        if unit_id.startswith(LIVE):
            return self._find_live(unit_id)
        # Without recursion, since each of many steps may have built on the one before.
        pending = [unit_id]
        while pending:
            needs = self.records[pending[-1]]["needs"]
            absent = [n for n in needs if n not in self.present and not n.startswith(LIVE)]
            if absent:
                pending.extend(absent)
            elif (next_id := pending.pop()) not in self.present:
                self._read(next_id)
        return self.present[unit_id]

    def _find_live(self, unit_id: str) -> Unit:
        kind, name, *_ = unit_id.removeprefix(LIVE).split(":")
        if kind == "module":
            importlib.import_module(name)
        if unit_id not in self.present:
            raise CannotTravelError(f"a part of {name}, which this step does not have")
        self.on_live_use(unit_id.removeprefix(LIVE))
        return self.present[unit_id]

    def _read(self, unit_id: str) -> None:
        if unit_id in self._loading:
            raise CannotTravelError("an object that pickle knows only by the variable's own name")
        record = self.records[unit_id]
        machine.check_ties(record.get("ties", {}))
        self._require_secrets(record)
        self._loading.add(unit_id)
        try:
            needs = [self.load(need) for need in record["needs"]]
            buffers = [bulk.Incoming(self._store, blob) for blob in record["buffers"]]
            with self._open(record) as source:
                unpickler = _Unpickler(source, self, needs, buffers)
                unit = Unit(unpickler.load(), unit_id)
                layouts = pickle.load(source)
        finally:
            self._loading.discard(unit_id)
            self._compare_versions(record)
        matters = self.identities.matters
        objects = unpickler.memo.copy()
        for position, layout in layouts.items() if record["versions"]["Python"] == PYTHON else ():
            sets.lay_out(objects[position], layout)
        unit.objects = {position: each for position, each in objects.items() if matters(each)}
        unit.needs, unit.uses = needs, record["uses"]
        self.present[unit_id] = unit
        self._own(unit)
        self._loaded_buffers.update((id(each.holder), each) for each in buffers)
        if self.checks_changes:
            self._checksums = {id(each.holder): each.blob["checksum"] for each in buffers}
            unit.fingerprint = self._fingerprint(unit)

    def _require_secrets(self, record: dict[str, Any]) -> None:
        known = self._store.masks.values if self._store.masks else {}
        for part in (record, *record["buffers"]):
            for label in (label for label in part.get("masked", ()) if label not in known):
                raise AbsentSecretError(label.rpartition("#")[0])

    def _open(self, record: dict[str, Any]) -> IO[bytes]:
        if "inline" in record:
            stored = io.BytesIO(base64.b64decode(record["inline"]))
            return io.BytesIO(self._store.revealed(stored).read())
        file = self._spool()
        self._store.copy_verified(record["blob"], file)
        file.seek(0)
        return file

    def _spool(self) -> IO[bytes]:
        return tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=self._scratch)

    def _compare_versions(self, record: dict[str, Any]) -> None:
        here = versions_of(record["versions"])
        for name, there in record["versions"].items():
            if here.get(name, there) != there:
                origin = record.get("origin", f"the step {record['step']}")
                self.differences[name] = f"{name} is {here[name]} here and was {there} in {origin}"

    def _own(self, unit: Unit) -> None:
        libraries = self.imports.owners()
        if self.identities.matters(unit.value) and id(unit.value) not in libraries:
            self.owners.setdefault(id(unit.value), (unit, ROOT))
        for position, value in unit.objects.items():
            self.owners.setdefault(id(value), (unit, position))

    def disown(self, units: Iterable[Unit]) -> None:
        for unit in units:
            for value in (unit.value, *unit.objects.values()):
                if self.owners.get(id(value), (None,))[0] is unit:
                    del self.owners[id(value)]

    def add_live(self, values: dict[str, Any]) -> dict[str, Unit]:
        """Each key is that of the slot that holds the value."""
        units = {key: Unit(value, LIVE + key) for key, value in values.items()}
        for unit in units.values():
            self.present[unit.id] = unit
            self._own(unit)
        for unit in units.values():
            packer = Packer(self, unit)
            with contextlib.suppress(Exception):
                packer.dump(unit.value, cast("IO[bytes]", Digest()))
            unit.objects = dict(enumerate(packer.met.values()))
            unit.needs, unit.uses = list(packer.needs), sorted(packer.uses)
            self._own(unit)
        for unit in units.values() if self.checks_changes else ():
            self._checksums = {}
            unit.fingerprint = self._fingerprint(unit)
        return units

    def _fingerprint(self, unit: Unit) -> bytes | None:
        packer, digest = Packer(self, unit), Digest()
        try:
            packer.dump(unit.value, cast("IO[bytes]", digest))
        except Exception:
            return None
        sums = [self._checksum(buffer) for buffer in packer.buffers]
        digest.write(repr([sums, packer.positions, [need.id for need in packer.needs]]).encode())
        return digest.hash.digest()

    def _checksum(self, buffer: bulk.Outgoing) -> str:
        known = self._checksums.get(id(buffer.holder))
        if known is None:
            known = bulk.checksum(buffer.memory)
            if id(buffer.holder) in self._loaded_buffers:
                self._checksums[id(buffer.holder)] = known
        return known

    def find_stale(self) -> set[str]:
        """The ids of the units that this step changed, and of all that refer to those."""
        self._checksums = {}
        stale = [
            unit.id
            for unit in list(self.present.values())
            if self._fingerprint(unit) != unit.fingerprint
            or (unit.fingerprint is None and not unit.id.startswith(LIVE))
        ]
        dependents: dict[str, list[str]] = {}
        for unit_id in {*self.records, *self.present}:
            for need in self.needs_of(unit_id):
                dependents.setdefault(need, []).append(unit_id)
        found = set(stale)
        while stale:
            new = set(dependents.get(stale.pop(), ())) - found
            found |= new
            stale.extend(new)
        return found

    def needs_of(self, unit_id: str) -> list[str]:
        if unit_id in self.present:
            return [need.id for need in self.present[unit_id].needs]
        return list(self.records.get(unit_id, {}).get("needs", ()))

    def pack(self, value: Any) -> Unit:
        """Make a unit of a value. Nothing is stored until `put`."""
        owner, position = self.owners.get(id(value), (None, 0))
        if owner and position == ROOT:
            return owner
        unit, packer, file = Unit(value), Packer(self), self._spool()
        try:
            unit.objects = packer.dump(value, file)
        except Exception as error:
            if not packer.has_second_way or isinstance(error, SharedOwnerError):
                raise
            packer, file = Packer(self, takes_second_way=True), self._spool()
            unit.objects = packer.dump(value, file)
        unit.needs, unit.uses, unit.packed = list(packer.needs), sorted(packer.uses), (packer, file)
        self._own(unit)
        return unit

    def put(self, unit: Unit, key: str, step: dict[str, Any]) -> dict[str, Any]:
        """Store a new unit, after those that it needs. Return its record."""
        assert unit.packed
        packer, file = unit.packed
        with file:
            is_small = file.tell() <= _INLINE_BYTES
            file.seek(0)
            hiding = self._store.masks and self._store.masks.hidden(file)
            content = hiding.stream if hiding else file
            record: dict[str, Any] = (
                {"inline": base64.b64encode(content.read()).decode()}
                if is_small
                else {"blob": patiently(lambda: self._store.upload_stream(content))}
            )
        record.update({"masked": sorted(hiding.found)} if hiding and hiding.found else {})
        record["buffers"] = [self._put_buffer(buffer) for buffer in packer.buffers]
        record["needs"] = [need.id for need in unit.needs]
        # Equal values under two names are still two objects, so the name is part of the id.
        unit.id = hashlib.sha256(json.dumps([step["id"], key, record]).encode()).hexdigest()[:32]
        unit.packed = None
        versions = versions_of([*_PLATFORM, *sorted(packer.packages)])
        record.update({"ties": packer.ties} if packer.ties else {})
        return {**record, "uses": unit.uses, "versions": versions, "step": step["name"]}

    def _put_buffer(self, buffer: bulk.Outgoing) -> dict[str, Any]:
        loaded = self._loaded_buffers.get(id(buffer.holder))
        if loaded and loaded.blob["checksum"] == self._checksum(buffer):
            return loaded.blob
        return patiently(lambda: buffer.put(self._store))


def versions_of(names: Iterable[str]) -> dict[str, str]:
    """For those of the packages that are imported and say theirs."""
    found = {}
    for name in names:
        module = sys.modules.get(name)
        is_installed = "-packages" in str(getattr(module, "__file__", ""))
        version = _PLATFORM.get(name) or (is_installed and vars(module).get("__version__"))
        if isinstance(version, str):
            found[name] = str(version)
    return found


class _Unpickler(pickle.Unpickler):
    def __init__(
        self, source: IO[bytes], units: Units, needs: list[Unit], buffers: list[bulk.Incoming]
    ) -> None:
        super().__init__(source)
        self._units, self._needs, self._buffers = units, needs, buffers

    def persistent_load(self, reference: Any) -> Any:
        if isinstance(reference, str):
            return reference.replace(WORKSPACE, self._units.workspace)
        if reference[0] == NAN:
            return importlib.import_module(reference[1]).nan
        if reference[0] == "buffer":
            return self._buffers[reference[1]]
        kind, owner, place, expected = reference
        if kind == "library":
            found, where = self._units.imports.original(owner, place), f"{owner}.{place}"
        else:
            unit = self._needs[owner]
            found = unit.value if place == ROOT else unit.objects.get(place)
            where = unit.id.split(":")[-1] if unit.id.startswith(LIVE) else "another variable"
        if kind_of(found) != expected:
            raise CannotTravelError(f"a part of {where}, which is not the same in this step")
        return found

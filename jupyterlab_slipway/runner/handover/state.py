"""What earlier steps left, by key. src/gateway/conductor/ledger.ts is its twin."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from typing import Any

from .. import layout
from ..store import BlobRef, Store, transfer_each

FILE = "file:"
PARAMETER = "parameter:"
DELETED = {"version": "deleted", "deleted": True}
FOLDER = {"version": "folder", "folder": True}


class State:
    def __init__(self, store: Store, inputs: list[BlobRef], given: dict[str, str]) -> None:
        """`given` holds the versions of the bundle's files and of the parameters."""
        self.changes: dict[str, dict[str, Any]] = {}
        self.units: dict[str, Any] = {}
        for handover in transfer_each(store.read_blob_json, inputs):
            self.changes.update(handover["changes"])
            self.units.update(handover["units"])
        self._versions = {**given, **{key: c["version"] for key, c in self.changes.items()}}

    def files(self) -> dict[str, dict[str, Any]]:
        found = self.changes.items()
        return {key.removeprefix(FILE): change for key, change in found if key.startswith(FILE)}

    def value_blobs(self) -> Iterator[BlobRef]:
        for unit in self.units.values():
            yield from filter(None, (unit.get("blob"), *unit["buffers"]))

    def other_changes(self) -> dict[str, dict[str, Any]]:
        return {key: change for key, change in self.changes.items() if not key.startswith(FILE)}

    def handover(self, report: dict[str, Any]) -> dict[str, Any]:
        """Complete a step's report, which names the keys and prefixes that it read."""
        return {
            "version": layout.FORMAT_VERSION,
            "changes": report["changes"],
            "units": report["units"],
            "reads": {key: self._versions.get(key) for key in sorted(report["reads"])},
            "listings": {top: digest(self._versions, top) for top in sorted(report["listings"])},
            "outside": report["outside"],
            "variables": report["variables"],
        }


def digest(versions: dict[str, str], prefix: str) -> str:
    lines = [f"{k}\0{v}\n" for k, v in versions.items() if k.startswith(prefix)]
    encoded = sorted(line.encode(errors="replace") for line in lines)
    return hashlib.sha256(b"".join(encoded)).hexdigest()

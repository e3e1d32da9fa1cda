"""Takes a component's input artifacts from a relay's pod to the pods of its job.

They go as the files of a handover, as if an earlier step had written them beside the workspace.
"""

from __future__ import annotations

from pathlib import Path

from .. import layout
from ..handover.state import FILE, FOLDER
from ..store import Store, patiently, transfer_each
from .progress import Record


def places_in_job(inputs: dict[str, str], scratch: str) -> dict[str, str]:
    """Every pod of a step has the same scratch folder."""
    return {name: f"{scratch}/inputs/{name}" for name in inputs}


def carry(store: Store, inputs: dict[str, str], scratch: str) -> Record:
    """Store the inputs, and return an order's entry for them."""
    sources = {}
    for name, place in places_in_job(inputs, scratch).items():
        top = Path(inputs[name])
        for path in (top, *sorted(top.rglob("*") if top.is_dir() else ())):
            sources[FILE + str(place / path.relative_to(top))] = path
    files = {key: path for key, path in sources.items() if path.is_file()}
    changes = {key: FOLDER for key, path in sources.items() if path.is_dir()}
    blobs = patiently(lambda: transfer_each(store.upload, list(files.values())))
    for key, blob in zip(files, blobs):
        changes[key] = {"version": blob["sha256"], **blob, "executable": False}
    handover = {
        "version": layout.FORMAT_VERSION,
        "changes": changes,
        **{field: {} for field in ("units", "reads", "listings", "outside", "variables")},
    }
    return {"step": "its pipeline", "handover": patiently(lambda: store.upload_json(handover))}

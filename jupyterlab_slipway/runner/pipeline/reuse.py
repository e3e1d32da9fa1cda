"""Finds an earlier result that a step would only make again. conductor/reuse.ts is its twin."""

from __future__ import annotations

import contextlib

from .. import layout
from ..layout import Replica
from .progress import Progress, Record, stale_reads

_MOST_CANDIDATES = 30


def find_reusable(progress: Progress, position: int, inputs: list[Record]) -> Record | None:
    store, follows = progress.store, progress.steps[position].get("follows", ())
    for at, step in enumerate(progress.steps):
        if step["id"] in follows and not (progress.result(at) or {}).get("reusedFrom"):
            return None
    for replica in _candidates(progress, position):
        # A damaged record only costs the work again.
        with contextlib.suppress(ValueError, LookupError):
            if not store.exists(replica.record("result")):
                continue
            result = store.read_json(replica.record("result"))
            blob = result["handover"] if result["outcome"] == "succeeded" else None
            if not blob or not store.exists(layout.blob(blob["sha256"])):
                continue
            handover = progress.blob(blob)
            is_stale = stale_reads(handover, progress.state_after(inputs))
            if not is_stale and not _lacks_wanted(progress, position, handover):
                return {**result, "reusedFrom": result.get("reusedFrom") or replica.run}
    return None


def _candidates(progress: Progress, position: int) -> list[Replica]:
    run, step = progress.run, progress.steps[position]
    if run.get("resumes"):
        folder = layout.step_folder(run["resumes"], step["id"])
        names = [key.removeprefix(folder) for key in progress.store.keys(folder)]
        attempts = [int(name.split("/")[0]) for name in names if name.endswith("/0/result.json")]
        return [Replica(run["resumes"], step["id"], str(n), "0") for n in sorted(attempts)[::-1]]
    if not (run.get("reuse") and step.get("key")):
        return []
    entries = progress.store.keys(layout.reuse_folder(step["key"]))[:_MOST_CANDIDATES]
    parts = (key.rpartition("/")[2].split(".")[1:] for key in entries)
    return [Replica(*each) for each in parts if len(each) == len(Replica._fields)]


def _lacks_wanted(progress: Progress, position: int, handover: Record) -> bool:
    """Whether it left out a value that nothing needed then, and a later step needs now."""
    last_use = (progress.plan.get("sharing") or {}).get("lastUse", {})
    unwanted = progress.steps[position].get("unwanted", ())

    def is_wanted(key: str) -> bool:
        kind, _, name = key.partition(":")
        if kind == "name":
            return max(last_use.get(name, -1), last_use.get("*", -1)) > position and (
                name not in unwanted
            )
        if kind == "history":
            return bool(last_use.get("#", -1) > position)
        return position < len(progress.steps) - 1

    return any(
        change.get("dropped") and is_wanted(key) for key, change in handover["changes"].items()
    )

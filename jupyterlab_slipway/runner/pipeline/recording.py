"""Finds the run that a pod belongs to, and records it if Slipway did not submit it."""

from __future__ import annotations

import hashlib
from typing import Any

from .. import layout
from ..journal import now_ms
from ..store import Store, StoreError

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def read_template(store: Store, sha256: str) -> dict[str, Any]:
    if not store.exists(layout.blob(sha256)):
        raise StoreError("the store does not hold this pipeline's plan; export or publish it again")
    template: dict[str, Any] = store.read_json(layout.blob(sha256))
    return template


def is_submitted_as(store: Store, run_id: str, pipeline_run: str) -> bool:
    """False for a clone, which names the same run as the one that it was made from."""
    if not store.exists(layout.run(run_id)):
        return False
    link(store, run_id, pipeline_run)
    return bool(store.read_json(layout.pipeline(run_id))["id"] == pipeline_run)


def link(store: Store, run_id: str, pipeline_run: str, *, listed: bool = True) -> None:
    key = layout.pipeline(run_id)
    is_new = not store.exists(key) and store.write_record(
        key, {"time": now_ms(), "id": pipeline_run}
    )
    if is_new and listed:
        store.write_record(layout.pipeline_index(pipeline_run), {"time": now_ms(), "run": run_id})


def derived_id(template: dict[str, Any], seed: str) -> str:
    number = int.from_bytes(hashlib.sha256(seed.encode()).digest(), "big")
    return f"{template['name']}-" + "".join(_DIGITS[number // 36**at % 36] for at in range(8))


def record_run(
    store: Store, template: dict[str, Any], run_id: str, namespace: str | None, **fields: Any
) -> None:
    """Several pods may do so at once; the first one's record stands."""
    place = template["place"]
    if namespace and namespace != place.get("namespace"):
        place = {"kind": "cluster", "namespace": namespace, "uid": None}
    copied = {name: template[name] for name in ("plan", "parameters", "source", "schedule")}
    record = {"time": now_ms(), "id": run_id, "place": place, **copied, **fields}
    store.write_record(layout.run(run_id), record)
    store.write_bytes(layout.run_index(run_id, store.read_json(layout.run(run_id))["time"]), b"")

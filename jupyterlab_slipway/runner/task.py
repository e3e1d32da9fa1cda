"""Works out, from a run's plan, what one step's process is to do."""

from __future__ import annotations

import json
from typing import Any

from . import layout
from .handover.state import PARAMETER, State
from .parameters import apply_parameters
from .store import BlobRef, Store

# What a plan from before these fields existed means by their absence.
_STEP_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("unwanted", "metrics", "environment"), ()),
    **dict.fromkeys(("timeout", "key")),
    "outputs": {},
    "folder": "",
}


class Task:
    def __init__(self, run: dict[str, Any], plan: dict[str, Any], step_id: str) -> None:
        self.run = run
        self.plan = plan
        self._position = [step["id"] for step in plan["steps"]].index(step_id)
        self.step: dict[str, Any] = {**_STEP_DEFAULTS, **plan["steps"][self._position]}
        self.sharing: dict[str, Any] | None = plan.get("sharing")
        self.start: list[BlobRef] = [plan["start"]] if plan.get("start") else []
        """The handover of a live kernel, which also takes the step's own."""
        self.is_last = self._position == len(plan["steps"]) - 1 and not self.start
        self.is_remote = plan["ipython"] is not None
        """Whether any step of the plan runs in a pod."""
        self.prelude: list[int] = self.sharing["prelude"] if self.sharing else []
        self.values = {
            parameter["name"]: run["parameters"].get(parameter["name"], parameter["default"])
            for parameter in plan["parameters"]
        }

    @staticmethod
    def read(store: Store, replica: layout.Replica) -> Task:
        run = store.read_json(layout.run(replica.run))
        if run.get("staged"):
            store.write_bytes(layout.run_index(run["id"], run["time"]), b"")
        return Task(run, store.read_blob_json(run["plan"]), replica.step)

    @property
    def gpus(self) -> int:
        """How many each of its pods asked for."""
        return int(self.step["compute"]["gpus"] or 0)

    def is_in_pod(self, settings: dict[str, str]) -> bool:
        """Whether this process is: a local run's other steps stay here when one bursts."""
        bursts = any(step.get("burst") for step in self.plan["steps"])
        stays = bursts and self.run["place"]["kind"] == "local" and not settings.get("BURST")
        return self.is_remote and not stays

    def parameters_read(self) -> list[str]:
        """The keys of those that the step's own cells or environment hold."""
        cells = set(self.step["cells"])
        return [
            PARAMETER + parameter["name"]
            for parameter in self.plan["parameters"]
            if parameter["name"] in self.step["environment"]
            or any(place["cell"] in cells for place in parameter["places"])
        ]

    def describe(self, cells: list[dict[str, Any]], state: State) -> dict[str, Any]:
        plan, sharing = self.plan, self.sharing
        sources = apply_parameters(cells, plan["parameters"], self.run["parameters"])
        steps = plan["steps"] if sharing else [self.step]
        order = sorted([*self.prelude, *(index for step in steps for index in step["cells"])])
        counts = {index: count for count, index in enumerate(order, 1)}
        with_parameters = {place["cell"] for p in plan["parameters"] for place in p["places"]}

        def describe_cell(index: int) -> dict[str, Any]:
            return {
                "index": index,
                "count": counts[index],
                "source": sources.get(index, cells[index]["source"]),
                "hasParameters": index in with_parameters,
                "mayRaise": "raises-exception" in cells[index]["metadata"].get("tags", []),
                "use": sharing["uses"].get(str(index), {}) if sharing else {},
            }

        own = [describe_cell(index) for index in self.step["cells"]]
        reads_history = any("history" in cell["use"].get("reaches", ()) for cell in own)
        return {
            "step": {field: self.step[field] for field in ("id", "name", "outputs", "metrics")},
            "language": self.step.get("language"),
            "kernel": self.step.get("kernel") or plan["kernel"],
            "isFirst": self._position == 0,
            "isLast": self.is_last,
            "isLive": bool(self.start),
            "isRemote": self.is_remote,
            "prelude": [describe_cell(index) for index in self.prelude],
            "cells": own,
            "history": [cells[index]["source"] for index in order] if reads_history else [],
            "variables": {name: _as_text(self.values[name]) for name in self.step["environment"]},
            "sharing": sharing and self._describe_sharing(sharing, state),
        }

    def _describe_sharing(self, sharing: dict[str, Any], state: State) -> dict[str, Any]:
        return {
            "changes": state.other_changes(),
            "units": state.units,
            "readLater": [
                name for name, last in sharing["lastUse"].items() if last > self._position
            ],
            "unwanted": self.step["unwanted"],
            "derived": sharing["derived"],
        }


def _as_text(value: str) -> str:
    parsed = json.loads(value)
    return value if isinstance(parsed, (list, dict)) else "" if parsed is None else str(parsed)

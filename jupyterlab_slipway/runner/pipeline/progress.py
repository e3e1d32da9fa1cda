"""A run's records so far, and the verdicts that follow from them.

Steps run side by side, but a result stands only if all that the step read is as the steps before
it in the notebook left it. src/gateway/conductor does the same where there is a conductor.
"""

from __future__ import annotations

from typing import Any

from .. import layout
from ..handover.state import FILE, PARAMETER, digest
from ..journal import now_ms
from ..layout import Replica
from ..store import BlobRef, Store, transfer_each

Record = dict[str, Any]
_KINDS = {
    "name": "{}",
    "file": "the file {}",
    "random": "the random state of {}",
    "setting": "the setting {}",
    "import": "the module {}",
    "module": "{}",
    "patch": "{}",
}


class Progress:
    """Steps are named by their positions in the plan."""

    def __init__(self, store: Store, run: Record, plan: Record) -> None:
        self.store = store
        self.run = run
        self.plan = plan
        self.steps: list[Record] = plan["steps"]
        self._present: set[str] = set()
        self._known: dict[str, Any] = {}

    def look(self) -> None:
        self._present.update(self.store.keys(layout.run_folder(self.run["id"])))

    def is_cancelled(self) -> bool:
        return layout.cancel(self.run["id"]) in self._present

    def replica(self, position: int, attempt: int) -> Replica:
        return Replica(self.run["id"], self.steps[position]["id"], str(attempt), "0")

    def attempts(self, position: int) -> int:
        count = 0
        while self.replica(position, count + 1).order() in self._present:
            count += 1
        return count

    def current(self, position: int) -> Replica:
        return self.replica(position, self.attempts(position))

    def has(self, key: str) -> bool:
        return key in self._present

    def read(self, key: str) -> Record | None:
        record: Record | None = self._fetch(key) if key in self._present else None
        return record

    def write(self, key: str, fields: Record) -> None:
        record = {"time": now_ms(), **fields}
        if self.store.write_record(key, record):
            self._known[key] = record
        self._present.add(key)

    def blob(self, blob: BlobRef) -> Any:
        return self._fetch(layout.blob(blob["sha256"]))

    def result(self, position: int) -> Record | None:
        return self.read(self.current(position).record("result"))

    def success(self, position: int) -> Record | None:
        result = self.result(position)
        return result if result and result["outcome"] == "succeeded" else None

    def verdict(self, position: int) -> Record | None:
        return self.read(self._verdict_key(position))

    def advance(self) -> int:
        """Judge what can be judged. Return the first step that Run All would not have got past."""
        records = (self.current(at).record("result") for at in range(len(self.steps)))
        verdicts = map(self._verdict_key, range(len(self.steps)))
        self._fetch_all([key for key in (*records, *verdicts) if key in self._present])
        for position in range(len(self.steps)):
            result = self.success(position)
            if result and not self.verdict(position):
                self._judge(position)
            verdict = self.verdict(position)
            if not (result and verdict and verdict["succeeded"]) or result.get("exited"):
                return position
        return len(self.steps)

    def inputs(self, position: int, settled: int) -> list[Record]:
        """The results that a step starts from: its ancestors', and all that are settled."""
        positions = {step["id"]: at for at, step in enumerate(self.steps)}
        given = set(range(min(settled, position)) if self.plan.get("sharing") else ())
        waiting = [position]
        while waiting:
            earlier = {positions[name] for name in self.steps[waiting.pop()]["after"]} - given
            given |= earlier
            waiting += earlier
        results = ((self.steps[at]["name"], self.success(at)) for at in sorted(given))
        return [
            {"step": name, "handover": result["handover"]}
            for name, result in results
            if result and result.get("handover")
        ]

    def state_after(self, inputs: list[Record]) -> dict[str, tuple[str, str | None]]:
        """Each key's version, and the step that made it so."""
        blobs = [self.plan["bundle"], *(each["handover"] for each in inputs)]
        self._fetch_all([layout.blob(blob["sha256"]) for blob in blobs])
        state: dict[str, tuple[str, str | None]] = {
            FILE + file["name"]: (file["sha256"], None) for file in self.blob(blobs[0])["files"]
        }
        for parameter in self.plan["parameters"]:
            name = parameter["name"]
            state[PARAMETER + name] = (self.run["parameters"].get(name, parameter["default"]), None)
        for each in inputs:
            for key, change in self.blob(each["handover"])["changes"].items():
                state[key] = (change["version"], each["step"])
        return state

    def why_stale(self, position: int) -> str | None:
        """What its attempt should have waited for. All steps before it must be settled."""
        order, result = self.read(self.current(position).order()), self.result(position)
        if not order or order["certain"] or not result or not result.get("handover"):
            return None
        now = self.state_after(self.inputs(position, position))
        stale = stale_reads(self.blob(result["handover"]), now)
        if not stale:
            return None
        seen = self.state_after(order["inputs"])
        changed = [key for key in now if now[key][0] != seen.get(key, (None,))[0]]
        causes = [key for key in changed if key in stale] or [
            key for key in changed if key.startswith(tuple(stale))
        ]
        if not causes:
            return "an earlier step ran again"
        kind, _, name = causes[0].partition(":")
        what = _KINDS.get(kind, "a value").format(
            name if kind == "file" else name.replace(":", ".")
        )
        return f"it depends on {what}, which the step {now[causes[0]][1]} changed"

    def _judge(self, position: int) -> None:
        replica, why = self.current(position), self.why_stale(position)
        # While its pod is still there, that runs it again.
        if why and replica.attempt_record("left") not in self._present:
            return
        reason = why and (
            f"It finished too early: {why}. Add an edge between them, or choose Resume, which runs"
            " the steps in order."
        )
        verdict = {"attempt": int(replica.attempt), "succeeded": not why, "reason": reason}
        self.write(self._verdict_key(position), verdict)

    def _verdict_key(self, position: int) -> str:
        return layout.verdict(self.run["id"], self.steps[position]["id"])

    def _fetch(self, key: str) -> Any:
        if key not in self._known:
            self._known[key] = self.store.read_json(key)
        return self._known[key]

    def _fetch_all(self, keys: list[str]) -> None:
        transfer_each(self._fetch, [key for key in keys if key not in self._known])


def stale_reads(handover: Record, state: dict[str, tuple[str, str | None]]) -> list[str]:
    """The keys and prefixes for which a step saw something other than this state."""
    versions = {key: version for key, (version, _) in state.items()}
    return [key for key, seen in handover["reads"].items() if versions.get(key) != seen] + [
        prefix for prefix, seen in handover["listings"].items() if digest(versions, prefix) != seen
    ]

"""What an attempt's cells start from, and the storing of what they made."""

from __future__ import annotations

import contextlib
import json
import math
import os
from pathlib import Path
from typing import Any

from .handover.files import add_files, temporary_paths
from .handover.state import FILE, PARAMETER, State
from .journal import Journal, now_ms
from .layout import Replica
from .store import Store, patiently, transfer_each
from .task import Task
from .workspace import Survey, Workspace

_METRICS_FILE = "mlpipeline-metrics.json"
_RUNNER = str(Path(__file__).absolute().parents[1])
_MOST_INDEXED_READS = 100
_PATH_SETTINGS = ("BURST", "STAGE", "STAGE_VIEW")


def read_order(store: Store, replica: Replica, task: Task) -> dict[str, Any]:
    if len(task.plan["steps"]) == 1 and replica.attempt == "1" and not task.run.get("onPipelines"):
        return {"inputs": [], "note": None, "retry": 0}
    order: dict[str, Any] = store.read_json(replica.order())
    return order


class Work:
    """Creating one fills the working folder."""

    def __init__(
        self, store: Store, task: Task, inputs: list[dict[str, Any]], settings: dict[str, str]
    ) -> None:
        self._store = store
        self._task = task
        scratch = Path(settings["SCRATCH"]).resolve()
        bundle = store.read_blob_json(task.plan["bundle"])
        self._bundled = {FILE + file["name"]: file for file in bundle["files"]}
        given = {key: file["sha256"] for key, file in self._bundled.items()}
        given.update((PARAMETER + name, value) for name, value in task.values.items())
        handovers = [*task.start, *(each["handover"] for each in inputs)]
        self._state = state = State(store, handovers, given)
        self._workspace = workspace = Workspace(
            scratch / "work", store, bundle, bool(settings.get("BURST"))
        )
        environment = self._prepare_paths() if task.is_in_pod(settings) else {}
        self.folder = workspace.fill(state.files(), task.step["keep"], task.step["folder"])
        store.prefetch(state.value_blobs())
        self.description: dict[str, Any] = {
            **task.describe(store.read_blob_json(task.plan["notebook"])["cells"], state),
            "folder": str(self.folder),
            "workspace": str(workspace.root),
            "scratch": str(scratch),
            "isInPod": task.is_in_pod(settings),
            "hasLinkedInputs": bool(workspace.linked),
            "ownPaths": [_RUNNER, *filter(None, map(settings.get, _PATH_SETTINGS))],
            "sharesStore": bool(settings.get("SHARED")),
            "environment": environment,
            "layer": None,
        }
        self._token_files: list[Path] = []
        self._furnish(settings)

    def _prepare_paths(self) -> dict[str, str]:
        """Return the variables that make paths mean what they do in the kernel."""
        step = self._task.step
        if not (step.get("data") or step["compute"].get("modelCache")):
            return {}
        from .paths import Aliases, environment_for

        environment = environment_for(step.get("data", {}))
        os.environ.update(environment)
        self._workspace.aliases = Aliases(step.get("data", {}), self._store.note)
        return environment

    def _furnish(self, settings: dict[str, str]) -> None:
        """Add to the description's `environment`, which the cells' process starts with."""
        description, step = self.description, self._task.step
        if description["isInPod"] and step.get("secrets"):
            from .secrets.placing import place_secrets

            folder = self._workspace.folder
            self._token_files = place_secrets(step, folder, settings, description)
        if description["isInPod"] and step.get("packages"):
            from .packages.layer import build_layer

            build_layer(step["packages"], self._workspace.folder, self._store, description)

    def store_made(self, done: dict[str, Any] | None) -> dict[str, Any]:
        """Return a result's fields. `done` is the cell process's last event, if it sent that."""
        task, report = self._task, done and done["report"]
        # What the run keeps, and what the next step gets: with pods, temporary files too.
        kept = passed = self._workspace.survey()
        if report and task.is_remote and task.sharing and not (task.is_last or task.start):
            passed = self._workspace.survey(temporary_paths(report))
        for name in map(self._workspace.name_of, self._token_files):
            kept.written.pop(name, None)
            passed.written.pop(name, None)
        return patiently(lambda: self._store_surveyed(done, kept, passed))

    def _store_surveyed(
        self, done: dict[str, Any] | None, kept: Survey, passed: Survey
    ) -> dict[str, Any]:
        task = self._task
        stored = dict(
            zip(passed.written, transfer_each(self._upload, list(passed.written.values())))
        )
        made: dict[str, Any] = {"files": [{"name": name, **stored[name]} for name in kept.written]}
        if done and (report := done["report"]):
            handover = self._handover(json.loads(json.dumps(report)), passed, stored)
            made.update(
                outputs=report["outputs"],
                metrics={**_metrics_in(kept, task.step["folder"]), **report["metrics"]},
                exited=done["exited"] and bool(task.sharing),
                cells=[*task.prelude, *task.step["cells"]],
                handover=self._store.upload_json(handover),
                read=self._bundled_among(handover["reads"]),
            )
        return made

    def _bundled_among(self, reads: dict[str, Any]) -> list[str]:
        """The hashes of the largest files that it read as they were submitted."""
        files = self._bundled.items()
        sizes = {f["sha256"]: f["size"] for key, f in files if reads.get(key) == f["sha256"]}
        return sorted(sizes, key=lambda sha256: -sizes[sha256])[:_MOST_INDEXED_READS]

    def _handover(self, report: dict[str, Any], survey: Survey, stored: Any) -> dict[str, Any]:
        task, state, workspace = self._task, self._state, self._workspace
        files = {
            name: {"version": file["sha256"] + "x" * file["executable"], **file}
            for name, file in stored.items()
        }
        for name, path in () if task.is_last else survey.written.items():
            if workspace.is_named_in(path):
                files[name]["workspace"] = str(workspace.root)
        add_files(report, workspace, {**files, **survey.others}, survey.opened)
        report["reads"] += task.parameters_read()
        if task.is_last:
            report["changes"]["values:"] = {"version": "", "dropped": True}
        return {**state.handover(report), "packages": report["packages"]}

    def _upload(self, path: Path) -> dict[str, Any]:
        if not os.access(path, os.R_OK):
            path.chmod(0o600)
        with path.open("rb") as file:
            source = self._store.hidden(file)
            blob = self._store.upload_stream(source)
        if labels := getattr(source, "found", None):
            names = ", ".join(sorted({label.partition("#")[0] for label in labels}))
            self._store.note(
                f"{self._workspace.name_of(path)} holds a credential from {names}, and is stored"
                " with a mask in its place."
            )
        return {**blob, "executable": bool(path.stat().st_mode & 0o100)}


def commit(
    store: Store, replica: Replica, result: dict[str, Any], journal: Journal, key: str | None
) -> None:
    """Write a result after its journal and index keys. `key` is the step's, for reuse."""
    made = {blob["sha256"] for blob in (*result["files"], *result.get("outputs", ()))}
    transfer_each(lambda sha256: store.write_bytes(replica.made_index(sha256), b""), list(made))
    record = {**result, "journal": journal.close(), "time": now_ms()}
    if replica.rank == "0":
        entries = [replica.read_index(sha256, record["time"]) for sha256 in result.get("read", ())]
        entries.append(replica.result_index(record["time"]))
        if key and result["outcome"] == "succeeded":
            entries.append(replica.reuse_index(key, record["time"]))
        transfer_each(lambda entry: store.write_bytes(entry, b""), entries)
    store.write_record(replica.record("result"), record)
    if replica.rank == "0":
        store.conclude()
    journal.drop_chunks()


def _metrics_in(survey: Survey, folder: str) -> dict[str, float]:
    """Kubeflow's convention, which Elyra's notebooks follow."""
    path = survey.written.get(os.path.normpath(os.path.join(folder, _METRICS_FILE)))
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        listed = json.loads(path.read_bytes())["metrics"] if path else []
        found = {str(metric["name"]): float(metric["numberValue"]) for metric in listed}
        return {name: value for name, value in found.items() if math.isfinite(value)}
    return {}

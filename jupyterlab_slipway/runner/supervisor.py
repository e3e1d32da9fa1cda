"""One attempt at one step: fetch what it needs, run its cells, commit what came of them."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import math
import os
import shutil
import signal
import sys
from pathlib import Path
from typing import Any

from . import layout
from .child import Child
from .handover.files import add_files, temporary_paths
from .handover.state import FILE, PARAMETER, State
from .journal import Journal, now_ms
from .layout import Replica
from .library import Library
from .store import BlobRef, Store, StoreError, open_store, patiently, transfer_each
from .task import Task
from .workspace import Survey, Workspace

_STORE_FAILED = 3
_METRICS_FILE = "mlpipeline-metrics.json"


def supervise(run: str, step: str, attempt: str, settings: dict[str, str], child: Child) -> int:
    if settings.get("SHARED"):
        os.umask(0o002)  # pods with other user ids write to the same claim
    try:
        return _Attempt(
            open_store(settings), Replica(run, step, attempt, "0"), settings, child
        ).run()
    except (StoreError, OSError) as error:
        print(f"slipway: {error}", file=sys.stderr)
        return _STORE_FAILED
    finally:
        child.kill()


class _Attempt:
    def __init__(
        self, store: Store, replica: Replica, settings: dict[str, str], child: Child
    ) -> None:
        self._store = store
        self._replica = replica
        self._settings = settings
        self._scratch = Path(settings["SCRATCH"]).resolve()
        self._child = child
        self._prepared: tuple[Task, State, Workspace] | None = None
        self._library: Library | None = None
        self._cell: int | None = None
        self._done: dict[str, Any] | None = None

    def run(self) -> int:
        if not self._claim():
            return 0
        child = self._child
        journal = Journal(self._store, self._replica, self._scratch / "journal")
        try:
            task = self._prepare(journal)
        except (StoreError, OSError) as error:
            failure: dict[str, Any] | None = {"kind": "setup", "message": str(error)}
        else:
            status = child.run(task, lambda event: self._on_event(event, journal))
            failure = self._done["failure"] if self._done else self._crash(status)
        stopped = self._done["stopped"] if self._done else child.stop_requested
        if child.timed_out:
            stopped, failure = (
                False,
                {"kind": "timeout", "cell": self._cell, "seconds": child.timeout},
            )
        outcome = "stopped" if stopped else "failed" if failure else "succeeded"
        survey = self._survey()
        patiently(lambda: self._commit({"outcome": outcome, "failure": failure}, survey, journal))
        if self._library and not stopped:
            self._library.share_compiled()
        shutil.rmtree(self._scratch, ignore_errors=True)
        return 0 if outcome == "succeeded" else 1

    def _claim(self) -> bool:
        """A repeated request may start an attempt twice; the first runner to record it has it."""
        key = self._replica.record("start")
        me = {"time": now_ms(), "host": os.uname().nodename, "pid": os.getpid()}
        if self._store.write_record(key, {**me, "python": sys.version.split()[0]}):
            return True
        # The record may be this runner's own, from a write that only seemed to fail.
        return bool(me.items() <= self._store.read_json(key).items())

    def _prepare(self, journal: Journal) -> dict[str, Any]:
        store, replica = self._store, self._replica
        run = store.read_json(layout.run(replica.run))
        plan = store.read_blob_json(run["plan"])
        task = Task(run, plan, replica.step)
        if not importlib.util.find_spec("IPython"):
            if not plan["ipython"]:
                raise StoreError(f"{sys.executable} has no IPython; install ipykernel there")
            self._library = Library(store, plan["ipython"], self._scratch / "ipython.zip")
            self._child.tell(str(self._library.path))
        # A cancel's signal is lost if it comes while Python is still starting.
        if store.exists(layout.cancel(replica.run)):
            self._child.interrupt()
        is_only_attempt = len(plan["steps"]) == 1 and replica.attempt == "1"
        order = (
            {"inputs": [], "note": None} if is_only_attempt else store.read_json(replica.order())
        )
        if order["note"]:
            journal.add({"type": "note", "text": order["note"], "passing": True})
        bundle = store.read_blob_json(plan["bundle"])
        given = {FILE + file["name"]: file["sha256"] for file in bundle["files"]}
        given.update((PARAMETER + name, value) for name, value in task.values.items())
        state = State(store, [each["handover"] for each in order["inputs"]], given)
        workspace = Workspace(self._scratch / "work", store, bundle)
        folder = workspace.fill(state.files(), task.step["keep"], task.step["folder"])
        self._prepared = task, state, workspace
        self._child.timeout = task.step["timeout"]
        return {
            **task.describe(store.read_blob_json(plan["notebook"])["cells"], state),
            "folder": str(folder),
            "workspace": str(workspace.root),
            "scratch": str(self._scratch),
            "sharesStore": bool(self._settings.get("SHARED")),
        }

    def _on_event(self, event: dict[str, Any], journal: Journal) -> None:
        if event["type"] == "done":
            self._done = {**event, "stopped": self._child.stop_requested}
            return
        if event["type"] == "saving":
            self._child.stop_clock()
            return
        if event["type"] == "cell":
            if self._child.stop_requested:
                return
            self._cell = event["index"]
        journal.add(event)
        if self._settings.get("ECHO"):
            _echo(event)

    def _crash(self, status: int) -> dict[str, Any]:
        name = None
        with contextlib.suppress(ValueError):
            name = signal.Signals(-status).name
        return {"kind": "crash", "cell": self._cell, "status": status, "signal": name}

    def _survey(self) -> tuple[Survey, Survey]:
        """What the run keeps, and what the next step gets: in a pod, temporary files too."""
        if not self._prepared:
            return Survey({}, {}, []), Survey({}, {}, [])
        task, _, workspace = self._prepared
        report = self._done and self._done["report"]
        kept = workspace.survey()
        hands_on_more = report and task.is_remote and task.sharing and not task.is_last
        return kept, workspace.survey(temporary_paths(report)) if report and hands_on_more else kept

    def _commit(
        self, result: dict[str, Any], surveys: tuple[Survey, Survey], journal: Journal
    ) -> None:
        store, replica = self._store, self._replica
        kept, passed = surveys
        stored = dict(
            zip(passed.written, transfer_each(self._upload, list(passed.written.values())))
        )
        record = {**result, "files": [{"name": name, **stored[name]} for name in kept.written]}
        task = self._prepared and self._prepared[0]
        if task and self._done and (report := self._done["report"]):
            record.update(
                outputs=report["outputs"],
                metrics={**_metrics_in(kept, task.step["folder"]), **report["metrics"]},
                exited=self._done["exited"] and bool(task.sharing),
                cells=[*task.prelude, *task.step["cells"]],
                handover=self._store_handover(json.loads(json.dumps(report)), passed, stored),
            )
        made = {blob["sha256"] for blob in (*record["files"], *record.get("outputs", ()))}
        transfer_each(lambda sha256: store.write_bytes(replica.made_index(sha256), b""), list(made))
        record.update(journal=journal.close(), time=now_ms())
        store.write_bytes(replica.result_index(record["time"]), b"")
        if task and task.step["key"] and result["outcome"] == "succeeded":
            store.write_bytes(replica.reuse_index(task.step["key"], record["time"]), b"")
        store.write_record(replica.record("result"), record)
        journal.drop_chunks()

    def _store_handover(self, report: dict[str, Any], survey: Survey, stored: Any) -> BlobRef:
        assert self._prepared
        task, state, workspace = self._prepared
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
        return self._store.upload_json(state.handover(report))

    def _upload(self, path: Path) -> dict[str, Any]:
        if not os.access(path, os.R_OK):
            path.chmod(0o600)
        return {**self._store.upload(path), "executable": bool(path.stat().st_mode & 0o100)}


def _metrics_in(survey: Survey, folder: str) -> dict[str, float]:
    """Kubeflow's convention, which Elyra's notebooks follow."""
    path = survey.written.get(os.path.normpath(os.path.join(folder, _METRICS_FILE)))
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        listed = json.loads(path.read_bytes())["metrics"] if path else []
        found = {str(metric["name"]): float(metric["numberValue"]) for metric in listed}
        return {name: value for name, value in found.items() if math.isfinite(value)}
    return {}


def _echo(event: dict[str, Any]) -> None:
    """Repeat the text in the pod's own log, for kubectl and log collectors."""
    if event["type"] == "stream":
        stream, text = getattr(sys, event["name"]), event["text"]
    elif event["type"] == "error":
        stream, text = sys.stderr, "\n".join(event["traceback"]) + "\n"
    else:
        return
    stream.buffer.write(text.encode(errors="replace"))
    stream.buffer.flush()

"""One attempt at one step: fetch what it needs, run its cells, commit what came of them."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import shutil
import signal
import sys
import time
from pathlib import Path
from typing import Any

from . import layout
from .child import Child
from .journal import Journal, now_ms
from .layout import Replica
from .library import Library
from .parameters import apply_parameters
from .store import FolderStore, Store, StoreError, transfer_each
from .workspace import Workspace

_COMMIT_PAUSES_SECONDS = (1, 2, 5, 10, 20, 30, 60, 60, 120, 120, 180)
_STORE_FAILED = 3


def supervise(run: str, step: str, attempt: str, settings: dict[str, str], child: Child) -> int:
    scratch = Path(settings["SCRATCH"])
    if settings.get("SHARED"):
        os.umask(0o002)  # pods with other user ids write to the same claim
    try:
        job = _Attempt(_open_store(settings), Replica(run, step, attempt, "0"), scratch, child)
        return job.run(echo=bool(settings.get("ECHO")))
    except (StoreError, OSError) as error:
        print(f"slipway: {error}", file=sys.stderr)
        return _STORE_FAILED
    finally:
        child.kill()


def _open_store(settings: dict[str, str]) -> Store:
    if settings["STORE"].startswith("s3://"):
        from .s3 import S3Store

        return S3Store(settings)
    return FolderStore(Path(settings["STORE"]))


class _Attempt:
    def __init__(self, store: Store, replica: Replica, scratch: Path, child: Child) -> None:
        self._store = store
        self._replica = replica
        self._scratch = scratch
        self._child = child
        self._workspace: Workspace | None = None
        self._library: Library | None = None
        self._cell: int | None = None
        self._done: dict[str, Any] | None = None

    def run(self, echo: bool) -> int:
        if not self._claim():
            return 0
        journal = Journal(self._store, self._replica, self._scratch / "journal")
        try:
            task = self._prepare()
        except (StoreError, OSError) as error:
            failure: dict[str, Any] | None = {"kind": "setup", "message": str(error)}
        else:
            status = self._child.run(task, lambda event: self._on_event(event, journal, echo))
            failure = self._done["failure"] if self._done else self._crash(status)
        stopped = self._done["stopped"] if self._done else self._child.stop_requested
        outcome = "stopped" if stopped else "failed" if failure else "succeeded"
        self._commit_patiently({"outcome": outcome, "failure": failure}, journal)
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

    def _prepare(self) -> dict[str, Any]:
        store = self._store
        run = store.read_json(layout.run(self._replica.run))
        plan = store.read_blob_json(run["plan"])
        step = next(step for step in plan["steps"] if step["id"] == self._replica.step)
        if not importlib.util.find_spec("IPython"):
            if not plan["ipython"]:
                raise StoreError(f"{sys.executable} has no IPython; install ipykernel there")
            self._library = Library(store, plan["ipython"], self._scratch / "ipython.zip")
            self._child.tell(str(self._library.path))
        # A cancel's signal is lost if it comes while Python is still starting.
        if store.exists(layout.cancel(self._replica.run)):
            self._child.interrupt()
        self._workspace = Workspace(
            self._scratch / "work", store, store.read_blob_json(plan["bundle"])
        )
        self._workspace.also_watch(step["keep"])
        cells = store.read_blob_json(plan["notebook"])["cells"]
        sources = apply_parameters(cells, plan["parameters"], run["parameters"])
        return {
            "folder": str(self._workspace.folder),
            "ipythonFolder": str(self._scratch / "ipython"),
            "cells": [
                {
                    "index": index,
                    "source": sources.get(index, cells[index]["source"]),
                    "changed": index in sources,
                    "mayRaise": "raises-exception" in cells[index]["metadata"].get("tags", []),
                }
                for index in step["cells"]
            ],
        }

    def _on_event(self, event: dict[str, Any], journal: Journal, echo: bool) -> None:
        if event["type"] == "done":
            self._done = {**event, "stopped": self._child.stop_requested}
            return
        if event["type"] == "cell":
            if self._child.stop_requested:
                return
            self._cell = event["index"]
        journal.add(event)
        if echo:
            _echo(event)

    def _crash(self, status: int) -> dict[str, Any]:
        name = None
        with contextlib.suppress(ValueError):
            name = signal.Signals(-status).name
        return {"kind": "crash", "cell": self._cell, "status": status, "signal": name}

    def _commit_patiently(self, result: dict[str, Any], journal: Journal) -> None:
        """Hours of work may hang on this, so a store that is away is waited for."""
        for pause in _COMMIT_PAUSES_SECONDS:
            try:
                return self._commit(result, journal)
            except (StoreError, OSError) as error:
                print(f"slipway: {error}; trying again in {pause} s", file=sys.stderr)
                time.sleep(pause)
        return self._commit(result, journal)

    def _commit(self, result: dict[str, Any], journal: Journal) -> None:
        written = self._workspace.written() if self._workspace else {}
        files = transfer_each(lambda name: self._keep(name, written[name]), list(written))
        finished = now_ms()
        record = {**result, "time": finished, "files": files, "journal": journal.close()}
        self._store.write_bytes(self._replica.result_index(finished), b"")
        self._store.write_record(self._replica.record("result"), record)
        journal.drop_chunks()

    def _keep(self, name: str, path: Path) -> dict[str, Any]:
        if not os.access(path, os.R_OK):
            path.chmod(0o600)
        blob = self._store.upload(path)
        self._store.write_bytes(self._replica.made_index(blob["sha256"]), b"")
        return {"name": name, **blob, "executable": bool(path.stat().st_mode & 0o100)}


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

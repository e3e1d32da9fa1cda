"""One attempt at one step: fetch what it needs, run its cells, commit what came of them."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from .child import Child, crash
from .journal import Journal, echo, now_ms
from .layout import Replica, cancel
from .library import Library, carried_library
from .secrets import mask_secrets
from .settings import apply_umask
from .store import STORE_FAILED, Store, StoreError, open_store, patiently
from .task import Task
from .usage.sampler import Sampler
from .work import Work, commit, read_order


def supervise(run: str, step: str, attempt: str, settings: dict[str, str], child: Child) -> int:
    child.take_signals()
    apply_umask(settings)
    try:
        return _Attempt(
            open_store(settings), Replica(run, step, attempt, "0"), settings, child
        ).run()
    except (StoreError, OSError) as error:
        return give_up(error, settings)
    finally:
        child.kill()


def give_up(error: Exception, settings: dict[str, str]) -> int:
    """Say why no result can be recorded, and return the exit status."""
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        # An empty file may still fit, and is then all that can tell the gateway why.
        with contextlib.suppress(OSError):
            Path(settings["SCRATCH"], "disk-full").touch()
    print(f"slipway: {error}", file=sys.stderr)
    return STORE_FAILED


def describe_start() -> dict[str, Any]:
    system = os.uname()
    place = {"host": system.nodename, "pid": os.getpid()}
    return {"time": now_ms(), **place, "python": sys.version.split()[0], "machine": system.machine}


class _Attempt:
    def __init__(
        self, store: Store, replica: Replica, settings: dict[str, str], child: Child
    ) -> None:
        self._store = store
        self._replica = replica
        self._settings = settings
        self._scratch = Path(settings["SCRATCH"]).resolve()
        self._child = child
        self._key: str | None = None
        self._library: Library | None = None
        self._cell: int | None = None
        self._done: dict[str, Any] | None = None
        self._is_in_cells = False
        self._sampler = Sampler(store, replica)

    def run(self) -> int:
        self._store.keep_watch(self._replica.run)
        if not self._claim():
            return 0
        child, work = self._child, None
        journal = Journal(self._store, self._replica, self._scratch / "journal")
        self._store.note, self._store.is_working = journal.note, lambda: self._is_in_cells
        try:
            work = self._prepare(journal)
        except (StoreError, OSError) as error:
            failure: dict[str, Any] | None = {"kind": "setup", "message": str(error)}
        else:
            self._is_in_cells = True
            status = child.run(work.description, lambda event: self._on_event(event, journal))
            self._is_in_cells = False
            failure = self._done["failure"] if self._done else crash(status, self._cell)
        self._sampler.stop()
        stopped = self._done["stopped"] if self._done else child.stop_requested
        if child.timed_out:
            stopped, failure = (
                False,
                {"kind": "timeout", "cell": self._cell, "seconds": child.timeout},
            )
        outcome = "stopped" if stopped else "failed" if failure else "succeeded"
        made = work.store_made(self._done) if work else {"files": []}
        result = {"outcome": outcome, "failure": failure, **made}
        self._sampler.finish()
        patiently(lambda: commit(self._store, self._replica, result, journal, self._key))
        if self._library and not stopped:
            self._library.share_compiled()
        shutil.rmtree(self._scratch, ignore_errors=True)
        return 0 if outcome == "succeeded" else 1

    def _claim(self) -> bool:
        """A repeated request may start an attempt twice; the first runner to record it has it."""
        key, me = self._replica.record("start"), describe_start()
        # The record may be this runner's own, from a write that only seemed to fail.
        return self._store.write_record(key, me) or me.items() <= self._store.read_json(key).items()

    def _prepare(self, journal: Journal) -> Work:
        store, replica = self._store, self._replica
        task = Task.read(store, replica)
        self._child.masks = mask_secrets(store, task, self._settings)
        self._library = carried_library(store, task.plan, self._scratch)
        if self._library:
            self._child.tell(str(self._library.path))
        # A cancel's signal is lost if it comes while Python is still starting.
        if store.exists(cancel(replica.run)):
            self._child.interrupt()
        order = read_order(store, replica, task)
        if order["note"]:
            journal.note(order["note"])
        self._key, self._child.timeout = task.step["key"], task.step["timeout"]
        self._sampler.start(task.is_in_pod(self._settings), task.gpus)
        return Work(store, task, order["inputs"], self._settings)

    def _on_event(self, event: dict[str, Any], journal: Journal) -> None:
        if event["type"] == "done":
            self._done = {**event, "stopped": self._child.stop_requested}
            return
        if event["type"] == "saving":
            self._is_in_cells = False
            self._child.stop_clock()
            return
        if event["type"] == "cell":
            if self._child.stop_requested:
                return
            self._cell = event["index"]
        journal.add(event)
        if self._settings.get("ECHO"):
            echo(event)

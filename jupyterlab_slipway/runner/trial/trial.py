"""Records a trial as a run, has its step done, and stands between that and Katib's collector."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import sys
from typing import Any
from urllib.parse import unquote

from .. import layout
from ..fork import STOP_SIGNALS, run_step
from ..journal import LISTENERS, now_ms
from ..pipeline.recording import read_template, record_run
from ..settings import apply_umask, read_settings
from ..store import STORE_FAILED, StoreError, open_store, patiently
from .collector import Collector
from .metric import MetricReader


def run_trial(template_hash: str, step_id: str, run_id: str, *assignments: str) -> int:
    """Each assignment is `name=value`, with the value as src/core/tuning/values.ts encodes it."""
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    # A shell's background job ignores interrupts, and those are what stops the cells.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    settings = read_settings()
    apply_umask(settings)
    collector = Collector()
    try:
        store = open_store(settings)
        template = patiently(lambda: read_template(store, template_hash))
        tuning = template["tuning"]
        values = {**template["parameters"], **dict(map(_decoded, assignments))}
        fields = {"parameters": values, "tuning": tuning["name"]}
        patiently(lambda: record_run(store, template, run_id, None, **fields))
    except (StoreError, OSError) as error:
        print(f"slipway: {error}", file=sys.stderr)
        return STORE_FAILED
    replica = layout.Replica(run_id, step_id, "1", "0")
    pid = os.fork()
    if not pid:
        return _perform(replica, settings, tuning["metric"], collector)
    return _attend(pid, run_id, settings, collector)


def _decoded(assignment: str) -> tuple[str, str]:
    name, _, token = assignment.partition("=")
    text = unquote(token)
    try:
        json.loads(text)
    except ValueError:
        return name, json.dumps(text)
    return name, text


def _perform(
    replica: layout.Replica, settings: dict[str, str], metric: str, collector: Collector
) -> int:
    reader, supervisor = MetricReader(metric, collector.reporter(metric)), os.getpid()
    LISTENERS.append(reader.add)
    status = run_step(*replica[:3])
    # The cells' process returns here too.
    if status or os.getpid() != supervisor or not collector.is_here or reader.finish():
        return status
    store, key = open_store(settings), replica.record("result")
    result: dict[str, Any] = patiently(lambda: store.read_json(key) if store.exists(key) else {})
    if result.get("outcome") != "succeeded":
        # Katib replaces a job that a cancel has deleted, but a run is done only once.
        print("slipway: the trial's run was stopped; its page has the log", file=sys.stderr)
        return 1
    if metric in result.get("metrics", {}):
        reader.report(result["metrics"][metric])
    else:
        print(f"slipway: {reader.explain_absence()}", file=sys.stderr)
    return status


def _attend(pid: int, run_id: str, settings: dict[str, str], collector: Collector) -> int:
    """Katib stops a trial early by a signal to one pod. A cancel takes that to the others."""
    store, cancel = open_store(settings), layout.cancel(run_id)
    is_over = False

    def pass_on(*_: Any) -> None:
        if is_over:
            return
        if collector.has_stopped_trial():
            with contextlib.suppress(StoreError, OSError):
                store.write_record(cancel, {"time": now_ms(), "early": True})
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)

    for number in STOP_SIGNALS:
        signal.signal(number, pass_on)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    is_over = True
    if not status:
        collector.let_catch_up()
        return 0
    with contextlib.suppress(StoreError, OSError):
        # A pod that failed would fail the trial before Katib has marked it as stopped.
        if store.exists(cancel) and store.read_json(cancel).get("early"):
            return 0
    return status if status > 0 else 128 - status

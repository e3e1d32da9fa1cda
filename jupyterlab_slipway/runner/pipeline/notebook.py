"""The executed notebook, from the journals. src/core/notebook/executed.ts is its twin."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator
from typing import Any

from ..store import transfer_each
from .progress import Progress, Record


def executed_notebook(progress: Progress) -> Record:
    """With the outputs of every step that has finished."""
    store, plan = progress.store, progress.plan
    results = [(at, r) for at in range(len(progress.steps)) if (r := progress.result(at))]

    def fetch(result: Record) -> bytes:
        journal = io.BytesIO()
        store.copy_verified(result["journal"], journal)
        return journal.getvalue()

    executed = _Executed(store.read_blob_json(plan["notebook"]))
    for (position, result), journal in zip(results, transfer_each(fetch, [r for _, r in results])):
        for event in _placed(plan, position, result, journal):
            executed.add(event)
    return executed.finish()


def _placed(plan: Record, position: int, result: Record, journal: bytes) -> Iterator[Record]:
    """A reused journal speaks of an earlier notebook, whose cells may have stood elsewhere."""
    prelude = plan["sharing"]["prelude"] if plan.get("sharing") else []
    now = [*prelude, *plan["steps"][position]["cells"]]
    every = [*prelude, *(index for step in plan["steps"] for index in step["cells"])]
    for event in map(json.loads, journal.splitlines()):
        if not result.get("reusedFrom") or event["type"] not in ("cell", "source"):
            yield event
        elif event["type"] == "cell":
            index = now[result["cells"].index(event["index"])]
            count = (
                sum(other <= index for other in every) if plan.get("sharing") else event["count"]
            )
            yield {**event, "index": index, "count": count}


class _Executed:
    def __init__(self, planned: Record) -> None:
        self._planned = planned
        self._cells = [dict(cell) for cell in planned["cells"]]
        self._outputs: list[Record] = []
        self._count = 0
        self._clears_before_next = False
        self._displays: dict[str, list[Record]] = {}
        self._ran: list[int] = []

    def finish(self) -> Record:
        return {**self._planned, "cells": self._cells}

    def add(self, event: Record) -> None:
        kind = event["type"]
        rich = {"data": event.get("data"), "metadata": event.get("metadata")}
        if kind == "cell":
            self._begin(event)
        elif kind == "source":
            self._cells[event["index"]]["source"] = event["source"]
        elif kind == "stream":
            self._append_text(event["name"], event["text"])
        elif kind == "result":
            self._append({"output_type": "execute_result", "execution_count": self._count, **rich})
        elif kind in ("display", "update"):
            self._display(event.get("displayId"), rich, is_new=kind == "display")
        elif kind == "error":
            names = {"ename": event["name"], "evalue": event["message"]}
            self._append({"output_type": "error", **names, "traceback": event["traceback"]})
        elif kind == "clear":
            self._clears_before_next = event["wait"]
            if not event["wait"]:
                self._outputs.clear()

    def _begin(self, event: Record) -> None:
        index = event["index"]
        # A cell that runs again begins a training's next round, which may not get as far.
        while index in self._ran:
            forgotten = self._ran.pop()
            self._cells[forgotten] = dict(self._planned["cells"][forgotten])
        self._ran.append(index)
        cell = self._cells[index]
        self._outputs = cell["outputs"] = []
        self._count = cell["execution_count"] = event["count"]
        self._clears_before_next = False
        cell["source"] = event.get("source") or cell["source"]

    def _display(self, name: str | None, rich: dict[str, Any], *, is_new: bool) -> None:
        shown = self._displays.setdefault(name, []) if name else []
        for output in shown:
            output.update(rich)
        if is_new:
            shown.append({"output_type": "display_data", **rich})
            self._append(shown[-1])

    def _append_text(self, name: str, text: str) -> None:
        last = self._outputs[-1] if self._outputs and not self._clears_before_next else {}
        if last.get("name") == name:
            last["text"] += text
        else:
            self._append({"output_type": "stream", "name": name, "text": text})

    def _append(self, output: Record) -> None:
        if self._clears_before_next:
            self._outputs.clear()
            self._clears_before_next = False
        self._outputs.append(output)

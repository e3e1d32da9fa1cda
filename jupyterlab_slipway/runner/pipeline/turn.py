"""One pod's turn at its step: reuse it or run it, until its result stands or it has failed."""

from __future__ import annotations

import sys
import time

from ..journal import now_ms
from .performer import Performer
from .progress import Progress, Record
from .reuse import find_reusable

# A failure may come of an earlier step's not being done yet. But that step may itself be waiting
# for what this pod holds, so the wait has an end.
_LONGEST_WAIT_SECONDS = 300


class TurnFailedError(Exception):
    """The task is to fail. The message is for its log."""


class Turn:
    def __init__(self, progress: Progress, position: int, performer: Performer) -> None:
        self._progress = progress
        self._position = position
        self._performer = performer
        self._step = progress.steps[position]

    def take(self, *, is_automatic_retry: bool) -> None:
        """A pod that a person asked for always tries; one of Argo's does so if a retry is left."""
        progress, position = self._progress, self._position
        has_tried = False
        while True:
            settled = self._survey()
            if self._has_exited(settled):
                return
            if progress.success(position) and settled != position:
                self._leave(settled)
                return
            if progress.verdict(position):
                return
            if progress.is_cancelled() or self._performer.was_stopped:
                raise TurnFailedError("the run was stopped; to go on, resume it in Slipway")
            why = progress.why_stale(position) if settled == position else None
            if why:
                note = f"The step {self._step['name']} runs again, in order: {why}."
                self._attempt(settled, 0, f"{note} Add an edge to spare it the first try.")
            elif self._may_retry() or not (
                has_tried or (is_automatic_retry and self._has_failed())
            ):
                self._begin(settled)
            elif not self._await_earlier(settled):
                raise TurnFailedError(self._explain_failure())
            has_tried = True

    def _survey(self) -> int:
        progress = self._progress
        progress.look()
        settled = progress.advance()
        verdict = progress.verdict(settled) if settled < len(progress.steps) else None
        if verdict and not verdict["succeeded"]:
            raise TurnFailedError(f"step {progress.steps[settled]['name']}: {verdict['reason']}")
        return settled

    def _has_exited(self, settled: int) -> bool:
        """Whether the code chose to end the run before this step."""
        result = self._progress.success(settled) if settled < self._position else None
        return bool(result and result.get("exited") and self._progress.verdict(settled))

    def _leave(self, settled: int) -> None:
        """Where earlier steps still run, whichever of them ends last judges this one."""
        if settled < self._position:
            self._progress.write(self._progress.current(self._position).attempt_record("left"), {})
            self._survey()

    def _has_failed(self) -> bool:
        """False for an attempt that only lost its pod."""
        progress, current = self._progress, self._progress.current(self._position)
        result = progress.result(self._position)
        if self._performer.is_relayed:
            return bool(result) or progress.has(current.attempt_record("end"))
        return bool(result and result["outcome"] == "failed")

    def _may_retry(self) -> bool:
        progress, position = self._progress, self._position
        order, result = progress.read(progress.current(position).order()), progress.result(position)
        # A value that could not travel will not do so on another try.
        is_final = ((result or {}).get("failure") or {}).get("kind") == "value"
        has_one_left = order is not None and order["retry"] < self._step["retries"]
        return has_one_left and self._has_failed() and not is_final

    def _begin(self, settled: int) -> None:
        progress, current = self._progress, self._progress.current(self._position)
        order = progress.read(current.order())
        is_over = progress.result(self._position) or progress.has(current.attempt_record("end"))
        if not order:
            self._attempt(settled, 0, None)
        elif self._performer.is_relayed and not is_over:
            self._performer.perform(current)  # Its job has outlived an earlier pod.
        else:
            retry, allowed = order["retry"] + 1, self._step["retries"]
            count = f"{retry} of {allowed}" if retry <= allowed else str(retry)
            note = f"The step {self._step['name']} failed; this is retry {count}."
            self._attempt(settled, retry, note)

    def _attempt(self, settled: int, retry: int, note: str | None) -> None:
        progress, position = self._progress, self._position
        inputs = [*progress.inputs(position, settled), *self._performer.carried]
        replica = progress.replica(position, progress.attempts(position) + 1)
        reused = None if retry else find_reusable(progress, position, inputs)
        certain = settled == position or not progress.plan.get("sharing")
        order = {"inputs": inputs, "certain": certain, "retry": retry, "note": note}
        progress.write(replica.order(), order)
        if not reused:
            self._performer.perform(replica)
            return
        reused["time"] = now_ms()
        if self._step.get("key"):
            progress.store.write_bytes(replica.reuse_index(self._step["key"], reused["time"]), b"")
        progress.write(replica.record("result"), reused)
        print(
            f"It is unchanged, so it takes the result of {reused['reusedFrom']}.", file=sys.stderr
        )

    def _await_earlier(self, settled: int) -> bool:
        """After a failure. Say whether the steps before it have now been settled."""
        progress, position = self._progress, self._position
        order, result = progress.read(progress.current(position).order()), progress.result(position)
        if (
            settled == position
            or not order
            or order["certain"]
            or not (result or {}).get("handover")
        ):
            return False
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while settled < position and not self._has_exited(settled):
            has_failed = progress.result(settled) and not progress.success(settled)
            is_stopped = progress.is_cancelled() or self._performer.was_stopped
            if has_failed or is_stopped or time.monotonic() > deadline:
                return False
            time.sleep(1)
            settled = self._survey()
        return True

    def _explain_failure(self) -> str:
        progress, current = self._progress, self._progress.current(self._position)
        failure: Record = (progress.result(self._position) or {}).get("failure") or {}
        end = progress.read(current.attempt_record("end")) or {}
        cause = failure.get("message") or end.get("reason") or failure.get("kind")
        name = f"{failure['name']}: " if failure.get("kind") == "exception" else ""
        return f"the step failed: {name}{cause or 'it left no result'}"

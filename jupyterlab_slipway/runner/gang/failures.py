"""Finds the rank that failed first.

A rank's own fault ends the round at once. One that a peer's going away could have caused only
raises an alarm: each node then reports a better cause, or answers that it has none. A node that
does neither is lost.
"""

from __future__ import annotations

import time

from .blame import is_loss, may_be_effect
from .members import only_serves
from .rank import Rank
from .rounds import Record, Round
from .seat import Seat

_SECONDS_TO_FIND_A_CAUSE = 8
_SECONDS_TO_ANSWER = 30


class Failures:
    def __init__(self, seat: Seat, round_: Round, ranks: list[Rank]) -> None:
        self._seat = seat
        self._round = round_
        self._ranks = ranks
        self._alarmed_at: float | None = None
        self._has_answered = False

    def judge(self) -> Record | None:
        """Return the round's end, if a failure brings it."""
        position = self._seat.member.position
        failed = sorted((r for r in self._ranks if r.failure), key=lambda rank: rank.failed_at)
        if failed and self._is_moot(position):
            return None
        reports = [{"member": position, "rank": r.number, "failure": r.failure} for r in failed]
        for rank, report in zip(failed, reports):
            if rank.failure and not may_be_effect(rank.failure):
                return self._close(report)
        alarm = self._round.write("alarm", reports[0]) if failed else self._round.read("alarm")
        for rank in failed:
            rank.may_exit.set()
        return self._call_roll(alarm) if alarm and not self._is_moot(alarm["member"]) else None

    def _is_moot(self, position: int) -> bool:
        """A server may well fail when its chief has gone."""
        seat = self._seat
        return only_serves(seat.gang, seat.members[position]) and self._round.has_mark("done", 0)

    def _call_roll(self, alarm: Record) -> Record | None:
        seat, round_ = self._seat, self._round
        self._alarmed_at = self._alarmed_at or time.monotonic()
        waited = time.monotonic() - self._alarmed_at
        if not self._has_answered:
            are_over = all(rank.failure or rank.done for rank in self._ranks)
            if not are_over and waited < _SECONDS_TO_FIND_A_CAUSE:
                return None
            round_.mark("answers", seat.member.position)
            self._has_answered = True
        answers = round_.marks("answers")
        silent = next((m for m in seat.members if str(m.position) not in answers), None)
        if not silent:
            return self._close(alarm)
        if seat.store.heard_for(self._alarmed_at) < _SECONDS_TO_ANSWER:
            return None
        blamed = {"member": silent.position, "rank": silent.ranks[0], "isGone": True}
        return round_.close(seat.member.position, "lost", **blamed)

    def _close(self, report: Record) -> Record:
        cause = "lost" if is_loss(report["failure"]) else "failed"
        blamed = {field: report[field] for field in ("member", "rank", "failure")}
        return self._round.close(self._seat.member.position, cause, **blamed)

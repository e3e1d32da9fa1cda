"""Finds out when all ranks have succeeded, and ends those that never would by themselves."""

from __future__ import annotations

import time

from .checkpoints.keeper import Checkpoints
from .members import only_serves
from .notes import Reminder, listed
from .rank import Rank
from .rounds import Round
from .seat import Seat

_SERVERS_GRACE_SECONDS = 3
_EVALUATORS_SILENCE_SECONDS = 30
_EVALUATORS_GRACE_SECONDS = 600
_SECONDS_BEFORE_NAMING_STRAGGLERS = 15
_SECONDS_BETWEEN_LOOKS = 10


class Finish:
    def __init__(
        self, seat: Seat, round_: Round, ranks: list[Rank], checkpoints: Checkpoints
    ) -> None:
        self._seat = seat
        self._round = round_
        self._ranks = ranks
        self._checkpoints = checkpoints
        self._serves = only_serves(seat.gang, seat.member)
        self._marked: set[int] = set()
        self._chief_ended_at: float | None = None
        self._looked_at = time.monotonic()
        self._straggling = Reminder(_SECONDS_BEFORE_NAMING_STRAGGLERS)

    def is_reached(self) -> bool:
        """Only the first node ever finds so."""
        is_dismissed = self._is_dismissed()
        done = [rank for rank in self._ranks if rank.has_succeeded or is_dismissed]
        is_wanted_elsewhere = not self._seat.leads or self._seat.gang["evaluator"]
        for rank in (rank for rank in done if rank.number not in self._marked):
            if len(done) == len(self._ranks) and is_wanted_elsewhere:
                self._checkpoints.store_last()
            self._round.mark("done", rank.number)
            self._marked.add(rank.number)
            # PyTorch's other ranks may still need the key-value store that rank 0 holds.
            if rank.number or self._seat.gang["framework"] != "pytorch":
                rank.stop(grace=1)
        return self._seat.leads and self._are_all_done()

    def _are_all_done(self) -> bool:
        seat = self._seat
        if not self._marked and time.monotonic() - self._looked_at < _SECONDS_BETWEEN_LOOKS:
            return False
        self._looked_at, done = time.monotonic(), self._round.marks("done")
        behind = [m for m in seat.members if any(str(rank) not in done for rank in m.ranks)]
        if not behind:
            self._ranks[0].may_exit.set()
            return True
        trainers = [m for m in seat.members if m.role != "evaluator"]
        awaited = [rank for m in trainers if not only_serves(seat.gang, m) for rank in m.ranks]
        busy = [rank for rank in awaited if str(rank) not in done]
        if 0 < len(busy) < len(awaited) and self._straggling.is_due():
            subject = f"Rank {busy[0]} is" if len(busy) == 1 else f"Ranks {listed(busy)} are"
            seat.note(
                f"{subject} still running, though the others have finished. A rank that waits in a"
                " collective call that the others skipped will never end; then cancel the run."
            )
        return False

    def _is_dismissed(self) -> bool:
        """Whether this is a server or the evaluator, and has had its time since the chief ended."""
        if self._marked or not (self._serves or self._seat.member.role == "evaluator"):
            return False
        now, [rank] = time.monotonic(), self._ranks
        if not self._chief_ended_at:
            self._chief_ended_at = now if self._round.has_mark("done", 0) else None
            return False
        waited = now - self._chief_ended_at
        silence = min(waited, now - rank.last_heard)
        if self._serves:
            is_over = waited > _SERVERS_GRACE_SECONDS and (rank.cell is not None or rank.failure)
        else:
            is_over = silence > _EVALUATORS_SILENCE_SECONDS or waited > _EVALUATORS_GRACE_SECONDS
        if is_over and not rank.done:
            self._seat.journals[rank.number].note("The chief has finished, so this rank is ended.")
        return bool(is_over)

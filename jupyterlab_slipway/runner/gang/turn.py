"""A node's part in one round: meet the others, run its ranks, and notice the end."""

from __future__ import annotations

import shutil
import time
from collections.abc import Callable

from ..child import SECONDS_TO_EXIT
from ..library import Library, carried_library
from ..store import StoreError, patiently
from ..supervisor import describe_start
from ..work import Work
from .addresses import hosts_of
from .checkpoints.keeper import Checkpoints
from .failures import Failures
from .finish import Finish
from .notes import Reminder, listed
from .processes import kill_descendants
from .rank import Rank
from .rounds import Record, Round, poll_pause
from .seat import Seat
from .variables import rank_variables

_SECONDS_TO_STOP_AFTER_FAILURE = 2
_SECONDS_TO_STOP = 5
_SECONDS_BEFORE_NAMING_ABSENTEES = 15
# The first node is given the time to report a limit, with its own cell.
_SECONDS_BEHIND_THE_LEADER = 3
# On a burst target, where nobody may be there to end a job that holds only some of its GPUs.
_LONGEST_WAIT_FOR_MEMBERS_SECONDS = 1800


class Turn:
    def __init__(self, seat: Seat, round_: Round) -> None:
        self.library: Library | None = None
        self._seat = seat
        self._round = round_
        self._position = seat.member.position
        self._ranks: list[Rank] = []
        self._work: Work | None = None
        self._checkpoints = Checkpoints(seat, round_.number, self._ranks)
        self._absence = Reminder(_SECONDS_BEFORE_NAMING_ABSENTEES)
        self._failures = Failures(seat, round_, self._ranks)
        self._finish = Finish(seat, round_, self._ranks, self._checkpoints)
        self._joined_at = time.monotonic()
        self._has_all_members = False
        seat.store.is_working = self._is_working

    def run(self) -> Record:
        """Return the round's end. The ranks may still be running."""
        # A cancel's signal is lost if it comes while Python is still starting.
        if self._seat.is_cancelled():
            return self._round.close(self._position, "cancelled")
        try:
            self._prepare()
            end = self._until(self._has_started, self._judge_absence)
            if end:
                return end
            self._begin()
        except (StoreError, OSError) as error:
            failure = {"kind": "setup", "message": str(error)}
            rank = self._seat.member.ranks[0]
            if self._seat.must_stop and self._seat.is_cancelled():
                return self._round.close(self._position, "cancelled")
            return self._round.close(self._position, "failed", rank=rank, failure=failure)
        return self._until(self._finish.is_reached, self._failures.judge) or self._succeed()

    def stop(self, end: Record) -> None:
        """End the ranks, and store the checkpoints."""
        cause, ranks = end["cause"], self._ranks
        self._checkpoints.before_stop()
        grace = _SECONDS_TO_STOP_AFTER_FAILURE if end["failure"] else _SECONDS_TO_STOP
        for rank in ranks:
            rank.stop(grace)
        if cause in ("failed", "cancelled"):
            for rank in ranks:
                while rank.has_left_cells and not (rank.done or rank.has_ended_within(0.05)):
                    pass  # it is storing its outputs
        self._close_ranks(SECONDS_TO_EXIT if cause == "succeeded" else grace)
        self._checkpoints.store_last()

    def store_made(self) -> Record:
        """The fields of rank 0's result."""
        return self._work.store_made(self._ranks[0].done) if self._work else {"files": []}

    def _close_ranks(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        for rank in self._ranks:
            rank.has_ended_within(max(deadline - time.monotonic(), 0))
        for rank in self._ranks:
            rank.close()
        kill_descendants()

    def _prepare(self) -> None:
        seat = self._seat
        # First, so that they import IPython while the files are fetched and the others arrive.
        for number, journal in seat.journals.items():
            self._ranks.append(Rank(number, journal, seat.settings, seat.processes, seat.wake))
            self._ranks[-1].masks = seat.store.masks
        self.library = carried_library(seat.store, seat.task.plan, seat.scratch)
        for rank in self._ranks if self.library else ():
            rank.tell(self.library and str(self.library.path))
        shutil.rmtree(seat.scratch / "work", ignore_errors=True)
        self._work = Work(seat.store, seat.task, seat.order["inputs"], seat.settings)

    def _has_started(self) -> bool:
        seat, round_ = self._seat, self._round
        if not seat.leads:
            return bool(round_.read("start"))
        if absent := self._absentees():
            if self._absence.is_due():
                seat.note(f"Waiting for {listed(absent)} to start.")
            return False
        places = round_.read_all(f"members/{member.position}" for member in seat.members)
        # After a restart, some node's resolver may still know a name's old address.
        hosts = hosts_of(places, trusts_dns=round_.number == 1)
        self._checkpoints.choose()
        peers = [[host, place["port"]] for host, place in zip(hosts, places)]
        round_.write("start", {"peers": peers, "restarts": round_.before["restarts"]})
        return True

    def _absentees(self) -> list[str]:
        present = self._round.marks("members")
        return [member.name for member in self._seat.members if str(member.position) not in present]

    def _judge_absence(self) -> Record | None:
        seat, limit = self._seat, _LONGEST_WAIT_FOR_MEMBERS_SECONDS
        is_overdue = time.monotonic() - self._joined_at > limit
        if not (seat.settings.get("BURST") and is_overdue) or self._has_all_members:
            return None
        absent = self._absentees()
        self._has_all_members = not absent
        if not absent or seat.store.heard_for(self._joined_at) < 0:
            return None
        message = (
            f"{listed(absent)} did not start within {limit // 60} minutes; ask for fewer nodes, or"
            " choose a target that has room for all of them"
        )
        failure = {"kind": "setup", "message": message}
        return self._round.close(self._position, "failed", failure=failure, isUnmet=True)

    def _is_working(self) -> bool:
        """Whether cells are running whose result can still count."""
        ranks, limit = self._ranks, self._seat.task.step["timeout"]
        if any(rank.failure for rank in ranks):
            return False
        is_in_time = not limit or self._round.spent(self._position)["ran"] < limit
        return is_in_time and any(rank.is_in_cells for rank in ranks)

    def _begin(self) -> None:
        seat, start, work = self._seat, self._round.read("start"), self._work
        assert start and work
        self._checkpoints.restore(work.folder)
        for rank in self._ranks:
            self._record_start(rank.number)
            own = rank_variables(seat.gang, seat.member, rank.number, start, seat.attempt.run)
            variables = {**seat.machine_share, **own}
            rank.begin({**work.description, "rank": rank.number, "rankVariables": variables})

    def _record_start(self, rank: int) -> None:
        store, key = self._seat.store, self._seat.replica(rank).record("start")
        patiently(lambda: store.exists(key) or store.write_record(key, describe_start()))

    def _until(
        self, is_over: Callable[[], bool], judge: Callable[[], Record | None] = lambda: None
    ) -> Record | None:
        """Return the round's end, if that comes first."""
        seat, began = self._seat, time.monotonic()
        while not (end := self._round.read("end") or self._stop() or judge() or self._limit()):
            if is_over():
                return None
            seat.pause(poll_pause(time.monotonic() - began, len(seat.members)))
        return end

    def _stop(self) -> Record | None:
        if not self._seat.must_stop:
            return None
        cause = "cancelled" if self._seat.is_cancelled() else "interrupted"
        return self._round.close(self._position, cause)

    def _limit(self) -> Record | None:
        seat, spent = self._seat, self._round.spent(self._position)
        busy = [rank for rank in self._ranks if not rank.has_left_cells]
        limits = {"ran": seat.task.step["timeout"], "lasted": seat.gang["deadline"]}
        for clock, seconds in limits.items() if busy else ():
            if seconds and spent[clock] > seconds + (not seat.leads) * _SECONDS_BEHIND_THE_LEADER:
                failure = {"kind": "timeout", "cell": busy[0].cell, "seconds": seconds}
                failure["isDeadline"] = clock == "lasted"
                return self._round.close(self._position, "failed", failure=failure)
        return None

    def _succeed(self) -> Record:
        """The end holds what rank 0 made, so that losing its node now loses nothing."""
        self._close_ranks(SECONDS_TO_EXIT)
        self._checkpoints.gather()
        made = self.store_made()
        blob = patiently(lambda: self._seat.store.upload_json(made))
        return self._round.close(self._position, "succeeded", made=blob)

"""One node of a training, which is one pod: it takes part in round after round until one is final.

Any node may be killed and replaced at any moment. All that a replacement needs is in the store.
"""

from __future__ import annotations

import functools
import itertools
import shutil
import signal
from typing import Any

from ..journal import echo
from ..layout import Replica
from ..settings import apply_umask
from ..store import StoreError, open_store, patiently
from ..supervisor import describe_start, give_up
from ..work import commit
from .addresses import own_place
from .checkpoints.keeper import drop_checkpoints
from .notes import describe_stop
from .rounds import Record, Round, is_final
from .seat import Seat
from .turn import Turn

INTERRUPTED = 128 + signal.SIGTERM
_OUTCOMES = {"succeeded": "succeeded", "failed": "failed", "cancelled": "stopped"}


def run_node(run: str, step: str, attempt: str, settings: dict[str, str]) -> int:
    apply_umask(settings)
    try:
        store = open_store(settings)
        store.keep_watch(run)
        seat = Seat(store, Replica(run, step, attempt, "0"), settings)
        status = _Node(seat).run()
        seat.sampler.finish()
        return status
    except (StoreError, OSError) as error:
        return give_up(error, settings)


class _Node:
    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._position = seat.member.position
        self._inherited: Round | None = None
        """The last round of an earlier process for this member, until that is settled."""

    def run(self) -> int:
        seat, end = self._seat, None
        for number in itertools.count(1):
            round_ = Round(seat.store, seat.attempt, seat.gang, number, end)
            end = round_.read("end")
            if round_.read(f"members/{self._position}") or (not end and not self._join(round_)):
                if seat.journals:
                    return INTERRUPTED  # it was taken for lost, and another has its place
                end, self._inherited = end or self._report_predecessor(round_), round_
            elif not end:
                end, status = self._take_part(round_)
                if status is not None:
                    return status
            if is_final(end):
                return self._conclude_late(round_, end)
        raise AssertionError

    def _join(self, round_: Round) -> bool:
        seat = self._seat
        self._await_predecessor()
        place = own_place(seat.member, len(seat.members), seat.settings)
        me = {**describe_start(), **place, "token": seat.token}
        return bool(round_.write(f"members/{self._position}", me)["token"] == seat.token)

    def _report_predecessor(self, round_: Round) -> Record:
        # A pod that is deleted is replaced at once, and may yet have to hear of it.
        if self._seat.settings["KIND"] != "local":
            self._seat.pause(2)
        blamed = {"rank": self._seat.member.ranks[0], "isGone": True, "isReplaced": True}
        return round_.close(self._position, "lost", **blamed)

    def _await_predecessor(self) -> None:
        """It may still be storing its journal and checkpoints."""
        end = self._inherited and self._inherited.read("end")
        if self._inherited and end and not _is_gone(end, self._position):
            self._inherited.await_leaving([self._position])

    def _open_journals(self) -> None:
        seat, inherited, self._inherited = self._seat, self._inherited, None
        seat.open_journals()
        end = inherited and inherited.read("end")
        # A predecessor that left in good order has said so itself.
        was_said = inherited and inherited.has_mark("leaving", f"{self._position}.left")
        if end and not is_final(end) and not was_said:
            seat.note(describe_stop(end, seat.members, seat.gang["restarts"]))

    def _take_part(self, round_: Round) -> tuple[Record, int | None]:
        """Return the round's end, and this process's exit status unless it goes on."""
        seat = self._seat
        self._open_journals()
        if round_.number == 1 and seat.order["note"]:
            seat.note(seat.order["note"])
        turn, status = Turn(seat, round_), None
        seat.start_sampling()
        end = turn.run()
        with round_.leaving(self._position):
            turn.stop(end)
            if end.get("isReplaced") and end["member"] == self._position:
                return end, INTERRUPTED
            if is_final(end):
                status = self._conclude(round_, end, turn)
            else:
                if round_.read("start"):
                    seat.note(describe_stop(end, seat.members, seat.gang["restarts"]))
                if seat.must_stop and not seat.is_cancelled():
                    for journal in seat.journals.values():
                        patiently(journal.set_aside)
                    status = INTERRUPTED
        if status == 1 and not seat.leads and round_.read("members/0"):
            # A failed pod may fail the job, which must not look over before there is a result.
            round_.await_leaving([0], lambda: seat.has_result(0))
        return end, status

    def _conclude_late(self, round_: Round, end: Record) -> int:
        """For a node that comes after the end, or whose predecessor left without its results."""
        seat = self._seat
        if not seat.has_result(0):
            self._await_predecessor()
        if seat.has_result(0) or seat.has_result(seat.member.ranks[-1]):
            return _exit_status(end)
        self._open_journals()
        with round_.leaving(self._position):
            return self._conclude(round_, end, None)

    def _conclude(self, round_: Round, end: Record, turn: Turn | None) -> int:
        seat = self._seat
        seat.sampler.stop()
        for rank in filter(None, seat.member.ranks):
            is_cause = end["rank"] == rank
            outcome = "stopped" if end["cause"] == "failed" and not is_cause else None
            failure = end["failure"] if is_cause else None
            self._commit(rank, outcome or _OUTCOMES[end["cause"]], failure=failure, files=[])
        if end.get("isUnmet") and end["member"] == self._position and not round_.read("members/0"):
            self._conclude_for_absent_leader(round_, end)
        if seat.leads:
            self._conclude_for_all(round_, end, turn)
            if turn and turn.library and end["cause"] != "cancelled":
                turn.library.share_compiled()
        shutil.rmtree(seat.scratch, ignore_errors=True)
        return _exit_status(end)

    def _conclude_for_all(self, round_: Round, end: Record, turn: Turn | None) -> None:
        seat, failure = self._seat, end["failure"]
        if end.get("made"):
            made = patiently(lambda: seat.store.read_blob_json(end["made"]))
        else:
            made = turn.store_made() if turn else {"files": []}
        if end["rank"] and failure["kind"] == "exception":
            seat.note(f"Rank {end['rank']} failed first:")
            error = {field: failure[field] for field in ("name", "message", "traceback")}
            seat.journals[0].add({"type": "error", **error})
            if seat.settings.get("ECHO"):
                echo({"type": "error", **error})
        others = (int(position) for position in round_.marks("members") if position != "0")
        round_.await_leaving(position for position in others if not _is_gone(end, position))
        failed_rank = end["rank"] if sum(len(m.ranks) for m in seat.members) > 1 else None
        self._commit(0, _OUTCOMES[end["cause"]], failure=failure, failedRank=failed_rank, **made)
        if end["cause"] == "succeeded":
            drop_checkpoints(seat)

    def _conclude_for_absent_leader(self, round_: Round, end: Record) -> None:
        seat = self._seat
        round_.await_leaving({*map(int, round_.marks("members"))} - {self._position})
        seat.journals[0] = seat.open_journal(0)
        self._commit(0, "failed", failure=end["failure"], failedRank=None, files=[])

    def _commit(self, rank: int, outcome: str, **fields: Any) -> None:
        seat = self._seat
        result, key = {"outcome": outcome, **fields}, seat.task.step["key"]
        seat.sampler.finish()
        patiently(
            functools.partial(
                commit, seat.store, seat.replica(rank), result, seat.journals[rank], key
            )
        )


def _is_gone(end: Record, position: int) -> bool:
    return bool(end.get("isGone")) and end["member"] == position


def _exit_status(end: Record) -> int:
    return 0 if end["cause"] == "succeeded" else 1

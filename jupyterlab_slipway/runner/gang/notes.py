"""What rank 0's log says of a training's course."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import Any

from .members import Member

_MOST_LISTED = 8


def listed(items: Iterable[object]) -> str:
    names = list(map(str, items))
    if len(names) > _MOST_LISTED:
        names[_MOST_LISTED - 1 :] = [f"{len(names) - _MOST_LISTED + 1} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def describe_stop(end: dict[str, Any], members: list[Member], allowed: int) -> str:
    """For a round that another follows."""
    name = members[end["member"]].name
    if end["cause"] == "interrupted":
        return f"The node {name} was told to stop; all ranks start again when it is back."
    what = (
        f"Rank {end['rank']} was killed by {end['failure']['signal']}"
        if end["failure"]
        else f"The node {name} was lost"
    )
    return f"{what}; all ranks start again (restart {end['restarts']} of {allowed})."


class Reminder:
    """Says when to speak of a wait: after a while, and then more and more rarely."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._began: float | None = None

    def is_due(self) -> bool:
        """The wait begins with the first call."""
        self._began = self._began or time.monotonic()
        is_due = time.monotonic() - self._began > self._seconds
        self._seconds *= 4 if is_due else 1
        return is_due

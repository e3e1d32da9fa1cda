"""The pods of a training. src/core/training/members.ts numbers them alike."""

from __future__ import annotations

import json
import os
from typing import Any, NamedTuple


class Member(NamedTuple):
    position: int
    role: str
    number: int
    """Among those of its role."""
    ranks: range

    @property
    def name(self) -> str:
        return f"{self.role}-{self.number}"


def members_of(gang: dict[str, Any]) -> list[Member]:
    is_torch = gang["framework"] == "pytorch"
    leads = int(is_torch or gang["chief"])
    counts = {
        "master" if is_torch else "chief": leads,
        "worker": gang["nodes"] - leads,
        "ps": gang["parameterServers"],
        "evaluator": int(gang["evaluator"]),
    }
    each = 1 if gang["spawns"] else gang["processes"]
    places = [(role, number) for role, count in counts.items() for number in range(count)]
    return [
        Member(position, role, number, range(position * each, (position + 1) * each))
        for position, (role, number) in enumerate(places)
    ]


def only_serves(gang: dict[str, Any], member: Member) -> bool:
    """Whether it waits in `server.join()` for the chief's orders, and so never ends by itself."""
    return bool(gang["parameterServers"]) and member.role in ("worker", "ps")


def own_member(members: list[Member], settings: dict[str, str]) -> Member:
    """As whoever created this pod numbered it."""
    kind, given = settings["KIND"], os.environ
    if len(members) == 1:
        return members[0]
    try:
        if kind == "tfjob":
            task = json.loads(given["TF_CONFIG"])["task"]
            return {member.name: member for member in members}[f"{task['type']}-{task['index']}"]
        if kind == "local":
            return members[int(settings["MEMBER"])]
        if kind == "pytorchjob":
            return members[int(given["RANK"])]
        return members[int(given.get("JOB_COMPLETION_INDEX") or given["PET_NODE_RANK"])]
    except (LookupError, TypeError, ValueError) as error:
        raise SystemExit(
            f"slipway: the {kind} did not say which of its {len(members)} pods this is ({error!r});"
            " remove RANK, TF_CONFIG and JOB_COMPLETION_INDEX from the step's variables"
        ) from None

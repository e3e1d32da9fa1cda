"""What the browser calls in the kernel. src/contract/cells.ts has the questions and answers."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from .arrival import Arrival
from .away import cause_of
from .departure import Departure
from .kernel import Meeting, RefusalError

_MOST_REMEMBERED = 16
_departures: dict[str, Departure] = {}


class _Answer:
    """The kernel sends an expression's value as its `repr`."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._text = json.dumps(fields)

    def __repr__(self) -> str:
        return self._text


def answer(text: str) -> _Answer:
    question = json.loads(text)
    try:
        return _Answer(_answer(question))
    except RefusalError as error:
        message = str(error)
    except KeyboardInterrupt:
        message = "The kernel was interrupted while it moved the variables; try again."
    except Exception as error:
        message = f"The kernel could not move the variables ({cause_of(error)}); try again."
    return _Answer({"kind": "refused", "message": message})


def _answer(question: dict[str, Any]) -> dict[str, Any]:
    shell = get_ipython()
    meeting = Meeting(Path(question["folder"]))
    if question["kind"] == "forget":
        _departures.pop(meeting.root.name, None)
        return {"kind": "forgotten"}
    request = meeting.read_json("request.json")
    if hidden := request.get("hidden"):
        from ..secrets.masks import find_masks, held_here

        meeting.masks = find_masks(*held_here(hidden))
    if question["kind"] == "leave":
        leaving = Departure(shell, meeting)
        packed = leaving.leave()
        _departures[meeting.root.name] = leaving
        if len(_departures) > _MOST_REMEMBERED:
            del _departures[next(iter(_departures))]
        return packed

    request.update({key: meeting.read_blob_json(request[key]) for key in ("start", "end")})
    departure = _departures.get(request["start"]["departure"])
    if not departure and not request["hasInputs"]:
        return {"kind": "lacks-inputs"}
    arrival = Arrival(shell, meeting, request, departure)
    decided = {*question["keep"], *question["replace"]}
    if conflicts := [each for each in arrival.conflicts() if each["name"] not in decided]:
        return {"kind": "conflicts", "conflicts": conflicts}
    arrived = arrival.take(question["keep"])
    _departures.pop(request["start"]["departure"], None)
    return arrived

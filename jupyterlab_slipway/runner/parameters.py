"""Writes a run's parameter values over the defaults in the parameters cell.

Replacing the default in place, rather than adding a cell after it, lets values that the same
cell derives from a parameter follow it.
"""

from __future__ import annotations

import json
from typing import Any


def apply_parameters(
    cells: list[dict[str, Any]], parameters: list[dict[str, Any]], values: dict[str, str]
) -> dict[int, str]:
    """Return the new source of each cell that changes. `values` holds JSON texts."""
    edits = [
        (place, _literal(values[parameter["name"]], parameter["type"]))
        for parameter in parameters
        if parameter["name"] in values
        for place in parameter["places"]
    ]
    sources: dict[int, str] = {}
    for place, literal in sorted(edits, key=lambda edit: -edit[0]["start"]):
        source = sources.get(place["cell"], cells[place["cell"]]["source"])
        # Later lines keep their numbers, for tracebacks.
        breaks = "\n" * source.count("\n", place["start"], place["end"])
        replacement = f"({literal}{breaks})" if breaks else literal
        sources[place["cell"]] = source[: place["start"]] + replacement + source[place["end"] :]
    return sources


def _literal(text: str, kind: str) -> str:
    value = json.loads(text)
    if value is not None and kind == "float":
        value = float(value)
    if value is not None and kind == "tuple":
        value = tuple(value)
    return repr(value)

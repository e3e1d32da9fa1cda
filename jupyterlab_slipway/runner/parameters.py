"""Writes a run's parameter values over the defaults in the parameters cell.

Replacing the default in place, rather than adding a cell after it, lets values that the same
cell derives from a parameter follow it.
"""

from __future__ import annotations

import ast
import json
import re
from typing import Any

# For a default that says less than its annotation does.
_BLANKS = {"float": 0.0, "tuple": ()}


def apply_parameters(
    cells: list[dict[str, Any]], parameters: list[dict[str, Any]], values: dict[str, str]
) -> dict[int, str]:
    """Return the new source of each cell that changes. `values` holds JSON texts."""
    edits = [
        (place, json.loads(values[parameter["name"]]), parameter["type"])
        for parameter in parameters
        if parameter["name"] in values
        for place in parameter["places"]
    ]
    sources: dict[int, str] = {}
    for place, value, kind in sorted(edits, key=lambda edit: -edit[0]["start"]):
        source = sources.get(place["cell"], cells[place["cell"]]["source"])
        default = ast.literal_eval(f"({source[place['start'] : place['end']]})")
        literal = repr(
            _shaped_like(
                value, _BLANKS.get(kind) if default is None or kind == "float" else default
            )
        )
        # Later lines keep their numbers, for tracebacks.
        breaks = "\n" * source.count("\n", place["start"], place["end"])
        replacement = f"({literal}{breaks})" if breaks else literal
        sources[place["cell"]] = source[: place["start"]] + replacement + source[place["end"] :]
    return sources


def _shaped_like(value: Any, default: Any) -> Any:
    """Give back what JSON cannot say: tuples, whole floats, and keys that are not text."""
    if isinstance(value, list) and isinstance(default, (list, tuple)):
        models = [*default, *[default[-1] if default else None] * len(value)]
        return type(default)(map(_shaped_like, value, models))
    if isinstance(value, dict) and isinstance(default, dict) and default:
        keys = dict(zip(json.loads(json.dumps(default)), default))
        numbered = all(type(key) is int for key in default)
        shaped = {}
        for text, item in value.items():
            key = keys.get(
                text, int(text) if numbered and re.fullmatch(r"-?[0-9]+", text) else text
            )
            shaped[key] = _shaped_like(item, default.get(key))
        return shaped
    return float(value) if type(value) is int and isinstance(default, float) else value

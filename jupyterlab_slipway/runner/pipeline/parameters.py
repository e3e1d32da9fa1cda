"""Turns the values that Pipelines hands over into a run's. src/core/pipelines made them."""

from __future__ import annotations

import contextlib
import json
import re
from typing import Any

_ESCAPE = re.compile("\u2060([\u2060\ufe69]?)")
_WORDS = {"None": None, "True": True, "False": False}
_KINDS: dict[str, tuple[str, tuple[type, ...]]] = {
    "bool": ("a truth value", (bool,)),
    "int": ("a whole number", (int,)),
    "float": ("a number", (int, float)),
    "str": ("text", (str,)),
    "list": ("a list", (list,)),
    "tuple": ("a list", (list,)),
    "dict": ("a dict", (dict,)),
}
_LONGEST_SHOWN = 60


class ParameterError(Exception):
    """The task was given what the step cannot take. The message is for its log."""


def run_values(
    template: dict[str, Any], parameters: list[dict[str, Any]], given: dict[str, Any]
) -> dict[str, str]:
    """A value that is as it was sent keeps its own text: Pipelines' numbers are all doubles."""
    values = dict(template["parameters"])
    for parameter in parameters:
        name = parameter["name"]
        if name in given and json.dumps(given[name], sort_keys=True) != json.dumps(
            template["sent"].get(name), sort_keys=True
        ):
            values[name] = json.dumps(_as_declared(_unescaped(given[name]), parameter))
    if choices := template.get("choices"):
        source = choices["parameters"]
        values.update(_overrides(source, _unescaped(given.get(source) or {}), parameters))
    return values


def chosen_target(template: dict[str, Any], given: dict[str, Any]) -> str | None:
    """None where the task has no such input."""
    choices = template.get("choices")
    name = choices and given.get(choices["target"])
    return None if name is None else str(_unescaped(name)).strip()


def _overrides(source: str, given: Any, parameters: list[dict[str, Any]]) -> dict[str, str]:
    if not isinstance(given, dict):
        raise ParameterError(f"{source} is {_shown(given)}; give it a dict of parameters by name")
    declared = {parameter["name"]: parameter for parameter in parameters}
    values = {}
    for name, value in given.items():
        if name not in declared:
            fix = f"use {', '.join(declared)}" if declared else "it has none, so leave that out"
            raise ParameterError(
                f"{source} names {_shown(name)}, which is no parameter of the step; {fix}"
            )
        values[name] = json.dumps(_checked(source, value, declared[name]))
    return values


def _checked(source: str, given: Any, parameter: dict[str, Any]) -> Any:
    """Pipelines checks no value inside a dict, and makes text of one that it fills in there."""
    kind, is_optional = parameter["type"], parameter["default"] == "null"
    value = _as_declared(given if kind in ("str", "any") else _parsed(given), parameter)
    if kind == "any" or (is_optional and value is None) or type(value) in _KINDS[kind][1]:
        return value
    raise ParameterError(
        f"{source} sets {parameter['name']} to {_shown(given)}; give it {_KINDS[kind][0]}"
    )


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."


def _parsed(value: Any) -> Any:
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            return _WORDS[value] if value in _WORDS else json.loads(value, parse_constant=_refuse)
    return value


def _refuse(word: str) -> None:
    """`nan` and `inf` are no literals, and could not stand in the parameters cell."""
    raise ValueError(word)


def _as_declared(value: Any, parameter: dict[str, Any]) -> Any:
    kind = parameter["type"]
    if kind == "any" or parameter["default"] == "null":
        if value in ("None", "null"):
            return None
        if kind != "str":
            value = _parsed(value)
    return (
        int(value) if kind == "int" and isinstance(value, float) and value.is_integer() else value
    )


def _unescaped(value: Any) -> Any:
    if isinstance(value, list):
        return [_unescaped(item) for item in value]
    if isinstance(value, dict):
        return {_unescaped(key): _unescaped(item) for key, item in value.items()}
    if isinstance(value, str):
        return _ESCAPE.sub(lambda found: found[1].replace("\ufe69", "$"), value)
    return value

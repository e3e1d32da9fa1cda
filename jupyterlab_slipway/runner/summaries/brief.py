"""A short text for any value, made without running its class's own code."""

from __future__ import annotations

import enum
import inspect
import itertools
import types
from collections import deque
from collections.abc import Iterable
from typing import Any

from ..values.reduction import names_of

_PLAIN_MODULES = ("datetime", "decimal", "fractions", "pathlib", "uuid", "zoneinfo")
_PLAIN_TYPES = (bool, float, complex, range, type(None))
_PLAIN_CLASSES = {"numpy.generic", "numpy.dtype", "torch.dtype", "torch.device"}
_BRACKETS: dict[Any, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", deque: "[]"}
_DEEPEST = 5
_LONGEST_INTEGER_BITS = 4096


def shortened(text: str, longest: int) -> str:
    """A lone surrogate, as in the name of a file, is not text that JSON can carry."""
    text = text if len(text) <= longest else text[:longest] + "…"
    return text.encode(errors="backslashreplace").decode()


def attributes(value: Any) -> dict[str, Any]:
    """Its `__dict__`, past any `__getattr__` of a lazy object."""
    try:
        found = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return found if isinstance(found, dict) else {}


def _defaults(cls: type[Any]) -> dict[str, Any] | None:
    """Those of its constructor's parameters. None if that takes any keyword."""
    parameters = inspect.signature(cls.__init__).parameters.values()
    is_open = any(it.kind is it.VAR_KEYWORD for it in parameters)
    return None if is_open else {it.name: it.default for it in parameters}


def _is_same(value: Any, default: Any) -> bool:
    is_comparable = type(value) is type(default) and type(value) in (str, int, float)
    return value is default or (is_comparable and value == default)


def settings(value: Any) -> dict[str, Any]:
    """Its public attributes. Of an estimator, those that it was given."""
    is_estimator = "sklearn.BaseEstimator" in names_of(type(value))
    taken = _defaults(type(value)) if is_estimator else None
    return {
        name: item
        for name, item in itertools.islice(attributes(value).items(), 200)
        if type(name) is str and name == name.strip("_") and (taken is None or name in taken)
    }


def is_plain_tensor(value: Any) -> bool:
    """A subclass may be sharded over ranks."""
    return names_of(type(value))[0] in ("torch.Tensor", "torch.Parameter") and not value.is_nested


def brief(value: Any, longest: int = 300) -> str:
    """Like `repr`, which for a lazy table or a remote object may start a computation."""
    return shortened(_text(value, longest, 0), longest)


def _text(value: Any, room: int, depth: int) -> str:
    cls, room = type(value), max(room, 0)
    names = set(names_of(cls))
    if issubclass(cls, enum.Enum):
        return f"{cls.__name__}.{value._name_}"
    if issubclass(cls, str):
        return repr(str.__getitem__(value, slice(room + 1)))
    if cls in (bytes, bytearray):
        return repr(value[:room])
    if cls is int:
        return repr(value) if value.bit_length() <= _LONGEST_INTEGER_BITS else "<a very long int>"
    if cls in _PLAIN_TYPES or str(cls.__module__).split(".")[0] in _PLAIN_MODULES:
        return repr(value)
    if names & _PLAIN_CLASSES or names & {"pandas.Timestamp", "pandas.Timedelta"}:
        return str(value)
    if issubclass(cls, (type, types.FunctionType, types.BuiltinFunctionType)):
        return str(value.__qualname__)
    if "numpy.ndarray" in names:
        if 0 < value.size <= 100 and value.dtype.kind in "biufUO" and depth < _DEEPEST:
            return _text(value.tolist(), room, depth + 1)
        return f"array(shape={value.shape}, dtype={value.dtype})"
    if is_plain_tensor(value):
        return f"tensor(shape={tuple(value.shape)}, dtype={value.dtype})"
    if names & {"pandas.DataFrame", "pandas.Series", "pandas.Index"}:
        return f"{cls.__name__}(shape={value.shape})"
    if issubclass(cls, dict):
        pairs = ((f"{_text(key, 80, depth + 1)}: ", item) for key, item in dict.items(value))
        return "{" + (_joined(pairs, room, depth) if depth < _DEEPEST else "…") + "}"
    for base, brackets in _BRACKETS.items():
        if issubclass(cls, base):
            items = (("", item) for item in base.__iter__(value))
            return brackets[0] + _joined(items, room, depth) + brackets[1]
    given = settings(value)
    if "sklearn.BaseEstimator" in names:
        defaults = _defaults(cls) or {}
        given = {name: it for name, it in given.items() if not _is_same(it, defaults.get(name, ()))}
    public = ((f"{name}=", item) for name, item in given.items())
    return f"{cls.__name__}({_joined(public, room, depth)})"


def _joined(items: Iterable[tuple[str, Any]], room: int, depth: int) -> str:
    texts: list[str] = []
    for label, item in items:
        if room <= 0 or depth >= _DEEPEST:
            return ", ".join([*texts, "…"])
        texts.append(label + _text(item, room - len(label), depth + 1))
        room -= len(texts[-1]) + 2
    return ", ".join(texts)

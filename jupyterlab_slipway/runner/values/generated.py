"""The methods that Python writes for a dataclass or a named tuple.

No cell holds their source, so another version could not compile them again. It writes its own.
"""

from __future__ import annotations

import collections
import dataclasses
import inspect
import re
import types
import typing
from typing import Any

from .reduction import Call

_NAMES = re.compile(r"__\w+__|_make|_replace|_asdict")
_OF_FIELDS = ("default", "default_factory", "init", "repr", "hash", "compare", "kw_only")
_OF_CLASSES = ("init", "repr", "eq", "order", "unsafe_hash", "frozen")
_BOOKKEEPING = ("__dataclass_fields__", "__dataclass_params__")
_PSEUDO_FIELDS = {"_FIELD_CLASSVAR": typing.ClassVar, "_FIELD_INITVAR": dataclasses.InitVar}


def take_generated(cls: Any, own: dict[str, Any]) -> Call | None:
    """Remove them from a class's attributes, and return the call that puts them back."""
    is_tuple = cls.__bases__[0] is tuple and "_field_defaults" in own
    if not is_tuple and not all(name in own for name in _BOOKKEEPING):
        return None
    names = [name for name, value in own.items() if _NAMES.fullmatch(name) and _is_generated(value)]
    if is_tuple:
        new = cls.__new__
        details = (
            cls._fields,
            getattr(new, "__defaults__", None),
            getattr(new, "__annotations__", {}),
        )
        call = Call(_for_tuple, cls, names, *details)
    else:
        names += _BOOKKEEPING
        options = {name: getattr(cls.__dataclass_params__, name) for name in _OF_CLASSES}
        fields = [_describe(field) for field in cls.__dataclass_fields__.values()]
        call = Call(_for_dataclass, cls, names, options, fields)
    for name in names:
        del own[name]
    return call


def _is_generated(method: Any) -> bool:
    function = method.__func__ if type(method) in (classmethod, staticmethod) else method
    if type(function) is not types.FunctionType:
        return False
    if any(function.__globals__ is vars(module) for module in (collections, dataclasses)):
        inner = getattr(function, "__wrapped__", None)
        return inner is None or _is_generated(inner)
    code = getattr(inspect.unwrap(function), "__code__", function.__code__)
    is_made = getattr(code, "co_qualname", "__create_fn__").startswith("__create_fn__")
    is_nested = bool(code.co_flags & inspect.CO_NESTED)
    is_new = str(function.__globals__.get("__name__")).startswith("namedtuple_")
    return is_new or (code.co_filename == "<string>" and is_nested and is_made)


def _describe(field: Any) -> tuple[Any, ...]:
    given = {name: getattr(field, name, dataclasses.MISSING) for name in _OF_FIELDS}
    options = {name: value for name, value in given.items() if value is not dataclasses.MISSING}
    options["metadata"] = dict(field.metadata) or None
    return field.name, field.type, field._field_type.name, options


def _for_tuple(cls: type, names: list[str], fields: Any, defaults: Any, annotations: Any) -> None:
    make: Any = collections.namedtuple
    model = make(cls.__name__, fields, rename=True, defaults=defaults)
    model.__new__.__annotations__ = annotations
    _copy(model, cls, names)


def _for_dataclass(cls: type, names: list[str], options: Any, fields: list[Any]) -> None:
    """On a stand-in, so that the class's own attributes and its bases' hooks are left alone."""
    known = inspect.signature(dataclasses.field).parameters
    body: dict[str, Any] = {"__annotations__": {}, "__qualname__": cls.__qualname__}
    for name, annotation, kind, given in fields:
        body["__annotations__"][name] = _PSEUDO_FIELDS.get(kind, annotation)
        body[name] = dataclasses.field(**{k: v for k, v in given.items() if k in known})
    if hasattr(cls, "__post_init__"):
        body["__post_init__"] = None
    if "__slots__" in vars(cls) and "kw_only" in known:
        options = {**options, "slots": True}
    first = type(cls.__name__, (), {**body, "__module__": cls.__module__})
    model: Any = dataclasses.dataclass(**options)(first)
    for name, annotation, *_ in fields:
        model.__dataclass_fields__[name].type = annotation
    for name in {"__setattr__", "__delattr__"}.intersection(names):
        for cell in vars(model)[name].__closure__ or ():
            if cell.cell_contents is first or cell.cell_contents is model:
                cell.cell_contents = cls
    _copy(model, cls, names)


def _copy(model: type, cls: type, names: list[str]) -> None:
    for name in names:
        if name in vars(model):
            type.__setattr__(cls, name, vars(model)[name])

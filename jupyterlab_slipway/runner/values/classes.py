"""The notebook's classes and their instances, rebuilt without running the notebook's code again."""

from __future__ import annotations

import abc
import contextlib
import enum
import types
import typing
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .generated import take_generated
from .imports import is_importable
from .reduction import Call, Reduction, with_state

if TYPE_CHECKING:
    from .pickler import Packer

_AT_CREATION = ("__module__", "__doc__", "__slots__", "__orig_bases__", "__type_params__")
_CACHES = ("__slotnames__", "_abc_impl", "__annotations_cache__", "__annotate_func__")
MADE_BY_TYPE = (types.MemberDescriptorType, types.GetSetDescriptorType)
_METHODS = (types.FunctionType, classmethod, staticmethod, property)
_BUILT_IN = {value: name for name, value in vars(types).items() if isinstance(value, type)}
_WITHOUT_STATE = (abc.ABC, typing.Generic, typing.Protocol)
_CONTAINERS: dict[type, Any] = {dict: dict.update, list: list.extend, set: set.update}
_PICKLE_HOOKS = ("__getstate__", "__reduce__", "__reduce_ex__")
HEAP_TYPE = 1 << 9


def reduce_class(packer: Packer, cls: Any) -> Reduction:
    if cls in _BUILT_IN:
        return getattr, (types, _BUILT_IN[cls])
    if not cls.__flags__ & HEAP_TYPE or is_importable(cls):
        return None
    own = {
        name: value
        for name, value in vars(cls).items()
        if name not in _CACHES and not (name == "__annotations__" and not value)
        if not (isinstance(value, MADE_BY_TYPE) and value.__objclass__ is cls)
    }
    if "__annotate_func__" in vars(cls):
        with contextlib.suppress(NameError):
            own["__annotations__"] = cls.__annotations__
    first = {name: own.pop(name) for name in _AT_CREATION if name in own}
    first["__qualname__"] = cls.__qualname__
    if isinstance(cls, enum.EnumMeta):
        return _reduce_enum(packer, cls, first, own)
    # Hooks of the user's own have had their effects, and those travel by themselves.
    hooked = [base for base in cls.__mro__[1:] if _has_users_hook(packer, base)]
    maker = next(meta for meta in type(cls).__mro__ if not packer.imports.is_users(meta))
    if maker.__module__.startswith("typing") and not issubclass(maker, abc.ABCMeta):
        maker = type
    generated = take_generated(cls, own)
    methods = {name: own.pop(name) for name in list(own) if isinstance(own[name], _METHODS)}
    registered = _virtual_subclasses(cls)
    # Methods come first: an instance among the attributes may need its hash at once.
    state = (Call(_set_on_class, cls, methods), generated), own, registered
    arguments = maker, type(cls), cls.__name__, cls.__bases__, first, hooked
    return with_state(_class, arguments, _fill_class, state)


def _has_users_hook(packer: Packer, base: type) -> bool:
    return "__init_subclass__" in vars(base) and packer.imports.is_users(base)


def _virtual_subclasses(cls: Any) -> list[type]:
    references = abc._get_dump(cls)[0] if "_abc_impl" in vars(cls) else ()  # type: ignore[attr-defined]
    return sorted(filter(None, (reference() for reference in references)), key=repr)


@contextlib.contextmanager
def _without_hooks(bases: list[type]) -> Iterator[None]:
    hooks = [(base, vars(base).get("__init_subclass__")) for base in bases]
    for base, hook in hooks:
        if hook:
            type.__delattr__(base, "__init_subclass__")
    try:
        yield
    finally:
        for base, hook in hooks:
            if hook:
                type.__setattr__(base, "__init_subclass__", hook)


def _class(
    maker: Any, meta: type, name: str, bases: Any, first: dict[str, Any], hooked: list[type]
) -> Any:
    with _without_hooks(hooked):
        return maker.__new__(meta, name, bases, dict(first))


def _set_on_class(cls: type, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        type.__setattr__(cls, name, value)


def _fill_class(cls: Any, state: tuple[Any, ...]) -> None:
    _, attributes, registered = state
    _set_on_class(cls, attributes)
    for subclass in registered:
        cls.register(subclass)


def _reduce_enum(packer: Packer, cls: Any, first: dict[str, Any], own: dict[str, Any]) -> Reduction:
    members = cls.__members__
    attributes = {
        name: value
        for name, value in own.items()
        if name not in members and name != "__new__"
        if not name.startswith("_") or packer.imports.is_users(getattr(value, "__func__", value))
    }
    extras = {
        name: {key: value for key, value in vars(member).items() if not key.endswith("_")}
        for name, member in members.items()
    }
    values = {name: member._value_ for name, member in members.items()}
    meta = None if type(cls) is enum.EnumMeta else type(cls)  # its name differs between versions
    arguments = meta, cls.__name__, cls.__bases__, {**first, **values}
    return with_state(_enum, arguments, _fill_enum, (attributes, extras))


def _enum(meta: Any, name: str, bases: Any, body: dict[str, Any]) -> Any:
    meta = meta or enum.EnumMeta
    namespace = meta.__prepare__(name, bases)
    for key, value in body.items():
        namespace[key] = value
    return meta(name, bases, namespace)


def _fill_enum(cls: Any, state: tuple[Any, ...]) -> None:
    attributes, extras = state
    _set_on_class(cls, attributes)
    for name, extra in extras.items():
        vars(cls[name]).update(extra)


def plain_base(packer: Packer, cls: type) -> type | None:
    """For a class that is the user's down to `object`, a container or an exception, that base."""
    foreign = [c for c in cls.__mro__ if not packer.imports.is_users(c) and c not in _WITHOUT_STATE]
    base = foreign[0]
    is_plain = (
        base is object or base in _CONTAINERS or base in (Exception, ValueError, RuntimeError)
    )
    return base if is_plain and base is not cls and tuple(foreign) == base.__mro__ else None


def reduce_instance(packer: Packer, instance: Any) -> Reduction:
    """Run All pickles nothing, so it keeps even what a `__getstate__` would leave out."""
    cls = type(instance)
    base: Any = plain_base(packer, cls)
    own = cls.__mro__[: cls.__mro__.index(base)]
    if any(hook in vars(c) for c in own for hook in _PICKLE_HOOKS):
        packer.has_second_way = True
        if packer.takes_second_way:
            return None
    slots = {}
    for descriptor in (value for c in own for value in vars(c).values()):
        if isinstance(descriptor, types.MemberDescriptorType):
            with contextlib.suppress(AttributeError):
                slots[descriptor.__name__] = descriptor.__get__(instance)
    if cls.__dictoffset__:
        slots["__dict__"] = object.__getattribute__(instance, "__dict__")
    if isinstance(instance, BaseException):
        slots["args"] = instance.args
    items = None
    if base in _CONTAINERS:
        items = list(dict.items(instance) if base is dict else base.__iter__(instance))
    return with_state(_instance, (base, cls), _fill_instance, (base, slots, items))


def _instance(base: Any, cls: type) -> Any:
    return base.__new__(cls)


def _fill_instance(instance: Any, state: tuple[Any, ...]) -> None:
    base, slots, items = state
    for name, value in slots.items():
        base.__setattr__(instance, name, value)
    if items:
        _CONTAINERS[base](instance, items)

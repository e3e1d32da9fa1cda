"""Makes a change in place hold for all that refer to the object, though a copy was changed.

Data is replaced by its twin wherever the kernel holds it. A function or class stays the kernel's
own and takes its twin's state, so that `isinstance` and `except` go on working.
"""

from __future__ import annotations

import collections
import contextlib
import enum
import functools
import sys
import types
from collections.abc import Iterable
from typing import Any

from ..values.arrays import address_of, owner_of
from ..values.classes import HEAP_TYPE, MADE_BY_TYPE
from ..values.functions import is_definition

_ATOMS = frozenset((int, float, bool, str, bytes, complex, type(None), types.ModuleType))
_METHODS = (types.FunctionType, classmethod, staticmethod, property, functools.cached_property)


class Mender:
    def __init__(self) -> None:
        self._replacements: dict[int, tuple[Any, Any]] = {}
        self._resolved: dict[int, tuple[Any, Any]] = {}
        self._pending: list[Any] = []
        self._array: Any = getattr(sys.modules.get("numpy"), "ndarray", ())

    def spare(self, values: Iterable[Any]) -> None:
        """Leave these, and all inside them, as they are."""
        self._resolved.update((id(value), (value, value)) for value in values)

    def prefer(self, own: Any, stranger: Any) -> None:
        self._replacements[id(stranger)] = stranger, own
        if isinstance(own, enum.EnumMeta):
            members: Any = own.__members__
            for name in members.keys() & stranger.__members__.keys():
                self.prefer(members[name], stranger[name])

    def join(self, pairs: list[tuple[Any, Any]], takes_state: bool) -> None:
        """Each pair is an object of the kernel's and what has become of it."""
        twins = {id(new) for _, new in pairs}
        olds = {id(old) for old, _ in pairs}
        for old, new in pairs:
            if is_definition(old):
                self.prefer(old, new)
                if takes_state:
                    with contextlib.suppress(Exception):
                        _take_state(old, new, twins)
            elif not takes_state or type(old) in _METHODS or type(old) is types.CellType:
                continue
            elif self._went_alone(old, new, olds):
                old[...] = new
                self.prefer(old, new)
            else:
                self._replacements[id(old)] = old, new

    def _went_alone(self, old: Any, new: Any, olds: set[int]) -> bool:
        """A view without the array that it shows, which must still get what was written."""
        if type(old) is not self._array or id(owner_of(old)) in olds:
            return False
        return bool(old.flags.writeable and (old.shape, old.dtype) == (new.shape, new.dtype))

    def mend(self, space: dict[str, Any], names: Iterable[str]) -> None:
        for name in names if self._replacements else ():
            with contextlib.suppress(RecursionError):
                space[name] = self._resolve(space[name])
        while self._pending:
            # It may be read-only, or another thread's; the rest must be mended all the same.
            with contextlib.suppress(Exception):
                self._mend(self._pending.pop())

    def _resolve(self, value: Any) -> Any:
        if type(value) in _ATOMS:
            return value
        if id(value) not in self._resolved:
            self._resolved[id(value)] = value, value
            replacement = self._replacements.get(id(value))
            found = self._resolve(replacement[1]) if replacement else self._rebuilt(value)
            self._resolved[id(value)] = value, found
        return self._resolved[id(value)][1]

    def _rebuilt(self, value: Any) -> Any:
        """What cannot be changed is made anew. The rest waits for its turn."""
        cls = type(value)
        if cls in (tuple, frozenset) or (issubclass(cls, tuple) and hasattr(cls, "_make")):
            kind, items = self._resolve(cls), self._changed(value)
            if items is None and kind is cls:
                return value
            return getattr(kind, "_make", kind)(value if items is None else items)
        if cls is types.MethodType:
            parts = self._changed((value.__func__, value.__self__))
            return types.MethodType(*parts) if parts else value
        if cls is self._array:
            return self._view_again(value)
        self._pending.append(value)
        return value

    def _view_again(self, view: Any) -> Any:
        old = owner_of(view)
        _, new = self._replacements.get(id(old), (None, None))
        is_alike = new is not None and (new.nbytes, new.strides) == (old.nbytes, old.strides)
        if not is_alike or not new.flags.forc or view.dtype.hasobject or not view.size:
            return view
        offset = address_of(view) - address_of(old)
        again = self._array(view.shape, view.dtype, new, offset, view.strides)
        again.flags.writeable &= view.flags.writeable
        return again

    def _changed(self, items: Iterable[Any]) -> list[Any] | None:
        """None where all stay."""
        before = list(items)
        if _ATOMS.issuperset(map(type, before)):
            return None
        after = list(map(self._resolve, before))
        return after if any(one is not other for one, other in zip(before, after)) else None

    def _mend(self, holder: Any) -> None:
        cls = type(holder)
        if issubclass(cls, (type, types.FunctionType)):
            if is_definition(holder):
                self._mend_definition(holder)
            return
        if cls is types.CellType:
            holder.cell_contents = self._resolve(holder.cell_contents)
        elif issubclass(cls, dict):
            self._mend_dict(holder)
        elif issubclass(cls, (list, collections.deque)):
            for position, item in enumerate(self._changed(holder) or ()):
                holder[position] = item
        elif issubclass(cls, set) and (items := self._changed(holder)):
            holder.clear()
            holder.update(items)
        if not issubclass(cls, types.ModuleType):
            self._mend_instance(holder, cls)

    def _mend_dict(self, holder: Any) -> None:
        if values := self._changed(dict.values(holder)):
            dict.update(holder, zip(list(dict.keys(holder)), values))
        # An optimizer keeps its state by parameter.
        if self._changed(dict.keys(holder)):
            items = [(self._resolve(key), value) for key, value in holder.items()]
            holder.clear()
            for key, value in items:
                holder[key] = value

    def _mend_instance(self, instance: Any, cls: type) -> None:
        for base in cls.__mro__ if cls.__flags__ & HEAP_TYPE else ():
            for slot in vars(base).values() if "__slots__" in vars(base) else ():
                if type(slot) is types.MemberDescriptorType:
                    with contextlib.suppress(AttributeError):
                        slot.__set__(instance, self._resolve(slot.__get__(instance)))
        if cls.__dictoffset__:
            self._mend_dict(object.__getattribute__(instance, "__dict__"))
        if (own := self._resolve(cls)) is not cls:
            object.__setattr__(instance, "__class__", own)

    def _mend_definition(self, definition: Any) -> None:
        if type(definition) is types.FunctionType:
            definition.__defaults__ = self._resolve(definition.__defaults__)
            self._changed([definition.__kwdefaults__, *(definition.__closure__ or ())])
            self._mend_dict(vars(definition))
            return
        for name, value in list(vars(definition).items()):
            if (found := self._resolve(value)) is not value:
                type.__setattr__(definition, name, found)
        if bases := self._changed(definition.__bases__):
            definition.__bases__ = tuple(bases)


def _take_state(old: Any, new: Any, twins: set[int]) -> None:
    if type(old) is types.FunctionType:
        old.__defaults__, old.__kwdefaults__ = new.__defaults__, new.__kwdefaults__
        vars(old).update(vars(new))
        for own, other in zip(old.__closure__ or (), new.__closure__ or ()):
            own.cell_contents = other.cell_contents
    elif issubclass(type(old), type) and not isinstance(old, enum.EnumMeta):
        for name in vars(old).keys() - vars(new).keys():
            if not name.startswith("__"):
                type.__delattr__(old, name)
        for name, value in vars(new).items():
            is_code = type(value) in _METHODS and (id(value) in twins or name.startswith("__"))
            is_internal = type(value) in MADE_BY_TYPE or name.startswith(("_abc_", "__dataclass"))
            if not is_code and not is_internal:
                type.__setattr__(old, name, value)

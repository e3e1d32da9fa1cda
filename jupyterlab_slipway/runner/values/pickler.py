"""Pickles one value, with references in place of the objects that other units own."""

from __future__ import annotations

import enum
import hashlib
import logging
import pickle
import sys
import threading
import types
from collections.abc import Callable
from typing import IO, TYPE_CHECKING, Any

from . import (
    arrays,
    bulk,
    classes,
    distributed,
    functions,
    keras_models,
    machine,
    sets,
    standard,
    tensors,
)
from .imports import Imports, is_importable
from .missing import Missing
from .reduction import CannotTravelError, Reducer, names_of

if TYPE_CHECKING:
    from .units import Unit, Units

ROOT = -1
"""The position of a unit's own value among its objects."""
NAN = "nan"
WORKSPACE = "\0workspace\0"

_LEAVES = frozenset((int, float, bool, bytes, tuple, complex, type(None), frozenset))
_DEEP_STACK_BYTES = 512 << 20
_BY_TYPE: dict[Any, Reducer] = {
    types.FunctionType: functions.reduce_function,
    types.CellType: functions.reduce_cell,
    types.CodeType: functions.reduce_code,
    types.GeneratorType: functions.reduce_generator,
    functions.CachedFunction: functions.reduce_cached,
    **standard.BY_TYPE,
}
_BY_NAME = {
    name: reducer
    for table in (standard, arrays, tensors, keras_models, distributed, machine)
    for name, reducer in table.BY_NAME.items()
}
_SHARED_BY_ALL = (
    enum.Enum,
    logging.Logger,
    types.ModuleType,
    bulk.Incoming,
    bulk.Outgoing,
    pickle.PickleBuffer,
)


def kind_of(value: Any) -> str:
    """Enough to notice that a reference has led to the wrong object."""
    return "type" if issubclass(type(value), type) else type(value).__name__


class Identities:
    """Tells the objects whose identity matters from constants and from what is found by name."""

    def __init__(self, imports: Imports) -> None:
        self._imports = imports
        self._by_type: dict[type, bool | None] = dict.fromkeys([*_LEAVES, str], False)

    def matters(self, value: Any) -> bool:
        cls = type(value)
        if cls not in self._by_type:
            self._by_type[cls] = self._judge(cls)
        known = self._by_type[cls]
        return not is_importable(value) if known is None else known

    def _judge(self, cls: Any) -> bool | None:
        if issubclass(cls, (type, types.FunctionType, functions.CachedFunction)):
            return None
        if issubclass(cls, _SHARED_BY_ALL):
            return False
        # A library's class that hashes by value is one whose instances never change.
        is_constant = cls.__hash__ not in (None, object.__hash__)
        return not is_constant or self._imports.is_users(cls) or "torch.Tensor" in names_of(cls)


class Packer:
    """One pass over one value. With `checked`, the result only tells whether that unit changed."""

    def __init__(
        self, units: Units, checked: Unit | None = None, takes_second_way: bool = False
    ) -> None:
        self.imports = units.imports
        self.workspace = units.workspace
        self.wholes = units.wholes
        self.is_checking = checked is not None
        self.takes_second_way = takes_second_way
        self.has_second_way = False
        """Set by a reducer that knows a less exact way, for when the exact one fails."""
        self._units = units
        self._checked = checked
        self._libraries = units.imports.owners()
        self._reducers: dict[type, Reducer | None] = {}
        self._reset()

    def _reset(self) -> None:
        self.uses: set[str] = set()
        """The notebook's globals that its functions may read."""
        self.needs: dict[Unit, int] = {}
        self.buffers: list[bulk.Outgoing] = []
        self.packages: set[str] = set()
        self.ties: dict[str, dict[str, str]] = {}
        """What a machine must have in common with this one to load the value."""
        self.met: dict[int, Any] = {}
        """For a check, the objects with an identity that no unit owns, in the order met."""
        self.positions: list[int] = []
        """For a check, the unit's own objects in the order met: an equal copy is a change."""

    def dump(self, value: Any, target: IO[bytes]) -> dict[int, Any]:
        """Return the objects with an identity, by the positions that they have once loaded."""
        try:
            return self._dump(pickle.Pickler, value, target)
        except RecursionError:
            target.seek(0)
            target.truncate()
            self._reset()
        objects: dict[int, Any] = _with_deep_stack(
            lambda: self._dump(pickle._Pickler, value, target)
        )
        return objects

    def _dump(self, base: Any, value: Any, target: IO[bytes]) -> dict[int, Any]:
        hooks = {"persistent_id": self._referrer(), "reducer_override": self._reduce}
        cls = type("Pickler", (base,), {name: staticmethod(hook) for name, hook in hooks.items()})
        pickler, matters = cls(target, 5), self._units.identities.matters
        try:
            pickler.dump(value)
            memo = {} if self.is_checking else pickler.memo.copy()
            objects = dict(memo.values())
            if not self.is_checking:
                pickle.dump(sets.layouts_in(objects), target, 5)
            return {position: each for position, each in objects.items() if matters(each)}
        finally:
            pickler.clear_memo()  # the garbage collector cannot free the buffers in it

    def _referrer(self) -> Callable[[Any], Any]:
        """It is called for every item of every list, so it is kept short."""
        owners, libraries, workspace = self._units.owners, self._libraries, self._units.workspace

        nans = {id(getattr(sys.modules.get(m), "nan", None)): (NAN, m) for m in ("math", "numpy")}

        def refer(value: Any) -> Any:
            cls = type(value)
            if cls is str:
                return value.replace(workspace, WORKSPACE) if workspace in value else None
            if cls in _LEAVES:
                # A NaN equals nothing, so dicts and lists find one only by its identity.
                return nans.get(id(value)) if cls is float and value != value else None
            if (
                self.is_checking
                or cls is bulk.Outgoing
                or id(value) in owners
                or id(value) in libraries
            ):
                return self._reference(value)
            return None

        return refer

    def _reference(self, value: Any) -> Any:
        if type(value) is bulk.Outgoing:
            self.buffers.append(value)
            return "buffer", len(self.buffers) - 1
        matters = self._units.identities.matters(value)
        if matters and id(value) in self._libraries:
            return "library", *self._libraries[id(value)], kind_of(value)
        unit, position = self._units.owners.get(id(value), (None, 0))
        if unit is None:
            if matters and self.is_checking:
                self.met[id(value)] = value
            return None
        if unit is self._checked:
            self.positions.append(position)
            return None
        need = self.needs.setdefault(unit, len(self.needs))
        return "unit", need, position, kind_of(value)

    def _reduce(self, value: Any) -> Any:
        cls: Any = type(value)
        if cls not in self._reducers:
            self._reducers[cls] = self._find_reducer(cls)
        reducer = self._reducers[cls]
        try:
            reduction = reducer and reducer(self, value)
            if not reduction and self.is_checking and not callable(value):
                reduction = cls.__reduce_ex__(value, 5)
        except Exception as error:
            if not self.is_checking or isinstance(error, RecursionError):
                raise
            return str, (cls.__name__,)  # what is around it can still be compared
        return reduction or NotImplemented

    def _find_reducer(self, cls: type) -> Reducer | None:
        if cls is Missing:
            raise CannotTravelError("a value that did not reach that step itself")
        names = names_of(cls)
        self.packages.update(name.split(".")[0] for name in names)
        if issubclass(cls, type):
            return classes.reduce_class
        found = _BY_TYPE.get(cls) or next((_BY_NAME[n] for n in names if n in _BY_NAME), None)
        return found or (classes.reduce_instance if classes.plain_base(self, cls) else None)

    def content(self, memory: memoryview, holder: Any) -> Any:
        """Stand for bytes that `bulk.fill` will put back."""
        if len(memory) >= bulk.SMALLEST_BYTES:
            return bulk.Outgoing(memory, holder)
        return pickle.PickleBuffer(memory.toreadonly())


class Digest:
    """A file that keeps only the hash of what is written to it."""

    def __init__(self) -> None:
        self.truncate()

    def write(self, data: Any) -> None:
        self.hash.update(data.raw() if isinstance(data, pickle.PickleBuffer) else data)

    def seek(self, _: int) -> None:
        pass

    def truncate(self) -> None:
        self.hash = hashlib.sha256()


def _with_deep_stack(work: Callable[[], Any]) -> Any:
    """For long chains of objects, such as a linked list."""
    outcome: list[Any] = []
    failures: list[BaseException] = []

    def run() -> None:
        try:
            outcome.append(work())
        except BaseException as error:
            failures.append(error)

    limit, size = sys.getrecursionlimit(), threading.stack_size(_DEEP_STACK_BYTES)
    sys.setrecursionlimit(max(limit, 900_000))
    try:
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        thread.join()
    finally:
        sys.setrecursionlimit(limit)
        threading.stack_size(size)
    if failures:
        raise failures[0]
    return outcome[0]

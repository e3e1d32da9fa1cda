"""Which arrays and models the objects being packed are parts of."""

from __future__ import annotations

import mmap
from collections.abc import Container
from typing import Any

from . import bulk
from .arrays import address_of


class SharedOwnerError(Exception):
    """A part was packed without its array, which then turned up; packing must begin again."""


class Wholes:
    """It outlasts a packer, since a part and its whole may lie in different variables."""

    def __init__(self, owned: Container[int]) -> None:
        self._owned = owned
        self._arrays: dict[int, Any] = {}
        self._packed_whole: set[int] = set()
        self._left_out: dict[int, Any] = {}
        """For an array, the view that was packed without it."""
        self._sought: set[int] = set()
        self._parts: dict[int, tuple[Any, int]] = {}

    def begin_again(self) -> None:
        self._left_out.clear()

    def goes_with_owner(self, view: Any, owner: Any) -> bool:
        """A small view of a large array that nothing else needs goes alone."""
        is_small = owner.nbytes >= max(bulk.SMALLEST_BYTES, 2 * view.nbytes)
        is_needed = id(owner) in self._owned or id(owner) in self._packed_whole
        if is_needed or not _owns_memory(owner) or not is_small:
            return True
        if self._left_out.setdefault(id(owner), view) is not view:
            self.meet_array(owner, is_packed=True)
        return False

    def meet_array(self, array: Any, is_packed: bool) -> None:
        is_new = id(array) not in self._arrays
        self._arrays[id(array)] = array
        if is_packed:
            self._packed_whole.add(id(array))
            was_sought = is_new and any(_holds(array, address) for address in self._sought)
            if was_sought or id(array) in self._left_out:
                raise SharedOwnerError

    def array_at(self, address: int) -> Any:
        """The array, among those met so far, whose memory holds this address."""
        self._sought.add(address)
        return next((array for array in self._arrays.values() if _holds(array, address)), None)

    def meet_model(self, model: Any, parts: list[Any]) -> None:
        for position, part in enumerate(parts):
            self._parts.setdefault(id(part), (model, position))

    def model_of(self, part: Any) -> tuple[Any, int] | None:
        return self._parts.get(id(part))


def _holds(array: Any, address: int) -> bool:
    return _owns_memory(array) and 0 <= address - address_of(array) < array.nbytes


def _owns_memory(array: Any) -> bool:
    is_loaded = isinstance(array.base, mmap.mmap) and not hasattr(array, "filename")
    return bool(array.flags.forc and (array.base is None or is_loaded))

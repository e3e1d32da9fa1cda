"""The order of a set, which pickle loses and on which a seeded shuffle of its items depends.

That order is the layout of the set's hash table, which follows from the set's whole history. No
sequence of calls rebuilds every layout, so a loaded set's own entries are moved back into place.
"""

from __future__ import annotations

import array
import ctypes
import functools
import sys
from typing import Any

_SMALL_SLOTS = 8
_EMPTY, _REMOVED, _USED = b"e", b"r", b"u"

Layout = tuple[bytes, bytes, int]
"""Each slot's hash, each slot's state, and where `pop` looks first."""


class _Set(ctypes.Structure):
    """CPython's PySetObject. An entry of its table is a key's address and its hash."""

    _fields_ = (
        ("head", ctypes.c_byte * object.__basicsize__),
        ("fill", ctypes.c_ssize_t),
        ("used", ctypes.c_ssize_t),
        ("mask", ctypes.c_ssize_t),
        ("table", ctypes.c_void_p),
        ("hash", ctypes.c_ssize_t),
        ("finger", ctypes.c_ssize_t),
        ("small", ctypes.c_int64 * (2 * _SMALL_SLOTS)),
    )


def _entries(fields: _Set) -> tuple[array.array[int], array.array[int]]:
    words = array.array("q", ctypes.string_at(fields.table, 16 * (fields.mask + 1)))
    return words[::2], words[1::2]


@functools.cache
def _removed_key() -> int | None:
    """The address that marks a removed entry. None where sets are not laid out as expected."""
    has_lock = getattr(sys, "_is_gil_enabled", lambda: True)()
    if sys.implementation.name != "cpython" or sys.maxsize < 2**62 or not has_lock:
        return None
    sample = {1, 2}
    sample.remove(1)
    fields = _Set.from_address(id(sample))
    expected = 2, 1, _SMALL_SLOTS - 1, ctypes.addressof(fields.small)
    if (fields.fill, fields.used, fields.mask, fields.table) != expected:
        return None
    keys, hashes = _entries(fields)
    return keys[1] if (keys[2], hashes[1], hashes[2]) == (id(2), -1, 2) else None


def layouts_in(objects: dict[int, Any]) -> dict[int, Layout]:
    found = {}
    for position, value in objects.items():
        if type(value) in (set, frozenset) and len(value) > 1 and (removed := _removed_key()):
            fields = _Set.from_address(id(value))
            keys, hashes = _entries(fields)
            states = {0: _EMPTY, removed: _REMOVED}
            marks = b"".join([states.get(key, _USED) for key in keys])
            found[position] = hashes.tobytes(), marks, fields.finger
    return found


def lay_out(items: Any, layout: Layout) -> None:
    """Nothing changes unless the set has items of exactly those hashes."""
    removed = _removed_key()
    if type(items) not in (set, frozenset) or not removed:
        return
    fields, (hashes, marks, finger) = _Set.from_address(id(items)), layout
    by_hash: dict[int, list[int]] = {}
    for key, hashed in zip(*_entries(fields)):
        if key not in (0, removed):
            by_hash.setdefault(hashed, []).append(key)
    if marks.count(_USED) != len(items):
        return
    table = array.array("q", bytes(16 * len(marks)))
    for slot, hashed in enumerate(array.array("q", hashes)):
        if marks[slot] == _REMOVED[0]:
            table[2 * slot], table[2 * slot + 1] = removed, -1
        elif marks[slot] == _USED[0]:
            if not by_hash.get(hashed):
                return
            table[2 * slot], table[2 * slot + 1] = by_hash[hashed].pop(0), hashed
    _replace_table(fields, table.tobytes())
    fields.fill, fields.finger = len(marks) - marks.count(_EMPTY), finger


def _replace_table(fields: _Set, table: bytes) -> None:
    allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t)(
        ("PyMem_Malloc", ctypes.pythonapi)
    )
    free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyMem_Free", ctypes.pythonapi))
    small, old, slots = ctypes.addressof(fields.small), fields.table, len(table) // 16
    new = small if slots == _SMALL_SLOTS else allocate(len(table))
    if not new:
        raise MemoryError
    ctypes.memmove(new, table, len(table))
    # One write, so that the garbage collector never sees a table with another's size.
    place = array.array("q", [slots - 1, new]).tobytes()
    ctypes.memmove(ctypes.addressof(fields) + _Set.mask.offset, place, len(place))
    if old != small:
        free(old)

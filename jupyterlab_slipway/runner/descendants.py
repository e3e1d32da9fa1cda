"""Finds all processes below this one."""

from __future__ import annotations

import contextlib
import os


def descendants() -> list[int]:
    """Empty where there is no /proc."""
    found = [os.getpid()]
    # Reading every process's parent is slow, but not every kernel lists children.
    by_parent = None if os.path.exists("/proc/thread-self/children") else _by_parent()
    for pid in found:
        found.extend(_children_of(pid) if by_parent is None else by_parent.pop(pid, ()))
    return found[1:]


def _children_of(pid: int) -> list[int]:
    found: list[int] = []
    with contextlib.suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with contextlib.suppress(OSError), open(f"/proc/{pid}/task/{thread}/children") as file:
                found.extend(map(int, file.read().split()))
    return found


def _by_parent() -> dict[int, list[int]]:
    children: dict[int, list[int]] = {}
    with contextlib.suppress(OSError):
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as file:
                parent = file.read().rpartition(b")")[2].split()[1]
                children.setdefault(int(parent), []).append(int(pid))
    return children

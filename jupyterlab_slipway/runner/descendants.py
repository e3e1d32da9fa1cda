"""Finds all processes below this one."""

from __future__ import annotations

import contextlib
import os


def descendants(*, or_by_ps: bool = False) -> list[int]:
    """Empty where there is no /proc, unless it is worth starting ps."""
    found = [os.getpid()]
    # Reading every process's parent is slow, but not every kernel lists children.
    by_parent = None if os.path.exists("/proc/thread-self/children") else _by_parent()
    if or_by_ps and not os.path.exists("/proc/self"):
        by_parent = _by_parent_from_ps()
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


def _by_parent_from_ps() -> dict[int, list[int]]:
    import subprocess

    children: dict[int, list[int]] = {}
    listing = ["ps", "-A", "-o", "pid=", "-o", "ppid="]
    with contextlib.suppress(OSError), subprocess.Popen(listing, stdout=subprocess.PIPE) as ps:
        for pid, parent in (map(int, line.split()) for line in ps.stdout or ()):
            if pid != ps.pid:
                children.setdefault(parent, []).append(pid)
    return children

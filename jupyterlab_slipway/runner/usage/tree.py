"""The use of this process and those below it, where they have no cgroup to themselves."""

from __future__ import annotations

import contextlib
import os
import resource
import sys

from ..descendants import descendants

_RUNNERS_OWN_PROCESSES = 2


class ProcessTree:
    def __init__(self) -> None:
        self._own_ticks: dict[tuple[int, int], int] = {}
        """Of each living process, by its id and its time of birth."""
        self._departed_ticks = 0
        self._seconds = 0.0

    def cpu_seconds(self) -> float | None:
        """None where there is no /proc."""
        own, reaped = {}, 0
        for pid in _members():
            with contextlib.suppress(OSError, ValueError, IndexError):
                with open(f"/proc/{pid}/stat", "rb") as file:
                    fields = file.read().rpartition(b")")[2].split()
                user, system, childrens_user, childrens_system = map(int, fields[11:15])
                own[pid, int(fields[19])] = user + system
                reaped += childrens_user + childrens_system
        if not own:
            return None
        self._departed_ticks += sum(self._own_ticks[one] for one in self._own_ticks.keys() - own)
        self._own_ticks = own
        # Parents know nothing of orphans, and samples nothing of what lived between two of them.
        ticks = sum(own.values()) + max(reaped, self._departed_ticks)
        self._seconds = max(self._seconds, ticks / os.sysconf("SC_CLK_TCK"))
        return self._seconds

    def memory(self) -> int | None:
        members = _members()
        # Forked workers share pages. Counting those once is slow, so it is done only for them.
        may_share = len(members) > _RUNNERS_OWN_PROCESSES
        sizes = [
            (may_share and _size(pid, "smaps_rollup", b"Pss:")) or _size(pid, "status", b"VmRSS:")
            for pid in members
        ]
        return sum(sizes) or None


def largest_process() -> int:
    """The most memory that any one process below this has had, even between two samples."""
    unit = 1 if sys.platform == "darwin" else 1024
    ended = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
    return max([ended, *(_size(pid, "status", b"VmHWM:") for pid in descendants())])


def ended_cpu_seconds() -> float:
    """Of this process and those that it has waited for. It needs no /proc."""
    return sum(os.times()[:4])


def _members() -> list[int]:
    return [os.getpid(), *descendants()]


def _size(pid: int, name: str, field: bytes) -> int:
    with contextlib.suppress(OSError, ValueError), open(f"/proc/{pid}/{name}", "rb") as file:
        return next((int(line.split()[1]) * 1024 for line in file if line.startswith(field)), 0)
    return 0

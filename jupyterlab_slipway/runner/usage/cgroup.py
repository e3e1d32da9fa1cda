"""A container's use and limits, from its cgroup of version 1 or 2."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

# Version 1 spells "no limit" as a number near 2**63.
_NO_LIMIT = 1 << 60
_UNIFIED = ""


class Cgroup:
    """A figure that cannot be read is None."""

    def __init__(self, proc: Path = Path("/proc/self")) -> None:
        self._folders: dict[str, Path] = {}
        with contextlib.suppress(OSError, ValueError):
            self._folders = _own_folders(proc)

    def cpu_seconds(self) -> float | None:
        if (nanoseconds := self._number("cpuacct", "cpuacct.usage")) is not None:
            return nanoseconds / 1e9
        microseconds = self._number(_UNIFIED, "cpu.stat", "usage_usec")
        return None if microseconds is None else microseconds / 1e6

    def memory(self) -> int | None:
        """The working set, as the kubelet counts it."""
        if "memory" in self._folders:
            used = self._number("memory", "memory.usage_in_bytes")
            spare = self._number("memory", "memory.stat", "total_inactive_file")
        else:
            used = self._number(_UNIFIED, "memory.current")
            spare = self._number(_UNIFIED, "memory.stat", "inactive_file")
        return None if used is None else max(used - (spare or 0), 0)

    def memory_high_water(self) -> int | None:
        """With the files that were cached at the time."""
        older = self._number("memory", "memory.max_usage_in_bytes")
        return older or self._number(_UNIFIED, "memory.peak")

    def cpu_limit(self) -> float | None:
        unified = self._words(_UNIFIED, "cpu.max")
        older = self._words("cpu", "cpu.cfs_quota_us") + self._words("cpu", "cpu.cfs_period_us")
        with contextlib.suppress(ValueError, ZeroDivisionError):
            quota, period = map(int, older or unified)
            return quota / period if quota > 0 else None
        return None

    def memory_limit(self) -> int | None:
        older = self._number("memory", "memory.limit_in_bytes")
        limit = older or self._number(_UNIFIED, "memory.max")
        return limit if limit and limit < _NO_LIMIT else None

    def _number(self, controller: str, file: str, name: str | None = None) -> int | None:
        words = self._words(controller, file)
        with contextlib.suppress(ValueError, IndexError):
            return int(words[words.index(name) + 1 if name else 0])
        return None

    def _words(self, controller: str, file: str) -> list[str]:
        with contextlib.suppress(OSError, KeyError, ValueError):
            return (self._folders[controller] / file).read_text().split()
        return []


def _own_folders(proc: Path) -> dict[str, Path]:
    """By controller. Without a cgroup namespace, a mount may show more than this container."""
    paths = {}
    for line in (proc / "cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        paths.update(dict.fromkeys(controllers.split(","), path))
    folders = {}
    for line in (proc / "mountinfo").read_text(errors="replace").splitlines():
        mount, _, system = (part.split() for part in line.partition(" - "))
        if system[:1] not in (["cgroup"], ["cgroup2"]):
            continue
        root, mounted_at = mount[3:5]
        held = [_UNIFIED] if system[0] == "cgroup2" else system[-1].split(",")
        for controller in paths.keys() & held:
            with contextlib.suppress(ValueError):
                folder = mounted_at / Path(paths[controller]).relative_to(root)
                if not _is_whole_machine(folder):
                    folders[controller] = folder
    return folders


def _is_whole_machine(folder: Path) -> bool:
    """Only the topmost cgroup has a release agent in version 1, and no type in version 2."""
    agent, controllers, kind = (
        os.path.exists(folder / name)
        for name in ("release_agent", "cgroup.controllers", "cgroup.type")
    )
    return agent or (controllers and not kind)

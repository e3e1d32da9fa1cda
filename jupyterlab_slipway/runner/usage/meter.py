"""Takes samples, and sums them up as a record."""

from __future__ import annotations

from typing import Any

from .cgroup import Cgroup
from .gpus import Gpu, Look
from .series import Series
from .tree import ProcessTree, ended_cpu_seconds, largest_process

# Over less time, a rate says more about the clock's ticks than about the step.
_SHORTEST_RATE_MS = 100
# The first seconds are Python's own start, which no step should be sized for.
_SHORTEST_PEAK_MS = 3000
# After a longer silence the process was frozen, or the machine asleep.
_LONGEST_SPAN_MS = 60_000


class Meter:
    def __init__(self, cgroup: Cgroup | None, since: int) -> None:
        """What the cgroup does not tell is read from the processes."""
        tree = ProcessTree()
        self.since = self.until = since
        self._cgroup = cgroup
        self._cpu = cgroup if cgroup and cgroup.cpu_seconds() is not None else tree
        self._memory = cgroup if cgroup and cgroup.memory() is not None else tree
        self._counter = self._cpu.cpu_seconds()
        # A container may have run something else before.
        self._counter_at_birth = self._counter if self._cpu is cgroup else 0
        self._series = Series()
        self._last_memory: float | None = None
        self._peaks: dict[str, float] = {}
        self._gpus: dict[str, Gpu] = {}
        self._gpu_fault: str | None = None

    def sample(self, now: int, look: Look, is_last: bool = False) -> None:
        length = max(now - self.until, 1)
        before, self._counter = self._counter, self._cpu.cpu_seconds()
        # At the last sample the cells have ended, and what is left of the memory says nothing.
        self._last_memory = self._last_memory if is_last else self._memory.memory()
        figures: dict[str, float | None] = {"memory": self._last_memory}
        if before is not None and self._counter is not None and length >= _SHORTEST_RATE_MS:
            figures["cpu"] = max(self._counter - before, 0) * 1000 / length
        for gpu in look.gpus:
            self._gpus[gpu.id] = gpu
            figures.update({f"{gpu.id} load": gpu.utilisation, f"{gpu.id} memory": gpu.memory})
        for name, value in figures.items():
            if value is not None and (name != "cpu" or length >= _SHORTEST_PEAK_MS):
                self._raise_peak(name, value)
        # A process also counts the pages of files that other containers pay for.
        ceiling = self._cgroup and self._cgroup.memory_high_water()
        if largest := largest_process():
            self._raise_peak("memory", min(largest, ceiling or largest))
        self._series.add(length, figures if length <= _LONGEST_SPAN_MS else {})
        self._gpu_fault = look.fault
        self.until += length

    def record(self, is_last: bool) -> dict[str, Any]:
        series, cgroup, seconds = self._series, self._cgroup, None
        if self._counter is not None:
            seconds = self._counter - (self._counter_at_birth or 0)
        elif is_last:
            seconds = ended_cpu_seconds()
        return {
            "time": self.until,
            "since": self.since,
            "isLast": is_last,
            "spans": series.lengths(),
            "cpu": series.column("cpu", 3),
            "memory": series.column("memory"),
            "cpuSeconds": seconds and round(seconds, 3),
            "cpuPeak": self._peaks.get("cpu"),
            "memoryPeak": self._peaks.get("memory"),
            "cpuLimit": cgroup and cgroup.cpu_limit(),
            "memoryLimit": cgroup and cgroup.memory_limit(),
            "gpus": [self._describe(gpu) for gpu in self._gpus.values()],
            "gpuFault": self._gpu_fault,
        }

    def _describe(self, gpu: Gpu) -> dict[str, Any]:
        return {
            "id": gpu.id,
            "name": gpu.name,
            "utilisation": self._series.column(f"{gpu.id} load", 3),
            "memory": self._series.column(f"{gpu.id} memory"),
            "utilisationPeak": self._peaks.get(f"{gpu.id} load"),
            "memoryPeak": self._peaks.get(f"{gpu.id} memory"),
            "memoryTotal": gpu.memory_total,
            "temperature": gpu.temperature,
            "power": gpu.power,
            "powerLimit": gpu.power_limit,
        }

    def _raise_peak(self, name: str, value: float) -> None:
        self._peaks[name] = max(self._peaks.get(name, 0), round(value, 3))

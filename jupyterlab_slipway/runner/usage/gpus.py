"""Asks nvidia-smi about the GPUs that a step has."""

from __future__ import annotations

import contextlib
import math
import subprocess
import threading
from collections.abc import Mapping
from typing import NamedTuple

_FIELDS = (
    "index,uuid,utilization.gpu,memory.used,memory.total,temperature.gpu,power.draw,power.limit,"
    "name"
)
_COMMAND = ["nvidia-smi", f"--query-gpu={_FIELDS}", "--format=csv,noheader,nounits"]
_TIMEOUT_SECONDS = 8.0
_MEBIBYTE = 1 << 20


class Gpu(NamedTuple):
    number: str
    id: str
    name: str
    utilisation: float | None
    memory: float | None
    memory_total: float | None
    temperature: float | None
    power: float | None
    power_limit: float | None


class Look(NamedTuple):
    gpus: list[Gpu]
    fault: str | None = None


class GpuProbe:
    """A driver that hangs can leave nvidia-smi beyond killing, so it runs in a thread."""

    def __init__(
        self,
        is_in_pod: bool,
        asked: int,
        variables: Mapping[str, str],
        timeout: float = _TIMEOUT_SECONDS,
    ) -> None:
        self._is_in_pod = is_in_pod
        self._asked = asked
        self._variables = variables
        self._timeout = timeout
        self._thread: threading.Thread | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self.latest = Look([])
        # Whoever uses an exported component may give its pod GPUs that the plan knows nothing of.
        allotted = variables.get("NVIDIA_VISIBLE_DEVICES", "").startswith("GPU-")
        self._has_gpus = asked > 0 or (is_in_pod and allotted)

    def ask(self) -> None:
        """The answer becomes `latest`."""
        if self._has_gpus and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._query, daemon=True)
            self._thread.start()

    def close(self) -> None:
        if process := self._process:
            with contextlib.suppress(OSError):
                process.kill()

    def _query(self) -> None:
        try:
            self._process = process = subprocess.Popen(
                _COMMAND,
                env=self._variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except OSError as error:
            self.latest = Look([], "absent" if isinstance(error, FileNotFoundError) else "failed")
            return
        with process:
            try:
                # Its exit status says nothing: the runner reaps every child, and may take it.
                output = process.communicate(timeout=self._timeout)[0]
            except subprocess.TimeoutExpired:
                self.latest = Look([], "silent")
                process.kill()
                return
        found = [
            gpu for line in output.decode(errors="replace").splitlines() if (gpu := _row(line))
        ]
        self.latest = self._own(found) if found else Look([], "failed")

    def _own(self, found: list[Gpu]) -> Look:
        """A pod holds all that it was given, whichever of them its code may see."""
        if self._is_in_pod:
            if len(found) <= self._asked:
                return Look(found)
            given = self._variables.get("NVIDIA_VISIBLE_DEVICES", "")
            own = _named(found, given) or _named(found, self._variables.get("CUDA_VISIBLE_DEVICES"))
        elif "CUDA_VISIBLE_DEVICES" in self._variables:
            own = _named(found, self._variables["CUDA_VISIBLE_DEVICES"])[: self._asked]
        else:
            own = found[: self._asked]
        return Look(own, None if own else "ambiguous")


def _named(found: list[Gpu], names: str | None) -> list[Gpu]:
    """By index, or by the beginning of a UUID."""
    return [
        gpu
        for name in dict.fromkeys((names or "").replace(",", " ").split())
        for gpu in found
        if name == gpu.number or (name.startswith("GPU-") and gpu.id.startswith(name))
    ]


def _row(line: str) -> Gpu | None:
    cells = [cell.strip() for cell in line.split(",", _FIELDS.count(","))]
    if len(cells) <= _FIELDS.count(",") or not cells[0].isdigit():
        return None
    number, uuid, percent, used, total, temperature, power, power_limit, name = cells
    return Gpu(
        number,
        uuid if uuid.startswith("GPU-") else number,
        name,
        _figure(percent, 0.01),
        _figure(used, _MEBIBYTE),
        _figure(total, _MEBIBYTE),
        _figure(temperature),
        _figure(power),
        _figure(power_limit),
    )


def _figure(text: str, unit: float = 1) -> float | None:
    """None for `[N/A]` and whatever else is no number."""
    with contextlib.suppress(ValueError):
        if math.isfinite(value := float(text)):
            return round(value * unit, 3)
    return None

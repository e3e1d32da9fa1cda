"""Samples one pod's use beside its step. Whatever goes wrong here, the step goes on."""

from __future__ import annotations

import contextlib
import itertools
import os
import sys
import threading
import time
from collections.abc import Iterator, Mapping

from ..journal import now_ms
from ..layout import Replica
from ..store import Store
from .cgroup import Cgroup
from .gpus import GpuProbe
from .meter import Meter
from .sender import Sender

# nvidia-smi is asked this long before a sample. A slower answer serves the next one.
_GPU_LEAD_SECONDS = 0.7
_LONGEST_FINISH_SECONDS = 1


def _pauses() -> Iterator[float]:
    return itertools.chain((1, 1, 3), itertools.repeat(5, 23), itertools.repeat(10))


class Sampler:
    def __init__(self, store: Store, replica: Replica, member: int = 0) -> None:
        self._sender = Sender(store, replica, member)
        self._has_started = False
        self._stopping = threading.Event()
        self._deadline: float | None = None

    def start(self, is_in_pod: bool, gpus: int, variables: Mapping[str, str] = os.environ) -> None:
        """`gpus` is what this pod asked for. Only the first call counts."""
        if self._has_started:
            return
        probe = GpuProbe(is_in_pod, gpus, dict(variables))
        with contextlib.suppress(RuntimeError):  # no thread to spare
            threading.Thread(target=self._sender.keep_sending, daemon=True).start()
            threading.Thread(target=self._run, args=(is_in_pod, probe), daemon=True).start()
            self._has_started = True

    def stop(self) -> None:
        """Have the last sample taken and stored, while the caller goes on."""
        self._deadline = self._deadline or time.monotonic() + _LONGEST_FINISH_SECONDS
        self._stopping.set()

    def finish(self) -> None:
        """Call it before the result is written: nobody looks for usage after that."""
        self.stop()
        if self._has_started and self._deadline:
            self._sender.is_done.wait(max(self._deadline - time.monotonic(), 0))

    def _run(self, is_in_pod: bool, probe: GpuProbe) -> None:
        try:
            self._keep_sampling(Meter(Cgroup() if is_in_pod else None, now_ms()), probe)
        except Exception as error:
            self._sender.is_done.set()
            print(f"slipway: usage is no longer sampled ({error!r})", file=sys.stderr)

    def _keep_sampling(self, meter: Meter, probe: GpuProbe) -> None:
        for pause in _pauses():
            if not self._stopping.wait(pause - _GPU_LEAD_SECONDS):
                probe.ask()
            is_last = self._stopping.wait(_GPU_LEAD_SECONDS)
            meter.sample(now_ms(), probe.latest, is_last)
            self._sender.offer(meter.record(is_last))
            if is_last:
                probe.close()
                return

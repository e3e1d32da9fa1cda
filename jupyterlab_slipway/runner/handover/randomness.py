"""The global random generators. One that nobody seeded is left to start afresh in each step."""

from __future__ import annotations

import contextlib
import functools
import pickle
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple


class _Kind(NamedTuple):
    get: Callable[[Any], Any]
    put: Callable[[Any, Any], Any]
    seeders: tuple[str, ...]
    peekers: tuple[str, ...]


def _torch_state(torch: Any) -> Any:
    gpus = torch.cuda.get_rng_state_all() if torch.cuda.is_initialized() else None
    return [bytes(state.tolist()) for state in (torch.random.get_rng_state(), *(gpus or ()))]


def _set_torch_state(torch: Any, states: list[bytes]) -> None:
    cpu, *gpus = (torch.tensor(list(state), dtype=torch.uint8, device="cpu") for state in states)
    torch.default_generator.set_state(cpu)
    if not gpus:
        torch.cuda.manual_seed_all(torch.initial_seed())  # takes effect if CUDA is ever used
    for device, state in enumerate(gpus[: torch.cuda.device_count()]):
        torch.cuda.set_rng_state(state, device)


_KINDS = {
    "random": _Kind(
        lambda it: it._inst.getstate(),
        lambda it, state: it._inst.setstate(state),
        ("seed", "setstate"),
        ("getstate",),
    ),
    "numpy.random": _Kind(
        lambda it: it.mtrand._rand.get_state(legacy=False),
        lambda it, state: it.mtrand._rand.set_state(state),
        ("seed", "set_state"),
        ("get_state",),
    ),
    "torch": _Kind(
        _torch_state, _set_torch_state, ("manual_seed", "set_rng_state"), ("initial_seed",)
    ),
}


class Randomness:
    """Each generator is known by its module's name."""

    def __init__(self) -> None:
        self.read: set[str] = set()
        """Those whose state from before this step made a difference."""
        self._seeded: set[str] = set()
        self._seeded_here: set[str] = set()
        self._at_start: dict[str, bytes] = {}

    def watch_new(self, _: str = "") -> None:
        for name, kind in _KINDS.items():
            module = sys.modules.get(name)
            if name not in self._at_start and hasattr(module, kind.seeders[0]):
                self._at_start[name] = self._snapshot(name)
                for function in (*kind.seeders, *kind.peekers):
                    self._wrap(name, function, function in kind.seeders)

    def _wrap(self, name: str, function: str, seeds: bool) -> None:
        original = getattr(sys.modules[name], function)

        @functools.wraps(original)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            if name not in self._seeded_here and (not seeds or self._has_moved(name)):
                self.read.add(name)
            if seeds:
                self._seeded.add(name)
                self._seeded_here.add(name)
            return original(*arguments, **keywords)

        watched.__module__, watched.__qualname__ = name, function
        setattr(sys.modules[name], function, watched)

    def state(self, name: str) -> Any:
        return _KINDS[name].get(sys.modules[name])

    def _snapshot(self, name: str) -> bytes:
        return pickle.dumps(self.state(name))

    def _has_moved(self, name: str) -> bool:
        return self._snapshot(name) != self._at_start[name]

    def restore(self, name: str, state: Any) -> None:
        _KINDS[name].put(sys.modules[name], state)
        self._seeded.add(name)

    def start_afresh(self) -> None:
        self.read.clear()
        self._seeded_here.clear()
        self._at_start = {name: self._snapshot(name) for name in self._at_start}

    def finish(self) -> dict[str, Any]:
        """Return the states that later steps must go on from."""
        moved = {name for name in self._at_start if self._has_moved(name)}
        self.read |= moved - self._seeded_here
        return {name: self.state(name) for name in sorted(moved & self._seeded | self._seeded_here)}

    @contextlib.contextmanager
    def undisturbed(self) -> Iterator[None]:
        """Loading a model may draw numbers that Run All would not."""
        states = {name: self.state(name) for name in self._at_start}
        flags = [(each, set(each)) for each in (self.read, self._seeded, self._seeded_here)]
        try:
            yield
        finally:
            for name, state in states.items():
                if self._snapshot(name) != pickle.dumps(state):
                    _KINDS[name].put(sys.modules[name], state)
            for each, before in flags:
                each &= before

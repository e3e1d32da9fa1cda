"""Gives processes that are spawned, not forked, the notebook's functions and classes.

Such a process imports a script's `__main__` again, which a notebook cannot offer. So each
definition that is pickled for it is also left in a folder, with the globals that it reads, and
the new process's `__main__` loads from there whatever it is asked for.
"""

from __future__ import annotations

import contextlib
import importlib.util
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

_RUNNER_PATH = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_SPAWN = "multiprocessing.spawn"


def serve_spawned_processes(scratch: str) -> None:
    """Most steps spawn nothing, so the work waits until multiprocessing imports that part."""
    if _SPAWN in sys.modules:
        _patch(sys.modules[_SPAWN], scratch)
    else:
        sys.meta_path.insert(0, _AfterImport(lambda module: _patch(module, scratch)))


class _AfterImport:
    def __init__(self, then: Callable[[Any], None]) -> None:
        self._then: Callable[[Any], None] | None = then

    def find_spec(self, name: str, *_: Any) -> Any:
        if name != _SPAWN or not self._then:
            return None
        then, self._then = self._then, None
        spec: Any = importlib.util.find_spec(name)
        execute = spec.loader.exec_module

        def execute_and_patch(module: Any) -> None:
            execute(module)
            then(module)

        spec.loader.exec_module = execute_and_patch
        return spec


def _patch(spawn: Any, scratch: str) -> None:
    prepare = spawn.get_preparation_data

    def get_preparation_data(name: str) -> Any:
        from .values.reduction import Call
        from .values.shelf import Shelf

        # It is unpickled first of all, in a process that does not have the runner on its path.
        arrival = (
            f"import sys; sys.path.insert(0, {_RUNNER_PATH!r})\n"
            f"from {__name__} import arrive\n"
            f"del sys.path[0]; arrive({scratch!r}, {Shelf.open(scratch).folder!r})"
        )
        return {**prepare(name), "slipway": Call(exec, arrival, {})}

    spawn.get_preparation_data = get_preparation_data


def arrive(scratch: str, folder: str) -> None:
    """In the new process."""
    from .values.shelf import take, unsent

    space = vars(sys.modules["__main__"])
    for name in ("main", "spawn_main"):  # multiprocessing's own, which would hide the notebook's
        space.pop(name, None)
    wanted: set[str] = set()
    loading: set[str] = set()
    lock = threading.RLock()

    def load(name: str) -> Any:
        path = os.path.join(folder, name)
        with lock:
            if name in loading or not os.path.isfile(path):
                raise AttributeError(f"module '__main__' has no attribute '{name}'")
            loading.add(name)
            try:
                space[name], uses = take(path)
            except Exception as error:
                if isinstance(error, AttributeError) and len(loading) > 1:
                    raise
                space[name], uses = unsent(name, error), []
            finally:
                loading.remove(name)
            wanted.update(uses)
            # One that needs a definition which is still loading gets another try after that.
            for other in sorted(wanted - loading):
                if other not in space:
                    with contextlib.suppress(AttributeError):
                        load(other)
            wanted.difference_update(space if loading else list(wanted))
            return space[name]

    space["__getattr__"] = load
    serve_spawned_processes(scratch)

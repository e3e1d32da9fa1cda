"""What the cells' process does around the cells, for a step that is alone as for one of many."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..packages.survey import installed_packages
from ..secrets import with_masks
from ..store import Store
from ..values.distributed import reading_locally, unwrapped
from ..values.missing import Missing
from .accesses import Accesses
from .loaded import Loaded
from .outputs import is_fitted_model, keep_outputs, metrics_among

if TYPE_CHECKING:
    from .sharing import Sharing


class Step:
    def __init__(self, shell: Any, task: dict[str, Any], open_store: Callable[[], Store]) -> None:
        self.sharing: Sharing | None = None
        self.accesses = Accesses(task["workspace"], [task["scratch"], *task["ownPaths"]])
        self._loaded = Loaded()
        self._shell = shell
        self._task = task
        self._open_store: Callable[[], Store] = lambda: with_masks(open_store(), task.get("masked"))
        self._umask = 0o002 if task["sharesStore"] else None
        self.accesses.watch(task["inherited"])
        if task["sharing"]:
            from . import sharing

            self.sharing = sharing.Sharing(shell, task, self._open_store(), self.accesses)

    def after_cell(self, source: str) -> None:
        with self.accesses.paused():
            self._loaded.after_cell(source, self._shell.user_ns)

    def finish(self, succeeded: bool) -> dict[str, Any]:
        """Store what is to be kept. Even a step that failed keeps the outputs that it has."""
        step, accesses = self._task["step"], self.accesses
        ticked = [name for name, is_kept in step["outputs"].items() if is_kept]
        report: dict[str, Any] = {"changes": {}, "units": {}, "reads": [], "listings": []}
        space = self._shell.user_ns
        changed = {name for name in space if name not in self._shell.user_ns_hidden}
        with accesses.paused(), contextlib.ExitStack() as stack:
            if "rank" in self._task:
                stack.enter_context(reading_locally())
            if self._umask is not None:
                stack.callback(os.umask, os.umask(self._umask))
            if self.sharing:
                self.sharing.fetch([*ticked, *step["metrics"]])
                report, changed = self.sharing.finish(succeeded and not self._task["isLast"])
            report.update(self._keep(ticked, changed, succeeded), packages=installed_packages())
        paths = ("read", "listed", "written", "replaced")
        return {
            **report,
            **{kind: sorted(getattr(accesses, kind)) for kind in paths},
            "variables": accesses.variables,
            "mayReadAny": accesses.may_read_any,
        }

    def _keep(self, ticked: list[str], changed: set[str], succeeded: bool) -> dict[str, Any]:
        step, note = self._task["step"], self._shell.note
        space = {
            name: unwrapped(value)
            for name, value in self._shell.user_ns.items()
            if type(value) is not Missing
        }
        chosen = {name: space[name] for name in ticked if name in space}
        for name in ticked if succeeded else ():
            if name not in space:
                note(f"The output {name} is not kept: the step ends without such a variable.")
        taken = {id(space.get(name)) for name in step["outputs"]}
        for name, value in space.items():
            is_new = name in changed and id(value) not in taken
            if is_new and is_fitted_model(value) and not self._loaded.is_unchanged(name, value):
                chosen[name] = value
                taken.add(id(value))
        store = self._open_store() if chosen else None
        return {
            "outputs": keep_outputs(chosen, store, self._task["scratch"], note) if store else [],
            "metrics": metrics_among({n: space[n] for n in step["metrics"] if n in space}),
        }

"""One step's part in a notebook of several: takes up the earlier steps' state, and hands on."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
import warnings
from collections.abc import Iterator
from typing import Any

from ..live.away import SlotsFromKernel, store_twins
from ..store import Store
from ..values.functions import global_names
from ..values.imports import Imports
from ..values.standard import spare
from ..values.units import Units
from .accesses import Accesses
from .modules import IMPORT, Modules
from .randomness import Randomness
from .saving import Saving
from .settings import Settings
from .slots import NAME, Slots, UnavailableError
from .state import PARAMETER
from .variables import Variables, own_names

SETTING, RANDOM = "setting:", "random:"
LINES = f"{SETTING}lines:repeated"
_BEFORE_IMPORTS = ("environment", "folder", "path")


class Sharing:
    """Create it before the prelude runs, and `begin` after."""

    def __init__(self, shell: Any, task: dict[str, Any], store: Store, accesses: Accesses) -> None:
        self._shell = shell
        self._task = task
        self._shared = shared = task["sharing"]
        self._accesses = accesses
        self._imports = imports = Imports(task["workspace"])
        self._randomness = Randomness()
        imports.after += [self._randomness.watch_new, self._note_search]
        imports.watch()
        # A kernel has no workspace around the notebook's folder.
        top = task["folder" if task["isLive"] else "workspace"]
        self._units = Units(store, shared["units"], imports, top, task["scratch"])
        self._units.checks_changes = not task["isLast"] and not task.get("rank")
        kind = SlotsFromKernel if task["isLive"] else Slots
        self._slots = slots = kind(self._units, shared["changes"], task["step"])
        self._units.on_live_use = slots.reads.add
        self._variables = Variables(shell, slots, self._loading)
        self._modules = Modules(imports, slots, task["workspace"])
        self._settings: Settings | None = None
        self._reported: set[str] = set()

    def _note_search(self, module: str) -> None:
        """Another step may write a module that this one looked for in vain."""
        if module and "." not in module and module not in sys.modules:
            self._accesses.note_read(os.path.join(self._task["folder"], f"{module}.py"))

    @contextlib.contextmanager
    def _loading(self) -> Iterator[None]:
        with self._randomness.undisturbed():
            yield
        for text in sorted(set(self._units.differences.values()) - self._reported):
            self._reported.add(text)
            between = "" if self._task["isLive"] else " between steps"
            self._shell.note(f"Versions differ{between}: {text}.", always=True)

    def begin(self) -> None:
        slots, imports = self._slots, self._imports
        names = {NAME + name: value for name, value in own_names(self._shell).items()}
        slots.held.update(self._units.add_live({**self._modules.new_globals(), **names}))
        imports.after.append(self._seal_modules)
        self._settings = settings = Settings(self._shell)
        imports.before.append(settings.before_import)
        imports.after.append(settings.after_import)
        self._variables.begin(self._task["cells"][0]["count"] if self._task["cells"] else 0)
        self._shell.repeated_lines.clear()  # every step runs the prelude's for itself
        slots.listings.add(SETTING)
        with self._shell.silenced(), self._loading():
            self._set(settings, _BEFORE_IMPORTS)
            for line in slots.load(LINES) if LINES in slots.inherited else ():
                self._shell.repeat(*line)
            self._modules.import_again()
            self._modules.restore()
            self._set(settings, tuple(settings.groups))
        for key in slots.under(RANDOM):
            with contextlib.suppress(ImportError, UnavailableError):
                importlib.import_module(name := key.removeprefix(RANDOM))
                self._randomness.restore(name, slots.load(key))
            slots.reads.discard(key)  # it counts as read only if the step draws from it
        held = [unit for key, unit in slots.held.items() if key in slots.inherited]
        self._variables.fetch(sorted({name for unit in held for name in unit.uses}))
        settings.start_afresh()
        self._randomness.start_afresh()
        self._accesses.on_evaluation = self._on_evaluation

    def _seal_modules(self, _: str) -> None:
        if new := self._modules.new_globals():
            self._slots.held.update(self._units.add_live(new))

    def _set(self, settings: Settings, groups: tuple[str, ...]) -> None:
        for group in groups:
            for key in self._slots.under(f"{SETTING}{group}:"):
                name = key.split(":", 2)[2]
                try:
                    importlib.import_module(settings.groups[group].module)
                except ImportError:
                    break  # so nothing in this step can depend on them
                try:
                    value = self._slots.load(key)
                    with contextlib.nullcontext() if group == "warnings" else _quietly():
                        settings.write(group, name, value)
                except Exception as error:
                    why = error if isinstance(error, UnavailableError) else f"was refused ({error})"
                    self._shell.note(f"The setting {name} of {group} {why}.", always=True)

    def _on_evaluation(self, code: Any) -> None:
        if self._imports.under_way:
            return
        if code:
            self._variables.fetch(global_names(code))
        else:
            self._variables.fetch_all()

    def before_cell(self, cell: dict[str, Any]) -> None:
        self._variables.before_cell(cell["use"])

    def after_cell(self, cell: dict[str, Any]) -> None:
        self._variables.after_cell(cell["index"], cell["use"])
        self._modules.after_cell(cell["use"], self._shell.user_ns)

    def on_error(self, error: BaseException) -> None:
        if isinstance(error, (ImportError, AttributeError)):
            self._slots.listings.add(IMPORT)
        self._variables.on_error(error)

    def fetch(self, names: list[str]) -> None:
        self._variables.fetch(names)

    def finish(self, hands_on: bool) -> tuple[dict[str, Any], set[str]]:
        """Return the step's report, and the names whose values it made or changed."""
        slots = self._slots
        self._accesses.on_evaluation = lambda _: None
        states = {RANDOM + name: state for name, state in self._randomness.finish().items()}
        slots.reads.update(RANDOM + name for name in self._randomness.read)
        self._modules.note_reads()
        changed = self._save(states) if hands_on else self._variables.changed(set())
        derived = self._shared["derived"]
        names = [key.removeprefix(NAME) for key in slots.reads if key not in slots.inherited]
        names += list(derived) if NAME in slots.listings else []
        parameters = {PARAMETER + each for name in ("*", *names) for each in derived.get(name, ())}
        report = {
            "changes": slots.changes,
            "units": slots.records,
            "reads": sorted(slots.reads | parameters),
            "listings": sorted(slots.listings),
        }
        # Another name for a value that an earlier step made is nothing new.
        old = {id(unit.value) for key, unit in slots.held.items() if key not in changed}
        return report, {key.removeprefix(NAME) for key, it in changed.items() if id(it) not in old}

    def _save(self, always: dict[str, Any]) -> dict[str, Any]:
        assert self._settings
        now, changed = self._settings.read(), self._settings.changed()
        with _quietly():
            stale = self._units.find_stale()
            for key in self._slots.under(SETTING):
                _, group, name = key.split(":", 2)
                if group in now and self._slots.unit_id(key) in stale:
                    changed.append((group, name))
            always.update(
                (f"{SETTING}{group}:{key}", now[group].get(key)) for group, key in changed
            )
            if self._shell.repeated_lines:
                earlier = self._slots.held.get(LINES)
                always[LINES] = [*(earlier.value if earlier else ()), *self._shell.repeated_lines]
            always.update(self._modules.changed(stale))
            saving = Saving(self._slots, self._variables, self._shared, stale)
            for text in saving.save(always):
                self._shell.note(text)
            if self._task["isLive"]:
                store_twins(self._slots, stale)
        for value in own_names(self._shell).values():
            spare(value)
        return saving.changed


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield

"""What cells depend on besides variables: settings, imports, installs and random state.

A step knows these by watching its cells. Nobody watched the kernel, so they are read from its
history, and from where a library differs from its defaults.
"""

from __future__ import annotations

import contextlib
import os
import re
import sys
import types
from collections.abc import Iterator
from typing import Any

from ..handover.modules import IMPORT, MODULE, Modules
from ..handover.randomness import Randomness
from ..handover.settings import setting_groups
from ..handover.sharing import LINES, RANDOM, SETTING
from ..handover.slots import Slots
from ..shell import INSTALLING, LASTING_MAGICS
from ..values.units import Units
from .history import History
from .needs import Needs

_DEFAULTS: dict[str, dict[str, Any]] = {
    "shell": {"ast_node_interactivity": "last_expr"},
    "decimal": {"prec": 28, "rounding": "ROUND_HALF_EVEN"},
    "numpy printing": {
        **{"precision": 8, "threshold": 1000, "edgeitems": 3, "linewidth": 75},
        **{"suppress": False, "floatmode": "maxprec", "sign": "-", "formatter": None},
    },
    "numpy errors": {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"},
    "scikit-learn": {
        **{"assume_finite": False, "print_changed_only": True, "display": "diagram"},
        **{"transform_output": "default", "enable_metadata_routing": False},
    },
    "torch": {"gradients": True, "deterministic": False, "matmul": "highest"},
    "torch printing": {"precision": 4, "threshold": 1000, "linewidth": 80, "sci_mode": None},
    "cudnn": {"deterministic": False, "benchmark": False},
    "keras": {"floatx": "float32"},
}
_BY_NAME = ("magics", "accessors")
RETURNING = (*_DEFAULTS, *_BY_NAME, "environment", "pandas", "matplotlib")
"""The groups of settings that the kernel takes over from the cells."""

_SETS_VARIABLES = re.compile(
    r"environ\[([^\]]+)\]\s*=(?!=)|(?:environ\.setdefault|putenv)\(([^,]+)"
    r"|environ\.update\(([^)]*)|%(?:set_)?env +(\w+)[ =]\S"
)
_OF_THE_IMAGE = ("PATH", "HOME", "LD_LIBRARY_PATH", "PYTHONPATH")
_LINE = re.compile(r"^(?:!|%(\w+) ?)(.*)$", re.MULTILINE)
_GENERATORS = ("random", "numpy.random", "torch")
_BUILT_ON = {"seaborn": "matplotlib", "pandas": "numpy", "sklearn": "numpy", "scipy": "numpy"}
_CONTAINERS = (dict, list, set)
_KERNELS_RECURSION = 3000


class Surroundings:
    def __init__(self, shell: Any, needs: Needs, units: Units, request: dict[str, Any]) -> None:
        self._shell = shell
        self._needs = needs
        self._units = units
        self._local = units.imports.local
        self._is_remote = request["isRemote"]
        self._home = request["home"]
        self._history = History(shell)
        self._words = set(re.findall(r"\w+", "\n".join([*request["sources"], *needs.sources()])))
        # Loading a setting imports its library, so only those that the cells use have theirs sent.
        packages = {"sys", "os", *needs.packages, *request["packages"]}
        self._packages = packages | {_BUILT_ON.get(name, name) for name in packages}
        if not self._words.isdisjoint(("plot", "hist", "boxplot")):
            self._packages.add("matplotlib")

    def values(self) -> dict[str, Any]:
        """By key."""
        found = {f"{SETTING}{group}:{key}": value for group, key, value in self._settings()}
        found.update(self._module_state())
        if lines := self._lines():
            found[LINES] = lines
        # Ranks that nobody seeded must not all draw the same numbers.
        for name in _GENERATORS if "seed" in self._history.text else ():
            if name in sys.modules and (name == "random" or name.split(".")[0] in self._packages):
                found[RANDOM + name] = Randomness().state(name)
        return found

    def imports(self) -> dict[str, Any]:
        """After `import xml.dom`, the name `xml` alone would not lead to `dom`."""
        imported = [*self._history.imports, *sorted(self._needs.modules & self._local.keys())]
        named = (name for name in imported if name.split(".")[0] in self._packages)
        return {IMPORT + name: {"version": ""} for name in named if name in sys.modules}

    def source(self) -> str:
        """Code from which the gateway learns the working folder and the user's modules."""
        lines = ["import os, sys"]
        if os.getcwd() != self._home:
            lines.append(f"os.chdir({os.path.relpath(os.getcwd(), self._home)!r})")
        lines += [f"sys.path.append({folder!r})" for folder in self._search_path()]
        used = sorted(self._needs.modules & self._local.keys())
        return "\n".join([*lines, *(f"import {name}" for name in used)])

    def _settings(self) -> Iterator[tuple[str, str, Any]]:
        for match in _SETS_VARIABLES.finditer(self._history.text):
            for name in re.findall(r"\w+", "".join(match.groups(""))):
                if name in os.environ and name not in _OF_THE_IMAGE:
                    yield "environment", name, os.environ[name]
        if os.getcwd().startswith(f"{self._home}/"):
            yield "folder", "current", os.getcwd()
        if folders := self._search_path():
            yield "path", "added", [folders, []]
        if sys.getrecursionlimit() > _KERNELS_RECURSION:
            yield "python", "recursion", sys.getrecursionlimit()
        for name, group in setting_groups(self._shell).items():
            is_used = group.module.split(".")[0] in self._packages or name == "warnings"
            if is_used and group.module in sys.modules:
                # A library of another version may keep its settings elsewhere.
                with contextlib.suppress(Exception):
                    module = sys.modules[group.module]
                    chosen = self._chosen(name, module, group.read(module))
                    yield from [(name, key, value) for key, value in chosen.items()]

    def _chosen(self, group: str, module: Any, now: dict[str, Any]) -> dict[str, Any]:
        if group in _BY_NAME:
            return {key: value for key, value in now.items() if key.split()[-1] in self._words}
        if group == "warnings" and re.search("filterwarnings|simplefilter", self._history.text):
            known = {"builtins", *self._packages}
            return {
                "filters": [f for f in now["filters"] if f[2].__module__.split(".")[0] in known]
            }
        defaults = _DEFAULTS.get(group, {})
        if group == "pandas":
            options = module._config.config._registered_options
            defaults = {key: option.defval for key, option in options.items()}
        elif group == "matplotlib":
            defaults = {k: v for k, v in dict.items(module.rcParamsOrig) if k != "backend"}
        elif group == "torch":
            defaults = {**defaults, "dtype": module.float32}
        return {key: now[key] for key in now if key in defaults and now[key] != defaults[key]}

    def _search_path(self) -> list[str]:
        """The entries through which the user's own modules were found."""
        files = [os.path.abspath(str(module.__file__)) for module in self._local.values()]
        is_extended = "sys.path" in self._history.text or "addsitedir" in self._history.text
        folders = dict.fromkeys(map(os.path.abspath, sys.path if is_extended else ()))
        return [
            os.path.relpath(folder)
            for folder in folders
            if folder != os.getcwd() and any(file.startswith(f"{folder}/") for file in files)
        ]

    def _lines(self) -> list[tuple[str, str]]:
        lines = [
            (magic, self._shell.var_expand(line))
            for magic, line in _LINE.findall(self._history.text)
            if (self._is_remote and INSTALLING.search(f"{magic} {line} "))
            or (LASTING_MAGICS.fullmatch(magic) and magic != "matplotlib")
        ]
        # The job has its own Python.
        return list(
            dict.fromkeys((m, text.replace(sys.executable, "python3")) for m, text in lines)
        )

    def _module_state(self) -> dict[str, Any]:
        """Only what the notebook changed: a module's own `DEVICE` must be worked out anew there."""
        space, paths = self._shell.user_ns, list(dict.fromkeys(self._history.patches))
        modules = Modules(self._units.imports, Slots(self._units, {}, None), self._home)
        modules.after_cell({"patches": paths}, space)
        patched = modules.changed(set()).items()
        found = {k: v for k, v in patched if k.split(":")[1].split(".")[0] in self._packages}
        state = modules.new_globals()
        for first, *rest in (path.split(".") for path in paths):
            root = space.get(first)
            names = [key for key in state if state[key] is root and type(root) in _CONTAINERS]
            if type(root) is types.ModuleType:
                names = [f"{MODULE}{root.__name__}:{'.'.join(rest[:n])}" for n in (1, 2)]
            for key in names if self._uses_own_modules() else ():
                if key in state:
                    found[key] = state[key]
        return found

    def _uses_own_modules(self) -> bool:
        return any(name.split(".")[0] in self._packages for name in self._local)

"""Settings of the process and of common libraries, each readable and writable by key."""

from __future__ import annotations

import contextlib
import importlib
import logging
import os
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

UNSET = None
"""The value of a key that has gone, such as a deleted environment variable."""


class Group(NamedTuple):
    module: str
    """It has no settings until this is imported."""
    read: Callable[[Any], dict[str, Any]]
    write: Callable[[Any, str, Any], Any]


def _pairs(module: str, **accessors: tuple[str, str]) -> Group:
    """For settings that have a function to get them and one to set them."""

    def read(source: Any) -> dict[str, Any]:
        return {
            key: getattr(source, get)()
            for key, (get, _) in accessors.items()
            if hasattr(source, get)
        }

    return Group(module, read, lambda source, key, value: getattr(source, accessors[key][1])(value))


def _keywords(module: str, get: str, put: str) -> Group:
    """For settings that come as one dict and are set by keyword."""
    return Group(
        module,
        lambda source: dict(getattr(source, get)()),
        lambda source, key, value: getattr(source, put)(**{key: value}),
    )


def _attributes(module: str, find: Callable[[Any], Any], *names: str) -> Group:
    return Group(
        module,
        lambda source: {name: getattr(find(source), name) for name in names},
        lambda source, key, value: setattr(find(source), key, value),
    )


def _set_variable(_: Any, name: str, value: str | None) -> None:
    if value is UNSET:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value
    if name == "TZ":
        importlib.import_module("time").tzset()


def _enter(_: Any, __: str, folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)


def _import_path() -> Group:
    """Only what was added travels, since the rest belongs to the image."""
    base = list(sys.path)

    def read(_: Any) -> dict[str, Any]:
        last = max((at for at, entry in enumerate(sys.path) if entry in base), default=0)
        ends = sys.path[:last], sys.path[last:]
        return {"added": [[entry for entry in end if entry not in base] for end in ends]}

    def write(_: Any, __: str, added: list[list[str]]) -> None:
        sys.path[:] = [*added[0], *base, *added[1]]

    return Group("sys", read, write)


def _pandas_options(pandas: Any) -> dict[str, Any]:
    def flat(table: dict[str, Any], prefix: str) -> dict[str, Any]:
        found = {}
        for name, value in table.items():
            key = prefix + name
            found.update(flat(value, f"{key}.") if isinstance(value, dict) else {key: value})
        return found

    return flat(pandas._config.config._global_config, "")


def _plot_options(matplotlib: Any) -> dict[str, Any]:
    options = dict(dict.items(matplotlib.rcParams))
    del options["interactive"]  # the inline backend sets it when the first figure is made
    if not isinstance(options["backend"], str) or "inline" in options["backend"]:
        options["backend"] = "inline"
    return options


def _set_plot_option(matplotlib: Any, key: str, value: Any) -> None:
    if key != "backend":
        matplotlib.rcParams[key] = value
    elif value != "inline":
        matplotlib.use(value)


def _open_figures(helpers: Any) -> dict[str, Any]:
    return {"open": [manager.canvas.figure for manager in helpers.Gcf.figs.values()]}


def _set_colour(colors: Any, code: str, value: Any) -> None:
    colors.get_named_colors_mapping()[code] = value


def _set_filters(warnings: Any, _: str, filters: list[Any]) -> None:
    warnings.resetwarnings()
    warnings.filters[:] = filters


def _loggers(_: Any) -> dict[str, Any]:
    found: dict[str, Any] = {"": logging.root.manager.disable}
    for name, logger in [("root", logging.root), *logging.root.manager.loggerDict.items()]:
        if isinstance(logger, logging.Logger):
            state = logger.level, logger.propagate, logger.disabled, [*logger.handlers]
            if state != (0, True, False, []):
                found[name] = state
    return found


def _set_logger(_: Any, name: str, state: Any) -> None:
    if not name:
        logging.disable(state)
        return
    logger = logging.getLogger(name)
    level, logger.propagate, logger.disabled, handlers = state or (0, True, False, [])
    logger.handlers = list(handlers)
    logger.setLevel(level)


def _notebook_magics(shell: Any) -> dict[str, Any]:
    tables = shell.magics_manager.magics.items()
    found = ((f"{kind} {name}", magic) for kind, table in tables for name, magic in table.items())
    return {key: magic for key, magic in found if getattr(magic, "__module__", "") == "__main__"}


def _set_magic(shell: Any, key: str, magic: Any) -> None:
    kind, name = key.split(" ", 1)
    shell.magics_manager.magics[kind][name] = magic


def _set_tensor_printing(torch: Any, key: str, value: Any) -> None:
    setattr(torch._tensor_str.PRINT_OPTS, key, value)


def _accessors(pandas: Any) -> dict[str, Any]:
    """Those of the notebook's own, by the class and the name that they are registered under."""
    return {
        f"{kind.lower()} {name}": accessor
        for kind in ("DataFrame", "Series", "Index")
        for name in getattr(pandas, kind)._accessors
        for accessor in [getattr(vars(getattr(pandas, kind)).get(name), "_accessor", None)]
        if getattr(accessor, "__module__", None) == "__main__"
    }


def _set_accessor(pandas: Any, key: str, accessor: Any) -> None:
    kind, name = key.split(" ", 1)
    getattr(pandas.api.extensions, f"register_{kind}_accessor")(name)(accessor)


def _dialects(csv: Any) -> dict[str, Any]:
    fields = (
        "delimiter doublequote escapechar lineterminator quotechar quoting skipinitialspace strict"
    )
    dialects = {name: csv.get_dialect(name) for name in csv.list_dialects()}
    return {name: {f: getattr(each, f) for f in fields.split()} for name, each in dialects.items()}


def setting_groups(shell: Any) -> dict[str, Group]:
    """In the order in which they are set. The first three affect imports."""
    return {
        "environment": Group("os", lambda _: dict(os.environ), _set_variable),
        "folder": Group("os", lambda _: {"current": os.getcwd()}, _enter),
        "path": _import_path(),
        "python": _pairs(
            "sys",
            recursion=("getrecursionlimit", "setrecursionlimit"),
            digits=("get_int_max_str_digits", "set_int_max_str_digits"),
        ),
        "locale": Group(
            "locale",
            lambda locale: {"all": locale.setlocale(locale.LC_ALL)},
            lambda locale, _, value: locale.setlocale(locale.LC_ALL, value),
        ),
        "warnings": Group("warnings", lambda source: {"filters": [*source.filters]}, _set_filters),
        "logging": Group("logging", _loggers, _set_logger),
        "decimal": _attributes("decimal", lambda it: it.getcontext(), "prec", "rounding", "Emax"),
        "shell": _attributes("sys", lambda _: shell, "ast_node_interactivity"),
        "future": _attributes("sys", lambda _: shell.compile, "flags"),
        "csv": _pairs("csv", limit=("field_size_limit", "field_size_limit")),
        "dialects": Group("csv", _dialects, lambda it, k, v: it.register_dialect(k, **v)),
        "calendar": _pairs("calendar", first=("firstweekday", "setfirstweekday")),
        "magics": Group(
            "sys", lambda _: _notebook_magics(shell), lambda _, k, v: _set_magic(shell, k, v)
        ),
        "numpy printing": _keywords("numpy", "get_printoptions", "set_printoptions"),
        "numpy errors": _keywords("numpy", "geterr", "seterr"),
        "pandas": Group("pandas", _pandas_options, lambda it, k, v: it.set_option(k, v)),
        "accessors": Group("pandas", _accessors, _set_accessor),
        "scikit-learn": _keywords("sklearn", "get_config", "set_config"),
        "matplotlib": Group("matplotlib", _plot_options, _set_plot_option),
        "colours": Group(
            "matplotlib.colors",
            lambda it: {code: it.get_named_colors_mapping()[code] for code in "bgrcmyk"},
            _set_colour,
        ),
        "colour maps": Group(
            "matplotlib",
            lambda it: dict(it.colormaps._cmaps),
            lambda it, name, value: it.colormaps.register(value, name=name, force=True),
        ),
        # Loading a figure opens it again.
        "figures": Group("matplotlib._pylab_helpers", _open_figures, lambda *_: None),
        "torch": _pairs(
            "torch",
            dtype=("get_default_dtype", "set_default_dtype"),
            gradients=("is_grad_enabled", "set_grad_enabled"),
            deterministic=("are_deterministic_algorithms_enabled", "use_deterministic_algorithms"),
            matmul=("get_float32_matmul_precision", "set_float32_matmul_precision"),
        ),
        "torch printing": Group(
            "torch", lambda it: dict(vars(it._tensor_str.PRINT_OPTS)), _set_tensor_printing
        ),
        "cudnn": _attributes("torch", lambda it: it.backends.cudnn, "deterministic", "benchmark"),
        "keras": _pairs("keras.config", floatx=("floatx", "set_floatx")),
    }


class Settings:
    """Tells what the cells changed. What an import changes, the next step's import does too."""

    def __init__(self, shell: Any) -> None:
        self.groups = setting_groups(shell)
        self._baseline = self._before_import = self.read()

    def read(self) -> dict[str, dict[str, Any]]:
        found = {}
        for name, group in self.groups.items():
            if group.module in sys.modules:
                # A library of another version may keep its settings elsewhere.
                with contextlib.suppress(Exception):
                    found[name] = group.read(sys.modules[group.module])
        return found

    def write(self, name: str, key: str, value: Any) -> None:
        group = self.groups[name]
        group.write(importlib.import_module(group.module), key, value)

    def start_afresh(self) -> None:
        self._baseline = self.read()

    def before_import(self) -> None:
        self._before_import = self.read()

    def after_import(self, _: str) -> None:
        for name, values in self.read().items():
            before, baseline = self._before_import.get(name), self._baseline.setdefault(name, {})
            for key in values if before is None else _differing(before, values):
                if before is None or _is_same(baseline.get(key), before.get(key)):
                    baseline[key] = values.get(key)

    def changed(self) -> list[tuple[str, str]]:
        now = self.read()
        known = (name for name in now if name in self._baseline)
        return [
            (name, key) for name in known for key in _differing(self._baseline[name], now[name])
        ]


def _differing(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    return [key for key in {**before, **after} if not _is_same(before.get(key), after.get(key))]


def _is_same(one: Any, other: Any) -> bool:
    try:
        return one is other or bool(one == other)
    except Exception:
        return False

"""Functions that no module holds, with their closures and code."""

from __future__ import annotations

import ast
import contextlib
import dis
import functools
import gc
import importlib
import inspect
import linecache
import marshal
import re
import sys
import types
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .imports import is_importable
from .reduction import Call, CannotTravelError, Reduction, with_state

if TYPE_CHECKING:
    from .pickler import Packer

PYTHON = "{}.{}".format(*sys.version_info)
_ATTRIBUTES = (
    "__name__",
    "__qualname__",
    "__module__",
    "__doc__",
    "__defaults__",
    "__kwdefaults__",
)
_ON_GLOBALS = ("_GLOBAL", "_GLOBALS", "LOAD_NAME")
_KERNELS_CELL = re.compile(r"/(ipykernel|xpython)_\d+/\d+\.py$")
_MOST_REPLAYED = 10_000_000
REACHING_ALL = ("eval", "exec", "globals")
"""Code that uses one of these may read any global."""
CachedFunction = type(functools.lru_cache(lambda: None))
_DEFINITIONS = (type, types.FunctionType, CachedFunction)


def is_definition(value: Any) -> bool:
    """Whether it is a function or class of the notebook's."""
    return issubclass(type(value), _DEFINITIONS) and value.__module__ == "__main__"


def reduce_function(packer: Packer, function: types.FunctionType) -> Reduction:
    if is_importable(function):
        return None
    space: Any = function.__globals__
    module = sys.modules.get(space.get("__name__", ""))
    if space is vars(sys.modules["__main__"]):
        packer.uses.update(global_names(function.__code__))
    if module and vars(module) is space:
        space = Call(module_namespace, space["__name__"])
    else:
        # Functions from `exec` or `%run` share a namespace. If it cannot go, their own parts do.
        packer.has_second_way = True
        used = ["__name__", *global_names(function.__code__)]
        if packer.takes_second_way:
            space = {name: space[name] for name in used if name in space}
    state = {name: getattr(function, name) for name in (*_ATTRIBUTES, "__dict__")}
    with contextlib.suppress(NameError):  # from 3.14 on, they are evaluated when asked for
        state["__annotations__"] = function.__annotations__
    return with_state(_function, (function.__code__, space, function.__closure__), set_each, state)


def module_namespace(name: str) -> dict[str, Any]:
    return vars(importlib.import_module(name))


def _function(code: types.CodeType, space: dict[str, Any], closure: Any) -> types.FunctionType:
    space.setdefault("__builtins__", sys.modules["builtins"])
    return types.FunctionType(code, space, closure=closure)


def set_each(target: Any, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(target, name, value)


def _nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _nested(constant)


@functools.cache
def global_names(code: types.CodeType) -> list[str]:
    instructions = (each for inner in _nested(code) for each in dis.get_instructions(inner))
    return [each.argval for each in instructions if each.opname.endswith(_ON_GLOBALS)]


def reduce_cell(_: Packer, cell: Any) -> Reduction:
    try:
        return with_state(_cell, (), set_each, {"cell_contents": cell.cell_contents})
    except ValueError:
        return _cell, ()


def _cell() -> Any:
    return types.CellType()


def reduce_code(packer: Packer, code: types.CodeType) -> Reduction:
    if packer.is_checking:
        return str, (code.co_name,)
    file = code.co_filename
    is_cell = file.startswith("<ipython-input") or _KERNELS_CELL.search(file)
    lines = linecache.getlines(file) if is_cell else []
    place = file, code.co_name, code.co_firstlineno, code.co_freevars
    # Later versions of the format depend on reference counts, and so differ from run to run.
    return _code, (marshal.dumps(code, 2), PYTHON, lines and "".join(lines), *place)


def _code(data: bytes, python: str, source: str, file: str, *place: Any) -> Any:
    """Bytecode runs only in the version that made it. In another, the cell is compiled again."""
    if source:
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    if python == PYTHON:
        return marshal.loads(data)
    found = []
    with contextlib.suppress(SyntaxError):
        whole = compile(source or "", file, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True)
        found = [c for c in _nested(whole) if (c.co_name, c.co_firstlineno, c.co_freevars) == place]
    if len(found) != 1:
        raise CannotTravelError(f"code from Python {python} that cannot be compiled again here")
    return found[0]


def reduce_generator(packer: Packer, generator: Any) -> Reduction:
    """One that has not begun is made again; one that has ended is as good as any other."""
    frame = generator.gi_frame
    if frame is None:
        return _ended_generator, ()
    code, values = generator.gi_code, dict(frame.f_locals)
    if packer.is_checking:
        return str, ((frame.f_lasti, values),)
    is_new = inspect.getgeneratorstate(generator) == inspect.GEN_CREATED
    if not is_new or code.co_freevars or frame.f_globals is not vars(sys.modules["__main__"]):
        raise CannotTravelError("a generator that is under way")
    packer.uses.update(global_names(code))
    return _generator, (code, values, generator.__qualname__)


def _generator(code: types.CodeType, values: dict[str, Any], name: str) -> Any:
    function = _function(code, vars(sys.modules["__main__"]), None)
    function.__qualname__ = name
    spec = inspect.getargs(code)
    given = [values[name] for name in spec.args[: code.co_argcount]]
    keywords = {name: values[name] for name in spec.args[code.co_argcount :]}
    more, more_keywords = values.get(spec.varargs or "", ()), values.get(spec.varkw or "", {})
    return function(*given, *more, **keywords, **more_keywords)


def _ended_generator() -> Any:
    generator = (item for item in [None])
    generator.close()
    return generator


def reduce_cached(_: Packer, cached: Any) -> Reduction:
    """With its entries: a call that misses them would print, draw or count once more."""
    if is_importable(cached):
        return None
    counts, settings = cached.cache_info(), cached.cache_parameters()
    attributes = {key: value for key, value in vars(cached).items() if key != "cache_parameters"}
    calls = [(*_call_of(key, settings["typed"]), result) for key, result in _entries(cached)]
    state = attributes, calls, counts.hits, counts.misses
    return with_state(_cached, (settings,), _fill_cached, state)


def _entries(cached: Any) -> list[tuple[Any, Any]]:
    parts, counts = gc.get_referents(cached), cached.cache_info()
    tables = [part for part in parts if type(part) is dict and part is not vars(cached)]
    table = next((t for t in reversed(tables) if len(t) == counts.currsize), {})
    if counts.maxsize is None:
        return list(table.items())
    # A bounded cache shows each key and then its result, least recently used first.
    keys, remaining = {id(key) for key in table}, iter(parts)
    return [(part, next(remaining)) for part in remaining if id(part) in keys]


def _call_of(key: Any, typed: bool) -> tuple[tuple[Any, ...], dict[str, Any]]:
    parts = key if type(key) is tuple else (key,)
    mark = next((at for at, part in enumerate(parts) if type(part) is object), None)
    if mark is None:
        return parts[: len(parts) // 2 if typed else None], {}
    count = (len(parts) - 1 - 2 * mark) // 3 if typed else (len(parts) - 1 - mark) // 2
    pairs = parts[mark + 1 : mark + 1 + 2 * count]
    return parts[:mark], dict(zip(pairs[::2], pairs[1::2]))


def _cached(settings: dict[str, Any]) -> Any:
    def call(*arguments: Any, **keywords: Any) -> Any:
        return cached.__wrapped__(*arguments, **keywords)

    cached: Any = functools.lru_cache(**settings)(call)
    return cached


def _fill_cached(cached: Any, state: tuple[Any, ...]) -> None:
    attributes, calls, hits, misses = state
    answers: list[Any] = []
    cached.__wrapped__ = lambda *_, **__: answers.pop()
    for _ in range(min(misses - len(calls), _MOST_REPLAYED)):
        with contextlib.suppress(IndexError):
            cached()
    for arguments, keywords, result in calls:
        answers[:] = [result]
        cached(*arguments, **keywords)
    for _ in range(min(hits, _MOST_REPLAYED) if calls else 0):
        cached(*calls[-1][0], **calls[-1][1])
    vars(cached).update(attributes)

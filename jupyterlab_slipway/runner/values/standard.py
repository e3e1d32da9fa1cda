"""Objects of Python's own that pickle refuses, or would get wrong."""

from __future__ import annotations

import _thread
import collections
import functools
import gc
import importlib
import io
import logging
import os
import pathlib
import re
import struct
import sys
import tempfile
import types
import typing
import weakref
from typing import TYPE_CHECKING, Any

from .functions import set_each
from .reduction import Call, CannotTravelError, Reducer, Reduction, with_state

if TYPE_CHECKING:
    from .pickler import Packer

_DICT_VIEWS = {
    type(getattr(kind(), name)()): getattr(kind, name)
    for kind in (dict, collections.OrderedDict)
    for name in ("keys", "values", "items")
}


def _reduce_module(_: Packer, module: types.ModuleType) -> Reduction:
    if sys.modules.get(module.__name__) is module:
        return importlib.import_module, (module.__name__,)
    spec = vars(module).get("__spec__")
    if spec and sys.modules.get(spec.name) is module:
        return importlib.import_module, (spec.name,)
    raise CannotTravelError("a module that was not imported by name")


def _reduce_view(_: Packer, view: Any) -> Reduction:
    (table,) = gc.get_referents(view)
    return _DICT_VIEWS[type(view)], (table,)


def _reduce_proxy(_: Packer, proxy: Any) -> Reduction:
    return types.MappingProxyType, (dict(proxy),)


def _reduce_method(_: Packer, method: types.MethodType) -> Reduction:
    function, owner = method.__func__, method.__self__
    by_name = getattr(type(owner), getattr(function, "__name__", ""), None) is function
    # By name where that is exact, since a library's function may be another in the next image.
    return (
        (_bound, (owner, function.__name__)) if by_name else (types.MethodType, (function, owner))
    )


def _bound(owner: Any, name: str) -> Any:
    return types.MethodType(getattr(type(owner), name), owner)


def _reduce_wrapper(_: Packer, wrapper: Any) -> Reduction:
    return type(wrapper), (wrapper.__func__,)


def _reduce_property(_: Packer, value: property) -> Reduction:
    return property, (value.fget, value.fset, value.fdel, value.__doc__)


def _reduce_reference(_: Packer, reference: Any) -> Reduction:
    target = reference()
    if reference.__callback__ and target is not None:
        raise CannotTravelError("a weak reference with a callback")
    return _reference, (target,)


def _reference(target: Any) -> Any:
    return weakref.ref(set() if target is None else target)


def _reduce_weak_table(_: Packer, table: Any) -> Reduction:
    return type(table), (), None, None, iter(list(table.items()))


def _reduce_path(_: Packer, path: Any) -> Reduction:
    """As one text, in which the workspace can be found. Its class moved in Python 3.13."""
    cls = type(path)
    is_own = getattr(pathlib, cls.__name__, None) is cls
    return (_path, (cls.__name__, str(path))) if is_own else (cls, (str(path),))


def _path(kind: str, text: str) -> Any:
    return getattr(pathlib, kind)(text)


def _reduce_match(_: Packer, match: Any) -> Reduction:
    """The search is made again, from where it matched if that is what it takes."""
    for search in (match.re.search, match.re.match, match.re.fullmatch):
        for start in (match.pos, match.start()):
            if (again := search(match.string, start, match.endpos)) and again.regs == match.regs:
                return _match, (match.re, search.__name__, match.string, start, match.endpos)
    return None


def _match(pattern: Any, how: str, *where: Any) -> Any:
    return getattr(pattern, how)(*where)


def _reduce_lock(_: Packer, lock: Any) -> Reduction:
    is_free = lock.acquire(blocking=False)
    if is_free:
        lock.release()
    if isinstance(lock, _thread.LockType):
        return _lock, (not is_free,)
    if not is_free or lock._is_owned():
        raise CannotTravelError("a lock that is held")
    return type(lock), ()


def _lock(is_held: bool) -> Any:
    lock = _thread.allocate_lock()
    if is_held:
        lock.acquire()
    return lock


def _reduce_type_variable(_: Packer, variable: Any) -> Reduction:
    names = "bound", "covariant", "contravariant"
    options = {name: getattr(variable, f"__{name}__") for name in names}
    make = functools.partial(typing.TypeVar, **options)
    return make, (variable.__name__, *variable.__constraints__)


def _reduce_new_type(_: Packer, new: Any) -> Reduction:
    return with_state(type(new), (new.__name__, new.__supertype__), set_each, dict(vars(new)))


def _reduce_file(packer: Packer, file: Any) -> Reduction:
    """A file with a name is opened again at the same place. It travels with the other files."""
    options = {name: getattr(file, name) for name in ("encoding", "errors") if hasattr(file, name)}
    name, mode = getattr(file, "name", None), getattr(file, "mode", None)
    if file.closed:
        return _closed_file, (name, mode or "r", options)
    is_named = isinstance(name, (str, os.PathLike)) and mode and os.path.isfile(name)
    if not is_named or not os.path.samestat(os.stat(name), os.fstat(file.fileno())):  # type: ignore[arg-type]
        raise CannotTravelError("an open file that cannot be found again by its name")
    try:
        position = file.tell()
    except OSError:
        raise CannotTravelError("a text file that is partly read by a loop or `next`") from None
    if file.writable():
        file.flush()
    if options and _keeps_line_ends(file):
        options["newline"] = ""
    raw = isinstance(file, io.FileIO)
    return _open_file, (os.path.abspath(name), name, mode, position, raw, options)  # type: ignore[arg-type]


def _keeps_line_ends(file: Any) -> bool:
    """Whether it was opened with `newline=""`, which no attribute says."""
    return any(type(part) is str and not part for part in gc.get_referents(file))


def _open_file(path: str, name: Any, mode: str, position: int, raw: bool, options: Any) -> Any:
    def opener(_: Any, flags: int) -> int:
        return os.open(path, flags & ~(os.O_TRUNC | os.O_EXCL))

    file = open(name, mode, 0 if raw else -1, opener=opener, **options)  # noqa: SIM115
    file.seek(position)
    return file


def _closed_file(name: Any, mode: str, options: Any) -> Any:
    def opener(*_: Any) -> int:
        return os.open(os.devnull, os.O_RDWR)

    with open(
        name if isinstance(name, str) else os.devnull, mode, opener=opener, **options
    ) as file:
        return file


def _reduce_connection(packer: Packer, connection: Any) -> Reduction:
    """A database in a file is opened again. What only the connection knows cannot be."""
    try:
        changes = connection.total_changes
    except Exception:
        raise CannotTravelError("a closed database connection") from None
    if packer.is_checking:
        return str, ((changes, connection.in_transaction),)
    cursor = connection.cursor()
    cursor.row_factory = None
    files = [row[2] for row in cursor.execute("pragma database_list")]
    if len(files) != 1 or not files[0] or connection.in_transaction:
        raise CannotTravelError("a database connection with data in memory or not yet committed")
    names = "isolation_level", "row_factory", "text_factory"
    state = {name: getattr(connection, name) for name in names}
    (keys,) = cursor.execute("pragma foreign_keys").fetchone()
    return with_state(_connection, (files[0], keys), set_each, state)


def _connection(file: str, foreign_keys: int) -> Any:
    connection = importlib.import_module("sqlite3").connect(file)
    connection.execute(f"pragma foreign_keys = {foreign_keys:d}")
    return connection


def _reduce_temporary_folder(_: Packer, folder: Any) -> Reduction:
    is_alive = os.path.isdir(folder.name)
    state = {name: value for name, value in vars(folder).items() if name != "_finalizer"}
    return _temporary_folder, (type(folder), state, is_alive)


def _temporary_folder(cls: Any, state: dict[str, Any], is_alive: bool) -> Any:
    folder = cls.__new__(cls)
    vars(folder).update(state, _finalizer=weakref.finalize(folder, int))
    if is_alive:
        os.makedirs(folder.name, exist_ok=True)
    return folder


def _reduce_temporary_file(_: Packer, wrapper: Any) -> Reduction:
    file = wrapper.file
    options = {name: getattr(file, name) for name in ("encoding", "errors") if hasattr(file, name)}
    if file.closed:
        again = Call(_closed_file, wrapper.name, file.mode, options)
    else:
        file.flush()
        again = Call(_open_file, wrapper.name, wrapper.name, file.mode, file.tell(), False, options)
    return type(wrapper), (again, wrapper.name, False)


def spare(value: Any) -> None:
    """Keep the end of this process from tidying away what later steps may use."""
    if type(value) is tempfile.TemporaryDirectory:
        value._finalizer.detach()  # type: ignore[attr-defined]
    elif type(value) is tempfile._TemporaryFileWrapper:
        value._closer.delete = False
    for cls in type(value).__mro__:
        if cls.__module__ == "__main__" and "__del__" in vars(cls):
            type.__delattr__(cls, "__del__")


def _reduce_log_file(_: Packer, handler: Any) -> Reduction:
    """It opens its file again when it next writes, and must not empty it then."""
    handler.flush()
    return _log_handler, (type(handler), {**_without_lock(handler), "stream": None, "mode": "a"})


def _without_lock(handler: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(handler).items() if name != "lock"}


def _log_handler(cls: Any, state: dict[str, Any]) -> Any:
    handler = cls.__new__(cls)
    logging.Handler.__init__(handler)
    vars(handler).update(state)
    return handler


def _refuse(what: str) -> Reducer:
    def refuse(*_: Any) -> Reduction:
        raise CannotTravelError(what)

    return refuse


BY_TYPE: dict[Any, Reducer] = {
    **dict.fromkeys(_DICT_VIEWS, _reduce_view),
    **dict.fromkeys((classmethod, staticmethod), _reduce_wrapper),
    **dict.fromkeys((_thread.LockType, _thread.RLock), _reduce_lock),
    **dict.fromkeys((weakref.WeakKeyDictionary, weakref.WeakValueDictionary), _reduce_weak_table),
    **dict.fromkeys(
        (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.FileIO),
        _reduce_file,
    ),
    types.MappingProxyType: _reduce_proxy,
    types.MethodType: _reduce_method,
    property: _reduce_property,
    re.Match: _reduce_match,
    struct.Struct: lambda _, packing: (struct.Struct, (packing.format,)),
    weakref.WeakSet: lambda _, items: (weakref.WeakSet, (list(items),)),
    weakref.ref: _reduce_reference,
    typing.TypeVar: _reduce_type_variable,
    typing.NewType: _reduce_new_type,
}

# These hold for subclasses too, and need no import to be named.
BY_NAME: dict[str, Reducer] = {
    "builtins.module": _reduce_module,
    "builtins.coroutine": _refuse("a coroutine"),
    "pathlib.PurePath": _reduce_path,
    "logging.FileHandler": _reduce_log_file,
    "sqlite3.Connection": _reduce_connection,
    "sqlite3.Cursor": _refuse("a database cursor"),
    "tempfile.TemporaryDirectory": _reduce_temporary_folder,
    "tempfile._TemporaryFileWrapper": _reduce_temporary_file,
    "threading.Thread": _refuse("a thread"),
    "socket.socket": _refuse("a network connection"),
    "subprocess.Popen": _refuse("a process"),
    "concurrent.Executor": _refuse("a pool of workers"),
    "_asyncio.Future": _refuse("an asyncio task"),
    "IPython.InteractiveShell": lambda _, shell: (type(shell).instance, ()),
}

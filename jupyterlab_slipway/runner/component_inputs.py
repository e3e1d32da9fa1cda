"""Reads the input artifacts of an exported step. The cell that the export generates calls this."""

from __future__ import annotations

import atexit
import contextlib
import csv
import fcntl
import importlib
import itertools
import json
import os
import pickle
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

_FORMATS = "a pickle, a joblib or PyTorch file, a NumPy array, Parquet, Arrow, JSON or CSV"
_CLASS_MAKERS = ("_make_skeleton_class", "_make_skeleton_enum")
_SAMPLED_ROWS = 100


class InputError(Exception):
    pass


def file(name: str, destination: str) -> None:
    """Put a file or folder where the step's code expects it, without making it an output."""
    share, process = _Share(name), os.getpid()
    lent: dict[Path, int] = {}

    def lend(source: str, target: str) -> None:
        # In the past, so that a rewrite within the clock's resolution still shows.
        lent[Path(target).absolute()] = stamp = int(os.stat(source).st_mtime) - 10
        if is_first:
            os.utime(shutil.copyfile(source, target), (stamp, stamp))

    with share.joining() as is_first:
        _place(name, destination, lend)

    @atexit.register
    def take_back() -> None:
        """The runner keeps every new file, so one that is still unchanged is removed."""
        if os.getpid() != process:
            return
        with share.leaving() as is_last:
            for path, stamp in lent.items() if is_last else ():
                if path.is_file() and path.stat().st_mtime == stamp:
                    path.unlink()


def file_to_pass_on(name: str, destination: str) -> None:
    with _Share(name).joining() as is_first:
        if is_first:
            _place(name, destination, shutil.copyfile)


class _Share:
    """A node's ranks have one folder, so the first places an input and the last removes it."""

    _TURN, _USE = 0, 1
    """The bytes of the lock file that stand for the two locks."""

    def __init__(self, name: str) -> None:
        is_shared = int(os.environ.get("LOCAL_WORLD_SIZE") or 1) > 1
        flags = os.O_RDWR | os.O_CREAT
        self._lock = os.open(f"{_path_of(name)}.lock", flags) if is_shared else None

    def joining(self) -> contextlib.AbstractContextManager[bool]:
        return self._turn(then=fcntl.LOCK_SH)

    def leaving(self) -> contextlib.AbstractContextManager[bool]:
        return self._turn(then=fcntl.LOCK_UN)

    @contextlib.contextmanager
    def _turn(self, then: int) -> Iterator[bool]:
        """One rank at a time. It yields whether no other is using the input."""
        if self._lock is None:
            yield True
            return
        fcntl.lockf(self._lock, fcntl.LOCK_EX, 1, self._TURN)
        try:
            is_alone = False
            with contextlib.suppress(BlockingIOError, PermissionError):
                fcntl.lockf(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, self._USE)
                is_alone = True
            yield is_alone
        finally:
            fcntl.lockf(self._lock, then, 1, self._USE)
            fcntl.lockf(self._lock, fcntl.LOCK_UN, 1, self._TURN)


def _place(name: str, destination: str, copy: Callable[[str, str], object]) -> None:
    source = _path_of(name)
    target = Path(destination).expanduser()
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir() and target.suffix and (source / target.name).is_file():
        source /= target.name
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True, copy_function=copy)
    elif target.is_dir():
        raise InputError(f"The input {name} is a single file; give it a folder of files.")
    else:
        copy(str(source), str(target))


def folder(name: str) -> None:
    Path(name).expanduser().mkdir(parents=True, exist_ok=True)


def value(name: str) -> Any:
    """An artifact's path has no extension, so its format is told from its content."""
    path = _path_of(name)
    parts = [part for part in path.rglob("*") if part.is_file() and part.name[0] not in "._"]
    path = parts[0] if len(parts) == 1 else path
    is_parquet = path.is_dir() and parts and all(_head(part)[:4] == b"PAR1" for part in parts)
    if path.is_dir() and not is_parquet:
        raise InputError(
            f"The input {name} is a folder of {len(parts)} files; give it one file: {_FORMATS}."
        )
    kind, read = _reader(b"PAR1" if is_parquet else _head(path))
    try:
        return read(path)
    except ImportError as error:
        missing = error.name or "pyarrow"  # pandas does not name the engine that it lacks
        raise InputError(
            f"The input {name} is {kind}, which this image cannot read ({missing} is missing); "
            "install that, or pass another format."
        ) from None
    except Exception as error:
        raise InputError(
            f"The input {name} cannot be read as {kind} ({error}); give it {_FORMATS}."
        ) from None


def _path_of(name: str) -> Path:
    given = json.loads(os.environ.get("SLIPWAY_INPUTS") or "{}").get(name)
    if not given or not os.path.exists(given):
        raise InputError(f"The input {name} holds nothing; have the step before this one write it.")
    return Path(given)


def _head(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(512)


def _reader(head: bytes) -> tuple[str, Callable[[Path], Any]]:
    module = importlib.import_module
    if head.startswith(b"\x80"):
        return "a pickle", _unpickle
    if head.startswith(b"PAR1"):
        return "Parquet", lambda path: module("pandas").read_parquet(path)
    if head.startswith(b"ARROW1"):
        return "Arrow", lambda path: module("pandas").read_feather(path)
    if head.startswith(b"PK\x03\x04") and b"data.pkl" in head:
        return "a PyTorch file", lambda path: module("torch").load(path, weights_only=False)
    if head.startswith(b"\x93NUMPY") or (head.startswith(b"PK\x03\x04") and b".npy" in head):
        return "a NumPy array", lambda path: module("numpy").load(path)
    return "JSON or CSV", _read_text


def _read_text(path: Path) -> Any:
    text = path.read_text("utf-8-sig").strip()
    try:
        return json.loads(text)
    except ValueError:
        if text.startswith(("{", "[")):
            return [json.loads(line) for line in text.split("\n") if line.strip()]
    lines = text[: 1 << 20].split("\n")
    separator = max(",\t;", key=lines[0].count)
    rows = list(
        filter(None, itertools.islice(csv.reader(lines, delimiter=separator), _SAMPLED_ROWS))
    )
    # The last of the sample may be cut short.
    widths = {len(row) for row in rows[: max(2, len(rows) - 1)]}
    if "\0" in text or len(widths) != 1 or (len(rows) < 2 and widths == {1}):
        raise ValueError("it is neither a JSON value nor a table with a header")
    # pandas writes its index as a first column without a name.
    index = 0 if rows[0][0] == "" else None
    return importlib.import_module("pandas").read_csv(path, sep=separator, index_col=index)


class _IsJoblibError(Exception):
    pass


class _Unpickler(pickle.Unpickler):
    """A pickle brings its own copy of a notebook's class; `isinstance` needs this step's."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("joblib.numpy_pickle"):
            raise _IsJoblibError
        if not module.startswith("cloudpickle"):
            return super().find_class(module, name)
        # The runner's zipapp holds a copy, for an image that has none.
        sys.path.append(__file__.rsplit("/", 2)[0])
        try:
            found = super().find_class(module, name)
        finally:
            sys.path.pop()
        if name in _CLASS_MAKERS:
            return lambda *parts: _defined_here(parts[1]) or found(*parts)
        if name == "_class_setstate":
            return lambda cls, state: cls is _defined_here(cls.__name__) or found(cls, state)
        return found


def _defined_here(name: str) -> type | None:
    found = getattr(sys.modules["__main__"], name, None)
    return found if isinstance(found, type) and found.__module__ == "__main__" else None


def _unpickle(path: Path) -> Any:
    try:
        with path.open("rb") as stream:
            return _Unpickler(stream).load()
    except _IsJoblibError:
        return importlib.import_module("joblib").load(path)

"""The copy of IPython that a plan carries for an image without one.

Compiling it takes over a second, so the first step to use it with a version of Python leaves a
compiled copy in the store for the next.
"""

from __future__ import annotations

import contextlib
import importlib.util
import marshal
import shutil
import sys
from pathlib import Path
from typing import Any

from . import layout
from .store import BlobRef, Store, StoreError

_LARGE_AND_UNUSED = ("prompt_toolkit/", "pygments/lexers/", "wcwidth/")
_USED_ALL_THE_SAME = tuple(
    f"pygments/lexers/{name}.py" for name in ("__init__", "_mapping", "python")
)
_UNCHECKED_BYTECODE_HEADER = importlib.util.MAGIC_NUMBER + b"\x01" + bytes(11)


class Library:
    def __init__(self, store: Store, blob: BlobRef, path: Path) -> None:
        self.path = path
        self._store = store
        self._compiled_key = layout.cache(f"{blob['sha256']}.{sys.implementation.cache_tag}.zip")
        self._is_compiled = store.keeps_cache and store.exists(self._compiled_key)
        if self._is_compiled:
            with store.open(self._compiled_key) as source, path.open("wb") as target:
                shutil.copyfileobj(source, target, 1 << 20)
        else:
            store.download(blob, path)

    def share_compiled(self) -> None:
        if self._is_compiled or not self._store.keeps_cache:
            return
        import zipfile

        with contextlib.suppress(StoreError, OSError):
            with zipfile.ZipFile(self.path, "a") as archive:
                for name in filter(_is_worth_compiling, archive.namelist()):
                    code = compile(archive.read(name), name, "exec", dont_inherit=True)
                    archive.writestr(f"{name}c", _UNCHECKED_BYTECODE_HEADER + marshal.dumps(code))
            with self.path.open("rb") as source:
                self._store.write(self._compiled_key, source, self.path.stat().st_size)


def carried_library(store: Store, plan: dict[str, Any], scratch: Path) -> Library | None:
    """None where this Python has IPython."""
    if importlib.util.find_spec("IPython"):
        return None
    if not plan["ipython"]:
        raise StoreError(f"{sys.executable} has no IPython; install ipykernel there")
    return Library(store, plan["ipython"], scratch / "ipython.zip")


def _is_worth_compiling(name: str) -> bool:
    is_used = name in _USED_ALL_THE_SAME or not name.startswith(_LARGE_AND_UNUSED)
    return name.endswith(".py") and is_used

"""Tells a model that a step only loaded from one that it trained."""

from __future__ import annotations

import contextlib
import hashlib
import pickle
import re
import types
from typing import Any

from .outputs import is_fitted_model

_LOADING = re.compile(r"^[ \t]*(\w+) *= *[\w.]*\bloads?\(.*", re.MULTILINE)


class Loaded:
    def __init__(self) -> None:
        self._digests: dict[str, bytes | None] = {}

    def after_cell(self, source: str, space: dict[str, Any]) -> None:
        for match in _LOADING.finditer(source):
            name = match[1]
            # The rest of the cell may have trained it further.
            is_left_alone = not re.search(rf"\b{name}\b", source[match.end() :])
            if is_left_alone and is_fitted_model(space.get(name)):
                self._digests[name] = _digest(space[name])

    def is_unchanged(self, name: str, value: Any) -> bool:
        before = self._digests.get(name)
        return before is not None and before == _digest(value)


def _digest(value: Any) -> bytes | None:
    digest = hashlib.sha256()
    sink: Any = types.SimpleNamespace(write=digest.update)
    with contextlib.suppress(Exception):
        pickle.dump(value, sink, 4)
        return digest.digest()
    return None

"""The modules that code imports, wherever the statement stands."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import Any


def find_imports(nodes: Iterable[ast.AST]) -> Iterator[dict[str, Any]]:
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield {"module": alias.name, "level": 0, "names": []}
        elif isinstance(node, ast.ImportFrom):
            names = [alias.name for alias in node.names]
            yield {"module": node.module or "", "level": node.level, "names": names}

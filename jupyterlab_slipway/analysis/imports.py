"""The modules that code imports, wherever the statement stands."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import Any


def find_imports(nodes: Iterable[ast.AST], top: ast.Module) -> Iterator[dict[str, Any]]:
    for node in nodes:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            sure = {"isSure": True} if node.col_offset == 0 and node in top.body else {}
            names = [alias.name for alias in node.names]
            if isinstance(node, ast.Import):
                yield from ({"module": name, "level": 0, "names": [], **sure} for name in names)
            else:
                yield {"module": node.module or "", "level": node.level, "names": names, **sure}

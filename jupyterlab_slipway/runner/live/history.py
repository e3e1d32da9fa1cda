"""What the cells that a kernel has run did to modules, as far as their code shows."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Iterator
from typing import Any

_CHANGING = ("append", "extend", "insert", "update", "add", "remove", "pop", "clear", "setdefault")


class History:
    def __init__(self, shell: Any) -> None:
        self.text = "\n".join(shell.history_manager.input_hist_raw)
        """As typed, with its magics."""
        self.imports: list[str] = []
        self.patches: list[str] = []
        """Dotted paths that were assigned to or changed in place, such as `config.RATE`."""
        for source in dict.fromkeys(shell.history_manager.input_hist_parsed):
            with contextlib.suppress(SyntaxError, ValueError, RecursionError):
                for node in _run_at_once(ast.parse(source)):
                    self._read(node)

    def _read(self, node: ast.AST) -> None:
        if isinstance(node, ast.Import):
            self.imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            self.imports += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, (ast.Attribute, ast.Subscript)) and type(node.ctx) is not ast.Load:
            self.patches += _dotted(node)
        elif isinstance(node, ast.Attribute) and node.attr in _CHANGING:
            self.patches += _dotted(node.value)


def _run_at_once(tree: ast.AST) -> Iterator[ast.AST]:
    pending = [tree]
    for node in pending:
        yield node
        if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
            pending.extend(ast.iter_child_nodes(node))


def _dotted(node: ast.expr) -> list[str]:
    """The path up to the first subscript, if it begins with a name."""
    parts: list[str] = []
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        parts = [node.attr, *parts] if isinstance(node, ast.Attribute) else []
        node = node.value
    return [".".join([node.id, *parts])] if isinstance(node, ast.Name) else []

"""The names that belong to a function or a class."""

from __future__ import annotations

import ast
from typing import Any

from .tree import children

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def type_parameters(node: ast.AST) -> set[str]:
    return {parameter.name for parameter in getattr(node, "type_params", ())}


def names_in_scope(body: list[Any]) -> tuple[set[str], set[str]]:
    """The names that a function's body binds, and those that it declares global."""
    assigned: set[str] = set()
    declared_global: set[str] = set()
    pending = list(body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Global):
            declared_global.update(node.names)
        elif isinstance(node, ast.Name):
            assigned.update([] if isinstance(node.ctx, ast.Load) else [node.id])
        elif isinstance(node, ast.alias):
            assigned.add(node.asname or node.name.split(".")[0])
        elif isinstance(node, ast.comprehension):
            pending.extend([node.iter, *node.ifs])
        elif not isinstance(node, ast.Lambda):
            name = getattr(node, "name", None) or getattr(node, "rest", None)
            assigned.update([name] if isinstance(name, str) else [])
            pending.extend([] if isinstance(node, _SCOPES) else children(node))
    return assigned, declared_global

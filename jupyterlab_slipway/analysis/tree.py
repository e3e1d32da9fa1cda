"""Walks syntax trees, faster than `ast` does, by passing over what holds nothing."""

from __future__ import annotations

import ast
import functools

_WITHOUT_CHILDREN = {"ctx", "op", "ops", "id", "attr", "arg", "kind", "type_comment"}


def children(node: ast.AST) -> list[ast.AST]:
    """As `ast.iter_child_nodes`, without operators and contexts."""
    found = []
    for field in _inner(node._fields):
        value = getattr(node, field, None)
        if isinstance(value, ast.AST):
            found.append(value)
        elif value and isinstance(value, list):
            found += [item for item in value if isinstance(item, ast.AST)]
    return found


def walk(trees: list[ast.Module]) -> list[ast.AST]:
    found: list[ast.AST] = []
    for tree in trees:
        nodes: list[ast.AST] = [tree]
        for node in nodes:
            if not isinstance(node, (ast.Name, ast.Constant)):
                nodes += children(node)
        found += nodes
    return found


def callee(call: ast.Call) -> tuple[str, ast.expr | None]:
    if isinstance(call.func, ast.Attribute):
        return call.func.attr, call.func.value
    return getattr(call.func, "id", ""), None


@functools.cache
def _inner(fields: tuple[str, ...]) -> list[str]:
    return [field for field in fields if field not in _WITHOUT_CHILDREN]

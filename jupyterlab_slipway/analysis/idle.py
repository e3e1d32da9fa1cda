"""Finds code that defines functions and does nothing with them."""

from __future__ import annotations

import ast

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DECLARATIONS = (*_FUNCTIONS, ast.ClassDef, ast.Import, ast.ImportFrom)


def only_defines(tree: ast.Module) -> bool:
    has_functions = any(isinstance(statement, _FUNCTIONS) for statement in tree.body)
    return has_functions and not any(
        isinstance(node, ast.Call)
        for statement in tree.body
        if not isinstance(statement, _DECLARATIONS)
        for node in ast.walk(statement)
    )

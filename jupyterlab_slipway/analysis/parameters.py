"""A cell's plain assignments: the parameters, if it is the parameters cell."""

from __future__ import annotations

import ast
import json
import re
from typing import Any

_TYPES = ("bool", "int", "float", "str", "list", "tuple", "dict")


def find_assignments(tree: ast.Module, source: str, skipped_lines: int) -> list[dict[str, Any]]:
    """`literal` is None where the value is computed, and so cannot be set from outside."""
    lines = source.split("\n")
    starts = [0]
    for line in lines:
        starts.append(starts[-1] + len(line) + 1)

    def offset(line: int | None, byte: int | None) -> int:
        index = min((line or 1) - 1 + skipped_lines, len(lines) - 1)
        prefix = lines[index].encode(errors="replace")[:byte]
        return starts[index] + len(prefix.decode(errors="ignore"))

    found = []
    for statement in tree.body:
        annotation = statement.annotation if isinstance(statement, ast.AnnAssign) else None
        for name, value in _bindings(statement):
            start = offset(value.lineno, value.col_offset)
            end = offset(value.end_lineno, value.end_col_offset)
            literal = _literal(value, source[start:end], annotation)
            if literal:
                comment = re.match(r"[^\n#'\"]*#\s*(.*)", source[end : end + 500])
                literal.update(start=start, end=end, help=comment[1].strip() if comment else "")
            found.append({"name": name, "literal": literal})
    return found


def _bindings(statement: ast.stmt) -> list[tuple[str, ast.expr]]:
    if isinstance(statement, ast.AnnAssign) and statement.value:
        return _pair(statement.target, statement.value)
    if isinstance(statement, ast.Assign) and len(statement.targets) == 1:
        return _pair(statement.targets[0], statement.value)
    return []


def _pair(target: ast.expr, value: ast.expr) -> list[tuple[str, ast.expr]]:
    if isinstance(target, ast.Name):
        return [(target.id, value)]
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return [pair for t, v in zip(target.elts, value.elts) for pair in _pair(t, v)]
    return []


def _literal(node: ast.expr, text: str, annotation: ast.expr | None) -> dict[str, Any] | None:
    try:
        value = ast.literal_eval(node)
        # A magic that spans lines shifts positions; never overwrite the wrong text.
        if ast.literal_eval(f"({text})") != value:
            return None
        default = json.dumps(value, allow_nan=False, ensure_ascii=False)
    except (ValueError, TypeError, SyntaxError):
        return None
    kind = "any" if value is None else type(value).__name__
    declared = re.search(rf"\b({'|'.join(_TYPES)})\b", ast.unparse(annotation or node).lower())
    if annotation and declared and (kind == "any" or (kind, declared[1]) == ("int", "float")):
        kind = declared[1]
    return {"type": kind, "default": default}

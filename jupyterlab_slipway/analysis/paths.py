"""Text in code that may name a file.

A variable stands as its name between two NULs, and `*` for any other part that is computed.
An environment variable's name begins with `$`.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

from .tree import callee, children

_UNKNOWN = "*"
_LONGEST = 1000
_JOINERS = {"join", "joinpath", "Path", "PurePath", "PosixPath"}
_KEEP_THE_PATH = {
    "abspath",
    "realpath",
    "normpath",
    "expanduser",
    "expandvars",
    "resolve",
    "absolute",
    "str",
}
_LISTERS = {"listdir", "scandir", "walk", "iterdir"}
_GLOBBERS = {"glob", "iglob", "rglob"}
_WRITERS = re.compile(r"to_\w+|save\w*|imsave|imwrite|write_(csv|parquet|json|table|image|html)")
_ASSIGNING = (ast.Assign, ast.AnnAssign, ast.NamedExpr, ast.keyword, ast.arguments)
_SPELLING = (ast.Constant, ast.Subscript, ast.JoinedStr, ast.Attribute, ast.BinOp, ast.Call)
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%(\(\w+\))?[-#0-9. +]*[sdifr]")


def find_paths(tree: ast.AST) -> Iterator[dict[str, str]]:
    """`use` is `written` (a plain output), `listed` (a folder or pattern), `entered` or `named`."""
    found: dict[tuple[str, str], None] = {}
    _visit(tree, "named", found)
    for text, use in found:
        if 0 < len(text) <= _LONGEST and (use == "listed" or text.strip("*")):
            yield {"text": text, "use": use}


def spell(node: ast.expr) -> str:
    return _spelling(node, [])[:_LONGEST]


def find_bindings(nodes: Iterable[ast.AST]) -> Iterator[dict[str, str]]:
    """The texts that variables, attributes and arguments are given."""
    for node in nodes:
        if isinstance(node, ast.Call) and node.args[1:] and (name := _in_environment(node)):
            default = _spelling(node.args[1], [])
            if default != _UNKNOWN and len(default) <= _LONGEST:
                yield {"name": name, "text": default}
        for name, value in _assigned(node) if isinstance(node, _ASSIGNING) else ():
            text = _spelling(value, [])
            if name and text != _UNKNOWN and len(text) <= _LONGEST:
                yield {"name": name, "text": text}


def _assigned(node: ast.AST) -> Iterator[tuple[str | None, ast.expr]]:
    if isinstance(node, ast.Assign):
        yield from ((_variable(t) or _in_environment(t), node.value) for t in node.targets)
    elif isinstance(node, (ast.AnnAssign, ast.NamedExpr)) and node.value:
        yield _variable(node.target), node.value
    elif isinstance(node, ast.keyword):
        yield node.arg, node.value
    elif isinstance(node, ast.arguments):
        yield from ((a.arg, default) for a, default in zip(node.args[::-1], node.defaults[::-1]))


def _variable(node: ast.expr) -> str | None:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", None)


def _in_environment(node: ast.expr) -> str | None:
    """`$NAME`, where the expression is that environment variable."""
    key: ast.AST | None = None
    if isinstance(node, ast.Subscript) and _variable(node.value) == "environ":
        key = node.slice
    elif isinstance(node, ast.Call) and node.args:
        name, owner = callee(node)
        is_table = owner is not None and _variable(owner) == "environ"
        if name == "getenv" or (is_table and name in ("get", "setdefault")):
            key = node.args[0]
    value = key.value if isinstance(key, ast.Constant) else None
    return f"${value}" if isinstance(value, str) and value.isidentifier() else None


def _spelling(node: ast.expr, unknown: list[ast.AST]) -> str:
    """Like `_text`, but with a stand-in where the expression spells nothing."""
    text = _text(node, unknown)
    if text is not None:
        return text
    unknown.append(node)
    name = _variable(node)
    return f"\0{name}\0" if name else _UNKNOWN


def _visit(node: ast.AST, use: str, found: dict[tuple[str, str], None]) -> None:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return  # a docstring
    output = None
    if isinstance(node, ast.Call):
        output = _output_argument(node)
        if listed := _listed(node):
            found[listed, "listed"] = None
        if callee(node)[0] == "chdir" and node.args:
            found[_spelling(node.args[0], []), "entered"] = None
    unknown: list[ast.AST] = []
    text = _text(node, unknown) if isinstance(node, _SPELLING) else None
    if text is not None:
        found[text, use] = None
    for child in children(node) if text is None else unknown:
        if not isinstance(child, ast.Name):
            _visit(child, "written" if child is output and text is None else "named", found)


def _text(node: ast.expr, unknown: list[ast.AST]) -> str | None:
    """Return what the expression spells, and add its computed parts to `unknown`."""

    def part(child: ast.expr) -> str:
        return _spelling(child, unknown)

    if isinstance(node, ast.Constant):
        return node.value.replace("\0", "") if isinstance(node.value, str) else None
    if variable := _in_environment(node):
        unknown.extend(children(node))
        return f"\0{variable}\0"
    if isinstance(node, ast.Subscript) and _variable(node.value) == "parents":
        subject, level = getattr(node.value, "value", None), getattr(node.slice, "value", None)
        if subject and isinstance(level, int) and level < 20:
            return part(subject) + "/.." * (level + 1)
    if isinstance(node, ast.JoinedStr):
        return "".join(
            part(v.value if isinstance(v, ast.FormattedValue) else v) for v in node.values
        )
    if isinstance(node, ast.Attribute) and node.attr == "parent":
        return f"{part(node.value)}/.."
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Div)):
        return ("/" if isinstance(node.op, ast.Div) else "").join(
            map(part, (node.left, node.right))
        )
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
        unknown.append(node.right)
        return _PLACEHOLDER.sub(_UNKNOWN, part(node.left))
    if not isinstance(node, ast.Call):
        return None

    name, owner = callee(node)
    if name in ("cwd", "getcwd") or (name == "Path" and not node.args):
        return "."
    if name == "home":
        return "~"
    if name == "format" and owner:
        unknown.extend([*node.args, *node.keywords])
        return _PLACEHOLDER.sub(_UNKNOWN, part(owner))
    if name == "dirname" and node.args:
        return f"{part(node.args[0])}/.."
    if name in _KEEP_THE_PATH and (subject := node.args[0] if node.args else owner):
        return part(subject)
    if name in _JOINERS and not isinstance(owner, ast.Constant):
        first = [owner] if owner and name == "joinpath" else []
        return "/".join(map(part, [*first, *node.args]))
    return None


def _listed(call: ast.Call) -> str | None:
    """Return the folder or pattern whose entries the call reads, where the code spells it."""
    name, owner = callee(call)
    if name not in _LISTERS and name not in _GLOBBERS:
        return None
    computed: list[ast.AST] = []
    argument = _spelling(call.args[0], computed) if call.args else None
    folder = _spelling(owner, []) if owner and _variable(owner) not in ("os", "glob") else None
    if folder and argument and name in _GLOBBERS:
        spelled = f"{folder}/{'**/' if name == 'rglob' else ''}{argument}"
    else:
        spelled = argument or folder or "."
    is_unknown = folder == _UNKNOWN or (spelled.startswith(_UNKNOWN) and computed)
    return None if is_unknown else spelled


def _output_argument(call: ast.Call) -> ast.expr | None:
    name, owner = callee(call)
    if name in ("write_text", "write_bytes"):
        return owner
    if not call.args:
        return None
    if name == "open":
        modes = [*call.args[1:2], *(k.value for k in call.keywords if k.arg == "mode")]
        replaces = any(re.match("[wx]", _text(mode, []) or "") for mode in modes)
        return call.args[0] if replaces else None
    appends = any(keyword.arg == "mode" for keyword in call.keywords)
    if appends or name in ("to_hdf", "to_sql") or not (name == "dump" or _WRITERS.fullmatch(name)):
        return None
    return next((argument for argument in call.args[:2] if _text(argument, [])), None)

"""Parses a cell, and the Python and shell text that its magics hold."""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib.util
import re
import sys
from typing import Any, NamedTuple

from .tree import walk

_HOLD_PYTHON = {"time", "timeit", "capture", "prun", "debug", "python", "python3"}
WRITE_FILES = {"writefile", "file"}
_SHELL_CALLS = {"system", "getoutput"}
_MAGIC_CALLS = {"run_line_magic", "run_cell_magic"}
_LEADING_OPTIONS = re.compile(r"^(\s*-\w+(\s+\d+)?)+\s+")
_QUOTES = " '\""
_FROM_ENVIRONMENT = re.compile(r"(?<![\w/])\$(?:[A-Z_]\w*|\{[A-Z_]\w*\})(?:/[\w./-]+)?")
_VARIABLE = re.compile(r"\$?\{[^}]*\}|\$\w+")


class Magic(NamedTuple):
    name: str
    """Empty for a shell line."""
    parts: list[str]
    """Its line, then a cell magic's body."""
    trees: list[ast.Module]
    """The Python that it runs in the notebook's namespace."""


class Code(NamedTuple):
    trees: list[ast.Module]
    """The cell itself first, then the bodies of its magics."""
    words: list[str]
    """The words of its shell lines and magics, with `*` where a variable is filled in."""
    skipped_lines: int
    magics: dict[ast.AST, Magic]
    """By the call that IPython makes of each."""


def parse(source: str) -> Code:
    try:
        return Code([ast.parse(source)], [], 0, {})
    except SyntaxError:
        pass
    skipped = source.count("\n", 0, len(source) - len(source.lstrip()))
    try:
        code = Code([ast.parse(_transformer().transform_cell(source))], [], skipped, {})
    except SyntaxError as error:
        error.lineno = (error.lineno or 1) + skipped
        raise
    for node in walk(code.trees[:1]):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            texts = [a.value for a in node.args if isinstance(a, ast.Constant)]
            if node.func.attr in _SHELL_CALLS | _MAGIC_CALLS and _is_get_ipython(node.func.value):
                code.magics[node] = _open_magic(code, node.func.attr, list(map(str, texts)))
                node.args = []  # already read, and not paths as they stand
    return code


@functools.cache
def _transformer() -> Any:
    """IPython takes longer to import than most notebooks take to parse, so only this part is."""
    spec = None if "IPython" in sys.modules else importlib.util.find_spec("IPython")
    if spec:
        sys.modules["IPython"] = importlib.util.module_from_spec(spec)
    try:
        return importlib.import_module("IPython.core.inputtransformer2").TransformerManager()
    finally:
        if spec:
            for name in [name for name in sys.modules if name.split(".")[0] == "IPython"]:
                del sys.modules[name]


def _is_get_ipython(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) == "get_ipython"


def _open_magic(code: Code, method: str, texts: list[str]) -> Magic:
    name, *parts = texts if method in _MAGIC_CALLS and texts else ["", *texts]
    magic = Magic(name, parts, [])
    if name in WRITE_FILES:
        # The body may be a script that a later cell runs, with imports of its own.
        _add_python(code, parts[-1:])
        parts = parts[:1]
    elif name == "cd":
        _add_python(code, [f"chdir({part.strip(_QUOTES)!r})" for part in parts])
    elif name in _HOLD_PYTHON:
        sources = parts[1:] if name == "capture" else parts
        trees = _add_python(code, [_LEADING_OPTIONS.sub("", part) for part in sources])
        return magic if name.startswith("python") else magic._replace(trees=trees)
    for part in parts:
        for quoted, plain in re.findall(
            r"""["']([^"'\n]+)["']|([^\s"'=;|&<>()]+)""", _VARIABLE.sub("*", part)
        ):
            code.words.append(quoted or plain)
        code.words.extend(_FROM_ENVIRONMENT.findall(part))
    return magic


def _add_python(code: Code, sources: list[str]) -> list[ast.Module]:
    """Return the trees of the sources that parse."""
    trees = []
    for source in sources:
        with contextlib.suppress(SyntaxError):
            inner = parse(source)
            trees.append(inner.trees[0])
            code.trees.extend(inner.trees)
            code.words.extend(inner.words)
            code.magics.update(inner.magics)
    return trees

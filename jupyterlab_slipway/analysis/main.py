"""Answers each line of JSON on standard input, a list of sources, with a list of facts."""

from __future__ import annotations

import gc
import json
import sys
import warnings
from typing import Any

from .flow import find_flow, unknown_flow
from .idle import only_defines
from .imports import find_imports
from .magics import parse
from .parameters import find_assignments
from .paths import find_bindings, find_paths
from .tree import walk


def facts(source: str) -> dict[str, Any]:
    try:
        code = parse(source)
        paths = [path for tree in code.trees for path in find_paths(tree)]
        nodes = walk(code.trees)
        return {
            "imports": list(find_imports(nodes, code.trees[0])),
            "paths": paths + [{"text": word, "use": "named"} for word in code.words],
            "bindings": list(find_bindings(nodes)),
            "assignments": find_assignments(code.trees[0], source, code.skipped_lines),
            "flow": find_flow(code),
            "onlyDefines": only_defines(code.trees[0]),
            "syntaxError": None,
        }
    except SyntaxError as error:
        problem = {"line": error.lineno, "message": error.msg}
    except (ValueError, RecursionError, MemoryError) as error:
        problem = {"line": None, "message": str(error) or type(error).__name__}
    nothing: dict[str, Any] = {"imports": [], "paths": [], "bindings": [], "assignments": []}
    return {**nothing, "flow": unknown_flow(source), "syntaxError": problem}


def main() -> int:
    warnings.simplefilter("ignore")
    if sys.argv[1:] == ["installed"]:
        from .installed import inventory

        print("\nanswer", json.dumps(inventory()))
        return 0
    gc.set_threshold(100_000)  # syntax trees are many objects and little garbage
    for line in sys.stdin.buffer:
        # The mark tells the answer from anything that start-up scripts print.
        print("\nfacts", json.dumps([facts(source) for source in json.loads(line)]), flush=True)
    return 0

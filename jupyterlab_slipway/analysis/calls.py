"""What one call does, as far as its name and arguments say."""

from __future__ import annotations

import ast
import re

from . import vocabulary as known
from .effects import Effects
from .paths import spell
from .tree import callee

_WORD = re.compile(r"[^\W\d]\w*")
_ANY_FILE = "*"
_EVALUATING = known.EVALUATE_TEXT | {"timeit", "repeat"}
_SETTING = (known.SEEDING | known.CONFIGURING) - {"exit", "quit"}


def words_in(text: str) -> list[str]:
    return _WORD.findall(text)


def dotted(node: ast.AST) -> str:
    """`a.b.c` for such an expression, else nothing."""
    if isinstance(node, ast.Attribute):
        owner = dotted(node.value)
        return owner and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def root_of(node: ast.AST | None) -> str | None:
    """The variable that `a.b[c].d` is a part of."""
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Starred)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def changed_by(call: ast.Call) -> list[tuple[str, ast.AST]]:
    """Expressions whose values the call may change, each with the field that says how surely."""
    name, owner = callee(call)
    found: list[tuple[str, ast.AST]] = [
        ("changes", k.value) for k in call.keywords if k.arg == "out"
    ]
    if name in known.CHANGE_FIRST_ARGUMENT:
        found.extend(("changes", argument) for argument in call.args[:1])
    if owner:
        in_place = any(keyword.arg == "inplace" for keyword in call.keywords)
        if name in known.CHANGING_METHODS and not isinstance(owner, ast.Name):
            found.append(("changes", owner))
        elif in_place or not (name in known.READING_METHODS or name.startswith("to_")):
            found.append(("invokes", owner))
    return found


def evaluated_names(call: ast.Call, effects: Effects) -> list[str]:
    """Names in text that the call evaluates, such as a formula or a query."""
    name, _ = callee(call)
    if name not in _EVALUATING or not call.args:
        return []
    text = call.args[0]
    if isinstance(text, ast.Constant):
        return [] if name == "query" else words_in(str(text.value))
    if name in known.EVALUATE_TEXT - {"evaluate"}:
        effects.mark("readsAll")
    return []


def note_traits(call: ast.Call, effects: Effects) -> None:
    name, owner = callee(call)
    path = dotted(call.func)
    if name in known.SEEDING:
        effects.mark("seeds")
    elif known.DRAWING.fullmatch(name) and not any(k.arg == "random_state" for k in call.keywords):
        effects.mark("draws")
    if name in known.CONFIGURING or name == "setLevel" or path.startswith("sns.set"):
        effects.mark("configures")
    if name in known.SHELL or path.startswith("subprocess."):
        note_shell(effects)
    if name in known.OUTSIDE:
        effects.mark("outside")
    if name in known.UNPICKLING:
        effects.mark("readsDefinitions")
    if name in ("print", "display", "show"):
        effects.mark("prints")
    is_setting = name in _SETTING
    is_plain = name in known.REPEATABLE_CALLS and (not owner or name[0].isupper() or "get" in name)
    if not (is_plain or is_setting or known.REPEATABLE_PATHS.fullmatch(path)) or name == "chdir":
        effects.mark("unrepeatable")
    _note_files(call, name, owner, effects)


def note_shell(effects: Effects) -> None:
    effects.mark("outside", "unrepeatable")
    effects.add("readsFiles", _ANY_FILE)
    effects.add("writesFiles", _ANY_FILE)


def _note_files(call: ast.Call, name: str, owner: ast.expr | None, effects: Effects) -> None:
    module = dotted(owner) if owner else ""
    opens = name in known.OPENS_FILE
    moves = module in ("os", "shutil") and name in ("remove", "rename", "replace", "copy")
    writes = moves or bool(known.WRITES_FILE.fullmatch(name))
    if not (opens or writes or known.READS_FILE.fullmatch(name)) or module in known.TAKE_OPEN_FILES:
        return
    arguments = [*call.args, *(k.value for k in call.keywords if k.arg == "mode")]
    is_method = owner and (not call.args or known.PATH_METHODS.fullmatch(name))
    if owner and is_method and module not in ("os", "os.path", "glob"):
        if name.startswith("to_"):
            return  # with no path it gives text
        subjects = [owner]
    elif name in ("save", "dump") and module in ("torch", "joblib"):
        subjects = call.args[1:2]
    else:
        subjects = call.args[: 2 if moves or module == "shutil" else 1]
    paths = [spell(subject) for subject in subjects] or [_ANY_FILE]
    modes = [spell(mode) for mode in arguments if mode not in subjects]
    if opens:
        writes = name == "connect" or any(re.fullmatch(r"[bt]?([wax]|r.?\+)\S*", m) for m in modes)
    if name == "extractall" or name.endswith("_archive"):
        paths = [_ANY_FILE]
    builds_on = any(re.fullmatch(r"[bt]?(a|r.?\+)[bt+]?", mode) for mode in modes)
    if not writes or moves or builds_on or known.READS_WHAT_IT_WRITES.fullmatch(name):
        effects.add("readsFiles", *paths)
    if writes:
        effects.add("writesFiles", *paths)


def fragile_kind(value: ast.expr) -> str | None:
    """What the expression makes, if that is a thing that rarely leaves its process."""
    if isinstance(value, ast.GeneratorExp):
        return "a generator"
    return known.FRAGILE.get(callee(value)[0]) if isinstance(value, ast.Call) else None


def held_by(value: ast.AST) -> list[str]:
    """Variables whose values may be part of the expression's, or the class that it is of."""
    if isinstance(value, (ast.List, ast.Tuple, ast.Set)):
        return [name for item in value.elts for name in held_by(item)]
    if isinstance(value, ast.Dict):
        return [name for item in value.values for name in held_by(item)]
    if isinstance(value, ast.IfExp):
        return held_by(value.body) + held_by(value.orelse)
    if isinstance(value, ast.Call):
        name, owner = callee(value)
        if not owner or name == "partial":
            return [name, *(held_by(value.args[0]) if name == "partial" and value.args else [])]
        return held_by(owner) if name in ("reshape", "ravel", "view", "get", "fit") else []
    root = root_of(value)
    return [root] if root else []

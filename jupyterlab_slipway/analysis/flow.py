"""Which names a cell reads, binds and changes. src/contract/flow.ts defines the result.

`symtable` knows nothing of order, so the statements are followed here: a name counts as read
only if some path reaches the read before the cell has bound it.
"""

from __future__ import annotations

import ast
import builtins
import functools
import re
from collections.abc import Iterable
from typing import Any, Union

from . import calls, magic_effects
from . import vocabulary as known
from .effects import Effects
from .magics import Code, Magic
from .scopes import names_in_scope, type_parameters
from .tree import callee, children

_Function = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda]
_NAMED_IN_TEXT = re.compile(r"(?:(?<!\w)@|\b(?i:from|join)\s+)([^\W\d]\w*)")


def find_flow(code: Code) -> dict[str, Any]:
    walker = _Walker(code)
    walker.visit(code.trees[0])
    found = {
        "own": walker.effects.to_json(),
        "binds": sorted(walker.bound),
        "definitions": {name: body.to_json() for name, body in walker.definitions.items()},
        **walker.about,
        **walker.cell.to_json(),
    }
    return {field: value for field, value in found.items() if value}


def unknown_flow(source: str) -> dict[str, Any]:
    """For a cell that does not parse. IPython may still run it, as it does `pip install x`."""
    traits = ["bindsAny", "configures", "unrepeatable"]
    return {"own": {"mentions": list(dict.fromkeys(calls.words_in(source))), "traits": traits}}


class _Walker(ast.NodeVisitor):
    def __init__(self, code: Code) -> None:
        self._code = code
        self.effects = Effects()
        self.cell = Effects()
        self.definitions: dict[str, Effects] = {}
        self.about: dict[str, dict[str, Any]] = {
            field: {} for field in ("holds", "modules", "fragile", "lines")
        }
        self.bound: set[str] = set()
        """The globals that the cell has certainly bound by now."""
        self._locals: list[set[str]] = []
        self._class_names: set[str] | None = None
        self._arguments: set[str] | None = None
        """Set inside a function, whose body runs later."""
        self._guarded = False

    def _is_local(self, name: str) -> bool:
        return name in (self._class_names or ()) or any(name in scope for scope in self._locals)

    def _read(self, name: str, line: int) -> None:
        if self._is_local(name) or (self._arguments is None and name in self.bound):
            return
        self.effects.add("reads", name)
        if known.HISTORY.fullmatch(name):
            self.effects.mark("readsHistory")
        elif not (self._guarded or hasattr(builtins, name) or name in known.FROM_IPYTHON):
            self.about["lines"].setdefault(name, line + self._code.skipped_lines)

    def _mention(self, names: Iterable[str]) -> None:
        unbound = (name for name in names if self._arguments is not None or name not in self.bound)
        self.effects.add("mentions", *(name for name in unbound if not self._is_local(name)))

    def _bind(self, name: str) -> None:
        if self._class_names is not None:
            self._class_names.add(name)
        elif not self._is_local(name):
            self.effects.add("rebinds", name)
            if self._arguments is None:
                self.bound.add(name)

    def _change(self, field: str, node: ast.AST) -> None:
        name = calls.root_of(node)
        if name in (self._arguments or ()):
            self.effects.mark("changesSelf" if name in ("self", "cls") else "changesArguments")
        elif name and not self._is_local(name):
            self.effects.add(field, name)

    def _at_top(self) -> bool:
        return self._arguments is None and self._class_names is None and not self._locals

    def _all(self, *nodes: ast.AST | None) -> None:
        for node in nodes:
            if node:
                self.visit(node)

    def visit(self, node: ast.AST) -> None:
        _visitor_for(type(node).__name__)(self, node)

    def generic_visit(self, node: ast.AST) -> None:
        for child in children(node):
            self.visit(child)

    def _either(self, *branches: Iterable[ast.AST | None]) -> None:
        """A name is certainly bound afterwards only if every branch binds it."""
        before, outcomes = self.bound, []
        for branch in branches:
            self.bound = set(before)
            self._all(*branch)
            outcomes.append(self.bound)
        self.bound = set.intersection(*outcomes)

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store):
            self._bind(node.id)
        elif isinstance(node.ctx, ast.Load):
            self._read(node.id, node.lineno)
            if node.id in ("eval", "exec", "globals", "get_ipython") and not self._is_local(
                node.id
            ):
                self.effects.mark("readsAll", "bindsAny")
        elif not self._is_local(node.id):
            if self._arguments is not None:
                self._read(node.id, node.lineno)
            elif node.id not in self.bound:
                self.effects.add("drops", node.id)
            self.cell.add("deletes", node.id)
            self._bind(node.id)

    def visit_Constant(self, node: ast.Constant) -> None:
        if isinstance(node.value, str):
            self._mention(_NAMED_IN_TEXT.findall(node.value))
            if " ~ " in node.value:
                self._mention(calls.words_in(node.value))

    def visit_Attribute(self, node: ast.Attribute) -> None:
        self.visit(node.value)
        if node.attr in known.REACH_NAMESPACE:
            self.effects.mark("readsAll", "bindsAny")
        if not isinstance(node.ctx, ast.Load):
            self._change("changes", node)
            self._patch(calls.dotted(node))

    def _patch(self, path: str) -> None:
        if path and not self._is_local(path.split(".")[0]):
            self.cell.add("patches", path)

    def visit_Subscript(self, node: ast.Subscript) -> None:
        self._all(node.value, node.slice)
        if calls.dotted(node.value) == "sys.modules":
            self.effects.mark("readsAll")
        if not isinstance(node.ctx, ast.Load):
            self._change("changes", node)
            self._patch(calls.dotted(node.value))

    def visit_Assign(self, node: ast.Assign) -> None:
        self._assign(node.targets, node.value)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        self._annotations(node.annotation)
        if node.value:
            self._assign([node.target], node.value)

    def _annotations(self, *nodes: ast.AST | None) -> None:
        """They may never be evaluated, so a name in them need not exist."""
        guarded, self._guarded = self._guarded, True
        self._all(*nodes)
        self._guarded = guarded

    def visit_NamedExpr(self, node: ast.NamedExpr) -> None:
        self._assign([node.target], node.value)

    def _assign(self, targets: list[ast.expr], value: ast.expr) -> None:
        is_lambda = isinstance(value, ast.Lambda) and isinstance(targets[0], ast.Name)
        if is_lambda and self._at_top():
            self._define(calls.dotted(targets[0]), self._function(value))  # type: ignore[arg-type]
        else:
            self.visit(value)
        self._all(*targets)
        if not self._at_top():
            return
        names = [name for target in targets for name in calls.held_by(target)]
        for name in names:
            self._hold(name, calls.held_by(value) + (names if len(targets) > 1 else []))
        if isinstance(targets[0], ast.Name):
            if kind := calls.fragile_kind(value):
                self.about["fragile"][names[0]] = kind
            if isinstance(value, ast.Call) and callee(value)[0] == "fit":
                self.cell.add("models", names[0])

    def _hold(self, name: str, others: list[str]) -> None:
        if held := [other for other in others if other != name]:
            self.about["holds"].setdefault(name, []).extend(held)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            self._read(node.target.id, node.lineno)
            self._change("changes", node.target)
        self._all(node.value, node.target)

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self._import(alias.asname or alias.name.split(".")[0], alias.name)
            if "." in alias.name and not alias.asname and self._at_top():
                self.cell.add("extends", alias.name.split(".")[0])

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        module = node.module or ""
        for alias in node.names:
            if alias.name == "*":
                self.effects.mark("bindsAny")
            else:
                self._import(alias.asname or alias.name, f"{module}.{alias.name}")

    def _import(self, name: str, module: str) -> None:
        self._bind(name)
        self.effects.add("imports", module.split(".")[0])
        if module.startswith("__future__."):
            self.effects.mark("configures")
        if module.startswith("__main__"):
            self.effects.mark("readsAll", "bindsAny")
        if self._at_top():
            self.about["modules"][name] = module

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        self._either(node.body, node.orelse)

    def visit_IfExp(self, node: ast.IfExp) -> None:
        self.visit(node.test)
        self._either([node.body], [node.orelse])

    def visit_BoolOp(self, node: ast.BoolOp) -> None:
        self.visit(node.values[0])
        self._either(node.values[1:], [])

    def visit_While(self, node: ast.While) -> None:
        self.visit(node.test)
        self._either(node.body, node.orelse, [])

    def visit_For(self, node: ast.For | ast.AsyncFor) -> None:
        self.visit(node.iter)
        if self._at_top():
            for name in calls.held_by(node.target):
                self._hold(name, calls.held_by(node.iter))
        self._either([node.target, *node.body], node.orelse, [])

    visit_AsyncFor = visit_For

    def visit_With(self, node: ast.With | ast.AsyncWith) -> None:
        self._all(*node.items)
        swallows = any("suppress" in ast.dump(item.context_expr)[:200] for item in node.items)
        guarded, self._guarded = self._guarded, self._guarded or swallows
        self._either(node.body, *([[]] if swallows else []))
        self._guarded = guarded

    visit_AsyncWith = visit_With

    def visit_Try(self, node: Any) -> None:
        guarded, self._guarded = self._guarded, self._guarded or bool(node.handlers)
        before = set(self.bound)
        self._either([*node.body, *node.orelse], *([handler] for handler in node.handlers))
        self._guarded = guarded
        after, self.bound = self.bound, before
        self._all(*node.finalbody)
        self.bound |= after

    visit_TryStar = visit_Try

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> None:
        self._all(node.type)
        if node.name:
            self._bind(node.name)
            if self._at_top():
                self.cell.add("deletes", node.name)
        self._all(*node.body)

    def visit_Match(self, node: Any) -> None:
        self.visit(node.subject)
        self._either(*([case] for case in node.cases), [])

    def visit_MatchAs(self, node: Any) -> None:
        self.generic_visit(node)
        if name := getattr(node, "name", None) or getattr(node, "rest", None):
            self._bind(name)

    visit_MatchStar = visit_MatchMapping = visit_MatchAs

    def visit_Raise(self, node: ast.Raise) -> None:
        self.generic_visit(node)
        if node.exc and "SystemExit" in calls.held_by(node.exc):
            self.effects.mark("configures", "unrepeatable")

    def visit_Yield(self, node: ast.Yield | ast.YieldFrom) -> None:
        self.generic_visit(node)
        self.effects.mark("yields")

    visit_YieldFrom = visit_Yield

    def visit_ListComp(self, node: Any) -> None:
        first, *others = node.generators
        self.visit(first.iter)
        self._locals.append({n for loop in node.generators for n in calls.held_by(loop.target)})
        class_names, self._class_names = self._class_names, None
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self._either([*first.ifs, *others, *results], [])
        self._class_names = class_names
        self._locals.pop()

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_Lambda(self, node: ast.Lambda) -> None:
        body = self._function(node)
        self.cell.add("deferred", *body.get("reads"), *body.get("mentions"))
        self.effects.merge(body.without(self.bound if self._arguments is None else ()))

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self._decorate(node)
        self._define(node.name, self._function(node))
        self._bind(node.name)

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._decorate(node)
        self._locals.append(type_parameters(node))
        self._all(*node.bases, *node.keywords)
        outer = self._class_names, self.definitions
        self._class_names, self.definitions = {"__module__", "__qualname__"}, {}
        bound = set(self.bound)
        self._all(*node.body)
        self.bound = bound
        methods = Effects()
        for body in self.definitions.values():
            methods.merge(body)
        self._class_names, self.definitions = outer
        self._locals.pop()
        if self._at_top():
            self._hold(node.name, [name for base in node.bases for name in calls.held_by(base)])
        self._define(node.name, methods)
        self._bind(node.name)

    def _decorate(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> None:
        for decorator in node.decorator_list:
            call = ast.copy_location(ast.Call(decorator, [], []), decorator)
            self.visit(decorator if isinstance(decorator, ast.Call) else call)
            if self._at_top():
                self._hold(node.name, calls.held_by(decorator))

    def _define(self, name: str, body: Effects) -> None:
        self.cell.add("deferred", *body.get("reads"), *body.get("mentions"))
        if self._arguments is None:
            self.definitions.setdefault(name, Effects()).merge(body)
        else:
            self.effects.merge(body)

    def _function(self, node: _Function) -> Effects:
        """Visit what runs at the definition, and return what the body does when it is called."""
        given = node.args
        every = [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
        arguments = [argument for argument in every if argument]
        self._locals.append(type_parameters(node))
        self._all(*given.defaults, *given.kw_defaults)
        self._annotations(getattr(node, "returns", None), *(each.annotation for each in arguments))
        names = {argument.arg for argument in arguments}
        body = node.body if isinstance(node.body, list) else [node.body]
        assigned, declared_global = names_in_scope(body)
        outer = self.effects, self._class_names, self._arguments, self._locals
        effects = self.effects = Effects()
        self._class_names, self._arguments = None, names | (self._arguments or set())
        scopes = [*self._locals, names | assigned | {"__class__"}]
        self._locals = [scope - declared_global for scope in scopes]
        self._all(*body)
        self.effects, self._class_names, self._arguments, self._locals = outer
        self._locals.pop()
        return effects

    def visit_Call(self, node: ast.Call) -> None:
        if magic := self._code.magics.get(node):
            self._magic(magic, node.lineno)
            return
        self._all(node.func, *node.args, *node.keywords)
        name, owner = callee(node)
        calls.note_traits(node, self.effects)
        self._mention(calls.evaluated_names(node, self.effects))
        for field, changed in calls.changed_by(node):
            self._change(field, changed)
        if name in ("locals", "vars", "dir") and not (owner or node.args or self._arguments):
            self.effects.mark("readsAll", *(["bindsAny"] if name != "dir" else []))
        if name == "setattr" and len(node.args) > 1 and isinstance(node.args[1], ast.Constant):
            self._patch(f"{calls.dotted(node.args[0])}.{node.args[1].value!s}".removeprefix("."))
        if owner and name in known.CHANGING_METHODS:
            self._patch(calls.dotted(owner))
        subject = calls.root_of(node.func)
        if not subject or self._is_local(subject):
            return
        if isinstance(owner, ast.Name) and name in known.FITTING_METHODS and self._at_top():
            self.cell.add("models", subject)
        for argument in [*node.args, *(keyword.value for keyword in node.keywords)]:
            passed = calls.root_of(argument)
            if passed in (self._arguments or ()) and not owner and not hasattr(builtins, name):
                self.effects.mark("changesArguments")
            elif passed and not self._is_local(passed):
                self.effects.add("passes", f"{subject} {passed}")
                if name in known.CHANGING_METHODS and self._at_top():
                    self._hold(subject, [passed])

    def _magic(self, magic: Magic, line: int) -> None:
        self._mention(magic_effects.mentioned_by(magic))
        magic_effects.note_traits(magic, self.effects)
        if magic.trees:
            lines = dict(self.about["lines"])
            # %timeit runs its code in a function, so what that binds stays there.
            self._either(magic.trees, *([[]] if magic.name == "timeit" else []))
            self.about["lines"] = {**dict.fromkeys(self.about["lines"], line), **lines}
        for name in magic_effects.bound_by(magic):
            self._bind(name)


@functools.cache
def _visitor_for(kind: str) -> Any:
    return getattr(_Walker, f"visit_{kind}", _Walker.generic_visit)

"""Runs a step's cells in order, after the prelude and what earlier steps left."""

from __future__ import annotations

import ast
import asyncio
import traceback
from typing import TYPE_CHECKING, Any

from .handover.step import Step
from .shell import is_clean_exit
from .values.missing import Untravelled
from .values.reduction import names_of

if TYPE_CHECKING:
    from .shell import ZMQInteractiveShell

_IMPORTS = (ast.Import, ast.ImportFrom)


class Cells:
    def __init__(self, shell: ZMQInteractiveShell, task: dict[str, Any], step: Step) -> None:
        self.failure: dict[str, Any] | None = None
        self.exited = False
        self.is_stopped = False
        self._shell = shell
        self._task = task
        self._step = step

    async def run(self) -> None:
        task, sharing = self._task, self._step.sharing
        if task["language"]:
            return self._run_in_kernel()
        for cell in task["prelude"]:
            if not await (self._run(cell) if task["isFirst"] else self._run_again(cell)):
                return
        if sharing:
            sharing.begin()
        for cell in task["cells"]:
            if not await self._run(cell, shares=True):
                return

    def _run_in_kernel(self) -> None:
        from .kernels.cells import KernelCells

        cells, accesses = KernelCells(self._shell.channel, self._task), self._step.accesses
        accesses.may_read_any = True  # what another process opens goes unseen
        with accesses.paused():
            cells.run()
        self.failure, self.exited, self.is_stopped = cells.failure, cells.exited, cells.is_stopped

    async def _run(self, cell: dict[str, Any], shares: bool = False) -> bool:
        """Return whether the step goes on."""
        shell, sharing = self._shell, self._step.sharing if shares else None
        event = {"type": "cell", "index": cell["index"], "count": cell["count"]}
        # Training loops often catch the interrupt that a cancel sends.
        if not shell.channel.send(
            {**event, "source": cell["source"]} if cell["hasParameters"] else event
        ):
            self.is_stopped = True
            return False
        shell.count_from(cell["count"], self._task["history"])
        error: BaseException | None = None
        try:
            if sharing:
                sharing.before_cell(cell)
        except (Untravelled, KeyboardInterrupt) as refusal:
            error = refusal
        else:
            error = await self._execute(cell["source"])
        if sharing and error is None:
            sharing.after_cell(cell)
        elif sharing and error:
            sharing.on_error(error)
            sharing.after_cell({**cell, "use": {**cell["use"], "binds": []}})
        self._step.after_cell(cell["source"])
        goes_on = self._judge(cell, error)
        if goes_on:
            await asyncio.sleep(0)  # tasks that the cell started get their turn
        return goes_on

    async def _run_again(self, cell: dict[str, Any]) -> bool:
        """The first step has shown its output. This one's image may lack what it need not use."""
        shell = self._shell
        if cell["hasParameters"]:
            shell.channel.send({"type": "source", "index": cell["index"], "source": cell["source"]})
        shell.count_from(cell["count"], [])
        shell.ast_transformers.append(lenient := _LenientImports())
        with shell.silenced():
            error = await self._execute(cell["source"])
        shell.ast_transformers.remove(lenient)
        return self._judge(cell, error)

    async def _execute(self, source: str) -> BaseException | None:
        shell = self._shell
        shell.compile.names.clear()
        shell.shown_traceback = []
        try:
            code = shell.transform_cell(source)
        except Exception:
            code = ""  # run_cell reports it
        if code and shell.should_run_async(source, transformed_cell=code):
            result = await shell.run_cell_async(source, store_history=True, transformed_cell=code)
            shell.events.trigger("post_execute")
            shell.events.trigger("post_run_cell", result)
        else:
            result = shell.run_cell(source, store_history=True)
        error: BaseException | None = result.error_before_exec
        return result.error_in_exec if error is None else error

    def _judge(self, cell: dict[str, Any], error: BaseException | None) -> bool:
        shell = self._shell
        self.is_stopped = isinstance(error, KeyboardInterrupt)
        if Untravelled.raised and not self.is_stopped:
            cause = Untravelled.raised[0]
            place = {"cell": cell["index"], "name": cause.name or ""}
            self.failure = {"kind": "value", **place, "message": str(cause)}
        elif is_clean_exit(error):
            shell.note("The notebook exited early, by choice.")
            self.exited = True
        elif error is not None and (self.is_stopped or not cell["mayRaise"]):
            self.failure = {
                "kind": "exception",
                "cell": cell["index"],
                "line": _failing_line(error, cell["source"], shell.compile.names),
                "name": type(error).__name__,
                "message": _describe(error),
                "traceback": shell.shown_traceback,
            }
            if "slipway_runner.ScriptError" in names_of(type(error)):
                self.failure.update(line=None, place=vars(error)["place"])
        if error is not None and not _is_deliberate(error):
            # Code in C may have missed a file that another step had yet to write.
            self._step.accesses.may_read_any = True
        return not (self.failure or self.exited)


class _LenientImports(ast.NodeTransformer):
    def visit_Module(self, module: ast.Module) -> ast.Module:
        module.body = [self._guard(s) if isinstance(s, _IMPORTS) else s for s in module.body]
        return module

    @staticmethod
    def _guard(statement: ast.stmt) -> ast.stmt:
        if getattr(statement, "module", None) == "__future__":
            return statement
        handler = ast.ExceptHandler(ast.Name("ModuleNotFoundError", ast.Load()), None, [ast.Pass()])
        guarded = ast.Try([statement], [handler], [], [])
        return ast.fix_missing_locations(ast.copy_location(guarded, statement))


def _is_deliberate(error: BaseException) -> bool:
    """Whether the notebook raised it, or its own names or sums did."""
    last = traceback.extract_tb(error.__traceback__)[-1:]
    is_raised = any(f.filename.startswith("<ipython") and "raise " in (f.line or "") for f in last)
    return is_raised or isinstance(error, (AssertionError, SystemExit, NameError, ArithmeticError))


def _describe(error: BaseException) -> str:
    try:
        return str(error.msg if isinstance(error, SyntaxError) else error)[:4000]
    except Exception:
        return ""


def _failing_line(error: BaseException, source: str, code_names: list[str]) -> int | None:
    lines = [
        line
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename in code_names[:1]
    ]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    if not isinstance(line, int):
        return None
    # IPython numbers a cell from its first line that is not blank.
    return line + source.count("\n", 0, len(source) - len(source.lstrip()))

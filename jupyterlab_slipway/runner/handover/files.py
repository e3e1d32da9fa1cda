"""The supervisor's share of a handover: the files that a step read and changed."""

from __future__ import annotations

import os
import tempfile
from typing import Any

from ..workspace import Workspace
from .state import FILE


def temporary_paths(report: dict[str, Any]) -> list[str]:
    """What the step made in the pod's own temporary folder, which the next pod will lack."""
    top = f"{tempfile.gettempdir()}/"
    return [path for path in report["written"] if path.startswith(top)]


def add_files(
    report: dict[str, Any], workspace: Workspace, changes: dict[str, Any], opened: list[str]
) -> None:
    """`changes` and `opened` hold names as the workspace gives them."""
    replaced = {workspace.name_of(path) for path in report["replaced"]}
    # Whatever else changed a file may have built on what was there.
    altered = (name for name, change in changes.items() if not change.get("folder"))
    read = {*map(workspace.name_of, report["read"]), *({*opened, *altered} - replaced)}
    # Beyond its own folder a step writes at once, and so may have been overtaken.
    read.update(filter(os.path.isabs, replaced))
    report["changes"].update((FILE + name, change) for name, change in changes.items())
    report["reads"] += [FILE + name for name in read]
    for name in map(workspace.name_of, report["listed"]):
        is_above = set(name.split("/")) <= {".", ".."}
        report["listings"].append(FILE if is_above else f"{FILE}{name}/")
    report["listings"] += [FILE] if report["mayReadAny"] else []

    outside: dict[str, str | None] = {}
    report["outside"] = outside
    for path in [*report["read"], *report["listed"], *report["written"]]:
        counts = os.path.isfile(path) or (path in report["listed"] and os.path.isdir(path))
        if counts and os.path.isabs(workspace.name_of(path)):
            status = os.stat(path)
            outside[path] = signature = f"{status.st_size}:{status.st_mtime_ns}"
            if path in report["written"]:
                report["changes"].setdefault(FILE + path, {"version": signature})
                outside[path] = None

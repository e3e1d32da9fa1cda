"""Lets the cells write to an input that is only a link to the read-only claim."""

from __future__ import annotations

import fcntl
import os
import shutil
import sys
from typing import Any


def copy_before_writing(view: str) -> None:
    """Code in C that opens such a file by itself goes unseen, and is refused by the system."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            path, _, flags = arguments
            if not isinstance(path, int) and _leads_into(view, path := os.fsdecode(path)):
                _detach(view, path, keeps_content=not flags & os.O_TRUNC)

    sys.addaudithook(audit)


def _leads_into(view: str, path: str) -> bool:
    try:
        return os.path.dirname(os.readlink(path)) == view
    except (OSError, ValueError):
        return False


def _detach(view: str, path: str, keeps_content: bool) -> None:
    folder = os.path.dirname(os.path.abspath(path))
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)  # a pod's ranks share their folder
        if _leads_into(view, path):
            draft = os.path.join(folder, f".{os.urandom(8).hex()}")
            shutil.copyfile(path if keeps_content else os.devnull, draft)
            os.replace(draft, path)
    finally:
        os.close(descriptor)

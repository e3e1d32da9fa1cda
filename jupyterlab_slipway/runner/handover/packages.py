"""The versions of the packages that a step could import."""

from __future__ import annotations

import contextlib
import os
import re
import sys

_RECORD = re.compile(r"([\w.]+)-(\d[^-]*)(?:-.*)?\.(?:dist|egg)-info")


def installed_packages() -> dict[str, str]:
    """From the names of their records: importlib.metadata would open and parse each one."""
    found: dict[str, str] = {}
    for folder in sys.path:
        with contextlib.suppress(OSError, TypeError, ValueError):
            for match in filter(None, map(_RECORD.fullmatch, sorted(os.listdir(folder or ".")))):
                found.setdefault(re.sub(r"[_.]+", "-", match[1]).lower(), match[2])
    return dict(sorted(found.items()))

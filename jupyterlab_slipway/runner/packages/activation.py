"""Puts the layer before the image's packages, for the cells' process and all that it starts."""

from __future__ import annotations

import contextlib
import os
import site
import sys
from pathlib import Path

from .wheels import site_folder

# PYTHONPATH alone would hide the standard library, skip `.pth` files, and reach other Pythons.
_CUSTOMIZE = """\
import importlib, os, site, sys


def start():
    sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
    if sys.prefix == {prefix!r}:
        first, *others = {folders!r}
        before = [path for path in sys.path if path not in (first, *others)]
        site.addsitedir(first)
        added = [path for path in sys.path if path not in (first, *others, *before)]
        at = next((n for n, path in enumerate(before) if path.endswith("-packages")), len(before))
        sys.path[:] = [*before[:at], first, *others, *added, *before[at:]]
    this = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)  # the image's own
    except ImportError:
        sys.modules[__name__] = this


start()
"""


def activate(top: Path, prefix: Path, import_paths: list[str]) -> dict[str, str]:
    """Return the variables that a new process must start with."""
    start, packages = top / "start", site_folder(prefix)
    start.mkdir()
    text = _CUSTOMIZE.format(prefix=sys.prefix, folders=[str(packages), *import_paths])
    (start / "sitecustomize.py").write_text(text, "utf-8")
    if site.getusersitepackages() in sys.path:
        (packages / "image.pth").write_text(f"import site; site.addsitedir({site.USER_SITE!r})\n")
    _link_libraries(prefix / "lib")
    programs = [str(prefix / "bin"), os.environ.get("PATH", os.defpath)]
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(start), os.environ.get("PYTHONPATH")])),
        "PATH": os.pathsep.join([*programs, os.path.join(site.getuserbase(), "bin")]),
        # What `%pip` cannot put in the image goes here, and never on a mounted home volume.
        "PYTHONUSERBASE": str(prefix),
    }


def _link_libraries(folder: Path) -> None:
    """conda's programs look for shared libraries beside themselves."""
    if os.path.isdir(folder.parent / "conda-meta"):
        for library in Path(sys.prefix, "lib").glob("*.so*"):
            with contextlib.suppress(FileExistsError):
                (folder / library.name).symlink_to(library)

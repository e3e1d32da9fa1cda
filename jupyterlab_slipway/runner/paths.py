"""Gives a pod the absolute paths that the kernel has."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

_MODELS = "/slipway/models/"


def environment_for(data: dict[str, Any]) -> dict[str, str]:
    """What the cells' process is to have. A variable that the pod sets keeps its value."""
    own_home = os.path.expanduser("~")
    wanted = dict(data.get("variables", {}))
    if os.environ.get("HF_HOME", "").startswith(_MODELS):
        # Others may mount the cache, and a login would leave its token there.
        wanted["HF_TOKEN_PATH"] = os.path.join(
            data.get("home", own_home), ".cache/huggingface/token"
        )
    home = data.get("home")
    if home and home != own_home:
        wanted["PYTHONUSERBASE"] = os.path.join(own_home, ".local")
        if not os.access(home, os.W_OK):
            wanted["XDG_CACHE_HOME"] = os.path.join(own_home, ".cache")
    found = {name: os.environ.get(name, value) for name, value in wanted.items()}
    return {**found, "HOME": home} if home else found


class Aliases:
    """Links from absolute paths to the workspace's files, or to a volume's."""

    def __init__(self, data: dict[str, Any], note: Callable[[str], None]) -> None:
        self.folders = [Path(os.path.expanduser(name)) for name in data.get("folders", ())]
        self.targets: dict[Path, Path] = {}
        self._links = data.get("links", ())
        self._note = note

    def make(self, notebook_folder: Path) -> None:
        for folder in self.folders:
            with contextlib.suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
        for link in self._links:
            target = Path(os.path.normpath(notebook_folder / link["target"]))
            if target.exists() or os.path.isabs(link["target"]):
                self._link(Path(os.path.expanduser(link["path"])), target)

    def resolve(self, path: Path) -> Path:
        if self.targets:
            for above in (path, *path.parents):
                if above in self.targets:
                    return self.targets[above] / path.relative_to(above)
        return path

    def _link(self, path: Path, target: Path) -> None:
        try:
            if os.path.realpath(path) == os.path.realpath(target):
                self.targets.update({path: target} if path.is_symlink() else {})
            elif path.is_dir() and target.is_dir():
                for entry in os.listdir(target):
                    self._link(path / entry, target / entry)
            elif not os.path.lexists(path) or _is_the_images(path.parent):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)
                path.symlink_to(target)
                self.targets[path] = target
        except OSError as error:
            self._note(
                f"{path} cannot be put at that path here ({error.strerror}); if the code needs"
                " it, move it to a folder of its own, or beside the notebook."
            )


def _is_the_images(folder: Path) -> bool:
    """Only the image's files may be replaced. One on a volume would be lost for good."""
    return folder.stat().st_dev == os.stat("/").st_dev

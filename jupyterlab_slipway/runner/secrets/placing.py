"""Puts the variables and token files that a step was sent where its code looks for them."""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path
from typing import Any

from .received import received


def place_secrets(
    step: dict[str, Any], folder: Path, settings: dict[str, str], description: dict[str, Any]
) -> list[Path]:
    """`folder` is the notebook's own, in the workspace. Return the files that it made."""
    environment, scratch = description["environment"], Path(description["scratch"])
    home = Path(environment.get("HOME") or os.path.expanduser("~"))
    made, pointers = [], {}
    passing = [scratch, *map(Path, step["compute"].get("emptyFolders", ()))]
    for item, source in received(step["secrets"], settings):
        content = source.read_bytes()
        if not (file := item.get("file")):
            environment[item["name"]] = os.fsdecode(content)
            continue
        # Some programs refuse a file that others can read, as a mounted one is.
        private = scratch / "secrets" / item["key"] / os.path.basename(file["origin"])
        _write(private, content)
        for name in file["variables"]:
            pointers[name] = str(private.parent if name.endswith("_DIR") else private)
        for place in file["places"]:
            wanted = home / place[2:] if place.startswith("~/") else folder / place
            path = Path(os.path.normpath(wanted))
            if not os.path.lexists(path) and _goes_with_the_pod(path, passing):
                with contextlib.suppress(OSError):
                    _write(path, content)
                    made.append(path)
    environment.update(pointers)
    return made


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)


def _goes_with_the_pod(path: Path, passing: list[Path]) -> bool:
    """`passing` are the pod's own volumes. On any other, a credential would outlast the run."""
    lines = Path("/proc/self/mounts").read_text(errors="surrogateescape").splitlines()
    points = [re.sub(r"\\(\d{3})", lambda m: chr(int(m[1], 8)), line.split()[1]) for line in lines]

    def mount_of(place: Path) -> str:
        return max(filter(place.resolve().is_relative_to, points), key=len, default="/")

    return mount_of(path) in ("/", *map(mount_of, passing))

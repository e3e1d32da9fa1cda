"""What a step was sent, and all that its runner must therefore mask."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from .masks import Masks, find_masks, held_here

_MOUNT = "/slipway/secrets"


def received(
    secrets: dict[str, Any], settings: dict[str, str]
) -> list[tuple[dict[str, Any], Path]]:
    """Each item with the file that holds its value. A burst has them beside its store's keys."""
    burst = settings.get("BURST")
    folder = Path(burst).parent if burst else Path(_MOUNT)
    items = secrets.get("away" if burst else "sent", {}).get("items", ())
    return [(item, path) for item in items if os.path.isfile(path := folder / item["key"])]


def masks_of(secrets: dict[str, Any], settings: dict[str, str]) -> Masks | None:
    variables, files = held_here(secrets["hidden"])
    for item, path in received(secrets, settings):
        if file := item.get("file"):
            files[file["origin"]] = path
        else:
            variables[item["name"]] = os.fsdecode(path.read_bytes())
    return find_masks(variables, files)

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..store import Store


def build_layer(
    wanted: dict[str, Any], folder: Path, store: Store, description: dict[str, Any]
) -> None:
    """`folder` is the notebook's own, in the workspace."""

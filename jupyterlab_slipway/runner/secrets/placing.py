from __future__ import annotations

from pathlib import Path
from typing import Any


def place_secrets(
    sent: dict[str, Any], folder: Path, settings: dict[str, str], description: dict[str, Any]
) -> None:
    """`folder` is the notebook's own, in the workspace."""

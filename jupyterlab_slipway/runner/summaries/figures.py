"""A picture of a matplotlib figure."""

from __future__ import annotations

import base64
import io
import pickle
import sys
from typing import Any

from .tables import Summary

LARGEST_PICKLE = 2_000_000
"""A figure with more data than this is slow to draw."""
_LONGEST_SIDE_PIXELS = 1000
_LARGEST_PNG = 600_000


def figure(original: Any) -> Summary:
    """Drawing moves a figure's parts, so it is a copy that is drawn."""
    if sys.modules["matplotlib"].rcParams["text.usetex"]:  # that would start LaTeX
        return {}
    canvas = original.canvas
    # The copy of a figure that has a manager would be added to pyplot's, and be shown.
    manager, canvas.manager = canvas.manager, None
    try:
        pickled = pickle.dumps(original)
    finally:
        canvas.manager = manager
    copy, png = pickle.loads(pickled), io.BytesIO()
    dpi = min(110, _LONGEST_SIDE_PIXELS / max(copy.get_size_inches()))
    copy.savefig(png, format="png", dpi=dpi, backend="agg")
    return {"png": base64.b64encode(png.getvalue()).decode()} if png.tell() <= _LARGEST_PNG else {}

"""Finds the kernel that a notebook asks for, among those that Jupyter would offer here."""

from __future__ import annotations

import sys
from typing import Any


class KernelUnavailable(Exception):
    """The message is for the user."""


def choose_kernel(name: str, language: str, is_in_pod: bool) -> tuple[str, Any]:
    """Return a name and its spec. A kernel of the same language may stand in."""
    place, or_else = (
        ("the image", ", or choose another image") if is_in_pod else ("this machine", "")
    )
    try:
        from jupyter_client.kernelspec import KernelSpecManager
    except ImportError as error:
        raise KernelUnavailable(
            f'the kernel "{name}" needs jupyter_client, which {sys.executable} lacks ({error}); '
            f"install both in {place}{or_else}"
        ) from None
    manager = KernelSpecManager(ensure_native_kernel=False)
    languages = {
        each: str(found["spec"].get("language", "")).lower()
        for each, found in sorted(manager.get_all_specs().items())
    }
    fitting = [each for each, spoken in languages.items() if spoken == language.lower()]
    # Its language may be spelled otherwise here, as when it holds a version.
    is_named = "python" not in languages.get(name.lower(), "python")
    if not (is_named or fitting):
        raise KernelUnavailable(
            f'{place} has no kernel "{name}" and no other for {language} '
            f"(it has {', '.join(languages) or 'none'}); install it{or_else}"
        )
    chosen = name.lower() if is_named else fitting[0]
    return chosen, manager.get_kernel_spec(chosen)

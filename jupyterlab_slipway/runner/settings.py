"""A runner's settings, such as the store's address and keys, which come as variables."""

from __future__ import annotations

import os

_PREFIX = "SLIPWAY_RUNNER_"


def read_settings() -> dict[str, str]:
    return {
        name.removeprefix(_PREFIX): value
        for name, value in os.environ.items()
        if name.startswith(_PREFIX)
    }


def as_variables(settings: dict[str, str]) -> dict[str, str]:
    return {_PREFIX + name: value for name, value in settings.items()}


def apply_umask(settings: dict[str, str]) -> None:
    if settings.get("SHARED"):
        os.umask(0o002)  # pods with other user ids write to the same claim

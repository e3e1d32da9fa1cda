"""Builds the extension, the gateway and the zipapps when a wheel is made from source."""

from __future__ import annotations

import shutil
import subprocess
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        node = shutil.which("node")
        if not node or not shutil.which("npm"):
            raise SystemExit(
                "Building jupyterlab-slipway needs Node.js 20 or later with npm; install it "
                "(for example `conda install nodejs`) and try again."
            )
        subprocess.run([node, "scripts/build.mjs", sys.executable], cwd=self.root, check=True)

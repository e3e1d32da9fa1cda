"""How to start the gateway, which is a Node program."""

from __future__ import annotations

import json
import os
import shutil
import sys
from pathlib import Path

from jupyter_core.paths import jupyter_config_dir, jupyter_data_dir, jupyter_path

BUNDLED = Path(__file__).parent / "bundled"


class NodeMissingError(Exception):
    def __init__(self) -> None:
        named = os.environ.get("SLIPWAY_NODE")
        super().__init__(
            f"SLIPWAY_NODE names {named}, which is not a program; point it at Node.js 20 or later."
            if named
            else "Slipway needs Node.js 20 or later and found none on PATH; install it "
            "(for example `conda install nodejs`) or set SLIPWAY_NODE to its path."
        )


def gateway_command() -> list[str]:
    # A server is often started without its environment activated.
    search = os.pathsep.join([os.environ.get("PATH", ""), os.path.dirname(sys.executable)])
    node = shutil.which(os.environ.get("SLIPWAY_NODE") or "node", path=search)
    if not node:
        raise NodeMissingError
    return [node, str(BUNDLED / "gateway" / "start.cjs")]


def gateway_environment(user_settings: str = "", app_settings: str = "") -> dict[str, str]:
    """Tell the gateway what only Jupyter's own code knows. See src/gateway/host/host.ts."""
    lab = os.environ.get("JUPYTERLAB_DIR") or os.path.join(sys.prefix, "share", "jupyter", "lab")
    host = {
        "python": sys.executable,
        "bundled": str(BUNDLED),
        "dataFolder": jupyter_data_dir(),
        "kernelFolders": jupyter_path("kernels"),
        "userSettings": user_settings
        or os.environ.get("JUPYTERLAB_SETTINGS_DIR")
        or os.path.join(jupyter_config_dir(), "lab", "user-settings"),
        "appSettings": app_settings or os.path.join(lab, "settings"),
    }
    return {**os.environ, "SLIPWAY_HOST": json.dumps(host)}

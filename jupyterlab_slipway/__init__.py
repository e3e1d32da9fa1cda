"""Slipway: run the notebook you are in on Kubeflow and Kubernetes."""

from typing import Any


def _jupyter_labextension_paths() -> list[dict[str, str]]:
    return [{"src": "labextension", "dest": "jupyterlab-slipway"}]


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": "jupyterlab_slipway"}]


def _load_jupyter_server_extension(server: Any) -> None:
    # Imported late, so that the command line does not pay for Tornado.
    from .proxy import register

    register(server)

"""The environment from which a framework learns its rank and its peers."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
from typing import Any

from .members import Member, members_of


def rank_variables(
    gang: dict[str, Any], member: Member, rank: int, start: dict[str, Any], run_id: str
) -> dict[str, str]:
    """`start` is the round's record of that name."""
    if gang["framework"] == "tensorflow":
        variables = _tensorflow(gang, member, start["peers"])
    else:
        variables = _torch_node(gang, member, start["peers"][0])
        if not gang["spawns"]:
            variables.update(_torch_rank(gang, member, rank, start["restarts"], run_id))
    return {name: str(value) for name, value in variables.items()}


def _tensorflow(gang: dict[str, Any], member: Member, peers: list[Any]) -> dict[str, Any]:
    cluster: dict[str, list[str]] = {}
    for peer, (host, port) in zip(members_of(gang), peers):
        cluster.setdefault(peer.role, []).append(
            f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        )
    if member.role != "evaluator":
        cluster.pop("evaluator", None)  # it has no server, and a chief would wait for one
    config = {"cluster": cluster, "task": {"type": member.role, "index": member.number}}
    serving = _defaults(GRPC_FAIL_FAST="use_caller") if gang["parameterServers"] else {}
    return {"TF_CONFIG": json.dumps(config), **serving}


def _torch_node(gang: dict[str, Any], member: Member, master: list[Any]) -> dict[str, Any]:
    """Code that starts its own ranks counts nodes in RANK and WORLD_SIZE. torchrun reads PET_*."""
    joining = {
        "MASTER_ADDR": master[0],
        "MASTER_PORT": master[1],
        "NNODES": gang["nodes"],
        "NODE_RANK": member.position,
        "NPROC_PER_NODE": gang["processes"],
    }
    return {
        **joining,
        **{f"PET_{name}": value for name, value in joining.items()},
        "RANK": member.position,
        "WORLD_SIZE": gang["nodes"],
    }


def _torch_rank(
    gang: dict[str, Any], member: Member, rank: int, restarts: int, run_id: str
) -> dict[str, Any]:
    nodes, each = gang["nodes"], gang["processes"]
    return {
        **dict.fromkeys(("RANK", "ROLE_RANK"), rank),
        **dict.fromkeys(("WORLD_SIZE", "ROLE_WORLD_SIZE"), nodes * each),
        "LOCAL_RANK": rank - member.ranks[0],
        "LOCAL_WORLD_SIZE": each,
        "GROUP_RANK": member.position,
        "GROUP_WORLD_SIZE": nodes,
        "ROLE_NAME": "default",
        "TORCHELASTIC_RUN_ID": run_id,
        "TORCHELASTIC_RESTART_COUNT": restarts,
        "TORCHELASTIC_MAX_RESTARTS": gang["restarts"],
        "TORCHELASTIC_USE_AGENT_STORE": False,  # rank 0 holds the store
        **_defaults(TORCH_NCCL_ASYNC_ERROR_HANDLING=1),
        **(_defaults(OMP_NUM_THREADS=1) if each > 1 else {}),
    }


def machine_share(gang: dict[str, Any], member: Member, gpus: int) -> dict[str, str]:
    """For a node that shares this machine with the others. `gpus` is what each asked for."""
    loopback = "lo" if sys.platform == "linux" else "lo0"
    count = len(members_of(gang))
    share = _defaults(GLOO_SOCKET_IFNAME=loopback, NCCL_SOCKET_IFNAME=loopback)
    if count == 1:
        return share
    if gang["processes"] == 1:
        share.update(_defaults(OMP_NUM_THREADS=max((os.cpu_count() or 1) // count, 1)))
    devices = _visible_gpus()
    each = min(gpus or len(devices), max(len(devices) // gang["nodes"], 1))
    if devices:
        # With too few to go round, nodes share them.
        first = member.position * each
        own = (devices[at % len(devices)] for at in range(first, first + each))
        share["CUDA_VISIBLE_DEVICES"] = ",".join(own)
    return share


def _visible_gpus() -> list[str]:
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if listed is None:
        query = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            listed = subprocess.check_output(
                query, stderr=subprocess.DEVNULL, text=True, timeout=20
            )
    return (listed or "").replace(",", " ").split()


def _defaults(**variables: Any) -> dict[str, str]:
    return {name: str(value) for name, value in variables.items() if name not in os.environ}

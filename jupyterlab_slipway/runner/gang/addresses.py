"""Where the nodes of a training reach each other."""

from __future__ import annotations

import contextlib
import json
import os
import random
import socket
import threading
import time
from typing import Any

from .members import Member

# Below those that the kernel hands to outgoing connections.
_PORTS = range(15_000, 29_000)
_SECONDS_TO_RESOLVE = 1


def own_place(member: Member, count: int, settings: dict[str, str]) -> dict[str, Any]:
    """Each round gets a new port, since the last round's connections may linger."""
    address = settings.get("ADDRESS") or socket.gethostbyname(socket.gethostname())
    # Nodes that share a machine draw from different ports.
    port = _free_port(address, list(_PORTS[member.position :: count]))
    return {"address": address, "port": port, "name": _dns_name(member, settings)}


def hosts_of(places: list[dict[str, Any]], trusts_dns: bool) -> list[str]:
    """A name where it leads to the right address already; else the address."""
    hosts = [place["address"] for place in places]

    def resolve(position: int, name: str) -> None:
        with contextlib.suppress(OSError, UnicodeError):
            if {found[4][0] for found in socket.getaddrinfo(name, None)} == {hosts[position]}:
                hosts[position] = name

    threads = [
        threading.Thread(target=resolve, args=(position, place["name"]), daemon=True)
        for position, place in enumerate(places)
        if place["name"] and trusts_dns
    ]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + _SECONDS_TO_RESOLVE
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    return list(hosts)


def _free_port(address: str, ports: list[int]) -> int:
    random.shuffle(ports)
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    for port in ports:
        with socket.socket(family) as probe, contextlib.suppress(OSError):
            probe.bind((address, port))
            return port
    raise OSError(f"no port is free at {address}")


def _dns_name(member: Member, settings: dict[str, str]) -> str | None:
    kind = settings["KIND"]
    if kind == "job" and settings.get("SUBDOMAIN"):
        return f"{socket.gethostname().split('.')[0]}.{settings['SUBDOMAIN']}"
    if kind == "tfjob":
        with contextlib.suppress(LookupError, ValueError):
            listed = json.loads(os.environ["TF_CONFIG"])["cluster"][member.role][member.number]
            return str(listed).rpartition(":")[0]
    if kind in ("pytorchjob", "trainjob") and member.position == 0:
        return os.environ.get("PET_MASTER_ADDR")
    return None

"""Tells a failure that is a cause from one that is an effect, and one that a restart may cure."""

from __future__ import annotations

import contextlib
import re
from pathlib import Path
from typing import Any

_OF_A_PEER = re.compile(
    r"connection ?(was likely )?(closed|reset|refused|aborted)|broken ?pipe|socket closed"
    r"|\bEOFError|gloo.*timed out|NCCL.*(remote process|abort|time)|nccl(Remote|System)Error"
    r"|Dist(Network|Store)Error|\b(Unavailable|Aborted|Cancelled|DeadlineExceeded)Error"
    r"|collective ops is aborted|coordination service|monitoredBarrier",
    re.IGNORECASE,
)
_OOM_COUNTERS = (
    "/sys/fs/cgroup/memory.events",
    "/sys/fs/cgroup/memory/memory.oom_control",
    "/proc/vmstat",
)


def may_be_effect(failure: dict[str, Any]) -> bool:
    """Whether it is what a rank suffers when another goes away. NCCL and TensorFlow abort."""
    if failure["kind"] == "exception":
        return bool(_OF_A_PEER.search(f"{failure['name']}: {failure['message']}"))
    return failure.get("signal") in ("SIGABRT", "SIGPIPE")


def is_loss(failure: dict[str, Any]) -> bool:
    """Whether a process was killed, and not for a lack of memory, which would only recur."""
    is_killed = failure["kind"] == "crash" and failure["signal"] not in (None, "SIGBUS")
    return is_killed and not failure.get("outOfMemory")


def memory_kills(in_pod: bool) -> int:
    """How many processes the kernel has killed for memory: in this container, or else anywhere."""
    for path in _OOM_COUNTERS[0 if in_pod else -1 :]:
        with contextlib.suppress(OSError):
            if found := re.search(r"^oom_kill (\d+)", Path(path).read_text(), re.MULTILINE):
                return int(found[1])
    return 0

"""Has an attempt done: by a runner in this pod, or by a job that a relay starts and follows."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

from .. import layout
from ..fork import STOP_SIGNALS
from ..layout import Replica
from ..settings import as_variables
from ..store import StoreError
from .carried import carry, places_in_job
from .progress import Progress, Record
from .standby import Standby

_CANCEL_PAUSE_SECONDS = 1.5


class Performer:
    def __init__(
        self,
        progress: Progress,
        step: Record,
        relay: Record | None,
        settings: dict[str, str],
        inputs: dict[str, str],
        standby: Standby,
        target: str | None,
    ) -> None:
        """`target` is the burst target that a component was given; empty for home."""
        self.is_relayed = relay is not None and step["id"] in relay["steps"]
        self.was_stopped = False
        self._progress = progress
        self._step = step
        self._relay = relay or {}
        self._settings = settings
        self._inputs = inputs
        self._standby = standby
        self._target = target
        self._process: subprocess.Popen[bytes] | Standby | None = None
        if self.is_relayed:
            standby.dismiss()
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: self._stop())
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)

    @functools.cached_property
    def carried(self) -> list[Record]:
        """What an attempt's order must hold for the inputs to reach its job."""
        if not (self.is_relayed and self._inputs):
            return []
        return [carry(self._progress.store, self._inputs, self._settings["SCRATCH"])]

    def perform(self, replica: Replica) -> None:
        """Return when the attempt is over, or this pod is told to stop."""
        if self.is_relayed:
            self._run_relay(replica)
            return
        self._progress.write(replica.attempt_record("launch"), {"pod": self._settings["POD"]})
        over = threading.Event()
        threading.Thread(target=self._heed_cancel, args=(over,), daemon=True).start()
        variables = self._variables()
        # Some variables count only if they are there when Python starts.
        if self._standby.is_ready and variables.items() <= os.environ.items():
            self._standby.begin(*replica[:3])
            self._await(self._standby)
        else:
            self._standby.dismiss()
            self._run([sys.executable, sys.argv[0], "step", *replica[:3]], variables)
        over.set()

    def _variables(self) -> dict[str, str]:
        """As Kubernetes would set them: whole Secrets, under plain values, under single keys."""
        compute = self._step["compute"]
        variables = {}
        for folder in filter(None, self._settings.get("VARIABLES", "").split(":")):
            files = (path for path in Path(folder).iterdir() if path.is_file())
            variables.update({path.name: os.fsdecode(path.read_bytes()) for path in files})
        variables.update({pair["name"]: pair["value"] for pair in compute["env"]})
        for secret in compute["secrets"]:
            variables.pop(secret.get("variable") or secret.get("key"), None)
        settable = {name: value for name, value in variables.items() if "\0" not in value}
        return {**settable, **_naming(self._inputs)}

    def _run_relay(self, replica: Replica) -> None:
        node, image = shutil.which("node"), "the image of its relay pod"
        fix = 'set "Relay image" in Slipway\'s settings to a notebook image'
        if not node:
            raise StoreError(f"{image} has no Node.js; {fix}")
        version = subprocess.run([node, "--version"], capture_output=True, check=False).stdout
        if int(version.lstrip(b"v").split(b".")[0] or 0) < 20:
            raise StoreError(f"{image} has a Node.js older than 20; {fix}")
        folder = Path(self._settings["SCRATCH"])
        self._progress.store.download(self._relay["gateway"], folder / "main.cjs")
        host = {
            **dict.fromkeys(("dataFolder", "userSettings", "appSettings"), str(folder)),
            **{"python": sys.executable, "bundled": os.path.dirname(sys.argv[0])},
            "kernelFolders": [],
        }
        inputs = places_in_job(self._inputs, self._settings["SCRATCH"])
        errand = {
            "target": self._target,
            "homeImage": self._relay.get("homeImage", ""),
            "variables": _naming(inputs),
        }
        arguments = ["relay", *replica[:3], json.dumps(self._relay["access"]), json.dumps(errand)]
        self._run([node, str(folder / "main.cjs"), *arguments], {"SLIPWAY_HOST": json.dumps(host)})

    def _run(self, command: list[str], variables: dict[str, str]) -> None:
        settings = as_variables(self._settings)
        self._await(subprocess.Popen(command, env={**os.environ, **variables, **settings}))

    def _await(self, process: subprocess.Popen[bytes] | Standby) -> None:
        self._process = process
        if self.was_stopped:
            self._stop()
        process.wait()
        self._process = None

    def _heed_cancel(self, over: threading.Event) -> None:
        """Pipelines would end the pod at once, and the step's files with it."""
        progress = self._progress
        while not over.wait(_CANCEL_PAUSE_SECONDS):
            with contextlib.suppress(StoreError, OSError):
                if progress.store.exists(layout.cancel(progress.run["id"])):
                    self._stop()
                    return

    def _stop(self) -> None:
        self.was_stopped = True
        if self._process:
            self._process.terminate()


def _naming(inputs: dict[str, str]) -> dict[str, str]:
    """The variable in which component_inputs.py looks for them."""
    return {"SLIPWAY_INPUTS": json.dumps(inputs)} if inputs else {}

"""The Jupyter server's gateway: started on first use, and again whenever it has died."""

from __future__ import annotations

import asyncio
import atexit
import os
import shutil
import subprocess
import tempfile

from .launch import gateway_command

# The gateway counts against the notebook server's memory. Node's default costs 40 MB more.
SMALL_YOUNG_HEAP = "--max-semi-space-size=4"


class GatewayStartError(Exception):
    pass


class GatewayProcess:
    def __init__(self, root: str, environment: dict[str, str]) -> None:
        self._root = root
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None
        self._socket = ""
        self._starting = asyncio.Lock()

    async def connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        async with self._starting:
            try:
                return await asyncio.open_unix_connection(self._socket)
            except OSError:
                await asyncio.to_thread(self._start)
                return await asyncio.open_unix_connection(self._socket)

    def _start(self) -> None:
        node, script = gateway_command()
        if self._process:
            self._process.kill()
            self._process.communicate()
            shutil.rmtree(os.path.dirname(self._socket), ignore_errors=True)
        # Only this user can enter the folder. A socket's path is limited to about 100 bytes.
        short = len(tempfile.gettempdir()) < 70
        folder = tempfile.mkdtemp(prefix="slipway-", dir=None if short else "/tmp")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        self._socket = os.path.join(folder, "socket")
        # The gateway exits when its standard input closes, so it never outlives the server.
        self._process = subprocess.Popen(
            [node, SMALL_YOUNG_HEAP, script, "serve", self._socket, self._root],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert self._process.stdout
        answer = self._process.stdout.readline().decode(errors="replace").strip()
        if answer != "ready":
            raise GatewayStartError(
                answer or "Slipway's gateway did not start; the Jupyter server's log says why."
            )

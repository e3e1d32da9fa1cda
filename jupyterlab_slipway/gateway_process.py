"""The Jupyter server's gateway: started on first use, and again whenever it has died."""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile

from .launch import gateway_command

# The gateway counts against the notebook server's memory. Node's default costs 40 MB more.
SMALL_YOUNG_HEAP = "--max-semi-space-size=4"


class GatewayStartError(Exception):
    pass


class GatewayProcess:
    """It listens on a private Unix socket or, failing that, on a loopback port that takes a key."""

    def __init__(self, root: str, environment: dict[str, str]) -> None:
        self._root = root
        self._environment = environment
        self._process: subprocess.Popen[bytes] | None = None
        self._socket = ""
        self._port = 0
        self._key = ""
        self._starting = asyncio.Lock()

    @property
    def headers(self) -> str:
        """The lines that a request on the latest connection must have."""
        return f"Authorization: Bearer {self._key}\r\n" if self._key else ""

    async def connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        async with self._starting:
            # The port of a gateway that has died may be another program's by now.
            if self._process and self._process.poll() is None:
                with contextlib.suppress(OSError):
                    return await self._open()
            await asyncio.to_thread(self._start)
            return await self._open()

    async def _open(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        if self._port:
            return await asyncio.open_connection("127.0.0.1", self._port)
        if not self._socket:
            raise ConnectionRefusedError
        return await asyncio.open_unix_connection(self._socket)

    def _start(self) -> None:
        node, script = gateway_command()
        if self._process:
            self._process.kill()
            self._process.communicate()
        if self._socket:
            shutil.rmtree(os.path.dirname(self._socket), ignore_errors=True)
        self._socket, self._port, self._key = self._private_socket(), 0, ""
        # The gateway exits when its standard input closes, so it never outlives the server.
        self._process = subprocess.Popen(
            [node, SMALL_YOUNG_HEAP, script, "serve", self._socket or "tcp", self._root],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Either way, a Ctrl-C that the server only asks about does not reach it.
            start_new_session=sys.platform != "win32",
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdout
        answer = self._process.stdout.readline().decode(errors="replace").strip()
        word, *loopback = answer.split(" ")
        if word != "ready":
            raise GatewayStartError(
                answer or "Slipway's gateway did not start; the Jupyter server's log says why."
            )
        if loopback:
            self._port, self._key = int(loopback[0]), loopback[1]

    def _private_socket(self) -> str:
        """Empty where Python has no Unix sockets, as on Windows, or the user wants none."""
        wants_port = self._environment.get("SLIPWAY_GATEWAY_LINK") == "tcp"
        if wants_port or not hasattr(asyncio, "open_unix_connection"):
            return ""
        # Only this user can enter the folder. A socket's path is limited to about 100 bytes.
        short = len(tempfile.gettempdir()) < 70
        folder = tempfile.mkdtemp(prefix="slipway-", dir=None if short else "/tmp")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        return os.path.join(folder, "socket")

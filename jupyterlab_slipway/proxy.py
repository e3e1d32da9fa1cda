"""Passes /slipway/v1/ to the gateway, behind Jupyter's authentication and XSRF check."""

from __future__ import annotations

import asyncio
import json
from pathlib import Path

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado import httputil, iostream, web

from .gateway_process import GatewayProcess, GatewayStartError
from .launch import NodeMissingError, gateway_environment

_PREFIX = "/slipway/v1/"
_PASSED_HEADERS = ("Content-Type", "Content-Length", "Content-Disposition")


class ProxyHandler(APIHandler):
    auth_resource = "slipway"

    def initialize(self, gateway: GatewayProcess) -> None:
        self._gateway = gateway
        self._upstream: asyncio.StreamWriter | None = None

    @web.authenticated
    @authorized
    async def get(self) -> None:
        await self._forward()

    # A write can start code, which Jupyter's authorizers call "execute".
    @web.authenticated
    @authorized(action="execute")  # type: ignore[untyped-decorator]
    async def post(self) -> None:
        await self._forward()

    @web.authenticated
    @authorized
    async def delete(self) -> None:
        await self._forward()

    def on_connection_close(self) -> None:
        if self._upstream:
            self._upstream.close()

    async def _forward(self) -> None:
        # Following runs is not the user's activity, and must not keep an idle server alive.
        self._track_activity = self.request.method != "GET"
        try:
            reader, self._upstream = await self._gateway.connect()
            self._upstream.write(self._request_head() + self.request.body)
            head = await reader.readuntil(b"\r\n\r\n")
        except (NodeMissingError, GatewayStartError) as error:
            self._fail("gateway-missing", str(error))
        except (OSError, asyncio.IncompleteReadError):
            self._fail("unreachable", "Slipway's gateway stopped before it answered; try again.")
        else:
            await self._relay(head.decode("latin-1"), reader)
        finally:
            self.on_connection_close()

    def _request_head(self) -> bytes:
        prefix = url_path_join(self.base_url, _PREFIX)
        route = (self.request.uri or "")[len(prefix) :]
        # HTTP/1.0, so that the reply is not chunked and simply ends with the connection.
        return (
            f"{self.request.method} /{route} HTTP/1.0\r\n{self._gateway.headers}"
            f"Content-Length: {len(self.request.body)}\r\n\r\n"
        ).encode("latin-1")

    async def _relay(self, head: str, reader: asyncio.StreamReader) -> None:
        status, _, rest = head.partition("\r\n")
        headers = httputil.HTTPHeaders.parse(rest)
        self.set_status(int(status.split()[1]))
        for name in _PASSED_HEADERS:
            if name in headers:
                self.set_header(name, headers[name])
        self.set_header("Cache-Control", "no-store")
        self.set_header("X-Accel-Buffering", "no")
        try:
            await self.flush()
            while data := await reader.read(1 << 18):
                self.write(data)
                await self.flush()
        except (iostream.StreamClosedError, ConnectionError):
            pass

    def _fail(self, code: str, message: str) -> None:
        self.set_status(503)
        self.finish(json.dumps({"code": code, "message": message}))


def register(server: ServerApp) -> None:
    lab = next(iter(server.extension_manager.extension_apps.get("jupyterlab", ())), None)
    environment = gateway_environment(
        getattr(lab, "user_settings_dir", ""), getattr(lab, "app_settings_dir", "")
    )
    root = getattr(server.contents_manager, "root_dir", server.root_dir)
    gateway = GatewayProcess(str(Path(root).resolve()), environment)
    pattern = url_path_join(server.web_app.settings["base_url"], _PREFIX, ".*")
    application: web.Application = server.web_app
    application.add_handlers(".*$", [(pattern, ProxyHandler, {"gateway": gateway})])

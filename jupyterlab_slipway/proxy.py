"""Passes /slipway/v1/ to the gateway, behind Jupyter's authentication and XSRF check."""

from __future__ import annotations

import asyncio
import json
from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado import httputil, iostream, web

from .gateway_process import GatewayProcess, GatewayStartError
from .launch import NodeMissingError, gateway_environment

_PREFIX = "/slipway/v1/"
_BOARD_PAGES = "(?:local-)?tensorboards/[a-z0-9-]+/pages/.*"
_LARGEST_REQUEST_MB = 128


@web.stream_request_body
class _Forwarder(JupyterHandler):
    auth_resource = "slipway"
    request_headers: tuple[str, ...] = ()
    reply_headers: tuple[str, ...] = ("Content-Type", "Content-Length", "Content-Disposition")

    def initialize(self, gateway: GatewayProcess) -> None:
        self._gateway = gateway
        self._upstream: asyncio.StreamWriter | None = None
        self._body: list[bytes] = []
        self._size = 0

    def data_received(self, chunk: bytes) -> None:
        """A body that will be refused is still read, or a browser would not hear the answer."""
        self._size += len(chunk)
        if self.current_user and not self._is_too_large():
            self._body.append(chunk)
        else:
            self._body.clear()

    def _is_too_large(self) -> bool:
        declared = int(self.request.headers.get("Content-Length", "0").partition(",")[0])
        return max(declared, self._size) > _LARGEST_REQUEST_MB * 10**6

    def write_error(self, status_code: int, **details: Any) -> None:
        # After a refusal that comes before the body, Tornado hangs up without saying so.
        self.set_header("Connection", "close")
        super().write_error(status_code, **details)

    def on_connection_close(self) -> None:
        super().on_connection_close()
        if self._upstream:
            self._upstream.close()

    async def _forward(self) -> None:
        # Following runs is not the user's activity, and must not keep an idle server alive.
        self._track_activity = self.request.method != "GET"
        if self._is_too_large():
            cause = f"The request has more than {_LARGEST_REQUEST_MB} MB, which is the limit"
            self._fail("invalid", f"{cause}; clear the notebook's outputs, or send less.", 413)
            return
        try:
            reader, self._upstream = await self._gateway.connect()
            self._upstream.write(self._request_head())
            self._body.reverse()
            while self._body:
                self._upstream.write(self._body.pop())
                await self._upstream.drain()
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
        given = self.request.headers
        passed = "".join(
            f"{name}: {given[name]}\r\n" for name in self.request_headers if name in given
        )
        # HTTP/1.0, so that the reply is not chunked and simply ends with the connection.
        return (
            f"{self.request.method} /{route} HTTP/1.0\r\n{self._gateway.headers}{passed}"
            f"Content-Length: {self._size}\r\n\r\n"
        ).encode("latin-1")

    def _take_headers(self, headers: httputil.HTTPHeaders) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("X-Accel-Buffering", "no")
        for name in self.reply_headers:
            if name in headers:
                self.set_header(name, headers[name])

    async def _relay(self, head: str, reader: asyncio.StreamReader) -> None:
        status, _, rest = head.partition("\r\n")
        self.set_status(int(status.split()[1]))
        self._take_headers(httputil.HTTPHeaders.parse(rest))
        try:
            await self.flush()
            while data := await reader.read(1 << 18):
                self.write(data)
                await self.flush()
        except (iostream.StreamClosedError, ConnectionError):
            pass

    def _fail(self, code: str, message: str, status: int = 503) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "application/json")
        self.finish(json.dumps({"code": code, "message": message}))


class ProxyHandler(_Forwarder, APIHandler):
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


class BoardPageHandler(_Forwarder):
    """TensorBoard's own pages. They run scripts, and read by POST without Jupyter's XSRF token."""

    request_headers = ("Accept-Encoding", "Content-Type", "X-TensorBoard-Feature-Flags")
    reply_headers = (*_Forwarder.reply_headers, "Cache-Control", "Content-Encoding")

    def check_xsrf_cookie(self) -> None:
        try:
            super().check_xsrf_cookie()
        except web.HTTPError:
            if not self.check_referer():
                raise

    @web.authenticated
    @authorized
    async def get(self) -> None:
        await self._forward()

    @web.authenticated
    @authorized(action="read")  # type: ignore[untyped-decorator]
    async def post(self) -> None:
        await self._forward()

    def _take_headers(self, headers: httputil.HTTPHeaders) -> None:
        super()._take_headers(headers)
        # Beside Jupyter's, which says who may frame the page.
        for policy in headers.get_list("Content-Security-Policy"):
            self.add_header("Content-Security-Policy", policy)


def register(server: ServerApp) -> None:
    lab = next(iter(server.extension_manager.extension_apps.get("jupyterlab", ())), None)
    environment = gateway_environment(
        getattr(lab, "user_settings_dir", ""), getattr(lab, "app_settings_dir", "")
    )
    root = getattr(server.contents_manager, "root_dir", server.root_dir)
    options = {"gateway": GatewayProcess(str(Path(root).resolve()), environment)}
    prefix = url_path_join(server.web_app.settings["base_url"], _PREFIX)
    application: web.Application = server.web_app
    application.add_handlers(
        ".*$",
        [
            (prefix + _BOARD_PAGES, BoardPageHandler, options),
            (f"{prefix}.*", ProxyHandler, options),
        ],
    )

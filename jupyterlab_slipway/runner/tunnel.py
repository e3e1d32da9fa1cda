"""Leads a gateway's connections to an S3 server that only pods reach, and exits when idle.

It listens on the pod's loopback address, so only a Kubernetes port-forward reaches it. Bytes pass
unread, so it needs no keys, and TLS and signatures hold from end to end. Each connection begins
with a line of JSON from this side, which says where it leads or why it leads nowhere.
"""

from __future__ import annotations

import contextlib
import json
import socket
import socketserver
import threading
import time
from urllib.parse import urlsplit

_CONNECT_SECONDS = 4
_BLOCK_BYTES = 1 << 18


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 128
    last_used = time.monotonic()
    endpoints: tuple[str, ...]

    def reach(self) -> tuple[str, socket.socket]:
        """The first endpoint that ever answers is the only one from then on."""
        faults = []
        for endpoint in self.endpoints:
            url = urlsplit(endpoint)
            port = url.port or (443 if url.scheme == "https" else 80)
            try:
                upstream = socket.create_connection((url.hostname, port), _CONNECT_SECONDS)
            except OSError as error:
                faults.append(error)
            else:
                self.endpoints = (endpoint,)
                upstream.settimeout(None)
                return endpoint, upstream
        raise min(faults, key=lambda fault: isinstance(fault, socket.gaierror))


class _Handler(socketserver.BaseRequestHandler):
    server: _Server

    def handle(self) -> None:
        try:
            endpoint, upstream = self.server.reach()
        except OSError as error:
            self._greet(fault=_describe(error))
            return
        with upstream:
            self._greet(endpoint=endpoint)
            back = threading.Thread(target=self._pump, args=(upstream, self.request), daemon=True)
            back.start()
            self._pump(self.request, upstream)
            back.join()

    def _greet(self, **fields: str) -> None:
        with contextlib.suppress(OSError):
            self.request.sendall(json.dumps(fields).encode() + b"\n")

    def _pump(self, source: socket.socket, sink: socket.socket) -> None:
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while block := source.recv(_BLOCK_BYTES):
                sink.sendall(block)
                self.server.last_used = time.monotonic()
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)


def _describe(error: OSError) -> str:
    if isinstance(error, socket.gaierror):
        return "unknown host"
    return error.strerror.lower() if error.strerror else f"no answer within {_CONNECT_SECONDS} s"


def serve(port: str, idle_seconds: str, *endpoints: str) -> int:
    server = _Server(("127.0.0.1", int(port)), _Handler)
    server.endpoints = endpoints
    threading.Thread(target=server.serve_forever, daemon=True).start()
    while time.monotonic() - server.last_used < float(idle_seconds):
        time.sleep(1)
    return 0

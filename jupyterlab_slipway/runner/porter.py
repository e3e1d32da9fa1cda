"""Serves a mounted claim to a gateway that cannot mount it, and exits when no longer used.

It listens on the pod's loopback address, so only a Kubernetes port-forward reaches it.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import shutil
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import IO, cast
from urllib.parse import parse_qsl, unquote, urlsplit

from .store import BLOCK_BYTES, FolderStore, StoreError


class _WrongPiecesError(Exception):
    pass


class _Server(ThreadingHTTPServer):
    store: FolderStore
    last_used = time.monotonic()
    requests: set[object] = set()  # noqa: RUF012 (there is one server)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_HEAD(self) -> None:
        self._answer(lambda key, _: self._reply(200 if self.server.store.exists(key) else 404))

    def do_GET(self) -> None:
        self._answer(self._read)

    def do_PUT(self) -> None:
        self._answer(self._write)

    def do_POST(self) -> None:
        self._answer(self._join)

    def do_DELETE(self) -> None:
        self._answer(self._delete)

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _answer(self, action: Callable[[str, dict[str, str]], None]) -> None:
        url = urlsplit(self.path)
        self.server.requests.add(self)
        try:
            action(unquote(url.path[1:]), dict(parse_qsl(url.query)))
        except FileNotFoundError:
            self._reply(404)
        except (StoreError, OSError) as error:
            self.close_connection = True
            self._reply(500, str(error).encode())
        finally:
            self.server.last_used = time.monotonic()
            self.server.requests.discard(self)

    def _read(self, key: str, query: dict[str, str]) -> None:
        if key.endswith("/"):
            keys = self.server.store.keys(key)
            listed = self._entries(keys, query) if "entries" in query else keys
            self._reply(200, json.dumps(listed).encode())
            return
        with self.server.store.open(key) as source:
            start, size = source.seek(int(query.get("start", 0))), os.fstat(source.fileno()).st_size
            end = min(int(query.get("end", size)), size)
            self._begin(200, max(end - start, 0))
            for offset in range(start, end, BLOCK_BYTES):
                self.wfile.write(source.read(min(BLOCK_BYTES, end - offset)))

    def _entries(self, keys: list[str], query: dict[str, str]) -> list[dict[str, object]]:
        wanted = [key for key in keys if key > query.get("after", "")]
        found: list[dict[str, object]] = []
        for key in wanted[: int(query.get("limit", len(wanted)))]:
            with contextlib.suppress(FileNotFoundError):
                status = self.server.store.path(key).stat()
                age_ms = (time.time() - status.st_mtime) * 1000
                found.append({"key": key, "size": status.st_size, "ageMs": age_ms})
        return found

    def _write(self, key: str, query: dict[str, str]) -> None:
        size = int(self.headers["content-length"])
        written = self.server.store.write(key, cast("IO[bytes]", self.rfile), size, "once" in query)
        self._reply(200 if written else 412)

    def _join(self, key: str, query: dict[str, str]) -> None:
        """Make one object of numbered pieces, if together they are the blob."""
        store, digest = self.server.store, hashlib.sha256()
        try:
            with store.drafting(lambda: key) as target:
                for number in range(len(store.keys(query["pieces"]))):
                    with store.open(f"{query['pieces']}{number}") as piece:
                        while block := piece.read(BLOCK_BYTES):
                            digest.update(block)
                            target.write(block)
                if (digest.hexdigest(), target.tell()) != (query["sha256"], int(query["size"])):
                    raise _WrongPiecesError
        except _WrongPiecesError:
            self._reply(409)
        else:
            self._reply(200)

    def _delete(self, key: str, _: dict[str, str]) -> None:
        if key.endswith("/"):
            shutil.rmtree(self.server.store.path(key))
        else:
            self.server.store.delete(key)
        self._reply(200)

    def _begin(self, status: int, size: int) -> None:
        self.send_response(status)
        self.send_header("content-length", str(size))
        self.end_headers()

    def _reply(self, status: int, body: bytes = b"") -> None:
        self._begin(status, len(body))
        self.wfile.write(body)


def serve(root: str, port: str, idle_seconds: str) -> int:
    os.umask(0o002)
    server = _Server(("127.0.0.1", int(port)), _Handler)
    server.store = FolderStore(Path(root))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    while server.requests or time.monotonic() - server.last_used < float(idle_seconds):
        time.sleep(1)
    return 0

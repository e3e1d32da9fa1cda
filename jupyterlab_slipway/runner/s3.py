"""The few S3 calls that the runner needs, since an image may have no S3 client."""

from __future__ import annotations

import contextlib
import hashlib
import hmac
import http.client
import io
import re
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any, NamedTuple, TypeVar
from urllib.parse import quote, urlsplit

from .store import BLOCK_BYTES, Store, StoreError, read_exactly

PART_BYTES = 16 << 20
TIMEOUT_SECONDS = 30
_MOST_PARTS = 10_000
_RETRY_PAUSES_SECONDS = (0.2, 1, 3)
_PASSING_CODES = ("RequestTimeout", "IncompleteBody", "InternalError", "SlowDown")
_BROKEN_LINK = (OSError, http.client.HTTPException)
_Result = TypeVar("_Result")


class AwayError(StoreError):
    """The same request may succeed later."""


class RefusalError(StoreError):
    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code
        """Empty if the answer named none, as when it was not an S3 server's."""


class Keys(NamedTuple):
    access: str
    secret: str
    token: str
    tls: ssl.SSLContext | None


class Request(NamedTuple):
    method: str
    key: str | None
    """None for the bucket."""
    body: bytes = b""
    query: Mapping[str, str] = {}
    headers: Mapping[str, str] = {}
    tolerate: tuple[int, ...] = ()


class Answer(NamedTuple):
    status: int
    tag: str | None
    body: bytes


class S3Store(Store):
    def __init__(self, settings: Mapping[str, str]) -> None:
        self._settings = settings
        self._endpoint = urlsplit(settings["ENDPOINT"])
        self._name = f"the store at {settings['ENDPOINT']}"
        location = settings["STORE"].removeprefix("s3://").strip("/")
        bucket, _, self._folder = location.partition("/")
        self._bucket = f"{self._endpoint.path.rstrip('/')}/{bucket}"
        self._base = f"{self._endpoint.path.rstrip('/')}/{location}"
        self._given_keys: Keys | None = None

    def open(self, key: str) -> IO[bytes]:
        return io.BufferedReader(Download(self, key))

    def exists(self, key: str) -> bool:
        # Without the right to list, S3 says 403 for a missing key.
        return self._ask(Request("HEAD", key, tolerate=(403, 404))).status == 200

    def write(self, key: str, source: IO[bytes], size: int, once: bool = False) -> bool:
        if size > PART_BYTES:
            self._write_parts(key, source, size)
            return True
        body = read_exactly(source, size)
        condition = {"if-none-match": "*"} if once else {}
        answer = self._ask(Request("PUT", key, body, headers=condition, tolerate=(412,)))
        return answer.status != 412

    def delete(self, key: str) -> None:
        self._ask(Request("DELETE", key, tolerate=(404,)))

    def keys(self, prefix: str) -> list[str]:
        top = f"{self._folder}/".lstrip("/")
        query = {"list-type": "2", "prefix": top + prefix}
        found: list[str] = []
        while True:
            page = self._ask(Request("GET", None, query=query), expects=b"ListBucketResult").body
            # The runner's own keys need no escapes, unlike the folder that the user chose.
            listed = re.findall("<Key>([^<]*)<", page.decode(errors="replace"))
            found += [key[key.rindex(prefix) :] for key in listed]
            if _element(page, "IsTruncated") != "true":
                return found
            query["start-after"] = top + found[-1]

    def _write_parts(self, key: str, source: IO[bytes], size: int) -> None:
        begun = self._ask(Request("POST", key, query={"uploads": ""}), expects=b"UploadId")
        upload = {"uploadId": _element(begun.body, "UploadId")}
        part_bytes = max(PART_BYTES, -(-size // _MOST_PARTS))
        parts = []
        try:
            for number, offset in enumerate(range(0, size, part_bytes), 1):
                body = read_exactly(source, min(part_bytes, size - offset))
                tag = self._ask(
                    Request("PUT", key, body, {"partNumber": str(number), **upload})
                ).tag
                parts.append(f"<Part><PartNumber>{number}</PartNumber><ETag>{tag}</ETag></Part>")
            listing = f"<CompleteMultipartUpload>{''.join(parts)}</CompleteMultipartUpload>"
            self._join_parts(key, Request("POST", key, listing.encode(), upload))
        except StoreError:
            with contextlib.suppress(StoreError):
                self._ask(Request("DELETE", key, query=upload))
            raise

    def _join_parts(self, key: str, request: Request) -> None:
        try:
            self._ask(request, expects=b"CompleteMultipartUploadResult")
        except RefusalError as error:
            # The parts may have been joined by a try whose answer was lost.
            if error.code != "NoSuchUpload" or not self.exists(key):
                raise

    def _ask(self, request: Request, expects: bytes = b"") -> Answer:
        """`expects` is a part of any true answer: S3 reports some failures inside a 200."""

        def once() -> Answer:
            with self._send(request) as response, self._on_the_link():
                body = response.read()
            if expects not in body:
                raise self._refusal(request, response.status, body)
            return Answer(response.status, response.getheader("ETag"), body)

        return self._persist(once)

    def _persist(self, action: Callable[[], _Result]) -> _Result:
        for pause in _RETRY_PAUSES_SECONDS:
            with contextlib.suppress(AwayError):
                return action()
            time.sleep(pause)
        return action()

    def _send(self, request: Request) -> http.client.HTTPResponse:
        keys, body = self._keys(), memoryview(request.body)
        url, signed = self._address(request, keys)
        headers = {**signed, **request.headers, "connection": "close"}
        if request.method in ("PUT", "POST"):
            headers["content-length"] = str(len(body))
        # The timeout is for each block, so that a slow link is not taken for a dead one.
        blocks: Any = [body[at : at + BLOCK_BYTES] for at in range(0, len(body), BLOCK_BYTES)]
        connection = self._connect(keys.tls)
        with self._on_the_link():
            try:
                connection.request(request.method, url, blocks or None, headers)
                response = connection.getresponse()
            except BaseException:
                connection.close()
                raise
            if response.status < 300 or response.status in request.tolerate:
                return response
            with response:
                raise self._refusal(request, response.status, response.read())

    @contextlib.contextmanager
    def _on_the_link(self) -> Iterator[None]:
        try:
            yield
        except _BROKEN_LINK as error:
            cause = re.sub(r"\?.*", "", str(error), flags=re.DOTALL)  # a query may be a credential
            raise AwayError(f"{self._name} did not answer ({cause})") from error

    def _refusal(self, request: Request, status: int, body: bytes) -> StoreError:
        code, subject = _element(body, "Code"), request.key or self._bucket
        message = f"{self._name} refused {request.method} {subject} ({code or status})"
        is_passing = status >= 500 or status in (408, 429) or code in _PASSING_CODES
        return AwayError(message) if is_passing else RefusalError(message, code)

    def _keys(self) -> Keys:
        if not self._given_keys:
            given = self._settings
            names = ("ACCESS_KEY", "SECRET_KEY", "SESSION_TOKEN")
            access, secret, token = (given.get(name, "").strip() for name in names)
            tls = trusting(given.get("CA")) if self._endpoint.scheme == "https" else None
            self._given_keys = Keys(access, secret, token, tls)
        return self._given_keys

    def _connect(self, tls: ssl.SSLContext | None) -> http.client.HTTPConnection:
        host = self._endpoint.netloc
        if tls:
            return http.client.HTTPSConnection(host, timeout=TIMEOUT_SECONDS, context=tls)
        return http.client.HTTPConnection(host, timeout=TIMEOUT_SECONDS)

    def _address(self, request: Request, keys: Keys) -> tuple[str, dict[str, str]]:
        """Return the URL, and the headers of AWS Signature Version 4."""
        path = quote(f"{self._base}/{request.key}" if request.key else self._bucket)
        search = "&".join(f"{k}={quote(v, safe='')}" for k, v in sorted(request.query.items()))
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        body_hash = hashlib.sha256(request.body).hexdigest()
        headers = {
            "host": self._endpoint.netloc,
            "x-amz-content-sha256": body_hash,
            "x-amz-date": now,
        }
        if keys.token:
            headers["x-amz-security-token"] = keys.token
        names = ";".join(headers)
        lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
        summary = "\n".join([request.method, path, search, lines, names, body_hash])
        scope = f"{now[:8]}/{self._settings['REGION']}/s3/aws4_request"
        claim = f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{hashlib.sha256(summary.encode()).hexdigest()}"
        signature = f"AWS4{keys.secret}".encode()
        for part in (*scope.split("/"), claim):
            signature = hmac.digest(signature, part.encode(), "sha256")
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={keys.access}/{scope}, "
            f"SignedHeaders={names}, Signature={signature.hex()}"
        )
        return f"{path}?{search}" if search else path, headers


class Download(io.RawIOBase):
    """An object's bytes. Where the link breaks, it asks for the rest."""

    def __init__(self, store: S3Store, key: str) -> None:
        self.position = 0
        self._store = store
        self._key = key
        self._response: http.client.HTTPResponse | None = None
        self._response = first = store._persist(lambda: store._send(Request("GET", key)))
        self._tag = first.getheader("ETag")
        self.size = first.length
        """None if the server does not say."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.position == self.size:
            return 0
        # A part of a read that fails is lost, so none is large.
        count = self._store._persist(lambda: self._read_some(memoryview(buffer)[:BLOCK_BYTES]))
        self.position += count
        return count

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _read_some(self, buffer: memoryview) -> int:
        response = self._response = self._response or self._ask_for_the_rest()
        try:
            with self._store._on_the_link():
                count = response.readinto(buffer)
                if not count and self.size is not None:
                    raise ConnectionError(f"{self._key} broke off")
        except AwayError:
            self._hang_up()
            raise
        return count

    def _ask_for_the_rest(self) -> http.client.HTTPResponse:
        rest = {"range": f"bytes={self.position}-"} if self.position else {}
        response = self._store._send(Request("GET", self._key, headers=rest))
        if response.getheader("ETag") != self._tag or (rest and response.status != 206):
            response.close()
            raise StoreError(f"the download of {self._key} broke off and could not go on")
        return response

    def _hang_up(self) -> None:
        if self._response:
            self._response.close()
        self._response = None


def trusting(authority: str | None) -> ssl.SSLContext:
    """The system's authorities, and this one in PEM."""
    context = ssl.create_default_context()
    if authority:
        context.load_verify_locations(cadata=authority)
    return context


def _element(xml: bytes, name: str) -> str:
    match = re.search(f"<{name}>([^<]*)<", xml.decode(errors="replace"))
    return match[1] if match else ""

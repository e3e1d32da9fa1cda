"""The few S3 calls that the runner needs, since an image may have no S3 client."""

from __future__ import annotations

import contextlib
import hashlib
import hmac
import http.client
import re
import ssl
import time
from collections.abc import Mapping
from typing import IO, cast
from urllib.parse import quote, urlsplit

from .store import Store, StoreError, read_exactly

PART_BYTES = 16 << 20
_MOST_PARTS = 10_000
_TIMEOUT_SECONDS = 30
_RETRY_PAUSES_SECONDS = (0.2, 1, 3)


class S3Store(Store):
    def __init__(self, settings: Mapping[str, str]) -> None:
        self._settings = settings
        self._endpoint = urlsplit(settings["ENDPOINT"])
        location = settings["STORE"].removeprefix("s3://").strip("/")
        bucket, _, self._folder = location.partition("/")
        self._bucket = f"{self._endpoint.path.rstrip('/')}/{bucket}"
        self._base = f"{self._endpoint.path.rstrip('/')}/{location}"
        self._tls: ssl.SSLContext | None = None
        if self._endpoint.scheme == "https":
            self._tls = ssl.create_default_context()
            if settings.get("CA"):
                self._tls.load_verify_locations(cadata=settings["CA"])

    def open(self, key: str) -> IO[bytes]:
        return cast("IO[bytes]", self._request("GET", key))

    def exists(self, key: str) -> bool:
        # Without the right to list, S3 says 403 for a missing key.
        with self._request("HEAD", key, tolerate=(403, 404)) as response:
            return response.status == 200

    def write(self, key: str, source: IO[bytes], size: int, once: bool = False) -> bool:
        if size > PART_BYTES:
            self._write_parts(key, source, size)
            return True
        body = read_exactly(source, size)
        condition = {"if-none-match": "*"} if once else {}
        with self._request("PUT", key, body, headers=condition, tolerate=(412,)) as response:
            return response.status != 412

    def delete(self, key: str) -> None:
        self._request("DELETE", key, tolerate=(404,)).close()

    def keys(self, prefix: str) -> list[str]:
        top = f"{self._folder}/".lstrip("/")
        query = {"list-type": "2", "prefix": top + prefix}
        found: list[str] = []
        while True:
            with self._request("GET", None, query=query) as response:
                page = _read_whole(response)
            # The runner's own keys need no escapes, unlike the folder that the user chose.
            listed = re.findall("<Key>([^<]*)<", page.decode(errors="replace"))
            found += [key[key.rindex(prefix) :] for key in listed]
            if _element(page, "IsTruncated") != "true":
                return found
            query["start-after"] = top + found[-1]

    def _write_parts(self, key: str, source: IO[bytes], size: int) -> None:
        with self._request("POST", key, query={"uploads": ""}) as response:
            upload = {"uploadId": _element(response.read(), "UploadId")}
        part_bytes = max(PART_BYTES, -(-size // _MOST_PARTS))
        parts = []
        try:
            for number, offset in enumerate(range(0, size, part_bytes), 1):
                body = read_exactly(source, min(part_bytes, size - offset))
                query = {"partNumber": str(number), **upload}
                with self._request("PUT", key, body, query) as response:
                    tag = response.getheader("ETag")
                parts.append(f"<Part><PartNumber>{number}</PartNumber><ETag>{tag}</ETag></Part>")
            listing = f"<CompleteMultipartUpload>{''.join(parts)}</CompleteMultipartUpload>"
            with self._request("POST", key, listing.encode(), upload) as response:
                # This one call reports its failures inside a 200.
                if code := _element(response.read(), "Code"):
                    raise StoreError(f"the store could not join the parts of {key} ({code})")
        except StoreError:
            with contextlib.suppress(StoreError):
                self._request("DELETE", key, query=upload).close()
            raise

    def _request(
        self,
        method: str,
        key: str | None,
        body: bytes = b"",
        query: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        tolerate: tuple[int, ...] = (),
    ) -> http.client.HTTPResponse:
        path = quote(f"{self._base}/{key}" if key else self._bucket)
        search = "&".join(f"{k}={quote(v, safe='')}" for k, v in sorted((query or {}).items()))
        url = f"{path}?{search}" if search else path
        for pause in (*_RETRY_PAUSES_SECONDS, 0):
            signed = self._sign(method, path, search, body)
            connection = self._connect()
            try:
                connection.request(
                    method, url, body, {**signed, **(headers or {}), "connection": "close"}
                )
                response = connection.getresponse()
                if response.status < 300 or response.status in tolerate:
                    return response
                with response:
                    code = _element(response.read(), "Code") or response.status
                problem = f"refused {method} {key or path} ({code})"
                if response.status < 500 and response.status != 429:
                    break
            except (OSError, http.client.HTTPException) as error:
                connection.close()
                problem = f"did not answer ({error})"
            time.sleep(pause)
        raise StoreError(f"the store at {self._settings['ENDPOINT']} {problem}")

    def _connect(self) -> http.client.HTTPConnection:
        host = self._endpoint.netloc
        if self._tls:
            return http.client.HTTPSConnection(host, timeout=_TIMEOUT_SECONDS, context=self._tls)
        return http.client.HTTPConnection(host, timeout=_TIMEOUT_SECONDS)

    def _sign(self, method: str, path: str, search: str, body: bytes) -> dict[str, str]:
        """Return the headers of AWS Signature Version 4."""
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        body_hash = hashlib.sha256(body).hexdigest()
        headers = {
            "host": self._endpoint.netloc,
            "x-amz-content-sha256": body_hash,
            "x-amz-date": now,
        }
        if token := self._settings.get("SESSION_TOKEN", "").strip():
            headers["x-amz-security-token"] = token
        names = ";".join(headers)
        lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
        request = "\n".join([method, path, search, lines, names, body_hash])
        scope = f"{now[:8]}/{self._settings['REGION']}/s3/aws4_request"
        claim = f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{hashlib.sha256(request.encode()).hexdigest()}"
        signature = f"AWS4{self._settings['SECRET_KEY'].strip()}".encode()
        for part in (*scope.split("/"), claim):
            signature = hmac.digest(signature, part.encode(), "sha256")
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={self._settings['ACCESS_KEY'].strip()}/{scope}, "
            f"SignedHeaders={names}, Signature={signature.hex()}"
        )
        return headers


def _read_whole(response: http.client.HTTPResponse) -> bytes:
    try:
        return response.read()
    except http.client.HTTPException as error:
        raise StoreError(f"the store's answer broke off ({error})") from error


def _element(xml: bytes, name: str) -> str:
    match = re.search(f"<{name}>([^<]*)<", xml.decode(errors="replace"))
    return match[1] if match else ""

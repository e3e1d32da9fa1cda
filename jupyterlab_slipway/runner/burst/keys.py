"""The attempt's keys to the store, from a file that is swapped when home renews them."""

from __future__ import annotations

import json
import re
import ssl
import time
from typing import Any

from ..s3 import Keys, trusting
from ..store import StoreError


class KeyFile:
    def __init__(self, path: str, uses_tls: bool) -> None:
        self._path = path
        self._uses_tls = uses_tls
        self._text: bytes | None = None
        self._latest: tuple[Keys, float | None] | None = None

    def current(self) -> Keys | None:
        """None once they have expired. While the file cannot be used, the last keys stand."""
        try:
            with open(self._path, "rb") as file:
                text = file.read()
            if text != self._text:
                self._latest, self._text = self._parse(json.loads(text)), text
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            if not self._latest:
                # Not the error's own text, which may quote a key.
                cause = getattr(error, "strerror", None) or "it is not what Slipway writes"
                raise StoreError(
                    f"the store's keys cannot be read from {self._path} ({cause}); check the"
                    " burst target's Secret and run again"
                ) from None
        assert self._latest
        keys, expires_ms = self._latest
        return None if expires_ms and time.time() * 1000 >= expires_ms else keys

    def _parse(self, fields: dict[str, Any]) -> tuple[Keys, float | None]:
        access, secret = fields["accessKey"].strip(), fields["secretKey"].strip()
        token = (fields.get("sessionToken") or "").strip()
        if not re.fullmatch("[ -~]+", access + token):
            raise ValueError("unfit for a header")
        tls = _tls(fields) if self._uses_tls else None
        return Keys(access, secret, token, tls), float(fields.get("expires") or 0) or None


def _tls(fields: dict[str, Any]) -> ssl.SSLContext:
    context = trusting(None if fields.get("insecure") else fields.get("ca"))
    # Python 3.13 alone would refuse many a private authority that home has accepted.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if fields.get("insecure"):
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context

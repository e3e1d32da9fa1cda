"""Tells the credentials among a step's values. Masking any other would spoil its work."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

_SHORTEST = 6
_SHORTEST_NUMBER = 12
_SHORTEST_UNNAMED = 12
_SECRET_NAME = re.compile(
    r"token(?!i[sz])|secret|pass(?:w|phrase|$|_)|pwd|credential|auth(?:$|_|oriz)|cookie|dsn|key(?:$|_|id)",
    re.IGNORECASE,
)
_DESCRIBES = re.compile(r"_(?:path|file|dir|name|type|user|username|method|mode)$", re.IGNORECASE)
_COMMON = {"password", "postgres", "secret", "changeme", "default", "example", "disabled"}
_WORDS = re.compile(r"(?:[A-Z]?[a-z]+\d{0,2}|[A-Z]+|\d+[A-Za-z]?)")
_PLACE = re.compile(r"(?:[\w+.-]+://|~?\.{0,2}/)[\w.:/@~=+ -]*")
_TABLE_KEY = re.compile(
    r"(?!.*(?:api|access|secret|private|auth|pass|token|licen|crypt|sign))(?:\w+_)?"
    r"(?:sort|partition|primary|foreign|unique|join|merge|group|order|index|range|shard|row|column"
    r"|field|id|date|time|timestamp|label|target|feature|text|image|input|output|metric|split)_key",
    re.IGNORECASE,
)
_FIELD = re.compile(r"[a-z]+(?:[_.-][a-z]+)*|[a-z]+(?:[A-Z][a-z]+)+")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[+-][\d:]+)?")
_LOGIN = re.compile(r"://([^/\s:@]*)(?::([^\s/]*))?@")
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9]{20,}")
_PAIR = re.compile(
    r"""([\w.-]+)["']?[ \t]*[=:][ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s"'{\[][^\n]*))"""
)
_PARAMETER = re.compile(r"(\w+)=([^\s&;]+)")
_NETRC = re.compile(r"\bpassword\s+(\S+)")
_PGPASS = re.compile(r"^(?:[^:\s]+:){4}(.+)$", re.MULTILINE)
_PRIVATE_KEY = re.compile(r"PRIVATE KEY-----\s*(.+?)\s*-----END", re.DOTALL)


def in_value(name: str, value: str) -> Iterator[str]:
    """The value itself, and the parts of it that code may take out."""
    value = value.strip()
    if "\n" in value or value.startswith("{"):
        yield from _in_document(value)
        return
    logins = [password or user for user, password in _LOGIN.findall(value) if password or user[20:]]
    settings = [part for key, part in _PARAMETER.findall(value) if _is_secret_name(key)]
    if logins or settings or _is_credential(name, value):
        yield value
    for part in (*logins, *settings):
        yield from (form for form in (part, unquote(part)) if _is_distinct(form))


def in_file(name: str, text: str) -> Iterator[str]:
    text = text.strip()
    is_bare = not re.search(r"\s|^[\w.-]+=[^=]|^\{", text) and not _PGPASS.match(text)
    return in_value(name, text) if is_bare else _in_document(text)


def _in_document(text: str) -> Iterator[str]:
    yield from _PRIVATE_KEY.findall(text.replace("\\n", "\n"))
    for key, double, single, bare in _PAIR.findall(text):
        value = double or single or re.sub(r"\s+#.*", "", bare)
        if "\n" not in value and "-----" not in value and not value.startswith("{"):
            yield from in_value(key, value)
    yield from filter(_is_distinct, (*_NETRC.findall(text), *_PGPASS.findall(text)))


def _is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _DESCRIBES.search(name)


def _is_distinct(value: str) -> bool:
    shortest = _SHORTEST_NUMBER if value.isdigit() else _SHORTEST
    return len(value) >= shortest and value.lower() not in _COMMON


def _is_credential(name: str, value: str) -> bool:
    parts = re.findall(r"[^\W_]+", value)
    if _PLACE.fullmatch(value):
        # A webhook's address is its own password, and base64 may begin with a slash.
        is_opaque = any(map(_OPAQUE.fullmatch, parts))
        return is_opaque and ("://" in value or _is_secret_name(name))
    if _is_secret_name(name):
        # As in SORT_KEY=timestamp, which the step's tables are full of.
        names_a_field = _TABLE_KEY.fullmatch(name) and _FIELD.fullmatch(value)
        return _is_distinct(value) and not names_a_field
    if name.lower().endswith("_id") or _TIME.fullmatch(value):
        return False
    is_wordy = all(_WORDS.fullmatch(part) for part in parts)
    return len(value) >= _SHORTEST_UNNAMED and not is_wordy

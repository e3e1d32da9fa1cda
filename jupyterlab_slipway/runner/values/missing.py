"""What a step gets for a value that did not reach it."""

from __future__ import annotations

from typing import Any, ClassVar, NoReturn

_OPERATORS = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift"
_OTHERS = """
    abs aenter aexit aiter anext await bool call contains delattr delitem enter eq exit float format
    fspath ge getattribute getitem gt hash index int invert iter le len lt ne neg next pos repr
    reversed setattr setitem str
"""


class Untravelled(BaseException):
    """No `except Exception` catches it, and a step that raised it fails whatever else does."""

    raised: ClassVar[list[Untravelled]] = []

    def __init__(self, name: str | None, message: str) -> None:
        super().__init__(message)
        self.name = name
        self.raised.append(self)


class Missing:
    """Stands in where a step may never use the value. Any use of it fails."""

    def __init__(self, name: str, message: str) -> None:
        object.__setattr__(self, "why", (name, message))


def why_missing(value: Missing) -> tuple[str, str]:
    return object.__getattribute__(value, "why")  # type: ignore[no-any-return]


class Unsent(Missing):
    """In a spawned process. A pool would wait for ever for a worker that `Untravelled` ended."""


def _refuse(value: Missing, *_: Any, **__: Any) -> NoReturn:
    if type(value) is Unsent:
        raise NameError(why_missing(value)[1])
    raise Untravelled(*why_missing(value))


for _name in [
    *_OTHERS.split(),
    *(side + name for name in _OPERATORS.split() for side in ("", "r")),
]:
    setattr(Missing, f"__{_name}__", _refuse)

"""What the reducers in this package have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Optional

if TYPE_CHECKING:
    from .pickler import Packer

Reduction = Optional[tuple[Any, ...]]
"""As `__reduce__` returns it. None leaves the object to the next reducer, or to pickle."""
Reducer = Callable[["Packer", Any], Reduction]


class CannotTravelError(Exception):
    """The message says what the value is or holds, as in "an open socket"."""


class AbsentSecretError(CannotTravelError):
    """A stored value has the mask of a credential that this process cannot put back."""

    def __init__(self, name: str) -> None:
        super().__init__(f"the secret {name}, which is absent or different here")


class Call:
    """Stands in a pickle for the result of a call, which is made when loading reaches it."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._reduction = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reduction


def with_state(
    make: Callable[..., Any], arguments: tuple[Any, ...], fill: Callable[..., None], state: Any
) -> tuple[Any, ...]:
    """Made first and filled in later, so that the state may lead back to the object."""
    return (make, arguments, state, None, None, fill) if state else (make, arguments)


def names_of(cls: type) -> list[str]:
    """Its own and its bases', each as `package.Class`, which outlasts a library's moves."""
    return [f"{str(base.__module__).split('.')[0]}.{base.__name__}" for base in cls.__mro__]

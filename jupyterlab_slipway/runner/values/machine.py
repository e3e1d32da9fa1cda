"""The few values whose bytes mean something else on another kind of CPU."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any

from .reduction import CannotTravelError, Reducer

if TYPE_CHECKING:
    from .pickler import Packer

MACHINE = os.uname().machine
TRAITS = {"machine": MACHINE, "order": f"a {sys.byteorder}-endian machine"}


class OtherMachineError(CannotTravelError):
    """The message has the cause and the fix."""


def tie(packer: Packer, trait: str, what: str, fix: str) -> None:
    """Let the value be loaded only on a machine that shares this trait."""
    packer.ties[trait] = {"is": TRAITS[trait], "what": what, "fix": fix}


def check_ties(ties: dict[str, dict[str, str]]) -> None:
    for trait, made in ties.items():
        if made["is"] != TRAITS[trait]:
            raise OtherMachineError(
                f"it is or holds {made['what']}, made on {made['is']}, which {TRAITS[trait]} would"
                f" misread. {made['fix']} first, or make it in the step that uses it"
            )


def _tie_dtype(packer: Packer, dtype: Any) -> None:
    """Arrays, scalars and records all pickle their types, so this sees each of them."""
    if dtype.char in "gG":
        name, plain = (
            ("longdouble", "float64") if dtype.char == "g" else ("clongdouble", "complex128")
        )
        tie(packer, "machine", f"NumPy's {name}", f"Convert it to {plain}")


def _tie_c_data(packer: Packer, _: Any) -> None:
    tie(packer, "machine", "a ctypes object", "Convert it to Python's own types")


BY_NAME: dict[str, Reducer] = {"numpy.dtype": _tie_dtype, "_ctypes._CData": _tie_c_data}

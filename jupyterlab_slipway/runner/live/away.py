"""What a step does differently when a kernel stands both before and after it."""

from __future__ import annotations

from typing import Any

from ..handover.slots import Slots, UnavailableError
from ..values.pickler import ROOT
from ..values.reduction import AbsentSecretError, CannotTravelError

TWINS = "twins:"


class SlotsFromKernel(Slots):
    """There is no earlier step to merge with, so its errors give other advice."""

    def load(self, key: str) -> Any:
        if refusal := self.inherited[key].get("refusal"):
            raise UnavailableError(refusal)
        try:
            return super().load(key)
        except UnavailableError as error:
            if isinstance(error.__cause__, AbsentSecretError):
                raise UnavailableError(
                    f"from the kernel holds {error.__cause__}; tick it under Secrets in the"
                    " Pipeline panel"
                ) from error
            causes = [cause_of(error.__cause__ or error), *self.units.differences.values()]
            raise UnavailableError(
                f"from the kernel cannot be loaded in the job ({'; '.join(causes)}); choose an"
                " image with the kernel's Python and packages, or make it in the selected cells"
            ) from error


def cause_of(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"the module {error.name} is missing"
    if isinstance(error, CannotTravelError):
        return f"it is or holds {error}"
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"


def store_twins(slots: Slots, stale: set[str]) -> None:
    """Say where each object of a changed unit lies now, since the kernel still has the old one."""
    units = slots.units
    table: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for old in (units.present[each] for each in sorted(stale) if each in units.present):
        for position, value in {**old.objects, ROOT: old.value}.items():
            new, place = units.owners.get(id(value), (None, 0))
            if new and new.id in slots.records and old.id in units.records:
                table.setdefault((old.id, new.id), []).append((position, place))

    slots.store(lambda packing: packing.add(TWINS, table), {})

"""The variables that a step keeps as artifacts, and its metrics."""

from __future__ import annotations

import contextlib
import importlib
import math
import numbers
import pickle
import sys
import tempfile
from collections.abc import Callable
from typing import IO, Any

from ..store import BlobRef, Store, StoreError, patiently
from ..values.distributed import reduce_for_one_process
from ..values.missing import Missing
from ..values.reduction import names_of

_TRAINED = ("Booster", "ResultsWrapper")


def is_fitted_model(value: Any) -> bool:
    cls = type(value)
    bases = names_of(cls)
    if "sklearn.BaseEstimator" in bases:
        with contextlib.suppress(Exception):
            importlib.import_module("sklearn.utils.validation").check_is_fitted(value)
            return True
    elif "torch.Module" in bases:
        return any(parameter.grad is not None for parameter in value.parameters())
    elif "keras.Model" in bases:
        return getattr(value, "history", None) is not None
    return cls.__module__ != "__main__" and any(base.split(".")[1] in _TRAINED for base in bases)


def keep_outputs(
    values: dict[str, Any], store: Store, scratch: str, note: Callable[[str], None]
) -> list[dict[str, Any]]:
    """Each is a pickle that loads without Slipway."""
    kept = []
    for name, value in values.items():
        with tempfile.TemporaryFile(dir=scratch) as file:
            try:
                _dump(value, file)
            except Exception as error:
                note(f"The output {name} cannot be saved ({error}); untick it, or save it in code.")
                continue
            blob = patiently(lambda: store.upload_stream(file))
        cls = type(value)
        output = {"name": name, "type": f"{cls.__module__}.{cls.__qualname__}", **blob}
        kept.append({**output, **_keep_summary(value, blob, store)})
    return kept


def _keep_summary(value: Any, pickled: BlobRef, store: Store) -> dict[str, BlobRef]:
    from ..summaries.summary import summarise  # most steps keep no variable

    summary = summarise(value, pickled["size"])
    try:
        return {"summary": store.upload_json(summary)} if summary else {}
    except (StoreError, OSError):
        return {}


class _PlainPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if type(value) is Missing or getattr(value, "__module__", None) == "__main__":
            raise pickle.PicklingError("it holds something that only this notebook defines")
        return reduce_for_one_process(value) or NotImplemented


def _dump(value: Any, file: IO[bytes]) -> None:
    """What the notebook itself defines takes cloudpickle, here and wherever it is loaded."""
    try:
        _PlainPickler(file, 5).dump(value)
    except (pickle.PicklingError, AttributeError, TypeError):
        file.seek(0)
        file.truncate()
        # The runner's zipapp holds a copy, for an image that has none.
        sys.path.append(__file__.rsplit("/", 3)[0])
        try:
            cloudpickle = importlib.import_module("cloudpickle")
        finally:
            sys.path.pop()
        inherited = cloudpickle.Pickler.reducer_override
        hooks = {"reducer_override": lambda _, it: reduce_for_one_process(it) or inherited(_, it)}
        type("Pickler", (cloudpickle.Pickler,), hooks)(file, 5).dump(value)


def metrics_among(values: dict[str, Any]) -> dict[str, float]:
    found = {}
    for name, value in values.items():
        with contextlib.suppress(Exception):
            is_number = isinstance(value, numbers.Real) or hasattr(value, "item")
            if is_number and math.isfinite(number := float(value)):
                found[name] = number
    return found

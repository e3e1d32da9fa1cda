"""Chooses how a value is described. docs/previews.md gives the format."""

from __future__ import annotations

import collections
import contextlib
import warnings
from collections.abc import Callable
from typing import Any

from ..values.reduction import names_of
from . import figures, models, tables
from .brief import brief, is_plain_tensor, shortened
from .tables import Summary

_LONGEST_TEXT = 4000

# By the names of classes, so that no library is imported. Lazy tables have other names.
_BY_NAME: dict[str, Callable[[Any], Summary]] = {
    "pandas.DataFrame": tables.pandas_frame,
    "pandas.Series": tables.pandas_frame,
    "polars.DataFrame": tables.polars_frame,
    "polars.Series": tables.polars_frame,
    "pyarrow.Table": tables.arrow_table,
    "pyarrow.RecordBatch": tables.arrow_table,
    "numpy.ndarray": tables.numpy_array,
    "torch.Tensor": tables.torch_tensor,
    "tensorflow.EagerTensor": tables.tensorflow_tensor,
    "scipy._spbase": tables.sparse_matrix,
    "scipy.spmatrix": tables.sparse_matrix,
    "sklearn.BaseEstimator": models.estimator,
    "xgboost.Booster": models.xgboost,
    "lightgbm.Booster": models.lightgbm,
    "keras.Model": models.keras_model,
    "tf_keras.Model": models.keras_model,
    "torch.Module": models.torch_module,
    "matplotlib.Figure": figures.figure,
}


def summarise(value: Any, pickled_size: int) -> Summary | None:
    """None where nothing can be said. A summary is never worth a step's failure."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for is_fallback in (False, True):
            with contextlib.suppress(Exception):
                describe = _anything if is_fallback else _describer(value, pickled_size)
                if summary := describe(value):
                    facts = summary.get("facts", {})
                    texts = {name: shortened(str(fact), 300) for name, fact in facts.items()}
                    return {"version": 1, **summary, "facts": texts}
    return None


def _describer(value: Any, pickled_size: int) -> Callable[[Any], Summary]:
    is_mapping = type(value) in (dict, collections.OrderedDict) and 0 < len(value) <= 10_000
    if is_mapping and all(map(is_plain_tensor, value.values())):
        return models.state_dict
    found = next((_BY_NAME[name] for name in names_of(type(value)) if name in _BY_NAME), _anything)
    return _anything if found is figures.figure and pickled_size > figures.LARGEST_PICKLE else found


def _anything(value: Any) -> Summary:
    for base in (str, bytes, list, tuple, dict, set, frozenset):
        if issubclass(type(value), base):
            text = (
                shortened(value, _LONGEST_TEXT)
                if type(value) is str
                else brief(value, _LONGEST_TEXT)
            )
            return {"facts": {"length": base.__len__(value)}, "text": text}
    return {"text": brief(value, _LONGEST_TEXT)}

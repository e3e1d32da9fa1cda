"""The settings and sizes of trained models."""

from __future__ import annotations

import itertools
import math
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from .brief import attributes, brief, settings, shortened
from .tables import Summary, listing

_MOST_PAIRS = 100


def _pairs(items: Iterable[tuple[str, Any]]) -> list[list[str]]:
    first = itertools.islice(items, _MOST_PAIRS)
    return [[shortened(str(name), 200), brief(value)] for name, value in first]


def _version(package: str) -> dict[str, str]:
    version = getattr(sys.modules.get(package), "__version__", None)
    return {"version": f"{package} {version}"} if version else {}


def estimator(model: Any) -> Summary:
    """Properties are left alone: some, such as a forest's importances, compute."""
    own = {name: it for name, it in attributes(model).items() if not name.startswith("_")}
    fitted = {name: it for name, it in own.items() if name.endswith("_")}
    package = type(model).__module__.split(".")[0]
    facts: dict[str, Any] = _version(package if package != "__main__" else "sklearn")
    if "n_features_in_" in fitted:
        facts["features"] = brief(fitted["n_features_in_"])
    booster = attributes(model).get("_Booster")
    if booster is not None:
        facts.update((xgboost if package == "xgboost" else lightgbm)(booster)["facts"])
    given = settings(model)
    if package == "xgboost":  # it has dozens, and None stands for the default
        given = {name: it for name, it in given.items() if it is not None}
    return {"facts": facts, "parameters": _pairs(given.items()), "fitted": _pairs(fitted.items())}


def xgboost(booster: Any) -> Summary:
    sizes = {"rounds": booster.num_boosted_rounds(), "features": booster.num_features()}
    return {"facts": {**_version("xgboost"), **sizes}}


def lightgbm(booster: Any) -> Summary:
    sizes = {"trees": booster.num_trees(), "features": booster.num_feature()}
    return {
        "facts": {**_version("lightgbm"), **sizes},
        "parameters": _pairs(booster.params.items()),
    }


def _count(parameters: Iterable[Any]) -> int:
    """A lazy module's parameters have no shape yet."""
    return sum(it.numel() for it in parameters if type(it).__name__ != "UninitializedParameter")


def torch_module(module: Any) -> Summary:
    rows = [
        [name, type(layer).__name__, _count(layer.parameters(recurse=False))]
        for name, layer in module.named_modules()
        if not any(True for _ in layer.children()) or _count(layer.parameters(recurse=False))
    ]
    facts = {
        **_version("torch"),
        "layers": len(rows),
        "parameters": _count(module.parameters()),
        "trainable": _count(it for it in module.parameters() if it.requires_grad),
    }
    return {"facts": facts, "layers": listing(["name", "class", "parameters"], rows)}


def state_dict(tensors: Mapping[str, Any]) -> Summary:
    rows = [(name, str(it.dtype), tuple(it.shape), it.numel()) for name, it in tensors.items()]
    facts = {"tensors": len(rows), "parameters": sum(row[-1] for row in rows)}
    return {"facts": facts, "layers": listing(["name", "dtype", "shape", "parameters"], rows)}


def keras_model(model: Any) -> Summary:
    def count(weights: Iterable[Any]) -> int:
        return sum(math.prod(weight.shape) for weight in weights)

    rows = [[layer.name, type(layer).__name__, count(layer.weights)] for layer in model.layers]
    facts = {
        **_version("keras"),
        "layers": len(rows),
        "parameters": count(model.weights),
        "trainable": count(model.trainable_weights),
    }
    return {"facts": facts, "layers": listing(["name", "class", "parameters"], rows)}

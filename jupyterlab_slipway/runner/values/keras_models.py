"""Keras models, in Keras's own format. Layers and optimizers stay parts of their model."""

from __future__ import annotations

import importlib
import os
import tempfile
import warnings
from typing import TYPE_CHECKING, Any

from .reduction import Reducer, Reduction, with_state

if TYPE_CHECKING:
    from .pickler import Packer


def parts_of(model: Any) -> list[Any]:
    """In an order that is the same for the model once it is loaded."""
    layers = list(model._flatten_layers(include_self=False))
    return [getattr(model, "optimizer", None), *layers, *model.weights]


def _variables(model: Any) -> list[Any]:
    optimizer = getattr(model, "optimizer", None)
    return [*model.weights, *getattr(optimizer, "variables", ())]


def _reduce_model(packer: Packer, model: Any) -> Reduction:
    if whole := packer.wholes.model_of(model):
        return _part, whole
    packer.wholes.meet_model(model, parts_of(model))
    history = getattr(model, "history", None)
    if packer.is_checking:
        # The saved form holds the time of saving.
        arrays = [variable.numpy() for variable in _variables(model)]
        settings = [layer.trainable for layer in model._flatten_layers()], id(history)
        return str, ((arrays, settings, id(getattr(model, "optimizer", None))),)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model.save(path := os.path.join(folder, "model.keras"))
        with open(path, "rb") as file:
            saved = file.read()
    seeds = [variable.numpy() for variable in _seed_states(model)]
    return with_state(_model, (saved, _custom(packer, model), seeds), _set_history, (history,))


def _seed_states(model: Any) -> list[Any]:
    """Dropout's place in its random numbers, which the saved form leaves out."""
    layers = model._flatten_layers()
    return [each.state for layer in layers for each in getattr(layer, "_seed_generators", ())]


def _custom(packer: Packer, model: Any) -> dict[str, Any]:
    """The notebook's own classes and functions, which the saved form only names."""
    layers = list(model._flatten_layers())
    found = [*layers, getattr(model, "loss", None), getattr(model, "optimizer", None)]
    found += [value for layer in layers for value in vars(layer).values() if callable(value)]
    found += [getattr(metric, "_fn", metric) for metric in _metrics(model)]
    definitions = (each if hasattr(each, "__qualname__") else type(each) for each in found)
    name_of = importlib.import_module("keras").saving.get_registered_name
    return {name_of(each): each for each in definitions if packer.imports.is_users(each)}


def _metrics(model: Any) -> list[Any]:
    return [inner for each in model.metrics for inner in getattr(each, "metrics", None) or [each]]


def _model(saved: bytes, custom: dict[str, Any], seeds: list[Any]) -> Any:
    keras = importlib.import_module("keras")
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with open(path := os.path.join(folder, "model.keras"), "wb") as file:
            file.write(saved)
        model = keras.saving.load_model(path, custom_objects=custom, safe_mode=False)
    for variable, value in zip(_seed_states(model), seeds):
        variable.assign(value)
    return model


def _set_history(model: Any, state: tuple[Any]) -> None:
    if state[0] is not None:
        model.history = state[0]


def _reduce_part(packer: Packer, part: Any) -> Reduction:
    whole = packer.wholes.model_of(part)
    return whole and (_part, whole)


def _part(model: Any, position: int) -> Any:
    return parts_of(model)[position]


BY_NAME: dict[str, Reducer] = {
    "keras.Model": _reduce_model,
    **dict.fromkeys(("keras.Layer", "keras.BaseOptimizer", "keras.Variable"), _reduce_part),
}

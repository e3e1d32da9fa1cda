"""Values that belong to several ranks, in the form in which one process can use them.

Only rank 0 stores values, after the others have gone, so nothing here may ask another rank.
"""

from __future__ import annotations

import contextlib
import importlib
import sys
from collections.abc import Iterator
from typing import Any

from .reduction import CannotTravelError, Reducer, Reduction, names_of

_WRAPPER = "torch.DistributedDataParallel"
_SHARDED = ("DTensor", "ShardedTensor", "FullyShardedDataParallel", "FSDPModule")
_by_class: dict[type, Reducer | None] = {}


def unwrapped(value: Any) -> Any:
    """The model inside its wrapper for training, which is what one wants to keep."""
    return value.module if _reducer_for(type(value)) is _reduce_wrapper else value


def reduce_for_one_process(value: Any) -> Reduction:
    """For pickles that must load without Slipway."""
    reducer: Any = _reducer_for(type(value))
    return reducer(None, value) if reducer else None


@contextlib.contextmanager
def reading_locally() -> Iterator[None]:
    """TensorFlow asks all workers for some variables, such as a metric's. Now rank 0's will do."""
    module = sys.modules.get("tensorflow.python.distribute.values")
    with contextlib.ExitStack() as stack:
        for name in ("SyncOnReadVariable", "OnReadPolicy"):
            cls: Any = getattr(module, name, None)
            if asking := cls and vars(cls).get("_get_cross_replica"):
                stack.callback(setattr, cls, "_get_cross_replica", asking)
                cls._get_cross_replica = lambda *arguments: arguments[-1]._primary.read_value()
        yield


def _reducer_for(cls: type) -> Reducer | None:
    if cls not in _by_class:
        _by_class[cls] = next((BY_NAME[name] for name in names_of(cls) if name in BY_NAME), None)
    return _by_class[cls]


def _reduce_wrapper(_: Any, wrapper: Any) -> Reduction:
    """Without devices, DataParallel only calls its `module`, and has the same keys for weights."""
    nn = importlib.import_module("torch.nn")
    empty = nn.Module()
    empty.training, empty.module = wrapper.training, wrapper.module
    return object.__new__, (nn.DataParallel,), {**vars(empty), "device_ids": [], "dim": 0}


def _reduce_variable(_: Any, variable: Any) -> Reduction:
    plain = importlib.import_module("tensorflow").Variable
    return plain, (variable._primary.numpy(), variable.trainable)


def _refuse_strategy(*_: Any) -> Reduction:
    raise CannotTravelError("a distribution strategy, which ends with its training")


def _refuse_shard(*_: Any) -> Reduction:
    raise CannotTravelError("a model or tensor that is sharded over the ranks")


BY_NAME: dict[str, Reducer] = {
    _WRAPPER: _reduce_wrapper,
    **{f"torch.{name}": _refuse_shard for name in _SHARDED},
    "deepspeed.DeepSpeedEngine": _refuse_shard,
    "tensorflow.DistributedVariable": _reduce_variable,
    "tensorflow.CollectiveAllReduceStrategy": _refuse_strategy,
    "tensorflow.ParameterServerStrategyV2": _refuse_strategy,
}

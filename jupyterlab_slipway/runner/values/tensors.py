"""PyTorch tensors, with their shared storage and gradients, on whatever device there is."""

from __future__ import annotations

import functools
import importlib
from typing import TYPE_CHECKING, Any

from . import bulk, machine
from .arrays import address_of, memory_of
from .missing import Untravelled
from .reduction import Reducer, Reduction, with_state

if TYPE_CHECKING:
    from .pickler import Packer


def _torch() -> Any:
    return importlib.import_module("torch")


def usable_device(name: str) -> Any:
    """The device of this name if the step has it, else another of its kind, else the CPU."""
    torch = _torch()
    device = torch.device(name)
    backend = getattr(torch, device.type, None)
    if device.type == "cpu" or not hasattr(backend, "device_count"):
        return device
    count = backend.device_count() if getattr(backend, "is_available", bool)() else 0  # type: ignore[union-attr]
    if (device.index or 0) < count:
        return device
    return torch.device(device.type, 0) if count else torch.device("cpu")


def _bytes_of(storage: Any) -> Any:
    torch = _torch()
    return torch.empty(0, dtype=torch.uint8, device=storage.device).set_(storage)


def _reduce_storage(packer: Packer, storage: Any) -> Reduction:
    if storage.device.type == "meta":
        return None
    machine.tie(packer, "order", "a PyTorch tensor", "Convert it to a NumPy array")
    start = storage.data_ptr()
    if not storage.resizable() and (array := packer.wholes.array_at(start)) is not None:
        return _storage_in, (array, start - address_of(array), storage.nbytes())
    is_on_host = storage.device.type == "cpu" and storage.nbytes()
    memory = memory_of(_raw(storage) if is_on_host else _bytes_of(storage).to("cpu", copy=True))
    return _storage, (storage.nbytes(), str(storage.device), packer.content(memory, storage))


def _raw(storage: Any) -> Any:
    """Unlike `Tensor.numpy`, this leaves the storage free to be resized."""
    ctypes = importlib.import_module("ctypes")
    memory = (ctypes.c_uint8 * storage.nbytes()).from_address(storage.data_ptr())
    memory.storage = storage
    return memory


def _storage(size: int, device: str, content: Any) -> Any:
    storage = _torch().UntypedStorage(size)
    if size:
        bulk.fill(memory_of(_raw(storage)), storage, content)
    target = usable_device(device)
    return storage if target.type == "cpu" else _bytes_of(storage).to(target).untyped_storage()


def _storage_in(array: Any, offset: int, size: int) -> Any:
    part = memory_of(array)[offset : offset + size]
    return _torch().frombuffer(part, dtype=_torch().uint8).untyped_storage()


def _reduce_tensor(packer: Packer, tensor: Any) -> Reduction:
    torch = _torch()
    is_plain = (
        type(tensor) in (torch.Tensor, torch.nn.Parameter)
        and hasattr(torch, "UntypedStorage")
        and tensor.layout is torch.strided
        and not (tensor.is_quantized or tensor.is_meta or tensor.is_nested)
        and not (tensor.is_conj() or tensor.is_neg())
    )
    if not is_plain:
        return None
    layout = tensor.dtype, tensor.storage_offset(), tuple(tensor.shape), tensor.stride()
    history = tensor.grad_fn and type(tensor.grad_fn).__name__
    arguments = type(tensor), tensor.untyped_storage(), layout, tensor.requires_grad, history
    gradient = tensor.grad if tensor.is_leaf else None
    state = gradient, dict(tensor._backward_hooks or {}), dict(vars(tensor))
    return with_state(_tensor, arguments, _fill_tensor, state)


def _tensor(cls: Any, storage: Any, layout: Any, requires_grad: bool, history: str | None) -> Any:
    torch, (dtype, *place) = _torch(), layout
    tensor = torch.empty(0, dtype=dtype, device=storage.device).set_(storage, *place)
    if history:
        with torch.enable_grad():
            return _lost_history(history).apply(torch.zeros((), requires_grad=True), [tensor])
    return (
        tensor.requires_grad_(requires_grad) if cls is torch.Tensor else cls(tensor, requires_grad)
    )


def _fill_tensor(tensor: Any, state: tuple[Any, ...]) -> None:
    gradient, hooks, attributes = state
    if gradient is not None:
        tensor.grad = gradient
    for hook in hooks.values():
        tensor.register_hook(hook)
    vars(tensor).update(attributes)


@functools.cache
def _lost_history(name: str) -> Any:
    """A tensor's graph does not travel. Going back through it must fail, not give no gradients."""

    def backward(*_: Any) -> None:
        raise Untravelled(
            None,
            "A tensor from an earlier step has lost the graph that computed it, so gradients cannot"
            " flow through it; call backward in the step that computes it, or detach it there.",
        )

    body = {
        "forward": staticmethod(lambda _, __, held: held[0]),
        "backward": staticmethod(backward),
    }
    function = _torch().autograd.Function
    made = type(function)(name, (function,), body)
    made._backward_cls.__name__ = name  # so that it prints as it did
    return made


BY_NAME: dict[str, Reducer] = {
    "torch.Tensor": _reduce_tensor,
    "torch.UntypedStorage": _reduce_storage,
    "torch.device": lambda _, device: (usable_device, (str(device),)),
}

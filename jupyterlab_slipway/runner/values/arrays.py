"""NumPy arrays, whose views stay views, and the pandas objects built on them."""

from __future__ import annotations

import importlib
import sys
from typing import TYPE_CHECKING, Any

from . import bulk
from .functions import set_each
from .reduction import Reducer, Reduction, with_state

if TYPE_CHECKING:
    from .pickler import Packer


def _numpy() -> Any:
    return importlib.import_module("numpy")


def address_of(array: Any) -> int:
    return int(array.__array_interface__["data"][0])


def memory_of(array: Any) -> memoryview:
    """The bytes of a contiguous array, in the order in which they lie."""
    flat = _numpy().asarray(array).reshape(-1, order="A")
    return memoryview(flat.view("uint8") if flat.nbytes else b"")


def owner_of(array: Any) -> Any:
    """The last array on the way to whatever holds the memory."""
    ndarray, owner, base = _numpy().ndarray, array, array.base
    while hasattr(base, "__array_interface__"):
        owner = base if isinstance(base, ndarray) else owner
        base = getattr(base, "base", None)
    return owner


def _reduce_array(packer: Packer, array: Any) -> Reduction:
    numpy, cls = _numpy(), type(array)
    is_masked = cls is getattr(sys.modules.get("numpy.ma"), "MaskedArray", None)
    if not (is_masked or cls.__reduce__ is numpy.ndarray.__reduce__) or array.dtype.kind == "T":
        return None
    if cls is numpy.ndarray and _names_workspace(packer, array):
        return numpy.array, (array.tolist(),)
    owner = owner_of(array)
    is_mapped = isinstance(owner, numpy.memmap) and owner.filename and owner.mode != "c"
    state = {} if isinstance(array, numpy.memmap) else dict(getattr(array, "__dict__", {}))
    writeable = array.flags.writeable
    is_view = owner is not array and owner.flags.forc and array.size
    if is_view and (packer.is_checking or packer.wholes.goes_with_owner(array, owner)):
        offset = address_of(array) - address_of(owner)
        layout = array.dtype, array.shape, array.strides, offset
        return with_state(_view, (cls, owner, *layout, writeable), set_each, state)
    if owner is array:
        packer.wholes.meet_array(array, is_packed=not packer.is_checking)
        if isinstance(array.base, getattr(sys.modules.get("torch"), "Tensor", ())):
            return _from_tensor, (array.base,)
        if is_mapped:
            return _reduce_mapped(array)
    order = "F" if array.flags.fnc else "C"
    empty = cls, array.dtype, array.shape, order
    if array.dtype.hasobject:
        content = numpy.asarray(array).ravel(order).tolist()
        return with_state(_empty, empty, _fill_objects, (content, writeable, state))
    whole = array if array.flags.forc else array.copy(order)
    content = packer.content(memory_of(whole), whole)
    return with_state(_filled, (empty, content, writeable), set_each, state)


def _names_workspace(packer: Packer, array: Any) -> bool:
    """Such paths go as Python's strings, in which the next step's workspace is put."""
    is_long_enough = array.dtype.kind == "U" and array.itemsize >= 4 * len(packer.workspace)
    return bool(is_long_enough and (_numpy().char.find(array, packer.workspace) >= 0).any())


def _empty(cls: Any, dtype: Any, shape: Any, order: str, *, buffer: Any = None) -> Any:
    return _numpy().ndarray.__new__(cls, shape, dtype, buffer, order=order)


def _filled(layout: tuple[Any, ...], content: Any, writeable: bool) -> Any:
    mapped = content.mapped() if isinstance(content, bulk.Incoming) else None
    array = _empty(*layout, buffer=mapped)
    if mapped is None:
        bulk.fill(memory_of(array), array, content)
    else:
        content.holder = array
    array.flags.writeable = writeable
    return array


def _fill_objects(array: Any, parts: tuple[Any, ...]) -> None:
    content, writeable, state = parts
    flat = _numpy().asarray(array).reshape(-1, order="A")
    if set(map(type, content)) <= {str, float, int, type(None)}:
        flat[:] = content
    else:
        for position, item in enumerate(content):  # NumPy would unpack sequences
            flat[position] = item
    array.flags.writeable = writeable
    set_each(array, state)


def _view(cls: Any, owner: Any, dtype: Any, shape: Any, strides: Any, *rest: Any) -> Any:
    numpy, (offset, writeable) = _numpy(), rest
    if dtype.hasobject and dtype == owner.dtype:
        flat = numpy.asarray(owner).reshape(-1, order="A")[offset // dtype.itemsize :]
        view = numpy.lib.stride_tricks.as_strided(flat, shape, strides)
    else:
        view = numpy.ndarray(shape, dtype, owner, offset, strides)
    view = view if cls is numpy.ndarray else view.view(cls)
    if not writeable:
        view.flags.writeable = False
    return view


def _from_tensor(tensor: Any) -> Any:
    return tensor.numpy()


def _reduce_mapped(array: Any) -> Reduction:
    if array.mode != "r":
        array.flush()
    mode, order = "r" if array.mode == "r" else "r+", "F" if array.flags.fnc else "C"
    return type(array), (array.filename, array.dtype, mode, array.offset, array.shape, order)


def _copies_on_write() -> bool:
    pandas = sys.modules["pandas"]
    major = int(pandas.__version__.split(".")[0])
    return major > 2 or (major == 2 and pandas.get_option("mode.copy_on_write") is True)


def _apart(packer: Packer, value: Any, references: list[Any]) -> Reduction:
    """pandas shares memory until one side writes, and its note of who shares does not travel."""
    is_shared = any(each is not None and each.has_reference() for each in references)
    if packer.is_checking or not is_shared or not _copies_on_write():
        return None
    return value.copy(deep=True).__reduce_ex__(5)  # type: ignore[no-any-return]


def _reduce_blocks(packer: Packer, manager: Any) -> Reduction:
    return _apart(packer, manager, [getattr(block, "refs", None) for block in manager.blocks])


def _reduce_frame(_: Packer, frame: Any) -> Reduction:
    """With attributes of the user's, such as `df.name`, which pandas leaves out."""
    own = vars(frame).items()
    extras = {k: v for k, v in own if not k.startswith("_") and not hasattr(type(frame), k)}
    make, arguments, state, *_rest = frame.__reduce_ex__(5)
    return with_state(make, arguments, _fill_frame, (state, extras))


def _fill_frame(frame: Any, parts: tuple[Any, ...]) -> None:
    frame.__setstate__(parts[0])
    vars(frame).update(parts[1])


def _reduce_index(packer: Packer, index: Any) -> Reduction:
    return _apart(packer, index, [getattr(index, "_references", None)])


BY_NAME: dict[str, Reducer] = {
    "numpy.ndarray": _reduce_array,
    "pandas.BaseBlockManager": _reduce_blocks,
    "pandas.NDFrame": _reduce_frame,
    "pandas.Index": _reduce_index,
}

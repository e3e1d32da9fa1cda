"""The first rows of data frames and arrays, as text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..values.reduction import names_of
from .brief import brief, is_plain_tensor, shortened

MOST_ROWS = 100
MOST_COLUMNS = 200
_MOST_ARRAY_COLUMNS = 50
_MOST_CHARACTERS = 400_000
_LONGEST_VALUE = 200
_NULLS = ("builtins.NoneType", "pandas.NAType", "pandas.NaTType", "numpy.MaskedConstant")

Summary = dict[str, Any]


class Column(NamedTuple):
    name: Any
    type: Any
    is_numeric: bool
    values: Iterable[Any]


def _cell(value: Any) -> str | None:
    cls = type(value)
    name = names_of(cls)[0]
    if name in _NULLS:
        return None
    is_scalar = cls.__module__.startswith(("datetime", "decimal", "uuid", "pandas._libs"))
    if is_scalar or issubclass(cls, str):
        return shortened(str(value), _LONGEST_VALUE)
    return brief(value, _LONGEST_VALUE)


def table(columns: Sequence[Column], row_count: int, column_count: int) -> Summary:
    rows, characters = [], 0
    for values in zip(*(column.values for column in columns)):
        rows.append([_cell(value) for value in values])
        characters += sum(len(cell or "") + 4 for cell in rows[-1])
        if len(rows) == MOST_ROWS or characters > _MOST_CHARACTERS:
            break
    heads = [
        {
            "name": _cell(name) or "",
            "type": shortened(str(dtype), _LONGEST_VALUE),
            "isNumeric": bool(is_numeric),
        }
        for name, dtype, is_numeric, _ in columns
    ]
    return {"columns": heads, "rows": rows, "rowCount": row_count, "columnCount": column_count}


def listing(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Summary:
    """A table of our own making, whose last column is a count."""
    columns = [
        Column(name, "", name == names[-1], [row[at] for row in rows[:MOST_ROWS]])
        for at, name in enumerate(names)
    ]
    return table(columns, len(rows), len(names))


def _pandas_column(name: Any, values: Any) -> Column:
    # Its array keeps a float32 as short as it prints.
    return Column(name, values.dtype, values.dtype.kind in "iuf", values.array)


def pandas_frame(frame: Any) -> Summary:
    head = frame.iloc[:MOST_ROWS]
    head = head.to_frame() if head.ndim == 1 else head
    index = head.index
    is_plain = index.names == [None] and list(index) == list(range(len(index)))
    levels = [] if is_plain else [index.get_level_values(at) for at in range(index.nlevels)]
    columns = [_pandas_column(level.name, level) for level in levels]
    for at, name in enumerate(head.columns[: MOST_COLUMNS - len(levels)]):
        columns.append(_pandas_column(name, head.iloc[:, at]))
    return {"table": table(columns, len(frame), len(levels) + head.shape[1])}


def polars_frame(frame: Any) -> Summary:
    head = frame.head(MOST_ROWS)
    every = head.get_columns() if hasattr(head, "get_columns") else [head]
    columns = []
    for series in every[:MOST_COLUMNS]:
        kind = str(series.dtype)
        # Python's own types would drop nanoseconds, and lengthen a float32.
        is_cast = kind == "Float32" or kind.startswith("Datetime")
        values = (series.cast(str) if is_cast else series).to_list()
        columns.append(Column(series.name, kind, series.dtype.is_numeric(), values))
    return {"table": table(columns, len(frame), len(every))}


def arrow_table(whole: Any) -> Summary:
    head = whole.slice(0, MOST_ROWS)
    columns = []
    for at in range(min(head.num_columns, MOST_COLUMNS)):
        field = head.schema.field(at)
        is_numeric = str(field.type).startswith(("int", "uint", "float", "double", "decimal"))
        is_numeric = is_numeric and "interval" not in str(field.type)
        columns.append(Column(field.name, field.type, is_numeric, head.column(at).to_pylist()))
    return {"table": table(columns, whole.num_rows, whole.num_columns)}


def _corner(array: Any) -> Any:
    """The top left of its first matrix, with two dimensions."""
    first = array[(0,) * (array.ndim - 2)] if array.ndim > 2 else array
    if first.ndim < 2:
        first = first.reshape(1, 1) if first.ndim == 0 else first[:, None]
    return first[:MOST_ROWS, :_MOST_ARRAY_COLUMNS]


def _with_values(
    facts: dict[str, Any], shape: tuple[int, ...], rows: Any, numeric: bool
) -> Summary:
    row_count, column_count = (*shape[-2:], 1, 1)[:2]
    columns = [
        Column(at, facts["dtype"], numeric, [row[at] for row in rows]) for at in range(len(rows[0]))
    ]
    notes = [f"The values are those of [{'0, ' * (len(shape) - 2)}:, :]."] if shape[2:] else []
    return {"facts": facts, "values": table(columns, row_count, column_count), "notes": notes}


def numpy_array(array: Any) -> Summary:
    facts = {"shape": array.shape, "dtype": array.dtype}
    if not array.size:
        return {"facts": facts}
    corner = _corner(array)
    rows = [[corner[row, at] for at in range(corner.shape[1])] for row in range(len(corner))]
    return _with_values(facts, array.shape, rows, array.dtype.kind in "iuf")


def torch_tensor(tensor: Any) -> Summary:
    facts = {"shape": tuple(tensor.shape), "dtype": tensor.dtype, "device": tensor.device}
    # A device such as XLA's computes when it is read.
    is_at_hand = (
        is_plain_tensor(tensor)
        and tensor.device.type in ("cpu", "cuda", "mps")
        and str(tensor.layout) == "torch.strided"
    )
    if not is_at_hand or not tensor.numel():
        return {"facts": facts}
    corner = _corner(tensor.detach()).cpu()
    try:
        rows = corner.numpy()
    except (TypeError, RuntimeError):  # NumPy is absent, or lacks this type
        rows = corner.tolist()
    return _with_values(facts, tuple(tensor.shape), rows, True)


def tensorflow_tensor(tensor: Any) -> Summary:
    shape = tuple(tensor.shape)
    facts = {"shape": shape, "dtype": tensor.dtype.name}
    # Slicing it would run an operation, so only a small one is copied whole.
    if not 0 < tensor.shape.num_elements() <= 4_000_000:
        return {"facts": facts}
    rows = _corner(tensor.numpy()) if shape else [[tensor.numpy()]]
    return _with_values(facts, shape, rows, tensor.dtype.name != "string")


def sparse_matrix(matrix: Any) -> Summary:
    return {"facts": {"shape": matrix.shape, "dtype": matrix.dtype}}

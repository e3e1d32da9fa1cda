"""Writes Parquet files with real writers.

usage: parquet_files.py recorded|layouts FOLDER, or parquet_files.py huge FILE LAYOUT
"""

from __future__ import annotations

import datetime
import sys
import uuid
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

CODECS = ("none", "snappy", "gzip", "brotli", "zstd", "lz4")
HUGE_BYTES = 2**31


def every_type() -> pa.Table:
    point = pa.struct([("x", pa.int64()), ("tags", pa.list_(pa.string()))])
    columns = {
        "int64": pa.array([2**63 - 1, -(2**63), None]),
        "uint64": pa.array([2**64 - 1, 0, None], pa.uint64()),
        "uint32": pa.array([2**32 - 1, 0, None], pa.uint32()),
        "int8": pa.array([-128, 127, None], pa.int8()),
        "float16": pa.array(np.array([0.1, -2, 0], "f2"), mask=np.array([False, False, True])),
        "float32": pa.array([0.1, float("nan"), None], pa.float32()),
        "float64": pa.array([1 / 3, float("-inf"), None]),
        "decimal": pa.array(
            [Decimal("12345678901234567890.123456789"), Decimal("-0.000000001"), None],
            pa.decimal128(38, 9),
        ),
        "bool": pa.array([True, False, None]),
        "string": pa.array(["naïve 表", "", None]),
        "binary": pa.array([b"\x00\xff", b"plain", None]),
        "uuid": pa.array(
            [uuid.UUID(int=1).bytes, uuid.UUID(int=2**128 - 1).bytes, None], pa.uuid()
        ),
        "date": pa.array([datetime.date(2024, 2, 29), datetime.date(1, 1, 1), None]),
        "time": pa.array([datetime.time(23, 59, 59, 1), datetime.time(0, 0), None]),
        "naive": pa.array([1_700_000_000_123_456_789, -1, None], pa.timestamp("ns")),
        "utc": pa.array([1_700_000_000_120, 0, None], pa.timestamp("ms", "UTC")),
        "lists": pa.array([[[1, None], []], [], None], pa.list_(pa.list_(pa.int64()))),
        "struct": pa.array([{"x": 2**53 + 1, "tags": ['a"b']}, {"x": None}, None], point),
        "map": pa.array([[(2, "b"), (1, None)], [], None], pa.map_(pa.int32(), pa.string())),
        "nothing": pa.nulls(3),
    }
    return pa.table(columns)


def counting(rows: int) -> pa.Table:
    """Row n holds values that a test can work out from n."""
    numbers = range(rows)
    return pa.table(
        {
            "n": pa.array(numbers, pa.int64()),
            "half": [None if n % 7 == 3 else n + 0.5 for n in numbers],
            "word": [f"word {n * n % 1009}" for n in numbers],
            "odd": [n % 2 == 1 for n in numbers],
            "list": [None if n % 5 == 4 else list(range(n, n + n % 4)) for n in numbers],
        }
    )


SCATTERED = {
    "use_dictionary": False,
    "column_encoding": {
        "n": "DELTA_BINARY_PACKED",
        "half": "BYTE_STREAM_SPLIT",
        "word": "DELTA_BYTE_ARRAY",
    },
}


def recorded(folder: Path) -> None:
    pq.write_table(every_type(), folder / "types.parquet", store_schema=False)
    stamps = every_type().select(["naive"])
    pq.write_table(stamps, folder / "int96.parquet", use_deprecated_int96_timestamps=True)
    pq.write_table(counting(0), folder / "empty.parquet", store_schema=False)
    for at, codec in enumerate(CODECS):
        pq.write_table(
            counting(120),
            folder / f"{codec}.parquet",
            compression=codec,
            data_page_version=("1.0", "2.0")[at % 2],
            row_group_size=70,
            max_rows_per_page=40,
            store_schema=False,
            write_statistics=False,
            **(SCATTERED if codec == "zstd" else {}),
        )


def layouts(folder: Path) -> None:
    import duckdb
    import fastparquet
    import polars

    table = counting(300_000)
    one_page = {"data_page_size": 2**30, "max_rows_per_page": 2**30, "use_dictionary": False}
    for codec in CODECS:
        for version in ("1.0", "2.0"):
            for name, options in {"usual": {}, "one-page": one_page, "delta": SCATTERED}.items():
                path = folder / f"pyarrow-{codec}-{version}-{name}.parquet"
                pq.write_table(table, path, compression=codec, data_page_version=version, **options)
    pq.write_table(table.slice(0, 5000), folder / "pyarrow-groups.parquet", row_group_size=30)
    for codec in ("snappy", "zstd", "lz4"):
        polars.DataFrame(table).write_parquet(folder / f"polars-{codec}.parquet", compression=codec)
        for version in ("V1", "V2"):
            options = f"COMPRESSION {codec}, PARQUET_VERSION {version}"
            path = folder / f"duckdb-{codec}-{version}.parquet"
            duckdb.from_arrow(table).query("t", f"COPY t TO '{path}' ({options})")
        flat = table.drop_columns("list").to_pandas()
        path = folder / f"fastparquet-{codec}.parquet"
        fastparquet.write(str(path), flat.astype({"word": "category"}), compression=codec)


def huge(path: Path, layout: str) -> None:
    """Random numbers hardly shrink, and each column may share them."""
    random = np.random.default_rng(0)

    def floats(columns: int, groups: int = 1, size: int = HUGE_BYTES, **options: Any) -> None:
        rows = size // (8 * columns * groups) + 1
        values = pa.array(random.random(rows))
        table = pa.table({f"c{at}": values for at in range(columns)})
        with pq.ParquetWriter(path, table.schema, **options) as writer:
            for _ in range(groups):
                writer.write_table(table, row_group_size=rows)

    def repeated(column: pa.Array, **options: Any) -> None:
        table = pa.table({"id": pa.array(range(len(column))), "value": column})
        with pq.ParquetWriter(path, table.schema, **options) as writer:
            for _ in range(HUGE_BYTES // column.nbytes + 1):
                writer.write_table(table)

    if layout == "usual":
        floats(20, 13)
    elif layout == "one-group":
        floats(40)
    elif layout == "one-page":
        floats(16, data_page_size=2**30, max_rows_per_page=2**30, use_dictionary=False)
    elif layout == "wide-zstd":
        floats(1000, size=HUGE_BYTES * 11 // 10, compression="zstd", use_dictionary=False)
    elif layout == "long-footer":
        floats(10_000, 40, use_dictionary=False)
    elif layout == "embeddings":
        values = pa.array(random.random(768 * 50_000, "f4"))
        repeated(pa.FixedSizeListArray.from_arrays(values, 768), use_dictionary=False)
    elif layout == "images":
        repeated(pa.array([random.bytes(200_000) for _ in range(1000)]))
    else:
        raise ValueError(layout)


if __name__ == "__main__":
    command, target, *rest = sys.argv[1:]
    {"recorded": recorded, "layouts": layouts, "huge": huge}[command](Path(target), *rest)

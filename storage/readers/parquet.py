"""Parquet, through the optional pyarrow."""

from pathlib import Path
from typing import Any

import numpy as np

from ...engine import work
from ...engine.errors import InputError
from .options import ReadOptions
from .table import Table, check_size, from_columns, text_array

_VALUES_IN_A_BATCH = 1 << 18


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    try:
        from pyarrow import parquet
    except ImportError as error:
        raise InputError(
            "Parquet needs the extra parquet. Install its library with: pip install pyarrow"
        ) from error
    with parquet.ParquetFile(path) as file:
        rows, width = file.metadata.num_rows, max(1, file.metadata.num_columns)
        check_size(rows, width)
        parts: dict[str, list[np.ndarray]] = {}
        done = values = 0
        for batch in file.iter_batches(limit or max(1, _VALUES_IN_A_BATCH // width)):
            work.progress(done / max(1, rows))
            for name, column in zip(batch.schema.names, batch.columns, strict=True):
                parts.setdefault(name, []).append(_values(name, column))
                values += parts[name][-1].size
            check_size(values)
            done += batch.num_rows
            if limit:
                break
    return from_columns({name: np.concatenate(arrays) for name, arrays in parts.items()})


def _values(name: str, column: Any) -> np.ndarray:
    from pyarrow import types

    kind = column.type
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        lengths = column.value_lengths().to_numpy(zero_copy_only=False)
        if (lengths != lengths[0]).any():
            raise InputError(f"The lists in column {name} differ in length, or some are missing.")
        return _values(name, column.flatten()).reshape(len(column), -1)
    if types.is_integer(kind) or types.is_floating(kind):
        return column.to_numpy(zero_copy_only=False)
    if types.is_decimal(kind):
        return _values(name, column.cast("float64"))
    return text_array("" if cell is None else cell for cell in column.to_pylist())

"""MATLAB files of version 7.3, which are HDF5."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ...engine import work
from .arrays import Unread, Value, cell_array, held, pick, text_rows
from .datasets import attribute_text, children, opened, sparse_entry, turned_entry, whole
from .options import ReadOptions
from .table import Table


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    with opened(path) as file:
        variables = {name: _value(item) for name, item in children(file) if name[0] != "#"}
        return pick(variables, options, limit)


def _value(item: Any) -> Value:
    kind = attribute_text(item, "MATLAB_class")
    if kind == "function_handle":
        return None
    if "MATLAB_object_decode" in item.attrs:
        return Unread(f"a MATLAB {kind}")
    if item.attrs.get("MATLAB_empty"):  # What it stores is its shape.
        return "" if kind == "char" else held(np.empty(0))
    if "MATLAB_sparse" in item.attrs:
        shape = item.attrs["MATLAB_sparse"], len(item["jc"]) - 1
        return sparse_entry(shape, "csc", [item.get(part) for part in ("data", "ir", "jc")])
    if isinstance(item, h5py.Group):
        return {name: _value(field) for name, field in children(item)}
    if h5py.check_ref_dtype(item.dtype):  # A cell array, or one field of an array of structs.
        file, cells = item.file, []
        for reference in whole(item).flat:
            work.progress(0)
            cells.append(_value(file[reference]))
        return cell_array(cells, item.shape[::-1])
    if kind == "char":
        codes = whole(item).T.reshape(item.shape[-1], -1)
        wide = codes.dtype.itemsize > 2
        unit, encoding = ("<u4", "utf-32-le") if wide else ("<u2", "utf-16-le")
        return text_rows([row.astype(unit).tobytes().decode(encoding, "replace") for row in codes])
    return turned_entry(item, numeric=kind != "logical")

"""MATLAB files up to version 7. Those of version 7.3 are HDF5."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

from ...engine import work
from . import delimited
from .arrays import Entry, densified, pick
from .options import ReadOptions
from .table import Table, check_size

_NUMERIC = ("double", "single", "int", "uint", "sparse")


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    with path.open("rb") as file:
        if b"\0" not in file.read(128):  # Written by `save -ascii`.
            return delimited.load(path, options, limit)
    return work.isolated(_load, path, options, limit)


def _load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    entries: dict[str, Entry] = {}
    for name, shape, kind in io.whosmat(path):
        fetch = partial(_variable, path, name)
        if kind == "struct" and math.prod(shape) == 1:
            entries |= _fields(name, fetch())
        elif kind != "struct" and not name.startswith("__"):
            entries[name] = Entry(shape, kind.startswith(_NUMERIC), fetch)
    return pick(entries, options, limit)


def _variable(path: Path, name: str) -> np.ndarray:
    return _array(io.loadmat(path, variable_names=[name])[name])


def _array(value: Any) -> np.ndarray:
    if sparse.issparse(value):
        return densified(value)
    check_size(*value.shape)
    if value.dtype == object:  # A cell array, as of names.
        cells = ["".join(map(str, np.ravel(cell))) for cell in value.flat]
        return np.array(cells).reshape(value.shape)
    return value


def _fields(prefix: str, struct: np.ndarray) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for name in struct.dtype.names or ():
        value = struct[name].item()
        if not value.dtype.names:
            numeric = value.dtype.kind in "fiuc"
            entries[f"{prefix}.{name}"] = Entry(value.shape, numeric, partial(_array, value))
        elif value.size == 1:
            entries |= _fields(f"{prefix}.{name}", value)
    return entries

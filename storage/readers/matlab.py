"""MATLAB files up to version 7."""

from functools import partial
from pathlib import Path
from typing import IO, Any

from scipy import sparse
from scipy.io import matlab

from ...engine import work
from . import delimited
from .arrays import Entry, Unread, Value, cell_array, held, pick, text_rows
from .options import ReadOptions
from .table import Table, check_promise, check_size, text_array

_NUMERIC = ("double", "single", "int", "uint", "sparse")


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    with path.open("rb") as file:
        if b"\0" not in file.read(128):  # Written by `save -ascii`.
            return delimited.load(path, options, limit)
    return work.isolated(_load, path, options, limit)


def _load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    with path.open("rb") as file:
        is_version_4 = matlab.matfile_version(file)[0] == 0
        # One variable at a time, since scipy cannot list a file that holds a string or a table.
        parts = [("", file)] if is_version_4 else matlab.varmats_from_mat(file)
        if parts and not is_version_4:
            _require_whole(parts[-1][1])
        variables: dict[str, Value] = {}
        for name, part in parts:
            variables |= _variables(name, part)
        return pick(variables, options, limit)


def _require_whole(variable: Any) -> None:
    """A variable states its length after the file's header of 128 bytes and its own type."""
    data = variable.getbuffer()
    stated = int.from_bytes(data[132:136], "little" if data[126:128] == b"IM" else "big")
    # The last one may lack its padding to a multiple of 8.
    check_promise(stated - 7, len(data) - 136, "bytes")


def _variables(name: str, file: IO[bytes]) -> dict[str, Value]:
    try:
        listed = matlab.whosmat(file)
    except TypeError:  # An object has no shape, and keeps its name inside.
        value = _fetch(file, name)
        return {_words(value)[0]: _value(value)}
    variables: dict[str, Value] = {}
    for name, shape, kind in listed:
        if name.startswith("__") or kind == "function":
            continue
        if kind == "logical" or kind.startswith(_NUMERIC):
            variables[name] = Entry(shape, kind != "logical", partial(_fetch, file, name))
        else:
            check_size(*shape)
            variables[name] = _value(_fetch(file, name))
    return variables


def _fetch(file: IO[bytes], name: str) -> Any:
    return matlab.loadmat(file, variable_names=[name])[name]


def _words(opaque: matlab.MatlabOpaque) -> list[str]:
    """An object's name, its type system and its class."""
    return text_array(part for part in opaque.item() if isinstance(part, bytes | str)).tolist()


def _value(value: Any) -> Value:
    if value is None or isinstance(value, matlab.MatlabFunction):
        return None
    if isinstance(value, matlab.MatlabOpaque):
        return Unread(f"a MATLAB {_words(value)[-1]}")
    if sparse.issparse(value):
        return held(value)
    if value.dtype.names:
        return {name: _value(value[name]) for name in value.dtype.names}
    if value.dtype == object:
        return cell_array([_value(item) for item in value.ravel("F")], value.shape)
    return text_rows(value.ravel().tolist()) if value.dtype.kind == "U" else held(value)

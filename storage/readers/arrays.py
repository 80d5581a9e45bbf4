"""NumPy's .npy and .npz, and the choice among named arrays that MATLAB and HDF5 files share."""

import math
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from ...engine import work
from ...engine.errors import InputError
from ...engine.parameters import AUTO
from .options import LABEL, ReadOptions
from .table import Table, check_promise, check_size, choose, from_array, from_columns

# Deflate shrinks nothing by more than this.
_BEST_COMPRESSION = 1100


class Entry(NamedTuple):
    """An array in a file. `fetch` gives something for `from_array`."""

    shape: tuple[int, ...]
    numeric: bool
    fetch: Callable[[], Any]

    @property
    def length(self) -> int | None:
        """Its length if it is a vector, be it a row or a column."""
        size = math.prod(self.shape)
        return size if size > 1 and size in self.shape else None


def pick(entries: Mapping[str, Entry], options: ReadOptions, limit: int | None) -> Table:
    """The table of the one matrix, with each vector of its length as a label.

    Where there is no matrix, vectors of one length are the columns.
    """
    usable = {
        n: entry for n, entry in entries.items() if entry.numeric and math.prod(entry.shape) > 1
    }
    matrices = [name for name, entry in usable.items() if entry.length is None]
    lengths = {entry.length for entry in usable.values()}
    if options.array == AUTO and not matrices and len(usable) > 1 and len(lengths) == 1:
        table = from_columns(_vectors(entries, lengths.pop() or 0))
        table.how.append("each array a column")
    else:
        name = choose(matrices or list(usable), list(entries), options.array, "array")
        entry = entries[name]
        check_size(*entry.shape)
        array = entry.fetch()
        table = from_array(array[:].reshape(-1) if entry.length else array, limit)
        others = {other: entry for other, entry in entries.items() if other != name}
        if not options.transpose and not table.header:
            add_labels(table, _vectors(others, entry.length or entry.shape[0]))
        table.how.insert(0, f"array {name}")
        table.resolved["array"] = name
    table.arrays = tuple(usable)
    return table


def add_labels(table: Table, labels: Mapping[str, np.ndarray]) -> None:
    if labels:
        extra, width = from_columns({n: v[: len(table)] for n, v in labels.items()}), table.width
        table.header = [table.heading(column) for column in range(width)] + extra.header
        table.numbers = np.hstack([table.numbers, extra.numbers])
        table.words |= {width + column: words for column, words in extra.words.items()}
        table.roles |= dict.fromkeys(range(width, table.width), LABEL)


def _vectors(entries: Mapping[str, Entry], length: int) -> dict[str, np.ndarray]:
    found = {name: entry for name, entry in entries.items() if entry.length == length}
    check_size(len(found), length)
    return {name: entry.fetch()[:].reshape(-1) for name, entry in found.items()}


def entry_of(shape: tuple[int, ...], dtype: np.dtype, fetch: Callable[[], Any]) -> Entry:
    """Records count as a matrix, with a column for each of their fields."""
    if dtype.names:
        return Entry((math.prod(shape), len(dtype.names)), True, fetch)
    return Entry(shape, dtype.kind in "fiuc", fetch)


def load_npy(path: Path, options: ReadOptions, limit: int | None) -> Table:
    with path.open("rb") as file:
        return from_array(_Stream(file, path.stat().st_size).read(limit), limit)


def load_npz(path: Path, options: ReadOptions, limit: int | None) -> Table:
    with zipfile.ZipFile(path) as archive:

        def stream(member: zipfile.ZipInfo) -> _Stream:
            room = min(member.file_size, _BEST_COMPRESSION * path.stat().st_size)
            return _Stream(archive.open(member), room)

        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        streams = {member.filename.removesuffix(".npy"): stream(member) for member in members}
        if {"format", "shape", "data"} <= streams.keys():
            return _load_sparse(path, streams, limit)
        plain = {name: found for name, found in streams.items() if not found.dtype.hasobject}
        if streams and (not plain or options.array in streams.keys() - plain.keys()):
            raise _pickled()
        entries = {n: entry_of(s.shape, s.dtype, partial(s.read, None)) for n, s in plain.items()}
        return pick(entries, options, limit)


def _load_sparse(path: Path, streams: Mapping[str, "_Stream"], limit: int | None) -> Table:
    from scipy import sparse

    check_size(*streams["shape"].read(None).tolist())
    for stream in streams.values():
        stream.check()
    return from_array(densified(sparse.load_npz(path)), limit)


def densified(matrix: Any) -> np.ndarray:
    check_size(*matrix.shape)
    if hasattr(matrix, "check_format"):
        matrix.check_format()  # scipy follows a damaged index out of its memory.
    return matrix.toarray()


def _pickled() -> InputError:
    return InputError(
        "It holds pickled Python objects, which are never loaded because they can run code. "
        "Save an array of numbers instead."
    )


class _Stream:
    """An open .npy file of `size` bytes, whose header has been read."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        major, _ = npy.read_magic(file)
        read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
        self.shape, self._fortran, self.dtype = read_header(file)
        self._file, self._room = file, size - file.tell()

    def check(self) -> None:
        if self.dtype.hasobject:
            raise _pickled()
        check_size(*self.shape)
        check_promise(math.prod(self.shape) * self.dtype.itemsize, self._room, "bytes")

    def read(self, limit: int | None) -> np.ndarray:
        self.check()
        shape = self.shape
        if limit and shape and not self._fortran:
            shape = min(limit, shape[0]), *shape[1:]
        data = np.empty(math.prod(shape) * self.dtype.itemsize, np.uint8)
        for start in range(0, len(data), step := 1 << 22):
            work.progress(start / len(data))
            piece = data[start : start + step]
            piece[:] = np.frombuffer(self._file.read(len(piece)), np.uint8, len(piece))
        return data.view(self.dtype).reshape(shape, order="F" if self._fortran else "C")

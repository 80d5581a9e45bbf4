"""Which reader takes which file."""

import os
from importlib import import_module
from pathlib import Path

from ...engine.errors import Cancelled, InputError
from .options import ReadOptions
from .table import Table

#: For each reader, as module.function, the suffixes that it takes. Modules load on first use.
_READERS = {
    "delimited.load": (".csv", ".tsv", ".txt", ".dat", ".tab", ".pts", ".asc", ".gz"),
    "triangles.load": (".lower_distance_matrix", ".ldm"),
    "workbook.load": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "arrays.load_npy": (".npy",),
    "arrays.load_npz": (".npz",),
    "matlab.load": (".mat",),
    "hdf5.load": (".h5", ".hdf5", ".hdf", ".h5ad", ".jld", ".jld2"),
    "parquet.load": (".parquet", ".pq"),
    "meshes.load_off": (".off", ".noff"),
    "meshes.load_ply": (".ply",),
    "molecules.load": (".xyz", ".extxyz"),
}
_BY_SUFFIX = {suffix: reader for reader, suffixes in _READERS.items() for suffix in suffixes}
SUFFIXES = tuple(_BY_SUFFIX)
#: First bytes that settle the format, whatever the file is called.
_MARKS = {
    b"\x93NUMPY": "arrays.load_npy",
    b"\x89HDF": "hdf5.load",
    b"MATLAB 5.0 MAT": "matlab.load",
    b"MATLAB 7.3 MAT": "hdf5.load",
    b"PAR1\x15": "parquet.load",
    b"ply\n": "meshes.load_ply",
    b"ply\r": "meshes.load_ply",
}


def stem(path: Path) -> str:
    return os.fsencode(_unzipped(path).stem).decode(errors="replace")


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    """The file's table. With a `limit`, a reader may stop once it has that many rows."""
    module, function = _reader(path).split(".")
    try:
        return getattr(import_module(f".{module}", __package__), function)(path, options, limit)
    except (InputError, Cancelled):
        raise
    except MemoryError as error:
        raise InputError("There is not enough memory to hold it.") from error
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise InputError(
            f"It is damaged, cut short, or not what its name says ({str(error)[:200]})."
        ) from error


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _reader(path: Path) -> str:
    by_name = _BY_SUFFIX.get(_unzipped(path).suffix.lower(), "delimited.load")
    if os.path.exists(path) and path.is_fifo():
        return by_name  # Looking at a pipe's first bytes would use them up.
    try:
        with path.open("rb") as file:
            start = file.read(16)
    except FileNotFoundError as error:
        raise InputError(f"There is no such file: {path}.") from error
    except OSError as error:
        raise InputError(f"{error.strerror}.") from error
    if not start:
        raise InputError("The file is empty.")
    if start.startswith(b"SQLite format 3"):
        raise InputError("It is a project or another database, not a file of points.")
    return next((reader for mark, reader in _MARKS.items() if start.startswith(mark)), by_name)

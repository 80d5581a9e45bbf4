"""HDF5, with the conventions of AnnData (h5ad), Julia (JLD) and MATLAB 7.3."""

from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ...engine import work
from ...engine.errors import InputError
from .arrays import Entry, densified, entry_of, pick
from .options import COORDINATE, ReadOptions
from .table import Table, check_size, in_memory, text_array

# What JLD and MATLAB keep for themselves, and the parts of AnnData that are not about points.
_INTERNAL = ("_creator", "_refs", "_types", "#refs#", "#subsystem#")
_NOT_POINTS = ("var/", "varm/", "varp/", "uns/", "obsp/", "raw/var")
_SPARSE = {"csr_matrix": "csr_array", "csc_matrix": "csc_array"}


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    with h5py.File(path, "r", locking=False) as file:
        annotated = "obs" in file and "var" in file
        entries = _entries(file, "", set())
        if annotated:
            entries = {
                name.removeprefix("obs/"): entry._replace(numeric=not name.startswith("obs/"))
                for name, entry in entries.items()
                if not name.startswith(_NOT_POINTS) and name != "obs/_index"
            }
            entries |= _embeddings(entries)
        table = pick(entries, options, limit)
        if annotated and table.resolved.get("array") == "X" and isinstance(file["var"], h5py.Group):
            names = file["var"].get(file["var"].attrs.get("_index", "_index"))
            if isinstance(names, h5py.Dataset) and names.shape == entries["X"].shape[1:]:
                table.header[: len(names)] = text_array(names[:]).tolist()
                table.roles |= dict.fromkeys(range(len(names)), COORDINATE)  # A gene may be "ID".
        return table


def _embeddings(entries: dict[str, Entry]) -> dict[str, Entry]:
    """The columns of embeddings such as UMAP, as labels that the viewer can draw."""

    def column(entry: Entry, axis: int) -> Entry:
        return Entry(entry.shape[:1], False, lambda: entry.fetch()[:][:, axis])

    return {
        f"{name.removeprefix('obsm/')} {axis + 1}": column(entry, axis)
        for name, entry in entries.items()
        if name.startswith("obsm/") and entry.shape[1:] in ((2,), (3,))
        for axis in range(entry.shape[1])
    }


def _entries(group: h5py.Group, prefix: str, seen: set[Any]) -> dict[str, Entry]:
    """Every array below `group`. Links to other files are not followed."""
    entries: dict[str, Entry] = {}
    seen.add(group.id)
    for key in group:
        work.progress(0)
        if key in _INTERNAL or not isinstance(group.get(key, getlink=True), h5py.HardLink):
            continue
        name, item = prefix + key, group[key]
        if isinstance(item, h5py.Dataset):
            if item.shape:
                entries[name] = _dataset_entry(item)
        elif isinstance(item, h5py.Group) and item.id not in seen:
            encoding = item.attrs.get("encoding-type")
            if encoding in _SPARSE:
                shape = tuple(item.attrs["shape"].tolist())
                entries[name] = Entry(shape, True, partial(_sparse, item))
            elif encoding == "categorical":
                entries[name] = Entry(item["codes"].shape, False, partial(_categories, item))
            else:
                entries |= _entries(item, f"{name}/", seen)
    return entries


def _dataset_entry(dataset: h5py.Dataset) -> Entry:
    if kind := dataset.attrs.get("MATLAB_class"):
        # MATLAB stores columns first, so HDF5 shows its arrays turned over.
        numeric = dataset.dtype.kind in "fiu" and kind not in (b"char", b"logical")
        return Entry(dataset.shape[::-1], numeric, lambda: _whole(dataset).T)
    return entry_of(dataset.shape, dataset.dtype, partial(_checked, dataset))


def _checked(dataset: h5py.Dataset) -> h5py.Dataset:
    check_size(*dataset.shape)
    if dataset.external or dataset.is_virtual:
        raise InputError(f"The array {dataset.name} keeps its values in other files; open those.")
    if dataset.size and not dataset.id.get_storage_size():
        raise InputError(
            f"The header promises {dataset.size:,} values in {dataset.name}, but none were written."
        )
    return dataset


def _whole(dataset: h5py.Dataset) -> np.ndarray:
    return in_memory(_checked(dataset), len(dataset), dataset.dtype)


def _sparse(group: h5py.Group) -> np.ndarray:
    from scipy import sparse

    parts = tuple(_whole(group[name]) for name in ("data", "indices", "indptr"))
    kind = getattr(sparse, _SPARSE[group.attrs["encoding-type"]])
    return densified(kind(parts, shape=tuple(group.attrs["shape"])))


def _categories(group: h5py.Group) -> np.ndarray:
    # The code −1 stands for a missing value, and picks the empty name at the end.
    return text_array([*_whole(group["categories"]), ""])[_whole(group["codes"])]

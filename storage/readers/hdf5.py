"""HDF5 files: plain datasets and pandas' frames, or those of AnnData and Octave."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ...engine.errors import InputError
from . import annotated, octave
from .arrays import Entry, pick
from .datasets import arrays_below, attribute_text, children, opened, whole
from .options import ReadOptions
from .table import Table, text_array


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    with opened(path) as file:
        if "obs" in file and "var" in file:
            return annotated.table_of(file, options, limit)
        if any("OCTAVE_NEW_FORMAT" in item.attrs for _, item in children(file)):
            return pick(octave.from_hdf5(file), options, limit)
        _refuse_genes_as_rows(file)
        return pick(arrays_below(file, _pandas_frame), options, limit)


def _pandas_frame(item: Any) -> Entry | None:
    """A frame in `to_hdf`'s default layout, which has a block for the columns of each type."""
    if not isinstance(item, h5py.Group) or attribute_text(item, "pandas_type") != "frame":
        return None
    if "axis0" not in item:  # The columns have several levels.
        return None
    order = text_array(whole(item["axis0"])).tolist()
    places: dict[str, tuple[h5py.Dataset, int]] = {}
    for block in range(item.attrs["nblocks"]):
        values = item[f"block{block}_values"]
        # Text is pickled, and dates are stored as counts with a `value_type`.
        if values.ndim == 2 and "value_type" not in values.attrs:
            names = text_array(whole(item[f"block{block}_items"])).tolist()
            places |= {name: (values, column) for column, name in enumerate(names)}
    if not places:
        return None

    def fetch() -> dict[str, np.ndarray]:
        blocks = {values: whole(values) for values in {values for values, _ in places.values()}}
        return {n: blocks[places[n][0]][:, places[n][1]] for n in order if n in places}

    return Entry((len(next(iter(places.values()))[0]), len(places)), True, fetch)


def _refuse_genes_as_rows(file: h5py.File) -> None:
    is_10x = any(
        isinstance(group, h5py.Group) and "barcodes" in group and "indptr" in group
        for _, group in children(file)
    )
    if is_10x or "col_attrs" in file:
        raise InputError(
            f"It is a {'10x Genomics' if is_10x else 'Loom'} file, which Variscope does not read. "
            "Save it as h5ad, as scanpy can."
        )

"""Scanner text, in which x, y and z are followed by intensities, colours and normals."""

from pathlib import Path

import numpy as np

from ...engine.prepare.column_values import is_whole
from . import delimited, distances
from .options import COORDINATE, LABEL, ReadOptions
from .roles import counts_rows
from .table import Table

# Without a header, a wider table is no scan: these have room for time, returns and classes too.
_MOST_COLUMNS = 16
_JUDGED_ROWS = 1000


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    table = delimited.load(path, options, limit)
    numeric = [
        column
        for column in range(table.width)
        if column not in table.roles and not np.isnan(table.numbers[:_JUDGED_ROWS, column]).all()
    ]
    if len(numeric) <= 3 or options.transpose or options.distance_matrix in distances.INSISTING:
        return table
    if table.header:
        axes = [c for c in numeric if table.heading(c).strip("/ ").lower() in ("x", "y", "z")]
    elif len(numeric) > _MOST_COLUMNS or distances.may_be_matrix(table.take(numeric), True):
        return table
    else:
        if numeric[0] in table.whole and counts_rows(table.numbers[:, numeric[0]]):
            numeric = numeric[1:]  # Surveyors number their points.
        axes = numeric[:3]
        table.header = [""] * table.width
        names = ["x", "y", "z", *_property_names(table.numbers[:_JUDGED_ROWS, numeric[3:]])]
        for column, name in zip(numeric, names, strict=True):
            table.header[column] = name
    if len(axes) == 3:
        table.roles |= {column: COORDINATE if column in axes else LABEL for column in numeric}
    return table


def _property_names(values: np.ndarray) -> list[str]:
    """Names for the columns after x, y and z, as far as their values tell. Others get none."""
    width = values.shape[1]
    names = [""] * width
    for start in range(width - 2):
        if np.allclose(np.linalg.norm(values[:, start : start + 3], axis=1), 1, atol=1e-2):
            names[start : start + 3] = "nx", "ny", "nz"
            break
    rest = [column for column in range(width) if not names[column]]
    # Four bytes may be intensity and colour, or colour and opacity.
    if len(rest) == 3 and is_whole(values[:, rest]) and (values[:, rest] // 256 == 0).all():
        for column, name in zip(rest, ("red", "green", "blue"), strict=True):
            names[column] = name
    return names

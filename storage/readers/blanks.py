"""Which cells are blank, and whether there is enough beside them to fill them."""

import numpy as np

from .cells import is_missing
from .table import Table

# A row or a column with a smaller share of its cells would be more invented than filled.
_LEAST_KNOWN = 0.1


def blank_cells(table: Table, columns: list[int], values: np.ndarray) -> np.ndarray:
    """Which `values` of these columns are empty or marked as missing, and not just no number."""
    blank = np.isnan(values)
    for place, column in enumerate(columns):
        if column in table.words:
            blank[:, place] = False
        for row, cell in table.odd.get(column, {}).items():
            blank[row, place] &= is_missing(cell)
    # Nothing says which cells a short row lacks.
    blank[list(table.ragged)] = False
    return blank


def too_blank(blank: np.ndarray, axis: int) -> np.ndarray:
    """For each column (axis 0) or row (axis 1), whether too little of it is known to fill it."""
    fewest = max(_LEAST_KNOWN * blank.shape[axis], 2 if axis == 0 else 1)
    return blank.any(axis=axis) & ((~blank).sum(axis=axis) < fewest)

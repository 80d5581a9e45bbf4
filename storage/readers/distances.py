"""Telling a matrix of distances from a square table of points."""

import numpy as np

from ...engine import work
from ...engine.errors import InputError
from .options import NeedsChoice
from .table import slices

# Rounding, or distances taken from inner products, leave errors of this share of the largest.
_TOLERANCE = 1e-5
_SMALLEST = 3


def looks_like_matrix(values: np.ndarray) -> bool:
    """Whether it is square and not negative, with zeros on the diagonal. Gaps are allowed."""
    if values.shape[0] != values.shape[1] or len(values) < _SMALLEST:
        return False
    slack = _slack(values)
    return slack > 0 and not (values.diagonal() > slack).any() and not (values < -slack).any()


def as_matrix(values: np.ndarray, wanted: str) -> np.ndarray | None:
    """The symmetric matrix of distances in `values`, or None if they are points.

    `wanted` is the option `distance_matrix`. A triangle of blanks or zeros mirrors the other.
    """
    if wanted == "no" or (wanted != "yes" and not looks_like_matrix(values)):
        return None
    if wanted == "yes":
        _require_distances(values)
    size, slack = len(values), _slack(values)
    halves = [
        not any(np.nan_to_num(np.triu(side[rows], rows.start + 1)).any() for rows in _runs(size))
        for side in (values, values.T)
    ]
    matrix = np.empty_like(values)
    for rows in _runs(size):
        here, mirrored = values[rows], values[:, rows].T
        if any(halves):
            matrix[rows] = np.fmax(here, mirrored)
            continue
        if wanted != "yes" and len(unequal := np.argwhere(np.abs(here - mirrored) > slack)):
            if size == _SMALLEST:
                return None
            raise _asymmetric(unequal[0, 0] + rows.start + 1, unequal[0, 1] + 1)
        matrix[rows] = (here + mirrored) / 2
    np.fill_diagonal(matrix, 0)
    return np.maximum(matrix, 0, out=matrix)


def _runs(size: int) -> list[slice]:
    work.progress(1)
    return slices(size, size)


def _slack(values: np.ndarray) -> float:
    return _TOLERANCE * float(values.max(where=np.isfinite(values), initial=0))


def _asymmetric(row: int, column: int) -> NeedsChoice:
    return NeedsChoice(
        f"The table is square with zeros on its diagonal, like a distance matrix, but row "
        f"{row}, column {column} differs from row {column}, column {row}.",
        [
            ("Average them, as distances", {"distance_matrix": "yes"}),
            ("The rows are points", {"distance_matrix": "no"}),
        ],
    )


def _require_distances(values: np.ndarray) -> None:
    if values.shape[0] != values.shape[1]:
        raise InputError(
            f"A distance matrix is square, and this table has {values.shape[0]:,} rows and "
            f"{values.shape[1]:,} columns of numbers."
        )
    slack = _slack(values)
    wrong = values < -slack
    np.fill_diagonal(wrong, np.abs(values.diagonal()) > slack)
    if wrong.any():
        row, column = np.unravel_index(wrong.argmax(), wrong.shape)
        raise InputError(
            f"Row {row + 1}, column {column + 1} is {values[row, column]:g}, but distances are "
            "never negative, and are 0 on the diagonal."
        )

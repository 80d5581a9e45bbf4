"""Telling distances and similarities from a square table of points, and making them symmetric."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...engine import work
from ...engine.errors import InputError
from .options import NO, SPARSE, YES, NeedsChoice, ReadOptions
from .table import Form, Table, slices

#: The values of the option `distance_matrix` that leave no doubt.
INSISTING = YES, SPARSE
# Rounding, or distances taken from inner products, leave errors of this share of the largest.
_TOLERANCE = 1e-5
_SMALLEST = 3
# What kind of table it is shows in a corner of this size.
_CORNER = 60
# For each value of the option `similarity`: its formula, and the distance between two points from
# their similarity and the mean of their similarities to themselves.
_CONVERSIONS: dict[str, tuple[str, Callable[[np.ndarray, np.ndarray], np.ndarray]]] = {
    "chord": ("√(2 − 2r)", lambda r, own: np.sqrt(2 * np.maximum(own - r, 0))),
    "complement": ("1 − r", lambda r, own: own - r),
    "unsigned": ("1 − |r|", lambda r, own: own - np.abs(r)),
}
_SIMILARITY_NAME = re.compile("corr|(?<!dis)similar", re.I)


def may_be_matrix(values: np.ndarray, is_partial: bool = False) -> bool:
    """Whether it looks like distances or similarities. A partial table may lack its last rows."""
    rows, columns = values.shape
    if rows < _SMALLEST or rows > columns or (rows < columns and not is_partial):
        return False
    corner = values[:rows, :rows]
    return _has_distances(corner) or is_similarity(corner)


def in_order_of_rows(table: Table, columns: list[int]) -> list[int]:
    """Sorting a matrix in a spreadsheet moves its rows alone, but their names give them away."""
    if len(columns) == len(table):
        named = {table.heading(column): column for column in columns}
        for names in table.words.values():
            ordered = [named[name] for name in names.tolist() if name in named]
            if len(set(ordered)) == len(columns) and may_be_matrix(table.take(ordered)):
                return ordered
    return columns


def is_similarity(values: np.ndarray) -> bool:
    """Whether it is symmetric, and no entry exceeds what the diagonal allows a correlation.

    Where the diagonal is left out, it takes a negative entry to show that these are no distances.
    """
    corner = values[:_CORNER, :_CORNER]
    own = corner.diagonal()
    is_bare = _lacks_diagonal(corner)
    if len(corner) < _SMALLEST or not (is_bare or (own > 0).all()):
        return False
    matrix, unequal = _symmetric(corner)
    others = np.nan_to_num(matrix, posinf=0) * ~np.eye(len(corner), dtype=bool)
    if unequal or not others.any():
        return False
    if is_bare:
        return -1 <= others.min() < -_TOLERANCE and others.max() <= 1
    return bool((np.abs(others) <= np.sqrt(np.outer(own, own)) * (1 + 1e-3)).all())


def as_matrix(
    values: np.ndarray, table: Table, options: ReadOptions, name: str
) -> tuple[np.ndarray | None, list[str]]:
    """The symmetric distances in the table's `values`, or None if they are points; and how so.

    A pair has NaN if its cell is missing, and infinity if it is not joined in another way.
    """
    is_insisted = options.distance_matrix in INSISTING
    is_known = is_insisted or table.form is not Form.TABLE or options.similarity != NO
    if options.distance_matrix == NO or not (is_known or may_be_matrix(values)):
        return None, []
    if values.shape[0] != values.shape[1]:
        raise InputError(
            f"Distances come as a square or as rows of i, j and distance, and this table has "
            f"{values.shape[0]:,} rows and {values.shape[1]:,} columns of numbers."
        )
    is_sparse = table.absent is not None and table.absent.shape == values.shape
    if is_sparse:
        values = np.where(table.absent, np.inf, values)  # type: ignore[arg-type]
    if options.distance_matrix == SPARSE:
        values = np.where(values == 0, np.inf, values)
    if options.similarity == NO:
        _ask_if_similarities(values, table.form, is_insisted, name)
        _require_distances(values)
    matrix, unequal = _symmetric(values)
    if unequal and not is_insisted:
        if len(values) == _SMALLEST and not is_known:
            return None, []
        raise _asymmetric(*unequal)
    how = ["the two directions averaged"] if unequal else []
    if options.similarity != NO:
        formula, convert = _CONVERSIONS[options.similarity]
        matrix = _from_similarities(matrix, convert)
        how.append(f"similarities r turned into {formula}")
    elif not (is_insisted or is_sparse):
        _ask_if_zeros_are_gaps(matrix)
    np.fill_diagonal(matrix, 0)
    return np.maximum(matrix, 0, out=matrix), how


def _runs(size: int) -> Iterator[slice]:
    for rows in slices(size, size):
        work.progress(0)
        yield rows


def _largest(values: np.ndarray) -> float:
    return float(values.max(where=np.isfinite(values), initial=0))


def _lacks_diagonal(values: np.ndarray) -> bool:
    return not np.nan_to_num(values.diagonal(), posinf=0).any()


def _faults(values: np.ndarray) -> np.ndarray:
    """Which entries no distance matrix has: negative ones, and any but 0 on the diagonal."""
    slack = _TOLERANCE * _largest(values)
    faulty = values < -slack
    np.fill_diagonal(faulty, np.abs(np.nan_to_num(values.diagonal(), posinf=0)) > slack)
    return faulty


def _has_distances(values: np.ndarray) -> bool:
    has_content = _largest(values) > 0 or np.isposinf(values).any()
    return bool(has_content and not _faults(values).any())


def _require_distances(values: np.ndarray) -> None:
    if (faulty := _faults(values)).any():
        row, column = np.unravel_index(faulty.argmax(), faulty.shape)
        raise InputError(
            f"Row {row + 1}, column {column + 1} is {values[row, column]:g}, but distances are "
            "never negative, and are 0 on the diagonal."
        )


def _symmetric(values: np.ndarray) -> tuple[np.ndarray, tuple[int, int] | None]:
    """The mean of both directions, and the first pair for which they really differ.

    Where one direction is missing or infinite, or a whole half is 0, the other stands for both.
    """
    size = len(values)
    for side in values, values.T:
        upper_parts = (np.triu(side[rows], rows.start + 1) for rows in _runs(size))
        if not any(np.nan_to_num(part).any() for part in upper_parts):
            return np.where(np.tri(size, dtype=bool), side, side.T), None
    matrix, unequal = np.empty_like(values), None
    slack, last_digit = _TOLERANCE * _largest(values), _last_digit(values)
    for rows in _runs(size):
        here, mirrored = values[rows], values[:, rows].T.copy()
        gap = np.abs(here - mirrored)
        are_given = np.isfinite(gap)
        matrix[rows] = np.where(are_given, (here + mirrored) / 2, np.fmin(here, mirrored))
        differ = are_given & (gap > slack)
        differ[differ] = gap[differ] > 1.001 * last_digit(np.fmax(here, mirrored)[differ])
        if unequal is None and differ.any():
            row, column = np.argwhere(differ)[0]
            unequal = rows.start + row + 1, column + 1
    return matrix, unequal


def _last_digit(values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The worth of an entry's last digit, whether decimals or significant digits were fixed."""
    some = np.abs(values[:_CORNER]).ravel()
    some = some[np.isfinite(some) & (some > 0)][:5000]

    def leading(entries: np.ndarray) -> np.ndarray:
        return 10 ** np.floor(np.log10(np.abs(entries)) + 1e-9)

    def step(entries: np.ndarray) -> float:
        for unit in 10.0 ** -np.arange(13):
            if np.allclose(entries / unit, np.round(entries / unit), rtol=2e-7, atol=0):
                return unit
        return 0

    fixed, relative = step(some), step(some / leading(some))
    # Where a single digit is printed, as for steps in a directed graph, a difference is real.
    fixed = fixed if 10 * fixed < _largest(values) else 0
    relative = relative if relative < 1 else 0
    return lambda entries: np.maximum(fixed, relative * leading(entries))


def _from_similarities(matrix: np.ndarray, convert: Callable[..., np.ndarray]) -> np.ndarray:
    own = matrix.diagonal()
    if _lacks_diagonal(matrix):
        own = np.full(len(matrix), max(1, _largest(matrix)))
    mean = (own[:, None] + own) / 2
    is_given = np.isfinite(matrix)
    if (excess := is_given & (matrix > mean * (1 + 1e-3))).any():
        row, column = np.argwhere(excess)[0] + 1
        raise InputError(
            f"Row {row}, column {column} exceeds the diagonal, but no point is more similar to "
            "another than to itself."
        )
    return np.where(is_given, convert(matrix, mean), matrix)


def _ask_if_similarities(values: np.ndarray, form: Form, is_insisted: bool, name: str) -> None:
    otherwise: list[tuple[str, dict[str, Any]]] = [("The rows are points", {"distance_matrix": NO})]
    if form in (Form.TRIANGLE, Form.BARE_TRIANGLE):
        otherwise = [] if (values < 0).any() else [("They are distances", {"distance_matrix": YES})]
    is_doubtful = form is Form.BARE_TRIANGLE and not is_insisted and _largest(values) <= 1
    if is_similarity(values) or (
        is_doubtful and (_SIMILARITY_NAME.search(name) or _suits_only_correlations(values))
    ):
        ways = [
            (f"Use {formula}", {"similarity": way}) for way, (formula, _) in _CONVERSIONS.items()
        ]
        raise NeedsChoice(
            "It looks like a matrix of correlations or similarities r, which must be turned into "
            "distances. √(2 − 2r) is the distance between the standardised variables.",
            [*ways, *otherwise],
        )


def _suits_only_correlations(values: np.ndarray) -> bool:
    """Whether they break the triangle inequality badly, yet are semidefinite with 1s between."""
    corner = np.nan_to_num(values[:_CORNER, :_CORNER], posinf=0)
    detours = (corner[:, :, None] + corner).min(axis=1)
    # Squared distances break it too, but by a factor of at most 2.
    is_no_metric = (corner > 2 * detours + 0.05).any()
    return bool(is_no_metric and np.linalg.eigvalsh(corner + np.eye(len(corner)))[0] > -0.05)


def _ask_if_zeros_are_gaps(matrix: np.ndarray) -> None:
    """Points at distance 0 are one point, so their rows agree, unlike an adjacency matrix's."""
    zeros = np.argwhere(np.triu(matrix[:_CORNER] == 0, 1))[:_CORNER]
    gaps = np.nan_to_num(np.abs(matrix[zeros[:, 0]] - matrix[zeros[:, 1]]), posinf=0)
    if 2 * (gaps.max(axis=1) > _largest(matrix[:_CORNER]) / 2).sum() > len(zeros):
        row, column = zeros[0] + 1
        raise NeedsChoice(
            f"It looks like a distance matrix, but zeros such as that in row {row}, column "
            f"{column} stand between points that differ, as in the adjacency matrix of a graph.",
            [
                ("0 means not joined", {"distance_matrix": SPARSE}),
                ("0 is a distance", {"distance_matrix": YES}),
                ("The rows are points", {"distance_matrix": NO}),
            ],
        )


def _asymmetric(row: int, column: int) -> NeedsChoice:
    return NeedsChoice(
        f"The table is square like a distance matrix, but row {row}, column {column} differs from "
        f"row {column}, column {row}.",
        [
            ("Average them, as distances", {"distance_matrix": YES}),
            ("The rows are points", {"distance_matrix": NO}),
        ],
    )

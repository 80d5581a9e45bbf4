"""Lists of pairs, with rows of i, j and a distance."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...engine.errors import InputError
from ...engine.parameters import AUTO
from ...engine.prepare.column_values import is_whole
from . import delimited
from .cells import is_missing
from .distances import INSISTING, may_be_matrix
from .layout import DIRECTED_ENDS
from .options import COORDINATE, IGNORED, NO, ROLES, YES, NeedsChoice, ReadOptions
from .roles import columns_named, counts_rows
from .table import Form, Table, check_size, text_array

# The headings of a pair's two ends, without spaces or underscores, and those of its distance.
_ENDS = [
    *DIRECTED_ENDS,
    ("i", "j"),
    ("row", "col"),
    *((f"{noun}{a}", f"{noun}{b}") for noun in ("node", "point", "id") for a, b in ("12", "ab")),
]
_LENGTHS = ("distance", "dist", "d", "length", "dissimilarity", "weight", "cost")
# Fewer rows look like pairs by chance too often.
_FEWEST_ROWS = 3
# A list of pairs may say more about each, but a wider table holds points.
_MOST_COLUMNS = 50


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    table = delimited.load(path, replace(options, distance_matrix=YES), limit)
    table.form = Form.PAIRS
    return table


def may_be_pairs(table: Table) -> bool:
    """Whether the first rows leave it open."""
    columns = _used(table, ReadOptions())
    is_declared = table.form is Form.PAIRS or bool(_headed(table, columns))
    return is_declared or (len(columns) == 3 and _are_ends(table, columns))


def find_columns(table: Table, options: ReadOptions) -> list[int]:
    """The columns of i, j and the distance if the table lists pairs, and else none."""
    columns = _used(table, options)
    if options.distance_matrix == NO or table.form in (Form.TRIANGLE, Form.BARE_TRIANGLE):
        return []
    headed = _headed(table, columns)
    others = [column for column in columns if column not in headed and column not in table.words]
    columns = headed or columns
    is_told = options.distance_matrix in INSISTING or options.similarity != NO
    is_square = len(columns) == len(table) and may_be_matrix(table.take(columns))
    if table.form is Form.PAIRS or (is_told and not is_square):
        if len(columns) in (2, 3) and _are_ends(table, columns):
            return columns
        if table.form is Form.PAIRS:
            raise InputError(
                "A list of pairs has two columns of names or whole numbers, and one of distances. "
                "Leave out any others with --ignore."
            )
    has_roles = any(getattr(options, name) for role, name in ROLES.items() if role != IGNORED)
    if options.distance_matrix != AUTO or has_roles or COORDINATE in table.roles.values():
        return []
    if is_square or not (headed or len(columns) == 3) or not _are_ends(table, columns):
        return []
    if not headed:
        return columns if _lists_pairs(table, columns) else []
    # Further numbers may be coordinates, and a value at i = j suggests an image.
    _, ends = _numbered(table, columns)
    if others or table.numbers[ends[:, 0] == ends[:, 1]][:, columns[2:]].any():
        raise _pairs_or_points()
    return columns


def as_square(table: Table, columns: list[int], options: ReadOptions) -> Table:
    """The table of all pairs. With no column of distances, each pair is 1 apart."""
    names, ends = _numbered(table, columns)
    check_size(len(names), len(names))
    lengths = table.numbers[:, columns[2]] if len(columns) > 2 else np.ones(len(table))
    if len(columns) > 2:
        _require_lengths(table, columns[2], may_be_negative=options.similarity != NO)
    matrix = np.full((len(names), len(names)), np.nan)
    matrix[tuple(ends.T)] = lengths
    if (repeated := np.abs(matrix[tuple(ends.T)] - lengths) > 0).any():
        raise InputError(
            f"The pair in row {table.line(int(repeated.argmax()))} is listed again below, with "
            "another distance."
        )
    how = [*table.how, "a list of pairs" if len(columns) > 2 else "a list of pairs, each 1 apart"]
    if len(columns) > 2 and table.heading(columns[2]):
        how.append(f"distances in the column {table.heading(columns[2])}")
    square = Table(matrix, absent=np.isnan(matrix), form=Form.PAIRS, how=how)
    square.resolved, square.roles = table.resolved, dict.fromkeys(range(len(names)), COORDINATE)
    if not np.array_equal(names, np.arange(len(names))):
        square.add_labels({"point": names})
    return square


def _used(table: Table, options: ReadOptions) -> list[int]:
    if table.width > _MOST_COLUMNS:
        return []
    ignored = set(columns_named(table, options.ignore, "ignore"))
    ignored |= {column for column, role in table.roles.items() if role == IGNORED}
    return [
        column
        for column in range(table.width)
        if column not in ignored
        and (column in table.words or not np.isnan(table.numbers[:1000, column]).all())
    ]


def _headed(table: Table, columns: list[int]) -> list[int]:
    """The columns of i, j and the distance, if the header names them."""
    places = {re.sub("[ _]", "", table.heading(column).lower()): column for column in columns}
    length = [places[name] for name in _LENGTHS if name in places][:1]
    for first, second in _ENDS if length else DIRECTED_ENDS:
        if first in places and second in places and (length or len(columns) == 2):
            return [places[first], places[second], *length]
    return []


def _are_ends(table: Table, columns: list[int]) -> bool:
    """Whether the first two columns both hold names, or both whole numbers from 0 up."""
    if columns[0] in table.words and columns[1] in table.words:
        return True
    # The first rows settle it for nearly every table of points.
    for rows in slice(100), slice(None):
        ends = table.numbers[rows, columns[:2]]
        if not (((ends >= 0) & (ends < 2**53)).all() and is_whole(ends)):
            return False
    return True


def _numbered(table: Table, columns: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The points' names, and each pair as two places among them."""
    if columns[0] in table.words:
        cells = np.column_stack([table.words[column] for column in columns[:2]])
        names, ends = np.unique(cells, return_inverse=True)
        return text_array(names), ends.reshape(-1, 2)
    cells = table.numbers[:, columns[:2]].astype(np.int64)
    names = np.unique(cells)
    if names[0] <= 1 and names[-1] < 2 * len(names):
        # They count the points, so a number that no pair mentions is a point too.
        names = np.arange(names[0], names[-1] + 1)
    return names, np.searchsorted(names, cells)


def _lists_pairs(table: Table, columns: list[int]) -> bool:
    """Whether the values of three columns show them to be pairs. It may have to ask."""
    headings = [table.heading(column).lower() for column in columns]
    if columns[2] in table.words:
        return False
    if headings[0] in ("x", "x1") or len(table) < _FEWEST_ROWS or table.ragged:
        return False
    names, ends = _numbered(table, columns)
    lengths = table.numbers[:, columns[2]]
    mentions = np.bincount(ends.ravel(), minlength=len(names))
    if not _is_consistent(ends, lengths):
        return False
    is_shared = len(np.intersect1d(ends[:, 0], ends[:, 1])) > 0
    is_woven = is_shared and 2 * (mentions > 1).sum() >= len(names)
    if columns[0] in table.words:
        return bool(is_woven)
    is_counted = names[0] <= 1 and mentions.all() and names[-1] - names[0] < len(names)
    # A tree mentions most points only once, but so does a column of row numbers.
    if not is_woven and (not is_counted or counts_rows(ends[:, 0])):
        return False
    is_spelled_apart = columns[0] in table.whole and columns[2] not in table.whole
    has_fractions = is_spelled_apart or not is_whole(lengths)
    if is_woven and is_counted and has_fractions and not any(headings):
        return True
    raise _pairs_or_points()


def _pairs_or_points() -> NeedsChoice:
    return NeedsChoice(
        "Each row may be a point, or two points' numbers and the distance between them.",
        [
            ("They are i, j and a distance", {"distance_matrix": YES}),
            ("The rows are points", {"distance_matrix": NO}),
        ],
    )


def _is_consistent(ends: np.ndarray, lengths: np.ndarray) -> bool:
    """Whether no length is negative, each point is 0 from itself, and no pair has two lengths."""
    is_loop = ends[:, 0] == ends[:, 1]
    if (lengths < 0).any() or lengths[is_loop].any() or not lengths.any():
        return False
    pairs = np.sort(ends, axis=1)
    order = np.lexsort(pairs.T)
    is_repeat = ~np.diff(pairs[order], axis=0).any(axis=1)
    return np.allclose(lengths[order][1:][is_repeat], lengths[order][:-1][is_repeat], rtol=1e-3)


def _require_lengths(table: Table, column: int, may_be_negative: bool) -> None:
    faulty = [row for row, cell in table.odd.get(column, {}).items() if not is_missing(cell)]
    faulty += list(table.ragged)
    if column in table.words:
        faulty.append(0)
    if not may_be_negative:
        faulty += np.flatnonzero(table.numbers[:, column] < 0)[:1].tolist()
    if faulty:
        raise InputError(f"Row {table.line(min(faulty))} is not two points and a distance.")

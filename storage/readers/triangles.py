"""Distances or similarities written as one triangle, as by Ripser, R and PHYLIP."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...engine import work
from ...engine.errors import InputError
from ...engine.parameters import AUTO
from .cells import decimal_mark, is_missing, is_number, is_word, number_or_infinity
from .dialect import COMMENT, Row
from .distances import INSISTING, is_similarity
from .layout import used_width
from .lines import file_blocks, numbered_lines
from .options import COORDINATE, DECIMAL_MARKS, NO, ROW_NAME, ReadOptions
from .table import Form, Table, check_size, text_array

# On more cells than this, calling numpy pays.
_FEW_CELLS = 20
_CELLS_AT_ONCE = 100_000


class Triangle(NamedTuple):
    """Its rows start at `line` with `first` cells, and gain `step` each. They may be `named`.

    `heading` has the cells of the row above them.
    """

    line: int
    first: int
    step: int
    named: bool
    heading: list[str]

    def cells(self, row: Row) -> list[str]:
        cells = row.cells[int(self.named) : used_width(row.cells)]
        return cells if self.step > 0 else list(itertools.dropwhile(lambda cell: not cell, cells))


def find(rows: Sequence[Row]) -> Triangle | None:
    """The triangle, if the rows of numbers below any title each grow by one cell or each shrink."""
    for named in False, True:
        start = next((i for i, row in enumerate(rows) if _holds_entries(row, named)), len(rows))
        if start == len(rows):
            continue
        for step in 1, -1:
            heading = rows[start - 1].cells if start else []
            triangle = Triangle(rows[start].line, 0, step, named, heading)
            widths = [len(triangle.cells(row)) for row in rows[start:]]
            begins_well = widths[0] == 1 if step > 0 else len(widths) > 2
            if begins_well and set(np.diff(widths).tolist()) == {step}:
                return triangle._replace(first=widths[0])
    return None


def parse(
    every_row: Iterable[Row], head: Sequence[Row], triangle: Triangle, options: ReadOptions
) -> Table:
    """A triangle with one of its rows on each line, with or without the diagonal."""
    some = [row for row in head[:50] if row.line >= triangle.line]
    cells = ((row.line, cell) for row in some for cell in triangle.cells(row)[:50])
    mark = decimal_mark(cells) if options.decimal == AUTO else DECIMAL_MARKS[options.decimal]
    rows: list[np.ndarray] = []
    names: list[str] = []
    for row in every_row:
        if row.line < triangle.line:
            continue
        entries, expected = triangle.cells(row), triangle.first + triangle.step * len(rows)
        check_size(len(entries), len(entries))
        if len(entries) != expected:
            raise InputError(
                f"Row {row.line} has {len(entries)} distances where the triangle needs {expected}."
            )
        names.append(row.cells[0])
        if entries:
            rows.append(_values(row.line, entries, mark or "."))
    if triangle.step > 0:
        table = _table(rows, options)
    elif len(rows) == triangle.first:
        table = _table([row[::-1] for row in reversed(rows)], options)
        table.numbers = table.numbers[::-1, ::-1].copy()
    else:
        raise InputError(f"The triangle ends after {len(rows)} of {triangle.first} rows.")
    if triangle.named:
        if len(names) < len(table):  # One point has no row of numbers, but may head a column.
            headings = [cell for cell in triangle.heading if cell] or [""]
            names = [headings[0], *names] if triangle.step > 0 else [*names, headings[-1]]
        table.add_labels({ROW_NAME: text_array(names)})
    return table


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    """Ripser's own files, in which line ends mean no more than commas."""
    parts, count = [np.empty(0)], 0
    for line, text in numbered_lines(file_blocks(path)):
        cells = re.finditer(r"[^\s,;]+", "" if COMMENT.match(text) else text)
        while batch := [cell[0] for cell in itertools.islice(cells, _CELLS_AT_ONCE)]:
            parts.append(_values(line, batch, "."))
            count += len(batch)
            check_size(2, count)
    size = math.isqrt(2 * count)
    if not count or size * (size + 1) != 2 * count:
        raise InputError(f"The file has {count:,} distances, which do not fill a triangle.")
    rows = np.split(np.concatenate(parts), np.cumsum(range(1, size)))
    return _square(rows, has_diagonal=not any(row[-1] for row in rows), form=Form.TRIANGLE)


def _holds_entries(row: Row, named: bool) -> bool:
    cells = [cell for cell in row.cells[int(named) : 20] if cell]
    has_name = is_word(row.cells[0])
    is_numeric = not any(map(is_word, cells)) and any(
        is_number(c) or "inf" in c.lower() for c in cells
    )
    return is_numeric and has_name == named


def _values(line: int, cells: list[str], mark: str) -> np.ndarray:
    if mark == "." and len(cells) > _FEW_CELLS:
        with suppress(ValueError):
            return np.loadtxt([",".join(cells)], delimiter=",", comments=None).reshape(len(cells))
    values = []
    for column, cell in enumerate(cells, 1):
        value = number_or_infinity(cell, mark)
        if value is None and not is_missing(cell):
            raise InputError(f"Row {line}, column {column} holds {cell!r:.40}, not a distance.")
        values.append(math.nan if value is None else value)
    return np.array(values)


def _table(rows: list[np.ndarray], options: ReadOptions) -> Table:
    """The whole matrix from rows of 1, 2, 3… numbers, whose last ones may be the diagonal."""
    ends = np.array([row[-1] for row in rows])
    if not np.nan_to_num(ends).any():
        return _square(rows, has_diagonal=True, form=Form.TRIANGLE)
    if options.similarity != NO or options.distance_matrix not in INSISTING:
        table = _square(rows, has_diagonal=True, form=Form.TRIANGLE)
        values = table.numbers
        # Correlations have 1 there, percentages 100, and covariances anything.
        is_constant = np.allclose(ends, ends[0], rtol=1e-3) and ends[0] > 0.999
        is_covariance = (values > 1).any() and ((values < 0).any() or options.similarity != NO)
        if (is_covariance or (is_constant and (values < ends[0]).any())) and is_similarity(values):
            return table
    return _square(rows, has_diagonal=False, form=Form.BARE_TRIANGLE)


def _square(rows: list[np.ndarray], has_diagonal: bool, form: Form) -> Table:
    first = 0 if has_diagonal else 1
    size = first + len(rows)
    check_size(size, size)
    matrix = np.zeros((size, size))
    for index, row in enumerate(rows, first):
        work.progress(1)
        matrix[index, : len(row)] = matrix[: len(row), index] = row
    roles = dict.fromkeys(range(size), COORDINATE)
    return Table(matrix, roles=roles, form=form, how=["one triangle"])

"""Distance matrices written as one triangle, as Ripser reads them."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...engine import work
from ...engine.errors import InputError
from ...engine.parameters import AUTO
from .cells import decimal_mark, is_number, number
from .dialect import COMMENT, Row
from .layout import used_width
from .lines import file_blocks, numbered_lines
from .options import DECIMAL_MARKS, ReadOptions
from .table import Table, check_size

# On more cells than this, calling numpy pays.
_FEW_CELLS = 20
_CELLS_AT_ONCE = 100_000


def is_triangle(rows: Sequence[Row]) -> bool:
    """Whether the rows of numbers, below any title, each grow by one cell or each shrink."""
    widths = [used_width(row.cells) for row in _untitled(rows)]
    steps = set(np.diff(widths).tolist())
    return (steps == {1} and widths[0] == 1) or (steps == {-1} and len(widths) > 2)


def parse(every_row: Iterable[Row], head: Sequence[Row], options: ReadOptions) -> Table:
    """A triangle with one of its rows on each line, with or without the diagonal."""
    head = _untitled(head)
    cells = ((row.line, cell) for row in head[:50] for cell in row.cells[:50])
    mark = decimal_mark(cells) if options.decimal == AUTO else DECIMAL_MARKS[options.decimal]
    first = used_width(head[0].cells)
    step = 1 if first == 1 else -1
    rows: list[np.ndarray] = []
    for row in every_row:
        if row.line >= head[0].line:
            found, expected = used_width(row.cells), first + step * len(rows)
            check_size(found, found)
            if found != expected:
                raise InputError(
                    f"Row {row.line} has {found} distances where the triangle needs {expected}."
                )
            rows.append(_values(row.line, row.cells[:found], mark or "."))
    if step < 0 and len(rows) != first:
        raise InputError(f"The triangle of distances ends after {len(rows)} of {first} rows.")
    if step > 0:
        return _table(rows)
    table = _table([row[::-1] for row in reversed(rows)])
    table.numbers = table.numbers[::-1, ::-1].copy()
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
    return _table(np.split(np.concatenate(parts), np.cumsum(range(1, size))))


def _untitled(rows: Sequence[Row]) -> list[Row]:
    def is_title(row: Row) -> bool:
        return not all(map(is_number, filter(None, row.cells[:20])))

    return list(itertools.dropwhile(is_title, rows))


def _values(line: int, cells: list[str], mark: str) -> np.ndarray:
    if mark == "." and len(cells) > _FEW_CELLS:
        with suppress(ValueError):
            return np.loadtxt([",".join(cells)], delimiter=",", comments=None).reshape(len(cells))
    values = []
    for column, cell in enumerate(cells, 1):
        if (value := number(cell, mark)) is None:
            raise InputError(f"Row {line}, column {column} holds {cell!r:.40}, not a distance.")
        values.append(value)
    return np.array(values)


def _table(rows: list[np.ndarray]) -> Table:
    """The whole matrix from rows of 1, 2, 3… numbers."""
    offset = int(any(row[-1] for row in rows))  # Rows that end in 0 include the diagonal.
    size = len(rows) + offset
    check_size(size, size)
    matrix = np.zeros((size, size))
    for index, row in enumerate(rows, offset):
        work.progress(1)
        matrix[index, : len(row)] = matrix[: len(row), index] = row
    return Table(matrix, how=["one triangle"], resolved={"distance_matrix": "yes"})

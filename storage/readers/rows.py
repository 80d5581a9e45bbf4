"""Gathering rows of cells, a batch at a time, into a table."""

import math
import re
from bisect import bisect
from collections.abc import Sequence

import numpy as np

from ...engine.errors import InputError
from ...engine.parameters import AUTO
from ...engine.words import counted
from .cells import decimal_mark, number_or_infinity, unguarded
from .dialect import Row
from .layout import Layout, used_width
from .options import DECIMAL_MARKS, IGNORED, ReadOptions
from .table import Table, check_size, text_array

# Short rows are padded, which a small file must not be able to make costly.
_MOST_PADDING = 1_000_000
_TOTAL = re.compile(r"((grand )?totals?|sums?|means?|averages?|avg):?", re.I)
#: A total may have been rounded to three digits.
_TOTAL_ERROR = 0.005


class Gatherer:
    """`mark` is the decimal mark, or None until a cell has shown it."""

    def __init__(self, layout: Layout, options: ReadOptions) -> None:
        self.layout = layout
        self.mark = None if options.decimal == AUTO else DECIMAL_MARKS[options.decimal]
        self.count = 0
        self._numbers = bytearray()  # It grows in place, so a table never needs twice its size.
        self._lines: list[np.ndarray] = []
        self._words: dict[int, list[np.ndarray]] = {column: [] for column in sorted(layout.text)}
        self._odd: dict[int, dict[int, str]] = {}
        self._ragged: dict[int, int] = {}

    def add_rows(self, rows: Sequence[Row]) -> None:
        """Add rows in any state, noting what is wrong with them."""
        width = self.layout.width
        rows = [row for row in rows if row.line >= self.layout.start]
        check_size(self.count + len(rows), width)
        if len(rows) * width > _MOST_PADDING + sum(len(row.cells) for row in rows):
            short = min(rows, key=lambda row: len(row.cells))
            raise InputError(
                f"Row {short.line}, column {len(short.cells) + 1} is missing: the table promises "
                f"{width:,} columns, and the rows there are far shorter."
            )
        numeric = [column for column in range(width) if column not in self._words]
        padded = [row.cells + [""] * (width - len(row.cells)) for row in rows]
        self.mark = self.mark or decimal_mark(
            (row.line, cells[column])
            for row, cells in zip(rows, padded, strict=True)
            for column in numeric
        )
        for index, row in enumerate(rows, self.count):
            if len(row.cells) < self.layout.filled:
                self._ragged[index] = len(row.cells)
            elif len(row.cells) > width and used_width(row.cells) > width:
                self._ragged[index] = used_width(row.cells)
        numbers = np.full((len(rows), width), np.nan)
        for column in numeric:
            numbers[:, column] = [
                self._value(cells[column], row, column)
                for row, cells in enumerate(padded, self.count)
            ]
        words = [[cells[column] for cells in padded] for column in self._words]
        self.add_parsed(numbers, words, np.array([row.line for row in rows], np.int64))

    def add_parsed(self, numbers: np.ndarray, words: list[list[str]], lines: np.ndarray) -> None:
        """Add sound rows. `words` has the cells of each text column."""
        self.count += len(numbers)
        check_size(self.count, self.layout.width)
        self._numbers += numbers.tobytes()
        self._lines.append(lines)
        for parts, cells in zip(self._words.values(), words, strict=True):
            parts.append(text_array(map(unguarded, cells)))

    def table(self, is_complete: bool = True) -> Table:
        """The rows so far. Unless it `is_complete`, the file has more."""
        numbers = np.frombuffer(self._numbers).reshape(self.count, self.layout.width)
        words = {column: np.concatenate(parts) for column, parts in self._words.items()}
        totals = _total_rows(numbers, words) if is_complete else []
        omitted = [*self._count_rows(numbers, is_complete), *totals]
        # A slice spares a copy in the usual cases.
        kept = (
            np.delete(np.arange(self.count), omitted)
            if omitted[1:] or totals
            else slice(len(omitted), None)
        )

        def shifted(by_row: dict) -> dict:
            return {r - bisect(omitted, r): item for r, item in by_row.items() if r not in omitted}

        header = self.layout.header
        how = ["decimal commas"] if self.mark == "," else []
        if totals:
            how.append(f"{counted(len(totals), 'row')} of totals left out")
        return Table(
            numbers[kept],
            header,
            words={column: cells[kept] for column, cells in words.items()},
            odd={column: shifted(cells) for column, cells in self._odd.items()},
            ragged=shifted(self._ragged),
            lines=np.concatenate(self._lines)[kept],
            whole=self.layout.whole,
            roles={0: IGNORED} if self.layout.indexed and 0 not in self._words else {},
            how=[*how, "a header" if header else "no header"],
            resolved={
                "decimal": "comma" if self.mark == "," else "point",
                "header": "yes" if header else "no",
            },
        )

    def _count_rows(self, numbers: np.ndarray, is_complete: bool) -> list[int]:
        """The rows that give the number of those below. A file of several scans has one each."""
        if self.layout.count is None:
            return []
        rows, end = [0], 1 + self.layout.count
        while self._ragged.get(end) == 1 and 0 <= numbers[end, 0] < 2**53:
            rows.append(end)
            end += 1 + int(numbers[end, 0])
        return rows if end == self.count or (end > self.count and not is_complete) else []

    def _value(self, cell: str, row: int, column: int) -> float:
        value = number_or_infinity(cell, self.mark or ".") if cell else math.nan
        if value is None:
            self._odd.setdefault(column, {})[row] = unguarded(cell)
            return math.nan
        return value


def _total_rows(numbers: np.ndarray, words: dict[int, np.ndarray]) -> list[int]:
    """The last rows, if they are named as sums or means of those above, and mostly are."""
    end = len(numbers)
    while end > 2 and any(_TOTAL.fullmatch(cells[end - 1]) for cells in words.values()):
        end -= 1
    if end == len(numbers):
        return []
    sums, sizes = np.nansum(numbers[:end], axis=0), np.nansum(np.abs(numbers[:end]), axis=0)
    known, last = np.isfinite(numbers[:end]).sum(axis=0), numbers[end:]
    fits = np.fmin(np.abs(last - sums), np.abs(last * known - sums)) <= _TOTAL_ERROR * sizes
    are_totals = (2 * fits.sum(axis=1) >= np.isfinite(last).sum(axis=1)).all()
    return list(range(end, len(numbers))) if are_totals else []

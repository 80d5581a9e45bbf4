"""Where a table's data begin, what its header is, and which columns hold numbers."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ...engine import work
from ...engine.errors import InputError
from ...engine.parameters import AUTO
from ...engine.prepare.units import is_unit
from .cells import (
    Exact,
    ask_if_points_group,
    is_complex,
    is_integer,
    is_missing,
    is_near_number,
    is_number,
    is_word,
    number,
    unguarded,
)
from .dialect import Row
from .options import YES, NeedsChoice, ReadOptions
from .table import complex_numbers

#: The layout is judged on this many rows, or on fewer if they are long.
HEAD_ROWS = 300
_HEAD_CELLS = 20_000
# Integers 0, 1, 2… in a first row are a header if a row like the others is that by less chance.
_COINCIDENCE = 1e-3
# What heads a column of row names when the other headings are numbers, such as years.
_CORNER = re.compile(r"(name|id|label|class|sample|subject|gene|country|date|time|index)?$", re.I)
#: The headings of the two ends of an edge.
DIRECTED_ENDS = [("source", "target"), ("from", "to"), ("src", "dst")]


@dataclass
class Layout:
    """`start` is the line of the first row of data, which has from `filled` to `width` cells.

    `text` columns hold words alone, and `blank` ones nothing so far. `count` is the number of
    rows that a line above them announces. An `indexed` table starts with a column that has no
    heading, as pandas and R write their row numbers.
    """

    width: int
    filled: int
    start: int = 1
    header: list[str] = field(default_factory=list)
    text: set[int] = field(default_factory=set)
    blank: set[int] = field(default_factory=set)
    whole: set[int] = field(default_factory=set)
    count: int | None = None
    indexed: bool = False


def used_width(cells: Sequence[str]) -> int:
    return next((end for end in range(len(cells), 0, -1) if cells[end - 1]), 0)


def find_layout(rows: Sequence[Row], options: ReadOptions, spaced: bool = False) -> Layout:
    """The layout of a table that starts with `rows`. If `spaced`, any title has several cells."""
    rows = rows[: max(12, _HEAD_CELLS // max((len(row.cells) for row in rows), default=1))]
    numeric = [row for row in rows if any(map(is_number, row.cells))]
    if not numeric:
        if pairs := _named_pairs(rows, options):
            return pairs
        if any(is_complex(cell) for row in rows for cell in row.cells):
            raise complex_numbers("The table")
        example = f": row {rows[0].line}, column 1 is {rows[0].cells[0]!r:.40}" if rows else ""
        raise InputError(f"There are no numbers in the table{example}." if rows else "It is empty.")
    filled = _commonest(numeric, (used_width(row.cells) for row in numeric))
    body = [row for row in numeric if used_width(row.cells) == filled]
    columns = [column for column, cells in _columns(body, filled) if _holds_numbers(cells)]
    start = _first_complete(rows, filled, columns)
    if matrix := _matrix_with_gaps(rows):
        start, first = matrix
        filled = max(used_width(row.cells) for row in rows[start:])
        columns = sorted({*columns, *range(first, filled)})
    layout = Layout(filled, filled)
    start = _find_header(layout, rows, start, columns, options, spaced)
    data = rows[start:]
    if not data:
        raise InputError("There are no rows below the header.")
    layout.count = _announced_count(data[0].cells, filled) if len(data) > 1 else None
    layout.start = data[0].line
    layout.width = max(used_width(layout.header), _commonest(data, (len(r.cells) for r in data)))
    layout.width = max(layout.width, filled)
    for column, cells in _columns(data, layout.width):
        numbers = [cell for cell in cells if is_number(cell)]
        if options.decimal == AUTO:
            ask_if_points_group(numbers, column)
        if not any(cells):
            layout.blank.add(column)
        elif not numbers:
            if any(map(is_word, cells)):
                layout.text.add(column)
        elif all(map(is_integer, numbers)):
            layout.whole.add(column)
    return layout


def _named_pairs(rows: Sequence[Row], options: ReadOptions) -> Layout | None:
    """That of a graph's edges between named points, the only table that needs no number."""
    if len(rows) < 2 or any(len(row.cells) != 2 for row in rows):
        return None
    if tuple(map(str.lower, rows[0].cells)) in DIRECTED_ENDS or options.header == YES:
        return Layout(2, 2, rows[1].line, rows[0].cells, text={0, 1})
    return Layout(2, 2, rows[0].line, text={0, 1}) if options.distance_matrix == YES else None


def _announced_count(cells: list[str], filled: int) -> int | None:
    """The number of rows, if the cells give just that, or that and the number of columns."""
    cells = cells[: used_width(cells)]
    if len(cells) < filled and is_integer(cells[0]) and cells[1:] in ([], [str(filled)]):
        return int(number(cells[0][:18], ".") or 0)
    return None


def _matrix_with_gaps(rows: Sequence[Row]) -> tuple[int, int] | None:
    """The first row and column of a square with one value down its diagonal, and missing cells.

    No row of it need be complete, so the usual search would take its first rows for titles.
    """
    for start, first in itertools.product(range(min(4, len(rows) - 2)), (0, 1)):
        body = [row.cells[first:] for row in rows[start:]]
        if len({len(cells) for cells in body}) == 1 and len(body[0]) >= len(body):
            diagonal = {cells[place] for place, cells in enumerate(body)}
            entries = [cell for cells in body for cell in cells[: len(body)]]
            is_numeric = len(diagonal) == 1 and not any(map(is_word, entries))
            if is_numeric and any(map(is_missing, entries)):
                return start, first
    return None


def _columns(rows: Sequence[Row], width: int) -> Iterator[tuple[int, list[str]]]:
    for column in range(width):
        if column % 1000 == 999:
            work.progress(0)  # A table of points as columns is wide enough to want cancelling.
        yield column, [row.cells[column] for row in rows if column < len(row.cells)]


def _commonest(rows: Sequence[Row], widths: Iterable[int]) -> int:
    """The commonest width, where a row of prose counts for little. The greater wins a tie."""
    votes: Counter[int] = Counter()
    for row, width in zip(rows, widths, strict=True):
        numbers = sum(map(is_number, row.cells[:4]))
        votes[width] += 1 if numbers <= 1 and is_word(row.cells[0]) else 4
    return max(votes, key=lambda width: (votes[width], width))


def _holds_numbers(cells: list[str]) -> bool:
    numbers = sum(map(is_number, cells))
    return numbers > 0 and numbers >= sum(map(is_word, cells))


def _first_complete(rows: Sequence[Row], filled: int, columns: list[int]) -> int:
    def is_complete(cells: list[str]) -> bool:
        return used_width(cells) >= filled and all(is_number(cells[c]) for c in columns)

    return next((i for i, row in enumerate(rows) if is_complete(row.cells)), len(rows))


def _find_header(
    layout: Layout,
    rows: Sequence[Row],
    complete: int,
    columns: list[int],
    options: ReadOptions,
    spaced: bool,
) -> int:
    """Set the header, and return the index of the first row of data, be it sound or not.

    `complete` is the first row that has a number in all the `columns` of numbers.
    """
    below = rows[complete:] or rows
    named = [(i, _names(rows[i], below, layout.filled, columns, spaced)) for i in range(complete)]
    named = [(i, names) for i, names in named if names]
    named = [(i, names) for i, names in named if not any(map(is_number, names))] or named
    # The first row of data may have a word in place of its only number.
    spoilt = named.pop()[0] if len(named) > 1 and _recurs(named[-1][1], below) else None

    def is_data(cells: list[str]) -> bool:
        below_header = bool(named) and not spaced and any(map(is_number, cells))
        return below_header or _is_data(cells, layout.filled, columns)

    after = named[-1][0] + 1 if named else 0
    start = next(
        (i for i in range(after, complete) if i == spoilt or is_data(rows[i].cells)), complete
    )
    if named:
        last, names = named[-1]
        if len(named) > 1 and named[-2][0] == last - 1 and _are_units(names):
            names = named[-2][1]
        if options.header == "no":
            return last
        layout.header, layout.indexed = [unguarded(name) for name in names], not names[0]
    elif options.header != "no" and start < len(rows):
        cells = rows[start].cells
        numbering = _is_numbering(rows[start:], columns, options)
        if numbering or options.header == "yes" or _has_corner(rows[start:], columns):
            # pandas' 0, 1, 2 name nothing, and would be mistaken for the columns' own numbers.
            layout.header = [
                "" if numbering and is_integer(cell) else unguarded(cell) for cell in cells
            ]
            layout.indexed = not cells[0]
            return start + 1
    return start


def _names(
    row: Row, below: Sequence[Row], filled: int, columns: list[int], spaced: bool
) -> list[str]:
    """The names that `row` gives the columns, if it looks like a header."""
    cells = row.cells
    if used_width(cells) == filled - 1 and cells[0]:
        # R leaves out the heading of its row names.
        firsts = [other.cells[0] for other in below]
        if row.quoted or (0 not in columns and not spaced) or _counts(firsts):
            cells = ["", *cells]
    if used_width(cells) < filled or (spaced and len(cells) > filled):
        return []
    # A column may well be called NA or none.
    words = sum(bool(cells[c]) and not is_number(cells[c]) for c in columns)
    numbers = sum(is_number(cells[c]) for c in columns)
    real = any(is_word(cells[c]) and not is_near_number(cells[c]) for c in columns)
    return cells if real and words > numbers else []


def _is_data(cells: list[str], filled: int, columns: list[int]) -> bool:
    """Whether a row above the first complete one is a faulty row of data rather than a title."""
    if 0 in columns and is_word(cells[0]) and not is_near_number(cells[0]):
        prose = cells[0].istitle() and all(is_integer(c) or not is_number(c) for c in cells)
        if prose or cells[0].endswith((":", "=")) or used_width(cells) != filled:
            return False
    present = [cells[c] for c in columns if c < len(cells) and cells[c]]
    words = sum(is_word(cell) and not is_near_number(cell) for cell in present)
    if used_width(cells) >= filled:
        return bool(present) and 2 * words <= len(present)
    return any(map(is_number, present)) and not words


def _recurs(cells: list[str], below: Sequence[Row]) -> bool:
    """Whether a word comes again in its own column, as a class does and a heading does not."""
    pairs = (pair for row in below for pair in zip(cells, row.cells, strict=False))
    return any(cell == other and is_word(cell) for cell, other in pairs)


def _are_units(names: list[str]) -> bool:
    return len(set(names)) < len(names) or all(
        is_unit(name) or re.fullmatch(r"|-|%|[(\[].*[)\]]", name) for name in names
    )


def _counts(cells: list[str], firsts: Iterable[int] = (0, 1), fewest: int = 3) -> bool:
    """Whether the cells count up in steps of 1, from one of the `firsts`."""
    return len(cells) >= fewest and any(
        cells == [str(value) for value in range(first, first + len(cells))] for first in firsts
    )


def _has_corner(rows: Sequence[Row], columns: list[int]) -> bool:
    """Whether a first row of numbers is a header, since it has no row name or row number."""
    corner, firsts = rows[0].cells[0], [row.cells[0] for row in rows[1:]]
    if 0 in columns:
        return _counts(firsts) and (not corner or is_word(corner))
    return bool(_CORNER.fullmatch(corner) and firsts) and not any(map(_CORNER.match, firsts))


def _is_numbering(rows: Sequence[Row], columns: list[int], options: ReadOptions) -> bool:
    """Whether the first row is pandas' header 0, 1, 2…, and not a point."""
    cells = rows[0].cells
    numbered = [c for c in columns if c < len(cells) and is_number(cells[c])]
    spellings = [cells[c] for c in numbered], cells[: used_width(cells)]
    if not numbered or len(rows) < 2 or not any(_counts(each, [0], 1) for each in spellings):
        return False
    if options.header != AUTO or len(numbered) < len(columns):
        return options.header == "yes" or not cells[0] or is_word(cells[0])
    rest = [[row.cells[c] for row in rows[1:] if c < len(row.cells)] for c in numbered]
    rest = [[cell for cell in column if is_number(cell)] for column in rest]
    whole = [[is_integer(cell) for cell in column] for column in rest]
    if not all(map(all, whole)):
        # pandas writes 1.0 in a column of fractions, so a bare 1 there shows another writer.
        mixed = any(any(column) and not all(column) for column in whole)
        return not mixed or len(numbered) > 3 or isinstance(cells[numbered[0]], Exact)
    values = [[number(cell, ".") or 0 for cell in column] or [0] for column in rest]
    if len(numbered) == 1 or _counts(["0", *rest[0]]):
        return False  # Numbered rows, or the distances along a path.
    chance = math.prod(1 / (max(column) - min(column) + 1) for column in values)
    alike = all(min(column) >= 0 and max(column) <= len(numbered) for column in values)
    if len(numbered) > 2 and chance < _COINCIDENCE and not alike:
        return True
    shown = ", ".join(cells[:4]) + ("…" if len(cells) > 4 else "")
    raise NeedsChoice(
        f"Row {rows[0].line} is {shown}, which may be a point or the column numbers that pandas "
        "writes.",
        [("It is a header", {"header": "yes"}), ("It is a point", {"header": "no"})],
    )

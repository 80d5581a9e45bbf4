"""Cells and rows that hold no coordinates: which they are, and the ways out that are offered."""

from typing import Any

import numpy as np

from ...engine.cloud import LARGEST_VALUE
from ...engine.errors import InputError
from ...engine.words import counted
from .cells import is_complex, is_missing
from .options import NeedsChoice, ReadOptions
from .table import Table, complex_numbers, listing, slices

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


def _too_blank(blank: np.ndarray, axis: int) -> np.ndarray:
    """For each column (axis 0) or row (axis 1), whether too little of it is known to fill it."""
    fewest = max(_LEAST_KNOWN * blank.shape[axis], 2 if axis == 0 else 1)
    return blank.any(axis=axis) & ((~blank).sum(axis=axis) < fewest)


def with_gaps_allowed(
    table: Table, columns: list[int], matrix: np.ndarray, options: ReadOptions
) -> np.ndarray:
    """The matrix with NaN just where a cell is at fault.

    A missing cell is a pair that is not joined, unless the user wants such rows dropped.
    """
    is_unjoined = np.isinf(matrix) if options.drop_bad_rows else ~np.isfinite(matrix)
    checked = np.where(is_unjoined, 0, matrix)
    for place, column in enumerate(columns):
        for row, cell in table.odd.get(column, {}).items():
            if not is_missing(cell):
                checked[row, place] = np.nan
    return checked


def with_blanks_allowed(
    table: Table, columns: list[int], values: np.ndarray, options: ReadOptions
) -> np.ndarray:
    """The values with NaN just where a cell is at fault. A blank that can be filled is not."""
    blank = blank_cells(table, columns, values)
    refuse_blank_columns(table, columns, blank, options)
    hopeless = _too_blank(blank, axis=1)
    if hopeless.any() and not options.drop_bad_rows:
        row, count = int(hopeless.argmax()), int(hopeless.sum())
        problem = (
            f"Row {table.line(row)} has {np.sum(~blank[row]):,} of its {len(columns):,} "
            "coordinates, too few to fill in the rest."
        )
        if count > 1:
            problem += f" In all, {count:,} rows have so few."
        raise NeedsChoice(
            problem, [(f"Drop {counted(count, 'such row')}", {"drop_bad_rows": True})]
        )
    return np.where(blank & ~hopeless[:, None], 0, values)


def refuse_blank_columns(
    table: Table, columns: list[int], blank: np.ndarray, options: ReadOptions
) -> None:
    places = np.flatnonzero(_too_blank(blank, axis=0))
    if not len(places):
        return
    names = [table.names[columns[place]] for place in places]
    problem = (
        f"There is a number in only {np.sum(~blank[:, places[0]]):,} of {len(blank):,} rows under "
        f"{names[0]:.40}, too few to fill in the rest."
    )
    if len(places) == len(columns):
        raise InputError(problem)
    raise NeedsChoice(
        problem, [(f"Leave out {listing(names, 3)}", {"ignore": (*options.ignore, *names)})]
    )


def bad_rows(table: Table, values: np.ndarray) -> np.ndarray:
    bad = np.zeros(len(values), bool)
    for rows in slices(*values.shape):
        usable = np.abs(values[rows]) <= LARGEST_VALUE
        if not usable.all():
            bad[rows] = ~usable.all(axis=1)
    bad[list(table.ragged)] = True
    return bad


def refuse_bad_rows(
    table: Table, columns: list[int], values: np.ndarray, options: ReadOptions, may_fill: bool
) -> None:
    """Name the first fault among the `values` of these columns, if any, with the ways out."""
    bad = bad_rows(table, values)
    if not bad.any():
        return
    row, count = int(bad.argmax()), int(bad.sum())
    choices: list[tuple[str, dict[str, Any]]] = []
    if (count < len(table) or options.transpose) and not options.drop_bad_rows:
        text = "Drop the bad points" if options.transpose else f"Drop {counted(count, 'bad row')}"
        choices.append((text, {"drop_bad_rows": True}))
    may_fill = may_fill and not options.fill_missing and len(columns) > 1 and len(table) > 2
    if may_fill and blank_cells(table, columns, values).any():
        choices.append(("Fill blank cells from the nearest rows", {"fill_missing": True}))
    if row in table.ragged:
        cells = table.ragged[row]
        problem = (
            f"Row {table.line(row)}, column {cells + 1} is missing: the row is too short."
            if cells < table.width
            else f"Row {table.line(row)}, column {cells} is extra: the row is too long."
        )
    else:
        usable = np.abs(values[row]) <= LARGEST_VALUE
        column = columns[int(usable.argmin())]
        problem = _fault(table, row, column)
        spoilt = 2 * np.isnan(table.numbers[:, column]).sum() > len(table)
        if spoilt and len(columns) > 1 and not options.transpose:
            name = table.names[column]
            choices.append((f"Leave out {name}", {"ignore": (*options.ignore, name)}))
        if row == 0 and table.resolved.get("header") == "no" and table.text(0, column):
            choices.append(("It is a header", {"header": "yes"}))
    if count > 1:
        problem += f" In all, {count:,} of {len(table):,} rows have such faults."
    raise NeedsChoice(problem, choices) if choices else InputError(problem)


def _fault(table: Table, row: int, column: int) -> str:
    heading, cell = table.heading(column), table.text(row, column)
    place = f"Row {table.line(row)}, column {column + 1}"
    if heading:
        place += f" ({heading:.40})"
    if is_complex(cell):
        return str(complex_numbers(place))
    if not cell:
        return f"{place} is {'NaN' if table.lines is None else 'empty'}, where a number belongs."
    if is_missing(cell):
        return f"{place} is {cell}, where a finite number belongs."
    if not np.isnan(table.numbers[row, column]):
        return f"{place} is {cell}, and the largest size allowed is {LARGEST_VALUE:g}."
    return f"{place} holds {cell!r:.40}, which is not a number."

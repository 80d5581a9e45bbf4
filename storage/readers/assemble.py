"""From a table and the options to a cloud, with one line on how it came about."""

from typing import Any

import numpy as np

from ...engine import work
from ...engine.cloud import LARGEST_VALUE, Cloud
from ...engine.errors import InputError
from . import distances, transforms
from .cells import is_missing
from .options import COORDINATE, DEGREES, IGNORED, LABEL, RADIANS, NeedsChoice, ReadOptions
from .roles import STATED_ROLE, assign, label_values
from .table import Table, listing, slices, text_array

_MEASURED = COORDINATE, DEGREES, RADIANS


def arranged(table: Table, options: ReadOptions) -> Table:
    """The table as roles apply to it. Transposing swaps its header with its row names."""
    if not table.numbers.size:
        raise InputError("There are no points: the table is empty.")
    if not options.transpose:
        return table
    roles = assign(table, ReadOptions())
    numeric = [column for column, role in enumerate(roles) if role == COORDINATE]
    if not numeric:
        raise InputError("There is no column of numbers to transpose.")
    if not options.drop_bad_rows or any(count > table.width for count in table.ragged.values()):
        _refuse_bad_rows(table, numeric, _bad_rows(table, table.take(numeric)), options)
    names = next((words.tolist() for words in table.words.values()), [""] * len(table))
    turned = Table(table.take(numeric).T.copy(), names, how=[*table.how, "transposed"])
    turned.resolved, turned.arrays = table.resolved, table.arrays
    if any(table.heading(column) for column in numeric):
        turned.words[len(table)] = text_array(table.names[column] for column in numeric)
        turned.numbers = np.column_stack([turned.numbers, np.full(len(numeric), np.nan)])
        turned.header.append("name")
    return turned


def is_wide(rows: int, columns: int) -> bool:
    """Whether so few rows of so many columns suggest that the points are the columns."""
    return rows <= 50 and columns >= max(100, 4 * rows)


def assemble(table: Table, options: ReadOptions, name: str, reading: dict[str, Any]) -> Cloud:
    """The cloud in an `arranged` table. `reading` says where the table came from."""
    roles = assign(table, options)
    measured = [column for column, role in enumerate(roles) if role in _MEASURED]
    if not measured:
        raise InputError(
            "No column holds coordinates: all are text, labels or ignored. Name some with "
            "--coordinates."
        )
    wanted = table.resolved.get("distance_matrix", options.distance_matrix)
    values = table.take(measured)
    matrix = distances.as_matrix(values, wanted)
    labels = {
        _name(table, column) or "row name": label_values(table, column)
        for column, role in enumerate(roles)
        if role == LABEL
    }
    how = [*table.how, *_described(table, roles)]
    bad = _bad_rows(table, values if matrix is None else matrix)
    if not options.drop_bad_rows or bad.all():
        _refuse_bad_rows(table, measured, bad, options)
    if bad.any():
        how.append(f"{_counted(bad.sum(), 'bad row')} dropped")
        values = values[~bad]
        matrix = None if matrix is None else matrix[np.ix_(~bad, ~bad)]
        labels = {column: cells[~bad] for column, cells in labels.items()}
    work.progress(1)
    if matrix is None:
        names = [_name(table, c) if table.heading(c) else "" for c in measured]
        points, columns = transforms.apply(values, names, [roles[c] for c in measured], options)
        how += ["frames aligned"] * options.align + ["standardised"] * options.standardise
        size = f"{_counted(len(points), 'point')} with {_counted(points.shape[1], 'coordinate')}"
    elif options.standardise or options.align or {DEGREES, RADIANS} & set(roles):
        raise InputError("This is a distance matrix, which has no coordinates to transform.")
    else:
        points, columns, size = matrix, (), f"Distances between {_counted(len(matrix), 'point')}"
    settled = options.transpose or COORDINATE in table.roles.values()
    wide = is_wide(*points.shape) and not settled
    advice = " If the points are the columns, transpose it (--transpose)." * wide
    details = {
        "summary": f"{size}{': ' * bool(how)}{'; '.join(how)}.{advice}",
        "resolved": table.resolved | {"distance_matrix": "no" if matrix is None else "yes"},
        "suggest_transpose": wide and "transpose" not in reading["options"],
    }
    return Cloud(points, columns, labels, name, matrix is not None, reading | details)


def _name(table: Table, column: int) -> str:
    unnamed_first = column == 0 and table.header and not table.header[0]
    return "" if unnamed_first else STATED_ROLE.sub("", table.names[column])


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * bool(count != 1)}"


def _described(table: Table, roles: list[str]) -> list[str]:
    words = {LABEL: "labels", DEGREES: "in degrees", RADIANS: "in radians", IGNORED: "left out"}
    phrases = []
    for role, word in words.items():
        names = [
            table.names[column]
            for column in range(table.width)
            # A trailing separator leaves a column that is not worth a word.
            if roles[column] == role
            and (role != IGNORED or table.heading(column) or table.text(0, column))
        ]
        phrases += [f"{word}: {listing(names, 3)}"] * bool(names)
    return phrases


def _bad_rows(table: Table, values: np.ndarray) -> np.ndarray:
    bad = np.zeros(len(values), bool)
    for rows in slices(*values.shape):
        usable = np.abs(values[rows]) <= LARGEST_VALUE
        if not usable.all():
            bad[rows] = ~usable.all(axis=1)
    bad[list(table.ragged)] = True
    return bad


def _refuse_bad_rows(
    table: Table, columns: list[int], bad: np.ndarray, options: ReadOptions
) -> None:
    """Name the first fault, if there is one, and offer the ways around it."""
    if not bad.any():
        return
    row, count = int(bad.argmax()), int(bad.sum())
    choices: list[tuple[str, dict[str, Any]]] = []
    if (count < len(table) or options.transpose) and not options.drop_bad_rows:
        text = "Drop the bad points" if options.transpose else f"Drop {_counted(count, 'bad row')}"
        choices.append((text, {"drop_bad_rows": True}))
    if row in table.ragged:
        cells = table.ragged[row]
        problem = (
            f"Row {table.line(row)}, column {cells + 1} is missing: the row is too short."
            if cells < table.width
            else f"Row {table.line(row)}, column {cells} is extra: the row is too long."
        )
    else:
        usable = np.abs(table.numbers[row, columns]) <= LARGEST_VALUE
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
    place = f"Row {table.line(row)}, column {column + 1}" + f" ({heading:.40})" * bool(heading)
    if not cell:
        return f"{place} is {'NaN' if table.lines is None else 'empty'}, where a number belongs."
    if is_missing(cell):
        return f"{place} is {cell}, where a finite number belongs."
    if not np.isnan(table.numbers[row, column]):
        return f"{place} is {cell}, and the largest size allowed is {LARGEST_VALUE:g}."
    return f"{place} holds {cell!r:.40}, which is not a number."

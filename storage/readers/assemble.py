"""From a table and the options to a cloud, with one line on how it came about."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...engine import work
from ...engine.cloud import Cloud
from ...engine.errors import InputError
from ...engine.parameters import AUTO
from ...engine.words import counted
from . import distances, pairs, transforms
from .faults import (
    bad_rows,
    blank_cells,
    refuse_bad_rows,
    refuse_blank_columns,
    with_blanks_allowed,
    with_gaps_allowed,
)
from .options import (
    COORDINATE,
    DEGREES,
    IGNORED,
    LABEL,
    NO,
    RADIANS,
    ROW_NAME,
    SPARSE,
    YES,
    ReadOptions,
)
from .roles import STATED_ROLE, assign, label_values
from .table import Table, listing, text_array

#: The key of a cloud's `reading` that lists the table's rows that were left out, counted from 0.
DROPPED_ROWS = "dropped_rows"
_MEASURED = COORDINATE, DEGREES, RADIANS


def arranged(table: Table, options: ReadOptions) -> Table:
    """The table as roles apply to it. Transposing swaps its header with its row names."""
    if not table.numbers.size:
        raise InputError("There are no points: the table is empty.")
    if not options.transpose:
        return table
    if table.is_transposed:
        return replace(table, how=["transposed", *table.how])
    roles = assign(table, ReadOptions())
    numeric = [column for column, role in enumerate(roles) if role == COORDINATE]
    if not numeric:
        raise InputError("There is no column of numbers to transpose.")
    if not options.drop_bad_rows or any(count > table.width for count in table.ragged.values()):
        values = table.take(numeric)
        blank = blank_cells(table, numeric, values)
        checked = np.where(blank, 0, values) if options.fill_missing else values
        refuse_bad_rows(table, numeric, checked, options, may_fill=True)
    names = next((words.tolist() for words in table.words.values()), [""] * len(table))
    turned = Table(table.take(numeric).T.copy(), names, how=[*table.how, "transposed"])
    turned.resolved, turned.arrays, turned.form = table.resolved, table.arrays, table.form
    turned.absent = None if table.absent is None else table.absent.T
    labels = {name: values[numeric] for name, values in table.column_labels.items()}
    if any(table.heading(column) for column in numeric):
        labels["name"] = text_array(table.names[column] for column in numeric)
    turned.add_labels(labels)
    return turned


def roles_of(table: Table, options: ReadOptions) -> list[str]:
    """The role of each column. In a list of pairs, those that are used count as coordinates."""
    if columns := pairs.find_columns(table, options):
        return [COORDINATE if column in columns else IGNORED for column in range(table.width)]
    return assign(table, options)


def may_be_transposed(table: Table, options: ReadOptions, rows: int, columns: int) -> bool:
    """Whether so few rows of so many columns suggest that the points are the columns."""
    is_settled = options.transpose or COORDINATE in table.roles.values()
    return not is_settled and rows <= 50 and columns >= max(100, 4 * rows)


def assemble(table: Table, options: ReadOptions, name: str, reading: dict[str, Any]) -> Cloud:
    """The cloud in an `arranged` table. `reading` says where the table came from."""
    if listed := pairs.find_columns(table, options):
        table = pairs.as_square(table, listed, options)
        options = replace(options, coordinates=(), labels=(), ignore=())
    roles = assign(table, options)
    measured = [column for column, role in enumerate(roles) if role in _MEASURED]
    if not measured:
        raise InputError(
            "No column holds coordinates: all are text, labels or ignored. Name some with "
            "--coordinates."
        )
    if options.distance_matrix != NO:
        measured = distances.in_order_of_rows(table, measured)
    values = table.take(measured)
    matrix, conversions = distances.as_matrix(values, table, options, name)
    is_intact = matrix is None and all(
        (role == COORDINATE) == (table.roles.get(column, COORDINATE) == COORDINATE)
        for column, role in enumerate(roles)
    )
    if options.align == AUTO:
        options = replace(options, align=table.aligns and is_intact)
    labels = {
        _name(table, column) or ROW_NAME: label_values(table, column)
        for column, role in enumerate(roles)
        if role == LABEL
    }
    how = [*table.how, *_described(table, roles), *conversions]
    checked = values if matrix is None else with_gaps_allowed(table, measured, matrix, options)
    is_filling = options.fill_missing and matrix is None
    if is_filling:
        checked = with_blanks_allowed(table, measured, values, options)
    bad = bad_rows(table, checked)
    if not options.drop_bad_rows or bad.all():
        refuse_bad_rows(table, measured, checked, options, may_fill=matrix is None)
    if bad.any():
        how.append(f"{counted(bad.sum(), 'bad row')} dropped")
        values = values[~bad]
        matrix = None if matrix is None else matrix[np.ix_(~bad, ~bad)]
        labels = {column: cells[~bad] for column, cells in labels.items()}
    if is_filling and (blanks := int(np.isnan(values).sum())):
        values = _filled(table, measured, values, options)
        how.append(f"{counted(blanks, 'blank cell')} filled from the nearest rows")
    work.progress(1)
    if matrix is None:
        names = [_name(table, c) if table.heading(c) else "" for c in measured]
        points, columns = transforms.apply(values, names, [roles[c] for c in measured], options)
        steps = {"frames aligned": options.align, "standardised": options.standardise}
        how += [step for step, is_taken in steps.items() if is_taken]
        size = f"{counted(len(points), 'point')} with {counted(points.shape[1], 'coordinate')}"
    elif options.standardise or options.align or {DEGREES, RADIANS} & set(roles):
        raise InputError("This is a distance matrix, which has no coordinates to transform.")
    else:
        points, columns, size = matrix, (), f"Distances between {counted(len(matrix), 'point')}"
        matrix[np.isnan(matrix)] = np.inf
        if unjoined := int(np.isinf(matrix).sum()) // 2:
            how.append(
                f"{counted(unjoined, 'pair')} not joined (never an edge in a barcode; other "
                "analyses take the shortest path)"
            )
    summary = f"{size}: {'; '.join(how)}." if how else f"{size}."
    wide = may_be_transposed(table, options, *points.shape)
    if wide:
        summary += " If the points are the columns, transpose it (--transpose)."
    kind = NO if matrix is None else SPARSE if options.distance_matrix == SPARSE else YES
    details: dict[str, Any] = {
        "summary": summary,
        "resolved": table.resolved | {"distance_matrix": kind, "align": options.align},
        "suggest_transpose": wide and "transpose" not in reading["options"],
    }
    if bad.any():
        details[DROPPED_ROWS] = np.flatnonzero(bad).tolist()
    if is_intact:
        details |= table.about_columns
    if reading.get("path"):
        details |= table.about_file
    return Cloud(points, columns, labels, name, matrix is not None, reading | details)


def _filled(
    table: Table, columns: list[int], values: np.ndarray, options: ReadOptions
) -> np.ndarray:
    # Deferred, with numba, as few tables need it.
    from ...engine.prepare.filling import filled

    # The rows that were dropped may have held most of a column.
    refuse_blank_columns(table, columns, np.isnan(values), options)
    return filled(values)


def _name(table: Table, column: int) -> str:
    unnamed_first = column == 0 and table.header and not table.header[0]
    return "" if unnamed_first else STATED_ROLE.sub("", table.names[column])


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
        if names:
            phrases.append(f"{word}: {listing(names, 3)}")
    return phrases

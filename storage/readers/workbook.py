"""Spreadsheets. Their cells take the same way as those of a text table."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...engine import work
from ...engine.errors import InputError
from ...engine.parameters import AUTO
from . import delimited, triangles
from .cells import Exact, is_number
from .dialect import COMMENT, Row
from .layout import HEAD_ROWS, find_layout
from .options import NO, ReadOptions
from .rows import Gatherer
from .table import Table, check_size, choose, spelled

_WORKBOOK_MARKS = b"PK", b"\xd0\xcf"


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    with path.open("rb") as file:
        if not file.read(2).startswith(_WORKBOOK_MARKS):  # Instruments give text such names.
            return delimited.load(path, options, limit)
    return work.isolated(_load, path, options, limit)


def _load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            every = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            shown = [s.name for s in every if s.visible == SheetVisibleEnum.Visible]
            names = [sheet.name for sheet in every]
            wanted = [name for name in names if name == options.array] or shown
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted
            }
    except CalamineError as error:
        raise InputError(f"It is no workbook that can be read: {error}.") from None
    candidates = [name for name, sheet in sheets.items() if _holds_table(sheet)]
    name = choose(candidates, names, options.array, "sheet")
    table = _table(sheets[name], options, limit)
    table.how.insert(0, f"sheet {name}")
    table.resolved["array"] = name
    table.arrays = tuple(names if len(names) > 1 or options.array != AUTO else [name])
    return table


def _holds_table(sheet: Any) -> bool:
    """Whether several rows have numbers, which a sheet of notes lacks."""
    head = list(itertools.islice(_rows(sheet), HEAD_ROWS))
    numeric = sum(any(map(is_number, row.cells)) for row in head)
    return numeric > 1 or numeric == len(head) == 1


def _table(sheet: Any, options: ReadOptions, limit: int | None) -> Table:
    rows = _rows(sheet)
    batch = list(itertools.islice(rows, HEAD_ROWS))
    if options.distance_matrix != NO and (triangle := triangles.find(batch)):
        return triangles.parse(itertools.chain(batch, rows), batch, triangle, options)
    gatherer = Gatherer(find_layout(batch, options), options)
    while batch and not (limit and gatherer.count > limit):
        work.progress(min(1, gatherer.count / sheet.height))
        gatherer.add_rows(batch)
        batch = list(itertools.islice(rows, HEAD_ROWS))
    return gatherer.table(is_complete=not batch)


def _rows(sheet: Any) -> Iterator[Row]:
    """The rows that are neither empty nor comments, without the margin on their left."""
    if sheet.start is None:
        return
    check_size(sheet.height, sheet.width)
    for line, values in enumerate(sheet.iter_rows(preserve_errors=True), 1):
        cells = [_cell(value) for value in values[-sheet.width :]]
        if any(cells) and not (COMMENT.match(cells[0]) and not any(cells[1:])):
            yield Row(line, cells)


def _cell(value: Any) -> str:
    if type(value) in (float, int):
        return Exact(spelled(float(value)))
    return str(getattr(value, "value", value)).strip()  # An error such as #N/A has a `value`.

"""The role of each column: as the user says, else as the format does, else as it looks."""

import glob
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

import numpy as np

from ...engine.errors import InputError
from ...engine.prepare.column_names import is_label_name
from ...engine.prepare.column_values import as_label, is_whole
from . import distances
from .cells import is_missing, is_near_number, is_word
from .options import COORDINATE, IGNORED, LABEL, ROLES, NeedsChoice, ReadOptions
from .table import Table, listing, text_array

#: A heading can state its column's role, which is how exported rows are read back as they were.
STATED_ROLE = re.compile(rf" \(({COORDINATE}|{LABEL})\)$")
_INDEX_NAME = re.compile(
    r"#|unnamed: \d+(\.\d+)?|_*(index|idx|level_0)(_level_\d+)?_*|row[ ._]?(names?|no|number|id)?",
    re.I,
)
_AXIS_NAME = re.compile(r"[a-hp-z][_ ]?\d+|[xyzuvwabc]|\d+|(dim|pc|coord|feature)[_ ]?\d+", re.I)


def heading_for(name: str, values: np.ndarray, label: bool) -> str:
    """The heading under which a column is read back in its role: its name, if that is enough."""
    if label:
        numbered = values.dtype.kind in "iu" and is_label_name(name)
        wordy = values.dtype.kind in "UO" and all(
            is_word(cell) and not is_near_number(cell) for cell in map(str, values[:100])
        )
        evident = numbered or wordy
    else:
        evident = not is_label_name(name) and not _INDEX_NAME.fullmatch(name)
    return name if evident and is_word(name) else f"{name} ({LABEL if label else COORDINATE})"


def assign(table: Table, options: ReadOptions) -> list[str]:
    given = {
        column: role
        for role, option in ROLES.items()
        for column in columns_named(table, getattr(options, option), option)
    }
    roles = [given.get(c) or _apparent(table, c) for c in range(table.width)]
    if options.coordinates:
        return [IGNORED if r == COORDINATE and c not in given else r for c, r in enumerate(roles)]
    numeric = [column for column, role in enumerate(roles) if role == COORDINATE]
    if len(numeric) > 1 and numeric[0] not in given:
        roles[numeric[0]] = _role_of_first(table, numeric)
    return roles


def label_values(table: Table, column: int) -> np.ndarray:
    """Text, integers or fractions, whichever holds every cell."""
    values = table.numbers[:, column]
    if column in table.words:
        return table.words[column]
    if table.odd.get(column) and not all(map(is_missing, table.odd[column].values())):
        return text_array(table.text(row, column) for row in range(len(table)))
    return as_label(values)


def columns_named(table: Table, references: Iterable[str], option: str) -> list[int]:
    try:
        return matching_columns(table.names, references) if references else []
    except InputError as error:
        raise InputError(f"{option}: {error}") from error


def matching_columns(names: Sequence[str], references: Iterable[str]) -> list[int]:
    """A reference is a name, a number from 1, a range (2-5 or first:last), or a pattern with *."""
    by_name = {name: column for column, name in enumerate(names)}
    found: list[int] = []
    for reference in references:
        columns = _referred_to(reference, names, by_name)
        if not columns:
            raise InputError(
                f"there is no column {reference!r}. Give a number from 1 to {len(names)}, a range "
                f"such as 2-5, a pattern such as gene*, or one of {listing(names)}."
            )
        found += columns
    return found


def _referred_to(reference: str, names: Sequence[str], by_name: dict[str, int]) -> Sequence[int]:
    if reference in by_name:
        return [by_name[reference]]
    if span := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", reference, re.ASCII):
        first, last = int(span[1]), int(span[2] or span[1])
        return range(first - 1, last) if first >= 1 and last <= len(names) else ()
    start, _, end = (part.strip() for part in reference.partition(":"))
    if ":" in reference and start in by_name and end in by_name:
        return range(by_name[start], by_name[end] + 1)
    # Brackets and question marks are common in names, so only * is special.
    pattern = "*".join(map(glob.escape, reference.split("*")))
    return [column for column, name in enumerate(names) if fnmatchcase(name, pattern)]


def _apparent(table: Table, column: int) -> str:
    name, values = table.heading(column), table.numbers[:, column]
    if column in table.roles:
        return table.roles[column]
    if stated := STATED_ROLE.search(name):
        return stated[1]
    if column in table.words:
        first = table.words[column][:100].tolist()
        quantities = 2 * sum(map(is_near_number, first)) > len(first)
        return COORDINATE if quantities and not is_label_name(name) else LABEL
    if np.isnan(values[0]) or column in table.odd:
        words = [cell for cell in table.odd.get(column, {}).values() if not is_missing(cell)]
        numbers = np.count_nonzero(~np.isnan(values))
        if not numbers and column not in table.odd and table.lines is not None:
            return IGNORED
        if len(words) - sum(map(is_near_number, words)) > numbers:
            return LABEL
    if name and is_label_name(name) and is_whole(values):
        return LABEL
    return IGNORED if _INDEX_NAME.fullmatch(name) and is_whole(values) else COORDINATE


def _role_of_first(table: Table, numeric: list[int]) -> str:
    """The role of the first column of numbers, which may merely count the rows."""
    column, name = numeric[0], table.heading(numeric[0])
    if column not in table.whole or column in table.roles or STATED_ROLE.search(name):
        return COORDINATE
    if name == "X" and table.heading(numeric[1]).lower() in ("x", "x1", "x.1", "v1"):
        name = ""  # R's name for row numbers that it has read back in.
    if _AXIS_NAME.fullmatch(name) or not counts_rows(table.numbers[:, column]):
        return COORDINATE
    if name:
        return LABEL
    if distances.may_be_matrix(table.take(numeric)):
        return COORDINATE
    if table.header or not table.whole.issuperset(numeric):
        return IGNORED
    if len(table) < 5:
        return COORDINATE
    if len(numeric) > 3:
        return IGNORED
    raise NeedsChoice(
        f"Column {column + 1} counts the rows, and may be their numbers or a coordinate.",
        [
            ("It numbers the rows", {"ignore": (table.names[column],)}),
            ("It is a coordinate", {"coordinates": tuple(table.names[c] for c in numeric)}),
        ],
    )


def counts_rows(values: np.ndarray) -> bool:
    """Whether the values rise from 0 or 1, by 1 but for the gaps that deleted rows leave."""
    values = values[np.isfinite(values)]
    steps = np.diff(values)
    return len(values) > 2 and values[0] in (0, 1) and steps.min() > 0 and (steps == 1).mean() > 0.8

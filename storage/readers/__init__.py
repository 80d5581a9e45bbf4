"""Reading the files that people have. docs/input.md describes the formats and the options."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...engine import work
from ...engine.cloud import Cloud
from ...engine.errors import InputError
from ...engine.parameters import validate
from ...engine.results import plain
from ..signature import AnyPath
from . import delimited, distances
from .assemble import arranged, assemble, is_wide
from .formats import SUFFIXES, load, stem
from .lines import text_blocks
from .options import COORDINATE, ROLES, NeedsChoice, ReadOptions
from .roles import assign
from .table import Table

__all__ = [
    "ROLES",
    "SUFFIXES",
    "NeedsChoice",
    "Preview",
    "ReadOptions",
    "preview",
    "read",
    "read_text",
]

PREVIEW_ROWS = 50
_CHECKED_ROWS = 200
_MOST_QUESTIONS = 5
Loader = Callable[[ReadOptions, int | None], Table]


def read(path: AnyPath, **options: Any) -> Cloud:
    """The points in a data file. `ReadOptions` declares the options."""
    file = Path(path)
    with _naming(file.name):
        return _cloud(partial(load, file), options, stem(file), str(file.absolute()))


def read_text(text: str, **options: Any) -> Cloud:
    """The points in a pasted table."""
    with _naming("the pasted text"):
        return _cloud(partial(_parse, text), options, "pasted", None)


@dataclass(frozen=True)
class Preview:
    """The start of a table, as the given options read it.

    `array` is the one shown of the `arrays` or sheets. `columns` has names that the role options
    take, `roles` a key of `ROLES` for each, and `rows` the first cells as text. `options` has every
    option, with the automatic ones resolved. `problem` says why these rows cannot be read, and
    `choices` are as in `NeedsChoice`; where the file is ambiguous, the first choice is on show.
    """

    arrays: tuple[str, ...] = ()
    array: str | None = None
    columns: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    suggest_transpose: bool = False
    problem: str = ""
    choices: list[tuple[str, dict[str, Any]]] = field(default_factory=list)

    def role_options(self, roles: list[str]) -> dict[str, tuple[str, ...]]:
        """The options that give the columns these roles."""
        pairs = list(zip(self.columns, roles, strict=True))
        return {option: tuple(c for c, r in pairs if r == role) for role, option in ROLES.items()}


def preview(path: AnyPath | None = None, text: str | None = None, **options: Any) -> Preview:
    """What the import dialog shows for a file or for pasted `text`. It never raises InputError."""
    loader: Loader = partial(_parse, text or "") if path is None else partial(load, Path(path))
    shown, errors = Preview(options=options), list[InputError]()
    for _ in range(_MOST_QUESTIONS):
        try:
            with np.errstate(all="ignore"):
                settings = validate(ReadOptions, options, "Reading")
                table = loader(settings, None if settings.transpose else _CHECKED_ROWS)
                shown = _shown(table, settings, [COORDINATE] * table.width)
                table = arranged(table, settings)
                shown = _shown(table, settings, assign(table, settings))
                # The first rows of a large distance matrix are not square, so they prove nothing.
                if len(table) < _CHECKED_ROWS or shown.options["distance_matrix"] == "no":
                    assemble(table, settings, "", {"options": options})
            break
        except InputError as error:
            errors.append(error)
            if not isinstance(error, NeedsChoice) or shown.columns:
                break
            options = options | error.choices[0][1]
    if not errors:
        return shown
    first = errors[0]
    problem, choices = getattr(first, "problem", str(first)), getattr(first, "choices", [])
    return replace(shown, problem=problem, choices=choices)


def _shown(table: Table, options: ReadOptions, roles: list[str]) -> Preview:
    numeric = [column for column, role in enumerate(roles) if role == COORDINATE]
    corner = table.take(numeric if len(table) < _CHECKED_ROWS else numeric[: len(table)])
    wanted = options.distance_matrix
    matrix = wanted == "yes" or (wanted != "no" and distances.looks_like_matrix(corner))
    rows = range(min(PREVIEW_ROWS, len(table)))
    return Preview(
        arrays=table.arrays,
        array=table.resolved.get("array"),
        columns=tuple(table.names),
        roles=tuple(roles),
        rows=tuple(tuple(table.text(r, c) for c in range(table.width)) for r in rows),
        options=asdict(options) | table.resolved | {"distance_matrix": "yes" if matrix else "no"},
        suggest_transpose=is_wide(len(table), len(numeric)) and not (options.transpose or matrix),
    )


def _parse(text: str, options: ReadOptions, limit: int | None) -> Table:
    return delimited.parse(text_blocks(text), options, limit)


def _cloud(loader: Loader, given: dict[str, Any], name: str, path: str | None) -> Cloud:
    options = validate(ReadOptions, given, "Reading")
    recorded = {key: getattr(options, key) for key, value in given.items() if value is not None}
    # Infinite and missing cells are reported by row and column, not by numpy.
    with np.errstate(all="ignore"):
        with work.stage(0, 0.9, f"Reading {name}"):
            table = loader(options, None)
        with work.stage(0.9, 1, f"Reading {name}"):
            reading = {"path": path, "options": plain(recorded)}
            return assemble(arranged(table, options), options, name, reading)


@contextmanager
def _naming(source: str) -> Iterator[None]:
    try:
        yield
    except NeedsChoice as error:
        raise NeedsChoice(f"Cannot read {source}. {error.problem}", error.choices) from None
    except InputError as error:
        raise InputError(f"Cannot read {source}. {error}") from error

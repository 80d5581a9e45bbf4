"""What every format is read into, before its columns are given their roles."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import numpy as np

from ...engine import cloud, work
from ...engine.errors import InputError
from ...engine.parameters import AUTO
from ...engine.threads import cached_property
from .options import LABEL, NeedsChoice

# Text is kept at a fixed width, unless one long cell would make every cell long.
_WIDEST_FIXED_TEXT = 64
_VALUES_AT_ONCE = 1 << 16
#: That of scikit-learn's digits. Smaller blocks are likelier matrices, or atoms by x, y and z.
_SMALLEST_PICTURE_SIDE = 8


class Form(Enum):
    """How the file lays out its values. All but a `TABLE` hold distances or similarities."""

    TABLE = auto()
    PAIRS = auto()
    TRIANGLE = auto()
    #: A triangle with no diagonal to tell distances from similarities.
    BARE_TRIANGLE = auto()


@dataclass(eq=False)
class Table:
    """Cells by row and column, with NaN in `numbers` for each that is no number.

    `words` holds the text columns, `odd` the stray text in others by column and row, and `ragged`
    the length of each row that has too few or too many cells. `lines` gives each row's number in
    the file. `whole` lists the columns spelled as integers, and `roles` those that the format
    fixes. `how` has phrases for the summary, and `resolved` the options that were found.

    `absent` marks the entries that a square sparse matrix does not store. `column_labels` have a
    value for each column, and label the points once the table is transposed.

    `aligns` says that the rows are frames which tumble, and `is_transposed` that the reader has
    seen to that option. The cloud's `reading` gets `about_columns` if no coordinate is left out or
    added, and `about_file` if there is a file to go back to.
    """

    numbers: np.ndarray
    header: list[str] = field(default_factory=list)
    words: dict[int, np.ndarray] = field(default_factory=dict)
    odd: dict[int, dict[int, str]] = field(default_factory=dict)
    ragged: dict[int, int] = field(default_factory=dict)
    lines: np.ndarray | None = None
    whole: set[int] = field(default_factory=set)
    roles: dict[int, str] = field(default_factory=dict)
    how: list[str] = field(default_factory=list)
    resolved: dict[str, Any] = field(default_factory=dict)
    arrays: tuple[str, ...] = ()
    form: Form = Form.TABLE
    absent: np.ndarray | None = None
    column_labels: dict[str, np.ndarray] = field(default_factory=dict)
    aligns: bool = False
    is_transposed: bool = False
    about_columns: dict[str, Any] = field(default_factory=dict)
    about_file: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def width(self) -> int:
        return self.numbers.shape[1]

    def heading(self, column: int) -> str:
        return self.header[column] if column < len(self.header) else ""

    @cached_property
    def names(self) -> list[str]:
        """A name for each column, no two alike."""
        return told_apart([self.heading(c) or f"column {c + 1}" for c in range(self.width)])

    def line(self, row: int) -> int:
        return row + 1 if self.lines is None else int(self.lines[row])

    def text(self, row: int, column: int) -> str:
        if column in self.words:
            return str(self.words[column][row])
        value = float(self.numbers[row, column])
        return self.odd.get(column, {}).get(row, "" if math.isnan(value) else spelled(value))

    def take(self, columns: Sequence[int]) -> np.ndarray:
        """The numbers in these columns, which are in order."""
        return self.numbers if len(columns) == self.width else self.numbers.take(columns, axis=1)

    def add_labels(self, labels: Mapping[str, np.ndarray]) -> None:
        if not labels:
            return
        extra, width = from_columns({n: v[: len(self)] for n, v in labels.items()}), self.width
        self.header = [self.heading(column) for column in range(width)] + extra.header
        self.numbers = np.hstack([self.numbers, extra.numbers])
        self.words |= {width + column: words for column, words in extra.words.items()}
        self.roles |= dict.fromkeys(range(width, self.width), LABEL)


def told_apart(names: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """With its column's number added to each name that recurs, or is `taken`."""
    counts = Counter([*names, *taken])
    return [n if counts[n] == 1 else f"{n} [{number}]" for number, n in enumerate(names, 1)]


def spelled(value: float) -> str:
    return repr(value).removesuffix(".0")


def text_array(texts: Iterable[Any]) -> np.ndarray:
    cells = [
        text.decode(errors="replace") if isinstance(text, bytes) else str(text) for text in texts
    ]
    width = max(map(len, cells), default=1)
    array = np.empty(len(cells), f"U{width}" if width <= _WIDEST_FIXED_TEXT else object)
    for rows in slices(len(cells), 16):
        array[rows] = cells[rows]
    return array


def slices(rows: int, width: float) -> list[slice]:
    """Runs of rows that are each quick to handle."""
    step = max(1, int(_VALUES_AT_ONCE / (width or 1)))
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def check_size(*shape: int) -> None:
    if (count := math.prod(map(int, shape))) > cloud.MAX_VALUES:
        raise InputError(
            f"The table has {count:,} values or more; the limit is {cloud.MAX_VALUES:,}. "
            "Save a subsample, or fewer columns."
        )


def check_promise(promised: int, held: int, unit: str) -> None:
    if promised > held:
        raise InputError(
            f"The header promises {promised:,} {unit}, but the file has room for only {held:,}: "
            "it is damaged or was cut short."
        )


def complex_numbers(where: str) -> InputError:
    return InputError(
        f"{where} holds complex numbers, and coordinates must be real numbers. Save the real and "
        "imaginary parts as columns of their own."
    )


def choose(candidates: Sequence[str], every: Sequence[str], wanted: str, noun: str) -> str:
    """The array or sheet that the user `wanted`, or else the only one of the `candidates`."""
    if wanted != AUTO:
        found = [name for name in (wanted, wanted.strip("/")) if name in every]
        if not found:
            raise InputError(f"There is no {noun} {wanted!r}; there is {listing(every) or 'none'}.")
        return found[0]
    if not candidates:
        raise InputError(f"There is no {noun} of numbers in the file.")
    if len(candidates) > 1:
        raise NeedsChoice(
            f"Several {noun}s could be the points: {listing(candidates)}.",
            [(f"Use {name}", {"array": name}) for name in candidates],
        )
    return candidates[0]


def listing(names: Sequence[str], most: int = 8) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def in_memory(array: Any, count: int, dtype: np.dtype) -> np.ndarray:
    """The first `count` rows of an array, which may be on disk."""
    if isinstance(array, np.ndarray):
        return np.ascontiguousarray(array[:count], dtype)
    values = np.empty((count, *array.shape[1:]), dtype)
    # Long runs, since a compressed chunk is unpacked again for each run that meets it.
    for rows in slices(count, values[:1].size / 32):
        work.progress(rows.start / count)
        values[rows] = array[rows]
    return values


def dense(array: Any) -> Any:
    """A sparse matrix as an array, and anything else as it is."""
    if not hasattr(array, "toarray"):
        return array
    check_size(*array.shape)
    if hasattr(array, "check_format"):
        array.check_format()  # scipy follows a damaged index out of its memory.
    return array.toarray()


def from_array(array: Any, limit: int | None) -> Table:
    """A table from named columns, a sparse matrix, or an array in memory or on disk."""
    if isinstance(array, Mapping):
        return from_columns({name: values[:limit] for name, values in array.items()})
    shape = array.shape
    if hasattr(array, "toarray"):
        table = from_array(dense(array), limit)
        if shape == (len(table), len(table)):
            stored = array.tocoo()
            table.absent = np.ones(shape, bool)
            table.absent[stored.row, stored.col] = False
        return table
    if not shape:
        raise InputError("The array is a single value, not a table of points.")
    check_size(*shape)
    count = min(shape[0], limit or shape[0])
    if array.dtype.names:
        check_size(*shape, sum(math.prod(array.dtype[n].shape) for n in array.dtype.names))
        records = array[:count].reshape(-1)
        return from_columns({name: records[name] for name in array.dtype.names})
    if array.dtype.shape:  # HDF5 can make each row a single element.
        return from_array(array[:count], limit)
    if array.dtype.kind == "c":
        raise complex_numbers("The array")
    if array.dtype.kind not in "fiub":
        held = "text" if array.dtype.kind in "USO" else array.dtype
        raise InputError(f"Coordinates must be real numbers, and the array holds {held}.")
    numbers = in_memory(array, count, np.dtype(float)).reshape(count, math.prod(shape[1:]))
    flattened = [f"each {' × '.join(map(str, shape[1:]))} block a point"] if len(shape) > 2 else []
    table = Table(numbers, how=flattened)
    is_picture = len(shape) == 3 or (len(shape) == 4 and shape[3] == 3)
    if is_picture and min(shape[1:3]) >= _SMALLEST_PICTURE_SIDE:
        table.about_columns[cloud.PICTURE_SHAPE] = list(map(int, shape[1:]))
    return table


def from_columns(columns: Mapping[str, np.ndarray]) -> Table:
    """A table from named columns of equal length. A column of vectors gives several."""
    flat = [part for name, values in columns.items() for part in _flattened(name, values)]
    shape = len(flat[0][1]) if flat else 0, len(flat)
    check_size(*shape)
    table = Table(np.full(shape, np.nan), [name for name, _ in flat])
    for column, (_, values) in enumerate(flat):
        work.progress(column / len(flat))
        if values.dtype.kind in "fiu":
            table.numbers[:, column] = values
        else:
            table.words[column] = text_array(values)
        if values.dtype.kind in "iu":
            table.whole.add(column)
    return table


def _flattened(name: str, values: np.ndarray) -> list[tuple[str, np.ndarray]]:
    if fields := values.dtype.names:
        return [part for field in fields for part in _flattened(f"{name}.{field}", values[field])]
    if values.dtype.kind == "c":
        raise complex_numbers(name)
    parts = values.reshape(len(values), math.prod(values.shape[1:])).T
    return [(f"{name}{i}" if len(parts) > 1 else name, part) for i, part in enumerate(parts, 1)]

"""Octave's own formats: text, which `save` writes by default, `-binary` and `-hdf5`."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np

from ...engine import work
from ...engine.errors import InputError
from .arrays import Entry, Unread, Value, cell_array, held, pick, text_rows
from .delimited import parse_counted
from .lines import file_blocks, numbered_lines
from .options import ReadOptions
from .table import Table, check_promise, check_size

_KEYWORD = re.compile(r"[#%] (\w+): ?(.*)")
_NUMERIC = re.compile(r"(float |sparse |null_)?(complex |bool |u?int\d+ )?(matrix|scalar)|bool")
# The types in which a binary file may store floating-point numbers, by their code.
_STORED_TYPES = ("u1", "u2", "u4", "i1", "i2", "i4", "f4", "f8", "u8", "i8")


def load_text(path: Path, options: ReadOptions, limit: int | None) -> Table:
    return pick(dict(_Text(numbered_lines(file_blocks(path))).variables()), options, limit)


def load_binary(path: Path, options: ReadOptions, limit: int | None) -> Table:
    with path.open("rb") as file:
        return pick(dict(_Binary(file, path.stat().st_size).variables()), options, limit)


def from_hdf5(group: Any) -> dict[str, Value]:
    """The variables in a group. Each is a group with a `type` and a `value`."""
    from .datasets import children

    return {name: _hdf5_value(item) for name, item in children(group) if name != "dims"}


def _hdf5_value(variable: Any) -> Value:
    from .datasets import sparse_entry, turned_entry, whole

    kind, value = variable["type"][()].decode(), variable["value"]
    if "OCTAVE_EMPTY_MATRIX" in variable.attrs:
        return None
    if kind.endswith("struct"):
        return from_hdf5(value)
    if kind == "cell":
        cells = from_hdf5(value)  # They are named _0, _1 and so on, padded to one length.
        shape = whole(value["dims"]).tolist()[::-1]
        return cell_array([cells[name] for name in sorted(cells)], shape)
    if kind.endswith("string"):
        return _characters(whole(value).T)
    if kind.endswith("range"):
        return _range(*value[()].tolist()[:3])
    if kind.startswith("sparse"):
        shape = value["nr"][()], value["nc"][()]
        return sparse_entry(shape, "csc", [value[part] for part in ("data", "ridx", "cidx")])
    return turned_entry(value, "bool" not in kind) if _NUMERIC.fullmatch(kind) else None


def _range(base: float, limit: float, step: float) -> Entry:
    count = max(0, math.floor((limit - base) / step + 1e-10) + 1) if step else 0
    return Entry((1, count), True, lambda: base + step * np.arange(count))


def _characters(codes: np.ndarray) -> Value:
    return text_rows([row.astype("u1").tobytes().decode(errors="replace") for row in codes])


def _numbers(kind: str, values: Any) -> Entry:
    return held(values)._replace(numeric="bool" not in kind)


def _sparse(kind: str, shape: list[int], rows: Any, columns: Any, values: Any) -> Entry:
    from scipy.sparse import coo_array

    return _numbers(kind, coo_array((values, (rows.astype(int), columns.astype(int))), shape))


class _Text:
    """A variable is a name, a type and other keywords, each in a comment, and then its values."""

    def __init__(self, lines: Iterator[tuple[int, str]]) -> None:
        self._lines = lines
        self._next = next(lines, None)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[int, str]:
        if self._next is None:
            raise StopIteration
        line, self._next = self._next, next(self._lines, None)
        return line

    def variables(self) -> Iterator[tuple[str, Value]]:
        while self._skip_to("name"):
            yield self._variable()

    def _line(self) -> str:
        if self._next is None:
            raise EOFError("it ends inside a variable")
        return next(self)[1]

    def _peek(self) -> tuple[str, str]:
        found = _KEYWORD.match(self._next[1]) if self._next else None
        return (found[1], found[2].strip()) if found else ("", "")

    def _skip_to(self, *keywords: str) -> bool:
        while self._next and self._peek()[0] not in keywords:
            next(self)
        return self._next is not None

    def _take(self, keyword: str) -> str:
        self._skip_to(keyword)
        _, text = self._peek()
        self._line()
        return text

    def _variable(self) -> tuple[str, Value]:
        name = self._take("name")
        return name, self._value(self._take("type").removeprefix("global "))

    def _shape(self) -> list[int]:
        if self._peek()[0] == "ndims":
            self._line()
            return list(map(int, self._line().split()))
        if self._peek()[0] == "rows":
            return [int(self._take("rows")), int(self._take("columns"))]
        return [1, 1]

    def _rows(self, count: int, width: int) -> np.ndarray:
        if not count * width:
            return np.empty((count, width))
        if count == width == 1:  # Cells hold many of these.
            return np.array([[float(self._line().replace("NA", "nan"))]])
        return parse_counted(self, count, width, "rows", None).numbers

    def _value(self, kind: str) -> Value:
        if kind.endswith("string") and self._peek()[0] == "elements":
            return text_rows([self._string() for _ in range(int(self._take("elements")))])
        if kind.endswith("range"):
            self._line()
            return _range(*map(float, self._line().split()[:3]))
        stored = int(self._take("nnz")) if kind.startswith("sparse") else 0
        down_columns = self._peek()[0] == "ndims"
        shape = self._shape()
        size = math.prod(shape)
        if kind == "cell":
            return cell_array([self._variable()[1] for _ in range(size)], shape)
        if kind.endswith("struct"):
            return dict(self._variable() for _ in range(int(self._take("length"))))
        if not _NUMERIC.fullmatch(kind):
            self._skip_object()
            return Unread(f"an Octave {kind}") if kind == "class" else None
        if "complex" in kind:  # Its values are never needed: it can only be refused.
            return Entry(tuple(shape), True, lambda: np.broadcast_to(np.complex128(0), shape))
        if kind.startswith("sparse"):
            rows, columns, values = self._rows(stored, 3).T
            return _sparse(kind, shape, rows - 1, columns - 1, values)
        if down_columns:
            return _numbers(kind, self._rows(size, 1).reshape(shape, order="F"))
        return _numbers(kind, self._rows(*shape))

    def _string(self) -> str:
        length = int(self._take("length"))
        text = self._line()
        while len(text.encode()) < length:
            text += "\n" + self._line()
        return text

    def _skip_object(self) -> None:
        """An object or a function may have variables of its own, after their number."""
        self._skip_to("name", "length")
        if self._peek()[0] == "length":
            for _ in range(int(self._take("length"))):
                self._variable()


class _Binary:
    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file, self._size = file, size
        self._order = "<" if file.read(11)[9:10] == b"L" else ">"

    def variables(self) -> Iterator[tuple[str, Value]]:
        while self._file.tell() < self._size:
            yield self._variable()

    def _read(self, code: str, count: int) -> np.ndarray:
        kind = np.dtype(self._order + code)
        check_size(count)
        check_promise(count * kind.itemsize, self._size - self._file.tell(), "bytes")
        return np.frombuffer(self._file.read(max(0, count) * kind.itemsize), kind, count)

    def _count(self) -> int:
        return int(self._read("i4", 1)[0])

    def _text(self) -> str:
        return self._read("u1", self._count()).tobytes().decode(errors="replace")

    def _shape(self) -> list[int]:
        return self._read("i4", abs(self._count())).tolist()  # Their number is stored negated.

    def _elements(self, kind: str, count: int) -> np.ndarray:
        if integers := re.match(r"u?int\d+", kind):
            return self._read(np.dtype(integers[0]).str[1:], count)
        if "bool" in kind or kind.endswith("string"):
            return self._read("u1", count)
        code = _STORED_TYPES[self._read("u1", 1)[0]]
        if "complex" in kind:
            return self._read(code, 2 * count).astype(float).view(complex)
        return self._read(code, count)

    def _variable(self) -> tuple[str, Value]:
        work.progress(self._file.tell() / self._size)
        name, _description = self._text(), self._text()
        _is_global, _type_code = self._read("u1", 2)
        return name, self._value(name, self._text())

    def _value(self, name: str, kind: str) -> Value:
        if kind == "cell":
            shape = self._shape()
            return cell_array([self._variable()[1] for _ in range(math.prod(shape))], shape)
        if kind.endswith("struct"):
            if kind == "struct":
                self._shape()
            return dict(self._variable() for _ in range(self._count()))
        if kind.endswith("range"):
            return _range(*self._elements(kind, 3).tolist())
        if kind.endswith(("scalar", "bool")):
            return _numbers(kind, self._elements(kind, 1))
        if kind.startswith("sparse"):
            shape, stored = self._shape(), self._count()
            pointers, rows = self._read("i4", shape[1] + 1), self._read("i4", stored)
            columns = np.searchsorted(pointers, np.arange(stored), "right") - 1
            return _sparse(kind, shape, rows, columns, self._elements(kind, stored))
        if kind.endswith("string") or _NUMERIC.fullmatch(kind):
            shape = self._shape()
            values = self._elements(kind, math.prod(shape)).reshape(shape, order="F")
            return _characters(values) if kind.endswith("string") else _numbers(kind, values)
        self._skip(name, kind)
        return None

    def _skip(self, name: str, kind: str) -> None:
        """Pass over a value that holds no points. Nothing gives its length, so it is parsed."""
        if kind.endswith("diagonal matrix"):
            self._elements(kind, min(self._count(), self._count()))
        elif kind == "permutation matrix":
            self._read("u1", 1 + 8 * self._count())
        elif kind == "function handle":
            if (head := self._text()).startswith("@<anonymous>"):
                self._text()
                for _ in range(int(head.removeprefix("@<anonymous>") or 0)):
                    self._variable()
        else:
            raise InputError(
                f"{name} is an Octave {kind:.40}, which Variscope does not read. Save the file "
                "without it, or with save -v7."
            )

"""Weka's ARFF, dense or sparse. Nominal, string and date attributes are labels."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...engine.errors import InputError
from .cells import is_integer
from .delimited import VALUES_IN_A_BATCH, add_sound
from .dialect import Dialect, Row
from .layout import Layout
from .lines import Block, file_blocks, numbered_lines
from .options import LABEL, ReadOptions
from .rows import Gatherer
from .table import Table

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.I)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_CELL = re.compile(rf"(?:^|,)((?:\s*(?:\d+\s+)?(?:{_QUOTED}))?[^,]*)")
_WORD = re.compile(rf"{_QUOTED}|\S+")
_WEIGHT = re.compile(r",\s*\{[^{},]*\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class _Attribute(NamedTuple):
    """`omitted` is its value where a sparse row leaves it out."""

    name: str
    is_label: bool = False
    is_text: bool = False
    omitted: str = "0"


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    lines = _content(path)
    attributes = _attributes(lines)
    width = len(attributes)
    text = {column for column, attribute in enumerate(attributes) if attribute.is_text}
    layout = Layout(width, width, header=[attribute.name for attribute in attributes], text=text)
    gatherer = Gatherer(layout, ReadOptions(decimal="point"))
    size = 1 + VALUES_IN_A_BATCH // width
    while not (limit and gatherer.count > limit) and (batch := list(itertools.islice(lines, size))):
        block = Block(batch[0][0], "\n".join(row for _, row in batch))
        is_plain = batch[-1][0] - block.start < len(batch) and not re.search("['\"{?]", block.text)
        if not (is_plain and add_sound(block, Dialect(","), gatherer)):
            gatherer.add_rows([Row(line, _cells(line, row, attributes)) for line, row in batch])
    if not gatherer.count:
        raise InputError("There are no rows below @data.")
    roles = {column: LABEL for column, attribute in enumerate(attributes) if attribute.is_label}
    return replace(gatherer.table(), roles=roles, how=["ARFF"], resolved={})


def _content(path: Path) -> Iterator[tuple[int, str]]:
    for line, text in numbered_lines(file_blocks(path)):
        if "%" in text and (found := _BEFORE_COMMENT.match(text)):
            text = found[0]
        if text := text.strip():
            yield line, text


def _attributes(lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for line, text in lines:
        if text.lower().startswith("@data") and attributes:
            return attributes
        if found := _ATTRIBUTE.fullmatch(text):
            kind = found[2]
            while kind.startswith("{") and "}" not in kind:
                kind += next(lines, (0, "}"))[1]
            attributes.append(_attribute(_unquoted(found[1]), kind))
        elif not text.lower().startswith(("@relation", "@inputs", "@output")):
            raise InputError(f"Row {line} does not belong in an ARFF header: {text!r:.60}.")
    raise InputError("The ARFF header has no @data line: the file is damaged or was cut short.")


def _attribute(name: str, kind: str) -> _Attribute:
    if kind.startswith("{"):
        values = list(map(_unquoted, _CELL.findall(kind.strip("{} "))))
        are_numbers = all(is_integer(v) and not re.match(r"0\d", v) for v in values)
        return _Attribute(name, is_label=True, is_text=not are_numbers, omitted=values[0])
    if kind.lower().startswith(("numeric", "real", "integer")):
        return _Attribute(name)
    if kind.lower().startswith(("string", "date")):
        return _Attribute(name, is_label=True, is_text=True, omitted="")
    raise InputError(f"The ARFF attribute {name} is {kind:.40}, which Variscope does not read.")


def _cells(line: int, text: str, attributes: list[_Attribute]) -> list[str]:
    text = _WEIGHT.sub("", text)
    if not text.startswith("{"):
        cells = _CELL.findall(text)
        if len(cells) < len(attributes) and len(cells) == 1:
            cells = _WORD.findall(text)
        return list(map(_unquoted, cells))
    cells = [attribute.omitted for attribute in attributes]
    for item in filter(str.strip, _CELL.findall(text[1:].removesuffix("}"))):
        found = re.fullmatch(r"\s*([0-9]{1,9})\s+(.*)", item)
        if not found or int(found[1]) >= len(cells):
            raise InputError(f"Row {line} holds {item!r:.40} where a column and its value belong.")
        cells[int(found[1])] = _unquoted(found[2])
    return cells


def _unquoted(cell: str) -> str:
    """The cell's text, which is empty if its value is missing."""
    cell = cell.strip()
    if re.fullmatch(_QUOTED, cell):
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell[1:-1])
    return "" if cell == "?" else cell

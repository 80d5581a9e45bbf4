"""Delimited text. numpy parses each block that is sound; the others are read cell by cell."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...engine.errors import InputError
from . import triangles
from .cells import COMPLEX, MINUS_SIGNS, is_word
from .dialect import COMMENT, TRAILING_COMMENT, UNSEPARATED, Dialect, Row, sniff
from .layout import HEAD_ROWS, Layout, find_layout
from .lines import Block, file_blocks
from .options import NO, SEPARATORS, ReadOptions
from .rows import Gatherer
from .table import Table, check_promise, check_size, complex_numbers

_FEWEST_HEAD_LINES = 12
_MOST_HEAD_BLOCKS = 64
VALUES_IN_A_BATCH = 20_000
_SEPARATOR_NAMES = {mark: name for name, mark in SEPARATORS.items()}
_COMMENT_LINE = re.compile("^" + COMMENT.pattern, re.M)
_COMMENT_AT_END = re.compile(TRAILING_COMMENT.pattern.replace(r"\t]", r"\t\n]"), re.M)


def load(path: Path, options: ReadOptions, limit: int | None) -> Table:
    return parse(file_blocks(path), options, limit)


def parse(blocks: Iterator[Block], options: ReadOptions, limit: int | None) -> Table:
    head, lines = _head(blocks)
    _refuse_complex(lines)
    dialect = sniff(lines, options)
    rows = list(itertools.islice((row for block in head for row in dialect.rows(block)), HEAD_ROWS))
    if options.distance_matrix != NO and (triangle := triangles.find(rows)):
        every_row = (row for block in itertools.chain(head, blocks) for row in dialect.rows(block))
        return triangles.parse(every_row, rows, triangle, options)
    layout = find_layout(rows, options, spaced=dialect.separator == " ")
    if not layout.header and options.header != NO:
        layout.header = _commented_header(head[0], dialect, layout)
    table = _gathered(itertools.chain(head, blocks), dialect, Gatherer(layout, options), limit)
    if name := _SEPARATOR_NAMES.get(dialect.separator):
        table.how.insert(0, f"{name}-separated")
        table.resolved["separator"] = name
    return table


def parse_counted(
    lines: Iterator[tuple[int, str]], count: int, width: int, noun: str, limit: int | None
) -> Table:
    """The next `count` of these numbered lines, each of `width` numbers separated by spaces."""
    check_size(count, width)
    wanted = min(count, limit or count)
    if not wanted or not width:
        raise InputError(f"There are no {noun}.")
    gatherer = Gatherer(Layout(width, width), ReadOptions(decimal="point"))
    dialect = Dialect(" ")
    while gatherer.count < wanted:
        size = min(wanted - gatherer.count, 1 + VALUES_IN_A_BATCH // width)
        batch = list(itertools.islice(lines, size))
        if len(batch) < size:
            check_promise(count, gatherer.count + len(batch), noun)
        block = Block(batch[0][0], "\n".join(text for _, text in batch))
        unbroken = batch[-1][0] - block.start == size - 1
        if not (unbroken and add_sound(block, dialect, gatherer)):
            gatherer.add_rows([Row(line, text.split()) for line, text in batch])
    return replace(gatherer.table(), how=[], resolved={})


def _head(blocks: Iterator[Block]) -> tuple[list[Block], list[str]]:
    """The first blocks, and their first lines that are neither empty nor comments."""
    head: list[Block] = []
    lines: list[str] = []
    for block in blocks:
        found = (ln for ln in block.lines if ln.strip() and not COMMENT.match(ln))
        lines += itertools.islice(found, HEAD_ROWS)
        head = [*head, block] if lines else [block]
        if len(lines) >= _FEWEST_HEAD_LINES or len(head) >= _MOST_HEAD_BLOCKS:
            break
    if not lines:
        raise InputError("It is empty: there are no rows of numbers.")
    return head, lines


def _gathered(
    blocks: Iterable[Block], dialect: Dialect, gatherer: Gatherer, limit: int | None
) -> Table:
    start = gatherer.layout.start
    for block in blocks:
        data = block.with_text(dialect.bare(block.text))
        if data.start < start:
            data = Block(start, "\n".join(data.lines[start - data.start :]))
        if not add_sound(data, dialect, gatherer):
            gatherer.add_rows(list(Dialect(dialect.separator).rows(data)))
        if limit and gatherer.count > limit:
            return gatherer.table(is_complete=False)
    return gatherer.table()


def _refuse_complex(lines: list[str]) -> None:
    """Refuse rows of complex numbers, unless they are whole cells beside real ones to use."""

    def is_complex_row(line: str) -> bool:
        start = line[:400].rpartition(" ")[0] if len(line) > 400 else line
        found = COMPLEX.findall(start or line[:400])
        is_spaced = any(" " in number for number in found)
        return bool(found) and (is_spaced or not re.search(r"\d", COMPLEX.sub("", start)))

    if 2 * sum(map(is_complex_row, lines[:20])) > len(lines[:20]):
        raise complex_numbers("The table")


def _commented_header(block: Block, dialect: Dialect, layout: Layout) -> list[str]:
    """The names in a comment just above the data, as numpy's `savetxt` writes them."""
    above = block.lines[: max(0, layout.start - block.start)]
    if not above or not COMMENT.match(above[-1]):
        return []
    line = above[-1].strip()
    # A lone # heads a column of row numbers.
    for names in dialect.split(line.lstrip("#%/! ")), dialect.split(line):
        if len(names) == layout.filled > 1 and all(map(is_word, names)):
            return names
    return []


def add_sound(block: Block, dialect: Dialect, gatherer: Gatherer) -> bool:
    """Add the block if every row has all its cells and numbers, and say whether it had.

    This is the fast path. It must decline whatever `Dialect.rows` would read in another way.
    """
    layout, text = gatherer.layout, block.text
    if dialect.separator == UNSEPARATED and "," in text and gatherer.mark != ",":
        return False
    if layout.text and _has_comment(text):
        return False
    if '"' in text and not _has_plain_quotes(text, dialect.separator):
        return False
    lines = block.with_text(_respelled(text, dialect, gatherer.mark)).lines
    if not text or text.isspace():
        return True
    delimiter = {" ": None, UNSEPARATED: "\x1f"}.get(dialect.separator, dialect.separator)
    loadtxt: Any = partial(np.loadtxt, delimiter=delimiter, comments=None, quotechar='"', ndmin=2)
    unparsed = sorted(layout.text | layout.blank)
    try:
        numbers = loadtxt(lines, converters=dict.fromkeys(unparsed, len))
        kept = np.arange(len(lines))
        if len(numbers) < len(lines):
            kept = kept[[bool(line.strip()) for line in lines]]
        if numbers.shape != (len(kept), layout.width) or numbers[:, list(layout.blank)].any():
            return False
        words = []
        if layout.text:
            cells = loadtxt(block.lines, object, usecols=sorted(layout.text))
            words = [list(map(str.strip, column)) for column in cells.T.tolist()]
    except ValueError:
        return False
    if np.isnan(numbers).any():  # The cell's own spelling is wanted for the message.
        return False
    numbers[:, unparsed] = np.nan
    if gatherer.mark is None and text.count(".") > sum("".join(c).count(".") for c in words):
        gatherer.mark = "."
    gatherer.add_parsed(numbers, words, block.start + kept)
    return True


def _has_comment(text: str) -> bool:
    if "#" in text and _COMMENT_AT_END.search(text):
        return True
    return any(mark in text for mark in "#%/!`") and _COMMENT_LINE.search(text) is not None


def _has_plain_quotes(text: str, separator: str) -> bool:
    """Whether each pair of quotes encloses a whole cell, on one line."""
    if separator == " " and re.search(r"[^\S \t\n]", text):
        return False  # numpy splits at every kind of space, and the csv module does not.
    edge = r" \t\n" if separator == " " else re.escape(separator) + r"\n"
    return '"' not in re.sub(rf'"(?<![^{edge}]")[^"\t\r\n]*"(?![^{edge}])', "", text)


def _respelled(text: str, dialect: Dialect, mark: str | None) -> str:
    """The text with its numbers as numpy reads them. Words suffer, so they are read apart."""
    for sign in MINUS_SIGNS:
        text = text.replace(sign, "-")
    if mark == ",":
        text = text.replace(".", "?")  # It marks thousands, which numpy would take for decimals.
        text = text if dialect.separator == "," else text.replace(",", ".")
    return text.replace("D", "e").replace("d", "e")

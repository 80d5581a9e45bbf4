"""How the lines of a text table split into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...engine.parameters import AUTO
from .cells import is_number, is_word
from .lines import Block
from .options import SEPARATORS, YES, NeedsChoice, ReadOptions

#: The separator of a table with one column: a character that text never holds.
UNSEPARATED = "\0"
# Neither a spreadsheet's error, such as #N/A, nor a colour starts a comment.
# Markdown's fences and rules count as comments, and so do braces around the table.
COMMENT = re.compile(
    r"[ \t]*(?:#(?![A-Z/0]+[!?]|N/A|[0-9a-fA-F]{6}[,;\t])|%|//|!"
    r"|```|[{}] *$|[|:+ ]*[-=]{3}[-=|:+ ]*$)"
)
TRAILING_COMMENT = re.compile(r'\s#\s[^",;\t]*$')
_BETWEEN_TUPLES = re.compile(r"[)\]}] ?[,;]? ?[(\[{]")
_BRACKETS = re.compile(r'"?[(\[{]|[)\]}]+"?(?:[ \t]*[,;][ \t]*$)?', re.M)
_ROW_ENDS = re.compile(r";[ \t]*$", re.M)
_LINES_IN_A_CELL = 50
# The start of a long line tells as much about its separator as the whole.
_TELLING_LENGTH = 400


class Row(NamedTuple):
    line: int
    cells: list[str]
    quoted: bool = False


@dataclass(frozen=True)
class Dialect:
    """`bracketed` rows are tuples or lists; `terminated` ones end in a semicolon, as in MATLAB."""

    separator: str
    bracketed: bool = False
    terminated: bool = False

    def bare(self, text: str) -> str:
        """The text without the punctuation around its rows."""
        if self.bracketed:
            text = _BRACKETS.sub("", _BETWEEN_TUPLES.sub("\n", text))
        return _ROW_ENDS.sub("", text) if self.terminated else text

    def rows(self, block: Block) -> Iterator[Row]:
        """The rows that are neither empty nor comments."""
        lines = self.bare(block.text).split("\n")
        index = 0
        while index < len(lines):
            line, used = lines[index], 1
            if not COMMENT.match(line):
                if '"' in line:
                    cells, used = self._quoted(lines[index : index + _LINES_IN_A_CELL])
                else:
                    cells = self._without_comment(line) if "#" in line else self.split(line)
                if any(cells):
                    yield Row(block.start + index, cells, line.startswith('"'))
            index += used

    def split(self, line: str) -> list[str]:
        if self.separator == " ":
            return line.split()
        return [cell.strip() for cell in line.split(self.separator)]

    def _without_comment(self, line: str) -> list[str]:
        """The line's cells. After a word, as in "Sample # 3", a # is part of the cell."""
        cells = self.split(TRAILING_COMMENT.sub("", line))
        return self.split(line) if self.separator != " " and is_word(cells[-1]) else cells

    def _quoted(self, lines: list[str]) -> tuple[list[str], int]:
        """The cells of the first row, and the number of lines that it takes."""
        spaced = self.separator == " "
        ended = (
            f"{line.expandtabs(1).strip() if spaced else line.rstrip(' ')}\n" for line in lines
        )
        reader = csv.reader(ended, delimiter=self.separator, skipinitialspace=True, strict=True)
        try:
            return [cell.strip() for cell in next(reader)], reader.line_num
        except csv.Error:  # A stray quote, which must not swallow the rows below it.
            return [cell.strip('"') for cell in self.split(lines[0])], 1


def sniff(lines: Sequence[str], options: ReadOptions) -> Dialect:
    """The dialect of a table that starts with these lines, none of them empty or a comment."""
    data = [line.strip(" ") for line in lines if re.search(r"\d", line)] or list(lines)
    bracketed = 2 * sum(bool(re.match(r'"?[(\[{].*[)\]}]', line)) for line in data) > len(data)
    terminated = 2 * sum(line.find(";") == len(line) - 1 for line in data) > len(data)
    if options.separator != AUTO:
        return Dialect(SEPARATORS[options.separator], bracketed, terminated)
    text = Dialect(" ", bracketed, terminated).bare("\n".join(data))
    sample = Block(1, "\n".join(line[:_TELLING_LENGTH] for line in text.split("\n")[:300]))
    splits = {mark: list(Dialect(mark).rows(sample)) for mark in SEPARATORS.values()}
    scores = {mark: sum(_is_split(row, mark) for row in rows) for mark, rows in splits.items()}
    best = max(scores.values())
    separator = next((mark for mark, score in scores.items() if 2 * score > best), None)
    if separator is None:  # No row has numbers side by side.
        marks = "\t;, " if options.distance_matrix == YES else "\t;,"
        separator = next((m for m in marks if all(m in line for line in lines)), UNSEPARATED)
    elif separator == "\t" and _evenness(splits[" "]) == 1 > _evenness(splits["\t"]):
        separator = " "  # Runs of tabs that line the columns up.
    elif separator == "," and not bracketed and _is_one_column(lines, options):
        separator = UNSEPARATED
    return Dialect(separator, bracketed, terminated)


def _is_split(row: Row, separator: str) -> bool:
    """Whether the row fell apart into cells, with a number among them and no run of numbers."""

    def is_run(cell: str) -> bool:
        parts = re.split(r"[\s,;]+", cell)
        if len(parts) < 2 or not all(map(is_number, parts)):
            return False
        return not is_number(cell) or (separator == "," and " " in cell)

    numeric = len(row.cells) > 1 and any(map(is_number, row.cells))
    return numeric and (row.quoted or not any(map(is_run, row.cells[:-1])))


def _evenness(rows: list[Row]) -> float:
    widths = Counter(len(row.cells) for row in rows if not any(map(is_word, row.cells)))
    return max(widths.values(), default=0) / max(1, widths.total())


def _is_one_column(lines: Sequence[str], options: ReadOptions) -> bool:
    """Whether lines such as 3,14 are each one number."""
    bare = [line.strip() for line in lines]
    first = next((i for i, line in enumerate(bare) if is_number(line)), 0)
    above, data = bare[first - 1] if first else "", bare[first:]
    if "," in above or not all(map(is_number, data)):
        return False
    paired = [line for line in data if "," in line]
    if options.decimal != AUTO:
        return options.decimal == "comma" or all(re.search(r",\d{3}\b", line) for line in paired)
    if any("." in line for line in data):
        return False
    if any(re.search(r",0\d|^[-−]0,", line) for line in paired):
        return True
    grouped = all(re.fullmatch(r"[-−]?[1-9]\d{0,2},\d{3}", line) for line in paired)
    fractions = all(re.fullmatch(r"[-−]?\d,\d{3,}([eE].*)?", line) for line in paired)
    if paired and (grouped or fractions or (above and " " not in above)):
        thousands = [("Commas mark thousands", {"decimal": "point"})] if grouped else []
        raise NeedsChoice(
            f"A row such as {paired[0]!r} may be two numbers or one.",
            [
                ("Commas separate columns", {"separator": "comma"}),
                ("Commas mark decimals", {"decimal": "comma"}),
                *thousands,
            ],
        )
    return False

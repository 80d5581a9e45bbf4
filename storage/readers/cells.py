"""One cell of text: a number in any of its spellings, a missing value, or a word."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from .options import NeedsChoice

MINUS_SIGNS = "−–‐‑"
_FORMULA_STARTS = tuple("=+-@\t\r")
_RESPELL = str.maketrans(
    dict.fromkeys(MINUS_SIGNS, "-")
    | dict.fromkeys("dDE", "e")
    | dict.fromkeys("\u00a0\u202f\u2009'’", " ")
)
# Fortran drops the letter from an exponent of three digits; Mathematica writes *^ for it.
_UNLETTERED_EXPONENT = re.compile(r"\*\^|(?<=\.\d{3})(?=[+-]\d{3}$)|(?<=\d{4})(?=[+-]\d{3}$)")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} ]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[+-]?\d+)?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_PLAIN = re.compile(r"[+-]?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?", re.ASCII)
_INTEGER = re.compile(rf"[+{MINUS_SIGNS}-]?\d+", re.ASCII)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d{3}", re.ASCII)
_UNGROUPED = re.compile(r"-?\d{1,3}", re.ASCII)
#: Of fractions rounded to three places, one in 1,000 is whole, so this many are no chance.
_FEWEST_UNGROUPED = 3
_MISSING = re.compile(
    r"|[?.\-–—]|--|#?n/?a|none|null|missing|[+−–‐‑-]?(?:nan|inf|infinity|∞)|#[a-z/0]+[!?]|<na>",
    re.I,
)
_NEAR_NUMBER = re.compile(
    r"[+\-−(]?(?:[$€£¥] ?-?[\d.,]+|[\d.,]+ ?[%°$€£¥-]|(?<=\()[\d.,]+|\d+/\d+"
    r"|\d*[.,]\d+ ?[^\d\s.,]{1,4})\)?"
)
_INFINITY = re.compile(rf"([+{MINUS_SIGNS}-]?)(?:inf|infinity|∞)", re.I)
_UNSIGNED = r"(?:\d+[.,]?\d*+|\.\d++)(?:[eEf][+-]?\d+)?"
#: As numpy, MATLAB, R, Julia and Mathematica write them: 1+2j, 1 + 2i, 1.0 + 2.0im, 1. + 2.*I.
COMPLEX = re.compile(
    rf"(?<![\w.]){_UNSIGNED} *[+−-] *-?{_UNSIGNED}(?:im|[ij]|[* ]I)\b|(?<![\w.])\d+\.\d+[ij]\b"
)


class Exact(str):
    """A number that a workbook stored as one, so that no decimal mark applies to it."""


def number(cell: str, mark: str) -> float | None:
    """The cell's value where `mark` is the decimal mark, or None if it is no number."""
    if isinstance(cell, Exact) or (mark == "." and _PLAIN.fullmatch(cell)):
        return float(cell)
    text = cell.translate(_RESPELL).strip()
    if "." in text or "^" in text:
        text = _UNLETTERED_EXPONENT.sub("e", text)
    if not _NUMBER[mark].fullmatch(text):
        return None
    return float(text.replace("," if mark == "." else ".", "").replace(" ", "").replace(",", "."))


def number_or_infinity(cell: str, mark: str) -> float | None:
    value = number(cell, mark)
    if value is None and (found := _INFINITY.fullmatch(cell)):
        return math.inf if found[1] in ("", "+") else -math.inf
    return value


def is_complex(cell: str) -> bool:
    return len(cell) < 100 and COMPLEX.fullmatch(cell.strip("()").lstrip("+−-")) is not None


@lru_cache(maxsize=1 << 15, typed=True)  # Judging a layout asks about each cell many times.
def is_number(cell: str) -> bool:
    return (
        bool(_PLAIN.fullmatch(cell))
        or number(cell, ".") is not None
        or number(cell, ",") is not None
    )


def is_integer(cell: str) -> bool:
    return _INTEGER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return _MISSING.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def is_near_number(cell: str) -> bool:
    """Whether it is a quantity such as 12%, 1.5 mm or 1/3, which must not pass for a label."""
    return (len(cell) < 64 and _NEAR_NUMBER.fullmatch(cell) is not None) or is_complex(cell)


def guarded(text: str) -> str:
    """The text with an apostrophe in front if a spreadsheet would run it as a formula."""
    return f"'{text}" if text.lstrip("' ").startswith(_FORMULA_STARTS) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and guarded(cell[1:]) == cell else cell


def ask_if_points_group(numbers: list[str], column: int) -> None:
    """Ask about a column such as 822, 1.388, 95, in which a point may mark thousands."""
    if not numbers or isinstance(numbers[0], Exact):
        return
    others = (cell for cell in numbers if not _UNGROUPED.fullmatch(cell))
    if not all(map(_GROUPED.fullmatch, others)):
        return
    grouped = [cell for cell in numbers if "." in cell]
    least = min((abs(float(cell)) for cell in grouped), default=math.inf)
    larger = {cell for cell in numbers if "." not in cell and abs(int(cell)) > least}
    if min(len(grouped), len(larger)) >= _FEWEST_UNGROUPED:
        raise NeedsChoice(
            f"In column {column + 1}, the point in {grouped[0]!r} may mark decimals or thousands.",
            [
                (f"It is {grouped[0]}", {"decimal": "point"}),
                (f"It is {grouped[0].replace('.', '')}", {"decimal": "comma"}),
            ],
        )


def decimal_mark(cells: Iterable[tuple[int, str]]) -> str | None:
    """The mark that these cells, each with its line, call for; None if both read them alike."""
    votes: Counter[str] = Counter()
    undecided: list[tuple[int, str]] = []
    for line, cell in cells:
        if "." in cell or "," in cell:
            with_point, with_comma = number(cell, "."), number(cell, ",")
            if (with_point is None) != (with_comma is None):
                votes["." if with_comma is None else ","] += 1
            elif with_point != with_comma:
                undecided.append((line, cell))
    if votes:
        return votes.most_common(1)[0][0]
    for line, cell in undecided:
        if "," in cell:
            raise NeedsChoice(
                f"In row {line}, the comma in {cell!r} may mark decimals or thousands.",
                [
                    (f"It is {number(cell, ','):g}", {"decimal": "comma"}),
                    (f"It is {number(cell, '.'):g}", {"decimal": "point"}),
                ],
            )
    return "." if undecided else None

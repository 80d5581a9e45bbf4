"""Equations as text: for reading, and as input to other programs."""

import html
import json
import keyword
import re
from collections.abc import Callable, Sequence, Sized
from decimal import Decimal
from fractions import Fraction
from itertools import compress
from typing import Any

from ..errors import InputError
from ..results import Result

#: For each format, its title and its files' suffix.
FORMATS = {
    "text": ("Text", ".txt"),
    "latex": ("LaTeX", ".tex"),
    "sympy": ("SymPy", ".py"),
    "macaulay2": ("Macaulay2", ".m2"),
    "singular": ("Singular", ".sing"),
    "bertini": ("Bertini", ".input"),
}

# Longer words may be commands, and these letters name constants, outputs or functions.
_SAFE_IN_ALGEBRA_SYSTEMS = re.compile(r"(?![eio]|f[0-9])[a-z][0-9]{0,6}")
_INDEXED = re.compile(r"([^\W\d_])_?([0-9]*)")
_LATEX_ESCAPES = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}
_SHOWN_DIGITS = 7
# Far from the origin, the shape is in the last digits of large numbers.
_SHOWN_IN_FULL = re.compile(r"\d{1,20}(/\d{1,6})?|\d{7,20}\.\d+")


def write(result: Result, columns: Sequence[str], format: str) -> str:
    """The equations of a result in one of `FORMATS`, in the columns' names where it allows them."""
    if format not in FORMATS:
        raise InputError(f"The format must be one of {', '.join(FORMATS)}; got {format!r:.80}.")
    return "\n".join(_WRITERS[format](result, _distinct(columns))) + "\n"


def typeset(result: Result, columns: Sequence[str]) -> list[str]:
    """Each equation as a fragment of HTML, with long numbers shortened."""

    def name(column: str) -> str:
        indexed = _INDEXED.fullmatch(column)
        if indexed and indexed[2]:
            return f"<i>{indexed[1]}</i><sub>{indexed[2]}</sub>"
        return f"<i>{html.escape(column)}</i>"

    def number(text: str) -> str:
        return re.sub(r"e(-?\d+)", r"×10<sup>\1</sup>", _shortened(text)).replace("-", "−")

    columns = _distinct(columns)
    times = "" if all(map(_INDEXED.fullmatch, columns)) else "·"
    sums = _sums(_terms(result), list(map(name, columns)), number, "{}<sup>{}</sup>", times, "−")
    return [f"{line} = 0" for line in sums]


def as_python(polynomials: dict[str, Any]) -> list[str]:
    """The value of a `Polynomials` field as expressions in x1…xn that sympy can read."""
    return _sums(polynomials["terms"], _numbered(range(polynomials["variables"])), str, "{}**{}")


def _terms(result: Result) -> list[Any]:
    return result.fields["polynomials"].value["terms"]


def _sums(
    polynomials: list[Any],
    names: Sequence[str],
    number: Callable[[str], str] = str,
    power: str = "{}^{}",
    times: str = "*",
    minus: str = "-",
) -> list[str]:
    """Each polynomial as a sum. `number` rewrites a coefficient's size, such as 2/3 or 1.5e-7."""
    lines = []
    for terms in polynomials:
        line = ""
        for exponents, coefficient in terms:
            present = compress(zip(names, exponents, strict=True), exponents)
            factors = [name if p == 1 else power.format(name, p) for name, p in present]
            text = str(coefficient).removesuffix(".0")
            negative, size = text.startswith("-"), number(text.removeprefix("-"))
            sign = f" {minus if negative else '+'} " if line else minus * negative
            # A bare power of ten or fraction would run into the variable after it.
            spaced = size + " " * (not times and not size.replace(".", "").isdigit())
            lead = [size] if not factors else [] if size == "1" else [spaced]
            line += sign + times.join(lead + factors)
        lines.append(line)
    return lines


def _shortened(text: str) -> str:
    """A number to a few digits, unless it is a modest fraction or has many before the point."""
    if _SHOWN_IN_FULL.fullmatch(text):
        return text
    fraction = Fraction(text)
    value = Decimal(fraction.numerator) / fraction.denominator
    value = Decimal(f"{value:.{_SHOWN_DIGITS - 1}e}").normalize()
    plain = -5 < value.adjusted() < _SHOWN_DIGITS
    return f"{value:f}" if plain else f"{value:e}".replace("e+", "e")


def _numbered(columns: Sized) -> list[str]:
    return [f"x{place + 1}" for place in range(len(columns))]


def _distinct(columns: Sequence[str]) -> list[str]:
    """The names on one line each, or x1…xn if they do not tell the columns apart."""
    names = [" ".join(re.sub(r"[\x00-\x1f\x7f]", " ", column).split()) for column in columns]
    return names if all(names) and len(set(names)) == len(names) else _numbered(columns)


def _variables(
    columns: Sequence[str], safe: Callable[[str], object], comment: str
) -> tuple[list[str], list[str]]:
    """The names to use in a program, and comments that say what any new ones stand for."""
    if all(map(safe, columns)):
        return list(columns), []
    names = _numbered(columns)
    pairs = zip(names, columns, strict=True)
    return names, [f"{comment} {name} is {json.dumps(column)}" for name, column in pairs]


def _over_the_rationals(
    result: Result, columns: Sequence[str], comment: str
) -> tuple[str, str, list[str]]:
    """The variables, the generators and the comments for a program that computes exactly."""
    names, comments = _variables(columns, _SAFE_IN_ALGEBRA_SYSTEMS.fullmatch, comment)
    if not result.exact:
        comments.append(f"{comment} The equations are inexact, and may have no common zero.")
    sums = _sums(_terms(result), names, lambda text: str(Fraction(text)))
    return ", ".join(names), ",\n".join(f"  {line}" for line in sums), comments


def _text(result: Result, columns: Sequence[str]) -> list[str]:
    names = [name if name.isidentifier() else f"[{name}]" for name in columns]
    return [f"{line} = 0" for line in _sums(_terms(result), names)]


def _latex(result: Result, columns: Sequence[str]) -> list[str]:
    def name(column: str) -> str:
        if column.isascii() and (indexed := _INDEXED.fullmatch(column)):
            return f"{indexed[1]}_{{{indexed[2]}}}" if indexed[2] else indexed[1]
        return rf"\,\textit{{{''.join(_LATEX_ESCAPES.get(c, c) for c in column)}}}"

    def number(text: str) -> str:
        text = re.sub(r"(\d+)/(\d+)", r"\\tfrac{\1}{\2}", text)
        return re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", text)

    sums = _sums(_terms(result), list(map(name, columns)), number, "{}^{{{}}}", " ")
    return [r"\begin{align*}", " \\\\\n".join(f"  {line} &= 0" for line in sums), r"\end{align*}"]


def _sympy(result: Result, columns: Sequence[str]) -> list[str]:
    def safe(name: str) -> bool:
        taken = keyword.iskeyword(name) or name in ("Rational", "symbols", "equations")
        return bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name)) and not taken

    def number(text: str) -> str:
        literal = "/" not in text and (text.isdigit() or Fraction(text) == _as_float(text))
        return text if literal else f'Rational("{text}")'

    names, comments = _variables(columns, safe, "#")
    return [
        "from sympy import Rational, symbols\n",
        *comments,
        f'{", ".join(names)} = symbols("{" ".join(names)}")',
        "equations = [",
        *(f"    {line}," for line in _sums(_terms(result), names, number, "{}**{}")),
        "]",
    ]


def _as_float(text: str) -> Decimal:
    return Decimal(repr(float(text)))


def _macaulay2(result: Result, columns: Sequence[str]) -> list[str]:
    names, generators, comments = _over_the_rationals(result, columns, "--")
    return [
        *comments,
        f"R = QQ[{names}];",
        f"I = ideal(\n{generators or '  0_R'}\n);",
        f"print(dim I{' - 1' * result.projective}, degree I)",
    ]


def _singular(result: Result, columns: Sequence[str]) -> list[str]:
    names, generators, comments = _over_the_rationals(result, columns, "//")
    return [
        *comments,
        f"ring R = 0, ({names}), dp;",
        f"ideal I =\n{generators or '  0'};",
        "ideal G = std(I);",
        f'print("dimension " + string(dim(G){" - 1" * result.projective}));',
        'print("degree " + string(mult(G)));',
    ]


def _bertini(result: Result, columns: Sequence[str]) -> list[str]:
    names, comments = _variables(columns, _SAFE_IN_ALGEBRA_SYSTEMS.fullmatch, "%")
    functions = {f"f{place}": line for place, line in enumerate(_sums(_terms(result), names), 1)}
    return [
        *comments,
        "CONFIG\nTrackType: 1;\nEND;\n\nINPUT",
        f"{'hom_' * result.projective}variable_group {', '.join(names)};",
        f"function {', '.join(functions) or 'f1'};",
        *(f"{name} = {line};" for name, line in (functions or {"f1": "0"}).items()),
        "END;",
    ]


_WRITERS = {
    "text": _text,
    "latex": _latex,
    "sympy": _sympy,
    "macaulay2": _macaulay2,
    "singular": _singular,
    "bertini": _bertini,
}

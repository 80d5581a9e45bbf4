"""Polynomials, as a `Polynomials` field holds them, written as sums."""

import keyword
import re
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

#: Numbers prepared coordinates where their names will not do, since x1…xn are the user's columns.
PREPARED_LETTER = "y"


def numbered(count: int, letter: str = "x") -> list[str]:
    """The names x1…xn."""
    return [f"{letter}{place + 1}" for place in range(count)]


def symbols(polynomials: dict[str, Any]) -> list[str]:
    """The variables of a `Polynomials` field: x1…xn, or its own names spelled as in `cos_phi`."""
    if "names" not in polynomials:
        return numbered(polynomials["variables"])
    names = ["_".join(re.findall(r"\w+", n.replace("√", "sqrt "))) for n in polynomials["names"]]
    are_valid = all(name.isidentifier() and not keyword.iskeyword(name) for name in names)
    if are_valid and len(set(names)) == len(names):
        return names
    return numbered(len(names), PREPARED_LETTER)


def as_python(polynomials: dict[str, Any]) -> list[str]:
    """The value of a `Polynomials` field as expressions in its `symbols` that sympy can read."""
    return sums(polynomials["terms"], symbols(polynomials), power="{}**{}")


def sums(
    polynomials: list[Any],
    names: Sequence[str],
    number: Callable[[str], str] = str,
    power: str = "{}^{}",
    times: str = "*",
    minus: str = "-",
) -> list[str]:
    """Each polynomial as a sum. `number` rewrites a coefficient's size, such as 2/3 or 1.5e-7."""

    def product(size: str, exponents: Sequence[int]) -> str:
        present = compress(zip(names, exponents, strict=True), exponents)
        factors = [name if p == 1 else power.format(name, p) for name, p in present]
        if factors and size == "1":
            return times.join(factors)
        if factors and not times and not size.replace(".", "").isdigit():
            size += " "  # A power of ten or a fraction would run into the variable after it.
        return times.join([size, *factors])

    lines = []
    for terms in polynomials:
        line = ""
        for exponents, coefficient in terms:
            text = str(coefficient).removesuffix(".0")
            if text.startswith("-"):
                line += f" {minus} " if line else minus
            elif line:
                line += " + "
            line += product(number(text.removeprefix("-")), exponents)
        lines.append(line)
    return lines

"""Numbers and lists, as a sentence has them."""

from collections.abc import Iterable
from typing import Any

import numpy as np


def in_words(value: Any) -> str:
    """A number, or a list of them, to the precision that a reader needs."""
    if value is None:
        return ""
    if isinstance(value, list | tuple):
        return ", ".join(map(in_words, value))
    if not isinstance(value, float):
        return str(value)
    if np.isinf(value):
        return "∞"
    return f"{value:,.0f}" if 1e3 <= value < 1e6 else f"{value:.3g}"


def in_series(phrases: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *first, last = list(phrases) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"

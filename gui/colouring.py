"""From one value a point to colours and a legend."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtGui import QColor

from ..engine.results import PerPoint
from .theme import DISTINCT

#: All stay ordered under colour blindness, and visible on light and dark backgrounds.
SPECTRA = {
    "Viridis": ["#5b2a86", "#3b5f9b", "#21918c", "#5ec962", "#e9d51c"],
    "Plasma": ["#4a2bb0", "#8f1fa8", "#cc4778", "#f3873f", "#f0c929"],
    "Blue to orange": ["#2166ac", "#7db4d8", "#b9b4ac", "#f0a04b", "#c2510a"],
}
#: For angles: it ends where it begins. One way from dark to light is blue and the other
#: orange, which colour blindness keeps apart.
CYCLIC = ["#6b2f8f", "#2f62c9", "#2ba3d4", "#7fd4b5", "#e3d33c", "#f0962b", "#d9482b", "#a82860"]
DEFAULT_STYLE: dict[str, Any] = {
    "spectrum": SPECTRA["Viridis"],
    "missing": "#8d949c",
    "round": False,
    "clip": 1.0,
    "size": 0,
    "opacity": 1.0,
    "depth": True,
    "axes": "bar",
    # The ends of the colour bar; None leaves one to the values.
    "range": [None, None],
}
#: Entry 0 of a table of colours is for missing values.
LEVELS = 255
MOST_CLASSES = 40
_SAMPLED = 50_000


@dataclass(frozen=True)
class LegendEntry:
    name: str
    level: int
    count: int


@dataclass(frozen=True)
class Colouring:
    """Point i has the colour `table[levels[i]]`.

    With `limits` the legend is a colour bar, and if it is `cyclic`, a wheel.
    """

    title: str
    levels: np.ndarray
    table: np.ndarray
    entries: tuple[LegendEntry, ...] = ()
    limits: tuple[float, float] | None = None
    cyclic: bool = False

    @property
    def ends(self) -> tuple[str, ...]:
        """The `limits` as text, with as many digits as tell them apart."""
        if not self.limits:
            return ()
        low, high = self.limits
        largest = max(abs(low), abs(high))
        digits = 3 + int(np.log10(largest / (high - low))) if largest > high - low > 0 else 3
        is_whole = high - low >= 100 and largest < 1e7
        texts = (f"{end:,.0f}" if is_whole else f"{end:.{digits}g}" for end in self.limits)
        return tuple(text.replace("-", "−", text[0] == "-") for text in texts)

    def rows(self, entry: LegendEntry) -> np.ndarray:
        return np.flatnonzero(self.levels == entry.level)

    def describe(self, entry: LegendEntry) -> str:
        return f"{self.title} {entry.name}"

    def colour(self, level: int) -> QColor:
        return QColor(*self.table[level].tolist())


def rgb(colour: str) -> tuple[int, int, int]:
    parsed = QColor(colour)
    return parsed.red(), parsed.green(), parsed.blue()


def gradient(spectrum: list[str], steps: int) -> np.ndarray:
    stops = np.array([rgb(colour) for colour in spectrum])
    places = np.linspace(0, len(stops) - 1, steps)
    channels = [np.interp(places, np.arange(len(stops)), channel) for channel in stops.T]
    return np.column_stack(channels).round().astype(np.uint8)


def label_field(name: str, values: np.ndarray) -> PerPoint:
    """A column of the data, in the form of a result's field."""
    if values.dtype.kind in "fiub":
        return PerPoint(values.astype(float), name, whole=values.dtype.kind != "f", missing="none")
    # Sorting a million names would stall the window, so most are found among a few.
    names = np.unique(values[:: 1 + len(values) // 2000])
    codes = np.searchsorted(names, values).clip(max=len(names) - 1)
    if len(missed := values[names[codes] != values]):
        names = np.union1d(names, missed)
        codes = np.searchsorted(names, values)
    return PerPoint(codes.astype(float), name, whole=True, names=tuple(map(str, names)))


def number_text(value: float, digits: int) -> str:
    """A large number keeps two decimals, since map coordinates differ only in their last digits."""
    if 10**digits <= 100 * abs(value) < 1e12:
        return f"{value:.2f}".rstrip("0").rstrip(".")
    return f"{value:.{digits}g}"


def value_text(field: PerPoint, value: float) -> str:
    if np.isnan(value):
        return field.missing
    if field.cyclic:
        return f"{np.degrees(value):.1f}°"
    if field.names:
        return field.names[int(value)]
    return f"{value:.0f}" if field.whole else number_text(value, 5)


def colour(field: PerPoint | None, size: int, style: dict[str, Any]) -> Colouring:
    table = np.vstack([rgb(style["missing"]), gradient(style["spectrum"], LEVELS)]).astype(np.uint8)
    if field is None:
        return Colouring("", np.zeros(size, np.uint8), table)
    values = np.asarray(field.value, float)
    known = np.isfinite(values)
    missing = size - int(known.sum())
    entries = [LegendEntry(field.missing, 0, missing)] if missing else []
    if missing == size:
        return Colouring(field.label, np.zeros(size, np.uint8), table, tuple(entries))
    present = values[known] if missing else values
    levels = np.zeros(size, np.uint8)
    if field.cyclic:
        table[1:] = gradient([*CYCLIC, CYCLIC[0]], LEVELS + 1)[:-1]
        levels[known] = np.rint(present * (LEVELS / (2 * np.pi))).astype(int) % LEVELS + 1
        return Colouring(field.label, levels, table, tuple(entries), cyclic=True)
    is_fixed = any(end is not None for end in style["range"]) and not field.names
    if (field.whole or style["round"]) and not is_fixed:
        classes, codes, counts = _classes(present)
        if len(classes) <= MOST_CLASSES or field.names:
            levels[known] = codes % LEVELS + 1
            table[1 : len(classes) + 1] = _class_colours(field, classes, style)[:LEVELS]
            named = [
                LegendEntry(value_text(field, classes[i]), i + 1, int(counts[i]))
                for i in range(min(len(classes), LEVELS))
            ]
            return Colouring(field.label, levels, table, (*named, *entries))
    low, high = _limits(present, style)
    # In place, as a slider runs this on a million values.
    scaled = present - low
    scaled *= (LEVELS - 1) / (high - low or 1)
    scaled += 1.5
    levels[known if missing else ...] = scaled.clip(1, LEVELS, out=scaled)
    return Colouring(field.label, levels, table, tuple(entries), (low, high))


def _limits(values: np.ndarray, style: dict[str, Any]) -> tuple[float, float]:
    """The ends of the colour bar. One that is left to the values gives way to a fixed one."""
    some = values[:: max(1, len(values) // _SAMPLED)]
    low, high = np.percentile(some, [style["clip"], 100 - style["clip"]])
    if high <= low:
        low, high = values.min(), values.max()
    fixed_low, fixed_high = style["range"]
    if fixed_low is not None:
        low, high = fixed_low, max(high, fixed_low)
    if fixed_high is not None:
        low, high = min(low, fixed_high), fixed_high
    return float(low), float(high)


def _classes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What `np.unique` gives for the rounded values, without a sort where they are small."""
    rounded = np.rint(values)
    least = rounded.min()
    if rounded.max() - least > len(values):
        return np.unique(rounded, return_inverse=True, return_counts=True)
    offsets = (rounded - least).astype(np.intp)
    counts = np.bincount(offsets)
    taken = np.flatnonzero(counts)
    return taken + least, (np.cumsum(counts > 0) - 1)[offsets], counts[taken]


def _class_colours(field: PerPoint, classes: np.ndarray, style: dict[str, Any]) -> np.ndarray:
    if style["spectrum"] != DEFAULT_STYLE["spectrum"]:
        return gradient(style["spectrum"], len(classes))
    # A dimension keeps its colour from one sample to the next, where that causes no clash.
    first = 0 if field.names else 1
    slots = (classes - first).astype(int) % len(DISTINCT)
    if field.names:
        # The first named class is usually the commonest, so it gets blue rather than orange.
        slots = np.where(slots < 3, (slots + 1) % 3, slots)
    if len(set(slots)) < len(slots):
        slots = np.arange(len(classes)) % len(DISTINCT)
    return np.array([rgb(each) for each in DISTINCT])[slots]

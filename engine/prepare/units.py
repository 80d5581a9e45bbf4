"""Which columns share a unit, as far as their names tell."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .column_names import is_placeholder, spaced, word_set, words

LENGTH, ANGLE = "length", "angle"
METRES = {"nm": 1e-9, "um": 1e-6, "µm": 1e-6, "μm": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1.0}
METRES |= {"km": 1e3, "ft": 0.3048, "feet": 0.3048, "metres": 1.0, "meters": 1.0}
_OTHER_UNITS = word_set(
    "kg g mg lb lbs s ms sec min h hours days years yr hz khz mhz pa hpa kpa mpa bar mbar v mv kv "
    "ma w kw kwh j kj ev k c f degc deg degrees rad pct percent ppm ppb usd eur ml l mol db rpm "
    "bpm mph kmh mps n kn"
)
_BRACKETED = re.compile(r"[(\[]\s*([^)\]]*[^\W\d][^)\]]*|%)\s*[)\]]\s*$")
_LENGTH_WORDS = word_set("easting northing east north up elevation altitude elev alt")
_SIZE_WORDS = word_set("length width height depth")
_PLACE_WORDS = word_set("pos position coord coordinate utm")
_AXIS_LETTER = re.compile(r"^[xyz](?![a-z])|(?<![a-z])[xyz](?![a-z])|[xyz]$")


class Unit(NamedTuple):
    """Columns of one `kind` share a unit, once each is multiplied by its `factor`."""

    kind: str
    factor: float = 1.0
    is_stated: bool = False


def is_unit(word: str) -> bool:
    return word.lower() in METRES or word.lower() in _OTHER_UNITS


def stated_unit(name: str) -> str:
    """What stands in brackets at the end of the name, or a last word that is a known unit."""
    if name.isalnum():
        return ""
    if bracketed := _BRACKETED.search(name):
        return bracketed[1].strip()
    parts = re.split(r"[\s_.]+", name.strip())
    known = list(map(is_unit, parts))
    # A unit may take several words, as in speed_m_s. The first word is the quantity's.
    start = len(parts)
    while start > 1 and known[start - 1]:
        start -= 1
    return " ".join(parts[start:]).lower()


def units_of(names: Sequence[str]) -> list[Unit]:
    """A column whose name ties it to no other is a kind of its own."""
    # Beside y1, the name x1 is an axis and not a mere number.
    has_axes = any(re.fullmatch(r"[yz][_ ]?\d+", name, re.I) for name in names)
    stems = Counter(map(_stem, names))
    units = [_unit(name, has_axes, stems) for name in names]
    # An axis without a unit, beside lengths with one, is taken to be in theirs.
    usual = next((u.factor for u in units if u.kind == LENGTH and u.is_stated), 1.0)
    return [u._replace(factor=usual) if u == Unit(LENGTH) else u for u in units]


def is_worded(name: str) -> bool:
    """Whether the name says what was measured, as a letter or a number does not."""
    return not is_placeholder(name) and any(len(word) > 2 for word in words(name))


def _unit(name: str, has_axes: bool, stems: Counter[str]) -> Unit:
    stated, parts = stated_unit(name), words(name)
    if name.startswith(("cos ", "sin ")):
        return Unit(ANGLE, is_stated=True)
    if stated in METRES:
        return Unit(LENGTH, METRES[stated], is_stated=True)
    if stated:
        return Unit(f"in {stated}", is_stated=True)
    if is_placeholder(name) and not has_axes:
        return Unit(f"column {name}")
    is_axis = bool(parts) and parts - _PLACE_WORDS in ({"x"}, {"y"}, {"z"})
    is_size = bool(parts & _SIZE_WORDS)
    if is_axis or is_size or parts & _LENGTH_WORDS:
        return Unit(LENGTH)
    return Unit(f"family {_stem(name)}" if stems[_stem(name)] > 1 else f"column {name}")


def _stem(name: str) -> str:
    """The same for sensor_1 and sensor_2, and for vx and vy."""
    return _AXIS_LETTER.sub("#", re.sub(r"\d+(\.\d+)?", "#", spaced(name)))

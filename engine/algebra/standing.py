"""How far the equations of a result can be relied on: its field `standing`."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from ..results import Result
from ..words import in_series

Standing = Literal["confirmed", "confirmed near the sample", "partial", "approximate", "none"]

#: They hold, and their zero set is the sampled variety and no more.
CONFIRMED: Standing = "confirmed"
#: They hold, and cut out the shape near the sample. More equations may exist.
NEAR_THE_SAMPLE: Standing = "confirmed near the sample"
#: They hold, and their zero set has more dimensions than the sample, or lacks a part of it.
PARTIAL: Standing = "partial"
#: They fit to within the noise, which could hide that they are only an approximation.
APPROXIMATE: Standing = "approximate"
#: There are no equations.
NONE: Standing = "none"

_NAMES = ("linear equation", "quadric", "cubic", "quartic", "quintic", "sextic")


def standing_of(equations: Result) -> Standing:
    """A result saved before version 0.3.0 has no such field, and knows only if it is complete."""
    if "standing" in equations.fields:
        return equations.standing
    return NONE if not equations.equations else CONFIRMED if equations.complete else PARTIAL


def stand_out(equations: Result) -> bool:
    """False if the curved ones are more likely approximations than not."""
    return bool(getattr(equations, "stand_out", True))


def are_confirmed(equations: Result) -> bool:
    """Whether they hold, and their zero set is the shape wherever the sample is."""
    return standing_of(equations) in (CONFIRMED, NEAR_THE_SAMPLE)


def counted(degrees: Iterable[int]) -> str:
    """Such as "6 linear equations and 16 quadrics"."""
    parts = []
    for degree, number in sorted(Counter(degrees).items()):
        plural = "s" if number > 1 else ""
        named = degree <= len(_NAMES)
        name = _NAMES[degree - 1] + plural if named else f"equation{plural} of degree {degree}"
        parts.append(f"{number} {name}")
    return in_series(parts)

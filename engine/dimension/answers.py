"""How other analyses read the results of the automatic dimension."""

from typing import NamedTuple

from ..results import Result

#: Below this local confidence, the sample is too sparse or noisy for a point to be sure.
LOW_CONFIDENCE = 0.5
#: With less support than this, the vote on the scorecard's samples is at times one out.
BEYOND_DOUBT = 0.7
#: The confidence of a reading that only pooled evidence gives, and of one that nothing confirms.
PROBABLE, UNCONFIRMED = 0.65, 0.25
#: A folded surface passes for a solid until it has about 8 points along each side.
SPARSE_SAMPLE = 500
#: Up to this dimension, a few thousand points are dense enough to be read in small neighbourhoods.
LOW_DIMENSION = 4


class Doubt(NamedTuple):
    """A check that an answer fails: why, with what would help, and the `other` value it allows.

    A `grave` doubt alone makes the answer unsure, as do two others.
    """

    text: str
    other: float
    grave: bool = False


def is_fractal(overall: Result) -> bool:
    """Whether the shape is a fractal, and so has no tangent spaces.

    Other fractions are only estimates. Results of version 0.2 gave none but a fractal's.
    """
    is_older_fractal = overall.method == "auto" and overall.dimension % 1 > 0
    return bool(getattr(overall, "fractal", is_older_fractal))

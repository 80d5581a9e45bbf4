"""How other analyses read the results of the automatic dimension."""

from ..results import Result

#: Below this local confidence, the sample is too sparse or noisy for a point to be sure.
LOW_CONFIDENCE = 0.5


def is_fractal(overall: Result) -> bool:
    """Whether the dimension is a fraction, so that the shape has no tangent spaces."""
    return bool(overall.dimension % 1 > 0)

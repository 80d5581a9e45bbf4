"""The box-counting dimension."""

from typing import cast

import numpy as np

from ...analysis import Analysis, Context
from ...results import Result
from ...space.likelihood import likelihood_dimension
from ...space.spaces import CoordinateSpace
from ...work import stage, uncounted
from ..boxes import box_counts
from .estimate import SeedOnly, conclude, distinct_points, evidence
from .power_law import power_law

#: Counting takes about a second on so many values.
_MOST_VALUES = 1_000_000
#: With fewer points in a box, some boxes stay empty by chance; fewer boxes show only the grid.
_POINTS_PER_BOX, _FEWEST_BOXES = 6, 10
#: So many sides, over at least this ratio, average out how the grid happens to cut the shape.
_STEPS, _LEAST_RATIO = 32, 4


def global_box_counting(context: Context, parameters: SeedOnly) -> Result:
    """The slope of log N against −log ε, where N counts the occupied boxes of side ε.

    The slope is read in the straightest long range between 10 boxes and one for every 6 points.
    The points needed grow exponentially with the dimension: above 3 the estimate is too low.
    """
    most = max(_MOST_VALUES // context.space.ambient, 2000)
    space = cast(CoordinateSpace, distinct_points(context, most, parameters.seed))
    crowded = max(space.size / _POINTS_PER_BOX, min(space.size - 1, 4 * _FEWEST_BOXES))
    with stage(0, 0.3):
        largest = _side_with(space, min(_FEWEST_BOXES, crowded / 4))
        smallest = _side_with(space, crowded)
    # A short range would show only how the grid cuts the shape, so it is widened and used whole.
    is_short = largest < _LEAST_RATIO * smallest
    sides = np.geomspace(smallest, _LEAST_RATIO * smallest if is_short else largest, _STEPS)
    with stage(0.3, 1):
        counts = box_counts(space, sides).astype(float)
    law = power_law(np.log(sides), -np.log(counts), shortest=_STEPS if is_short else _STEPS // 2)
    lengths, fit = sides * space.diameter, np.exp(-law.line)
    plot = evidence(lengths, "Side of a box", "Occupied boxes", {"measured": counts, "fit": fit})
    # How the grid happens to meet the shape moves the counts more than chance does.
    finest = likelihood_dimension(space, 2)
    estimate = law.estimate(min(law.slope, space.ambient), 0.1, 0.01, space, finest)
    return conclude(context, estimate, **plot)


def _side_with(space: CoordinateSpace, boxes: float) -> float:
    """The side, as a share of the diameter, at which about this many boxes are occupied."""
    fine, coarse = -60.0, 1.0
    for _ in range(9):
        middle = (fine + coarse) / 2
        with uncounted():
            enough = box_counts(space, np.array([2**middle]))[0] >= boxes
        fine, coarse = (middle, coarse) if enough else (fine, middle)
    return 2**fine


ANALYSIS = Analysis("Box-counting dimension", SeedOnly, global_box_counting, needs_coordinates=True)

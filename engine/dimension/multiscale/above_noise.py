"""A check of the dimensions where the noise is known, as it is on a wide table's principal axes.

Without its level, a ring whose noise is a quarter of its radius is just as well a flat annulus.
"""

import numpy as np

from ...space.pca import local_spreads
from ...space.spaces import Euclidean
from ...space.subsample import some_rows
from ...work import uncounted
from ..answers import LOW_CONFIDENCE

_POINTS, _CENTRES = 2000, 60
_SMALLEST_SIZE, _GROWTH = 30, 1.4
# Variances, with that of the noise as 1. Curvature adds to a normal direction, and the edge of a
# neighbourhood takes from a tangent one.
_NOISE_AT_MOST, _SIGNAL_AT_LEAST = 1.7, 2.6
#: Chance alone seldom makes one variance this many times the next.
_GAP = 2.0
#: From one size to the next, the variance along a curve grows by 2, and across a void by more.
_LEAP = 3.5
#: The confidence of a reading that was overruled, and of one that may be all noise.
_OVERRULED, UNCONFIRMED = 0.65, LOW_CONFIDENCE / 2


def without_noise(
    points: np.ndarray, dimension: np.ndarray, certainty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's dimension and certainty, once directions that hold only noise are discounted.

    The noise of `points` has variance 1. The points of one dimension are checked together.
    """
    checked, trust = dimension.copy(), certainty.copy()
    space = Euclidean(points[some_rows(len(points), _POINTS)])
    if space.size < 2 * _SMALLEST_SIZE:
        return checked, np.minimum(trust, UNCONFIRMED)
    for voted in np.unique(dimension[dimension > 0]):
        alike = np.flatnonzero(dimension == voted)
        with uncounted():
            centres = points[alike[some_rows(len(alike), _CENTRES)]]
            near = space.nearest_to(centres, space.size // 2).indices
        shown = _directions_above_noise(space.coordinates, near)
        if 0 < shown < voted:
            checked[alike], trust[alike] = shown, _OVERRULED
        elif not shown and voted == points.shape[1]:
            trust[alike] = np.minimum(trust[alike], UNCONFIRMED)
    return checked, trust


def _directions_above_noise(points: np.ndarray, near: np.ndarray) -> int:
    """How many directions first outgrow the noise while the others stay at it; 0 if none do."""
    size, widest = _SMALLEST_SIZE, np.inf
    while size <= near.shape[1]:
        variances = np.median(local_spreads(points[near[:, :size]]) ** 2, axis=0)
        if variances[0] > _LEAP * widest:
            return 0
        count = int(np.sum(variances > _NOISE_AT_MOST))
        following = variances[count] if count < len(variances) else 0
        if count and variances[count - 1] >= max(_SIGNAL_AT_LEAST, _GAP * following):
            return count
        size, widest = round(size * _GROWTH), variances[0]
    return 0

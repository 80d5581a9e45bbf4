"""A quick look at whether a search for equations could succeed, for those who can do without."""

import numpy as np

from ...space.monomials import count, up_to
from ...space.spaces import CoordinateSpace
from ...work import progress
from .taubin import taubin

# Limits that keep the look to hundredths of a second. Quadrics in 19 variables fit within them.
_MOST_ROWS, _MOST_MONOMIALS, _HIGHEST_DEGREE = 600, 220, 8
_FEW_ROWS = 64
# Points past the number of monomials, without which any polynomial fits.
_SPARE_ROWS = 6
# A direction with less than this share of the largest spread is a linear equation and its noise.
_FLAT = 0.01
# On the scorecard's shapes, no equation is confirmed that is not this much closer than the next.
_GAP = 4
# Or a quadric is this close, in radii: rounded data can have very many that are nearly as close.
_CLOSE_QUADRIC = 1e-3


def may_have_curved_equations(space: CoordinateSpace, rows: np.ndarray) -> bool:
    """Whether some polynomial past the linear ones stands out in Taubin's fit to these rows."""
    points = space.coordinates[rows[:: 1 + len(rows) // _MOST_ROWS]]
    points = points if space.homogeneous else points - points.mean(axis=0)
    # A few rows show at once that a wide table spans too many directions for any quadric.
    spreads = np.linalg.svdvals(points[:: 1 + len(points) // _FEW_ROWS])
    if count(int((spreads > _FLAT * spreads[0]).sum()), 2, True) > 2 * _MOST_MONOMIALS:
        return False
    _, spreads, axes = np.linalg.svd(points, full_matrices=False)
    points = points @ axes[spreads > _FLAT * spreads[0]].T
    variables, most = points.shape[1], min(_MOST_MONOMIALS, len(points) - _SPARE_ROWS)
    if variables < 2 + space.homogeneous:
        return False
    points /= np.sqrt((points**2).sum(axis=1).mean())
    for degree in range(2, _HIGHEST_DEGREE + 1):
        if count(variables, degree, space.homogeneous) > most:
            break
        progress(degree / _HIGHEST_DEGREE)
        monomials = up_to(variables, degree)
        columns = np.flatnonzero(monomials.degrees >= (degree if space.homogeneous else 0))
        table = monomials.at(points)
        distances = taubin(monomials, columns, table).distances
        is_close = degree == 2 and distances[0] < _CLOSE_QUADRIC
        if is_close or (distances[1:] > _GAP * distances[:-1]).any():
            return True
    return False

"""Finding the rows within reach of any of a few origins, each with a reach of its own."""

import numpy as np
from numba import njit

from ...space.spaces import CoordinateSpace
from ...space.thinning import by_rank
from ...work import progress

_BRANCHES = 16


class Reachable:
    """Boxes round runs of the sample in its search order, and boxes round runs of those."""

    def __init__(self, space: CoordinateSpace) -> None:
        self._antipodal = space.homogeneous
        self.points = space.coordinates.take(space.order, 0)
        self._levels = [(self.points, self.points)]
        while len(self._levels) < 2 or len(self._levels[-1][0]) > 4 * _BRANCHES:
            progress(0)
            low, high = self._levels[-1]
            starts = np.arange(0, len(low), _BRANCHES)
            self._levels.append(
                (np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts))
            )

    def near(
        self, origins: np.ndarray, reach: np.ndarray, exact: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Places in `points` within the squared lengths `reach`, and how many each stands for.

        Past about the nearest `exact`, they are thinned by rank.
        """
        columns, boxes = origins.T.copy(), np.arange(len(self._levels[-1][0]))
        counts = np.ones(len(boxes))
        for level in reversed(range(len(self._levels))):
            gaps = _gaps(*self._levels[level], boxes, columns, reach, self._antipodal)
            touched = np.flatnonzero(gaps < np.inf)
            if level == 0:
                break
            touched = touched[np.argsort(gaps[touched])]
            allowed = max(exact // _BRANCHES ** (level - 1), 4096)
            ranks, times = by_rank(len(touched) * _BRANCHES, allowed)
            parents = touched[ranks // _BRANCHES]
            boxes, counts = boxes[parents] * _BRANCHES + ranks % _BRANCHES, counts[parents] * times
            real = boxes < len(self._levels[level - 1][0])
            boxes, counts = boxes[real], counts[real]
        return boxes[touched], counts[touched]


@njit(nogil=True, cache=True, fastmath={"contract", "reassoc", "nnan", "nsz"})
def _gaps(
    low: np.ndarray,
    high: np.ndarray,
    boxes: np.ndarray,
    origins: np.ndarray,
    reach: np.ndarray,
    antipodal: bool,
) -> np.ndarray:
    """The least squared chord from each box to the columns of `origins`; infinite if none of them
    reaches it. A chord is never longer than the projective distance, so no box is lost."""
    width, count = origins.shape
    gaps, squares = np.empty(len(boxes)), np.empty(count)
    for place in range(len(boxes)):
        box, least, reached = boxes[place], np.inf, 0
        for side in range(1 + antipodal):
            for origin in range(count):
                squares[origin] = 0.0
            for axis in range(width):
                start, end = low[box, axis], high[box, axis]
                if side:
                    start, end = -end, -start
                for origin in range(count):
                    value = origins[axis, origin]
                    step = value - min(max(value, start), end)
                    squares[origin] += step * step
            for origin in range(count):
                reached += squares[origin] <= reach[origin]
                least = min(least, squares[origin])
        gaps[place] = least if reached else np.inf
    return gaps

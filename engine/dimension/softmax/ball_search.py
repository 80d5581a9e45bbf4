"""Finding the points in a union of balls, each with its own radius."""

import numpy as np
from numba import njit

from ...space.box_tree import LEAF_SIZE
from ...space.spaces import CoordinateSpace
from ...space.subsample import by_rank

# The search goes down four levels of the tree at a time.
_DESCENDANTS = 16


class BallSearch:
    """`points` are the space's coordinates in the order of its `tree`."""

    def __init__(self, space: CoordinateSpace) -> None:
        self._antipodal = space.homogeneous
        self.tree = space.tree
        self.points = space.coordinates.take(self.tree.order, 0)

    def within(
        self, origins: np.ndarray, squared_radii: np.ndarray, unthinned: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The places in `points` that lie in any ball, and how many points each stands for.

        Past about the nearest `unthinned`, they are thinned by rank.
        """
        tree, balls = self.tree, (origins.T.copy(), squared_radii, self._antipodal)
        top = first_leaf = len(tree.low) // 2
        while top > 4 * _DESCENDANTS:
            top //= _DESCENDANTS
        nodes, counts = np.arange(top, 2 * top), np.ones(top)
        points_each = LEAF_SIZE * first_leaf // top
        while points_each > 1:
            squares = _to_boxes(tree.low, tree.high, nodes, *balls)
            touched = np.flatnonzero(squares < np.inf)
            touched = touched[np.argsort(squares[touched])]
            parts = _DESCENDANTS if points_each > LEAF_SIZE else LEAF_SIZE
            points_each //= parts
            ranks, times = by_rank(len(touched) * parts, max(unthinned // points_each, 4096))
            parents = touched[ranks // parts]
            # Below the leaves, the same numbering goes on to the points.
            nodes, counts = nodes[parents] * parts + ranks % parts, counts[parents] * times
        places = nodes - first_leaf * LEAF_SIZE
        inside = places < len(self.points)
        inside[inside] = _to_boxes(self.points, self.points, places[inside], *balls) < np.inf
        return places[inside], counts[inside]


@njit(nogil=True, cache=True, fastmath={"contract", "reassoc", "nnan", "nsz"})
def _to_boxes(
    low: np.ndarray,
    high: np.ndarray,
    boxes: np.ndarray,
    origins: np.ndarray,
    squared_radii: np.ndarray,
    antipodal: bool,
) -> np.ndarray:
    """The least squared chord from each box to the columns of `origins`; infinite if no ball
    meets it. A chord is never longer than the projective distance, so no box is lost."""
    width, count = origins.shape
    found, squares = np.empty(len(boxes)), np.empty(count)
    for place in range(len(boxes)):
        box, least, hits = boxes[place], np.inf, 0
        for side in range(2 if antipodal else 1):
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
                hits += squares[origin] <= squared_radii[origin]
                least = min(least, squares[origin])
        found[place] = least if hits else np.inf
    return found

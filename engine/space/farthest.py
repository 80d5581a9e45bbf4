"""Farthest-point sampling: each next point is the one farthest from those already taken."""

import numpy as np
from numba import njit

from ..work import progress
from .spaces import CoordinateSpace, Space, chord_angle

_LEAF = 64
# Coordinates compared between two chances to cancel.
_BURST = 30_000_000


def farthest_points(space: Space, count: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` rows, and the covering radius of the first 1, 2, … of them.

    The seed picks the first row. No point is taken twice, so fewer rows come back when the sample
    has fewer distinct points; the last radius is then 0.
    """
    first = int(np.random.default_rng(seed).integers(space.size))
    count = min(count, space.size)
    if isinstance(space, CoordinateSpace):
        return _through_boxes(space, count, first)
    rows, radii, gaps = [first], [], np.full(space.size, np.inf)
    while True:
        np.minimum(gaps, space.distances(np.array(rows[-1:]))[0], out=gaps)
        radii.append(gaps.max())
        if len(rows) == count or radii[-1] == 0:
            return np.array(rows), np.array(radii)
        rows.append(int(gaps.argmax()))
        progress(len(rows) / count)


def _through_boxes(space: CoordinateSpace, count: int, first: int) -> tuple[np.ndarray, np.ndarray]:
    """A new point can only bring closer those near it, and a tree of boxes finds them.

    Node k has the children 2k and 2k + 1, and each leaf holds `_LEAF` consecutive points.
    """
    order = space.order
    points = space.coordinates[order]
    starts = np.arange(0, space.size, _LEAF)
    leaves = 1 << (len(starts) - 1).bit_length()
    filled = slice(leaves, leaves + len(starts))
    low = np.full((2 * leaves, points.shape[1]), np.inf)
    high, widest = -low, np.zeros(2 * leaves)
    for corner, extreme in ((low, np.minimum), (high, np.maximum)):
        progress(0)
        corner[filled] = extreme.reduceat(points, starts)
        for level in leaves >> np.arange(1, leaves.bit_length()):
            children = corner[2 * level : 4 * level]
            corner[level : 2 * level] = extreme(children[::2], children[1::2])
    widest[: filled.stop] = np.inf
    for node in range(leaves - 1, 0, -1):
        widest[node] = max(widest[2 * node], widest[2 * node + 1])

    gaps, squares = np.full(space.size, np.inf), np.zeros(count)
    places = np.full(count + 1, np.argmax(order == first))
    done = 0
    while done < count and widest[1] > 0:
        done = _advance(points, space.homogeneous, low, high, gaps, widest, places, squares, done)
        progress(done / count)
    chords = np.sqrt(squares[:done])
    radii = chord_angle(chords) if space.homogeneous else chords
    return order[places[:done]].astype(np.int64), radii


@njit(nogil=True, cache=True)
def _advance(
    points: np.ndarray,
    antipodal: bool,
    low: np.ndarray,
    high: np.ndarray,
    gaps: np.ndarray,
    widest: np.ndarray,
    places: np.ndarray,
    squares: np.ndarray,
    done: int,
) -> int:
    """Take points for one burst. `gaps` are squared chords, and `widest` their maxima by node."""
    size, width = points.shape
    leaves = len(widest) // 2
    stack = np.empty(128, np.int64)
    new = np.empty(width)
    effort = 0
    while done < len(squares) and widest[1] > 0 and effort < _BURST:
        for side in range(1 + antipodal):
            for axis in range(width):
                new[axis] = (1 - 2 * side) * points[places[done], axis]
            stack[0], height = 1, 1
            while height:
                height -= 1
                node = stack[height]
                # A negative entry is a node whose children have both been seen.
                if node < 0:
                    widest[-node] = max(widest[-2 * node], widest[1 - 2 * node])
                    continue
                square = 0.0
                for axis in range(width):
                    square += max(low[node, axis] - new[axis], new[axis] - high[node, axis], 0) ** 2
                if square >= widest[node]:
                    continue
                if node < leaves:
                    stack[height], stack[height + 1] = -node, 2 * node
                    stack[height + 2] = 2 * node + 1
                    height += 3
                    continue
                start, most = (node - leaves) * _LEAF, 0.0
                for place in range(start, min(start + _LEAF, size)):
                    square = 0.0
                    for axis in range(width):
                        square += (points[place, axis] - new[axis]) ** 2
                    gaps[place] = min(gaps[place], square)
                    most = max(most, gaps[place])
                widest[node] = most
                effort += _LEAF * (width + 4)
        node = 1
        while node < leaves:
            node = 2 * node + (widest[2 * node + 1] > widest[2 * node])
        place = (node - leaves) * _LEAF
        while gaps[place] < widest[1]:
            place += 1
        squares[done] = widest[1]
        done += 1
        places[done] = place
    return done

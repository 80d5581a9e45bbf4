"""Farthest-point sampling: each next point is the one farthest from those already taken."""

import numpy as np
from numba import njit

from ..work import progress
from .box_tree import BoxTree, by_node
from .spaces import CoordinateSpace, Space, chord_angle

# Coordinates compared between two chances to cancel.
_EFFORT_PER_CALL = 30_000_000


def farthest_points(space: Space, count: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` rows, and the covering radius of the first 1, 2, … of them.

    The seed picks the first row. No point is taken twice, so fewer rows come back when the sample
    has fewer distinct points; the last radius is then 0.
    """
    first = int(np.random.default_rng(seed).integers(space.size))
    count = min(count, space.size)
    if isinstance(space, CoordinateSpace):
        return _through_boxes(space, count, first)
    rows, radii, to_taken = [first], [], np.full(space.size, np.inf)
    while True:
        np.minimum(to_taken, space.distances(np.array(rows[-1:]))[0], out=to_taken)
        radii.append(to_taken.max())
        if len(rows) == count or radii[-1] == 0:
            return np.array(rows), np.array(radii)
        rows.append(int(to_taken.argmax()))
        progress(len(rows) / count)


def _through_boxes(space: CoordinateSpace, count: int, first: int) -> tuple[np.ndarray, np.ndarray]:
    """A new point changes the distances of only those near it, and the tree finds them."""
    tree = space.tree
    to_taken = np.full(tree.rows.shape, np.inf)
    largest = by_node(np.maximum, to_taken, 0)
    places, squares = np.full(count + 1, np.argmax(tree.order == first)), np.zeros(count)
    done = 0
    while done < count and largest[1] > 0:
        done = _take(tree, space.homogeneous, to_taken, largest, places, squares, done)
        progress(done / count)
    chords = np.sqrt(squares[:done])
    return tree.order[places[:done]], chord_angle(chords) if space.homogeneous else chords


@njit(nogil=True, cache=True)
def _take(
    tree: BoxTree,
    antipodal: bool,
    to_taken: np.ndarray,
    largest: np.ndarray,
    places: np.ndarray,
    squares: np.ndarray,
    done: int,
) -> int:
    """Extend `places`, and their squared covering radii `squares`, past the first `done`.

    `to_taken[leaf, k]` is a point's squared distance to the nearest one taken, and `largest` the
    maximum of that under each node. Returns how many are done when it is time to report progress.
    """
    leaves, low, high = tree.leaves, tree.low, tree.high
    (_, width, leaf_size), first_leaf = leaves.shape, len(low) // 2
    stack, new, to_new = np.empty(128, np.int64), np.empty(width), np.empty(leaf_size)
    effort = 0
    while done < len(squares) and largest[1] > 0 and effort < _EFFORT_PER_CALL:
        for side in range(2 if antipodal else 1):
            for axis in range(width):
                value = leaves[places[done] // leaf_size, axis, places[done] % leaf_size]
                new[axis] = -value if side else value
            stack[0], height = 1, 1
            while height:
                height -= 1
                node = stack[height]
                # A negative entry is a node whose children have both been seen.
                if node < 0:
                    largest[-node] = max(largest[-2 * node], largest[1 - 2 * node])
                    continue
                square = 0.0
                for axis in range(width):
                    square += max(low[node, axis] - new[axis], new[axis] - high[node, axis], 0) ** 2
                if square >= largest[node]:
                    continue
                if node < first_leaf:
                    stack[height], stack[height + 1] = -node, 2 * node
                    stack[height + 2] = 2 * node + 1
                    height += 3
                    continue
                leaf, most = node - first_leaf, 0.0
                for k in range(leaf_size):
                    to_new[k] = 0.0
                for axis in range(width):
                    value = new[axis]
                    for k in range(leaf_size):
                        to_new[k] += (leaves[leaf, axis, k] - value) ** 2
                for k in range(leaf_size):
                    to_taken[leaf, k] = min(to_taken[leaf, k], to_new[k])
                    most = max(most, to_taken[leaf, k])
                largest[node] = most
                effort += leaf_size * (width + 4)
        node, k = 1, 0
        while node < first_leaf:
            node = 2 * node + (largest[2 * node + 1] > largest[2 * node])
        while to_taken[node - first_leaf, k] < largest[1]:
            k += 1
        squares[done] = largest[1]
        done += 1
        places[done] = (node - first_leaf) * leaf_size + k
    return done

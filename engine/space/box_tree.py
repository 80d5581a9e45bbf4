"""A k-d tree with tight boxes and wide leaves.

The tree is plain arrays. The kernels that walk it read the leaf size from their shapes, because
numba's cache would not notice a change in this file.
"""

import numpy as np

LEAF_SIZE = 64


class BoxTree:
    """Node 1 is the root, node i has the children 2i and 2i + 1, and leaf j is `first_leaf + j`.

    `order` lists the rows leaf by leaf; an index into it is a *place*. `leaves[leaf, axis, k]`
    holds the coordinates, and `rows[leaf, k]` the rows; the last leaf is filled up with its last
    point. `low[node]` and `high[node]` are the corners of a box, infinite for an empty node.
    """

    def __init__(self, points: np.ndarray, order: np.ndarray | None = None) -> None:
        """`order` may be that of an earlier tree of the same points."""
        self.order = _median_splits(points) if order is None else order
        self.rows = np.pad(self.order, (0, -len(points) % LEAF_SIZE), "edge").reshape(-1, LEAF_SIZE)
        self.first_leaf = 1 << (len(self.rows) - 1).bit_length()
        self.leaves = np.empty((len(self.rows), points.shape[1], LEAF_SIZE))
        for start in range(0, len(self.rows), 64):
            self.leaves[start : start + 64] = points.take(self.rows[start : start + 64], 0).mT
        self.low = self.by_node(np.minimum, self.leaves, np.inf)
        self.high = self.by_node(np.maximum, self.leaves, -np.inf)

    def by_node(self, combine: np.ufunc, values: np.ndarray, empty: float) -> np.ndarray:
        """For each node, `combine` of the `values[leaf, ..., k]` under it, or else `empty`."""
        level = self.first_leaf
        nodes = np.full((2 * level, *values.shape[1:-1]), empty, values.dtype)
        nodes[level : level + len(values)] = combine.reduce(values, axis=-1)
        while level > 1:
            children = nodes[level : 2 * level]
            nodes[level // 2 : level] = combine(children[::2], children[1::2])
            level //= 2
        return nodes


def _median_splits(points: np.ndarray) -> np.ndarray:
    """Halve runs of `LEAF_SIZE`·2ʲ rows, each along its widest coordinate, down to the leaves."""
    size = len(points)
    order = np.arange(size)
    run = LEAF_SIZE << ((size - 1) // LEAF_SIZE).bit_length()
    while run > LEAF_SIZE:
        whole = size - size % run
        for rows in order[:whole].reshape(-1, run), order[None, whole:]:
            if rows.size and rows.shape[1] > run // 2:
                some = points.take(rows[:, :: rows.shape[1] // 12].T, axis=0)
                axis = np.abs(some - some.mean(axis=0)).sum(axis=0).argmax(axis=1)
                halves = points[rows, axis[:, None]].argpartition(run // 2, axis=1)
                rows[:] = np.take_along_axis(rows, halves, axis=1)
        run //= 2
    return order

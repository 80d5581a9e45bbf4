"""A k-d tree with tight boxes and wide leaves.

The kernels that walk it read the leaf size from its arrays, because numba's cache would not notice
a change in this file.
"""

from typing import NamedTuple

import numpy as np

LEAF_SIZE = 64


class BoxTree(NamedTuple):
    """Node 1 is the root, node i has the children 2i and 2i + 1, and the leaves are the later half.

    `order` lists the rows leaf by leaf; an index into it is a *place*. `leaves[leaf, axis, k]`
    holds the coordinates, and `rows[leaf, k]` the rows; the last leaf is filled up with its last
    point. `low[node]` and `high[node]` are the corners of a box, infinite for an empty node.
    """

    order: np.ndarray
    rows: np.ndarray
    leaves: np.ndarray
    low: np.ndarray
    high: np.ndarray


def box_tree(points: np.ndarray) -> BoxTree:
    order = _median_splits(points)
    rows = np.pad(order, (0, -len(points) % LEAF_SIZE), "edge").reshape(-1, LEAF_SIZE)
    leaves = np.empty((len(rows), points.shape[1], LEAF_SIZE))
    for start in range(0, len(rows), 64):
        leaves[start : start + 64] = points.take(rows[start : start + 64], 0).mT
    low, high = by_node(np.minimum, leaves, np.inf), by_node(np.maximum, leaves, -np.inf)
    return BoxTree(order, rows, leaves, low, high)


def by_node(combine: np.ufunc, values: np.ndarray, empty: float) -> np.ndarray:
    """For each node, `combine` of the `values[leaf, ..., k]` under it, or else `empty`."""
    level = 1 << (len(values) - 1).bit_length()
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

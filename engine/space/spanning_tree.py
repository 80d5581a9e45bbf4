"""The exact minimal spanning tree of any space, by Borůvka's algorithm.

Each round joins every component to its nearest *foreign* point, one of another component. The
lists of nearest neighbours settle most components; only a point whose whole list is in its own
component, and which could still beat that component's best edge, searches further.
"""

import numpy as np
from numba import njit

from ..threads import cached_property
from ..work import map_chunks, progress, stage
from .box_tree import BoxTree
from .spaces import CoordinateSpace, Space, chord_angle

_LISTED_NEIGHBOURS = 8
# Up to this many pairs, measuring them all is quicker than searching the tree.
_DIRECT_PAIRS = 20_000


def spanning_tree(space: Space) -> tuple[np.ndarray, np.ndarray]:
    """The tree's m − 1 edges, as pairs of rows, and their lengths, shortest first."""
    size = space.size
    edges, lengths = np.empty((size - 1, 2), np.int64), np.empty(size - 1)
    if size < 2:
        return edges, lengths
    with stage(0, 0.5):
        listed, distances = map(np.ascontiguousarray, space.nearest(_LISTED_NEIGHBOURS))
    foreign = _ForeignSearch(space)
    component = np.arange(size)
    # `to_foreign` is a lower bound on a row's distance to foreign points; `partner` is a foreign
    # point at just that distance, or -1.
    partner, to_foreign = np.full(size, -1), np.zeros(size)
    found = 0
    while found < size - 1:
        done = 1 - np.log(size - found) / np.log(size) / 2
        _read_lists(listed, distances, component, partner, to_foreign)
        best = np.full(size, np.inf)
        np.minimum.at(best, component, np.where(partner < 0, np.inf, to_foreign))
        # The largest component would cost the most to search, and the others will join it.
        largest = int(np.bincount(component).argmax())
        rows = np.flatnonzero((to_foreign < best[component]) & (component != largest))
        if len(rows):
            rows = rows[np.argsort(component[rows], kind="stable")]
            with stage(done, done):
                partner[rows], to_foreign[rows] = foreign.nearest(rows, component, best)
        found = _join(component, largest, partner, to_foreign, edges, lengths, found)
        progress(done)
    order = np.argsort(lengths, kind="stable")
    return edges[order], lengths[order]


class _ForeignSearch:
    """Finds the nearest point of another component."""

    def __init__(self, space: Space) -> None:
        self._space = space

    def nearest(self, rows: np.ndarray, component: np.ndarray, best: np.ndarray) -> np.ndarray:
        """Partners of `rows`, and their distances. A row that cannot beat `best` may get none."""
        space = self._space

        def compare(chunk: slice) -> np.ndarray:
            distances = space.distances(rows[chunk])
            distances[component[rows[chunk], None] == component] = np.inf
            return np.stack([distances.argmin(axis=1), distances.min(axis=1)])

        if not isinstance(space, CoordinateSpace) or len(rows) * space.size <= _DIRECT_PAIRS:
            return np.hstack(map_chunks(compare, len(rows), 1_000_000 // space.size))

        tree = self._tree
        members = component[tree.rows]
        # The component that holds all of a node's points, or -1 if there is no such.
        owner = tree.by_node(np.minimum, members, space.size)
        owner[owner != tree.by_node(np.maximum, members, -1)] = -1
        # The tree measures chords, which order the pairs as the projective distance does.
        bounds = best[component[rows]]
        if space.homogeneous:
            bounds = 2 * np.sin(np.minimum(bounds, np.pi) / 2)

        def search(chunk: slice) -> np.ndarray:
            boxes = tree.leaves, tree.rows, tree.low, tree.high, space.homogeneous
            origins = np.ascontiguousarray(space.coordinates[rows[chunk]], float)
            return _search(*boxes, members, owner, origins, component[rows[chunk]], bounds[chunk])

        # Sized for the worst case, in which the boxes exclude nothing.
        step = max(16, 400_000_000 // space.coordinates.size)
        found = np.hstack(map_chunks(search, len(rows), step))
        if space.homogeneous:
            found[1] = chord_angle(found[1])
        return found

    @cached_property
    def _tree(self) -> BoxTree:
        return self._space.tree  # type: ignore[attr-defined]


@njit(nogil=True, cache=True)
def _read_lists(
    listed: np.ndarray,
    distances: np.ndarray,
    component: np.ndarray,
    partner: np.ndarray,
    to_foreign: np.ndarray,
) -> None:
    """Give each row without a foreign partner the first foreign point in its list, if any."""
    for row in range(len(component)):
        if partner[row] >= 0 and component[partner[row]] != component[row]:
            continue
        partner[row] = -1
        for place in range(listed.shape[1]):
            if distances[row, place] >= to_foreign[row]:
                to_foreign[row] = distances[row, place]
                if component[listed[row, place]] != component[row]:
                    partner[row] = listed[row, place]
                    break


@njit(nogil=True, cache=True)
def _search(
    leaves: np.ndarray,
    rows: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    antipodal: bool,
    members: np.ndarray,
    owner: np.ndarray,
    origins: np.ndarray,
    components: np.ndarray,
    bounds: np.ndarray,
) -> np.ndarray:
    """`origins` come grouped by component, so that each one's result bounds the next search."""
    (_, width, leaf_size), first_leaf = leaves.shape, len(low) // 2
    found, stack, squares = (
        np.empty((2, len(origins))),
        np.empty(128, np.int64),
        np.empty(leaf_size),
    )
    own, best = -1, 0.0
    for query in range(len(origins)):
        if components[query] != own:
            own, best = components[query], bounds[query] * bounds[query]
        found[0, query] = -1
        for side in range(2 if antipodal else 1):
            sign = -1.0 if side else 1.0
            stack[0], height = 1, 1
            while height:
                height -= 1
                node = stack[height]
                if node >= first_leaf:
                    leaf = node - first_leaf
                    for k in range(leaf_size):
                        squares[k] = np.inf if members[leaf, k] == own else 0.0
                    for axis in range(width):
                        value = sign * origins[query, axis]
                        for k in range(leaf_size):
                            squares[k] += (leaves[leaf, axis, k] - value) ** 2
                    for k in range(leaf_size):
                        if squares[k] < best:
                            best, found[0, query] = squares[k], rows[leaf, k]
                    continue
                previous = np.inf
                for child in range(2 * node, 2 * node + 2):
                    if owner[child] == own:
                        continue
                    square = 0.0
                    for axis in range(width):
                        value = sign * origins[query, axis]
                        square += max(low[child, axis] - value, value - high[child, axis], 0.0) ** 2
                    if square < best:
                        stack[height] = child
                        # The nearer child goes on top.
                        if previous < square:
                            stack[height - 1], stack[height] = child, child - 1
                        height += 1
                        previous = square
        found[1, query] = np.sqrt(best)
    return found


@njit(nogil=True, cache=True)
def _join(
    component: np.ndarray,
    largest: int,
    partner: np.ndarray,
    to_foreign: np.ndarray,
    edges: np.ndarray,
    lengths: np.ndarray,
    found: int,
) -> int:
    """Add each component's shortest edge, unless it closes a cycle, whose edges would all tie."""
    size = len(component)
    chosen = np.full(size, -1)
    for row in range(size):
        own = component[row]
        if (
            partner[row] >= 0
            and own != largest
            and (chosen[own] < 0 or to_foreign[row] < to_foreign[chosen[own]])
        ):
            chosen[own] = row
    for own in range(size):
        row = chosen[own]
        if row >= 0:
            one, other = _root(component, row), _root(component, partner[row])
            if one != other:
                component[max(one, other)] = min(one, other)
                edges[found, 0], edges[found, 1], lengths[found] = (
                    row,
                    partner[row],
                    to_foreign[row],
                )
                found += 1
    for row in range(size):
        component[row] = component[component[row]]
    return found


@njit(nogil=True, cache=True)
def _root(parent: np.ndarray, row: int) -> int:
    while parent[row] != row:
        parent[row] = parent[parent[row]]
        row = parent[row]
    return row

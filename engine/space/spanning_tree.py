"""The exact minimal spanning tree of any space, by Borůvka's algorithm.

Each round joins every component to its nearest foreign point. The lists of nearest neighbours
settle most components; only a point whose whole list is in its own component, and which could
still beat that component's best edge, searches further.
"""

from functools import cached_property

import numpy as np
from numba import njit

from ..work import map_chunks, progress, stage
from .spaces import CoordinateSpace, Space, chord_angle

_LISTED_NEIGHBOURS = 8
_LEAF_SIZE = 24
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
    # No foreign point is nearer to a row than its `gap`; `partner` is one at that distance, or -1.
    partner, gap = np.full(size, -1), np.zeros(size)
    found = 0
    while found < size - 1:
        done = 1 - np.log(size - found) / np.log(size) / 2
        _read_lists(listed, distances, component, partner, gap)
        best = np.full(size, np.inf)
        np.minimum.at(best, component, np.where(partner < 0, np.inf, gap))
        # The largest component would cost the most to search, and the others will reach it.
        resting = int(np.bincount(component).argmax())
        rows = np.flatnonzero((gap < best[component]) & (component != resting))
        if len(rows):
            rows = rows[np.argsort(component[rows], kind="stable")]
            with stage(done, done):
                partner[rows], gap[rows] = foreign.nearest(rows, component, best)
        found = _join(component, resting, partner, gap, edges, lengths, found)
        progress(done)
    order = np.argsort(lengths, kind="stable")
    return edges[order], lengths[order]


class _ForeignSearch:
    """Finds the nearest point of another component."""

    def __init__(self, space: Space) -> None:
        self._space = space

    def nearest(self, rows: np.ndarray, component: np.ndarray, best: np.ndarray) -> np.ndarray:
        """The partners and gaps of `rows`. A row that cannot beat `best` may get no partner."""
        space = self._space

        def compare(chunk: slice) -> np.ndarray:
            distances = space.distances(rows[chunk])
            distances[component[rows[chunk], None] == component] = np.inf
            return np.stack([distances.argmin(axis=1), distances.min(axis=1)])

        if not isinstance(space, CoordinateSpace) or len(rows) * space.size <= _DIRECT_PAIRS:
            return np.hstack(map_chunks(compare, len(rows), 1_000_000 // space.size))

        leaves, low, high = self._tree
        members = component[leaves]
        owner = _up_the_tree(members, np.minimum)
        owner[owner != _up_the_tree(members, np.maximum)] = -1
        # The tree measures chords, which order the pairs as the projective distance does.
        signs = 2 if space.homogeneous else 1
        bounds = best[component[rows]]
        if space.homogeneous:
            bounds = 2 * np.sin(np.minimum(bounds, np.pi) / 2)
        points = np.ascontiguousarray(space.coordinates)

        def descend(chunk: slice) -> np.ndarray:
            tree = leaves, low, high, owner
            return _descend(points, signs, *tree, component, rows[chunk], bounds[chunk])

        # Sized for the worst case, in which the boxes exclude nothing.
        found = np.hstack(map_chunks(descend, len(rows), max(16, 400_000_000 // points.size)))
        if space.homogeneous:
            found[1] = chord_angle(found[1])
        return found

    @cached_property
    def _tree(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A complete k-d tree: the rows of each leaf, and the corners of each node's box."""
        points = self._space.coordinates  # type: ignore[attr-defined]
        depth = (len(points) // _LEAF_SIZE).bit_length()
        width = -(-len(points) // 2**depth)
        nodes = (np.arange(width << depth) % len(points))[None]
        for _ in range(depth):
            progress(0)
            probes = points[nodes[:, :: nodes.shape[1] // 8].T]
            keys = points[nodes, np.ptp(probes, axis=0).argmax(axis=1)[:, None]]
            half = nodes.shape[1] // 2
            nodes = np.take_along_axis(nodes, keys.argpartition(half), axis=1).reshape(-1, half)
        low, high = points[nodes[:, 0]], points[nodes[:, 0]]
        for place in nodes.T:
            progress(0)
            np.minimum(low, points[place], out=low)
            np.maximum(high, points[place], out=high)
        return (
            nodes,
            _up_the_tree(low[:, None], np.minimum),
            _up_the_tree(high[:, None], np.maximum),
        )


def _up_the_tree(leaves: np.ndarray, combine: np.ufunc) -> np.ndarray:
    """`combine` over all under each node. The root is 0; i's children are 2i + 1 and 2i + 2."""
    levels = [combine.reduce(leaves, axis=1)]
    while len(levels[0]) > 1:
        levels.insert(0, combine(levels[0][::2], levels[0][1::2]))
    return np.concatenate(levels)


@njit(nogil=True, cache=True)
def _read_lists(
    listed: np.ndarray,
    distances: np.ndarray,
    component: np.ndarray,
    partner: np.ndarray,
    gap: np.ndarray,
) -> None:
    for row in range(len(component)):
        if partner[row] >= 0 and component[partner[row]] != component[row]:
            continue
        partner[row] = -1
        for place in range(listed.shape[1]):
            if distances[row, place] >= gap[row]:
                gap[row] = distances[row, place]
                if component[listed[row, place]] != component[row]:
                    partner[row] = listed[row, place]
                    break


@njit(nogil=True, cache=True)
def _descend(
    points: np.ndarray,
    signs: int,
    leaves: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    owner: np.ndarray,
    component: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
) -> np.ndarray:
    """`rows` come grouped by component, so that each one's find bounds the next one's search."""
    found = np.empty((2, len(rows)))
    waiting = np.empty(128, np.int64)
    first_leaf = len(leaves) - 1
    own, best = -1, 0.0
    for query in range(len(rows)):
        row = rows[query]
        if component[row] != own:
            own, best = component[row], bounds[query] * bounds[query]
        found[0, query] = -1
        for flipped in range(signs):
            sign = 1.0 - 2 * flipped
            waiting[0], count = 0, 1
            while count:
                count -= 1
                node = waiting[count]
                if node >= first_leaf:
                    for other in leaves[node - first_leaf]:
                        if component[other] != own:
                            square = 0.0
                            for axis in range(points.shape[1]):
                                step = sign * points[row, axis] - points[other, axis]
                                square += step * step
                            if square < best:
                                best, found[0, query] = square, other
                    continue
                previous = np.inf
                for child in range(2 * node + 1, 2 * node + 3):
                    if owner[child] == own:
                        continue
                    square = 0.0
                    for axis in range(points.shape[1]):
                        value = sign * points[row, axis]
                        step = max(low[child, axis] - value, value - high[child, axis], 0.0)
                        square += step * step
                    if square < best:
                        waiting[count] = child
                        if previous < square:
                            waiting[count - 1], waiting[count] = child, child - 1
                        count += 1
                        previous = square
        found[1, query] = np.sqrt(best)
    return found


@njit(nogil=True, cache=True)
def _join(
    component: np.ndarray,
    resting: int,
    partner: np.ndarray,
    gap: np.ndarray,
    edges: np.ndarray,
    lengths: np.ndarray,
    found: int,
) -> int:
    """Add each component's shortest edge, unless it closes a cycle, whose edges would all tie."""
    size = len(component)
    chosen = np.empty(size, np.int64)
    for row in range(size):
        chosen[row] = -1
    for row in range(size):
        own = component[row]
        if (
            partner[row] >= 0
            and own != resting
            and (chosen[own] < 0 or gap[row] < gap[chosen[own]])
        ):
            chosen[own] = row
    for own in range(size):
        row = chosen[own]
        if row >= 0:
            one, other = _root(component, row), _root(component, partner[row])
            if one != other:
                component[max(one, other)] = min(one, other)
                edges[found, 0], edges[found, 1], lengths[found] = row, partner[row], gap[row]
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

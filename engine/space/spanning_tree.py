"""The exact minimal spanning tree of any space, by Borůvka's algorithm.

Each round joins every component to its nearest *foreign* point, one of another component. The
lists of nearest neighbours settle most components; only a point whose whole list is in its own
component, and which could still beat that component's best edge, searches further.
"""

import numpy as np
from numba import njit

from ..work import map_chunks, progress, stage, uncounted
from .box_tree import BoxTree, by_node
from .neighbours import Exclusion, Neighbours, search_tree
from .spaces import CoordinateSpace, Space, chord_angle

_LISTED_NEIGHBOURS = 8


def spanning_tree(space: Space) -> tuple[np.ndarray, np.ndarray]:
    """The tree's m − 1 edges, as pairs of rows, and their lengths, shortest first."""
    size = space.size
    edges, lengths = np.empty((size - 1, 2), np.int64), np.empty(size - 1)
    if size < 2:
        return edges, lengths
    with stage(0, 0.5):
        listed = Neighbours(*map(np.ascontiguousarray, space.nearest(_LISTED_NEIGHBOURS)))
    tree = None
    component = np.arange(size)
    # `to_foreign` is a lower bound on a row's distance to foreign points; `partner` is a foreign
    # point at just that distance, or -1.
    partner, to_foreign = np.full(size, -1), np.zeros(size)
    found = 0
    while found < size - 1:
        done = 1 - np.log(size - found) / np.log(size) / 2
        _read_lists(listed, component, partner, to_foreign)
        best = np.full(size, np.inf)
        np.minimum.at(best, component, np.where(partner < 0, np.inf, to_foreign))
        # The largest component would cost the most to search, and the others will join it.
        largest = int(np.bincount(component).argmax())
        rows = np.flatnonzero((to_foreign < best[component]) & (component != largest))
        if len(rows):
            rows = rows[np.argsort(component[rows], kind="stable")]
            if tree is None and isinstance(space, CoordinateSpace):
                tree = space.tree
            with stage(done, 1), uncounted():
                nearest = _nearest_foreign(space, tree, rows, component, best[component[rows]])
            partner[rows], to_foreign[rows] = nearest
        rows = _join(component, largest, partner, to_foreign)
        new = slice(found, found + len(rows))
        edges[new, 0], edges[new, 1], lengths[new] = rows, partner[rows], to_foreign[rows]
        found += len(rows)
        progress(done)
    order = np.argsort(lengths, kind="stable")
    return edges[order], lengths[order]


def _nearest_foreign(
    space: Space, tree: BoxTree | None, rows: np.ndarray, component: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    """Partners of `rows`, and their distances. One that cannot beat its bound may get none."""

    def compare(chunk: slice) -> np.ndarray:
        distances = space.distances(rows[chunk])
        distances[component[rows[chunk], None] == component] = np.inf
        return np.stack([distances.argmin(axis=1), distances.min(axis=1)])

    if tree is None or not isinstance(space, CoordinateSpace):
        return np.hstack(map_chunks(compare, len(rows), 1_000_000 // space.size))
    members = component[tree.rows]
    owner = by_node(np.minimum, members, space.size)
    owner[owner != by_node(np.maximum, members, -1)] = -1
    if space.homogeneous:
        # The tree measures chords, which order the pairs as the projective distance does.
        bounds = 2 * np.sin(np.minimum(bounds, np.pi) / 2)

    def search(chunk: slice) -> np.ndarray:
        origins, groups = space.coordinates[rows[chunk]], component[rows[chunk]]
        partners, chords = np.full(len(origins), -1), bounds[chunk]
        for sign in (1.0, -1.0) if space.homogeneous else (1.0,):
            near = Neighbours.empty(len(origins), 1)
            search_tree(tree, sign * origins, near, Exclusion(members, owner, groups, chords))
            partners = np.where(near.distances[:, 0] < chords, near.indices[:, 0], partners)
            chords = near.distances[:, 0]
        return np.stack([partners, chord_angle(chords) if space.homogeneous else chords])

    # Sized for the worst case, in which the boxes exclude nothing.
    return np.hstack(map_chunks(search, len(rows), max(16, 400_000_000 // space.coordinates.size)))


@njit(nogil=True, cache=True)
def _read_lists(
    listed: Neighbours, component: np.ndarray, partner: np.ndarray, to_foreign: np.ndarray
) -> None:
    """Give each row without a foreign partner the first foreign point in its list, if any."""
    indices, distances = listed
    for row in range(len(component)):
        if partner[row] >= 0 and component[partner[row]] != component[row]:
            continue
        partner[row] = -1
        for place in range(indices.shape[1]):
            if distances[row, place] >= to_foreign[row]:
                to_foreign[row] = distances[row, place]
                if component[indices[row, place]] != component[row]:
                    partner[row] = indices[row, place]
                    break


@njit(nogil=True, cache=True)
def _join(
    component: np.ndarray, largest: int, partner: np.ndarray, to_foreign: np.ndarray
) -> np.ndarray:
    """Merge the components along their shortest edges, and return the rows that those start at."""
    size = len(component)
    chosen = np.full(size, -1)
    for row in range(size):
        own = component[row]
        is_shortest = chosen[own] < 0 or to_foreign[row] < to_foreign[chosen[own]]
        if partner[row] >= 0 and own != largest and is_shortest:
            chosen[own] = row
    starts = []
    for row in chosen:
        if row >= 0:
            one, other = _root(component, row), _root(component, partner[row])
            # Where lengths tie, an edge can close a cycle.
            if one != other:
                component[max(one, other)] = min(one, other)
                starts.append(row)
    for row in range(size):
        component[row] = component[component[row]]
    return np.array(starts)


@njit(nogil=True, cache=True)
def _root(parent: np.ndarray, row: int) -> int:
    while parent[row] != row:
        parent[row] = parent[parent[row]]
        row = parent[row]
    return row

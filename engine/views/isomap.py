"""Landmark Isomap (de Silva and Tenenbaum): coordinates from distances along the shape."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ..space.classical_scaling import landmark_scaling
from ..space.graphs import adjacency
from ..space.spaces import Space
from ..space.spanning_tree import spanning_tree
from ..space.subsample import some_rows
from ..work import progress
from .extension import extended

#: The shortest paths among so many take about a second.
_MOST_POINTS = 10_000
#: Enough to connect a sampled surface, and few enough not to bridge its folds.
_NEIGHBOURS = 12


def isomap(space: Space, landmarks: int, axes: int) -> np.ndarray:
    """Up to `axes` coordinates. Rows beyond a subsample are placed by their nearest ones in it."""
    rows = some_rows(space.size, _MOST_POINTS)
    part = space if len(rows) == space.size else space.subset(rows)
    sources = some_rows(part.size, landmarks)
    positions = landmark_scaling(_geodesics(part, sources).T, sources)[:, :axes]
    return extended(space, rows, positions)


def _geodesics(space: Space, sources: np.ndarray) -> np.ndarray:
    """The lengths of the shortest paths in the neighbour graph, as `[source, row]`."""
    near = space.nearest(_NEIGHBOURS)
    # The spanning tree joins the pieces that the neighbour graph leaves apart.
    tree, tree_lengths = spanning_tree(space)
    own = np.repeat(np.arange(space.size), near.indices.shape[1])
    edges, first = np.unique(
        np.vstack([np.column_stack([own, near.indices.ravel()]), tree]), axis=0, return_index=True
    )
    lengths = np.concatenate([near.distances.ravel(), tree_lengths])[first]
    graph = adjacency(space.size, edges, lengths).tocsr()
    geodesics = np.empty((len(sources), space.size))
    for start in range(0, len(sources), 5):
        progress(start / len(sources))
        geodesics[start : start + 5] = dijkstra(graph, False, sources[start : start + 5])
    return geodesics

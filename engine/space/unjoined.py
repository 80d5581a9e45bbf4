"""Distances for the pairs that a distance matrix does not join, which it marks as infinite."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree

from ..work import progress

# Paths follow this many of each point's shortest edges, so that a dense matrix stays affordable.
_EDGES_A_POINT = 32
_STEPS_AT_ONCE = 2_000_000


def completed(matrix: np.ndarray) -> np.ndarray:
    """The matrix with the length of a shortest path in place of each infinite entry.

    Points with no path between them are put twice as far apart as any others. A filtration must
    not take these values for edges.
    """
    graph = _short_edges(matrix)
    filled = matrix.copy()
    incomplete = np.flatnonzero(np.isinf(matrix).any(axis=1))
    step = max(1, _STEPS_AT_ONCE // (graph.nnz + len(matrix)))
    for start in range(0, len(incomplete), step):
        progress(start / len(incomplete))
        rows = incomplete[start : start + step]
        paths = dijkstra(graph, directed=False, indices=rows)
        filled[rows] = np.where(np.isinf(matrix[rows]), paths, matrix[rows])
    filled = np.minimum(filled, filled.T)  # The two directions of a path round differently.
    apart = np.isinf(filled)
    filled[apart] = 2 * filled.max(where=~apart, initial=0) or 1
    return filled


def _short_edges(matrix: np.ndarray) -> csr_array:
    """Each point's shortest edges, with a spanning forest so that no piece falls apart."""
    # scipy takes 0 for a missing edge, and a repeated point is joined to its twin.
    lengths = np.maximum(matrix, np.finfo(float).tiny)
    np.fill_diagonal(lengths, np.inf)
    rank = min(_EDGES_A_POINT, len(matrix) - 1)
    longest = np.partition(lengths, rank - 1, axis=1)[:, rank - 1 : rank]
    lengths[np.isinf(lengths)] = 0
    forest = minimum_spanning_tree(csr_array(lengths))
    return csr_array(lengths * (lengths <= longest)).maximum(forest)

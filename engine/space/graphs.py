"""Lists of edges, in the form that scipy's graph routines take."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def adjacency(size: int, edges: np.ndarray, weights: np.ndarray) -> coo_array:
    """The sparse matrix that holds each of the `edges`, which are pairs of vertices, once."""
    # Before scipy 1.15, shortest paths refuse 64-bit indices.
    return coo_array((weights, tuple(edges.T.astype(np.int32))), shape=(size, size))


def component_labels(size: int, edges: np.ndarray) -> np.ndarray:
    """Each vertex's connected component, numbered from 0 in the order of their first vertices."""
    return connected_components(adjacency(size, edges, np.ones(len(edges))), directed=False)[1]

"""Graphs, and their connected components."""

import numpy as np
from numba import njit
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def adjacency(size: int, edges: np.ndarray, weights: np.ndarray) -> coo_array:
    """The sparse matrix that holds each of the `edges`, which are pairs of vertices, once."""
    # Before scipy 1.15, shortest paths refuse 64-bit indices.
    return coo_array((weights, tuple(edges.T.astype(np.int32))), shape=(size, size))


def component_labels(size: int, edges: np.ndarray) -> np.ndarray:
    """Each vertex's connected component, numbered from 0 in the order of their first vertices."""
    return connected_components(adjacency(size, edges, np.ones(len(edges))), directed=False)[1]


@njit(nogil=True, cache=True)
def linked_components(links: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """The first vertex of each vertex's component, where i joins the `links[i]` of its own colour.

    On a table of neighbours this takes under a third of scipy's time, and releases the GIL.
    """
    # Union and find, in which a parent always comes before its child.
    parent = np.arange(len(links)).astype(np.int32)
    for vertex in range(len(links)):
        for other in links[vertex]:
            if colours[other] == colours[vertex]:
                later, earlier = parent[vertex], parent[other]
                while later != earlier:
                    if later < earlier:
                        later, earlier = earlier, later
                    above = parent[later]
                    parent[later] = min(above, earlier)
                    later = earlier if above == later else above
    for vertex in range(len(links)):
        parent[vertex] = parent[parent[vertex]]
    return parent

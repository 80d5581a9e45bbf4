"""Short loops round a given hole."""

from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ..space.graphs import adjacency

#: Vertices in rising order.
Simplex = tuple[int, ...]
#: Coefficients modulo a prime, none of them 0.
Chain = dict[Simplex, int]

_FURTHER_ROOTS = 8


def shortest_loop(
    lengths: dict[Simplex, float], cocycle: Chain, prime: int, roots: Simplex
) -> tuple[float, Chain]:
    """A short simple loop along the edges of `lengths` on which `cocycle` does not sum to 0.

    The shortest one through a root is two shortest paths and an edge. After `roots`, some vertices
    of the best loop so far are tried as roots too.
    """
    edges = np.array(list(lengths))
    first, second = edges.T
    size = 1 + max(second.max(), *roots)
    # scipy takes a weight of 0 for a missing edge.
    weights = np.fromiter(lengths.values(), float) + np.finfo(float).tiny
    graph = adjacency(size, edges, weights).tocsr()
    values = np.array([cocycle.get(edge, 0) for edge in lengths])

    def through(root: int) -> tuple[float, list[int]]:
        distances, parents = dijkstra(graph, False, root, return_predecessors=True)
        # The cocycle's sum along each shortest path, by doubling the steps.
        sums, ancestors = np.zeros(size, int), np.where(parents < 0, np.arange(size), parents)
        down, up = parents[second] == first, parents[first] == second
        sums[second[down]], sums[first[up]] = values[down], -values[up]
        for _ in range(int(size).bit_length()):
            sums, ancestors = sums + sums[ancestors], ancestors[ancestors]
        winds = (sums[first] + values - sums[second]) % prime != 0
        totals = np.where(winds, distances[first] + weights + distances[second], np.inf)
        edge = totals.argmin()
        if np.isinf(totals[edge]):
            return np.inf, []
        left, right = [int(first[edge])], [int(second[edge])]
        while left[-1] != right[-1]:
            farther = left if distances[left[-1]] > distances[right[-1]] else right
            farther.append(int(parents[farther[-1]]))
        return totals[edge] - 2 * distances[left[-1]], left[::-1] + right

    length, walk = min(map(through, roots))
    length, walk = min([(length, walk), *map(through, walk[:: 1 + len(walk) // _FURTHER_ROOTS])])
    return length, {(min(a, b), max(a, b)): 1 if a < b else prime - 1 for a, b in pairwise(walk)}

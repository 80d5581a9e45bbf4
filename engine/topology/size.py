"""How large a complex would be, found without building it."""

from math import comb

import numpy as np
import psutil
from scipy.sparse import csr_array

from ..errors import InputError
from ..space.spaces import Space
from .filtered_graph import FilteredGraph

_PROBED_EDGES = 600
_PROBED_ROWS = 400
_PROBED_COLUMNS = 20_000


def simplex_counts(graph: FilteredGraph, degree: int) -> tuple[np.ndarray, np.ndarray]:
    """Some scales, and the estimated number of simplices of dimension 1 to `degree` by each.

    Each simplex is counted at its last edge. For evenly spread edges, a clique is grown at random
    from earlier edges; the product of the numbers of choices is an unbiased count (Knuth, 1975).
    """
    total = len(graph.values)
    ends = np.unique(np.linspace(0, total, _PROBED_EDGES + 1).astype(int))
    probes = (ends[:-1] + ends[1:]) // 2
    places = graph.matrix(np.arange(1, total + 1, dtype=np.int32)).tocsr()
    places += places.T

    def earlier(vertices: np.ndarray) -> csr_array:
        """Row i marks the neighbours that `vertices[i]` has before the i-th probed edge."""
        rows = places[vertices]
        rows.data = rows.data <= np.repeat(probes, np.diff(rows.indptr))
        rows.eliminate_zeros()
        return rows

    random = np.random.default_rng(0)
    cliques = np.diff(ends).astype(float)
    counts, (first, added) = cliques.copy(), graph.edges[probes].T
    common = earlier(first)
    for step in range(1, degree):
        common = common.multiply(earlier(added))
        choices = np.diff(common.indptr)
        cliques *= choices / step
        counts += cliques
        picks = common.indptr[:-1] + (random.random(len(probes)) * choices).astype(int)
        added = np.append(common.indices, 0)[picks]
    return graph.values[ends[1:] - 1], np.cumsum(counts)


def simplex_count(graph: FilteredGraph, degree: int) -> float:
    return float(simplex_counts(graph, degree)[1][-1]) if len(graph.values) else 0.0


def probed_lengths(space: Space) -> np.ndarray:
    """The sorted edge lengths of a random sample of the pairs of different rows."""
    random = np.random.default_rng(0)
    rows, columns = (
        random.choice(space.size, min(count, space.size), replace=False)
        for count in (_PROBED_ROWS, _PROBED_COLUMNS)
    )
    return np.sort(space.edge_lengths(rows, columns)[rows[:, None] != columns])


def scale_with_edges(space: Space, edges: int) -> float:
    """The distance within which about this many pairs lie; infinite if there are no more."""
    share = edges / comb(space.size, 2)
    if share >= 1:
        return np.inf
    return float(np.quantile(probed_lengths(space), share, method="lower"))


def free_memory() -> float:
    """The bytes that a complex may take. Only refusals depend on this, never a choice."""
    return 0.8 * psutil.virtual_memory().available


def require_memory(needed: float, what: str, advice: str) -> None:
    if needed > (free := free_memory()):
        raise InputError(
            f"These settings need {what}, about {needed / 1e9:,.1f} GB, and {free / 1e9:.1f} GB "
            f"are free. {advice}"
        )

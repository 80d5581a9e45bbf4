"""Edge collapse: a far smaller graph whose cliques have the same persistent homology.

An edge is dominated when one common neighbour of its ends is joined to all the others, and can
then be removed without changing the homotopy type. Going from the last edge to the first, each is
delayed for as long as it stays dominated (Glisse and Pritam, "Swap, shift and trim to edge
collapse a filtration", 2022). At every scale the result is a subcomplex that the full complex
retracts onto, so its cycles are cycles of the full complex with the same lifetimes.

Neighbourhoods are sets of bits here, which is what makes this faster than gudhi's own collapse.
"""

from typing import Any

import numpy as np
from numba import boolean, int64, njit
from numba.extending import intrinsic

from .. import work
from .filtered_graph import DENSE_SIZE, FilteredGraph

#: The kinds of link of an edge. Each affects only higher degrees than the one before it.
EMPTY, DISCONNECTED, CONNECTED, CONE = range(4)

_NEVER = np.iinfo(np.int32).max
_ONE = np.uint64(1)
# Another round follows if one leaves less than this share of the edges.
_WORTH_REPEATING = 0.85
# Words of bits compared in one step, which is the work between two chances to cancel.
_EFFORT_PER_STEP = 20_000_000


class OverBudget(Exception):
    """The collapse used up the effort allowed for it."""


def collapse(graph: FilteredGraph, rounds: int = 6, most_steps: float = np.inf) -> FilteredGraph:
    """Collapse in up to `rounds` passes. Raises `OverBudget` if one needs over `most_steps`."""
    if graph.size > DENSE_SIZE:
        return work.isolated(_collapse_sparse, graph)
    for done in range(rounds):
        before = len(graph.values)
        with work.stage(1 - 0.3**done, 1 - 0.3 ** (done + 1)):
            graph = _collapse_dense(graph, most_steps)
        if len(graph.values) >= _WORTH_REPEATING * before:
            break
    return graph


def classify_links(graph: FilteredGraph) -> np.ndarray:
    """For each edge, what the common neighbours of its ends form at the moment it appears.

    The homology that an edge adds is that of this link, two degrees up. So a loop is born only at
    an `EMPTY` link, a cavity only at a `DISCONNECTED` one, and nothing happens at a `CONE`.
    A graph too large to examine gets `EMPTY` throughout, which rules nothing out.
    """
    links = np.full(len(graph.edges), EMPTY, np.int8)
    if graph.size > DENSE_SIZE:
        return links
    early = _neighbourhoods(graph.size, graph.edges[:0])
    step = 4 * _EFFORT_PER_STEP // (graph.size + 500)
    for start in range(0, len(links), step):
        _classify(graph.edges[start : start + step], early, links[start : start + step])
        work.progress(start / len(links))
    return links


def _collapse_sparse(graph: FilteredGraph) -> FilteredGraph:
    from gudhi.flag_filtration.edge_collapse import reduce_graph

    smaller = reduce_graph(graph.matrix(graph.values))
    return FilteredGraph.from_unsorted(graph.size, np.c_[smaller.row, smaller.col], smaller.data)


def _collapse_dense(graph: FilteredGraph, most_steps: float) -> FilteredGraph:
    # An edge's time is the place of the first edge with its value.
    new_value = np.diff(graph.values, prepend=-1) > 0
    times = np.maximum.accumulate(np.arange(len(new_value), dtype=np.int32) * new_value)
    early = _neighbourhoods(graph.size, graph.edges)
    late, late_times = np.zeros_like(early), np.zeros((graph.size, graph.size), np.int32)
    remaining, steps = len(times), 0
    while remaining:
        steps += 1
        if steps > most_steps:
            raise OverBudget
        remaining = _delay(graph.edges, times, remaining, early, late, late_times)
        work.progress(1 - remaining / len(times))
    kept = np.flatnonzero(times != _NEVER)
    kept = kept[np.argsort(times[kept], kind="stable")]
    return FilteredGraph(graph.size, graph.edges[kept], graph.values[times[kept]])


def _trailing_zeros(_: Any, word: Any) -> Any:
    """The signature and the code of the one instruction that finds a word's lowest set bit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return int64(word), generate


_lowest_bit: Any = intrinsic(_trailing_zeros)


@njit(nogil=True, cache=True)
def _toggle_edge(bits: np.ndarray, u: int, v: int) -> None:
    bits[u, v >> 6] ^= _ONE << np.uint64(v & 63)
    bits[v, u >> 6] ^= _ONE << np.uint64(u & 63)


@njit(nogil=True, cache=True)
def _neighbourhoods(size: int, edges: np.ndarray) -> np.ndarray:
    """Row v has a bit for v and for each of its neighbours."""
    bits = np.zeros((size, (size + 63) // 64), np.uint64)
    for edge in range(len(edges)):
        _toggle_edge(bits, edges[edge, 0], edges[edge, 1])
    for vertex in range(size):
        bits[vertex, vertex >> 6] |= _ONE << np.uint64(vertex & 63)
    return bits


@njit(nogil=True, cache=True, inline="always")
def _dominating_vertex(
    common: np.ndarray,
    candidates: np.ndarray,
    early: np.ndarray,
    late: np.ndarray,
    late_times: np.ndarray,
    time: int,
) -> int:
    """A vertex of `common` that is joined to all the others at `time`, or -1."""
    words = len(common)
    for word in range(words):
        candidates[word] = common[word]
    for first in range(words):
        while candidates[first]:
            dominator = 64 * first + _lowest_bit(candidates[first])
            candidates[first] &= candidates[first] - _ONE
            missed, word = np.int64(-1), 0
            while missed < 0 and word < words:
                bits = common[word] & ~early[dominator, word]
                absent = bits & ~late[dominator, word]
                if absent:
                    missed = 64 * word + _lowest_bit(absent)
                while bits and missed < 0:
                    w = 64 * word + _lowest_bit(bits)
                    bits &= bits - _ONE
                    if late_times[dominator, w] > time:
                        missed = w
                word += 1
            if missed < 0:
                return int(dominator)
            # The vertex that this candidate misses rules out all others that miss it.
            for word in range(first, words):
                candidates[word] &= early[missed, word] | late[missed, word]
    return -1


@njit(nogil=True, cache=True)
def _classify(edges: np.ndarray, early: np.ndarray, links: np.ndarray) -> None:
    """Add `edges` to `early` in turn, recording the kind of each one's link."""
    words = early.shape[1]
    common, front = np.empty(words, np.uint64), np.empty(words, np.uint64)
    late, late_times = np.zeros_like(early), np.zeros((1, 1), np.int32)
    for edge in range(len(edges)):
        u, v = edges[edge, 0], edges[edge, 1]
        occupied = -1
        for word in range(words):
            common[word] = early[u, word] & early[v, word]
            if common[word]:
                occupied = word
        _toggle_edge(early, u, v)
        if occupied < 0:
            links[edge] = EMPTY
        elif _dominating_vertex(common, front, early, late, late_times, 0) >= 0:
            links[edge] = CONE
        else:
            # Flood the link from one vertex; `common` keeps those not visited yet.
            for word in range(words):
                front[word] = 0
            front[occupied] = common[occupied] & ~(common[occupied] - _ONE)
            links[edge], first = DISCONNECTED, occupied
            while first < words and links[edge] == DISCONNECTED:
                if not front[first]:
                    first += 1
                    continue
                w = 64 * first + _lowest_bit(front[first])
                front[first] &= front[first] - _ONE
                links[edge], first = CONNECTED, 0
                for word in range(words):
                    front[word] |= common[word] & early[w, word]
                    common[word] &= ~early[w, word]
                    if common[word]:
                        links[edge] = DISCONNECTED


@njit(nogil=True, cache=True)
def _delay(
    edges: np.ndarray,
    times: np.ndarray,
    remaining: int,
    early: np.ndarray,
    late: np.ndarray,
    late_times: np.ndarray,
) -> int:
    """Set the final `times` of the last few of the `remaining` edges; returns how many are left.

    `early` holds the edges not yet visited, and `late` those visited and kept. `late_times` has
    the times of the latter, and 0 for any other pair.
    """
    size, words = early.shape
    common, candidates = np.empty(words, np.uint64), np.empty(words, np.uint64)
    waiting, arrivals = np.empty(size, np.int64), np.empty(size, np.int64)
    effort = 0
    while remaining and effort < _EFFORT_PER_STEP:
        remaining -= 1
        u, v, time = edges[remaining, 0], edges[remaining, 1], int(times[remaining])
        _toggle_edge(early, u, v)
        # `common` has the ends' common neighbours so far. Those `waiting` join at their `arrivals`.
        count = 0
        for word in range(words):
            common[word] = early[u, word] & early[v, word]
            bits = (early[u, word] | late[u, word]) & (early[v, word] | late[v, word])
            bits ^= common[word]
            while bits:
                w = 64 * word + _lowest_bit(bits)
                bits &= bits - _ONE
                waiting[count], arrivals[count] = w, max(late_times[u, w], late_times[v, w])
                count += 1

        while time != _NEVER:
            still = 0
            for place in range(count):
                w = waiting[place]
                if arrivals[place] <= time:
                    common[w >> 6] |= _ONE << np.uint64(w & 63)
                else:
                    waiting[still], arrivals[still] = w, arrivals[place]
                    still += 1
            count = still
            effort += 16 * words + 4 * count
            dominator = _dominating_vertex(common, candidates, early, late, late_times, time)
            if dominator < 0:
                _toggle_edge(late, u, v)
                late_times[u, v] = late_times[v, u] = time
                break

            # The edge stays dominated until a common neighbour arrives that the dominator misses.
            time = _NEVER
            for place in range(count):
                w, arrival = waiting[place], arrivals[place]
                if arrival < time:
                    neighbours = early[dominator, w >> 6] | late[dominator, w >> 6]
                    joined = (neighbours >> np.uint64(w & 63)) & _ONE
                    if not joined or late_times[dominator, w] > arrival:
                        time = arrival
        times[remaining] = time
    return remaining

"""Cycles that represent bars, by column reduction of the boundary matrix.

gudhi pairs each simplex that gives birth to a class with the one that kills it, but keeps no
cycles. Knowing the pairs, only the few columns that one cycle depends on need reducing. Any cycle
whose last simplex is a bar's birth simplex is no boundary before that bar dies: if it were, the
simplex would have been paired sooner.
"""

import heapq
from collections.abc import Callable, Generator, Iterable
from typing import Any

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra

from .graph import ROUNDING

#: Vertices in rising order.
Simplex = tuple[int, ...]
#: Coefficients modulo the prime, none of them 0.
Chain = dict[Simplex, int]


def representative(
    build: Callable[[], Any], degree: int, prime: int, bar: tuple[float, float], twin: int
) -> Chain:
    """A cycle for the `twin`-th of the bars equal to `bar` in the simplex tree from `build`."""
    tree, unit = build()
    tree.compute_persistence(prime, -1, persistence_dim_max=tree.dimension() <= degree)
    pairs = [(tuple(sorted(a)), tuple(sorted(b))) for a, b in tree.persistence_pairs()]
    matrix = _Boundaries(tree, prime, {born: dies for born, dies in pairs if dies})
    own = sorted(pair for pair in pairs if len(pair[0]) == degree + 1)
    ends = [[tree.filtration(simplex) if simplex else np.inf for simplex in pair] for pair in own]
    equal = np.isclose(unit * np.array(ends), bar, rtol=ROUNDING, atol=0).all(axis=1)
    born, dies = own[np.flatnonzero(equal)[twin]]

    if degree > 1:
        return matrix.reduced(dies)[0] if dies else matrix.reduced(born, with_sum=True)[1]
    earlier = [
        tuple(edge)
        for edge, _ in tree.get_skeleton(1)
        if len(edge) == 2 and matrix.place(tuple(edge)) > matrix.place(born)
    ]
    loop = _shortest_loop(tree, born, earlier, prime)
    # The shortest loop of all may run round an older hole too, and so outlive the bar.
    if dies and not matrix.bounds(loop, dies):
        return _shortest_loop(tree, born, matrix.reduced(dies)[0].keys() - {born}, prime)
    return loop


class _Boundaries:
    """The boundary matrix, whose columns are reduced on demand."""

    def __init__(self, tree: Any, prime: int, killers: dict[Simplex, Simplex]) -> None:
        self._tree, self._prime, self._killers = tree, prime, killers
        self._columns: dict[Simplex, tuple[Chain, Chain]] = {}

    def place(self, simplex: Simplex) -> tuple[float, ...]:
        """A key that is least for the last simplex, with ties broken as gudhi breaks them."""
        return -self._tree.filtration(simplex), *(-vertex for vertex in reversed(simplex))

    def reduced(self, simplex: Simplex, with_sum: bool = False) -> tuple[Chain, Chain]:
        """The reduced column and, if asked, the sum of simplices whose boundary it is."""
        self._run(self._column(simplex, with_sum), with_sum)
        return self._columns[simplex]

    def bounds(self, cycle: Chain, simplex: Simplex) -> bool:
        """Whether `cycle` is a boundary once `simplex` has appeared."""
        rest = dict(cycle)
        self._run(self._eliminate(rest, {}, self.place(simplex), None), False)
        return not rest

    def _run(self, first: Generator[Simplex, None, None], with_sum: bool) -> None:
        # Each reduction yields the columns that it waits for; recursion would go too deep.
        stack = [first]
        while stack:
            needed = next(stack[-1], None)
            if needed is None:
                stack.pop()
            else:
                stack.append(self._column(needed, with_sum))

    def _column(self, simplex: Simplex, with_sum: bool) -> Generator[Simplex, None, None]:
        faces = range(len(simplex))
        column = {simplex[:i] + simplex[i + 1 :]: (-1) ** i % self._prime for i in faces}
        total = {simplex: 1} if with_sum else {}
        yield from self._eliminate(column, total, self.place(simplex), simplex)
        self._columns[simplex] = column, total

    def _eliminate(
        self, column: Chain, total: Chain, until: tuple[float, ...], own: Simplex | None
    ) -> Generator[Simplex, None, None]:
        """Cancel the last simplex of `column` while a column up to the place `until` can."""
        heap = sorted((self.place(face), face) for face in column)
        while column:
            last = heapq.heappop(heap)[1]
            if last not in column:
                continue
            killer = self._killers.get(last)
            if killer is None or killer == own or self.place(killer) < until:
                return
            if killer not in self._columns:
                yield killer
            other, other_total = self._columns[killer]
            factor = -column[last] * pow(other[last], -1, self._prime)
            for face in other.keys() - column.keys():
                heapq.heappush(heap, (self.place(face), face))
            self._add(column, other, factor)
            self._add(total, other_total, factor)

    def _add(self, chain: Chain, other: Chain, factor: int) -> None:
        for simplex, coefficient in other.items():
            if value := (chain.pop(simplex, 0) + factor * coefficient) % self._prime:
                chain[simplex] = value


def _shortest_loop(tree: Any, closing: Simplex, edges: Iterable[Simplex], prime: int) -> Chain:
    """The edge `closing`, and the shortest way back along `edges`, in the order of the walk."""
    listed = list(edges)
    lengths = [tree.filtration(edge) + np.finfo(float).tiny for edge in listed]
    size = 1 + int(max(np.max(listed), *closing))
    graph = coo_matrix((lengths, np.transpose(listed)), shape=(size, size))
    start, vertex = closing
    before = dijkstra(graph, directed=False, indices=start, return_predecessors=True)[1].tolist()
    loop = {closing: 1}
    while vertex != start:
        step = vertex, before[vertex]
        loop[min(step), max(step)] = 1 if step[0] < step[1] else prime - 1
        vertex = step[1]
    return loop

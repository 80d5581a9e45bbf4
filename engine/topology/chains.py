"""Cycles that represent bars, by column reduction of the boundary matrix.

gudhi pairs each simplex that gives birth to a class with the one that kills it, but keeps no
cycles. Knowing the pairs, only the few columns that one cycle depends on need reducing. Any cycle
whose last simplex is a bar's birth simplex is no boundary before that bar dies: if it were, the
simplex would have been paired sooner.
"""

import heapq
from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from .graph import ROUNDING
from .loops import Chain, Simplex, shortest_loop

#: Yields each column that it waits for, since recursion would go too deep.
Reduction = Generator[Simplex, None, None]

# Terms added, after which a death column is given up for the birth column.
_PATIENCE = 500_000
# A loop at the bar's birth is preferred unless it is this much longer than a later one.
_SLACK = 1.15


def representative(
    build: Callable[[], Any],
    degree: int,
    prime: int,
    bar: tuple[float, float],
    twin: int,
    latest: float,
) -> Chain:
    """A cycle for the `twin`-th of the bars equal to `bar` in the simplex tree from `build`.

    A loop may use edges up to the scale `latest`; the tree must then cover the bar's whole life.
    """
    tree, unit = build()
    tree.compute_persistence(prime, -1, persistence_dim_max=tree.dimension() <= degree)
    pairs = [
        (tuple(sorted(born)), tuple(sorted(dies)))
        for born, dies in tree.persistence_pairs()
        if degree <= len(born) <= degree + 1
    ]
    matrix = _Boundaries(tree, prime, {born: dies for born, dies in pairs if dies})
    own = sorted(pair for pair in pairs if len(pair[0]) == degree + 1)
    ends = [[tree.filtration(simplex) if simplex else np.inf for simplex in pair] for pair in own]
    equal = np.isclose(unit * np.array(ends), bar, rtol=ROUNDING, atol=0).all(axis=1)
    born, dies = own[np.flatnonzero(equal)[twin]]
    if degree > 1:
        # The death column dies with the bar; the birth column may also enclose an older void.
        return (dies and matrix.reduced(dies, _PATIENCE)) or matrix.closed(born)

    edges = [
        tuple(s) for s, value in tree.get_skeleton(1) if len(s) == 2 and unit * value <= latest
    ]
    edges = sorted({born, *edges}, key=matrix.place, reverse=True)
    cocycle = matrix.cocycle(born, dies, edges)

    def shortest(some: list[Simplex]) -> tuple[float, Chain]:
        return shortest_loop({e: tree.filtration(e) for e in some}, cocycle, prime, born + dies)

    (length, loop), (later_length, later) = (
        shortest(edges[: edges.index(born) + 1]),
        shortest(edges),
    )
    for candidate in [loop, later] if length <= _SLACK * later_length else [later]:
        # It may run round an older hole as well, and so outlive the bar.
        if not dies or matrix.bounds(candidate, dies):
            return candidate
    return shortest(list(matrix.reduced(dies)))[1]


class _Boundaries:
    """The boundary matrix, whose columns are reduced on demand."""

    def __init__(self, tree: Any, prime: int, killers: dict[Simplex, Simplex]) -> None:
        self._tree, self._prime, self._killers = tree, prime, killers
        self._columns: dict[Simplex, tuple[Chain, Chain]] = {}
        self._places: dict[Simplex, tuple[float, ...]] = {}
        self._effort = 0

    def place(self, simplex: Simplex) -> tuple[float, ...]:
        """A key that is least for the last simplex, with ties broken as gudhi breaks them."""
        if simplex not in self._places:
            self._places[simplex] = -self._tree.filtration(simplex), *[-v for v in simplex[::-1]]
        return self._places[simplex]

    def reduced(self, simplex: Simplex, patience: float = np.inf) -> Chain:
        """The reduced column of a death simplex, or nothing if `patience` runs out."""
        if simplex not in self._columns:
            self._run(self._column(simplex, False), False, self._effort + patience)
        return self._columns.get(simplex, ({}, {}))[0]

    def closed(self, simplex: Simplex) -> Chain:
        """The cycle that a birth simplex closes."""
        self._run(self._column(simplex, True), True)
        return self._columns[simplex][1]

    def bounds(self, cycle: Chain, simplex: Simplex) -> bool:
        """Whether `cycle` is a boundary once `simplex` has appeared."""
        rest = dict(cycle)
        self._run(self._eliminate(rest, {}, self.place(simplex), None), False)
        return not rest

    def cocycle(self, born: Simplex, dies: Simplex, simplices: list[Simplex]) -> Chain:
        """Values on `simplices`, given in order: 1 on `born`, and 0 on each boundary before `dies`.

        So a cycle on which the values do not sum to 0 is no such boundary.
        """
        values = {born: 1}
        for simplex in simplices[simplices.index(born) + 1 :]:
            killer = self._killers.get(simplex)
            if killer and (not dies or self.place(killer) > self.place(dies)):
                column = self.reduced(killer)
                total = sum(column[face] * values[face] for face in column.keys() & values.keys())
                if value := -total * pow(column[simplex], -1, self._prime) % self._prime:
                    values[simplex] = value
        return values

    def _run(self, first: Reduction, with_sum: bool, limit: float = np.inf) -> None:
        stack = [first]
        while stack and self._effort < limit:
            needed = next(stack[-1], None)
            if needed is None:
                stack.pop()
            else:
                stack.append(self._column(needed, with_sum))

    def _column(self, simplex: Simplex, with_sum: bool) -> Reduction:
        faces = range(len(simplex))
        column = {simplex[:i] + simplex[i + 1 :]: (-1) ** i % self._prime for i in faces}
        total = {simplex: 1} if with_sum else {}
        yield from self._eliminate(column, total, self.place(simplex), simplex)
        self._columns[simplex] = column, total

    def _eliminate(
        self, column: Chain, total: Chain, until: tuple[float, ...], own: Simplex | None
    ) -> Reduction:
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
            for face in other:
                if face not in column:
                    heapq.heappush(heap, (self.place(face), face))
            self._add(column, other, factor)
            self._add(total, other_total, factor)

    def _add(self, chain: Chain, other: Chain, factor: int) -> None:
        self._effort += len(other)
        for simplex, coefficient in other.items():
            if value := (chain.pop(simplex, 0) + factor * coefficient) % self._prime:
                chain[simplex] = value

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

from .bars import ROUNDING
from .loops import Chain, Simplex, shortest_loop

#: Yields each column that it waits for, since recursion would go too deep.
Reduction = Generator[Simplex, None, None]

# Reducing a bar's death column may add this many terms. Past that, its birth column is used.
_MOST_TERMS = 500_000
# A loop at the bar's birth is preferred unless it is this much longer than a later one.
_LOOP_SLACK = 1.15


def representative(
    build: Callable[[], Any],
    degree: int,
    prime: int,
    bar: tuple[float, float],
    copy: int,
    latest: float,
) -> Chain:
    """A cycle for the bar nearest to `bar` in the simplex tree from `build`.

    Where several bars are equal, `copy` counts among them.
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
    ends = unit * np.array([[tree.filtration(s) if s else np.inf for s in pair] for pair in own])
    unequal = ~np.isclose(ends, bar, rtol=ROUNDING, atol=0)
    misfit = np.abs(np.subtract(ends, bar, out=np.zeros_like(ends), where=unequal)).max(axis=1)
    born, dies = own[misfit.argsort(kind="stable")[copy]]
    if degree > 1:
        # The death column dies with the bar; the birth column may also enclose an older void.
        surface = matrix.reduced(dies, _MOST_TERMS) if dies else {}
        return surface or matrix.cycle_closed_by(born)

    last = max(latest / unit, tree.filtration(born) * (1 + ROUNDING))
    edges = [tuple(s) for s, value in tree.get_skeleton(1) if len(s) == 2 and value <= last]
    edges = sorted({born, *edges}, key=matrix.order_key, reverse=True)
    cocycle = matrix.cocycle(born, dies, edges)

    def shortest(some: list[Simplex]) -> tuple[float, Chain]:
        return shortest_loop({e: tree.filtration(e) for e in some}, cocycle, prime, born + dies)

    length, loop = shortest(edges[: edges.index(born) + 1])
    later_length, later = shortest(edges)
    for candidate in [loop, later] if length <= _LOOP_SLACK * later_length else [later]:
        # It may run round an older hole as well, and so outlive the bar.
        if not dies or matrix.is_boundary(candidate, dies):
            return candidate
    return shortest(list(matrix.reduced(dies)))[1]


class _Boundaries:
    """The boundary matrix, whose columns are reduced on demand.

    `killers` maps each birth simplex to the death simplex whose reduced column ends in it.
    """

    def __init__(self, tree: Any, prime: int, killers: dict[Simplex, Simplex]) -> None:
        self._tree, self._prime, self._killers = tree, prime, killers
        # For each simplex: its reduced column, and the chain whose boundary that is.
        self._columns: dict[Simplex, tuple[Chain, Chain]] = {}
        self._keys: dict[Simplex, tuple[float, ...]] = {}
        self._terms_added = 0

    def order_key(self, simplex: Simplex) -> tuple[float, ...]:
        """A key that is least for the last simplex, with ties broken as gudhi breaks them."""
        if simplex not in self._keys:
            self._keys[simplex] = -self._tree.filtration(simplex), *[-v for v in simplex[::-1]]
        return self._keys[simplex]

    def reduced(self, simplex: Simplex, most_terms: float = np.inf) -> Chain:
        """The reduced column of a death simplex, or nothing if it takes over `most_terms`."""
        if simplex not in self._columns:
            self._run(self._column(simplex, False), False, self._terms_added + most_terms)
        return self._columns.get(simplex, ({}, {}))[0]

    def cycle_closed_by(self, simplex: Simplex) -> Chain:
        """The cycle that a birth simplex closes."""
        self._run(self._column(simplex, True), True)
        return self._columns[simplex][1]

    def is_boundary(self, cycle: Chain, simplex: Simplex) -> bool:
        """Whether `cycle` is a boundary once `simplex` has appeared."""
        rest = dict(cycle)
        self._run(self._eliminate(rest, {}, self.order_key(simplex), None), False)
        return not rest

    def cocycle(self, born: Simplex, dies: Simplex, simplices: list[Simplex]) -> Chain:
        """Values on `simplices`, given in order: 1 on `born`, and 0 on each boundary before `dies`.

        So a cycle on which the values do not sum to 0 is no such boundary.
        """
        values = {born: 1}
        for simplex in simplices[simplices.index(born) + 1 :]:
            killer = self._killers.get(simplex)
            if killer and (not dies or self.order_key(killer) > self.order_key(dies)):
                column = self.reduced(killer)
                total = sum(column[face] * values[face] for face in column.keys() & values.keys())
                if value := -total * pow(column[simplex], -1, self._prime) % self._prime:
                    values[simplex] = value
        return values

    def _run(self, first: Reduction, with_sum: bool, limit: float = np.inf) -> None:
        stack = [first]
        while stack and self._terms_added < limit:
            needed = next(stack[-1], None)
            if needed is None:
                stack.pop()
            else:
                stack.append(self._column(needed, with_sum))

    def _column(self, simplex: Simplex, with_sum: bool) -> Reduction:
        faces = range(len(simplex))
        column = {simplex[:i] + simplex[i + 1 :]: (-1) ** i % self._prime for i in faces}
        total = {simplex: 1} if with_sum else {}
        yield from self._eliminate(column, total, self.order_key(simplex), simplex)
        self._columns[simplex] = column, total

    def _eliminate(
        self, column: Chain, total: Chain, until: tuple[float, ...], own: Simplex | None
    ) -> Reduction:
        """Cancel the last simplex of `column` while a column no later than `until` can."""
        heap = sorted((self.order_key(face), face) for face in column)
        while column:
            last = heapq.heappop(heap)[1]
            if last not in column:
                continue
            killer = self._killers.get(last)
            if killer is None or killer == own or self.order_key(killer) < until:
                return
            if killer not in self._columns:
                yield killer
            other, other_total = self._columns[killer]
            factor = -column[last] * pow(other[last], -1, self._prime)
            for face in other:
                if face not in column:
                    heapq.heappush(heap, (self.order_key(face), face))
            self._add(column, other, factor)
            self._add(total, other_total, factor)

    def _add(self, chain: Chain, other: Chain, factor: int) -> None:
        self._terms_added += len(other)
        for simplex, coefficient in other.items():
            if value := (chain.pop(simplex, 0) + factor * coefficient) % self._prime:
                chain[simplex] = value

"""Coordinates of ordinary size in which simple fractions stay simple."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby, product
from typing import Self

import numpy as np

from ...space.monomials import Monomial
from ...threads import cached_property

#: A sample this many radii from the origin is moved there, or its terms would cancel.
FAR_OFF = 4
# A radius between these is of ordinary size, and keeps its unit.
_ORDINARY = 0.1, 100

Terms = dict[Monomial, Fraction]


@dataclass(frozen=True, eq=False)
class RoundCoordinates:
    """The coordinates (x − shift) / units, in round numbers.

    x is in the user's units: it is the sample's coordinates times the `divisors`.
    """

    shift: list[Fraction]
    units: list[Fraction]
    divisors: np.ndarray
    _expansions: dict[Monomial, list[tuple[Monomial, Fraction]]] = field(default_factory=dict)

    @classmethod
    def around(cls, centre: np.ndarray, radius: float, divisors: np.ndarray) -> Self:
        radii = (radius * divisors).tolist()
        steps = [Fraction(10) ** math.floor(math.log10(each)) for each in radii]
        far = (np.where(np.abs(centre) > FAR_OFF * radius, centre, 0.0) * divisors).tolist()
        shift = [round(Fraction(x) / step) * step for x, step in zip(far, steps, strict=True)]
        if len(set(radii)) > 1:
            # The nearest powers of ten bring the ratios of unlike columns nearest to 1.
            steps = [Fraction(10) ** round(math.log10(each)) for each in radii]
        low, high = _ORDINARY
        units = [Fraction(1) if low <= r < high else s for r, s in zip(radii, steps, strict=True)]
        return cls(shift, units, divisors)

    @cached_property
    def are_given(self) -> bool:
        return not any(self.shift) and set(self.units) == {1}

    @cached_property
    def lengths(self) -> np.ndarray:
        """How long each unit is in the sample's space."""
        return np.array(self.units, float) / self.divisors

    @property
    def stretch(self) -> np.ndarray:
        """Divided by this, all the coordinates measure distance in the longest of the units."""
        return self.lengths.max() / self.lengths

    def place(self, points: np.ndarray) -> np.ndarray:
        return (points * self.divisors - np.array(self.shift, float)) / np.array(self.units, float)

    def unit_of(self, monomial: Monomial) -> Fraction:
        return math.prod((self.units[variable] for variable in monomial), start=Fraction(1))

    def expand(self, terms: Terms) -> Terms:
        """The same polynomial in x, exactly, with its leading coefficient unchanged."""
        if self.are_given:
            return {term: terms[term] for term in sorted(terms, key=_leading_first) if terms[term]}
        leading_unit = self.unit_of(min(terms, key=_leading_first))
        expanded: Terms = defaultdict(Fraction)
        for monomial, number in terms.items():
            number *= leading_unit
            for term, share in self._in_x(monomial):
                expanded[term] += number * share
        order = sorted(expanded, key=_leading_first)
        return {term: expanded[term] for term in order if expanded[term]}

    def _in_x(self, monomial: Monomial) -> list[tuple[Monomial, Fraction]]:
        if monomial not in self._expansions:
            factors = (self._binomial(j, len(list(run))) for j, run in groupby(monomial))
            start = 1 / self.unit_of(monomial)
            self._expansions[monomial] = [
                (sum((part for part, _ in each), ()), math.prod((n for _, n in each), start=start))
                for each in product(*factors)
            ]
        return self._expansions[monomial]

    def _binomial(self, variable: int, power: int) -> list[tuple[Monomial, Fraction]]:
        """The nonzero terms of (x − shift)^power in one variable."""
        shift = self.shift[variable]
        return [
            ((variable,) * kept, math.comb(power, kept) * (-shift) ** (power - kept))
            for kept in range(0 if shift else power, power + 1)
        ]


def _leading_first(monomial: Monomial) -> tuple[int, Monomial]:
    return -len(monomial), monomial

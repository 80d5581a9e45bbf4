"""Coordinates of ordinary size, into which a polynomial is carried exactly."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

from ...errors import InputError
from ...space.monomials import from_exponents
from ...space.spaces import CoordinateSpace, Euclidean, Projective
from ...space.subsample import some_rows
from ...work import isolated
from ..fitting.round_coordinates import FAR_OFF, RoundCoordinates, Terms
from .feet import SparsePolynomial

# Moving the origin multiplies out each term, at about 10 µs for each new one.
_MOST_MOVED_TERMS = 200_000
# Up to this many terms, sympy removes repeated factors too fast for anyone to cancel.
_QUICK_TERMS = 300


@dataclass(frozen=True, eq=False)
class Frame:
    """The coordinates (x − centre) / lengths. Times `scale`, their distances are the sample's."""

    centre: np.ndarray
    lengths: np.ndarray
    scale: float
    homogeneous: bool

    @classmethod
    def around(cls, points: np.ndarray, divisors: np.ndarray, homogeneous: bool) -> Self:
        """For the sample `points / divisors`."""
        if homogeneous:
            return cls(np.zeros(len(divisors)), divisors, 1.0, True)
        points = points[some_rows(len(points), 2000)]
        middle = np.median(points, axis=0)
        radii = np.hypot.reduce(np.abs(points - middle) / divisors, axis=1)
        # A power of two changes no digit.
        scale = 2.0 ** math.frexp(np.median(radii[radii > 0]) if radii.any() else 1)[1]
        is_far = np.abs(middle) > FAR_OFF * scale * divisors
        return cls(np.where(is_far, middle, 0), divisors * scale, scale, False)

    def place(self, points: np.ndarray) -> np.ndarray:
        moved = (points - self.centre) / self.lengths
        return Projective.place(moved) if self.homogeneous else moved

    def space(self, local: np.ndarray) -> CoordinateSpace:
        return Projective(local) if self.homogeneous else Euclidean(local)

    def carry(self, terms: Terms) -> Terms:
        """In exact arithmetic: far from the origin, floats would cancel and lose the shape."""
        far = set(np.flatnonzero(self.centre).tolist())
        new = (math.prod(p + 1 for j, p in Counter(term).items() if j in far) for term in terms)
        if far and sum(new) > _MOST_MOVED_TERMS:
            raise InputError(
                "This polynomial has too many terms to be evaluated so far from the origin. "
                "Subtract the columns' means from the sample, and write it in those."
            )
        used = {j for term in terms for j in term}
        shift, ones = [Fraction(0)] * len(self.centre), [Fraction(1)] * len(self.centre)
        for j in used & far:
            shift[j] = -Fraction(self.centre[j])
        moved = RoundCoordinates(shift, ones, self.lengths)
        lengths = {j: Fraction(self.lengths[j]) for j in used}
        return {
            term: math.prod((lengths[j] for j in term), start=number)
            for term, number in (moved.expand(terms) if used & far else terms).items()
        }

    def polynomial(self, terms: Terms) -> SparsePolynomial:
        return SparsePolynomial.of(self.carry(terms), self.homogeneous)


def terms_of(polynomials: dict[str, Any]) -> list[Terms]:
    """From the value of a `Polynomials` field. A float is the decimal that it spells."""
    return [
        {from_exponents(exponents): Fraction(str(number)) for exponents, number in terms}
        for terms in polynomials["terms"]
    ]


def square_free(terms: Terms) -> Terms:
    """The polynomial with the same zeros and no repeated factor."""
    return _square_free(terms) if len(terms) <= _QUICK_TERMS else isolated(_square_free, terms)


def _square_free(terms: Terms) -> Terms:
    import sympy

    used = sorted({j for term in terms for j in term})
    by_exponents = {tuple(map(term.count, used)): number for term, number in terms.items()}
    whole = sympy.Poly.from_dict(by_exponents, *sympy.symbols(f"x:{len(used)}"), domain="QQ")
    return {
        tuple(used[j] for j in from_exponents(exponents)): Fraction(int(number.p), int(number.q))
        for exponents, number in whole.sqf_part().terms()
    }

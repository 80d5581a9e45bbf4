"""From fitted polynomials in local coordinates to readable ones in the data's own."""

import decimal
import math
from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby, product
from typing import Any, Self

import numpy as np

from ...space.monomials import Monomial, Monomials, to_exponents, up_to
from ...work import progress
from ..system import PolynomialSystem
from .coefficients import Simplifier
from .ideal import Generators, Ideal
from .spans import factorise, multiples_of, orthonormal, pivots, solved
from .taubin import gradient_gram, gradient_norms, mean_distances, whiten

_LARGEST_INTEGER_FACTOR = 100_000
Terms = dict[Monomial, Fraction]


@dataclass(frozen=True)
class Equation:
    """Terms in the data's coordinates, and the distance on held-out points in the data's units.

    `chance` is how likely an approximation would be to have fractions as simple.
    """

    terms: Terms
    rational: bool
    residual: float
    chance: float

    @property
    def degree(self) -> int:
        return max(map(len, self.terms))


@dataclass(frozen=True)
class _RoundCoordinates:
    """The coordinates (x − shift) / unit, in round numbers so that fractions stay simple."""

    shift: list[Fraction]
    unit: Fraction

    @classmethod
    def around(cls, centre: np.ndarray, radius: float) -> Self:
        step = Fraction(10) ** math.floor(math.log10(radius))
        far = np.where(np.abs(centre) > 4 * radius, centre, 0.0)
        shift = [round(Fraction(value) / step) * step for value in far.tolist()]
        return cls(shift, Fraction(1) if 0.1 <= radius < 100 else step)

    def place(self, points: np.ndarray) -> np.ndarray:
        return (points - np.array(self.shift, float)) / float(self.unit)

    def expand(self, terms: Terms) -> Terms:
        """The same polynomial in x, exactly, with its terms of top degree unchanged."""
        top = max(map(len, terms))
        expanded: Terms = defaultdict(Fraction)
        for monomial, number in terms.items():
            factors = (self._binomial(j, len(list(run))) for j, run in groupby(monomial))
            number *= self.unit ** (top - len(monomial))
            for choice in product(*factors):
                term = tuple(variable for part, _ in choice for variable in part)
                expanded[term] += math.prod((share for _, share in choice), start=number)
        order = sorted(expanded, key=lambda term: (-len(term), term))
        return {term: expanded[term] for term in order if expanded[term]}

    def _binomial(self, variable: int, power: int) -> list[tuple[Monomial, Fraction]]:
        """The nonzero terms of (x − shift)^power in one variable."""
        shift = self.shift[variable]
        return [
            ((variable,) * kept, math.comb(power, kept) * (-shift) ** (power - kept))
            for kept in range(0 if shift else power, power + 1)
        ]


def readable(
    ideal: Ideal, points: np.ndarray, basis: str
) -> tuple[list[Equation], PolynomialSystem]:
    """The ideal's equations, and their system. `points` are those it observes, in the data's units.

    Each linear equation eliminates one coordinate, and the others are written in the `free` rest.
    """
    system = ideal.system
    coordinates = _RoundCoordinates.around(system.centre, system.scale)
    size = len(system.centre)
    middle, free = coordinates.place(system.centre), np.arange(size)
    writer = _Writer(coordinates, coordinates.place(points), free, basis)
    equations: list[Equation] = []
    unwritten = [each for each in ideal.by_degree if each]
    if system.variables < size:
        normals = np.linalg.qr(system.axes, "complete").Q[:, system.variables :].T
        taken = pivots(normals, free[::-1], 0.3 if basis == "row-echelon" else 1)
        found = np.c_[-normals @ middle, normals]
        equations += writer.write(unwritten.pop(0), up_to(size, 1), found, taken + 1)[0]
        free = np.setdiff1d(free, taken)
        writer = replace(writer, points=writer.points[:, free], free=free)
    # The maps between the system's local coordinates and the free round ones.
    to_round = system.axes[free].T * (system.scale / float(coordinates.unit))
    to_local = np.linalg.inv(to_round)
    # `known` spans the written equations and their multiples, up to `degree`.
    known, degree, kept = np.zeros((0, 1)), 0, []
    for new in unwritten:
        monomials = new.monomials
        found = new.polynomials @ monomials.substitution(to_local, -middle[free] @ to_local)
        if len(known):
            for each in ideal.by_degree[degree : monomials.degree]:
                known = multiples_of(each.monomials, known, system.homogeneous)[1][: each.implied]
        known, degree = monomials.padded(known), monomials.degree
        written, found = writer.reduce(new, found, known)
        equations += written
        known = np.vstack([known, found])
        found = found @ monomials.substitution(to_round, middle[free])
        # The system gets the basis whose gradients are orthonormal on average over the sample.
        table = monomials.at(ideal.observed.points[new.fit.fitted])
        found = whiten(found @ (gradient_gram(monomials, table) / len(table)) @ found.T).T @ found
        kept.append(np.pad(found, ((0, 0), (0, len(system.exponents) - len(monomials)))))
    return equations, replace(system, coefficients=np.vstack(kept)) if kept else system


@dataclass(frozen=True)
class _Writer:
    """Its `points`, and the polynomials that it takes and gives, are in the `free` coordinates."""

    coordinates: _RoundCoordinates
    points: np.ndarray
    free: np.ndarray
    basis: str

    def reduce(
        self, new: Generators, found: np.ndarray, known: np.ndarray
    ) -> tuple[list[Equation], np.ndarray]:
        """`write`, after reducing `found` modulo the polynomials `known`."""
        monomials = new.monomials
        rising = np.arange(1, len(monomials))
        magnitudes = self._magnitudes(new, monomials)
        if len(known):
            taken = pivots(known * magnitudes, rising[::-1], 0.2)
            found = found - found[:, taken] @ solved(known, taken)
        falling = rising[np.argsort(-monomials.degrees[1:], kind="stable")]
        # A leading term must be larger than the coefficients' relative error.
        leniency = np.clip(3 * new.noise / new.best_rejected, 1e-3, 0.1)
        taken = pivots(found * magnitudes, falling, leniency if self.basis == "row-echelon" else 1)
        return self.write(new, monomials, found, taken)

    def write(
        self, new: Generators, monomials: Monomials, found: np.ndarray, taken: np.ndarray
    ) -> tuple[list[Equation], np.ndarray]:
        """Equations for `found` solved on the columns `taken`, and their simplified rows."""
        fit, unit, taken = new.fit, self.coordinates.unit, np.sort(taken)
        table = monomials.at(self.points)
        table /= gradient_norms(monomials, orthonormal(found), table)[:, None]
        triangle = factorise(np.linalg.qr, table[fit.fitted], "r")
        magnitudes = self._magnitudes(new, monomials) * np.linalg.norm(triangle[:, 0])
        # Fractions may be simple in the data's unit, or in the round one.
        units = dict.fromkeys([unit, Fraction(1)])
        scalings = [[each ** -len(term) for term in monomials.members] for each in units]
        found, terms, rational, chances = solved(found, taken), [], [], []
        for row, pivot in zip(found, taken.tolist(), strict=True):
            progress(0)
            simple = Simplifier(triangle, magnitudes, row.copy(), pivot, new)
            fractions = next(filter(None, map(simple.rational, scalings)), None)
            terms.append(fractions or simple.decimal())
            rational.append(fractions is not None and self.basis != "svd")
            chances.append(simple.chance)
            row[:] = 0
            row[list(terms[-1])] = list(terms[-1].values())
        if self.basis == "svd":
            # The orthonormal basis that is nearest to the simplified one.
            left, values, _ = np.linalg.svd(found, full_matrices=False)
            found = left / values @ left.T @ found
            terms = [{c: Fraction(f"{v:.14e}") for c, v in enumerate(row) if v} for row in found]
        residuals = mean_distances(monomials, found, table[fit.held]) * float(unit)
        in_data = [tuple(self.free[list(term)].tolist()) for term in monomials.members]
        equations = []
        for row, exact, *evidence in zip(terms, rational, residuals.tolist(), chances, strict=True):
            in_x = self.coordinates.expand({in_data[column]: row[column] for column in row})
            equations.append(Equation(_primitive(in_x) if exact else in_x, exact, *evidence))
        return equations, found

    def _magnitudes(self, new: Generators, monomials: Monomials) -> np.ndarray:
        """The size of each monomial in the box round the sample, by which its term is judged."""
        sizes = np.quantile(np.abs(self.points[new.fit.fitted]), 0.95, axis=0)
        sizes = np.where((sizes > 1e-12 * sizes.max()) & (monomials.degree > 1), sizes, sizes.max())
        return monomials.at(sizes[None])[0] + 1e-200


def _primitive(terms: Terms) -> Terms:
    """Scaled to coprime integers if those are small, and otherwise to a leading 1."""
    leading = next(iter(terms.values()))
    common = math.lcm(*((number / leading).denominator for number in terms.values()))
    times = (common if common <= _LARGEST_INTEGER_FACTOR else 1) / leading
    return {term: number * times for term, number in terms.items()}


def as_field(equations: list[Equation], variables: int) -> dict[str, Any]:
    """The value of a `Polynomials` field."""
    used = {term for equation in equations for term in equation.terms}
    exponents = {term: to_exponents(term, variables).tolist() for term in used}
    terms = [
        [[exponents[term], number] for term, number in zip(each.terms, _numbers(each), strict=True)]
        for each in equations
    ]
    return {"variables": variables, "terms": terms}


def _numbers(equation: Equation) -> list[Any]:
    """Fractions as text; else floats, unless they would lose the shape, as far from the origin."""
    numbers = list(equation.terms.values())
    if equation.rational:
        return [str(number) for number in numbers]
    if all(abs(n) < 1e300 and Fraction(repr(float(n))) == n for n in numbers):
        return [float(number) for number in numbers]
    return [_decimal(number) for number in numbers]


def _decimal(number: Fraction) -> str:
    """A finite decimal, in full."""
    exact = decimal.Context(prec=number.numerator.bit_length() + number.denominator.bit_length())
    return str(exact.divide(number.numerator, number.denominator).normalize(exact)).lower()

"""Writing out the generators of one degree."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ...space.monomials import Monomial, Monomials
from ...threads import cached_property
from ...work import progress
from .coefficients import Simplifier, shortest, whole_but_the_constant
from .ideal import Generators
from .round_coordinates import RoundCoordinates, Terms
from .spans import factorise, orthonormal, pivots, solved
from .sparse import SHORTER, can_search, sparser_basis
from .taubin import gradient_norms, mean_distances

ECHELON_BASES = ("sparse", "row-echelon")
_LARGEST_INTEGER_FACTOR = 100_000
# Nobody multiplies out a whole equation by more, just to clear its constant.
_LARGEST_FOR_A_CONSTANT = 100
# Simplifying may take the span this many times as far from the sample.
_WORSE = 1.2


@dataclass(frozen=True)
class Equation:
    """Terms in the user's units, and the distance on held-out points in the sample's space.

    `chance` is how likely an approximation would be to have fractions as simple.
    """

    terms: Terms
    rational: bool
    residual: float
    chance: float

    @property
    def degree(self) -> int:
        return max(map(len, self.terms))


@dataclass(frozen=True, eq=False)
class Writer:
    """For the generators `new`. Its `points` and `monomials` are in the `free` coordinates."""

    coordinates: RoundCoordinates
    points: np.ndarray
    free: np.ndarray
    basis: str
    new: Generators
    monomials: Monomials

    @cached_property
    def in_data(self) -> list[Monomial]:
        return [tuple(self.free[list(term)].tolist()) for term in self.monomials.members]

    def reduced(self, found: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An echelon form of `found` modulo the polynomials `known`, and its pivots."""
        new, monomials, magnitudes = self.new, self.monomials, self._magnitudes
        rising = np.arange(1, len(monomials))
        if len(known):
            taken = pivots(known * magnitudes, rising[::-1], 0.2)
            found = found - found[:, taken] @ solved(known, taken)
        falling = rising[np.argsort(-monomials.degrees[1:], kind="stable")]
        # A leading term must be larger than the coefficients' relative error.
        leniency = np.clip(3 * new.noise / new.best_rejected, 1e-3, 0.1)
        taken = pivots(found * magnitudes, falling, leniency if self.basis in ECHELON_BASES else 1)
        return solved(found, np.sort(taken)), np.sort(taken)

    def shorten(
        self, written: list[Equation], found: np.ndarray, known: np.ndarray
    ) -> tuple[list[Equation], np.ndarray] | None:
        """Like `write`, in a basis modulo `known` with fewer terms and no fewer fractions."""
        is_short = all(len(each.terms) <= 2 for each in written)
        is_unique = len(found) + len(known) == 1
        if is_short or is_unique or not can_search(len(found), len(self.monomials)):
            return None
        triangle, on_solid = self._triangle(self._table(found))
        # Coefficients are alike in size where the coordinates have one unit, whatever their range.
        sizes = self._sizes_of(alike=0.1)

        def cut(row: np.ndarray) -> np.ndarray:
            return shortest(triangle, on_solid, row / sizes, self.new, sizes) * sizes

        sparser = sparser_basis(self.monomials, found * sizes, known * sizes, cut)
        if sparser is None:
            return None
        rows = sparser / sizes
        # The pivot is the first of the large terms with the highest degree.
        is_large = np.abs(rows * sizes) >= 0.1 * np.abs(rows * sizes).max(axis=1, keepdims=True)
        taken = np.argmax(is_large * (self.monomials.degrees + 1), axis=1)
        rows /= rows[np.arange(len(rows)), taken, None]
        rows = np.array([whole_but_the_constant(triangle, on_solid, r, self.new) for r in rows])
        order = sorted(range(len(rows)), key=lambda i: (taken[i], *np.flatnonzero(rows[i])))
        shorter, rows = self.write(rows[order], taken[order])
        before, after = (sum(len(each.terms) for each in some) for some in (written, shorter))
        fractions = sum(each.rational for each in shorter)
        if fractions < sum(each.rational for each in written):
            return None
        if after > (before if fractions == len(shorter) else SHORTER * before):
            return None
        # Another basis of the same span is no less evidence that the fractions are true.
        least = max(each.chance for each in written)
        return [replace(each, chance=min(each.chance, least)) for each in shorter], rows

    def write(self, found: np.ndarray, taken: np.ndarray) -> tuple[list[Equation], np.ndarray]:
        """Equations for the rows `found`, which are 1 at `taken`, and rows to compute with."""
        fitted, found, table, in_data = found, found.copy(), self._table(found), self.in_data
        triangle, sizes = self._triangle(table)
        # Fractions may be simple in the data's unit, or in the round one.
        scalings = [[1 / self.coordinates.unit_of(term) for term in in_data]]
        if set(self.coordinates.units) != {1}:
            scalings.append([Fraction(1)] * len(in_data))
        terms, rational, chances = [], [], []
        for row, pivot in zip(found, taken.tolist(), strict=True):
            progress(0)
            simple = Simplifier(triangle, sizes, row.copy(), pivot, self.new)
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
        stretch, held = self._stretch, self.new.fit.held
        residuals = mean_distances(self.monomials, found * stretch, table[held] / stretch)
        residuals *= self.coordinates.lengths.max()
        equations = []
        for row, exact, *evidence in zip(terms, rational, residuals.tolist(), chances, strict=True):
            in_x = self.coordinates.expand({in_data[column]: row[column] for column in row})
            equations.append(Equation(_primitive(in_x) if exact else in_x, exact, *evidence))
        # In an ill-conditioned basis, dropping digits harms no equation but does move their span.
        worst, before = (
            np.linalg.norm(triangle / sizes @ orthonormal(rows * sizes).T, 2)
            for rows in (found, fitted)
        )
        return equations, found if all(rational) or worst <= _WORSE * before else fitted

    @cached_property
    def _stretch(self) -> np.ndarray:
        """Gradients and distances are those of the sample's space, where noise is alike."""
        return self.monomials.at(self.coordinates.stretch[None, self.free])[0]

    def _table(self, found: np.ndarray) -> np.ndarray:
        """The Vandermonde matrix, each row divided by the gradient of these polynomials."""
        table, stretch = self.monomials.at(self.points), self._stretch
        slopes = gradient_norms(self.monomials, orthonormal(found * stretch), table / stretch)
        return table / slopes[:, None]

    def _triangle(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """R of its fitted rows, and the sizes that R's columns would have on a solid."""
        triangle = factorise(np.linalg.qr, table[self.new.fit.fitted], "r")
        return triangle, self._magnitudes * np.linalg.norm(triangle[:, 0])

    @cached_property
    def _magnitudes(self) -> np.ndarray:
        """The size of each monomial in the box round the sample, by which its term is judged."""
        return self._sizes_of(alike=1)

    def _sizes_of(self, alike: float) -> np.ndarray:
        """A side of the box that has this share of the longest counts as just as long."""
        monomials, stretch = self.monomials, self.coordinates.stretch[self.free]
        sides = np.quantile(np.abs(self.points[self.new.fit.fitted]), 0.95, axis=0) / stretch
        is_own = (sides > 1e-12 * sides.max()) & (sides < alike * sides.max())
        sides = np.where(is_own & (monomials.degree > 1), sides, sides.max())
        return monomials.at(sides[None] * stretch)[0] + 1e-200


def _primitive(terms: Terms) -> Terms:
    """Scaled to coprime integers if those are small, and otherwise to a leading 1."""
    leading = next(iter(terms.values()))
    common = math.lcm(*((number / leading).denominator for number in terms.values()))
    only_constant = all((n / leading).denominator == 1 for term, n in terms.items() if term)
    largest = _LARGEST_FOR_A_CONSTANT if only_constant else _LARGEST_INTEGER_FACTOR
    times = (common if common <= largest else 1) / leading
    return {term: number * times for term, number in terms.items()}

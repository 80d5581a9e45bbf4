"""From fitted polynomials in local coordinates to readable ones in the data's own."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import groupby, product
from typing import Any

import numpy as np

from ...space.monomials import Monomials, Word, up_to
from ...work import progress
from ..system import PolynomialSystem
from .ladder import Ladder, Rung
from .rounding import Rounding
from .spans import factor, multiples_of, orthonormal, pivots, solved
from .taubin import balanced, mean_distances, steepness

_LARGEST_INTEGER_FACTOR = 100_000


@dataclass(frozen=True)
class Equation:
    """Terms in the data's coordinates, and the distance on held-out points in the data's units.

    `chance` is how likely an approximation would be to have fractions as simple.
    """

    terms: dict[Word, Fraction]
    rational: bool
    residual: float
    chance: float

    @property
    def degree(self) -> int:
        return max(map(len, self.terms))


@dataclass(frozen=True)
class Frame:
    """The coordinates (x − shift) / unit, in round numbers so that fractions stay simple."""

    shift: list[Fraction]
    unit: Fraction

    @classmethod
    def around(cls, centre: np.ndarray, radius: float) -> "Frame":
        step = Fraction(10) ** math.floor(math.log10(radius))
        shift = [round(Fraction(c) / step) * step * (abs(c) > 4 * radius) for c in centre.tolist()]
        return cls(shift, Fraction(1) if 0.1 <= radius < 100 else step)

    def place(self, points: np.ndarray) -> np.ndarray:
        return (points - np.array(self.shift, float)) / float(self.unit)

    def expand(self, terms: dict[Word, Fraction]) -> dict[Word, Fraction]:
        """The same polynomial in x, exactly, with its terms of top degree unchanged."""
        top = max(map(len, terms))
        expanded: dict[Word, Fraction] = defaultdict(Fraction)
        for word, number in terms.items():
            factors = (self._binomial(j, len(list(run))) for j, run in groupby(word))
            number *= self.unit ** (top - len(word))
            for choice in product(*factors):
                piece = tuple(variable for part, _ in choice for variable in part)
                expanded[piece] += math.prod((share for _, share in choice), start=number)
        order = sorted(expanded, key=lambda word: (-len(word), word))
        return {word: expanded[word] for word in order if expanded[word]}

    def _binomial(self, variable: int, power: int) -> list[tuple[Word, Fraction]]:
        shift = self.shift[variable]
        return [
            ((variable,) * kept, math.comb(power, kept) * (-shift) ** (power - kept))
            for kept in range(0 if shift else power, power + 1)
        ]


def readable(
    ladder: Ladder, points: np.ndarray, basis: str
) -> tuple[list[Equation], PolynomialSystem]:
    """The ladder's equations, and their system. `points` are its rows in the data's coordinates.

    Each linear equation eliminates one coordinate, and the others are written in the rest.
    """
    system = ladder.system
    writer = _Writer(Frame.around(system.centre, system.scale), points, basis)
    frame, size = writer.frame, len(system.centre)
    middle, free = frame.place(system.centre), np.arange(size)
    equations: list[Equation] = []
    curved = [rung for rung in ladder.rungs if len(rung.polynomials)]
    if system.variables < size:
        normals = np.linalg.qr(system.axes, "complete")[0][:, system.variables :].T
        taken = pivots(normals, free[::-1], 0.3 if basis == "row-echelon" else 1)
        found = np.c_[-normals @ middle, normals]
        equations += writer.write(curved.pop(0), up_to(size, 1), free, found, taken + 1)[0]
        free = np.setdiff1d(free, taken)
    # The maps between the local coordinates y and the frame's free ones.
    to_frame = system.axes[free].T * (system.scale / float(frame.unit))
    to_local = np.linalg.inv(to_frame)
    ideal, degree, kept = np.zeros((0, 1)), 0, []
    for rung in curved:
        monomials = rung.monomials
        found = rung.polynomials @ monomials.substitution(to_local, -middle[free] @ to_local)
        for lower in ladder.rungs[degree : monomials.degree] if len(ideal) else ():
            ideal = multiples_of(lower.monomials, ideal, system.homogeneous)[1][: lower.follow]
        ideal, degree = monomials.padded(ideal), monomials.degree
        written, found = writer.reduce(rung, free, found, ideal)
        equations += written
        ideal = np.vstack([ideal, found])
        found = found @ monomials.substitution(to_frame, middle[free])
        found = balanced(monomials, found, ladder.rows.points[rung.fit.fitted])
        kept.append(np.pad(found, ((0, 0), (0, len(system.exponents) - len(monomials)))))
    return equations, replace(system, coefficients=np.vstack(kept)) if kept else system


class _Writer:
    def __init__(self, frame: Frame, points: np.ndarray, basis: str) -> None:
        self.frame, self._points, self._basis = frame, frame.place(points), basis

    def reduce(
        self, rung: Rung, free: np.ndarray, found: np.ndarray, ideal: np.ndarray
    ) -> tuple[list[Equation], np.ndarray]:
        """`write`, after taking out of `found` all that the consequences `ideal` can."""
        monomials = rung.monomials
        rising = np.arange(1, len(monomials))
        worth = self._worth(rung, monomials, free)
        if len(ideal):
            taken = pivots(ideal * worth, rising[::-1], 0.2)
            found = found - found[:, taken] @ solved(ideal, taken)
        falling = rising[np.argsort(-monomials.degrees[1:], kind="stable")]
        leniency = np.clip(3 * rung.noise / rung.turned_down, 1e-3, 0.1)
        taken = pivots(found * worth, falling, leniency if self._basis == "row-echelon" else 1)
        return self.write(rung, monomials, free, found, taken)

    def write(
        self,
        rung: Rung,
        monomials: Monomials,
        free: np.ndarray,
        found: np.ndarray,
        taken: np.ndarray,
    ) -> tuple[list[Equation], np.ndarray]:
        """Equations for `found` solved on the columns `taken`, and their rows in the frame."""
        fit, frame = rung.fit, self.frame
        table = monomials.at(self._points[:, free])
        table /= steepness(monomials, orthonormal(found), table)[:, None]
        triangle = factor(np.linalg.qr, table[fit.fitted], "r")
        worth = self._worth(rung, monomials, free) * np.linalg.norm(triangle[:, 0])
        # Fractions may be simple in the data's unit, or in the frame's.
        units = dict.fromkeys([frame.unit, Fraction(1)])
        factors = [[unit ** -len(word) for word in monomials.words] for unit in units]
        found, terms, rational, chances = solved(found, np.sort(taken)), [], [], []
        for row, pivot in zip(found, np.sort(taken).tolist(), strict=True):
            progress(0)
            rounding = Rounding(triangle, worth, row.copy(), pivot, fit.fitted.sum(), rung.noise)
            fractions = rounding.rational(factors)
            terms.append(fractions or rounding.decimal())
            rational.append(fractions is not None and self._basis != "svd")
            chances.append(rounding.chance)
            row[:] = 0
            row[list(terms[-1])] = list(terms[-1].values())
        if self._basis == "svd":
            left, values, _ = np.linalg.svd(found, full_matrices=False)
            found = left / values @ left.T @ found
            terms = [{c: Fraction(f"{v:.14e}") for c, v in enumerate(row) if v} for row in found]
        residuals = mean_distances(monomials, found, table[fit.held]) * float(frame.unit)
        words = [tuple(free[list(word)].tolist()) for word in monomials.words]
        equations = []
        for row, exact, *evidence in zip(terms, rational, residuals.tolist(), chances, strict=True):
            expanded = frame.expand({words[column]: number for column, number in row.items()})
            equations.append(
                Equation(_primitive(expanded) if exact else expanded, exact, *evidence)
            )
        return equations, found

    def _worth(self, rung: Rung, monomials: Monomials, free: np.ndarray) -> np.ndarray:
        """The size of each monomial in the box round the sample, by which its term is judged."""
        sizes = np.quantile(np.abs(self._points[rung.fit.fitted][:, free]), 0.95, axis=0)
        sizes = np.where((sizes > 1e-12 * sizes.max()) & (monomials.degree > 1), sizes, sizes.max())
        return monomials.at(sizes[None])[0] + 1e-200


def _primitive(terms: dict[Word, Fraction]) -> dict[Word, Fraction]:
    """Scaled to coprime integers if those are small, and otherwise to a leading 1."""
    leading = next(iter(terms.values()))
    common = math.lcm(*((number / leading).denominator for number in terms.values()))
    times = (common if common <= _LARGEST_INTEGER_FACTOR else 1) / leading
    return {word: number * times for word, number in terms.items()}


def as_field(equations: list[Equation], variables: int) -> dict[str, Any]:
    """The value of a `Polynomials` field."""
    words = {word for equation in equations for word in equation.terms}
    exponents = {w: np.bincount(np.array(w, int), minlength=variables).tolist() for w in words}
    terms = [
        [[exponents[word], number] for word, number in zip(each.terms, _numbers(each), strict=True)]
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
    places = number.denominator.bit_length()
    digits = str(int(number * 10**places))
    short = digits.rstrip("0")
    return str(Decimal(f"{short}e{len(digits) - len(short) - places}")).lower()

"""The simplest coefficients that fit the sample as well as the fitted ones."""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction

import numpy as np

from .ideal import Generators
from .robust import FLOAT_NOISE

# In standard errors: how far a coefficient may move, and how large it must be to stay.
_LEEWAY, _SIGNIFICANT = 4.0, 3.0
_FLOAT_ERROR, _NEGLIGIBLE = 1e-14, 1e-10
_LEAST_LEEWAY = Fraction(1, 10**18)
_PRUNING_ROUNDS = 4
# A polynomial that needs more terms is not short, and is left as it is.
_MOST_TERMS = 64
# So many terms are this near to whole multiples of the first by chance once in a million.
_FEWEST_WHOLE, _NEARLY_WHOLE = 4, 0.005
#: Takes a column, its value and its standard error; gives a number near it, or None.
Snap = Callable[[int, float, float], Fraction | None]


class Simplifier:
    """Simplifies one fitted polynomial, a `row` of coefficients with 1 at the `pivot`.

    It is one of the generators `new`. `triangle` is R of their Vandermonde matrix, so a change d of
    the coefficients adds ‖Rd‖² to Σf². `sizes` are those that its columns would have on a solid.
    """

    def __init__(
        self, triangle: np.ndarray, sizes: np.ndarray, row: np.ndarray, pivot: int, new: Generators
    ) -> None:
        self._triangle, self._fitted, self._pivot = triangle, row, pivot
        self._error = _standard_error(triangle, sizes, row, new)
        #: How likely other coefficients would be to lie as near to fractions as simple.
        self.chance = 1.0
        # Most terms of a wide, exact equation are rounding error, and would take all the time.
        plain = np.abs(row * sizes) > _NEGLIGIBLE * np.abs(row * sizes).max()
        self._solve(np.setdiff1d(np.flatnonzero(plain), pivot))
        if not self._fits(self._support, self._values):
            self._solve(np.setdiff1d(np.flatnonzero(row), pivot))
        self._sort()

    def _prune(self) -> None:
        """Drop the terms that the sample does not need."""
        for _ in range(_PRUNING_ROUNDS):
            before = self._support
            needed = np.abs(self._values) > _SIGNIFICANT * self._errors
            if needed.all():
                break
            self._solve(before[needed])
            if not self._fits(self._support, self._values):
                self._solve(before)
                break
        self._sort()

    def _sort(self) -> None:
        """Put last the best known terms, which are fixed first and then help to fix the rest."""
        self._solve(self._support[np.argsort(-self._errors, kind="stable")])

    def _solve(self, support: np.ndarray) -> None:
        """The nearest polynomial with terms only at the pivot and `support`."""
        target = self._triangle @ self._fitted - self._triangle[:, self._pivot]
        size = len(support)
        factor = np.asarray(
            np.linalg.qr(np.column_stack([self._triangle[:, support], target]), "r")
        )[:size]
        factor = np.vstack([factor, np.zeros((size - len(factor), size + 1))])
        least = 1e-16 * np.linalg.norm(factor[:, :size], axis=0) + 1e-100
        diagonal = factor.diagonal()
        np.fill_diagonal(factor, np.where(np.abs(diagonal) < least, least, diagonal))
        inverse = np.linalg.inv(factor[:, :size])
        self._support, self._factor = support, factor
        self._values = inverse @ factor[:, size]
        self._errors = self._error * np.hypot.reduce(inverse, axis=1, initial=0)

    def _fits(self, support: np.ndarray, values: np.ndarray) -> bool:
        change = -self._fitted
        change[support] += values
        change[self._pivot] = 0
        allowed = self._error * _chi_bound(int(np.count_nonzero(self._fitted)) - 1)
        return bool(np.linalg.norm(self._triangle @ change) <= allowed)

    def _snapped(self, snap: Snap) -> dict[int, Fraction] | None:
        """Fix one coefficient after another, each given those before it (Babai's rounding)."""
        size = len(self._support)
        values, terms = np.zeros(size), {self._pivot: Fraction(1)}
        for place in reversed(range(size)):
            row, column = self._factor[place], int(self._support[place])
            value = (row[size] - row[:size] @ values) / row[place]
            number = snap(column, float(value), self._error / abs(float(row[place])))
            if number is None:
                return None
            values[place], terms[column] = number, number
        return {column: number for column, number in terms.items() if number}

    def rational(self, factors: list[Fraction]) -> dict[int, Fraction] | None:
        """Terms that, times these factors, are fractions too simple to be chance."""
        # Each term is first multiplied by the `common` denominator of those before it.
        common, chances = 1, []

        def snap(column: int, value: float, error: float) -> Fraction | None:
            nonlocal common
            factor = factors[column] / factors[self._pivot] * common
            leeway = Fraction(_LEEWAY * error) * factor
            if leeway > 1:
                return None
            for fraction in _convergents(Fraction(value) * factor):
                # About q² · width fractions of denominator up to q fall in an interval.
                size = fraction.denominator
                if size > 1 and max(10 * size**2, size**3 // 2) * max(leeway, _LEAST_LEEWAY) > 1:
                    break
                # Among hundreds of integers one may be further off; `_fits` checks them together.
                if abs(fraction - Fraction(value) * factor) <= (2 if size == 1 else 1) * leeway:
                    common *= size
                    if fraction:
                        chances.append(float(2 * leeway * size**2))
                    return fraction / factor
            return None

        terms = self._snapped(snap)
        if terms is None:
            return None
        values = np.array([float(terms.get(column, 0)) for column in self._support])
        if not self._fits(self._support, values):
            return None
        # Symmetry explains zeros and some sharp ratios, so only the loosest few terms count.
        self.chance = math.prod(sorted(chances)[-3:])
        return terms

    def decimal(self) -> dict[int, Fraction]:
        """The needed terms, with no more digits than the sample fixes."""
        self._prune()
        is_whole = not (self._fitted[1:] % 1).any()
        if is_whole:
            # The constant is fixed last, and takes up what is left.
            self._solve(np.sort(self._support))

        def snap(column: int, value: float, error: float) -> Fraction:
            if is_whole and column:
                return Fraction(int(self._fitted[column]))
            texts = []
            for digits in range(17):
                texts.append(f"{value:.{digits}e}")
                if abs(float(texts[-1]) - value) <= error / 3:
                    break
            # A number that is shorter by two more digits is worth a longer move.
            rounder = (text for text in texts[:-2] if abs(float(text) - value) <= 2 * error)
            return Fraction(Decimal(next(rounder, texts[-1])))

        return self._snapped(snap) or {}


def shortest(
    triangle: np.ndarray, sizes: np.ndarray, row: np.ndarray, new: Generators, weights: np.ndarray
) -> np.ndarray:
    """The row on as few of its largest terms as fit the sample as well.

    Terms are compared times their `weights`. The other arguments are those of a `Simplifier`.
    """
    allowed = _standard_error(triangle, sizes, row, new) * _chi_bound(new.unknowns)
    if new.noise < FLOAT_NOISE:
        # The small terms are errors of the fit, and may be all of its residual.
        allowed = max(allowed, 2 * float(np.linalg.norm(triangle @ row)))
    fitted = triangle @ row
    # The first fit sets the small terms that it had to take along to nearly 0.
    for _ in range(2):
        pivot, *order = np.argsort(-np.abs(row) * weights)[
            : min(np.count_nonzero(row), _MOST_TERMS)
        ]
        target = fitted - triangle[:, pivot] * row[pivot]
        factor = np.asarray(np.linalg.qr(np.column_stack([triangle[:, order], target]), "r"))
        # `misses[k]` is what the first k terms leave.
        misses = np.sqrt(np.cumsum(factor[::-1, -1] ** 2)[::-1])
        if misses[-1] > allowed:
            break
        size, row = np.argmax(misses <= allowed), row * (np.arange(len(row)) == pivot)
        row[order[:size]] = np.linalg.lstsq(factor[:size, :size], factor[:size, -1], 1e-13)[0]
        if size == len(order):
            break
    return row


def whole_but_the_constant(
    triangle: np.ndarray, sizes: np.ndarray, row: np.ndarray, new: Generators
) -> np.ndarray:
    """The row with whole coefficients and any constant, as a distance has, if that fits as well.

    Cutting a row short leaves errors in its terms that are larger than a fit of those would have.
    """
    whole = row.round()
    if np.count_nonzero(whole[1:]) < _FEWEST_WHOLE or np.abs(whole - row)[1:].max() > _NEARLY_WHOLE:
        return row
    whole[0] = row[0] and row[0] - triangle[0, 1:] @ (whole - row)[1:] / triangle[0, 0]
    allowed = _standard_error(triangle, sizes, row, new) * _chi_bound(new.unknowns)
    return whole if np.linalg.norm(triangle @ (whole - row)) <= allowed else row


def _standard_error(
    triangle: np.ndarray, sizes: np.ndarray, row: np.ndarray, new: Generators
) -> float:
    """Of the fitted polynomial's values, in any one direction of the `triangle`."""
    spare = max(int(new.fit.fitted.sum() - min(np.count_nonzero(row), new.unknowns)), 1)
    # The fit has a small bias too, which more points do not remove.
    share = math.sqrt(1 / spare + (0.02 + new.noise) ** 2 / 9)
    return float(max(share * np.linalg.norm(triangle @ row), _FLOAT_ERROR * sizes @ np.abs(row)))


def _chi_bound(free: int) -> float:
    """The root of a generous bound for a χ² with this many degrees of freedom."""
    return math.sqrt(1.5 * free + _LEEWAY * math.sqrt(2 * free) + _LEEWAY**2)


def _convergents(number: Fraction) -> Iterator[Fraction]:
    """The nearest integer, and then ever nearer fractions."""
    yield Fraction(round(number))
    before, last = (0, 1), (1, 0)
    while True:
        whole = math.floor(number)
        before, last = last, (whole * last[0] + before[0], whole * last[1] + before[1])
        yield Fraction(*last)
        if number == whole:
            return
        number = 1 / (number - whole)

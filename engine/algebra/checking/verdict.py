"""Whether one polynomial vanishes on a sample, and the reason in words."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from ...results import Result
from ...space.lattice import last_digit, rounding_error
from ...space.outliers import noise_limit
from ...space.pca import singular_values
from ...space.subsample import some_rows
from ..fitting.robust import Observations, coherent
from ..fitting.round_coordinates import Terms
from .feet import Feet, SparsePolynomial
from .frame import Frame, square_free
from .lack_of_fit import Split, by_hollowness, by_neighbours, by_regression, other_coefficients

# Shares of the sample's spread, which is its standard deviation along its longest axis.
# Numerical solvers commonly stop at about this error, so points this near count as exact.
_EXACT = 1e-9
# A solid ball of ten dimensions lies at 0.29 from a sphere; a sphere with noise 0.1 lies at 0.17.
_LARGEST_NOISE = 0.2
# Rounding to a finer step than this is no choice of round numbers, as on a grid.
_FINE_STEP = 1e-3
# A decimal of this many digits is taken to be cut short, and may miss by the last of them.
_CUT_DIGITS = 6
# A smaller miss, as a share of the noise, adds about a twentieth to the residual.
_TOLERATED_MISS = 1 / 3
# Fewer than a fit may leave out, since typed equations may hold on one piece alone.
_MOST_OUTLIERS = 0.2
# With fewer points, neither outliers nor noise can be told from a miss.
_FEWEST_POINTS = 12
# Distances between all pairs of these take 20 ms.
_PAIRED_ROWS = 1500
# Noise seldom moves two points further apart than this many standard deviations.
_NOISE_REACH = 4
# A gradient that falls to this share on the way to the zeros dies out there, as a square's does.
_DYING = 0.05
# A gradient also dies at crossings, but those hold under this share of the points.
_AT_CROSSINGS = 0.05
# A column that is constant may be off by half a step, which is 1.7 standard deviations.
_MOST_ROUNDING = 1.8
# Chance puts under this share of scattered outliers together.
_TOGETHER = 0.25


class Verdict(NamedTuple):
    """`distance` is the root mean square without outliers. `terms` have no repeated factor."""

    holds: bool
    text: str
    distance: float
    terms: Terms


@dataclass(eq=False)
class Judge:
    """`given` are distinct rows, and `local` gives their local dimension in the `frame`."""

    given: np.ndarray
    frame: Frame
    local: Callable[[], Result]

    def __post_init__(self) -> None:
        frame = self.frame
        self.points = frame.place(self.given)
        self._norms = np.hypot.reduce(self.points - np.median(self.points, axis=0), axis=1)
        is_near = frame.homogeneous | (self._norms <= 3 * np.quantile(self._norms, 0.8))
        near = self.points[is_near][:300]
        self._spread = singular_values(near, frame.homogeneous)[0] / np.sqrt(len(near))
        self._float_error = 1e-15 * float(np.abs(frame.centre / frame.lengths).max())
        self._exact = _EXACT * self._spread + self._float_error
        # A row's length sets how much its rounding moves a projective point.
        length = np.median(np.hypot.reduce(self.given, axis=1)) if frame.homogeneous else 1
        self._step = last_digit(self.given / (frame.lengths / frame.scale)) / frame.scale / length

    def verdict(self, terms: Terms) -> Verdict:
        if not any(terms):
            return Verdict(False, "Does not hold: it is a constant other than 0.", np.nan, terms)
        polynomial = self.frame.polynomial(terms)
        if self._is_multiple(polynomial):
            terms = square_free(terms)
            polynomial = self.frame.polynomial(terms)
        feet = polynomial.feet(self.points)
        if feet.found.mean() < 0.5:
            return Verdict(False, "Does not hold: it has no zeros near the points.", np.nan, terms)
        distances = np.linalg.norm(self.points - feet.feet, axis=1)
        distances[~feet.found] = np.inf
        most = _MOST_OUTLIERS * max(1 - _FEWEST_POINTS / len(distances), 0)
        least = max(self._exact, min(self._step / 7, _FINE_STEP * self._spread))
        limit = noise_limit(np.minimum(distances, 1e100), _MOST_OUTLIERS, least)
        off = distances > limit
        distance = float(np.sqrt(np.mean(distances[~off] ** 2)))
        holds, text = self._on_inliers(terms, polynomial, Feet(*(f[~off] for f in feet)), ~off)
        # Near a singular point a coefficient's last digit moves the zeros by about its root.
        blurred = np.flatnonzero(off & (distances <= np.sqrt(limit * self._spread)))
        off[blurred] = distances[blurred] * feet.slopes[blurred] > limit * np.median(feet.slopes)
        if holds and off.any():
            if off.mean() > most or self._is_part_of_the_shape(off):
                holds, text = False, f"Holds on only {_share(~off)} of the points"
            else:
                text += f", apart from {_share(off)} of the points, which are outliers"
        return Verdict(holds, f"{text}.", distance * self.frame.scale, terms)

    def _is_multiple(self, polynomial: SparsePolynomial) -> bool:
        """Whether the gradient dies out towards the zeros, as that of a square does."""
        near = polynomial.feet(self._shaken(self.points[:100], 0.01 * self._spread))
        dies = np.linalg.norm(near.gradients, axis=1) <= _DYING * near.slopes
        return bool((dies & near.found).mean() > _AT_CROSSINGS)

    def _on_inliers(
        self, terms: Terms, polynomial: SparsePolynomial, feet: Feet, rows: np.ndarray
    ) -> tuple[bool, str]:
        offsets = self.points[rows] - feet.feet
        distance = float(np.sqrt((offsets**2).sum(axis=1).mean()))
        if distance <= self._exact:
            return True, "Holds exactly"
        if distance <= _cut_short(terms) * self._spread:
            return True, f"Holds to the digits typed, within {self._length(distance)}"
        rounding = rounding_error(self._step)
        is_within_rounding = distance <= _MOST_ROUNDING * rounding
        to_rounding = f"Holds to the data's rounding, within {self._length(distance)}"
        if is_within_rounding and self._step <= _FINE_STEP * self._spread:
            return True, to_rounding
        away = f"the points lie {self._length(distance)} from its zeros"
        if distance > _LARGEST_NOISE * self._spread:
            return False, f"Does not hold: {away}"
        if len(offsets) < _FEWEST_POINTS:
            return False, f"Not confirmed: {away}, and are too few to tell if that is noise"
        miss, noise = self._split(polynomial, feet, offsets, distance)
        if is_within_rounding and noise >= rounding / 2:
            return True, to_rounding
        if 0 < miss < noise:
            # Noise alone leaves such a pattern round a cusp, a crossing or a small oval.
            shaken = self._shaken(feet.feet, noise)[: len(offsets)]
            new = polynomial.feet(shaken)
            new, shaken = Feet(*(part[new.found] for part in new)), shaken[new.found]
            alone = self._split(polynomial, new, shaken - new.feet, distance)
            miss = np.sqrt(max(miss**2 - (noise * alone.miss / (alone.noise + 1e-300)) ** 2, 0))
        if miss > _TOLERATED_MISS * noise:
            unexplained = f"noise explains at most {self._length(noise)}"
            return False, f"Does not hold: {away}, and {unexplained}"
        text = f"Holds to within the noise, {self._length(noise)}"
        return True, f"{text}, though it is off by about {self._length(miss)}" if miss else text

    def _split(
        self, polynomial: SparsePolynomial, feet: Feet, offsets: np.ndarray, distance: float
    ) -> Split:
        """The largest miss that any of the tests sees."""
        splits = []
        slopes = np.linalg.norm(feet.gradients, axis=1)
        # A sum of squares has no sides, and only the neighbours can speak.
        if np.median(slopes / (feet.slopes + 1e-300)) > _DYING:
            normals = feet.gradients / (slopes[:, None] + 1e-300)
            signed = np.einsum("pj,pj->p", offsets, normals)
            if not (polynomial.homogeneous and polynomial.degree % 2):
                bulge = self._bulge(polynomial, feet.feet, signed.std())
                bulge = np.clip(signed.mean(), min(bulge, 0), max(bulge, 0))
                signed, offsets = signed - bulge, offsets - bulge * normals
                splits.append(by_regression(signed, np.ones((len(signed), 1))))
            moves = other_coefficients(polynomial, feet.feet, slopes, distance)
            splits.append(by_regression(signed, moves))
            if distance > 2 * self._step:
                splits.append(by_hollowness(signed))
        some = some_rows(len(offsets), _PAIRED_ROWS)
        places = self.frame.space(feet.feet[some])
        split = by_neighbours(places, offsets[some], self._float_error)
        if split.miss > _TOLERATED_MISS * split.noise:
            # Where noise is unlike in different directions, it spreads the feet out too.
            local, width = self.local(), self.points.shape[1]
            thickness = np.nanmedian(local.noise * np.sqrt(np.maximum(width - local.dimension, 1)))
            if thickness > 0:
                split = by_neighbours(
                    places, offsets[some], _NOISE_REACH * min(thickness, distance)
                )
        return max([*splits, split], key=lambda each: each.miss)

    def _shaken(self, points: np.ndarray, noise: float) -> np.ndarray:
        """The points with noise added, and then with the same noise subtracted."""
        shake = noise * np.random.default_rng(0).normal(size=points.shape)
        return self.frame.space(np.vstack([points + shake, points - shake])).coordinates

    def _bulge(self, polynomial: SparsePolynomial, feet: np.ndarray, noise: float) -> float:
        """How far noise in every direction puts points to the outside of a curved zero set."""
        shaken = self._shaken(feet, noise)
        new = polynomial.feet(shaken)
        across = np.einsum("pj,pj->p", shaken - new.feet, new.gradients)[new.found]
        return float(np.mean(across / (np.linalg.norm(new.gradients[new.found], axis=1) + 1e-300)))

    def _is_part_of_the_shape(self, off: np.ndarray) -> bool:
        """Outliers are scattered, while the points of another piece lie together."""
        everyone = np.ones(len(off), bool)
        observed = Observations(self.points, self._norms, everyone, self.frame.homogeneous, 0, 0)
        return bool(coherent(observed, off).sum() >= _TOGETHER * off.sum())

    def _length(self, local: float) -> str:
        return f"{local * self.frame.scale:.2g}"


def _share(rows: np.ndarray) -> str:
    percent = 100 * rows.mean()
    return f"{percent:.2g} %" if percent < 99 else f"{percent:.2f} %"


def _cut_short(terms: Terms) -> float:
    """The relative error of its longest decimal, if that looks like the start of a longer one."""
    decimals = (n for n in terms.values() if n.denominator > 1 and 10**30 % n.denominator == 0)
    sizes = [Decimal(abs(n.numerator)) / n.denominator for n in decimals]
    errors = [Decimal(10) ** int(size.as_tuple().exponent) / size / 2 for size in sizes]
    return float(sum(error for error in errors if error <= 5 * 10**-_CUT_DIGITS))

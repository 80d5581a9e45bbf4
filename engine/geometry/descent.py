"""Gauss–Newton from points of a variety to nearby places where its Jacobian loses rank."""

from dataclasses import dataclass

import numpy as np

from ..algebra.fitting.taubin import gradient_gram, gradient_norms, whiten
from ..algebra.system import PolynomialSystem
from ..space.monomials import Monomials
from ..space.spaces import CoordinateSpace
from ..threads import cached_property
from .arrays import in_chunks, squares, unit
from .limits import CLEAR, FEW_POINTS, MEASURED_POINTS, ROUNDING
from .patches import patch_size

# Newton's method gains a factor (k − 1)/k a step at a zero of order k, so this allows k = 6.
_MOST_STEPS = 60
# A value of `ROUNDING` leaves a slope of about its root, which is also the least damping of a step.
_LEAST_SLOPE = 1e-7
# A value is 0 within this many standard errors: three by chance, two from rounded coefficients.
_STANDARD_ERRORS = 5
# A locus that has been found is followed while it misses by up to this many times as much.
_FOLLOWING = 4
# As a share of a patch's radius: a fifth of the spacing of points on a surface.
_UNSEEN_NECK = 0.04
# By Markov's inequality, a quartic's slope is at most 16 times its size.
_SLOPE_PER_VALUE = 20
# The errors of the equations tilt a singular curve by up to this many times their size.
_TILT = 30
# However heavy the noise, a singular value above this share of its usual size is not lost.
_LOST = 0.1


@dataclass(frozen=True)
class Descent:
    """To a rank less than that on the `sheet`: the points of one `dimension`, on the zero set.

    `space` holds the whole sample, in the system's local coordinates and in random order.
    """

    system: PolynomialSystem
    space: CoordinateSpace
    sheet: CoordinateSpace
    dimension: int
    is_rational: bool

    @property
    def rank(self) -> int:
        return self.system.variables - self.system.homogeneous - self.dimension

    @cached_property
    def error(self) -> float:
        """The noise that the equations' coefficients have taken up, and their rounding."""
        if self.is_rational:
            return 0.0
        values = self.system.values(self.space.coordinates[:FEW_POINTS])
        return max(self.system.noise, float(np.sqrt(np.median(squares(values)) / len(self.system))))

    @cached_property
    def weakest(self) -> np.ndarray:
        """The Jacobian's least singular value that is not 0, at each point of the sheet."""
        return self.singular_values(self.sheet.coordinates)[:, self.rank - 1]

    def singular_values(self, places: np.ndarray) -> np.ndarray:
        def find(chunk: slice) -> tuple[np.ndarray]:
            return (np.linalg.svd(self.system.evaluate(places[chunk])[1], compute_uv=False),)

        return in_chunks(find, len(places), self._values_each)[0]

    def spacings(self, places: np.ndarray, neighbour: int) -> np.ndarray:
        """The distance to this neighbour, from the point of the sheet nearest to each place."""
        nearest = self.sheet.nearest_to(places).indices[:, 0]
        return self.sheet.nearest(neighbour, nearest).distances[:, -1]

    def radii(self, places: np.ndarray) -> np.ndarray:
        """As those of the patches in `defects`, so that a locus has the same band either way."""
        spacings = self.spacings(places, patch_size(min(self.dimension, 3)))
        return np.maximum(spacings / np.sqrt(2), CLEAR * self.system.noise)

    def run(self, starts: np.ndarray, settle: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Where each start leads, and whether that place is singular.

        Unless it is to `settle`, it follows a known locus, and stops as soon as it is on it.
        """
        # An error ε in the equations can move a cusp or a tangency by √ε.
        radii = self.radii(starts) + 2 * np.sqrt(self.error)
        # The tolerance changes from place to place, so the goal is well within it.
        goals = self._tolerances(starts) * (0 if settle else _FOLLOWING / 2) + 1e-15

        def descend(chunk: slice) -> tuple[np.ndarray, ...]:
            origins, best = starts[chunk], starts[chunk].copy()
            misses = np.full((len(best), 2), np.inf)
            places, moving = origins, np.arange(len(best))
            for step in range(_MOST_STEPS):
                radius = radii[chunk][moving]
                moves, now = self._step(places, radius)
                gain = now.sum(axis=1) / (misses[moving].sum(axis=1) + 1e-300)
                best[moving[gain < 1]], misses[moving[gain < 1]] = places[gain < 1], now[gain < 1]
                # Towards a zero of any order, a full step takes over half off the residual.
                going = ((gain < 0.9) | (step < 4)) & (now > goals[chunk][moving]).any(axis=1)
                places = unit(places - moves) if self.system.homogeneous else places - moves
                going &= squares(places - origins[moving]) < (3 * radius) ** 2
                places, moving = places[going], moving[going]
                if not len(moving):
                    break
            return best, misses

        width = self._values_each * (self.dimension + 2) * 4
        places, misses = in_chunks(descend, len(starts), width)
        tolerances = self._tolerances(places) * (1 if settle else _FOLLOWING)
        return places, (misses - tolerances).max(axis=1) <= 0

    @property
    def _values_each(self) -> int:
        return 4 * (len(self.system) * self.system.variables + len(self.system.exponents))

    def _step(self, places: np.ndarray, radii: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The step towards f = 0 and B = 0, and the sizes of both.

        B is what is left of the Jacobian without its rank − 1 largest singular values.
        """
        count, width = places.shape
        values, jacobians = self.system.evaluate(places)
        left, _, right = np.linalg.svd(jacobians)
        left, right = left[:, :, self.rank - 1 :].mT, right[:, self.rank - 1 :]
        block = right @ (left @ jacobians).mT
        # An imaginary step gives second derivatives to full precision.
        bends = self.system.evaluate((places[:, None] + 1e-20j * right).reshape(-1, width))[1].imag
        bends = 1e20 * bends.reshape(*right.shape[:2], len(self.system), width)
        slopes = (left[:, None] @ bends).reshape(count, block[:1].size, width)
        residuals = np.c_[values, block.reshape(slopes.shape[:2])]
        rows = np.concatenate([jacobians, slopes], axis=1)
        if self.system.homogeneous:
            rows -= (rows @ places[:, :, None]) * places[:, None]
        # A direction that could not lower the residual within two radii is damped. Otherwise every
        # place would slide along a singular curve, to its most singular point.
        damping = _LEAST_SLOPE + (np.sqrt(squares(residuals)) + _TILT * self.error) / (2 * radii)
        left, sizes, right = np.linalg.svd(rows, full_matrices=False)
        along = (residuals[:, None] @ left)[:, 0] * sizes / (sizes**2 + damping[:, None] ** 2)
        misses = np.c_[squares(values) / len(self.system), squares(block).mean(axis=1)]
        return (along[:, None] @ right)[:, 0], np.sqrt(misses)

    @cached_property
    def _leverage(self) -> tuple[Monomials, np.ndarray, np.ndarray]:
        """Monomials m, and the matrices A and B for which mᵀAm and mᵀBm are the variances of the
        fit's value and slope at a place, per unit variance of the noise."""
        system = self.system
        monomials, polynomials = system.over_monomials
        table = monomials.at(self.space.coordinates[:MEASURED_POINTS])
        table /= gradient_norms(monomials, polynomials, table)[:, None] / np.sqrt(len(system))
        used = monomials.degrees >= (monomials.degree if system.homogeneous else 0)
        errors = np.zeros((len(monomials), used.sum()))
        errors[used] = whiten(table[:, used].T @ table[:, used])
        # Adding a polynomial that vanishes on the sample changes no zero set, so it is no error.
        slopes, axes = np.linalg.eigh(errors.T @ gradient_gram(monomials, table) @ errors)
        errors = errors @ axes[:, slopes * (2 * system.noise) ** 2 < 1]
        gradients = monomials.padded(monomials.derivatives(errors.T).reshape(-1, monomials.below))
        return monomials, errors @ errors.T, gradients.T @ gradients

    def _tolerances(self, places: np.ndarray) -> np.ndarray:
        """How far from 0 the fit's error could put a polynomial at each place, and its slope."""
        values = slopes = np.full(len(places), self.error)
        if self.error > ROUNDING:
            monomials, *forms = self._leverage
            table = monomials.at(places)
            values, slopes = (np.sqrt(np.abs((table @ A * table).sum(axis=1))) for A in forms)
            # Outside the sample the fit is an extrapolation, which may not excuse a large value.
            values, slopes = self.error * np.minimum(values, 1), self.error * slopes
        # Errors that rows share do not average out, so a neck far too narrow to see may be one.
        unseen = (_UNSEEN_NECK * self.radii(places)) ** 2
        values = np.maximum(values, np.minimum(self.error, unseen))
        errors = np.c_[values + self.error**2, np.minimum(slopes, _SLOPE_PER_VALUE * values)]
        limits = [np.inf, _LOST * np.median(self.weakest)]
        return np.minimum(_STANDARD_ERRORS * errors, limits) + np.array([ROUNDING, _LEAST_SLOPE])

"""How the distance to the k-th neighbour grows with k, and whether that shows a fractal."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma

from ...space.lattice import is_evenly_spaced
from ...space.spaces import Space
from ...space.subsample import some_rows
from ...work import stage
from .estimate import Estimate
from .power_law import STEPS_PER_E, PowerLaw, power_law

#: Every point's search gives so many neighbours. Balls hold up to one in so many of all points.
NEAR_RANKS = 16
#: The curve goes on to this neighbour, round so many centres: 10⁶ distances in all.
_FAR_RANKS, _FAR_CENTRES = 1024, 800
#: The neighbours that tie on a lattice, and how many times as many the curve needs to spare them.
_TIED, _TO_SPARE = 5, 20
#: How far a manifold's slope can lie from its dimension: so many standard errors, a bend that
#: falls with the square of the range, and a share of the variance of the log density.
_STANDARD_ERRORS, _BEND, _UNEVEN = 6, 0.55, 0.1
#: Noise and curvature can balance to one slope up to the first ratio of distances, and clumps on a
#: plain shape can mimic one up to the second.
_FAIR_RANGE, LONG_RANGE = 4, 10
#: A power law keeps this close to its line, as a share of its rise. The wiggles of self-similar
#: sets reach 1.7 %, and the bend where noise gives way to a shape 3 % or more.
_STRAIGHT = 0.02
#: A real number is right to this share. A steady slope changes by under twice that.
TOLERANCE = 0.05
#: The standard deviation of the log mass within the nearest neighbour, π/√6.
_LOG_MASS_DEVIATION = 1.3


@dataclass(frozen=True)
class MassScaling:
    """`log_radii` are mean log distances to the k-th neighbours, and `log_masses` are ψ(k).

    The ball out to the k-th neighbour holds a mass whose log has mean ψ(k) − ψ(m) whatever the
    density, so the slope is the information dimension. `log_mass_error` is a standard
    error, and `unevenness` the spread of the log density. `variety` is the ratio of the quartiles
    of the slopes round single points, less what chance gives it.
    """

    log_radii: np.ndarray
    log_masses: np.ndarray
    law: PowerLaw
    log_mass_error: float
    unevenness: float
    variety: float

    @property
    def is_straight(self) -> bool:
        return bool(self.law.residual < _STRAIGHT * self.law.slope * self.law.span)

    @property
    def is_long(self) -> bool:
        return bool(self.law.span > np.log(LONG_RANGE))

    @property
    def is_steady(self) -> bool:
        """Whether one slope holds over a fourfold range, and lasts as that of noise does not."""
        law = self.law
        lasts = law.used.stop >= len(self.log_radii) - STEPS_PER_E and law.span > np.log(
            _FAIR_RANGE
        )
        return bool(self.is_straight and lasts and abs(law.fine / law.slope - 1) < 2 * TOLERANCE)

    @property
    def is_fractional(self) -> bool:
        """Whether every slope keeps further from the whole numbers than a manifold's would.

        Those are moved by chance, a short range of scales (over which noise and curvature can
        balance) and an uneven density.
        """
        law = self.law
        if not self.is_straight:
            return False
        margin = _STANDARD_ERRORS * self.log_mass_error / law.span + _BEND / law.span**2
        margin += _UNEVEN * self.unevenness**2
        fractions = np.array([law.slope, law.fine, law.limit]) - np.floor(law.slope)
        return bool(((margin < fractions) & (fractions < 1 - margin)).all())

    @property
    def slopes(self) -> np.ndarray:
        """From the finest scale up, each over a growth of the mass by the factor e."""
        rises = self.log_masses[STEPS_PER_E:] - self.log_masses[:-STEPS_PER_E]
        return rises / np.maximum(
            self.log_radii[STEPS_PER_E:] - self.log_radii[:-STEPS_PER_E], 1e-9
        )

    def estimate(self, space: Space) -> Estimate:
        """The slope with its interval, for the `space` that was measured."""
        return self.law.estimate(self.law.corrected, 2 * self.log_mass_error, 2 / space.size, space)


def mass_scaling(space: Space, centres: np.ndarray, random: np.random.Generator) -> MassScaling:
    """Measured round `centres`, in a space of distinct points."""
    last = min(_FAR_RANKS, max(space.size // NEAR_RANKS, NEAR_RANKS), space.size - 1)
    with stage(0, 0.5):
        near = np.log(space.nearest(NEAR_RANKS, centres).distances)
    # Far neighbours vary little, so a few centres serve to continue the curve.
    with stage(0.5, 1):
        few = centres[some_rows(len(centres), _FAR_CENTRES, random)]
        each = np.log(space.nearest(last, few).distances[:, near.shape[1] - 1 :])
    far, growth = each.mean(axis=0), each[:, -1] - each[:, 0]
    slower, faster = np.quantile(growth, [0.25, 0.75])
    curve = np.append(near.mean(axis=0), far[1:] - far[0] + near[:, -1].mean())
    # Evenly spaced points leave room round the centre, so that it counts too. Their first few
    # neighbours tie, and show nothing.
    is_even = is_evenly_spaced(space)
    masses = digamma(np.arange(2, last + 2) if is_even else np.arange(1, last + 1))
    if is_even and last > _TO_SPARE * _TIED:
        curve, masses = curve[_TIED:], masses[_TIED:]
    log_masses = np.linspace(masses[0], masses[-1], 1 + round(STEPS_PER_E * np.ptp(masses)))
    log_radii = np.interp(log_masses, masses, curve)
    law = power_law(log_radii, log_masses, shortest=9)
    error = _LOG_MASS_DEVIATION / np.sqrt(len(centres))
    variety = 1.0
    if last > NEAR_RANKS and slower > 0:
        by_chance = _LOG_MASS_DEVIATION / np.sqrt(NEAR_RANKS) / np.log(last / NEAR_RANKS)
        variety = float(faster / slower * np.exp(-by_chance))
    spread = np.ptp(np.quantile(near[:, -1], [0.16, 0.84])) / 2
    return MassScaling(log_radii, log_masses, law, error, law.slope * spread, variety)

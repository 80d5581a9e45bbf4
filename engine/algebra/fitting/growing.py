"""One step of the search: an ideal with the equations of one more degree."""

from dataclasses import replace
from functools import cache

import numpy as np

from ...space.monomials import Monomials, up_to
from ...work import progress
from ..system import PolynomialSystem
from .confirmation import confirmed
from .ideal import Generators, Ideal
from .robust import FLOAT_NOISE, SAME_NOISE, RobustFit, robust_fit
from .slicing import only_slices
from .spans import consequences, pivots
from .taubin import gradient_norms, taubin

# On a shape that lower equations have fixed, approximations improve in steps well under this.
_WIDE_GAP = 100
# Simplifying coefficients is slow, so it decides doubtful cases only up to these sizes.
_SIMPLIFIED_EQUATIONS, _SIMPLIFIED_MONOMIALS = 6, 130


def with_next_degree(ideal: Ideal) -> Ideal:
    degree, homogeneous = len(ideal.by_degree) + 1, ideal.system.homogeneous
    monomials = up_to(ideal.system.variables, degree)
    errors = [each.noise / each.best_rejected for each in ideal.by_degree[1:]]
    implied = consequences(monomials, ideal.bases[-1], homogeneous, max(errors, default=0) / 10)
    # Modulo the consequences, every polynomial is one in the remaining monomials.
    columns = np.flatnonzero(monomials.degrees >= (degree if homogeneous else 0))
    columns = np.setdiff1d(columns, pivots(implied, columns[columns > 0][::-1], 0.3))
    larger = with_monomials(ideal, monomials, columns, len(implied))
    if degree == 1:
        return larger
    return replace(larger, bases=(*ideal.bases, np.vstack([implied, larger.last.polynomials])))


def with_monomials(
    ideal: Ideal, monomials: Monomials, columns: np.ndarray, implied: int = 0
) -> Ideal:
    """The ideal and the equations in the monomials at the places `columns`."""
    fit = robust_fit(monomials, columns, ideal.observed)
    progress(0)

    @cache
    def with_first(found: int) -> Ideal:
        new = Generators(fit, _refined(fit, found), implied, len(columns))
        larger = ideal.with_generators(new)
        is_apart = ideal.system and new and new.best_rejected > _WIDE_GAP * new.noise
        if is_apart and larger.dimensions == ideal.dimensions:
            return ideal.with_generators(replace(new, are_surplus=True))
        return larger

    def are_vouched(found: int) -> bool:
        few = found <= _SIMPLIFIED_EQUATIONS and len(monomials) <= _SIMPLIFIED_MONOMIALS
        if not (few or ideal.system):
            return False
        return with_first(found).last.are_surplus or (few and ideal.is_simple(with_first(found)))

    if ideal.tolerance is not None:
        return with_first(_within(fit, len(columns), ideal.tolerance / ideal.system.scale))
    previous = ideal.last.best_rejected if ideal.by_degree else np.inf
    ideals = map(with_first, confirmed(fit, previous, ideal.largest_noise, are_vouched))
    return next((each for each in ideals if not only_slices(ideal, each)), with_first(0))


def _within(fit: RobustFit, columns: int, tolerance: float) -> int:
    """How many polynomials are within `tolerance`, if the held-out points agree."""
    # At least a point must be left, or a line if the equations are linear.
    most = columns - 2 if fit.spectrum.monomials.degree == 1 else columns - 1
    found = min(int((fit.spectrum.distances <= tolerance).sum()), most)
    holds = found > 0 and fit.noise(found) <= SAME_NOISE * max(tolerance, fit.observed.resolution)
    return found if holds else 0


def _refined(fit: RobustFit, found: int) -> np.ndarray:
    """The first polynomials, fitted again with each point's residual divided by their gradient."""
    monomials, polynomials = fit.spectrum.monomials, fit.spectrum.polynomials[:found]
    if not found or monomials.degree == 1 or fit.noise(found) < FLOAT_NOISE:
        return polynomials
    points = fit.observed.points[fit.fitted]
    # Gradients taken at the noisy points themselves would bias the fit, so take them at the feet.
    coordinates = np.zeros(monomials.variables), np.eye(monomials.variables), 1.0
    rough = PolynomialSystem(monomials.exponents, polynomials, *coordinates, noise=fit.noise(found))
    feet = points - np.clip(rough.newton_step(points), -0.3, 0.3)
    table = monomials.at(points)
    table /= gradient_norms(monomials, polynomials, monomials.at(feet))[:, None]
    used = polynomials.any(axis=0)
    spectrum = taubin(monomials, np.flatnonzero(used), table)
    polynomials = spectrum.polynomials[:found]
    if fit.observed.homogeneous:
        return polynomials
    # Under noise σ in every direction, Taubin's fit tends to f − σ²Δf/2, and not to f.
    bias = monomials.laplacians(polynomials) * spectrum.distances[:found, None] ** 2 / 2
    return polynomials + bias * used

"""Telling true equations from good approximations, in one degree.

Polynomials approximate any smooth shape, each a few times better than the next. A true equation
stands apart: all that is left of it on the sample is noise, while the next polynomial plainly
misses. Noise is told from a miss by its being unrelated from one point to its neighbours.

A *gap* is the next polynomial's distance from the sample divided by that of the equations.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ...space.lattice import rounding_error
from ...space.monomials import Monomials
from .robust import FLOAT_ERRORS, FLOAT_NOISE, LARGEST_NOISE, RobustFit
from .spans import factorise
from .taubin import gradient_norms, whiten

# A gap this wide confirms quadrics whatever their residuals look like, such as a slight drift.
_DECISIVE_GAP = 1e6
# The next polynomial must miss by this many times the most that the equations could miss unseen.
_MISS_RATIO = 2.5
# Below this gap, the residuals get some quick tests that the equations of a noisy shape pass.
_NARROW_GAP = 10
# A narrower gap is within the sampling error of the distances.
_LEAST_GAP = 1.1
# Past quadrics, the gap must exceed this share of a power of the steps between the next few.
_STEP_SHARE, _STEP_POWER = 0.27, 4 / 3
# It must also exceed this many radii over the next polynomial's distance, and noise times the next.
_CLOSENESS, _PER_NOISE = 0.05, 100
# Curvature and rounding correlate slightly too: up to the gap over this figure is allowed.
_SLIGHT = 2000
# Standard errors by which a correlation must exceed what is allowed: a chance of under 1 in 100.
_SIGNIFICANT = 2.5
# The correlation that is allowed to noise: once the fit's bias is out, before that, and between the
# very closest points.
_MOST_CORRELATION, _MOST_RAW_CORRELATION, _MOST_IF_CLOSEST = 0.08, 0.6, 0.4
# One Newton step leaves under this share of a distance that is noise, and noise is no more skewed.
_LEFT_BY_NEWTON, _MOST_SKEW = 0.1, 0.8
# Rounding is taken for the only noise if its error is under this share of the radius.
_FINE_ROUNDING = 1e-4
# In rounding errors: the most that an equation misses by on fitted points and on 30 or more others,
# and the least that the next polynomial does. With few points to spare, the fit bends to the first.
_ROUNDED, _ROUNDED_HELD_OUT, _NOT_ROUNDED, _FEWEST_HELD = 1.25, 3.5, 1.7, 30
# A few quadrics can follow a smooth shape to its last digit; this many, all just so, do not.
_MANY_QUADRICS = 10
# How many of the widest gaps are examined, and how many rows show the bias of a correlation.
_CANDIDATES, _PAIRED_ROWS = 4, 400


def confirmed(
    fit: RobustFit, previous: float, largest_noise: float, vouched: Callable[[int], bool]
) -> Iterator[int]:
    """Each number of the first polynomials that are equations, from the largest down.

    They have at most the `largest_noise`. `previous` is the distance of the best polynomial that
    was rejected one degree lower, and `vouched` tells whether something else than their residuals
    speaks for so many, such as fractions for coefficients.
    """
    if not fit.covers:
        return
    spectrum = fit.spectrum
    # The held-out points are fewer, so they count only beyond their own sampling error.
    held_out = fit.held_out / (1 + 1.5 / np.sqrt(fit.held.sum()))
    noise = np.maximum.accumulate(np.maximum(spectrum.distances, held_out))
    noise = np.maximum(noise, fit.observed.resolution)
    gaps = np.minimum(np.r_[spectrum.distances[1:], 1], previous) / noise
    # A few held-out points can all fall near a false zero set by chance.
    least = max(_LEAST_GAP, 10 ** (5 / fit.held.sum()))
    places = np.flatnonzero((gaps >= least) & (noise <= largest_noise))
    level = fit.noise_axes
    # With few rows, some axes vanish on the fitted ones alone.
    if level and gaps[level - 1] >= least and largest_noise >= min(noise[level - 1], LARGEST_NOISE):
        places = np.union1d(places, level - 1)
    for place in sorted(places[np.argsort(-gaps[places])[:_CANDIDATES]].tolist(), reverse=True):
        margin = 1 if place + 1 == level else _margin(fit, place + 1, noise[place], gaps[place])
        if margin >= 1 or (margin > 0 and vouched(place + 1)):
            yield place + 1
    if count := _at_last_digit(fit):
        yield count


def hidden_miss(fit: RobustFit, count: int) -> float:
    """The most that the first `count` polynomials can miss the shape by, unseen in the noise."""
    noise = fit.noise(count)
    if noise < FLOAT_NOISE or count == _at_last_digit(fit) > _MANY_QUADRICS:
        return 0.0
    return noise * min(_unseen_miss(fit, count, noise, fit.following(count) / noise), 1)


def gradients_at_feet(fit: RobustFit, polynomial: np.ndarray) -> np.ndarray:
    """At the places on its zero set that are nearest to the fitted points."""
    feet = fit.observed.points[fit.fitted]
    for _ in range(3):
        _, feet, gradients = _residuals(fit.spectrum.monomials, polynomial, feet)
    return gradients


def _at_last_digit(fit: RobustFit) -> int:
    """How many quadrics miss by just the data's rounding, where the next misses by clearly more.

    The noise is known then, so this needs fewer points than telling it from a miss does.
    """
    spectrum, error = fit.spectrum, rounding_error(fit.observed.last_digit)
    count = int((spectrum.distances <= _ROUNDED * error).sum())
    applies = spectrum.monomials.degree == 2 and error <= _FINE_ROUNDING
    if not (applies and count and fit.held.sum() >= _FEWEST_HELD):
        return 0
    worst = max(spectrum.distances[count - 1], 0.9 * error)
    stands_apart = fit.following(count) >= _NOT_ROUNDED * worst
    return count if stands_apart and fit.noise(count) <= _ROUNDED_HELD_OUT * error else 0


def _margin(fit: RobustFit, count: int, noise: float, gap: float) -> float:
    """The next polynomial's miss, as a share of what would set the first `count` apart.

    So they are confirmed from 1 up. It is 0 if they are seen to miss too.
    """
    degree = fit.spectrum.monomials.degree
    # Only quadrics: a line can follow a shallow arc that closely, and a cubic a stretch of a sine.
    if gap >= _DECISIVE_GAP and degree == 2:
        return np.inf
    # At rounding error the residuals are the arithmetic's own, and need not look like noise.
    unseen = (
        _unseen_miss(fit, count, noise, gap)
        if noise > FLOAT_ERRORS * fit.observed.resolution
        else 1
    )
    if unseen == np.inf:
        return 0
    # Each approximation is some factor better than the next. An equation must far exceed that step.
    misses = np.sqrt(np.maximum((fit.spectrum.distances[count : count + 4] / noise) ** 2 - 1, 1e-9))
    steps = _STEP_SHARE * np.prod(misses[1:] / misses[:1]) ** _STEP_POWER
    # The closer the approximations come, the larger their steps.
    is_crowded = degree > 2 or noise < FLOAT_NOISE
    needed = max(_MISS_RATIO, steps, _CLOSENESS / (gap * noise)) if is_crowded else _MISS_RATIO
    # Heavy noise hides much.
    needed = max(needed, _PER_NOISE * noise)
    if noise < FLOAT_NOISE:
        return float(gap / min(needed, _DECISIVE_GAP / 10))
    return float(np.sqrt(gap**2 - 1) / unseen / min(needed, _DECISIVE_GAP))


def _unseen_miss(fit: RobustFit, count: int, noise: float, gap: float) -> float:
    """The most that the last of `count` polynomials can miss by, as a share of its residual.

    Infinite if it is seen to miss.
    """
    monomials, polynomials = fit.spectrum.monomials, fit.spectrum.polynomials
    points = fit.observed.points[fit.fitted | fit.held]
    residuals, feet, _ = _residuals(monomials, polynomials[count - 1], points)
    size, width = len(feet), len(polynomials)
    if gap < _NARROW_GAP and _fills_a_layer(monomials, polynomials[count - 1], residuals, feet):
        return np.inf
    # Neighbours among the feet, since among the points they would share their noise.
    space = fit.observed.space(feet)
    neighbours, distances = space.nearest(int(np.clip(size // (3 * width), 4, 32)))
    # In projective space a neighbour may be near −x, where an odd polynomial has the other sign.
    signs = np.ones(neighbours.shape)
    if space.homogeneous and monomials.degree % 2:
        signs = np.sign(np.einsum("pj,pkj->pk", feet, feet[neighbours]))

    def correlate(values: np.ndarray, pairs: np.ndarray | bool = True) -> tuple[float, float]:
        """The correlation between neighbours, and its standard error if there is none."""
        others = values[neighbours] * pairs
        own = np.broadcast_to(values[:, None], others.shape) * pairs
        products, total = own * others * signs, (own**2 + others**2).sum() / 2 + 1e-300
        return products.sum() / total, np.sqrt(2 * (products**2).sum()) / total

    if gap < _NARROW_GAP and correlate(residuals)[0] > _MOST_RAW_CORRELATION:
        return np.inf
    # Taubin's fit is a little biased, and what a better fit would remove is no miss.
    moves = _moves(fit, count, feet)
    residuals = residuals - moves @ (residuals @ moves)
    correlation, error = correlate(residuals)
    # Fitting leaves pure noise with a negative correlation of known size.
    some = slice(_PAIRED_ROWS)
    hat_matrix = np.einsum("pj,pkj->pk", moves[some], moves[neighbours[some]])
    correlation += (hat_matrix * signs[some]).mean()
    # A miss that changes sign often shows only between the very closest points.
    closest, its_error = correlate(residuals, distances <= np.quantile(distances[:, 0], 0.5))
    # Curvature and rounding correlate slightly too, which is allowed where the gap is wide.
    allowed = min(gap / _SLIGHT, _MOST_CORRELATION) + noise / 4
    closest -= _SIGNIFICANT * its_error
    if (
        correlation - _SIGNIFICANT * error > allowed
        or closest > _MOST_IF_CLOSEST + _SIGNIFICANT * noise
    ):
        # Along the lines of a regular grid, points share their rounding errors. Low degrees get
        # the benefit of that doubt, and others if it is only the closest points that agree.
        on_lines = monomials.degree <= 2 or closest > 2 * max(correlation, 0)
        if on_lines and noise < _ROUNDED * rounding_error(fit.observed.last_digit):
            return 1
        # Across a flat there is only noise, which shows if neighbours share theirs.
        across = fit.observed.across_flat
        if across is None or noise > _ROUNDED * across.std():
            return np.inf
        shared = np.mean([correlate(each)[0] for each in across[fit.fitted | fit.held].T])
        return 1 if 2 * shared > correlation else np.inf
    # The next polynomial is known to miss, so it shows how much of a miss the test can see.
    seen = correlate(_residuals(monomials, polynomials[min(count, width - 1)], points)[0])[0]
    power = np.clip(seen / (1 - (noise / fit.following(count)) ** 2), 1e-9, 1)
    return float(np.sqrt(min(1, (max(correlation, 0) + error) / power)))


def _fills_a_layer(
    monomials: Monomials, polynomial: np.ndarray, residuals: np.ndarray, feet: np.ndarray
) -> bool:
    """Whether the residuals are those of a solid, and not of noise about the zero set."""
    # Sheets that only slice up a thick layer are so close that one Newton step does not land.
    left = _residuals(monomials, polynomial, feet)[0]
    if np.median(np.abs(left) / (np.abs(residuals) + 1e-300)) > _LEFT_BY_NEWTON:
        return True
    # Skewed residuals come from the inside of a solid, such as a ball of many dimensions.
    spread = residuals - residuals.mean()
    skew, error = (spread**3).mean() / (spread.std() ** 3 + 1e-300), np.sqrt(6 / len(feet))
    return abs(skew) - _SIGNIFICANT * error > _MOST_SKEW


def _moves(fit: RobustFit, count: int, feet: np.ndarray) -> np.ndarray:
    """Orthonormal columns: how other coefficients would move the zero set at its points `feet`."""
    monomials, polynomials = fit.spectrum.monomials, fit.spectrum.polynomials
    table = monomials.at(feet)
    moves = table @ polynomials[count:].T
    if polynomials[:, 0].any():
        # The constant is no member of the spectrum.
        moves = np.c_[table[:, 0], moves]
    moves /= gradient_norms(monomials, polynomials[count - 1 : count], table)[:, None]
    return moves @ factorise(whiten, moves.T @ moves) if moves.size else moves


def _residuals(
    monomials: Monomials, polynomial: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Signed distances from the zero set, the nearest places on it (feet), and the gradients."""
    table = monomials.at(points)
    values = table @ polynomial
    gradients = table[:, : monomials.below] @ monomials.derivatives(polynomial[None])[0].T
    squares = (gradients**2).sum(axis=1) + 1e-200
    normals = gradients / np.sqrt(squares)[:, None]
    feet = points - np.clip(values / np.sqrt(squares), -0.5, 0.5)[:, None] * normals
    # Where the gradient vanishes, at a crossing, the quotient says nothing.
    return values / np.sqrt(squares + 0.1 * np.median(squares)), feet, gradients

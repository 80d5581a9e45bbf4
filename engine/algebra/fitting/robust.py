"""Taubin's fit with some points held out, and without outliers."""

from dataclasses import dataclass, replace

import numpy as np

from ...space.monomials import Monomials
from ...space.outliers import noise_limit, sparseness
from ...space.spaces import CoordinateSpace, Euclidean, Projective
from ...threads import cached_property
from .flats import WIDE_FLAT, has_narrow_flat, noise_axes
from .taubin import Spectrum, gradient_norms, mean_distances, taubin

#: The largest share of the sample that a fit may leave out.
MOST_OUTLIERS = 0.3
#: Distances are in units of the sample's radius. No equation is confirmed past this one.
LARGEST_NOISE = 0.08
#: Below this distance, a sample counts as exact.
FLOAT_NOISE = 1e-12
#: A fit to exact points misses by up to this many times the resolution of floats.
FLOAT_ERRORS = 5
#: On made points, a polynomial this near vanishes: they carry the errors of the coefficients.
MADE_NOISE = 100 * FLOAT_NOISE
#: A further equation may be this many times as far from the sample as those before it.
SAME_NOISE = 3
#: Fitting the noise brings a polynomial no nearer than this. If it is, the noise was misjudged.
BELOW_THE_NOISE = 4
# Outliers of up to 30 % are gone in 15 rounds.
_ROUNDS = 15
# Rows times monomials squared, summed over the rounds: about a second. Two rounds drop the plain
# outliers and bring back the inliers.
_TRIMMING_WORK, _FEWEST_ROUNDS = 3 * 10**9, 2
# A round gains if it widens the gap by this factor. After the last gain, one round brings back the
# inliers and one settles them.
_GAIN, _PATIENCE = 1.03, 2
# Enough to tell a sheet of points from a scatter, in up to six dimensions.
_NEIGHBOURS = 8
# Points off a fit are a shape if they are at most this sparse, or this flat.
_SPARSEST_PART, _FLAT_PART = 1.6, 0.25
# Another round is worth it if this share of the rows would come back.
_RETURNING = 0.05
# A strict round keeps the rows within this share of the most that noise explains.
_STRICT_CUT = 0.4
# A polynomial further than this from the sample says nothing of which rows are outliers.
_NEAR = 0.25
# A row is influential with this many times the median leverage, and at least the second figure.
_LEVERAGE_RATIO, _LEAST_LEVERAGE = 8, 0.1
# Choices for the first fit: the sparsest that a row may be, and the rows needed for each monomial.
_STARTS = (1.1, 10), (2, 2), (np.inf, 2)


@dataclass(frozen=True)
class Observations:
    """The points to fit: distinct, in random order and in local coordinates.

    `norms` are their distances from the middle of the sample, and `trusted` is false for suspected
    outliers. `resolution` is the least distance that floats can tell, and `last_digit` the step to
    which the coordinates were rounded. The points are `vetted` if exact equations have shown which
    are outliers, and `is_made` says that they were made on such equations.
    """

    points: np.ndarray
    norms: np.ndarray
    trusted: np.ndarray
    homogeneous: bool
    resolution: float
    last_digit: float
    vetted: bool = False
    is_made: bool = False
    #: Each point's offset along a few of the axes that linear equations found to be noise.
    across_flat: np.ndarray | None = None

    def space(self, points: np.ndarray) -> CoordinateSpace:
        # An outlier may project onto the origin, which is no projective point.
        return Projective(points + 1e-200) if self.homogeneous else Euclidean(points)

    def table(self, monomials: Monomials, rows: np.ndarray | slice) -> np.ndarray:
        """The Vandermonde matrix, with weights that keep the farthest points from deciding."""
        weights = np.maximum(self.norms[rows] / 2, 1) ** -float(monomials.degree)
        return np.multiply(monomials.at(self.points[rows]), weights[:, None], order="C")

    @cached_property
    def neighbourhoods(self) -> tuple[np.ndarray, np.ndarray]:
        """Each point's nearest few, and its sparseness."""
        indices, distances = self.space(self.points).nearest(_NEIGHBOURS)
        return indices, sparseness(distances[:, -1])


@dataclass(frozen=True)
class RobustFit:
    """A spectrum, with masks of the rows that it was `fitted` to and of those `held` out.

    `deviations` are distances from the polynomials before its `widest_gap`, as shares of the most
    that noise explains. The fit `covers` the sample if most rows are `inliers`. `influential` rows
    have so much leverage that they bend it to themselves.
    """

    spectrum: Spectrum
    observed: Observations
    fitted: np.ndarray
    held: np.ndarray
    widest_gap: float
    deviations: np.ndarray
    inliers: np.ndarray
    covers: bool
    influential: np.ndarray

    @cached_property
    def held_out(self) -> np.ndarray:
        """Each polynomial's distance from the held-out rows."""
        monomials = self.spectrum.monomials
        table = self.observed.table(monomials, self.held)
        return mean_distances(monomials, self.spectrum.polynomials, table)

    @cached_property
    def noise_axes(self) -> int:
        """How many of the first polynomials are linear, and plainly leave only noise."""
        if self.spectrum.monomials.degree > 1:
            return 0
        spreads = np.maximum(self.spectrum.distances, self.observed.resolution)
        return noise_axes(spreads, self.fitted.sum())

    def noise(self, count: int) -> float:
        """The distance of the worst of the first `count` polynomials."""
        worst = max(self.spectrum.distances[count - 1], self.held_out[:count].max())
        return max(float(worst), self.observed.resolution)

    def following(self, count: int) -> float:
        """The distance of the best polynomial after the first `count`; 1 if there is none."""
        return max(float(np.r_[self.spectrum.distances, 1][count]), 1e-30)


def held_count(size: int, columns: int) -> int:
    """How many rows to hold out: a fifth, or as few as four if the fit needs the rest."""
    return max(min(size // 5, size - columns - columns // 16), min(4, size // 4), 1)


def robust_fit(monomials: Monomials, columns: np.ndarray, observed: Observations) -> RobustFit:
    """The fit without the scattered points that lie off its best polynomials."""
    fitter = _Fitter(monomials, columns, observed)
    if observed.vetted:
        return fitter.untrimmed()
    is_wide = monomials.degree == 1 and len(columns) > WIDE_FLAT
    if is_wide and not has_narrow_flat(observed.points[observed.trusted], observed.homogeneous):
        # Trimming would only find that a rarely used coordinate is 0 on most rows.
        return fitter.of_every_row()
    fit = fitter.trim(fitter.safest_rows(), vouched=np.zeros(len(observed.points), bool))
    # Where a small piece of the shape was trimmed away, see if the fit can take it in. If that
    # loses another, fit everything together without trimming.
    for is_last_try in (False, True):
        kept, part = fit.fitted | fit.held, coherent(observed, ~fit.inliers)
        if (part & ~kept).any():
            fit = fitter.once(kept | part) if is_last_try else fitter.trim(kept | part, part)
    return replace(fit, inliers=fit.inliers | coherent(observed, ~fit.inliers))


class _Fitter:
    def __init__(self, monomials: Monomials, columns: np.ndarray, observed: Observations) -> None:
        self._monomials, self._columns, self._observed = monomials, columns, observed
        self._table, size = observed.table(monomials, slice(None)), len(observed.points)
        self._held = np.arange(size) < held_count(size, len(columns))

    def _suffice(self, kept: np.ndarray, fewest_fitted: int) -> bool:
        return bool((kept & ~self._held).sum() >= fewest_fitted and (kept & self._held).any())

    def safest_rows(self) -> np.ndarray:
        """The densest rows that are enough for a first fit. The others come back if they fit it."""
        for sparsest, each in _STARTS:
            kept = self._observed.trusted & (self._observed.neighbourhoods[1] <= sparsest)
            if self._suffice(kept, each * len(self._columns)):
                return kept
        return np.ones(len(self._held), bool)

    def of_every_row(self) -> RobustFit:
        """With rows to spare, none is kept out of the fit: it may be all that has a coordinate."""
        every = np.ones(len(self._held), bool)
        fitted = every if len(every) >= 2 * len(self._columns) else ~self._held
        spectrum = taubin(self._monomials, self._columns, self._table[fitted])
        return RobustFit(
            spectrum, self._observed, fitted, self._held, 0, 0 * every, every, True, ~every
        )

    def untrimmed(self) -> RobustFit:
        trusted = self._observed.trusted
        return replace(self.once(trusted), inliers=trusted, covers=True)

    def trim(self, kept: np.ndarray, vouched: np.ndarray) -> RobustFit:
        """Fit, and again on the inliers, for as long as the widest gap grows.

        Influential rows are left out too, unless they are `vouched` for.
        """
        suspects, last_gap, strict = np.zeros(len(kept), bool), 0.0, False
        best_gap, best_turn = 0.0, 0
        affordable = _TRIMMING_WORK // (len(kept) * len(self._columns) ** 2)
        for turn in range(np.clip(affordable, _FEWEST_ROUNDS, _ROUNDS)):
            fit = self.once(kept)
            # Trimming the worst of an approximation's misses could go on for ever.
            if fit.widest_gap > _GAIN * best_gap:
                best_gap, best_turn = fit.widest_gap, turn
            elif turn >= best_turn + _PATIENCE and not strict:
                break
            suspects |= fit.influential & ~vouched
            wanted, gap = fit.inliers & ~suspects, fit.widest_gap
            dropping = (kept & ~wanted).any()
            returning = (wanted & ~kept).mean() > _RETURNING
            if not (strict or returning or dropping):
                break
            # Many outliers bend the fit and so hide one another, until a harder cut frees it.
            improving = gap > _GAIN * last_gap
            strict = improving and bool((kept & ~fit.inliers).any())
            if strict:
                wanted &= fit.deviations < _STRICT_CUT
            if not self._suffice(wanted, len(self._columns) if strict else 1):
                break
            kept, last_gap = wanted, gap
        return fit

    def once(self, kept: np.ndarray) -> RobustFit:
        monomials, table, observed = self._monomials, self._table, self._observed
        fitted, held = kept & ~self._held, kept & self._held
        spectrum = taubin(monomials, self._columns, table[fitted])
        # Outliers are judged by the polynomials before the widest gap, of those that come near.
        floored = np.maximum(spectrum.distances, observed.resolution)
        gaps = np.r_[np.where(floored[:-1] < _NEAR, floored[1:] / floored[:-1], 0), 0]
        count = int(np.argmax(gaps)) + 1

        values = table @ spectrum.polynomials.T
        # The polynomials are orthogonal on the fitted rows, so their shares add up to a leverage.
        squares, size = np.square(values[:, count:]), fitted.sum()
        leverage = fitted * (squares @ (1 / (fitted @ squares + size * observed.resolution**2)))
        limit = max(_LEVERAGE_RATIO * np.median(leverage[fitted]), _LEAST_LEVERAGE)
        limit = min(limit, 1 - 1 / size - 1e-6) if size > 2 * len(self._columns) else limit
        influential = leverage > limit

        # Each row's distance as if it had been left out of the fit.
        distances = np.linalg.norm(values[:, :count], axis=1) / np.maximum(1 - leverage, 0.05)
        distances /= gradient_norms(monomials, spectrum.polynomials[:count], table)
        least = max(observed.resolution, observed.last_digit / 7)
        limits = [noise_limit(distances[r], MOST_OUTLIERS, least, count) for r in (kept, held)]
        deviations = distances / max(limits)
        inliers = deviations <= 1
        covers = bool(min(inliers.mean(), inliers[self._held].mean()) >= 1 - MOST_OUTLIERS)
        return RobustFit(
            spectrum, observed, fitted, held, gaps.max(), deviations, inliers, covers, influential
        )


def coherent(observed: Observations, off: np.ndarray) -> np.ndarray:
    """Those of the rows `off` a zero set that lie together, and so are a part of the shape."""
    neighbours, sparse = observed.neighbourhoods
    cores = np.flatnonzero(off & off[neighbours].all(axis=1) & observed.trusted)
    # Outliers have one another for neighbours too, but far apart and in every direction.
    offsets = observed.points[neighbours[cores]] - observed.points[cores, None]
    spread = np.linalg.svd(offsets, compute_uv=False)[:, :6]
    shaped = np.zeros(len(off), bool)
    shaped[cores] = (sparse[cores] <= _SPARSEST_PART) | (spread[:, -1] < _FLAT_PART * spread[:, 0])
    cores = cores[shaped[cores] & (shaped[neighbours[cores]].sum(axis=1) >= _NEIGHBOURS - 2)]
    part = np.zeros(len(off), bool)
    part[cores] = part[neighbours[cores]] = True
    return part

"""Taubin's fit with some points held out, and without outliers."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...space.monomials import Monomials
from ...space.outliers import noise_limit, sparseness
from ...space.spaces import CoordinateSpace, Euclidean, Projective
from .taubin import Spectrum, steepness, taubin

_ROUNDS = 15
_STRICT_ROUNDS = 6
MOST_OUTLIERS = 0.3
_PATCH = 8
# The most isolated that a row of the first fit may be, and the rows needed for each monomial.
_STARTS = (1.1, 10), (2, 2), (np.inf, 2)


@dataclass(frozen=True)
class Rows:
    """Distinct points in random order and local coordinates.

    `radii` are their distances from the middle of the sample, `trusted` is false for those
    suspected to be outliers, and `rounding` is the least distance that floats can resolve.
    `last_digit` is the step to which the coordinates were rounded.
    """

    points: np.ndarray
    radii: np.ndarray
    trusted: np.ndarray
    homogeneous: bool
    rounding: float
    last_digit: float

    def space(self, points: np.ndarray) -> CoordinateSpace:
        # An outlier may project onto the origin, which is no projective point.
        return Projective(points + 1e-200) if self.homogeneous else Euclidean(points)

    @cached_property
    def patches(self) -> tuple[np.ndarray, np.ndarray]:
        """Each point's nearest few, and their distance as a multiple of the usual one."""
        indices, distances = self.space(self.points).nearest(_PATCH)
        return indices, sparseness(distances[:, -1])


@dataclass(frozen=True)
class Fit:
    """A spectrum, with masks of the rows that it was `fitted` to and of those `held` out.

    `deviations` are distances from its leading polynomials, as shares of the most that noise
    explains. Rows that are not `close` are outliers; the fit `covers` the sample if they are few.
    """

    spectrum: Spectrum
    rows: Rows
    fitted: np.ndarray
    held: np.ndarray
    deviations: np.ndarray
    close: np.ndarray
    covers: bool

    def noise(self, count: int) -> float:
        """The distance of the worst of the first `count` polynomials."""
        spectrum = self.spectrum
        worst = max(spectrum.distances[count - 1], spectrum.held_out[:count].max())
        return max(float(worst), self.rows.rounding)

    def following(self, count: int) -> float:
        """The distance of the best polynomial after the first `count`."""
        return max(float(np.r_[self.spectrum.distances, 1][count]), 1e-30)


def held_out(size: int, columns: int) -> int:
    """How many rows to hold out: a fifth, or as few as four if the fit needs the rest."""
    return max(min(size // 5, size - columns - columns // 16), min(4, size // 4), 1)


def robust_fit(monomials: Monomials, columns: np.ndarray, rows: Rows) -> Fit:
    """The fit without the scattered points that lie off its best polynomials."""
    fitter = _Fitter(monomials, columns, rows)
    # Start from the safest rows that are enough; the others come back if they fit.
    starts = ((rows.trusted & (rows.patches[1] <= reach), spare) for reach, spare in _STARTS)
    kept = next((s for s, spare in starts if fitter.suffice(s, spare * len(columns))), None)
    everything = np.ones(len(rows.points), bool)
    fit = fitter.trim(everything if kept is None else kept, ~everything)
    for last in (False, True):
        kept, part = fit.fitted | fit.held, _coherent(rows, ~fit.close)
        if (part & ~kept).any():
            # A small piece of the shape was trimmed away. First see if the fit can take it in.
            fit = fitter.once(kept | part)[0] if last else fitter.trim(kept | part, part)
    return replace(fit, close=fit.close | _coherent(rows, ~fit.close))


class _Fitter:
    def __init__(self, monomials: Monomials, columns: np.ndarray, rows: Rows) -> None:
        self._monomials, self._columns, self._rows = monomials, columns, rows
        # Without weights the few farthest points would decide the fit.
        weights = np.maximum(rows.radii / 2, 1) ** -float(monomials.degree)
        self._table = monomials.at(rows.points) * weights[:, None]
        self._held = np.arange(len(weights)) < held_out(len(weights), len(columns))

    def suffice(self, kept: np.ndarray, fitted: int) -> bool:
        return bool((kept & ~self._held).sum() >= fitted and (kept & self._held).any())

    def trim(self, kept: np.ndarray, vouched: np.ndarray) -> Fit:
        """Fit, and again on the close rows, for as long as the widest gap grows."""
        suspects, before, strict = np.zeros(len(kept), bool), 0.0, False
        for turn in range(_ROUNDS):
            fit, levers, gap = self.once(kept)
            suspects |= levers & ~vouched
            wanted = fit.close & ~suspects
            dropping = (kept & ~wanted).any()
            returning = (wanted & ~kept).mean() > 0.05
            stalled = gap < 1.1 * before and gap <= 3
            if not (strict or returning or (dropping and not stalled)):
                break
            # Many outliers bend the fit and so hide one another, until a harder cut frees it.
            strict = turn < _STRICT_ROUNDS and gap > 1.03 * before
            strict = strict and (kept & ~fit.close).any()
            wanted &= (fit.deviations < 0.4) | ~np.bool_(strict)
            if not self.suffice(wanted, len(self._columns) if strict else 1):
                break
            kept, before = wanted, gap
        return fit

    def once(self, kept: np.ndarray) -> tuple[Fit, np.ndarray, float]:
        """The fit to these rows, those of them that bend it to themselves, and its widest gap."""
        monomials, table, rounding = self._monomials, self._table, self._rows.rounding
        fitted, held = kept & ~self._held, kept & self._held
        spectrum = taubin(monomials, self._columns, table[fitted], table[held])
        floored = np.maximum(spectrum.distances, rounding)
        gaps = np.r_[floored[1:] / floored[:-1] * (floored[:-1] < 0.25), 0]
        count = int(np.argmax(gaps)) + 1

        values = table @ spectrum.polynomials.T
        # The polynomials are orthogonal on the fitted rows, so their shares add up to a leverage.
        squares = values[fitted, count:] ** 2
        leverage = np.zeros(len(kept))
        leverage[fitted] = squares @ (1 / (squares.sum(axis=0) + len(squares) * rounding**2))
        limit = min(max(8 * np.median(leverage[fitted]), 0.1), 1 - 1 / len(squares) - 1e-6)
        levers = (leverage > limit) & ((leverage[fitted] > limit).mean() <= 0.15)

        # Each row's distance as if it had been left out of the fit.
        distances = np.linalg.norm(values[:, :count], axis=1) / np.maximum(1 - leverage, 0.05)
        distances /= steepness(monomials, spectrum.polynomials[:count], table)
        least = max(rounding, self._rows.last_digit / 7)
        limits = [noise_limit(distances[r], MOST_OUTLIERS, least, count) for r in (kept, held)]
        deviations = distances / max(limits)
        close = deviations <= 1
        covers = bool(min(close.mean(), close[self._held].mean()) >= 1 - MOST_OUTLIERS)
        fit = Fit(spectrum, self._rows, fitted, held, deviations, close, covers)
        return fit, levers, gaps[count - 1]


def _coherent(rows: Rows, off: np.ndarray) -> np.ndarray:
    """Those of the rows `off` a zero set that lie together, and so are a part of the shape."""
    neighbours, reach = rows.patches
    (cores,) = np.nonzero(off & off[neighbours].all(axis=1) & rows.trusted)
    # Outliers are among themselves too, but far apart and in every direction.
    offsets = rows.points[neighbours[cores]] - rows.points[cores, None]
    spread = np.linalg.svd(offsets, compute_uv=False)[:, :6]
    shaped = np.zeros(len(off), bool)
    shaped[cores] = (reach[cores] <= 1.6) | (spread[:, -1] < 0.25 * spread[:, 0])
    cores = cores[shaped[cores] & (shaped[neighbours[cores]].sum(axis=1) >= _PATCH - 2)]
    part = np.zeros(len(off), bool)
    part[cores] = part[neighbours[cores]] = True
    return part

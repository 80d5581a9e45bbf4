"""Taubin's fit with some points held out, and without outliers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..spaces import CoordinateSpace, Euclidean, Projective
from .monomials import Monomials
from .taubin import Spectrum, steepness, taubin

_ROUNDS = 15
_STRAY_DEVIATIONS = 5.0
_MOST_STRAYS = 0.3
_PATCH = 8


@dataclass(frozen=True)
class Rows:
    """Distinct points in random order and local coordinates.

    `radii` are their distances from the middle of the sample, `trusted` is false for those
    suspected to be outliers, and `rounding` is the least distance that floats can resolve.
    """

    points: np.ndarray
    radii: np.ndarray
    trusted: np.ndarray
    homogeneous: bool
    rounding: float

    def space(self, points: np.ndarray) -> CoordinateSpace:
        # An outlier may project onto the origin, which is no projective point.
        return Projective(points + 1e-200) if self.homogeneous else Euclidean(points)

    @cached_property
    def patches(self) -> tuple[np.ndarray, np.ndarray]:
        """Each point's nearest few, and their distance as a multiple of the usual one."""
        indices, distances = self.space(self.points).nearest(_PATCH)
        return indices, distances[:, -1] / (np.median(distances[:, -1]) + 1e-100)


@dataclass(frozen=True)
class Fit:
    """A spectrum, with masks of the rows that it was `fitted` to and of those `held` out.

    The rows that are not `close` are outliers to its leading polynomials. The fit `covers` the
    sample if those are few and scattered.
    """

    spectrum: Spectrum
    rows: Rows
    fitted: np.ndarray
    held: np.ndarray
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
    """The fit, repeated without the scattered points that lie off its best polynomials."""
    size, width = len(rows.points), len(columns)
    # Without weights the few farthest points would decide the fit.
    weights = np.maximum(rows.radii / 2, 1) ** -float(monomials.degree)
    table = monomials.at(rows.points) * weights[:, None]
    held = np.arange(size) < held_out(size, width)
    # Start from the safest rows that are enough; the others come back if they fit.
    starts = rows.trusted & (rows.patches[1] <= 2), rows.trusted
    enough = (s for s in starts if (s & ~held).sum() >= 2 * width and (s & held).any())
    kept = next(enough, np.ones(size, bool))
    levers, vouched, before = np.zeros(size, bool), np.zeros(size, bool), np.inf
    for _ in range(_ROUNDS):
        fitted = kept & ~held
        spectrum = taubin(monomials, columns, table[fitted], table[kept & held])
        count = _leading(spectrum, rows.rounding)
        close = _close(spectrum, count, table, kept, held, rows.rounding)
        part = _coherent(rows, ~close)
        close |= part
        ignored = (part & ~kept).any()
        covers = not ignored and min(close.mean(), close[held].mean()) >= 1 - _MOST_STRAYS
        fit = Fit(spectrum, rows, fitted, kept & held, close, bool(covers))
        vouched |= part
        levers[fitted] |= _levers(spectrum, table[fitted], rows.rounding)
        wanted = close & (vouched | ~levers)
        settled = not (kept & ~wanted).any() and (wanted & ~kept).sum() <= 0.05 * size
        ratio = fit.noise(count) / fit.following(count)
        stalled = ratio > 0.9 * before and not (ratio < 0.3 and (kept & ~wanted).any())
        if not ignored and (settled or stalled):
            break
        if not (wanted & held).any() or not (wanted & ~held).any():
            break
        kept, before = wanted, ratio
    return fit


def _leading(spectrum: Spectrum, rounding: float) -> int:
    """How many polynomials come before the widest gap."""
    distances = np.maximum(spectrum.distances, rounding)
    gaps = distances[1:] / distances[:-1] * (distances[:-1] < 0.25)
    return int(np.argmax(np.r_[gaps, 0])) + 1


def _close(
    spectrum: Spectrum,
    count: int,
    table: np.ndarray,
    kept: np.ndarray,
    held: np.ndarray,
    rounding: float,
) -> np.ndarray:
    """Which rows are within a few typical distances of the first `count` polynomials."""
    leading = spectrum.polynomials[:count]
    distances = np.linalg.norm(table @ leading.T, axis=1)
    distances /= steepness(spectrum.monomials, leading, table)
    typical = max(np.median(distances[kept]), np.median(distances[kept & held])) / 0.675
    return distances <= _STRAY_DEVIATIONS * max(typical, rounding)


def _levers(spectrum: Spectrum, table: np.ndarray, rounding: float) -> np.ndarray:
    """Rows that bend the fit to themselves. An outlier that does so leaves no residual."""
    values = table @ spectrum.polynomials[spectrum.distances > 10 * rounding].T
    leverage = values**2 @ (1 / ((values**2).sum(axis=0) + 1e-300))
    found = leverage > min(max(8 * np.median(leverage), 0.1), 1 - 1 / len(table) - 1e-9)
    return found & (found.mean() <= 0.15)


def _coherent(rows: Rows, off: np.ndarray) -> np.ndarray:
    """Those of the rows `off` a zero set that lie together, and so are a part of the shape."""
    neighbours, reach = rows.patches
    (cores,) = np.nonzero(off & off[neighbours].all(axis=1) & rows.trusted)
    # Outliers are among themselves too, but far apart and in every direction.
    offsets = rows.points[neighbours[cores]] - rows.points[cores, None]
    spread = np.linalg.svd(offsets, compute_uv=False)[:, :6]
    cores = cores[(reach[cores] <= 3) | (spread[:, -1] < 0.1 * spread[:, 0])]
    part = np.zeros(len(off), bool)
    part[cores] = part[neighbours[cores]] = len(cores) >= _PATCH
    return part

"""Directions that hold only noise, which is too heavy for any one neighbourhood to show a gap.

Many neighbourhoods together can tell: noise is equally thick in every direction across the shape,
and has either the level that the whole table shows or the tails of a bell.
"""

from math import comb
from typing import NamedTuple

import numpy as np

from ...prepare.noise_bulk import even_bulk, rows_to_read
from ...sample import Sample
from ...space.local_fit import fit_graph
from ...space.pca import PCA, local_pca
from ...space.spaces import Euclidean
from ...space.subsample import some_rows
from ..answers import BEYOND_DOUBT, PROBABLE, UNCONFIRMED
from ..solids import ends_at
from .reduced import MOST_CURVED_AXES, ReducedSample
from .thickness import BELL_KURTOSIS, CENTRES, MOST_FITTED, turns

#: A sample of this size shows heavy noise as well as a larger one does.
_POINTS = 2000
#: Neighbourhoods grow from the fewest points that have a kurtosis, by about √2 at a time.
_SMALLEST_SIZE, _GROWTH = 30, 1.4
#: A direction of the shape has this many times the variance of noise. A ball's rim gives about 2.
_SIGNAL = 2.4
#: Noise has up to this many times its known variance, which is an average, or that which it had at
#: the size before.
_NOISE_AT_MOST = 1.35
#: Variances are level if their own variance is under this share of their squared mean: two
#: directions may then be in the ratio 1.8.
_LEVEL = 0.08
#: Points that pile up against a solid's face have a skew of 0.4 or more, and noise has none.
_SYMMETRIC = 0.25
#: From one size to the next, the variance along a curve grows by 2, and across a void by more.
_LEAP = 3.5
#: Fewer equal directions, or ones over a third as wide as the widest, may be the sides of a solid.
_FEWEST_THIN_DIRECTIONS, _WIDEST_OVER_NOISE = 6, 9
#: Clusters in a row look like a noisy curve too, in a neighbourhood of over this share of them.
_LARGEST_SHARE = 0.25


class KnownNoise(NamedTuple):
    """The rows of `axes` hold the signal, and noise has variance 1 in `coordinates @ axes.T`.

    It is `stated` by a step of preparation, or else inferred from the spectrum.
    """

    axes: np.ndarray
    stated: bool


def known_noise(sample: Sample) -> KnownNoise | None:
    """From the preparation, or from many equally thin directions beside some far wider ones."""
    if sample.origin.noise:
        return KnownNoise(np.diag(1 / np.array(sample.origin.noise)), stated=True)
    space = sample.space
    if not isinstance(space, Euclidean) or space.ambient <= _FEWEST_THIN_DIRECTIONS:
        return None
    table = space.coordinates[rows_to_read(space.coordinates)]
    unit = np.ptp(table, axis=0).max() or 1
    bulk = even_bulk((table - table[0]) / unit)
    if bulk is None or bulk.width - len(bulk.axes) < _FEWEST_THIN_DIRECTIONS:
        return None
    if bulk.variances.max(initial=0) < _WIDEST_OVER_NOISE * bulk.level:
        return None
    return KnownNoise(bulk.axes / (unit * np.sqrt(bulk.level)), stated=False)


def without_noise(
    reduced: ReducedSample,
    noise: KnownNoise | None,
    rows: np.ndarray,
    voted: int,
    certainty: float,
) -> tuple[int, float] | None:
    """The dimension and certainty of the points `rows`, if noise changes what they `voted` for.

    A confident vote is checked only if it counts every direction that the sample has.
    """
    is_stated = noise is not None and noise.stated
    if reduced.mirrored or (noise is None and (voted == 1 or reduced.width > MOST_CURVED_AXES)):
        return None
    points, centres = (
        reduced.points[some_rows(reduced.size, _POINTS)],
        reduced.points[rows[some_rows(len(rows), CENTRES)]],
    )
    if noise:
        to_signal = reduced.axes * reduced.unit @ noise.axes.T
        points, centres = points @ to_signal, centres @ to_signal
    if not (is_stated or certainty < BEYOND_DOUBT or ends_at(points.std(axis=0), voted)):
        return None
    shown, is_thin = _directions_above_noise(Euclidean(points), centres, voted, noise is not None)
    if 0 < shown < voted:
        return shown, PROBABLE
    if is_stated and not shown and voted == points.shape[1]:
        return voted, min(certainty, UNCONFIRMED)
    return (voted, min(certainty, PROBABLE)) if is_thin else None


def _directions_above_noise(
    space: Euclidean, centres: np.ndarray, most: int, known: bool
) -> tuple[int, bool]:
    """How many directions first outgrow the noise while the others stay at it; 0 if none do.

    Also whether several of the `most` were ever thin across a shape that turns, as only noise is
    likely to be. Where the noise is `known`, its variance is 1.
    """
    if space.size < 2 * _SMALLEST_SIZE:
        return 0, False
    # A centre that noise has thrown off the shape is first drawn back to it.
    centres = space.coordinates[space.nearest_to(centres, _SMALLEST_SIZE).indices].mean(axis=1)
    near = space.nearest_to(centres, space.size // 2).indices
    size, is_thin = _SMALLEST_SIZE, False
    before: np.ndarray | None = None
    while size <= near.shape[1]:
        ranks = np.linspace(0, size - 1, min(size, MOST_FITTED)).astype(int)
        pca = local_pca(space.coordinates[near[:, ranks]])
        variances = np.append(np.median(pca.spreads**2, axis=0), 0)
        if before is not None and variances[0] > _LEAP * before[0]:
            break
        signal = _SIGNAL * (1 + 1 / np.sqrt(size))
        for count in range(1, min(most, len(variances) - 1, len(ranks) // 4) + 1):
            bar = variances[count - 1] / signal
            if (known and bar < 1) or variances[count] > np.sqrt(signal) * bar:
                continue
            across = _Across.of(pca, count)
            if across.variance > bar:
                continue
            if known and across.widest <= _NOISE_AT_MOST:
                return count, False
            # Noise stops growing with the neighbourhood, as the distance between clumps does not.
            rests = before is not None and across.variance <= _NOISE_AT_MOST * before[count]
            is_local = size <= _LARGEST_SHARE * space.size
            if (known or rests) and is_local and turns(pca.axes[:, :count]):
                if across.is_noise:
                    return count, False
                is_thin |= most - count > 2
        size, before = round(size * _GROWTH), variances
    return 0, is_thin


class _Across(NamedTuple):
    """What a quadratic graph over the leading axes typically leaves in the other directions.

    `variance` is their mean, and `widest` their largest less what chance adds to it. `is_noise`
    says that they are level, with a bell's tails and no skew.
    """

    variance: float
    widest: float
    is_noise: bool

    @classmethod
    def of(cls, pca: PCA, count: int) -> "_Across":
        scores = pca.centred @ pca.axes.mT
        along, left = scores[..., :count], scores[..., count:]
        size, normals = left.shape[1:]
        if not normals:
            return cls(0, 0, False)
        free = size - count - 1
        if 2 * comb(count + 2, 2) <= size:
            left = fit_graph(along / along.std(), left).residuals
            free = size - comb(count + 2, 2)
        covariance = left.mT @ left / free
        variance = np.trace(covariance, axis1=1, axis2=2) / normals + 1e-100
        # John's statistic for sphericity, less what chance gives it.
        uneven = np.sum(covariance**2, axis=(1, 2)) / normals / variance**2 - 1
        uneven -= (normals + 1 - 2 / normals) / free
        heights = left[..., 0] / (left[..., 0].std(axis=1, keepdims=True) + 1e-100)
        skew, kurtosis = np.median(np.abs([(heights**k).mean(axis=1) for k in (3, 4)]), axis=1)
        is_bell = kurtosis >= BELL_KURTOSIS and skew <= _SYMMETRIC + np.sqrt(2 / size)
        # The widest of several directions of noise is wider by chance (Marchenko and Pastur).
        widest = np.median(np.linalg.eigvalsh(covariance)[:, -1])
        widest /= (1 + np.sqrt(normals / size)) ** 2
        is_level = np.median(uneven) <= _LEVEL
        return cls(float(np.median(variance)), float(widest), bool(is_level and is_bell))

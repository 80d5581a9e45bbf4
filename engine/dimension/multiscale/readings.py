"""Which gap gives a site its dimension. docs/local-dimension.md explains the rules.

Arrays are indexed by site, size and d - 1, as in `Gaps`.
"""

from typing import NamedTuple

import numpy as np

from .gaps import DECISIVE, LEAST_GAP, Gaps
from .thickness import BELL_KURTOSIS

#: A gap must exceed the least by b/√k. With k points, that is what chance opens in a solid. With k
#: thin directions, it says that many are surely noise, but one may be a short side.
_AMONG_FEW = 1.2
#: b where the thick directions are bell-shaped. With no edge or bend, they are no more of a shape
#: than the thin ones are: a table of measured quantities may have spreads in the ratio 5.
_AMONG_BELLS = 2.2
#: So many thin directions are noise even beside a bell.
_MANY_THIN = 8
#: A ball cuts off a bell's tails along it, and leaves those of noise across it: this kurtosis.
_TAILED = 2.8
#: A gap is bent if it closes by this much, more than chance would let it, or quadrics widen it so.
_BENDING = 0.6
#: What a gap at d gains if it is bent, a + b log d, since quadrics thin the tangents too.
_BENT_CREDIT = 0.3, 0.7
#: What a gap gains if the direction below it has the tails of noise.
_TAILS_CREDIT = 0.8
#: A radius that grows this many times as the points double has left the part. On a curve it is 2.
_LEAP = 6
#: A gap that opens faster than a flat's by this much has met another part. It shows from 80 points.
_SUDDEN, _STEADY_SIZE = 0.35, 80
#: A gap is read at the first size where it has this share of its widest, or is this wide.
_NEARLY_WIDEST, _AMPLE = 0.8, 1.7
#: A solid is read among this many points for each direction.
_POINTS_A_DIRECTION = 6


class Readings(NamedTuple):
    """For each site: its dimension, the size at which it shows, and by what margin.

    A site is `solid` if no gap won, so that every direction with any thickness counts.
    `normal_thickness` is the curved thickness just below its gap, or infinite.
    """

    dimension: np.ndarray
    size: np.ndarray
    margin: np.ndarray
    solid: np.ndarray
    normal_thickness: np.ndarray


def read_gaps(gaps: Gaps, part_sizes: np.ndarray) -> Readings:
    """The least d whose gap beats both the gaps above it and the claim of being solid."""
    sites, _, width = gaps.flat.shape
    each, sizes, d = np.arange(sites), gaps.sizes, np.arange(1, width + 1)
    counted, rank = _within_part(gaps, part_sizes)
    by_chance = LEAST_GAP + _AMONG_FEW / np.sqrt(sizes[:, None])
    flat, curved = (gap * (counted & (gap > by_chance)) for gap in (gaps.flat, gaps.curved))
    clear = np.maximum(flat, curved)
    lead = _lead(gaps, flat, curved, counted, rank)
    solid = lead.max(axis=1) <= 0
    dimension = np.where(solid, rank, (lead > 0).argmax(axis=1) + 1)

    # Read at the first size where the gap is nearly at its widest; the smallest is a last resort.
    own = clear[each, :, dimension - 1]
    own[own[:, 1:2].any(axis=1), 0] = 0
    step = (own >= np.minimum(_NEARLY_WIDEST * own.max(axis=1), _AMPLE)[:, None]).argmax(axis=1)
    step = np.where(solid, np.searchsorted(sizes[:-1], _POINTS_A_DIRECTION * rank), step)

    widest = curved[each, :, dimension - 1].argmax(axis=1)
    opens = curved[each, widest, dimension - 1] > 0
    normal_thickness = np.where(opens, gaps.thickness[each, widest, dimension], np.inf)

    # The margin is the winner's lead, or less where a lower d nearly won. In a solid, even a gap
    # that was never clear casts doubt.
    unclear = (np.maximum(gaps.flat, gaps.curved) * counted)[:, 2:].max(axis=1, initial=0)
    shortfall = np.minimum(
        -lead, np.maximum(_AMONG_FEW - unclear, 0) + np.where(solid, 0, 1)[:, None]
    )
    nearest_miss = np.where(d < dimension[:, None], shortfall, np.inf).min(axis=1)
    margin = np.minimum(nearest_miss, np.where(solid, 1, lead[each, dimension - 1]))
    return Readings(dimension, sizes[step], margin, solid, normal_thickness)


def _lead(
    gaps: Gaps, flat: np.ndarray, curved: np.ndarray, counted: np.ndarray, rank: np.ndarray
) -> np.ndarray:
    """`[site, d - 1]`: by how much the clear gaps `flat` and `curved` at d beat their rivals."""
    d, clear = np.arange(1, flat.shape[2] + 1), np.maximum(flat, curved)
    is_clear = clear > 0
    # Curvature closes a gap as the scale grows, and quadrics reopen it. Thickness does neither.
    narrows = np.maximum.accumulate(flat, axis=1) > gaps.flat + _BENDING
    narrows |= np.maximum.accumulate(curved, axis=1) > gaps.curved + _BENDING
    bent = ((narrows & counted) | (curved > gaps.flat + _BENDING)).any(axis=1)
    credit = bent * (_BENT_CREDIT[0] + _BENT_CREDIT[1] * np.log(d))
    so_far = np.maximum.accumulate(clear + is_clear * credit[:, None], axis=1)
    has_tails = is_clear.any(axis=1) & _has_tails_below(gaps, counted)
    best = so_far[:, -1] + _TAILS_CREDIT * has_tails

    # A lower dimension must beat the gaps above it as they stood when it first became clear.
    standing, above = np.minimum(so_far, DECISIVE + bent[:, None]), np.zeros_like(so_far)
    above[..., :-1] = np.maximum.accumulate(standing[..., :0:-1], axis=2)[..., ::-1]
    rivals = np.take_along_axis(above, is_clear.argmax(axis=1)[:, None], axis=1)[:, 0]
    thin = np.maximum(rank[:, None] - d, 1)
    is_bell = ((gaps.flat > LEAST_GAP) & (gaps.kurtosis[..., :-1] > BELL_KURTOSIS)).any(axis=1)
    # A gap that opens only across most of the sample shows no more than that the cloud is long.
    is_late = ~is_clear[:, 2 * gaps.sizes <= gaps.sizes[-1]].any(axis=1)
    sizeable = np.minimum(thin, _sizeable_below(gaps, counted))
    is_bell = ((is_bell & ~bent) | is_late) & (sizeable < _MANY_THIN)
    thin = np.where(is_bell, sizeable, thin)
    solid = LEAST_GAP + np.where(is_bell, _AMONG_BELLS, _AMONG_FEW) / np.sqrt(thin)
    return best - np.maximum(rivals, np.minimum(solid, DECISIVE))


def _sizeable_below(gaps: Gaps, counted: np.ndarray) -> np.ndarray:
    """How many directions lie below each gap, each counted by its variance beside the first's.

    Noise is even, so all of its directions count. A spectrum that goes on falling has only a few.
    """
    largest = np.maximum(counted[:, :, 0].sum(axis=1) - 1, 0)
    variances = np.exp(-2 * gaps.flat[np.arange(len(largest)), largest].cumsum(axis=1, dtype=float))
    return variances[:, ::-1].cumsum(axis=1)[:, ::-1] / variances


def _within_part(gaps: Gaps, part_sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which gaps were measured within the site's own part, and that part's rank."""
    width = gaps.flat.shape[2]
    sizes, d = gaps.sizes, np.arange(1, width + 1)
    leaps = gaps.radii[:, 1:] > _LEAP * gaps.radii[:, :-1]
    # A size counts if it is nearer to the whole part than the one before it.
    leaps |= sizes[:-1] + sizes[1:] > 2 * part_sizes[:, None]
    inside = np.pad(leaps.cumsum(axis=1), ((0, 0), (1, 0))) == 0
    rank = np.where(inside, gaps.ranks, width).min(axis=1)
    counted = inside[:, :, None] & (d < rank[:, None, None])
    # Doubling the points stretches d directions by 2^(1/d).
    expected = np.log1p(4 ** (1 / d) * np.expm1(2 * gaps.flat[:, :-1])) / 2
    sudden = (sizes[:-1, None] >= _STEADY_SIZE) & (gaps.flat[:, 1:] > expected + _SUDDEN)
    counted[:, 1:] &= ~np.logical_or.accumulate(sudden, axis=1)
    return counted, rank


def _has_tails_below(gaps: Gaps, counted: np.ndarray) -> np.ndarray:
    """Whether the direction below a gap has the tails of noise, and the one above has an edge."""
    thick, thin = gaps.kurtosis[..., :-1], gaps.kurtosis[..., 1:]
    widest = (gaps.flat * counted).argmax(axis=1)[:, None]
    tails = counted & (thin > _TAILED) & (np.arange(len(gaps.sizes))[:, None] <= widest)
    return tails.any(axis=1) & (np.take_along_axis(thick, widest, axis=1)[:, 0] < BELL_KURTOSIS)

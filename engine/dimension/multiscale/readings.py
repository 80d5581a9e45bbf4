"""Which gap gives a site its dimension. docs/local-dimension.md explains the rules.

Arrays are indexed by site, size and d - 1, as in `Gaps`.
"""

from typing import NamedTuple

import numpy as np

from .gaps import DECISIVE, Gaps

# A median over overlapping neighbourhoods gets no steadier beyond this many points each.
_STEADY_SIZE = 256
# Neighbourhoods of up to this size show neither the tails of noise nor the rim of a solid.
_SMALL_SIZE = 40
# What a gap gains if the direction below it has the tails of noise.
_TAILS_CREDIT = 0.8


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
    flat, curved = _clear(gaps, counted)
    clear = np.maximum(flat, curved)
    lead = _lead(gaps, flat, curved, counted, rank)
    solid = lead.max(axis=1) <= 0
    dimension = np.where(solid, rank, (lead > 0).argmax(axis=1) + 1)

    # Read at the first size where the gap is nearly at its widest; the smallest is a last resort.
    own = clear[each, :, dimension - 1]
    own[own[:, 1:2].any(axis=1), 0] = 0
    step = (own >= np.minimum(0.8 * own.max(axis=1), 1.7)[:, None]).argmax(axis=1)
    step = np.where(solid, np.searchsorted(sizes[:-1], 6 * rank), step)

    widest = curved[each, :, dimension - 1].argmax(axis=1)
    opens = curved[each, widest, dimension - 1] > 0
    normal_thickness = np.where(opens, gaps.thickness[each, widest, dimension], np.inf)

    # The margin is the winner's lead, or less where a lower d nearly won. In a solid, even a gap
    # that was never clear casts doubt.
    unclear = (np.maximum(gaps.flat, gaps.curved) * counted)[:, 2:].max(axis=1, initial=0)
    shortfall = np.minimum(-lead, np.maximum(1.2 - unclear, 0) + np.where(solid, 0, 1)[:, None])
    nearest_miss = np.where(d < dimension[:, None], shortfall, np.inf).min(axis=1)
    margin = np.minimum(nearest_miss, np.where(solid, 1, lead[each, dimension - 1]))
    return Readings(dimension, sizes[step], margin, solid, normal_thickness)


def _lead(
    gaps: Gaps, flat: np.ndarray, curved: np.ndarray, counted: np.ndarray, rank: np.ndarray
) -> np.ndarray:
    """`[site, d - 1]`: by how much the clear gaps `flat` and `curved` at d beat their rivals."""
    d, is_clear = np.arange(1, flat.shape[2] + 1), (flat > 0) | (curved > 0)
    # Curvature closes a gap as the scale grows, and quadrics reopen it. Thickness does neither.
    narrows = np.maximum.accumulate(flat, axis=1) > gaps.flat + 0.4
    narrows |= np.maximum.accumulate(curved, axis=1) > gaps.curved + 0.6
    bent = ((narrows & counted) | (curved > gaps.flat + 0.6)).any(axis=1, keepdims=True)

    def credited(gap: np.ndarray, directions: np.ndarray) -> np.ndarray:
        return np.where(gap > 0, gap + bent * (0.3 + 0.7 * np.log(directions)), 0)

    # Quadrics understate a bent gap by about log d, as they thin the tangents too.
    strength = np.maximum(credited(flat, np.minimum(d, 2)), credited(curved, d))
    so_far = np.maximum.accumulate(strength, axis=1)
    has_tails = is_clear.any(axis=1) & _has_tails_below(gaps, counted)
    best = so_far[:, -1] + _TAILS_CREDIT * has_tails

    # A lower dimension must beat the gaps above it as they stood when it first became clear.
    standing = np.clip(so_far, (so_far > 0) * _solid_claim(1), DECISIVE + bent)
    above = np.zeros_like(so_far)
    above[..., :-1] = np.maximum.accumulate(standing[..., :0:-1], axis=2)[..., ::-1]
    rivals = np.take_along_axis(above, is_clear.argmax(axis=1)[:, None], axis=1)[:, 0]
    return best - np.maximum(rivals, _solid_claim(np.maximum(rank[:, None] - d, 1)))


def _solid_claim(thin_directions: np.ndarray | int) -> np.ndarray:
    """The gap to beat: many thin directions are surely noise, but one may be a short side."""
    return 0.5 + 1.2 / np.sqrt(thin_directions)


def _within_part(gaps: Gaps, part_sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which gaps were measured within the site's own part, and that part's rank."""
    sites, _, width = gaps.flat.shape
    sizes, d = gaps.sizes, np.arange(1, width + 1)
    leaps = gaps.radii[:, 1:] > np.where(sizes[1:] > _SMALL_SIZE, 4, 10) * gaps.radii[:, :-1]
    outside = leaps | (sizes[1:] > 1.3 * part_sizes[:, None])
    inside = np.c_[np.ones(sites, bool), outside.cumsum(axis=1) == 0]
    rank = np.where(inside, gaps.ranks, width).min(axis=1)
    counted = inside[:, :, None] & (d < rank[:, None, None])
    # Doubling the points stretches d directions by 2^(1/d); a gap that opens much faster has met
    # another part. Allow less where a high kurtosis shows that a whole cluster was already in.
    expected = np.log1p(4 ** (1 / d) * np.expm1(2 * gaps.flat[:, :-1])) / 2
    slack = np.where(gaps.kurtosis[:, :-1, :-1] > 2.35, 0.25, 0.6)
    sudden = (gaps.flat[:, 1:] > expected + slack) & (sizes[:-1, None] >= np.maximum(80, 5 * d))
    counted[:, 1:] &= ~np.logical_or.accumulate(sudden, axis=1)
    return counted, rank


def _clear(gaps: Gaps, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat and the curved gaps, with 0 for those that a solid could show as well.

    Chance opens gaps of order 1/√k. The rim of a solid ball opens a curved one, once in view.
    Points that pile up against an edge open a modest one, and are skewed across it.
    """
    sizes, d = gaps.sizes[:, None], np.arange(1, counted.shape[2] + 1)
    piled = (gaps.skew[..., 1:] > 0.6) & (np.maximum(gaps.flat, gaps.curved) < 1.5) & (d <= 3)
    counted = counted & ~piled
    chance = 1 / np.sqrt(np.minimum(sizes, _STEADY_SIZE))
    least_flat = 0.62 + 1.6 * chance
    rim = np.maximum(0.55, 1.05 - 0.03 * d) + 1.2 * chance
    least_curved = np.where(sizes > _SMALL_SIZE, rim, least_flat + 0.05)
    flat = gaps.flat * (counted & (gaps.flat > least_flat))
    curved = gaps.curved * (counted & (gaps.curved > least_curved))
    return flat, curved


def _has_tails_below(gaps: Gaps, counted: np.ndarray) -> np.ndarray:
    """Whether the direction below a gap has the tails of noise, while the one above has none.

    Kurtosis is 3 for a Gaussian, and about 2 across a solid with an edge.
    """
    thick, thin = gaps.kurtosis[..., :-1], gaps.kurtosis[..., 1:]
    tails = counted & (gaps.flat > 0.4) & (thin > np.maximum(2.6, thick + 0.45))
    widest = (gaps.flat * counted).argmax(axis=1)[:, None]
    tails &= (np.arange(len(gaps.sizes))[:, None] <= widest) & (gaps.sizes[:, None] > _SMALL_SIZE)
    return tails.any(axis=1) & (np.take_along_axis(thick, widest, axis=1)[:, 0] < 2.45)

"""How unlikely each bar is in a sample that has no such hole.

A gap among random points is a few of their spacings wide, whatever their density. So a bar is
measured by its *prominence*: its death over the spacing where it dies, or over its birth if that
is larger. Holes of different sizes can then be judged together.
"""

from typing import NamedTuple

import numpy as np
from numpy.linalg import norm

from .bars import PlacedBars

#: A bar with a smaller p-value is a hole.
SIGNIFICANT = 0.01
#: A point's spacing is the distance to this neighbour, or a nearer one in a small sample.
NEIGHBOURS = 12
#: From this dimension on, no affordable number of vertices shows a void through the noise.
HIGH_DIMENSION = 5
#: From this one on, neighbours are nearly as far apart as any two points.
BLIND_DIMENSION = 10

# The tail of the chance bars is fitted to this many: fewer are erratic, and more are no tail.
_TAIL = 10
# The mean excess of a chance loop, and of a higher hole, times the dimension. With these, simulated
# cubes and Gaussians have a p-value under 0.05 about 3 times in 100.
_USUAL_EXCESS = 0.2, 0.15
# That usual excess weighs as much as this many bars.
_USUAL_WEIGHT = 10
# A gap's width is no more than its prominence as a loop, so it may exceed the limit by this much.
_LATE_MARGIN = 1.15
# A bar that never ends would make every sum infinite.
_MOST_PROMINENCE = 1e6


class Sampling(NamedTuple):
    """The `spacing` at each vertex, from that many `neighbours` among `size` points.

    They spread in `dimension` directions. If they were averaged, `undrifted` is where each vertex
    would lie had that not drawn it inwards.
    """

    spacing: np.ndarray
    undrifted: np.ndarray | None
    neighbours: int
    size: int
    dimension: float


class Tested(NamedTuple):
    """The bars of one degree. A `late` one is born by bridging a real gap, and is no hole."""

    p_values: np.ndarray
    prominence: np.ndarray
    late: np.ndarray


def neighbours_for(size: int) -> int:
    """A small sample has no room for a hole of many spacings, unless they are short."""
    return int(np.clip(size // 8, 1, NEIGHBOURS))


def growth_dimension(near: np.ndarray) -> float:
    """How many directions points spread in, from their distances to the nearest, in order."""
    neighbours = near.shape[1]
    inner = (neighbours + 2) // 3
    with np.errstate(divide="ignore", invalid="ignore"):
        growth = np.nan_to_num(np.median(np.log(near[:, -1] / near[:, inner - 1])), nan=np.inf)
        return float(np.nan_to_num(np.log(neighbours / inner) / growth, nan=1))


def tested(
    found: list[PlacedBars], cutoff: float, sampling: Sampling, level: float = SIGNIFICANT
) -> list[Tested]:
    """For each bar, the chance that the sampling opens any as prominent in that degree.

    The gap that closes at a bar's birth is real if it would be significant, at this `level`, as a
    hole of the degree below.
    """
    degrees, widest_gap = [], np.inf
    for degree, (bars, places) in enumerate(found):
        births, deaths = bars[:, 0], np.minimum(bars[:, 1], cutoff)
        at_birth, at_death = sampling.spacing[places].max(axis=2).T
        gaps = _before_averaging(births, places[:, 0], sampling) if degree == 1 else births
        deaths = deaths if degree else _before_averaging(deaths, places[:, 1], sampling)
        prominence = np.minimum(deaths / np.maximum(births, at_death), _MOST_PROMINENCE)
        late = gaps > widest_gap * at_birth
        if degree:
            p_values, spread = np.ones(len(bars)), _spread(degree, sampling.dimension)
            p_values[~late], limit = _among_chance_bars(prominence[~late], spread, level)
            widest_gap = _LATE_MARGIN * limit
        else:
            p_values, widest_gap = _as_gaps_in_a_curve(prominence, sampling, level)
            p_values[0] = 0
        degrees.append(Tested(p_values, prominence, late))
    return _with_loops_of_a_void(degrees, found, level)


def _before_averaging(gaps: np.ndarray, ends: np.ndarray, sampling: Sampling) -> np.ndarray:
    """Averaging tears a curve, since the points beside a gap have neighbours on one side only."""
    if sampling.undrifted is None:
        return gaps
    first, second = sampling.undrifted[ends.T]
    return np.where(ends[:, 0] == ends[:, 1], gaps, np.minimum(gaps, norm(first - second, axis=1)))


def _as_gaps_in_a_curve(
    prominence: np.ndarray, sampling: Sampling, level: float
) -> tuple[np.ndarray, float]:
    """The p-values of the gaps between pieces, and the prominence whose p-value is `level`.

    No shape falls apart as easily as a curve. There a gap is exponential, and the 2k gaps beside
    it sum to a gamma variable, so it is T spacings wide with the chance (1 + T/2)^(−2k).
    """
    beside = 2 * sampling.neighbours
    chances = np.minimum(sampling.size * (1 + prominence / 2) ** -beside, 1)
    # Up to one spacing, a gap may only cut off fewer points than the spacing is measured on.
    limit = max(1, 2 * ((sampling.size / level) ** (1 / beside) - 1))
    return np.where(prominence > 1, chances, 1.0), limit


def _spread(degree: int, dimension: float) -> float:
    """The usual excess of a chance bar. Gaps vary in volume, and so in width as 1/dimension."""
    return _USUAL_EXCESS[min(degree, 2) - 1] / max(dimension, degree + 1)


def _among_chance_bars(
    prominence: np.ndarray, usual: float, level: float
) -> tuple[np.ndarray, float]:
    """The p-values of loops or higher holes, and the prominence whose p-value is `level`.

    The largest chance bars have an exponential tail. Each bar is tested as the largest of a tail
    that is fitted to the bars below it, so that holes do not mask one another. With a gamma prior
    on its rate, the excess x of one more bar over m that sum to S has the chance (1 + x/S)^(−m).
    """
    start = 1 + usual
    order = np.argsort(-prominence)[: np.count_nonzero(prominence > start)]
    falling = np.append(prominence[order], np.full(_TAIL + 1, start))
    tails = np.lib.stride_tricks.sliding_window_view(falling, _TAIL + 1)
    excess = tails - tails[:, -1:]
    tries = 1 + np.count_nonzero(excess[:, 1:], axis=1)
    totals = excess[:, 1:].sum(axis=1) + usual * _USUAL_WEIGHT
    weights = tries - 1 + _USUAL_WEIGHT
    chances = np.minimum(tries * (1 + excess[:, 0] / totals) ** -weights, 1)
    p_values = np.ones(len(prominence))
    # A bar is no likelier than a less prominent one.
    p_values[order] = np.minimum.accumulate(chances[::-1])[:0:-1]
    at = np.count_nonzero(p_values < level)
    return p_values, tails[at, -1] + totals[at] * ((tries[at] / level) ** (1 / weights[at]) - 1)


def _with_loops_of_a_void(
    degrees: list[Tested], found: list[PlacedBars], level: float
) -> list[Tested]:
    """A surface encloses a void once its last gap has closed, so a loop that lives on is no gap.

    In a sample of one piece, the most prominent such loops take the void's p-value.
    """
    if len(degrees) < 3 or np.count_nonzero(degrees[0].p_values < level) > 1:
        return degrees
    loops, voids = degrees[1:3]
    if not (real := voids.p_values < level).any():
        return degrees
    closed = found[2].bars[real, 0].max()
    order = np.flatnonzero(~loops.late)
    order = order[np.argsort(-loops.prominence[order])]
    births, deaths = found[1].bars[order].T
    outlive = (births < closed) & (deaths > _LATE_MARGIN * closed)
    rows = order[np.logical_and.accumulate(outlive | (loops.p_values[order] < level))]
    loops.p_values[rows] = np.minimum(loops.p_values[rows], voids.p_values[real].max())
    return degrees

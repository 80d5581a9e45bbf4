"""Finding and fitting the range of scales over which a count follows a power of a length."""

import math
from dataclasses import dataclass

import numpy as np

from ..spaces import Space
from .estimate import Estimate, bracket, likelihood_readings

# Wiggles in the log count below this size count as straight.
_STRAIGHT = 0.01
# A boundary term can be told from the power only over wide ratios of lengths and of counts.
_SPAN_FOR_LIMIT, _RISE_FOR_LIMIT = math.log(2.5), math.log(20)
_CLEAR_FLOOR = 0.12


@dataclass(frozen=True)
class PowerLaw:
    """count ∝ length^`slope` over the steps `used`, whose log lengths cover `span`.

    `fine` is the slope in that range's finer half. `limit` is the slope at length
    0: a boundary cuts off a share of each ball in proportion to its radius, so it comes from a fit
    with a term linear in the length. `line` is the fitted log count, and NaN outside the range.
    `residual` is the root mean square distance from it.
    """

    used: slice
    line: np.ndarray
    slope: float = math.nan
    fine: float = math.nan
    limit: float = math.nan
    residual: float = math.nan
    span: float = math.nan

    @property
    def corrected(self) -> float:
        """The slope without the boundary's effect, which can only have lowered it."""
        return max(self.slope, self.limit)

    def error(self, chance: float) -> float:
        """The slope's relative error, given the `chance` error of the log count at one end."""
        return math.hypot(chance, 2 * self.residual) / (self.slope * self.span)

    def estimate(
        self, dimension: float, chance: float, share: float, space: Space, *others: float
    ) -> Estimate:
        """`dimension` with an interval that spans the slopes and `others`. See `bracket`."""
        readings = [self.slope, self.fine, self.limit, *others]
        # Noise only raises the nearest neighbours' reading, so a lower one shows finer structure.
        finest = likelihood_readings(space, 2)[-1] * (1 + 2 / math.sqrt(space.size))
        if finest < dimension:
            readings.append(finest * (1 - 2 / math.sqrt(space.size)))
        return bracket(dimension, readings, self.error(chance), share, space)


def power_law(log_lengths: np.ndarray, log_counts: np.ndarray, shortest: int = 5) -> PowerLaw:
    """Fit the straightest long run of at least `shortest` steps. Both arrays must ascend.

    That run has the least (root mean square residual + 0.01) / span². Noise, and the even spacing
    of a lattice, put a floor under the shortest lengths; where that is clear, a term in 1 / count
    takes it out.
    """
    steps = len(log_lengths)
    shortest = max(2, min(shortest, steps))
    starts, ends = np.triu_indices(steps, shortest - 1)
    spans = log_lengths[ends] - log_lengths[starts]
    rising = (spans > 1e-6) & (log_counts[ends] > log_counts[starts])
    line = np.full(steps, np.nan)
    if not rising.any():
        return PowerLaw(slice(0, 0), line)
    starts, ends, spans = starts[rising], ends[rising], spans[rising]
    # Relative to the first step, so that the units cost no precision.
    x, y = log_lengths - log_lengths[0], log_counts - log_counts[0]
    sums = np.cumsum(np.pad([x, y, x * x, x * y, y * y], ((0, 0), (1, 0))), axis=1)
    mean_x, mean_y, xx, xy, yy = (sums[:, ends + 1] - sums[:, starts]) / (ends + 1 - starts)
    xx, xy, yy = xx - mean_x**2, xy - mean_x * mean_y, yy - mean_y**2
    residuals = np.sqrt(np.maximum(yy - xy**2 / np.maximum(xx, 1e-14), 0))
    best = np.argmin((residuals + _STRAIGHT) / spans**2)
    used = slice(int(starts[best]), int(ends[best]) + 1)
    x, y, span = log_lengths[used], log_counts[used], float(spans[best])
    limit = math.nan
    if span > _SPAN_FOR_LIMIT and np.ptp(y) > _RISE_FOR_LIMIT and len(x) > 4:
        boundary, floor = np.exp(x - x[-1]), np.exp(y[0] - y)
        inverse, _, _, lift = _fit(x, y, boundary, floor)
        if lift > _CLEAR_FLOOR * inverse:
            x = x - lift * floor
        limit = _slope(x, y, boundary)
    slope, fine = _slope(x, y), _slope(x[: len(x) // 2 + 1], y[: len(x) // 2 + 1])
    line[used] = y.mean() + slope * (log_lengths[used] - x.mean())
    limit = slope if math.isnan(limit) else limit
    return PowerLaw(used, line, slope, fine, limit, float(residuals[best]), span)


def _fit(log_lengths: np.ndarray, log_counts: np.ndarray, *terms: np.ndarray) -> np.ndarray:
    """The log lengths' coefficients of the log counts, of 1 and of `terms`."""
    table = np.column_stack([log_counts, np.ones(len(log_counts)), *terms])
    return np.linalg.lstsq(table, log_lengths - log_lengths[0])[0]


def _slope(log_lengths: np.ndarray, log_counts: np.ndarray, *terms: np.ndarray) -> float:
    inverse = float(_fit(log_lengths, log_counts, *terms)[0])
    return 1 / inverse if inverse > 1e-9 else math.nan

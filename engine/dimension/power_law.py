"""Finding and fitting the range of scales over which a count follows a power of a length."""

import math
from dataclasses import dataclass

import numpy as np

from ..spaces import Space
from .estimate import UNKNOWN, Estimate, bracket

# Wiggles in the log count below this size count as straight.
_STRAIGHT = 0.01
# A boundary term can be told from the power only over a wide enough ratio of lengths.
_SPAN_FOR_LIMIT = math.log(2.5)


@dataclass(frozen=True)
class PowerLaw:
    """count ∝ length^`slope` over the steps `used`, whose log lengths cover `span`.

    `fine` and `coarse` are the slopes in that range's two halves. `limit` is the slope at length
    0: a boundary cuts off a share of each ball in proportion to its radius, so it comes from a fit
    with a term linear in the length. `line` is the fitted log count, and NaN outside the range.
    """

    slope: float
    fine: float
    coarse: float
    limit: float
    span: float
    used: slice
    line: np.ndarray

    def estimate(self, dimension: float, error: float, share: float, space: Space) -> Estimate:
        """`dimension` with an interval that spans every slope. See `bracket`."""
        if math.isnan(self.slope):
            return UNKNOWN
        return bracket(dimension, [self.slope, self.fine, self.limit], error, share, space)


def power_law(log_lengths: np.ndarray, log_counts: np.ndarray, shortest: int = 5) -> PowerLaw:
    """Fit the straightest long run of at least `shortest` steps. Both arrays must ascend.

    That run has the least (root mean square residual + 0.01) / span².
    """
    steps = len(log_lengths)
    shortest = max(2, min(shortest, steps))
    starts, ends = np.triu_indices(steps, shortest - 1)
    spans = log_lengths[ends] - log_lengths[starts]
    rising = (spans > 1e-6) & (log_counts[ends] > log_counts[starts])
    line = np.full(steps, np.nan)
    if not rising.any():
        return PowerLaw(math.nan, math.nan, math.nan, math.nan, 0, slice(0, 0), line)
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
    slope = limit = _slope(x, y)
    if span > _SPAN_FOR_LIMIT and len(x) > 4:
        limit = _slope(x, y, np.exp(x - x[-1]))
    line[used] = y.mean() + slope * (x - x.mean())
    half = len(x) // 2 + 1
    fine, coarse = _slope(x[:half], y[:half]), _slope(x[-half:], y[-half:])
    return PowerLaw(slope, fine, coarse, limit, span, used, line)


def _slope(log_lengths: np.ndarray, log_counts: np.ndarray, *corrections: np.ndarray) -> float:
    terms = np.column_stack([log_counts, np.ones(len(log_counts)), *corrections])
    inverse = float(np.linalg.lstsq(terms, log_lengths - log_lengths[0])[0][0])
    return 1 / inverse if inverse > 1e-9 else math.nan

"""Finding and fitting the range of scales over which a count follows a power of a length."""

import math
from dataclasses import dataclass

import numpy as np

from ...space.likelihood import likelihood_dimension
from ...space.spaces import Space
from .estimate import Estimate, bracket

#: A curve has this many steps while its count grows by the factor e.
STEPS_PER_E = 4
# Wiggles in the log count below this size count as straight.
_STRAIGHT = 0.01
# A boundary term can be told from the power only over wide ratios of lengths and of counts.
_SPAN_FOR_LIMIT, _RISE_FOR_LIMIT = math.log(2.5), math.log(20)


@dataclass(frozen=True)
class PowerLaw:
    """count ∝ length^`slope` over the steps `used`, whose log lengths cover `span`.

    `line` is the fitted log count, NaN outside that range, and `residual` the root mean square
    distance from it. `fine` is the slope in the range's finer half. `limit` is the slope at length
    0: a boundary cuts off a share of each ball in proportion to its radius, so it comes from a fit
    with a term linear in the length.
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

    def estimate(
        self, dimension: float, log_error: float, share: float, space: Space, *others: float
    ) -> Estimate:
        """`dimension` with an interval that spans the slopes and `others`; see `bracket`.

        `log_error` is the standard error of the log count at one end of the range.
        """
        error = math.hypot(log_error, 2 * self.residual) / (self.slope * self.span)
        readings = [self.slope, self.fine, self.limit, *others]
        # Noise only raises the nearest neighbours' reading, so a lower one shows finer structure.
        finest, doubt = likelihood_dimension(space, 2), 2 / math.sqrt(space.size)
        if finest * (1 + doubt) < dimension:
            readings.append(finest * (1 + doubt) * (1 - doubt))
        return bracket(dimension, readings, error, share, space)


def power_law(log_lengths: np.ndarray, log_counts: np.ndarray, shortest: int = 5) -> PowerLaw:
    """Fit the straightest long run of at least `shortest` steps. Both arrays should ascend."""
    line = np.full(len(log_lengths), np.nan)
    used, residual = _straight_run(log_lengths, log_counts, shortest)
    if math.isnan(residual):
        return PowerLaw(used, line)
    x, y = log_lengths[used], log_counts[used]
    span = float(x[-1] - x[0])
    limit = _slope(x, y)
    if span > _SPAN_FOR_LIMIT and np.ptp(y) > _RISE_FOR_LIMIT and len(x) > STEPS_PER_E:
        # Noise puts a floor under the shortest lengths, which a term in 1 / count takes out.
        floor = np.exp(y[0] - y)
        (inverse_slope, *_, height), left = _fit(x, y, _boundary(x), floor)
        # A fractal's wiggles could pass for it, so in a straight run it must halve their square.
        if _fit(x, y, _boundary(x))[1] > min(_STRAIGHT * inverse_slope, math.sqrt(2) * left):
            x = x - max(height, 0) * floor
        limit = _slope(x, y, _boundary(x))
        # The bend beyond the run fixes the boundary term best, if that term explains it.
        lengths, counts = np.append(x, log_lengths[used.stop :]), log_counts[used.start :]
        if limit * _fit(lengths, counts, _boundary(lengths))[1] < residual + _STRAIGHT / 2:
            limit = _slope(lengths, counts, _boundary(lengths))
    slope, fine = _slope(x, y), _slope(x[: len(x) // 2 + 1], y[: len(x) // 2 + 1])
    line[used] = y.mean() + slope * (log_lengths[used] - x.mean())
    return PowerLaw(used, line, slope, fine, limit, residual, span)


def _straight_run(x: np.ndarray, y: np.ndarray, shortest: int) -> tuple[slice, float]:
    """The rising run with the least (residual + `_STRAIGHT`) / span², and its residual or NaN."""
    starts, ends = np.triu_indices(len(x), max(2, min(shortest, len(x))) - 1)
    rising = (x[ends] - x[starts] > 1e-6) & (y[ends] > y[starts])
    if not rising.any():
        return slice(0, 0), math.nan
    starts, ends = starts[rising], ends[rising]
    # Relative to the first step, so that the units cost no precision.
    x, y = x - x[0], y - y[0]
    sums = np.cumsum(np.pad([x, y, x * x, x * y, y * y], ((0, 0), (1, 0))), axis=1)
    mean_x, mean_y, xx, xy, yy = (sums[:, ends + 1] - sums[:, starts]) / (ends + 1 - starts)
    xx, xy, yy = xx - mean_x**2, xy - mean_x * mean_y, yy - mean_y**2
    residuals = np.sqrt(np.maximum(yy - xy**2 / np.maximum(xx, 1e-14), 0))
    best = np.argmin((residuals + _STRAIGHT) / (x[ends] - x[starts]) ** 2)
    return slice(int(starts[best]), int(ends[best]) + 1), float(residuals[best])


def _boundary(log_lengths: np.ndarray) -> np.ndarray:
    """The term linear in the length."""
    return np.exp(log_lengths - log_lengths.max())


def _fit(x: np.ndarray, y: np.ndarray, *terms: np.ndarray) -> tuple[np.ndarray, float]:
    """x as a combination of y, 1 and `terms`: the coefficients and the residual."""
    table = np.column_stack([y, np.ones(len(y)), *terms])
    coefficients = np.linalg.lstsq(table, x - x[0])[0]
    return coefficients, float(np.std(table @ coefficients - x))


def _slope(x: np.ndarray, y: np.ndarray, *terms: np.ndarray) -> float:
    inverse = float(_fit(x, y, *terms)[0][0])
    return 1 / inverse if inverse > 1e-9 else math.nan

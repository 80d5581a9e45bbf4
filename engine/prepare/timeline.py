"""Rows in time order, and what the steps for signals and paths measure along them."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..space.subsample import some_rows
from .labels import time_runs
from .step import Draft

#: Rows on which a mean over the sample is taken: enough to know a share to about 3 %.
PROBES = 256
#: A search among moments takes this many, which show the neighbours of a state of dimension 3.
MOST_MOMENTS = 8000
#: Of more coordinates, this many random ones stand for all in a distance.
_MOST_COLUMNS = 256
#: The variance of white noise in a fourth difference, from which a smooth signal all but drops out.
_FOURTH_DIFFERENCE_GAIN = 70


@dataclass(frozen=True, eq=False)
class Timeline:
    """The runs end to end. A *moment* is a place in that order, and `rows[moment]` is its row."""

    points: np.ndarray
    rows: np.ndarray
    #: The first moment of each run, and then the number of moments.
    bounds: np.ndarray
    #: Whether a column or a label gives the time. If not, it is the rows' own order.
    has_clock: bool = False

    @classmethod
    def of(cls, draft: Draft) -> Self:
        clocked = draft.once(time_runs)
        runs = clocked or (np.arange(len(draft.cloud)),)
        rows = runs[0] if len(runs) == 1 else np.concatenate(runs)
        return cls(draft.cloud.points, rows, np.cumsum([0, *map(len, runs)]), clocked is not None)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def longest_run(self) -> int:
        return int(np.diff(self.bounds).max())

    def longest(self) -> np.ndarray:
        """The moments of the longest run."""
        run = np.diff(self.bounds).argmax()
        return np.arange(*self.bounds[run : run + 2])

    def at(self, moments: np.ndarray) -> np.ndarray:
        """The points at these moments, for measuring distances: see `_MOST_COLUMNS`."""
        rows, width = self.rows[moments], self.points.shape[1]
        if width <= _MOST_COLUMNS:
            return self.points[rows]
        return self.points[rows[..., None], some_rows(width, _MOST_COLUMNS)]

    def between(self, times: np.ndarray) -> np.ndarray:
        """As `at`, for times between the moments: on the cubic through the four rows around."""
        first, last = self.run_of(times.astype(int))
        start = np.maximum(np.minimum(times.astype(int) - 1, last - 3), first)
        offset = (np.minimum(times, last) - start)[..., None]
        total = np.zeros(())
        for node in range(4):
            weight = math.prod((offset - k) / (node - k) for k in range(4) if k != node)
            total = total + weight * self.at(np.minimum(start + node, last))
        return total

    def run_of(self, moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last moment of the run that each belongs to."""
        run = np.searchsorted(self.bounds, moments, side="right")
        return self.bounds[run - 1], self.bounds[run] - 1

    def starts(self, span: int, most: int = PROBES, seed: int = 0) -> np.ndarray:
        """Up to `most` random moments, in order, whose run goes on for `span` more."""
        counts = np.maximum(np.diff(self.bounds) - span, 0)
        ends = np.cumsum(counts)
        chosen = some_rows(int(ends[-1]), most, seed)
        run = np.searchsorted(ends, chosen, side="right")
        return self.bounds[run] + chosen - (ends - counts)[run]

    def differences(self, lag: int, order: int = 1) -> np.ndarray:
        """Some of the differences of this order between points `lag` apart in one run."""
        moments = self.starts(order * lag)[:, None] + lag * np.arange(order + 1)
        return np.diff(self.at(moments), order, axis=1)[:, 0]

    def squared_differences(self, lag: int, order: int = 1) -> np.ndarray:
        return (self.differences(lag, order) ** 2).sum(axis=1)

    def variance(self) -> float:
        """Summed over the coordinates."""
        return float(self.at(self.starts(0)).var(axis=0).sum())

    def noise_variance(self) -> float:
        """The part of `variance` that is new in every row, if the rest is smooth."""
        fourth = self.squared_differences(1, order=4)
        return float(fourth.mean() / _FOURTH_DIFFERENCE_GAIN) if fourth.size else 0.0

    def correlation(self, lag: int) -> float:
        """Between points `lag` apart, over all coordinates. 0 if there is nothing to correlate."""
        variance, squares = self.variance(), self.squared_differences(lag)
        if not variance or not squares.size:
            return 0.0
        return 1 - float(min(squares.mean(), 4 * variance) / (2 * variance))

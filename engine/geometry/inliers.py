"""The rows and the directions of a sample that bear on its shape."""

from typing import NamedTuple

import numpy as np

from ..results import Result
from ..space.repeats import distinct, unequal_rows
from ..space.spaces import CoordinateSpace
from .arrays import in_chunks, middle
from .limits import MEASURED_POINTS, MOST_POINTS, ROUGH, ROUNDING

# An axis with this share of the first one's spread is kept, unless the least axis is like it.
_ALWAYS_KEPT = 0.1
# Clumps of more rows than this are small shapes far apart, and not repeats.
_MOST_REPEATS = 20


def distinct_inliers(space: CoordinateSpace, local: Result, seed: int) -> np.ndarray:
    """At most `MOST_POINTS` rows in random order, without outliers or repeats."""
    inliers = np.flatnonzero(np.isfinite(local.dimension))
    rows = np.random.default_rng(seed).permutation(inliers)[: 4 * MOST_POINTS]
    rows = rows[unequal_rows(space.subset(rows))[:MOST_POINTS]]
    apart = distinct(space.subset(rows)).rows
    return rows[apart] if _MOST_REPEATS * len(apart) > len(rows) else rows


class SignalAxes(NamedTuple):
    """Principal axes about a `centre`, as rows; None for the sample's own."""

    centre: np.ndarray
    axes: np.ndarray | None

    def onto(self, points: np.ndarray) -> np.ndarray:
        if (axes := self.axes) is None:
            return points

        def project(chunk: slice) -> tuple[np.ndarray]:
            # A projective outlier can be orthogonal to every axis kept, and must not become 0.
            return ((points[chunk] - self.centre) @ axes.T + 1e-300,)

        return in_chunks(project, len(points), len(self.centre))[0]

    def back(self, points: np.ndarray) -> np.ndarray:
        return points if self.axes is None else points @ self.axes + self.centre

    def of(self, space: CoordinateSpace) -> CoordinateSpace:
        return space if self.axes is None else space.holding(self.onto(space.coordinates))


def signal_axes(space: CoordinateSpace, local: Result, rows: np.ndarray) -> SignalAxes:
    """Those principal axes that hold more than noise, which blurs the rest."""
    points = space.coordinates[rows[:MEASURED_POINTS]]
    centre = middle(space, points)
    _, spread, axes = np.linalg.svd(points - centre, full_matrices=False)
    # The largest singular value of pure noise σ in an m × n matrix is about σ(√m + √n).
    noise = np.median(np.nan_to_num(local.noise[rows])) * np.sqrt(points.shape).sum()
    # Its smallest is about σ|√m − √n|, which bounds the noise where bends have passed for it.
    sides = np.sqrt(points.shape)
    bound = spread[-1] * sides.sum() / max(np.ptp(sides), 1)
    most = max(_ALWAYS_KEPT * spread[0], ROUGH * bound)
    count = int((spread > np.clip(ROUGH * noise, ROUNDING * spread[0], most)).sum())
    count = max(count, int(local.dimension[rows].max()) + 1 + space.homogeneous)
    return SignalAxes(centre, axes[:count] if count < len(axes) else None)

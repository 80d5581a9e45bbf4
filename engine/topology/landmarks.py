"""Which points the complex is built on."""

from typing import NamedTuple

import numpy as np

from ..space.farthest import farthest_points
from ..space.spaces import Space


class Landmarks(NamedTuple):
    """Rows of the sample, and the distance within which they cover all but the outliers."""

    rows: np.ndarray
    radius: float


class FarthestFirst:
    """The points other than `outliers`, up to `most` of them, in farthest-point order."""

    def __init__(self, space: Space, outliers: np.ndarray, most: int, seed: int) -> None:
        kept = np.flatnonzero(~outliers)
        rows, radii = farthest_points(space.subset(kept) if outliers.any() else space, most, seed)
        distinct = max(2, 1 + int((radii > space.resolution).sum()))
        self.rows, self._radii = kept[rows[:distinct]], radii[:distinct]

    def first(self, count: int) -> Landmarks:
        return Landmarks(self.rows[:count], float(self._radii[:count][-1]))

"""Which points the complex is built on."""

from typing import NamedTuple

import numpy as np

from ..farthest import farthest_points
from ..spaces import Space

_NEIGHBOURS = 8
_FEWEST_POINTS = 50
_USUAL_SHARE = 0.95
_SPARSER = 2.0
_LONELIER = 1.4


class Landmarks(NamedTuple):
    """Rows of the sample, and the distance within which they cover all but the outliers."""

    rows: np.ndarray
    radius: float


def find_outliers(space: Space, known: np.ndarray | None) -> np.ndarray:
    """A mask of the points whose neighbours are far off compared with nearly all others'.

    Farthest-point sampling would take these first. With the outliers `known` from the local
    dimension, another point must also be lonelier than its neighbours, which spares a sparse part.
    """
    outliers = np.zeros(space.size, bool)
    if space.size < _FEWEST_POINTS:
        return outliers
    near = space.nearest(_NEIGHBOURS)
    reach = near.distances[:, -1]
    if known is not None:
        outliers = known & (reach > np.median(reach))
    usual = np.quantile(reach[~outliers], _USUAL_SHARE)
    sparse = np.flatnonzero((reach > _SPARSER * usual) & (usual > space.resolution))
    if known is not None:
        sparse = sparse[reach[sparse] > _LONELIER * np.median(reach[near.indices[sparse]], axis=1)]
    outliers[sparse] = True
    return outliers


class Spread:
    """The points other than `outliers`, up to `most` of them, in farthest-point order."""

    def __init__(self, space: Space, outliers: np.ndarray, most: int, seed: int) -> None:
        kept = np.flatnonzero(~outliers)
        rows, radii = farthest_points(space.subset(kept) if outliers.any() else space, most, seed)
        distinct = max(2, 1 + int((radii > space.resolution).sum()))
        self.rows, self._radii = kept[rows[:distinct]], radii[:distinct]

    def first(self, count: int) -> Landmarks:
        return Landmarks(self.rows[:count], float(self._radii[:count][-1]))

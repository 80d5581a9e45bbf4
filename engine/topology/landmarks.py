"""Which points the complex is built on."""

from typing import NamedTuple

import numpy as np

from ..space.farthest import farthest_points
from ..space.spaces import Space
from ..work import map_chunks, progress, stage

_NEIGHBOURS = 8
_FEWEST_POINTS = 50
_USUAL_SHARE = 0.95
_SPARSER = 2.0
_LONELIER = 1.4
_HOLLOW = 0.3
_VOTES, _ROUNDS, _THICKNESSES = 16, 6, 3.0


class Landmarks(NamedTuple):
    """Rows of the sample, and the distance within which they cover all but the outliers."""

    rows: np.ndarray
    radius: float


def find_outliers(space: Space, dimension: np.ndarray | None) -> np.ndarray:
    """A mask of the points whose neighbours are far off compared with nearly all others'.

    Farthest-point sampling would take these first. With the local `dimension`, whose own outliers
    count, another point must also be lonelier than its neighbours, which spares a sparse part.
    """
    outliers = np.zeros(space.size, bool)
    if space.size < _FEWEST_POINTS:
        return outliers
    near = space.nearest(_NEIGHBOURS)
    reach = near.distances[:, -1]
    if dimension is not None:
        outliers = np.isnan(dimension) & (reach > np.median(reach))
    usual = np.quantile(reach[~outliers], _USUAL_SHARE)
    sparse = np.flatnonzero((reach > _SPARSER * usual) & (usual > space.resolution))
    if dimension is not None:
        sparse = sparse[reach[sparse] > _LONELIER * np.median(reach[near.indices[sparse]], axis=1)]
    outliers[sparse] = True
    if dimension is None or outliers.sum() < 2:
        return outliers
    return outliers | _strays(space, outliers, dimension)


def _strays(space: Space, outliers: np.ndarray, dimension: np.ndarray) -> np.ndarray:
    """Where there are outliers, more lie close to the shape, and they fill its holes too.

    A suspect is a point that few others have as a neighbour. It is a stray if it also lies off the
    flat through its unsuspected neighbours, which spares the points of a sparse patch.
    """
    neighbours, suspect = space.nearest(_VOTES).indices, outliers
    # Strays vouch for one another, so those found lose their say and the count is taken again.
    for _ in range(_ROUNDS):
        progress(0)
        votes = np.bincount(neighbours[~suspect].ravel(), minlength=space.size)
        suspect = suspect | (2 * votes < _VOTES)
    rows = np.flatnonzero(suspect & ~outliers)
    around = space.nearest(2 * _VOTES, rows).indices
    flat = np.median(np.nan_to_num(dimension[around]), axis=1)

    def lies_off(chunk: slice) -> np.ndarray:
        trusted = ~suspect[around[chunk]][:, :, None]
        offsets = space.offsets(rows[chunk], around[chunk]) * trusted
        count = np.maximum(trusted.sum(axis=1, keepdims=True), 1)
        centre = offsets.sum(axis=1, keepdims=True) / count
        _, spreads, axes = np.linalg.svd((offsets - centre) * trusted / np.sqrt(count), False)
        is_tangent = np.arange(spreads.shape[1]) < flat[chunk, None]
        along = (centre @ axes.mT)[:, 0] * is_tangent
        height = (centre[:, 0] ** 2).sum(axis=1) - (along**2).sum(axis=1)
        thickness = (spreads**2 * ~is_tangent).sum(axis=1) + 1e-4 * spreads[:, 0] ** 2
        # Neighbours that are no flat at all are the walls of the hollow that it floats in.
        enclosed = (spreads * ~is_tangent).max(axis=1) > _HOLLOW * spreads[:, 0]
        return (height > _THICKNESSES**2 * thickness) | enclosed | (2 * count.ravel() < _VOTES)

    strays = np.zeros(space.size, bool)
    with stage(0, 0):
        strays[rows] = np.concatenate([[], *map_chunks(lies_off, len(rows), 200)])
    return strays


class Spread:
    """The points other than `outliers`, up to `most` of them, in farthest-point order."""

    def __init__(self, space: Space, outliers: np.ndarray, most: int, seed: int) -> None:
        kept = np.flatnonzero(~outliers)
        rows, radii = farthest_points(space.subset(kept) if outliers.any() else space, most, seed)
        distinct = max(2, 1 + int((radii > space.resolution).sum()))
        self.rows, self._radii = kept[rows[:distinct]], radii[:distinct]

    def first(self, count: int) -> Landmarks:
        return Landmarks(self.rows[:count], float(self._radii[:count][-1]))

"""Which points do not belong to the shape.

There are three kinds of evidence. A point's *radius* is the distance to its k-th neighbour.

- *Sparse*: its radius is large for the sample as a whole. So are those of a thinly sampled part.
- *Isolated*: its radius is large for its own neighbours, which spares such a part.
- *Far off*: it lies much farther from a fitted model than the noise explains.
"""

import numpy as np

from ..work import map_chunks, progress, uncounted
from .pca import local_pca
from .spaces import Space

#: A point is isolated if its `isolation` exceeds this.
ISOLATED = 2.0
# A point that is sparse already needs only this multiple of its neighbours' median radius.
_ISOLATED_IF_SPARSE = 1.4
# A radius is sparse beside this quantile of them all, so at most a twentieth of the points are.
_USUAL = 0.95
_FEWEST_POINTS = 50
_NEIGHBOURS = 8
_VOTES, _VOTING_ROUNDS = 16, 6
# A point is off a flat beyond this many of its thicknesses.
_THICKNESSES = 3.0
# Points that are thicker than this share of their width form no flat.
_FLAT = 0.3


def sparseness(
    radii: np.ndarray, among: np.ndarray | slice = slice(None), quantile: float = 0.5
) -> np.ndarray:
    """Each radius as a multiple of this quantile of the radii of the rows `among`."""
    return radii / (np.quantile(radii[among], quantile) + 1e-100)


def isolation(radii: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Each radius as a multiple of the lower quartile of its neighbours' radii.

    A low quantile, since some of an outlier's neighbours may be outliers too.
    """
    quartile = neighbours.shape[1] // 4
    # Gathering from a column of a wide table would be slow.
    radii = np.ascontiguousarray(radii)
    usual = map_chunks(
        lambda rows: np.sort(radii.take(neighbours[rows]))[:, quartile].copy(), len(radii), 20_000
    )
    return radii / (np.concatenate(usual) + 1e-100)


def noise_limit(
    distances: np.ndarray, most_outliers: float, least_noise: float, normals: int = 1
) -> float:
    """The distance from a fitted model beyond which a point is far off.

    Up to the share `most_outliers` of the `distances` may be those of outliers. Each distance is
    the norm of `normals` residuals. The noise is taken to be at least `least_noise`.
    """
    # Not the median alone: half of a sample can be far more precise than the rest.
    median, high = np.quantile(distances, [0.5, 1 - most_outliers])
    # The norm of many residuals varies less than a single one.
    return float((3 + 4.5 / np.sqrt(normals)) * max(median, high / 2, least_noise))


def find_outliers(space: Space, dimension: np.ndarray | None) -> np.ndarray:
    """A mask of the points to leave out where even a few outliers would do harm.

    Alone, it holds the points that are much sparser than nearly all others. Given the local
    `dimension`, those must be isolated too; and it gains the sparse among that estimate's outliers
    (NaN), and the points that float close to the shape.
    """
    outliers = np.zeros(space.size, bool)
    if space.size < _FEWEST_POINTS:
        return outliers
    near = space.nearest(_NEIGHBOURS)
    radii = near.distances[:, -1]
    if dimension is not None:
        outliers = np.isnan(dimension) & (sparseness(radii) > 1)
    # Where nearly every row is a repeat, the radii say nothing.
    if np.quantile(radii[~outliers], _USUAL) > space.resolution:
        sparse = np.flatnonzero(sparseness(radii, ~outliers, _USUAL) > ISOLATED)
        if dimension is not None:
            usual = np.median(radii[near.indices[sparse]], axis=1)
            sparse = sparse[radii[sparse] > _ISOLATED_IF_SPARSE * usual]
        outliers[sparse] = True
    if dimension is None or outliers.sum() < 2:
        return outliers
    return outliers | _close_outliers(space, outliers, dimension)


def _close_outliers(space: Space, outliers: np.ndarray, dimension: np.ndarray) -> np.ndarray:
    """Where there are outliers, more lie too close to the shape to be sparse, and fill its holes.

    A suspect is a point that few others have as a neighbour. It is an outlier if it also lies far
    off the flat through its unsuspected neighbours, which spares a thinly sampled part.
    """
    neighbours, suspect = space.nearest(_VOTES).indices, outliers
    # Outliers are one another's neighbours, so count again without the votes of those found.
    for _ in range(_VOTING_ROUNDS):
        progress(0)
        votes = np.bincount(neighbours[~suspect].ravel(), minlength=space.size)
        suspect = suspect | (2 * votes < _VOTES)
    rows = np.flatnonzero(suspect & ~outliers)
    around = space.nearest(2 * _VOTES, rows).indices
    flat = np.median(np.nan_to_num(dimension[around]), axis=1)

    def lies_off(chunk: slice) -> np.ndarray:
        trusted = ~suspect[around[chunk]]
        means, _, spreads, axes = local_pca(space.offsets(rows[chunk], around[chunk]), trusted)
        is_tangent = np.arange(spreads.shape[1]) < flat[chunk, None]
        along, across = np.einsum("pij,pj->pi", axes, means) * is_tangent, spreads * ~is_tangent
        height = (means**2).sum(axis=1) - (along**2).sum(axis=1)
        thickness = (across**2).sum(axis=1) + 1e-4 * spreads[:, 0] ** 2
        # Neighbours that form no flat are the walls of a hollow that the point floats in.
        enclosed = across.max(axis=1) > _FLAT * spreads[:, 0]
        return (height > _THICKNESSES**2 * thickness) | enclosed | (2 * trusted.sum(1) < _VOTES)

    found = np.zeros(space.size, bool)
    with uncounted():
        found[rows] = np.concatenate([[], *map_chunks(lies_off, len(rows), 200)])
    # Those close to a curve only thicken it, and to leave out one of its own points could tear it.
    found[rows[flat == 1]] = False
    return found

"""The area of a surface as that of the Delaunay triangles through its points.

They need no polynomial fit, so they follow creases and thin parts that are a few points wide, as
on a scanned object. Noise crumples them, so they serve only where it is small beside the spacing.
"""

import numpy as np

from ..space.pca import local_pca
from ..space.spaces import CoordinateSpace
from .arrays import in_chunks, squares
from .limits import FEW_POINTS
from .sheets import POOLED, finest_residuals

# The triangles of a mesh may be long, and then this many neighbours are needed to close them.
_NEIGHBOURS = 64
# On a grid four points share a circle. A shift by this share of the spacing picks one diagonal.
_SHIFT = 1e-3
# Noise of a share s of the spacing adds this many times s² to the area, by trials on smooth
# surfaces. Above the share that follows, that is too much to take off again.
_CRUMPLING, _MOST_NOISE = 5, 0.11
# Noise is everywhere and detail is not, so it is read in the smoothest fifth of some patches.
_SMOOTHEST = 0.2


def triangulated_area(space: CoordinateSpace, random: np.random.Generator) -> tuple[float, float]:
    """The area and a ± for it; both 0 if the noise is too large. The points are in random order."""
    rows = np.arange(min(space.size, FEW_POINTS))
    spacing = np.median(space.nearest(3, rows).distances[:, -1])
    noise = np.quantile(finest_residuals(space, rows, 2), _SMOOTHEST) / spacing
    if not noise < _MOST_NOISE:
        return 0, 0
    crumpling = _CRUMPLING * noise**2
    area, doubtful = _area(space, random) / (1 + crumpling)
    half = _area(space.subset(np.arange(space.size // 2)), random)[0] / (1 + crumpling / 2)
    # What is cut off a crease goes with the spacing, which half the points widen by √2.
    cut_off = abs(area - half) / (np.sqrt(2) - 1)
    return float(area), float(cut_off + doubtful + area * crumpling / 2)


def _area(space: CoordinateSpace, random: np.random.Generator) -> np.ndarray:
    """In all, and in triangles so large that they may span a hole."""
    near, distances = space.nearest(_NEIGHBOURS)
    shifts = _SHIFT * distances[:, :1] * random.normal(size=space.coordinates.shape)
    shifted = space.holding(space.coordinates + shifts)

    def stars(chunk: slice) -> tuple[np.ndarray, ...]:
        return _stars(shifted.offsets(chunk, near[chunk]), distances[chunk, -1])

    # Each triangle is counted at its three corners.
    return np.sum(in_chunks(stars, space.size, 4 * _NEIGHBOURS * space.ambient), axis=1) / 3


def _stars(offsets: np.ndarray, farthest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The area of the triangles round each point, in all and of the doubtful ones.

    The bisectors cut a Voronoi cell out of the tangent plane, and each corner is a triangle. The
    cell is polar to the hull of the inverted neighbours, which is wrapped edge by edge.
    """
    plane = local_pca(offsets[:, :POOLED], most=2).axes
    inverted = (offsets @ plane.mT) @ [2, 2j] / (squares(offsets) + 1e-300)
    areas, doubtful = np.zeros((2, len(offsets)))
    first = np.abs(inverted).argmax(axis=1)
    rows, here = np.arange(len(offsets)), first
    for _ in range(offsets.shape[1]):
        start = inverted[rows, here]
        # Seen from a corner of the hull, the next is the one farthest to the right of the origin.
        turns = np.angle((start[:, None] - inverted[rows]) * start[:, None].conj())
        turns[np.arange(len(rows)), here] = np.inf
        there = turns.argmin(axis=1)
        end, a, b = inverted[rows, there], offsets[rows, here], offsets[rows, there]
        area = np.sqrt(np.maximum(squares(a) * squares(b) - (a * b).sum(axis=1) ** 2, 0)) / 2
        # The farthest neighbour's distance in radii of the triangle's circle. From 2 up, that
        # circle is known to be empty.
        room = farthest[rows] * (start.conj() * end).imag / (np.abs(end - start) + 1e-300)
        areas[rows] += area * (room > 1)
        doubtful[rows] += area * ((room > 1) & (room < 2))
        is_open = there != first[rows]
        rows, here = rows[is_open], there[is_open]
        if not len(rows):
            break
    return areas, doubtful

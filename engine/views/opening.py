"""The side from which a cloud is first seen, so that no part of it hides another."""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from ..space.subsample import some_rows

#: Every pair of these is tried in every view, which takes a few hundredths of a second.
JUDGED_ROWS = 300
#: Two points overlap if they are drawn within this share of the cloud's radius, about the width of
#: a noisy curve, and yet lie three times as far apart.
_NEAR, _APART = 0.06, 0.18
#: The usual view is kept unless another has at most this share of its overlaps. The views of a
#: closed surface or a solid differ by less.
_CLEARER = 0.5
#: Fewer overlaps than this are a crossing or two, which any view of a space curve has.
_FEW_OVERLAPS = 30
#: Counts of overlaps that differ by no more are equal but for chance.
_AS_CLEAR = 10
#: Later axes show little but noise.
_TRIED_AXES = 5
#: On level ground, a quarter of the points lie within this share of the height. A torus has 0.15.
_GROUND_DEPTH = 0.1


class Side(NamedTuple):
    """Where the camera stands, in radians: round the third axis, and above the first two."""

    azimuth: float = -0.35
    elevation: float = 0.9

    @property
    def rotation(self) -> np.ndarray:
        """Its rows point to the right, up, and at the viewer."""
        a, e = self
        right = np.array([np.cos(a), np.sin(a), 0])
        up = np.array([-np.sin(a) * np.sin(e), np.cos(a) * np.sin(e), np.cos(e)])
        return np.array([right, up, np.cross(right, up)])


#: Low enough to show what stands on the ground.
_STREET_LEVEL = Side(elevation=0.45)
#: The usual one, and then every 30° round three heights, the nearest to it first.
_SIDES = [
    Side(Side().azimuth + turn * np.pi / 6, elevation)
    for turn, elevation in product(sorted(range(-5, 7), key=abs), (0.9, 1.4, 0.4))
]


def side_of_columns(points: np.ndarray) -> Side:
    """For three coordinates, the last of which may be a height."""
    heights = points[some_rows(len(points), 10 * JUDGED_ROWS), 2]
    bottom, quartile, top = np.quantile(heights, [0.01, 0.25, 0.99])
    if quartile - bottom < _GROUND_DEPTH * (top - bottom):
        return _STREET_LEVEL
    return clearest_view(points)[1]


def clearest_view(points: np.ndarray) -> tuple[tuple[int, ...], Side]:
    """Three of the leading axes of `points`, the first among them, and a side to see them from."""
    if points.shape[1] < 3:
        return tuple(range(points.shape[1])), Side()
    some = points[some_rows(len(points), JUDGED_ROWS)]
    some = some - np.median(some, axis=0)
    radius = np.quantile(np.linalg.norm(some, axis=1), 0.99)
    some = (some / (radius or 1)).clip(-1e6, 1e6).astype(np.float32)
    first, second = np.triu_indices(len(some), 1)
    steps = some[first] - some[second]
    steps = steps[np.einsum("ij,ij->i", steps, steps) > _APART**2]
    towards = np.array([side.rotation[2] for side in _SIDES], np.float32)

    def overlaps(axes: tuple[int, ...], sides: slice = slice(None)) -> np.ndarray:
        drawn = steps[:, axes]
        across = np.einsum("ij,ij->i", drawn, drawn) - (towards[sides] @ drawn.T) ** 2
        return np.count_nonzero(across < _NEAR**2, axis=1)

    others = combinations(range(1, min(points.shape[1], _TRIED_AXES)), 2)
    triples = [(0, *pair) for pair in others]
    usual = overlaps(triples[0], slice(1))[0]
    if usual < _FEW_OVERLAPS:
        return triples[0], Side()
    counts = np.array([overlaps(axes) for axes in triples])
    if counts.min() > _CLEARER * usual:
        return triples[0], Side()
    # Of those that are about as clear as the best, the earliest axes and the smallest turn.
    triple, side = np.argwhere(counts <= counts.min() + _AS_CLEAR)[0]
    return triples[triple], _SIDES[side]

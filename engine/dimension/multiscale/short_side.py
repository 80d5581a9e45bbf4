"""Whether the thickness of a shape is noise, or a short side such as the width of an annulus.

Noise tails off. A side is filled evenly and ends at an edge.
"""

from typing import Literal

import numpy as np

from ...space.local_fit import fit_graph
from ...space.pca import PCA, local_pca
from ...space.subsample import some_rows
from ..answers import LOW_DIMENSION
from .reduced import ReducedSample
from .thickness import CENTRES, MOST_FITTED, turns

#: For each dimension. Kurtosis is known to about 0.08 from this many points.
_FEWEST_POINTS = 160
#: Kurtosis across a side is 1.8. Uniform noise in each coordinate gives up to 2.4 as a curve turns.
_SHARP = 2.2
#: An empty range of this many standard deviations parts two layers. Chance leaves a side about 0.1.
_LAYERED = 0.4
#: Of the shape's widest spread: an annulus from 0.94 to 1 has 1/40.
_THINNEST_SIDE = 1 / 40


def short_side(
    reduced: ReducedSample, rows: np.ndarray, dimension: int, size: int
) -> Literal["side", "either", "noise"]:
    """What lies across the points `rows`, which show this dimension among `size` neighbours.

    An even thickness may be either if it is very thin, or keeps one direction as error in one
    coordinate does. If it is both, it is noise.
    """
    read_among, size = size, max(min(size, len(rows) // 4), _FEWEST_POINTS * dimension)
    if dimension >= min(reduced.width, LOW_DIMENSION + 1) or 2 * size > len(rows):
        return "noise"
    centres = rows[some_rows(len(rows), CENTRES)]
    near, across = _across(reduced, centres, dimension, size)
    thickness = np.append(np.median(across.spreads, axis=0), 0)
    heights = np.vecdot(across.centred, across.axes[:, :1]) / across.spreads[:, :1].clip(min=1e-100)
    kurtosis = np.quantile(np.mean(heights**4, axis=1), 0.75)
    void = np.median(np.diff(np.sort(heights)).max(axis=1))
    # A side is far thicker than whatever lies across it.
    if thickness[0] < 2 * thickness[1] or kurtosis > _SHARP or void > _LAYERED:
        return "noise"
    # The walls of a tube, or a bend that no quadric follows, are thin again among fewer points.
    closer = _across(reduced, centres, dimension, min(read_among, size // 6))[1]
    if 2 * np.median(closer.spreads[:, 0]) < thickness[0]:
        return "noise"
    widest = reduced.points[rows[some_rows(len(rows), MOST_FITTED)]].std(axis=0).max()
    signs = int(thickness[0] >= _THINNEST_SIDE * widest) + turns(near.axes[:, :dimension])
    return "side" if signs == 2 else "either" if signs else "noise"


def _across(
    reduced: ReducedSample, centres: np.ndarray, dimension: int, size: int
) -> tuple[PCA, PCA]:
    """Of each neighbourhood, and of what a quadratic graph over its leading axes leaves."""
    near = local_pca(reduced.points[reduced.searcher(size, MOST_FITTED)(centres)])
    scores = near.centred @ near.axes.mT
    along = scores[..., :dimension] / near.spreads[:, None, :dimension].clip(min=1e-100)
    return near, local_pca(fit_graph(along, scores[..., dimension:]).residuals)

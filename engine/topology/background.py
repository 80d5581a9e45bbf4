"""Clutter: points that are spread thinly through the space round a much denser shape."""

import numpy as np

from ..space.spaces import Space
from ..space.subsample import some_rows
from ..work import uncounted
from .betti import bent_share
from .ellipsoids import MOST_FLAT
from .significance import NEIGHBOURS

#: More of a sample than this is never left out.
MOST_SHARE = 0.5
_FEWEST_POINTS, _PROBES = 100, 5000
# The background's spacing is this many times the shape's. A Gaussian's tail reaches about 2.
_CONTRAST = 2.5


def background_of(space: Space, dimension: np.ndarray, suspects: np.ndarray) -> np.ndarray:
    """A mask of the sparse points, if they stand apart from the rest and have no shape themselves.

    The logarithms of the spacings are split where the two classes differ the most (Otsu). The
    `suspects` go with the sparse class.
    """
    nothing = np.zeros(space.size, bool)
    if space.size < _FEWEST_POINTS or space.ambient < 2:
        return nothing
    with uncounted():
        probes = some_rows(space.size, _PROBES)
        spacing = space.nearest(NEIGHBOURS, probes).distances[:, -1]
        if not spacing.all():
            return nothing
        rising = np.sort(np.log(spacing))
        below = np.arange(1, len(rising))
        between = np.cumsum(rising - rising.mean())[:-1] ** 2 / (below * (len(rising) - below))
        limit = np.exp(rising[max(between.argmax(), int(len(rising) * (1 - MOST_SHARE)))])
        is_sparse = spacing > limit
        if is_sparse.sum() < NEIGHBOURS:
            return nothing
        if np.median(spacing[is_sparse]) < _CONTRAST * np.median(spacing[~is_sparse]):
            return nothing
        # A thinly sampled part is flat in its own few dimensions, or else in the dense part's.
        read = np.nan_to_num(dimension[probes], nan=space.ambient)
        own, dense = np.median(read[is_sparse]), np.median(read[~is_sparse])
        flat = max(own, dense) if own <= min(MOST_FLAT, space.ambient - 1) else dense
        flat = np.full(is_sparse.sum(), min(flat, space.ambient - 1))
        if bent_share(space.subset(probes[is_sparse]), flat) < 0.5:
            return nothing
        sparse = space.nearest(NEIGHBOURS).distances[:, -1] > limit
    both = sparse | suspects
    return both if both.mean() <= MOST_SHARE else sparse

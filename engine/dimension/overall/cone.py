"""Whether a sample looks like a cone over the origin, which belongs in projective space."""

import numpy as np

from ...results import Result
from ...space.spaces import Euclidean, Space
from ...space.subsample import some_rows
from ..multiscale.tangents import tangent_spaces
from ..multiscale.thickness import CENTRES

# A point's own line may leave its tangent space by this share of what other points' lines do, in
# squares. The sparse published cones reach a quarter, and a scan of flat ground gives 1.
_LEEWAY = 0.5
# The squared sine of 2°. Lines that leave every tangent space by less lie in one flat.
_FLAT = 1e-3
# −x may be this many times as far from the sample as x is from its neighbour. Cones give about 1.
_MIRROR_LEEWAY = 1.5


def is_cone(space: Space, distinct: Space, local: Result) -> bool:
    """Whether the sample is made of whole lines through the origin, and is not flat.

    Each point's line then lies in its tangent space, as the lines of other points do not. And −x
    lies on the shape: rays, such as a network's outputs or the corner of a room, are not lines.
    `distinct` holds some of its points, without repeats.
    """
    if not (isinstance(space, Euclidean) and isinstance(distinct, Euclidean)):
        return False
    curved = np.flatnonzero((local.dimension >= 2) & (local.dimension < space.ambient))
    if 2 * len(curved) < space.size:
        return False
    some = some_rows(distinct.size, CENTRES)
    to_mirrored = np.median(distinct.nearest_to(-distinct.coordinates[some]).distances)
    if to_mirrored > _MIRROR_LEEWAY * np.median(distinct.nearest(1, some).distances):
        return False
    rows = curved[some_rows(len(curved), CENTRES)]
    points = space.coordinates[rows]
    lines = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-300)
    outside = 1 - ((tangent_spaces(space, local, rows) @ lines.T) ** 2).sum(axis=1)
    return bool(np.median(outside.diagonal()) + _FLAT < _LEEWAY * np.median(outside))

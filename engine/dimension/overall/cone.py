"""Whether a sample looks like a cone over the origin, which belongs in projective space."""

import numpy as np

from ...results import Result
from ...space.pca import threshold_dimension
from ...space.spaces import Euclidean, Space
from ..multiscale.tangents import tangent_spaces

_TESTED_ROWS = 48
# How far the line may point out of the tangent space, as a share of how far a random one would.
_LEEWAY = 0.4


def is_cone(space: Space, local: Result) -> bool:
    """On a cone the line from the origin lies in every tangent space. A flat sample is left out."""
    if not isinstance(space, Euclidean):
        return False
    curved = np.flatnonzero((local.dimension >= 2) & (local.dimension < space.ambient))
    if 2 * len(curved) < space.size:
        return False
    rows = curved[:: 1 + len(curved) // _TESTED_ROWS]
    points, dimension = space.coordinates[rows], np.median(local.dimension[rows])
    spanned = threshold_dimension(np.linalg.svd(points, compute_uv=False), 1e-3)
    along = np.linalg.norm(tangent_spaces(space, local, rows) @ points[:, :, None], axis=(1, 2))
    outside = 1 - (along / np.maximum(np.linalg.norm(points, axis=1), 1e-300)) ** 2
    return bool(spanned > dimension and np.median(outside) < _LEEWAY**2 * (1 - dimension / spanned))

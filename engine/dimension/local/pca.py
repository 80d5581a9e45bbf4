"""Local dimension by PCA of the nearest neighbours."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...analysis import Analysis, Context
from ...parameters import declare
from ...results import Result
from ...space.neighbours import Neighbours
from ...space.pca import THRESHOLD, local_spreads, threshold_dimension
from ...space.spaces import Space
from .pointwise import declare_neighbors, pointwise


@dataclass(frozen=True)
class Parameters:
    neighbors: int = declare_neighbors(32)
    threshold: float = declare(THRESHOLD)


def pointwise_pca(context: Context, parameters: Parameters) -> Result:
    """The number of singular values of the centred neighbours with σ² > `threshold`·σ₁².

    Fukunaga and Olsen, *An algorithm for finding intrinsic dimensionality of data* (1971).
    """
    estimator = partial(_estimate, parameters.threshold)
    return pointwise(context, parameters.neighbors, estimator, whole=True)


def _estimate(threshold: float, space: Space, rows: np.ndarray, near: Neighbours) -> np.ndarray:
    offsets = space.offsets(rows, near.indices)
    if offsets.shape[1] == space.size - 1:
        # The neighbourhood is the whole sample, which the point itself completes.
        offsets = np.pad(offsets, ((0, 0), (1, 0), (0, 0)))
    # Squaring leaves rounding error at 1e-16 of the largest variance.
    return threshold_dimension(local_spreads(offsets), max(threshold, 1e-14))


ANALYSIS = Analysis("Local PCA", Parameters, pointwise_pca)

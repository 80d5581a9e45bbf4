"""Local dimension by PCA of the nearest neighbours."""

from dataclasses import dataclass

import numpy as np

from ...analysis import Analysis, Context
from ...parameters import declare
from ...results import Result
from ...space.pca import THRESHOLD, local_spreads, threshold_dimension
from .pointwise import Nearest, declare_neighbors, pointwise


@dataclass(frozen=True)
class Parameters:
    neighbors: int = declare_neighbors(32)
    threshold: float = declare(THRESHOLD)


def pointwise_pca(context: Context, parameters: Parameters) -> Result:
    """The number of singular values of the centred neighbours with σ² > `threshold`·σ₁².

    Fukunaga and Olsen, *An algorithm for finding intrinsic dimensionality of data* (1971).
    """
    # Squaring leaves rounding error at 1e-16 of the largest variance.
    threshold = max(parameters.threshold, 1e-14)

    def estimate(near: Nearest) -> np.ndarray:
        offsets = near.offsets()
        if offsets.shape[1] == near.space.size - 1:
            # The neighbourhood is the whole sample, which the point itself completes.
            offsets = np.pad(offsets, ((0, 0), (1, 0), (0, 0)))
        return threshold_dimension(local_spreads(offsets), threshold)

    return pointwise(context, parameters.neighbors, estimate, whole=True)


ANALYSIS = Analysis("Local PCA", Parameters, pointwise_pca)

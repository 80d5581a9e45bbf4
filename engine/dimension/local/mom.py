"""Local dimension by the method of moments."""

from dataclasses import dataclass

import numpy as np

from ...analysis import Analysis, Context
from ...results import Result
from .pointwise import Nearest, declare_neighbors, pointwise, ratio


@dataclass(frozen=True)
class Parameters:
    neighbors: int = declare_neighbors(100)


def local_mom(context: Context, parameters: Parameters) -> Result:
    """m / (r − m), where m is the mean and r the largest distance to the nearest neighbours.

    Amsaleg et al., *Extreme-value-theoretic estimation of local intrinsic dimensionality* (2018).
    """
    return pointwise(context, parameters.neighbors, _estimate)


def _estimate(near: Nearest) -> np.ndarray:
    share = near.distances.mean(axis=1) / near.distances[:, -1]
    return ratio(share, 1 - share)


ANALYSIS = Analysis("Method of moments", Parameters, local_mom)

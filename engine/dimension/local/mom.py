"""Local dimension by the method of moments."""

import numpy as np

from .pointwise import Nearest, pointwise_analysis, ratio


def local_mom(near: Nearest) -> np.ndarray:
    """m / (r − m), where m is the mean and r the largest distance to the nearest neighbours.

    Amsaleg et al., *Extreme-value-theoretic estimation of local intrinsic dimensionality* (2018).
    """
    share = near.distances.mean(axis=1) / near.distances[:, -1]
    return ratio(share, 1 - share)


ANALYSIS = pointwise_analysis("Method of moments", local_mom, neighbors=100)

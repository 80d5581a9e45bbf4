"""Local dimension by maximum likelihood."""

import numpy as np

from ...space.likelihood import levina_bickel
from .pointwise import Nearest, pointwise_analysis


def local_mle(near: Nearest) -> np.ndarray:
    """(k − 1) / Σ log(r_k / rⱼ), over the distances r₁ ≤ … ≤ r_k to the nearest neighbours.

    Levina and Bickel, *Maximum likelihood estimation of intrinsic dimension* (2004).
    """
    return levina_bickel(np.log(near.distances))


ANALYSIS = pointwise_analysis("Maximum likelihood", local_mle, neighbors=20)

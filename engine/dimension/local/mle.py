"""Local dimension by maximum likelihood."""

from dataclasses import dataclass

import numpy as np

from ...analysis import Analysis, Context
from ...results import Result
from ...space.likelihood import levina_bickel
from .pointwise import Nearest, declare_neighbors, pointwise


@dataclass(frozen=True)
class Parameters:
    neighbors: int = declare_neighbors(20)


def local_mle(context: Context, parameters: Parameters) -> Result:
    """(k − 1) / Σ log(r_k / rⱼ), over the distances r₁ ≤ … ≤ r_k to the nearest neighbours.

    Levina and Bickel, *Maximum likelihood estimation of intrinsic dimension* (2004).
    """
    return pointwise(context, parameters.neighbors, _estimate)


def _estimate(near: Nearest) -> np.ndarray:
    return levina_bickel(np.log(near.distances))


ANALYSIS = Analysis("Maximum likelihood", Parameters, local_mle)

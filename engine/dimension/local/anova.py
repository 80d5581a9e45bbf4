"""Local dimension from the angles between neighbours."""

from dataclasses import dataclass

import numpy as np

from ...analysis import Analysis, Context
from ...results import Result
from ..anova import angle_statistics, anova_dimension
from .pointwise import Nearest, declare_neighbors, pointwise


@dataclass(frozen=True)
class Parameters:
    neighbors: int = declare_neighbors(32)


def local_anova(context: Context, parameters: Parameters) -> Result:
    """The d whose βd is nearest to the mean of (θ − π/2)² over the angles between neighbours.

    βd is that mean for even directions in Rᵈ: β₁ = π²/4, β₂ = π²/12 and β(d+2) = βd − 2/d².

    Díaz, Quiroz and Velasco, *Local angles and dimension estimation from data on manifolds*.
    """
    return pointwise(context, parameters.neighbors, _estimate, whole=True)


def _estimate(near: Nearest) -> np.ndarray:
    statistics = angle_statistics(near.offsets(), np.ones(near.indices.shape[1]))
    return anova_dimension(statistics[:, -1], near.space.ambient)


ANALYSIS = Analysis("Angles (ANOVA)", Parameters, local_anova)

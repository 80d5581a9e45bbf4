"""Local dimension from the angles between neighbours."""

import numpy as np

from ..anova import angle_statistics, anova_dimension
from .pointwise import Nearest, pointwise_analysis


def local_anova(near: Nearest) -> np.ndarray:
    """The d whose βd is nearest to the mean of (θ − π/2)² over the angles between neighbours.

    βd is that mean for even directions in Rᵈ: β₁ = π²/4, β₂ = π²/12 and β(d+2) = βd − 2/d².

    Díaz, Quiroz and Velasco, *Local angles and dimension estimation from data on manifolds*.
    """
    statistics = angle_statistics(near.offsets(), np.ones(near.indices.shape[1]))
    return anova_dimension(statistics[:, -1], near.space.ambient)


ANALYSIS = pointwise_analysis("Angles (ANOVA)", local_anova, neighbors=32, whole=True)

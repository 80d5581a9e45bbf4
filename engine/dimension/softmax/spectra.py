"""The spectra behind softmax PCA, at several distances."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...analysis import Analysis, Context
from ...parameters import AUTO, Auto, Reals, declare
from ...results import Array, Result
from .plan import AT, exact_shares, sweep_distances


@dataclass(frozen=True)
class Parameters:
    distances: tuple[float, ...] | Auto = declare(Reals(AUTO, "The distances d₀.", above=0))
    at: Any = declare(AT)


def softmax_spectra(context: Context, parameters: Parameters) -> Result:
    """Cumulative shares of variance, `shares[distance, point, 0…p]`, under softmax weights.

    With σ the singular values of the rows √w·(u − x₀) and w = softmax(−‖u − x₀‖² / d₀²), the j-th
    share is (σ₁² + … + σⱼ²) / Σσ². The automatic distances run from below the default distance of
    softmax PCA to the sample's diameter.
    """
    space = context.coordinate_space
    if parameters.distances == AUTO:
        distances, _ = sweep_distances(space, 16)
        context.chose(distances=distances)
    else:
        distances = np.array(parameters.distances)
    shares = exact_shares(space, distances, parameters.at)
    return context.result(
        f"Spectra of {shares.shape[1]:,} points at {len(distances)} distances",
        distances=Array(distances, "Distances"),
        shares=Array(shares, "Cumulative shares of variance"),
    )


ANALYSIS = Analysis("Softmax spectra", Parameters, softmax_spectra, needs_coordinates=True)

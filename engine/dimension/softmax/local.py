"""Local dimension by softmax-weighted PCA."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...analysis import Analysis, Context
from ...parameters import AUTO, Auto, Real, declare
from ...results import Array, PerPoint, Result
from .plan import AT, DISTANCE, anchored_shares, default_distance, exact_shares
from .sums import FEW_COORDINATES, Softmax, softmax_dimension

# The work past which the sums are subsampled.
_SECONDS, _SECONDS_A_ROW = 240, 4e-4


@dataclass(frozen=True)
class Parameters:
    distance: float | Auto = declare(DISTANCE)
    variance: float = declare(Real(0.75, "The share of variance to explain.", low=0, high=1))
    at: Any = declare(AT)


def local_softmax(context: Context, parameters: Parameters) -> Result:
    """Softmax-weighted local PCA, from the dralexportfolio project.

    At a point x₀, weigh the sample by w = softmax(−‖u − x₀‖² / d₀²) and take the singular values σ
    of the rows √w·(u − x₀). With cⱼ the share of Σσ² in the first j, the dimension is where the
    line through the points (cⱼ, j) reaches `variance`. A flat d-dimensional patch thus reads about
    `variance`·d.
    """
    space = context.coordinate_space
    distance = default_distance(space) if parameters.distance == AUTO else parameters.distance
    context.chose(distance=distance)
    distances = np.array([distance])
    if parameters.at is not None:
        shares = exact_shares(space, distances, parameters.at)
        dimension = softmax_dimension(shares[0], parameters.variance)
        field: Array | PerPoint = Array(dimension, "Dimension")
    else:
        softmax, seconds = Softmax(space, distances), max(_SECONDS, _SECONDS_A_ROW * space.size)
        if softmax.seconds_per_origin * space.size > seconds:
            unthinned = 256 if space.ambient <= FEW_COORDINATES else 64
            softmax, seconds = Softmax(space, distances, unthinned), seconds / 8
            context.note(
                "At this distance the full sums would take very long, so each point's farther "
                "neighbours were subsampled. Points given in at are always summed in full."
            )
        shares, nearest = anchored_shares(context, softmax, seconds, space.size)
        dimension = softmax_dimension(shares[0], parameters.variance)[nearest]
        field = PerPoint(dimension, "Dimension")
    summary = f"Median dimension {np.median(dimension):.2f} at distance {distance:.3g}"
    return context.result(summary, dimension=field)


ANALYSIS = Analysis("Softmax PCA", Parameters, local_softmax, needs_coordinates=True)

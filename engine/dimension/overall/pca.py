"""The dimension of the flat that holds the sample."""

from dataclasses import dataclass

import numpy as np

from ...analysis import Analysis, Context
from ...parameters import declare
from ...results import Array, Result
from ...space.pca import THRESHOLD, singular_values, threshold_dimension
from ...work import progress
from .estimate import Estimate, conclude, evidence

#: A block of so many values takes 16 MB.
_BLOCK_VALUES = 2_000_000


@dataclass(frozen=True)
class Parameters:
    threshold: float = declare(THRESHOLD)


def global_pca(context: Context, parameters: Parameters) -> Result:
    """The number of singular values of the centred points with σ² > threshold·σ₁².

    In projective space the unit rows are not centred, and the largest value is dropped. This is
    the dimension of a flat that holds the shape, not of the shape: a semicircle gives 2. The
    interval runs between the counts at twice and at half the threshold. `spectrum` holds each
    direction's share of the variance. (Fukunaga and Olsen, 1971.)
    """
    space, threshold = context.coordinate_space, parameters.threshold
    points = space.coordinates
    if points.size <= _BLOCK_VALUES or points.shape[1] > len(points):
        singular = singular_values(points, space.homogeneous)
    else:
        singular = _singular_values_in_blocks(points, space.homogeneous)
    relative = (singular / singular[0]) ** 2
    spectrum = relative / relative.sum()
    counts = (threshold_dimension(singular, threshold * factor) for factor in (1, 2, 0.5))
    estimate = Estimate(*(max(1, int(count)) for count in counts))
    explained = 100 * spectrum[: int(estimate.dimension)].sum()
    summary = f"Dimension {estimate.dimension}, with {explained:.3g} % of the variance"
    ranks = np.arange(1.0, len(spectrum) + 1)
    curves = {"spectrum": spectrum, "threshold": np.full(len(ranks), threshold * spectrum[0])}
    plot = evidence(ranks, "Principal direction", "Share of the variance", curves, log=False)
    shares = Array(spectrum, "Shares of the variance")
    return conclude(context, estimate, summary, spectrum=shares, **plot)


def _singular_values_in_blocks(points: np.ndarray, homogeneous: bool) -> np.ndarray:
    """From the scatter matrix, which takes one pass and no copy, and is good to 10⁻⁸·σ₁."""
    rows = max(1, _BLOCK_VALUES // points.shape[1])
    origin = 0 if homogeneous else points[0]
    total, scatter = np.zeros(points.shape[1]), np.zeros((points.shape[1],) * 2)
    for start in range(0, len(points), rows):
        progress(start / len(points))
        block = points[start : start + rows] - origin
        total += block.sum(axis=0)
        scatter += block.T @ block
    if not homogeneous:
        scatter -= np.outer(total / len(points), total)
    singular = np.sqrt(np.maximum(np.linalg.eigvalsh(scatter), 0))[::-1]
    return singular[1:] if homogeneous else singular


ANALYSIS = Analysis("Global PCA", Parameters, global_pca, needs_coordinates=True)

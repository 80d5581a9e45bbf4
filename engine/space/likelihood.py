"""Levina and Bickel's maximum-likelihood estimate of dimension from neighbour distances."""

import numpy as np

from ..work import map_chunks
from .spaces import SHARED_NEIGHBOURS, Space

# Log distances that differ by less than this on average are all equal, up to rounding.
_TIED = 1e-6


def levina_bickel(log_distances: np.ndarray) -> np.ndarray:
    """(k − 1) / Σ log(r_k / rⱼ), with log r₁ ≤ … ≤ log r_k along the last axis; NaN if all tie.

    To pool several points, pass the mean of their logs: that gives the harmonic mean.
    """
    count = log_distances.shape[-1]
    total = (log_distances[..., -1:] - log_distances).sum(axis=-1)
    return (count - 1) / np.where(total > _TIED * count, total, np.nan)


def mean_log_distances(space: Space, count: int, rows: np.ndarray | None = None) -> np.ndarray:
    """The mean over `rows`, or all rows, of the log distance to each of the `count` nearest."""
    centres = space.order if rows is None else rows
    if rows is None and count <= SHARED_NEIGHBOURS:
        space.nearest(count)  # The space keeps this search, for the chunks below and for others.

    def total(chunk: slice) -> np.ndarray:
        return np.log(space.nearest(count, centres[chunk]).distances).sum(axis=0)

    chunk_size = min(1024, 40_000 // (count + 1))
    return np.sum(map_chunks(total, len(centres), chunk_size), axis=0) / len(centres)


def likelihood_dimension(space: Space, count: int, rows: np.ndarray | None = None) -> float:
    """The estimate from `count` neighbours, pooled over `rows` or all rows, of distinct points."""
    return float(levina_bickel(mean_log_distances(space, count, rows)))

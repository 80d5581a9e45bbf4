"""Tangent spaces, computed on demand from a result of the automatic local dimension."""

import numpy as np

from ...results import Result
from ...space.spaces import Space
from .reduced import ReducedSample, reduced_sample
from .thickness import Neighbourhoods, map_neighbourhoods

# Quadrics give noisier directions than PCA, so they must widen the gap by this much to be used.
_WIDENING = 0.4


def tangent_spaces(space: Space, local: Result, rows: np.ndarray) -> np.ndarray:
    """`[i]` holds orthonormal rows that span the tangent space at `rows[i]`, then zero rows.

    An outlier has only zero rows. For a distance matrix the axes are those of classical scaling.
    """
    reduced, rows = reduced_sample(space), np.asarray(rows, int)
    width = reduced.axes.shape[1]
    bases = np.zeros((len(rows), min(int(np.nanmax(local.dimension)), width), width))
    dimension, size = local.dimension[rows], local.neighbors[rows].astype(int)
    for d in np.unique(dimension[dimension > 0]).astype(int):
        for k in np.unique(size[dimension == d]):
            alike = np.flatnonzero((dimension == d) & (size == k))
            bases[alike, :d] = _bases(reduced, reduced.point_of[rows[alike]], min(d, width), k)
    return bases


def _bases(reduced: ReducedSample, sites: np.ndarray, d: int, size: int) -> np.ndarray:
    skipped = 1 if reduced.mirrored else 0

    def fit(near: Neighbourhoods, chunk: slice) -> np.ndarray:
        directions = near.axes[:, :d]
        if d < near.curved_axes:
            thickness, axes = near.curved()
            flat, curved = (np.log(t[:, d - 1] / t[:, d]) for t in (near.spreads, thickness))
            bends = curved > flat + _WIDENING
            directions = np.where(bends[:, None, None], axes[:, :d], directions)
        if reduced.mirrored:
            # Starting from the point itself keeps a projective tangent at right angles to it.
            directions = np.concatenate([near.centres[:, None], directions], axis=1)
        # Too few points give too few directions, and QR completes them.
        missing = skipped + d - directions.shape[1]
        frame = np.pad(directions @ reduced.axes, ((0, 0), (0, missing), (0, 0)))
        return np.linalg.qr(frame.mT).Q.mT[:, skipped:]

    return np.concatenate(map_neighbourhoods(fit, reduced, sites, size))

"""Tangent spaces, computed on demand from a result of the automatic local dimension."""

import numpy as np

from ...results import Result
from ...space.spaces import Space
from .chart import Chart, chart_of
from .thickness import Neighbourhoods, map_neighbourhoods

# Quadrics give noisier directions than PCA, so they must widen the gap by this much to be used.
_WIDENING = 0.4


def tangent_spaces(space: Space, local: Result, rows: np.ndarray) -> np.ndarray:
    """`[i]` holds orthonormal rows that span the tangent space at `rows[i]`, then zero rows.

    An outlier has only zero rows. For a distance matrix the axes are those of classical scaling.
    """
    chart, rows = chart_of(space), np.asarray(rows, int)
    width = chart.axes.shape[1]
    bases = np.zeros((len(rows), min(int(np.nanmax(local.dimension)), width), width))
    dimension, size = local.dimension[rows], local.neighbors[rows].astype(int)
    for d in np.unique(dimension[dimension > 0]).astype(int):
        for k in np.unique(size[dimension == d]):
            alike = np.flatnonzero((dimension == d) & (size == k))
            bases[alike, :d] = _bases(chart, chart.place[rows[alike]], min(d, width), k)
    return bases


def _bases(chart: Chart, sites: np.ndarray, d: int, size: int) -> np.ndarray:
    def fit(near: Neighbourhoods, chunk: slice) -> np.ndarray:
        directions = near.axes[:, :d]
        if d < near.curved_axes:
            thickness, axes = near.curved()
            flat, curved = (np.log(t[:, d - 1] / t[:, d]) for t in (near.spreads, thickness))
            bends = curved > flat + _WIDENING
            directions = np.where(bends[:, None, None], axes[:, :d], directions)
        # Starting from the point itself keeps a projective tangent at right angles to it.
        lead = int(chart.mirrored)
        frame = np.concatenate([near.sites[:, None][:, :lead], directions], axis=1) @ chart.axes
        frame = np.pad(frame, ((0, 0), (0, lead + d - frame.shape[1]), (0, 0)))
        return np.linalg.qr(frame.mT).Q.mT[:, lead:]

    return np.concatenate(map_neighbourhoods(fit, chart, sites, size))

"""Tangent spaces, computed on demand from a result of the automatic local dimension."""

import numpy as np

from ..results import Result
from ..spaces import Space


def tangent_spaces(space: Space, local: Result, rows: np.ndarray) -> np.ndarray:
    """`[i]` holds orthonormal rows that span the tangent space at `rows[i]`, then zero rows."""
    rows = np.asarray(rows)
    dimension = np.nan_to_num(local.dimension).astype(int)
    width = space.offsets(rows[:0], np.zeros((0, 1), int)).shape[2]
    bases = np.zeros((len(rows), dimension.max(), width))
    for size in np.unique(local.neighbors[rows]):
        chosen = np.flatnonzero(local.neighbors[rows] == size)
        offsets = space.offsets(rows[chosen], space.nearest(int(size), rows[chosen]).indices)
        axes = np.linalg.svd(offsets - offsets.mean(1, keepdims=True), full_matrices=False).Vh
        bases[chosen, : axes.shape[1]] = axes[:, : bases.shape[1]]
    return bases * (np.arange(bases.shape[1]) < dimension[rows, None])[:, :, None]

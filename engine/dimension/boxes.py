"""Counting the boxes of a grid that hold a point."""

import numpy as np

from ..space.spaces import CoordinateSpace
from ..work import map_chunks, stage

# Finer grids would overflow the boxes' indices.
_FINEST = 2.0**-60


def box_counts(space: CoordinateSpace, scales: np.ndarray) -> np.ndarray:
    """The number of occupied boxes for each side in `scales`, given as shares of the diameter.

    Boxes are laid from the coordinatewise minimum. A projective point is boxed in the chart of its
    largest coordinate, by the angles arctan(xⱼ / x_max).
    """
    points, unit = space.coordinates, space.diameter
    charts = np.zeros(space.size, np.uint64)
    if space.homogeneous:
        sizes = np.abs(points)
        # Rounding must not decide between equal coordinates.
        largest = (sizes >= sizes.max(axis=1, keepdims=True) * (1 - 1e-12)).argmax(axis=1)
        points = np.arctan(points / np.take_along_axis(points, largest[:, None], axis=1))
        charts = largest.astype(np.uint64)
    low = points.min(axis=0)
    # A box is known by a random 64-bit hash of its indices: among a million boxes, two share
    # one with a chance below 1e-7.
    mixers = np.random.default_rng(0).integers(0, 2**64, len(low), np.uint64) | np.uint64(1)
    counts = np.empty(len(scales), np.int64)
    for step, side in enumerate(np.maximum(scales, _FINEST)):

        def hashed(rows: slice, side: float = side) -> np.ndarray:
            indices = ((points[rows] - low) / unit / side).astype(np.int64)
            return np.einsum("ij,j", indices.view(np.uint64), mixers) + charts[rows]

        with stage(step / len(scales), (step + 1) / len(scales)):
            hashes = np.sort(np.concatenate(map_chunks(hashed, space.size, 200_000 // len(low))))
        counts[step] = 1 + np.count_nonzero(hashes[1:] != hashes[:-1])
    return counts

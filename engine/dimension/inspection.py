"""What the inspector draws for one point, from its neighbourhood and its softmax probe."""

import numpy as np

from ..analysis import Sample
from ..results import Result
from .softmax.sums import softmax_dimension

VARIANCES = np.linspace(0, 1, 101)


def dimension_map(probe: Result) -> np.ndarray:
    """The softmax dimension at `[distance, variance]`."""
    return np.column_stack([softmax_dimension(probe.shares, share) for share in VARIANCES])


def tangent_frame(sample: Sample, row: int, reading: Result) -> tuple[np.ndarray, np.ndarray]:
    """Points and edges that outline the tangent space: its axes, and a ring in the first two."""
    origin = sample.space.coordinates[row]  # type: ignore[attr-defined]
    axes = reading.scale * reading.tangent
    points = np.stack([-axes, axes], axis=1).reshape(-1, len(origin))
    edges = np.arange(len(points)).reshape(-1, 2)
    if len(axes) >= 2:
        angles = np.linspace(0, 2 * np.pi, 33)
        ring = len(points) + np.arange(len(angles))
        edges = np.vstack([edges, np.column_stack([ring[:-1], ring[1:]])])
        points = np.vstack([points, np.column_stack([np.cos(angles), np.sin(angles)]) @ axes[:2]])
    return origin + points, edges

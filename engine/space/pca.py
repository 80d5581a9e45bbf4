"""Principal axes, and the rules that turn singular values into a dimension."""

import numpy as np

from ..parameters import Real

THRESHOLD = Real(
    0.05, "A direction counts if its variance exceeds this share of the largest.", above=0, below=1
)


def singular_values(points: np.ndarray, homogeneous: bool = False) -> np.ndarray:
    """Of `points[..., point, coordinate]` about their mean, largest first.

    `homogeneous` points are unit rows: they are not centred, and the largest value is dropped.
    """
    if homogeneous:
        return np.linalg.svd(points, compute_uv=False)[..., 1:]
    # The mean of points far from the origin is rounded, which would add a false direction.
    centred = points - points[..., :1, :]
    centred -= centred.mean(axis=-2, keepdims=True)
    return np.linalg.svd(centred, compute_uv=False)


def threshold_dimension(singular: np.ndarray, threshold: float = THRESHOLD.default) -> np.ndarray:
    """The number of σ with σ² > threshold·σ₁²."""
    return np.count_nonzero(singular > np.sqrt(threshold) * singular[..., :1], axis=-1)


def gap_dimension(singular: np.ndarray, longer_side: int | np.ndarray) -> np.ndarray:
    """The number of σ before the largest gap in log σ; 0 where every σ is 0.

    σ is floored at σ₁·longer_side·2⁻⁵², where `longer_side` is the larger of the numbers of points
    and of coordinates.
    """
    if singular.shape[-1] < 2:
        return np.count_nonzero(singular, axis=-1)
    largest = singular[..., :1]
    floor = np.asarray(longer_side)[..., None] * np.finfo(float).eps
    logs = np.log(np.maximum(singular / np.where(largest > 0, largest, 1), floor))
    return np.where(largest[..., 0] > 0, np.diff(logs).argmin(axis=-1) + 1, 0)


def principal_axes(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each table of a stack, its standard deviations, largest first, and their directions."""
    count, width = centred.shape[1:]
    values, vectors = np.linalg.eigh(
        centred.mT @ centred if width <= count else centred @ centred.mT
    )
    lengths, axes = np.sqrt(np.maximum(values[:, ::-1], 0)), vectors.mT[:, ::-1]
    if width > count:
        axes = axes @ centred / np.maximum(lengths, 1e-8 * lengths[:, :1] + 1e-300)[:, :, None]
    return lengths / np.sqrt(count), axes

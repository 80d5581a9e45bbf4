"""Principal axes, and the rules that turn singular values into a dimension."""

from typing import NamedTuple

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


class PCA(NamedTuple):
    """For each neighbourhood of a stack: its mean, its points about that, and its principal axes.

    `axes[i]` are rows, and `spreads[i]` the standard deviations along them, largest first.
    """

    means: np.ndarray
    centred: np.ndarray
    spreads: np.ndarray
    axes: np.ndarray


def local_pca(points: np.ndarray, kept: np.ndarray | None = None, most: int | None = None) -> PCA:
    """Of `points[neighbourhood, point, coordinate]`, to about 10⁻⁸ of the largest spread.

    Only the points that the mask `kept` marks count; the others are 0 in `centred`. With `most`,
    only that many axes are given, and they are orthonormal even where the points span fewer.
    """
    count = points.shape[1]
    counts = count if kept is None else np.maximum(kept.sum(axis=1, keepdims=True), 1)
    weights = np.full((1, 1, count), 1 / count) if kept is None else (kept / counts)[:, None]
    means = weights @ points
    centred = points - means
    if kept is not None:
        centred *= kept[:, :, None]
    spreads, axes = principal_axes(centred, most)
    return PCA(means[:, 0], centred, spreads * np.sqrt(count / counts), axes)


def principal_axes(centred: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The `spreads` and `axes` of `local_pca`, for points that have their centre at the origin."""
    count, width = centred.shape[1:]
    values, vectors = np.linalg.eigh(smaller_gram(centred))
    lengths, axes = np.sqrt(np.maximum(values[:, ::-1], 0)), vectors.mT[:, ::-1][:, :most]
    if width > count and most:
        axes = np.linalg.qr((axes @ centred).mT).Q.mT
    elif width > count:
        axes = axes @ centred / np.maximum(lengths, 1e-8 * lengths[:, :1] + 1e-300)[:, :, None]
    return lengths / np.sqrt(count), axes


def local_spreads(points: np.ndarray) -> np.ndarray:
    """The `spreads` of `local_pca` alone, in about half the time."""
    count = points.shape[1]
    values = np.linalg.eigvalsh(smaller_gram(points - np.full((1, count), 1 / count) @ points))
    return np.sqrt(np.maximum(values[:, ::-1], 0) / count)


def smaller_gram(tables: np.ndarray) -> np.ndarray:
    """AᵀA or AAᵀ, which have the same nonzero eigenvalues."""
    return tables.mT @ tables if tables.shape[2] <= tables.shape[1] else tables @ tables.mT

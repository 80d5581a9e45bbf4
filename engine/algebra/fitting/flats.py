"""Noise about a flat, which shows in the principal axes alone.

Noise that is alike in every direction spreads its k axes, on n points, to between 1 − √(k/n) and
1 + √(k/n) times its own size (Marchenko and Pastur). The axes of a shape are seldom so level.
"""

import numpy as np

from ...space.pca import smaller_gram
from ...space.subsample import some_rows

#: Past this many dimensions no curved equation is sought, and few rows stand for each one.
WIDE_FLAT = 100
#: Many a shape is equally thin in two directions.
FEWEST_AXES = 3
# Noise may pass the bounds by this factor, as rounding does. A shape's axes start this far above.
_SLACK, _GAP = 1.5, 2
# As a share of the radius. With more noise, an axis of the shape can hide among those of the noise.
_THICKEST = 0.12
# This many rows show the axes of any narrow flat.
_AXES_ROWS = 800


def noise_axes(spreads: np.ndarray, rows: int) -> int:
    """How many of the first axes are noise, or 0. `spreads` rise, and are shares of the radius."""
    counts = np.arange(1, len(spreads))
    noise, scatter = np.sqrt(np.cumsum(spreads[:-1] ** 2) / counts), np.sqrt(counts / rows)
    is_level = spreads[:-1] <= _SLACK * (1 + scatter) * noise
    is_level &= _SLACK * spreads[0] >= (1 - scatter) * noise
    ends = (counts >= FEWEST_AXES) & (noise <= _THICKEST) & (spreads[1:] >= _GAP * spreads[:-1])
    return int(counts[is_level & ends].max(initial=0))


def has_narrow_flat(points: np.ndarray, homogeneous: bool) -> bool:
    """Whether the axes of a wide table, of radius about 1, fall to noise within the first few.

    It only says that a search is worth the time, so the noise may be far from level.
    """
    points = points[some_rows(len(points), _AXES_ROWS)]
    # Each far outlier would make an axis of its own.
    norms = np.linalg.norm(points, axis=1)
    points = points[norms <= 2 * np.median(norms)]
    points = points if homogeneous else points - points.mean(axis=0)
    size, width = points.shape
    # Centring takes one axis from a table that has fewer rows than columns.
    variances = np.linalg.eigvalsh(smaller_gram(points[None]))[0, ::-1][: size - 1] / size
    variances = np.maximum(variances, 1e-12)
    noise = np.sqrt(np.cumsum(variances[::-1])[::-1] / (width - np.arange(len(variances))))
    spreads = np.sqrt(variances)
    is_noise = spreads <= np.minimum(_GAP * (1 + np.sqrt(width / size)) * noise, _THICKEST)
    return bool((is_noise[1:] & (spreads[:-1] >= _SLACK * spreads[1:]))[:WIDE_FLAT].any())

"""The whole-number dimension of a sample too sparse for any one point to show it."""

import numpy as np

from ..spaces import Euclidean, Space
from ..work import map_chunks
from .estimate import Estimate, bracket, some_rows
from .global_mle import likelihood_readings
from .pca import singular_values

MOST_POINTS = 4000
_SIZES = 32, 64, 128, 256
_CENTRES = 48
_SPANNING_POINTS = 600
_CLEAR_GAP = 0.45
_ZERO = 1e-6
_FILLS = 0.87


def pooled_dimension(space: Space, suggested: int, random: np.random.Generator) -> Estimate:
    """From evidence pooled over distinct points. `suggested` is what most of them gave alone."""
    reading = float(likelihood_readings(space, min(10, space.size - 1))[-1])
    spread = _spread(space, np.array([0]), some_rows(space.size, _SPANNING_POINTS, random)[None])[0]
    spread = spread[spread > _ZERO * spread[0]] / spread[0]
    rank = len(spread)
    if gap := _first_gap(space, random):
        return Estimate(gap, gap, gap)
    if np.isnan(reading):
        return Estimate(rank, 1, rank)
    plausible = bracket(reading, [], 1 / np.sqrt(space.size), 5 / space.size, space)
    box = Euclidean(random.random((space.size, rank)) * spread)
    if suggested < 0.75 * reading:
        # Noise, which raises the reading, hides a shape that the points saw at a larger scale.
        dimension = suggested
    elif reading > _FILLS * likelihood_readings(box, min(10, space.size - 1))[-1]:
        dimension = rank
    else:
        dimension = min(round(reading), rank)
    low = min(dimension, max(1, np.floor(0.9 * plausible.low)))
    return Estimate(dimension, low, max(dimension, min(np.ceil(plausible.high), rank)))


def _spread(space: Space, centres: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    return singular_values(space.offsets(centres, neighbours))


def _first_gap(space: Space, random: np.random.Generator) -> int:
    """The first clear gap in the mean log spectrum, at the smallest size with one; else 0."""
    centres = some_rows(space.size, _CENTRES, random)
    near = space.nearest(_SIZES[-1], centres).indices
    for size in _SIZES:
        if 2 * size > space.size:
            break
        spread = np.vstack(
            map_chunks(
                lambda rows, size=size: _spread(space, centres[rows], near[rows, :size]),
                len(centres),
                4,
            )
        )
        logs = np.log(np.maximum(spread / spread[:, :1], _ZERO)).mean(axis=0)
        clear = -np.diff(logs[: size // 3 + 1]) > _CLEAR_GAP
        if clear.any():
            return int(clear.argmax()) + 1
    return 0

"""The volume of the sampled part of a shape, as the sum of its points' Voronoi cells.

Each cell is measured in its point's tangent space. The cells tile the shape whatever the density,
so uneven sampling needs no correction.
"""

from math import gamma, pi
from typing import NamedTuple

import numpy as np

from ..spaces import CoordinateSpace
from ..work import stage
from .patches import in_chunks, nearest_to, squares, unit
from .sheets import Sheet


class Volume(NamedTuple):
    value: float
    #: Half the width of an interval that should hold the true value.
    margin: float


def measure(kind: type[CoordinateSpace], sheet: Sheet, random: np.random.Generator) -> Volume:
    """The volume of a sheet whose points are in random order.

    Its error falls as a power of the number of points, so two halves of the sample reveal it.
    """
    dimension = sheet.tangents.shape[1]
    rays = _rays(dimension, random)
    with stage(0, 0.5):
        value, rim, scatter = _cells(kind, sheet, rays)
    with stage(0.5, 1):
        halves = [_cells(kind, sheet.part(slice(k, None, 2)), rays)[0] for k in (0, 1)]
    drifts = np.subtract(halves, value) / min(1, 2 ** (2 / dimension) - 1)
    margin = np.abs(drifts).max() + 2 * scatter + rim / 2 + 0.002 * value
    # Curvature swells flat cells by their squared width. At a boundary, chance would hide that.
    swelling = drifts.mean() if dimension > 2 and rim < 0.002 * value else 0
    return Volume(float(value - swelling), float(margin))


def _rays(dimension: int, random: np.random.Generator) -> np.ndarray:
    """Unit vectors in opposite pairs, evenly spread where that is easy."""
    if dimension == 1:
        half = np.ones((1, 1))
    elif dimension == 2:
        angles = (np.arange(24) + 0.5) * pi / 24
        half = np.c_[np.cos(angles), np.sin(angles)]
    else:
        half = unit(random.normal(size=(64, dimension)))
    return np.r_[half, -half]


def _cells(kind: type[CoordinateSpace], sheet: Sheet, rays: np.ndarray) -> tuple[float, ...]:
    """The volume, the part of it that lies beyond the outermost points, and its standard error."""
    dimension = rays.shape[1]
    space = kind(sheet.places)  # type: ignore[call-arg]
    near = nearest_to(space, space.coordinates, 8 + 16 * min(dimension, 6))[0]
    ball = pi ** (dimension / 2) / gamma(dimension / 2 + 1)
    cosines = rays @ rays.T

    def cells(chunk: slice) -> tuple[np.ndarray, ...]:
        flat = _unrolled(space.offsets(chunk, near[chunk]), sheet.part(chunk))
        along = flat @ rays.T
        # A ray leaves the cell at its first bisector, or where it leaves the neighbours' hull.
        nearness = (along * (2 / (squares(flat) + 1e-300))[:, :, None]).max(axis=1)
        support = np.maximum(along.max(axis=1), 1e-30)
        cut = np.flatnonzero(support.min(axis=1) * nearness.min(axis=1) < 1)
        nearness[cut] = np.maximum(nearness[cut], (cosines / support[cut, None]).max(axis=2))
        volumes = ball * (1 / nearness) ** dimension
        return volumes.mean(axis=1), volumes.var(axis=1), support.min(axis=1) <= 1e-30

    volumes, variances, outermost = in_chunks(cells, space.size, len(rays) * 2 * near.shape[1])
    # A new point falls outside the hull as often as an old one is a corner of it (Efron 1965),
    # so each corner stands for one more cell of the local size.
    around = near[outermost]
    missed = volumes[around].sum(axis=1) / np.maximum((~outermost[around]).sum(axis=1), 1)
    sampling = variances.sum() / len(rays) if dimension > 2 else 0
    scatter = np.sqrt((missed**2).sum() + sampling)
    return float(volumes.sum() + missed.sum()), float(missed.sum()), float(scatter)


def _unrolled(offsets: np.ndarray, sheet: Sheet) -> np.ndarray:
    """Neighbours in the tangent space, each at the length of its arc; 0 if on another sheet."""
    flat = offsets @ sheet.tangents.mT
    lengths = squares(flat)
    heights = np.sqrt(np.maximum(squares(offsets) - lengths, 0))
    heights = np.maximum(heights - 3 * sheet.place_errors[:, None], 0)
    # The tangent–chord angle is half the arc's.
    angles = np.arctan2(heights, np.sqrt(lengths))
    stretch = 1 / np.sinc(2 * np.minimum(angles, pi / 4) / pi)
    return flat * np.where(angles < pi / 4, stretch, 0)[:, :, None]

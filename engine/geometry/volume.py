"""The volume of the sampled part of a shape, as the sum of its points' Voronoi cells.

Each cell is measured in its point's tangent space. The cells tile the shape whatever the density,
so uneven sampling needs no correction.
"""

from math import gamma, pi

import numpy as np
from scipy.spatial import ConvexHull

from ..space.spaces import CoordinateSpace
from ..work import stage
from .arrays import in_chunks, squares, unit
from .sheets import Sheet


def volume_of(
    space: CoordinateSpace, sheet: Sheet, random: np.random.Generator
) -> tuple[float, float]:
    """The volume of a sheet whose points are in random order, and a ± that should hold the truth.

    Its error falls as a power of the number of points, so two halves of the sample reveal it.
    """
    dimension = sheet.tangents.shape[1]
    rays = _rays(dimension, random)
    with stage(0, 0.5):
        value, beyond, scatter = _cells(space, sheet, rays)
    with stage(0.5, 1):
        halves = [_cells(space, sheet.part(slice(k, None, 2)), rays)[0] for k in (0, 1)]
    drifts = np.subtract(halves, value) / min(1, 2 ** (2 / dimension) - 1)
    margin = np.abs(drifts).max() + 2 * scatter + beyond / 2 + 0.002 * value
    # Curvature makes flat cells too large, by their squared width, so extrapolate to fine cells.
    # With a boundary, the halves differ by chance more than by that.
    bias = drifts.mean() if dimension > 2 and beyond < 0.002 * value else 0
    # Where most points are outermost, little of the shape lies between them.
    return float(value - bias), float(margin) if beyond < value / 2 else np.inf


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


def _cells(space: CoordinateSpace, sheet: Sheet, rays: np.ndarray) -> tuple[float, ...]:
    """The volume, the part of it that lies beyond the outermost points, and its standard error."""
    dimension = rays.shape[1]
    space = space.holding(sheet.places)
    near = space.nearest_to(space.coordinates, 8 + 16 * min(dimension, 6)).indices
    ball = pi ** (dimension / 2) / gamma(dimension / 2 + 1)

    def cells(chunk: slice) -> tuple[np.ndarray, ...]:
        flat = _unrolled(space, sheet, chunk, near[chunk])
        along = flat @ rays.T
        # A ray leaves the cell at its first bisector, or where it leaves the neighbours' hull.
        # `nearness` is 1 over that distance.
        nearness = (along * (2 / (squares(flat) + 1e-300))[:, :, None]).max(axis=1)
        support = along.max(axis=1)
        outermost = np.zeros(len(flat), bool)
        for row in np.flatnonzero(support.min(axis=1) * nearness.min(axis=1) < 1):
            normals, heights, outermost[row] = _hull(flat[row], rays, support[row])
            leaving = (rays @ normals.T / np.maximum(heights, 1e-30)).max(axis=1)
            nearness[row] = np.maximum(nearness[row], leaving)
        volumes = ball * (1 / nearness) ** dimension
        return volumes.mean(axis=1), volumes.var(axis=1), outermost

    values_each = near.shape[1] * (2 * len(rays) + sheet.tangents[0].size)
    volumes, variances, outermost = in_chunks(cells, space.size, values_each)
    # A new point falls outside the hull as often as an old one is a corner of it (Efron 1965),
    # so each corner stands for one more cell of the local size.
    around = near[outermost]
    missed = volumes[around].sum(axis=1) / np.maximum((~outermost[around]).sum(axis=1), 1)
    sampling = variances.sum() / len(rays) if dimension > 2 else 0
    scatter = np.sqrt((missed**2).sum() + sampling)
    return float(volumes.sum() + missed.sum()), float(missed.sum()), float(scatter)


def _hull(
    points: np.ndarray, rays: np.ndarray, support: np.ndarray
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The normals and heights of a hull about the origin, and whether the origin is a corner."""
    others = points[points.any(axis=1)]
    if points.shape[1] not in (2, 3) or len(others) < 4:
        # Faces are too many in high dimensions, so the planes across the rays stand in.
        return rays, support, support.min() <= 0
    size = np.abs(others).max()
    faces = ConvexHull(np.r_[others, 0 * others[:1]] / size, qhull_options="QJ").equations
    normals, heights = faces[:, :-1], -faces[:, -1]
    outward = unit(normals[heights < 1e-7].sum(axis=0))
    # The straight edge of a lattice has no corners.
    return normals, heights * size, (unit(others) @ outward).max() < -0.01


def _unrolled(space: CoordinateSpace, sheet: Sheet, rows: slice, near: np.ndarray) -> np.ndarray:
    """Neighbours in the tangent space, each at the length of its arc; 0 if on another sheet."""
    offsets, tangents = space.offsets(rows, near), sheet.tangents[rows]
    flat = offsets @ tangents.mT
    rise = offsets - flat @ tangents
    theirs = sheet.tangents[near]
    fall = offsets - np.einsum("pkd,pkdi->pki", np.einsum("pki,pkdi->pkd", offsets, theirs), theirs)
    if space.homogeneous:
        places = sheet.places[near]
        fall -= np.einsum("pki,pki->pk", fall, places)[:, :, None] * places
    length, height, depth, mismatch = (np.sqrt(squares(v)) for v in (flat, rise, fall, rise + fall))
    doubt = 3 * (sheet.place_errors[rows, None] + sheet.place_errors[near])
    # A chord of one sheet leaves the tangent spaces at its two ends on opposite sides.
    apart = mismatch > 0.7 * (height + depth) + 0.05 * length + 2 * doubt
    # The angle between a tangent and a chord is half the arc's.
    angles = np.arctan2(np.maximum(height - doubt / 2, 0), length)
    stretch = 1 / np.sinc(2 * np.minimum(angles, pi / 4) / pi)
    return flat * np.where((angles < pi / 4) & ~apart, stretch, 0)[:, :, None]

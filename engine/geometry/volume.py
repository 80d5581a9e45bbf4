"""The volume of the sampled part of a shape, as the sum of its points' Voronoi cells.

Each cell is measured in its point's tangent space. The cells tile the shape whatever the density,
so uneven sampling needs no correction.
"""

from math import gamma, pi
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from ..space.spaces import CoordinateSpace
from ..work import stage
from .arrays import in_chunks, rays, squares, unit
from .limits import EXACT, FEW_POINTS
from .sheets import POOLED, Sheet
from .triangles import triangulated_area

#: Above this, a cell has more neighbours than a sample has near one place.
MAX_DIMENSION = 6

# The margin holds this share of the volume beyond the outermost points and across creases, and
# this share of the whole. They were set on 174 random shapes of known volume.
_OF_DOUBTFUL, _OF_WHOLE = 0.125, 0.01
# A shape with a smaller share of its volume beyond the outermost points is closed.
_CLOSED = 0.005
# A ball that should hold this many points is empty by chance once in 400 times.
_EMPTY = 6
# Mean |h|, squared, over mean h²: 0.64 for Gaussian noise h, 0.75 for uniform and 1 for two faces.
_TWO_FACED = 0.8
# A chord leaves one sheet's tangent spaces at its two ends on opposite sides, so the two rises
# cancel. Between two sheets they leave this share of their sum, or of the chord.
_UNCANCELLED, _UNCANCELLED_OF_CHORD = 0.7, 0.05


class _Cells(NamedTuple):
    """Their `volume`, and the parts of it that are in doubt."""

    volume: float
    standard_error: float
    #: Past the outermost points.
    beyond: float
    #: In cells whose neighbours lie across a crease or on another sheet, by their share.
    creased: float
    #: The squared slopes that the fits may have made up or smoothed away, by their cells.
    tilted: float
    #: In cells that reach into a ball too empty for chance, which may be a small hole.
    in_holes: float
    #: What the cells at the boundary hold beyond those farther in, as when noise has blurred it.
    faded: float


def volume_of(
    space: CoordinateSpace, sheet: Sheet, is_fitted: bool, random: np.random.Generator
) -> tuple[float, float]:
    """The volume of a sheet, and a ± that holds the truth 95 times in 100.

    `space` has all the points of its dimension, and both are in random order. The error falls as a
    power of the number of points, so two halves of the sample reveal it.
    """
    dimension = sheet.tangents.shape[1]
    directions = rays(dimension, random)
    with stage(0, 0.4):
        cells = _cells(space, sheet, directions)
    with stage(0.4, 0.8):
        halves = [_cells(space, sheet.part(slice(k, None, 2)), directions).volume for k in (0, 1)]
    value = cells.volume
    # Where most points are outermost, little of the shape lies between them.
    if not cells.beyond < value / 2:
        return value, np.inf
    drifts = np.subtract(halves, value)
    # Flat cells err by their squared width, but a crease is cut off by the width itself.
    is_cut_off = dimension > 1 and cells.beyond < _CLOSED * value and drifts.mean() < 0
    drifts /= min(1, 2 ** ((1 if is_cut_off else 2) / dimension) - 1)
    of_spacing = np.abs(drifts).max() + cells.in_holes
    if dimension > 1:
        value -= _beyond_chance(drifts.mean(), 2 * cells.standard_error) + cells.faded
        # One hole no larger than a gap by chance would not show.
        of_spacing += value * _largest_gap(len(sheet.places)) / len(sheet.places)
    if is_fitted and dimension == 2 < space.ambient:
        with stage(0.8, 1):
            area, doubt = triangulated_area(space, random)
        # Both fall short where they fail: cells at creases, and triangles across bends.
        if area > value:
            value, of_spacing = area, doubt
        elif area:
            of_spacing += value - area
    margin = of_spacing + 2 * cells.standard_error + cells.faded + cells.tilted
    margin += _OF_DOUBTFUL * (cells.beyond + cells.creased) + _OF_WHOLE * value
    if dimension < space.ambient and _has_two_faces(space, sheet):
        return float(2 * value), float(value + margin)
    return float(value), float(margin)


def _largest_gap(points: int) -> float:
    """In cells, the largest empty ball that chance leaves among so many points."""
    return float(np.log(points) + _EMPTY)


def _beyond_chance(estimate: float, error: float) -> float:
    """An estimate, shrunk towards 0 as far as its standard `error` could explain it."""
    return estimate * (estimate / np.hypot(estimate, error)) ** 2 if estimate else 0.0


def _has_two_faces(space: CoordinateSpace, sheet: Sheet) -> bool:
    """Whether the points lie on both sides of the sheet and not on it, as those of a thin wing."""
    heights = space.towards(sheet.places, space.coordinates[: len(sheet.places)])
    rows = np.arange(min(len(heights), FEW_POINTS))
    near = space.holding(sheet.places).nearest(POOLED, rows).indices
    across = np.einsum("pki,pi->pk", heights[near], unit(heights[rows]))
    across -= across.mean(axis=1, keepdims=True)
    flatness = np.abs(across).mean(axis=1) ** 2 / (across.var(axis=1) + EXACT**2)
    return bool(np.median(flatness) > _TWO_FACED)


def _cells(space: CoordinateSpace, sheet: Sheet, rays: np.ndarray) -> _Cells:
    dimension = rays.shape[1]
    space = space.holding(sheet.places)
    near = space.nearest_to(space.coordinates, 8 + 16 * dimension).indices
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
        balls = ball * (1 / nearness) ** dimension
        lost = (~flat[:, 1 : 1 + 6 * dimension].any(axis=2)).mean(axis=1)
        return balls.mean(axis=1), balls.var(axis=1), balls.max(axis=1), outermost, lost

    values_each = near.shape[1] * (2 * len(rays) + sheet.tangents[0].size)
    volumes, variances, empty, outermost, lost = in_chunks(cells, space.size, values_each)
    # A new point falls outside the hull as often as an old one is a corner of it (Efron 1965),
    # so each corner stands for one more cell of the local size.
    around = near[outermost]
    missed = volumes[around].sum(axis=1) / np.maximum((~outermost[around]).sum(axis=1), 1)
    sampling = variances.sum() / len(rays) if dimension > 2 else 0
    is_at_hole = empty > _largest_gap(space.size) * np.median(volumes[near], axis=1)
    rim = np.unique(around[:, : near.shape[1] // 2])
    return _Cells(
        volume=volumes.sum() + missed.sum(),
        standard_error=np.sqrt(squares(missed) + sampling),
        beyond=missed.sum(),
        creased=volumes @ lost,
        tilted=volumes @ (np.minimum(sheet.tangent_errors, 1) ** 2 + sheet.smoothed**2),
        in_holes=volumes[is_at_hole].sum(),
        faded=_excess(space, volumes, rim, missed.sum(), near.shape[1]),
    )


def _excess(
    space: CoordinateSpace, volumes: np.ndarray, rim: np.ndarray, beyond: float, count: int
) -> float:
    """By how much the cells of the `rim`, with what lies `beyond`, exceed those next to it."""
    inner = np.setdiff1d(np.arange(space.size), rim)
    if not len(rim) or len(inner) < count:
        return 0.0
    nearest = space.subset(inner).nearest_to(space.coordinates[rim], count // 2).indices
    usual = volumes[inner][nearest].mean(axis=1)
    excess = max(volumes[rim].sum() + beyond - usual.sum(), 0)
    return _beyond_chance(excess, np.sqrt(2 * squares(usual)))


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
    apart = mismatch > _UNCANCELLED * (height + depth) + _UNCANCELLED_OF_CHORD * length + 2 * doubt
    # The angle between a tangent and a chord is half the arc's.
    angles = np.arctan2(np.maximum(height - doubt / 2, 0), length)
    stretch = 1 / np.sinc(2 * np.minimum(angles, pi / 4) / pi)
    return flat * np.where((angles < pi / 4) & ~apart, stretch, 0)[:, :, None]

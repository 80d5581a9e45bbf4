"""Sample points moved onto the shape, with their tangent spaces: from equations, or estimated."""

from math import comb
from typing import NamedTuple

import numpy as np

from ..algebra.system import PolynomialSystem
from ..space.local_fit import fit_graph, vandermonde
from ..space.spaces import CoordinateSpace
from ..work import stage
from .arrays import in_chunks, squares
from .limits import ROUNDING, USUAL
from .patches import unit_patches

#: Above this, a quadratic patch needs more points than samples have near one place.
MAX_DIMENSION = 8
# No noise moves a point this many times as far as the typical one.
_ASTRAY = 30
# With this many centres in each orthant of a patch, no point is far from one.
_OVERLAPS = 5
# Tangents that are off by this angle change no reach by over 1 %, so their patches stop growing.
_FINE_TILT = 0.002
#: A patch's residual is noisy, so it is averaged over this many neighbours.
POOLED = 16
# A larger patch leaves only noise if its residual grows by less than `USUAL`, averaged over the
# neighbours, and by itself by less than this: four standard errors of the smallest patch's.
_STEADY = 2
#: A patch within the noise leaves a residual of a third of its radius. Under half of that, it
#: shows the shape.
THIN = 0.15


class Sheet(NamedTuple):
    """Points of a shape of size about 1. Each has orthonormal rows that span its tangent space."""

    places: np.ndarray
    tangents: np.ndarray
    #: How far each place may be from the shape, and the angle by which its tangents may be off.
    place_errors: np.ndarray
    tangent_errors: np.ndarray
    #: What a local fit has smoothed away, noise or detail, as a share of its patch's radius.
    smoothed: np.ndarray

    def part(self, rows: np.ndarray | slice | list[int]) -> "Sheet":
        return Sheet(*(values[rows] for values in self))


def sheet_on(
    system: PolynomialSystem, points: np.ndarray, dimension: int, are_sampled: bool = False
) -> Sheet:
    """The points projected onto the zero set of a system in its own local coordinates."""
    rank = system.variables - system.homogeneous - dimension
    places = system.project(points, rank)
    if are_sampled:
        # Where the Jacobian is weak, inexact equations can send a point far from where it was.
        moves = np.sqrt(squares(places - points))
        is_astray = moves > _ASTRAY * np.median(moves) + ROUNDING
        places[is_astray] = points[is_astray]
    errors = system.distances(places, rank) + ROUNDING
    tilts = np.full(len(places), ROUNDING)
    if 0 < rank < len(system):

        def spectrum(chunk: slice) -> tuple[np.ndarray, ...]:
            values, jacobians = system.evaluate(places[chunk])
            spread = np.pad(np.linalg.svd(jacobians, compute_uv=False), ((0, 0), (0, 1)))
            return spread[:, rank - 1] + 1e-100, spread[:, rank], np.sqrt(squares(values))

        # Inexact surplus equations disagree, and that tells most where the Jacobian is weak.
        least, surplus, missed = in_chunks(spectrum, len(places), 4 * len(system) * points.shape[1])
        tilts += np.maximum(surplus, np.median(surplus)) / least
        errors += np.maximum(missed, np.median(missed)) / least
    return Sheet(places, system.tangents(places, dimension), errors, tilts, 0 * errors)


def fewest_points(dimension: int) -> int:
    """How many points a tangent space is estimated from, at least."""
    return 2 * comb(dimension + _fit_degree(dimension), dimension) + 2


def _fit_degree(dimension: int) -> int:
    return 4 if dimension <= 2 else 2 if dimension <= 5 else 1


class _Fits(NamedTuple):
    places: np.ndarray
    tangents: np.ndarray
    #: The factors by which noise enters each of those.
    place_gain: np.ndarray
    tangent_gain: np.ndarray
    residual: np.ndarray
    radius: np.ndarray


def estimated_sheet(space: CoordinateSpace, rows: np.ndarray, dimension: int) -> Sheet:
    """Local polynomial fits, on patches half as large as the largest that leaves only noise.

    By the time bias shows in the residual, it has long outgrown the fit's standard error.
    """
    size = fewest_points(dimension)
    latest = _fit(space, rows, dimension, size)
    best = _Fits(*(values.copy() for values in latest))
    near = space.subset(rows).nearest_to(space.coordinates[rows], POOLED).indices

    def pooled(values: np.ndarray) -> np.ndarray:
        return np.sqrt(np.mean(values[near] ** 2, axis=1))

    growing, blurred = np.arange(len(rows)), np.ones(len(rows), bool)
    while (size := 2 * size) <= space.size // 2:
        tilts = best.tangent_gain * pooled(best.residual) / best.radius
        if not len(growing := growing[tilts[growing] > _FINE_TILT]):
            break
        with stage(size / space.size, 2 * size / space.size):
            wider = _fit(space, rows[growing], dimension, size)
        before, grown = pooled(latest.residual)[growing], latest.residual.copy()
        grown[growing] = wider.residual
        # A patch within the noise is a ball, whose residual grows however flat the shape is.
        blurred[growing] &= before > THIN * pooled(latest.radius)[growing]
        steady = (pooled(grown)[growing] < USUAL * before) & (wider.residual < _STEADY * before)
        going_on = steady | blurred[growing]
        growing = growing[going_on]
        # Of the sizes that a larger one has borne out, keep the thinnest for its radius.
        thinner = growing[(latest.residual * best.radius < best.residual * latest.radius)[growing]]
        for kept, last, new in zip(best, latest, wider, strict=True):
            kept[thinner], last[growing] = last[thinner], new[going_on]
    noise = np.maximum(best.residual, pooled(best.residual))
    smoothed = noise / best.radius
    errors = best.place_gain * noise + ROUNDING, best.tangent_gain * smoothed + ROUNDING
    return Sheet(best.places, best.tangents, *errors, smoothed)


def finest_residuals(space: CoordinateSpace, rows: np.ndarray, dimension: int) -> np.ndarray:
    """What the smallest patch about each row leaves unexplained: noise, and finer detail."""
    return _fit(space, rows, dimension, fewest_points(dimension)).residual


def _fit(space: CoordinateSpace, rows: np.ndarray, dimension: int, size: int) -> _Fits:
    """Large patches overlap, so each serves the rows that are nearest to its centre.

    The points of `space` are in random order, so its first ones are spread as all are.
    """
    degree, centres, own = _fit_degree(dimension), rows, np.arange(len(rows))
    if (count := _OVERLAPS * 2**dimension * space.size // size) < len(rows):
        nearest = space.subset(np.arange(count)).nearest_to(space.coordinates[rows]).indices
        centres, own = np.unique(nearest[:, 0], return_inverse=True)

    def fit(chunk: slice) -> tuple[np.ndarray, ...]:
        offsets = space.offsets(centres[chunk], space.around(centres[chunk], size).indices)
        patches = unit_patches(offsets, dimension)
        normal = patches.points - patches.flat @ patches.axes
        # About the centre, the first coefficients are the height and the slopes there.
        graph = fit_graph(patches.flat - patches.flat[:, :1], normal, degree)
        heights = graph.coefficients
        heights[:, 0] -= normal[:, 0]
        misfit = np.sqrt(squares(graph.residuals).sum(axis=1) / (size - heights.shape[1]))
        gains = graph.standard_errors()[:, : dimension + 1]
        return heights, patches.axes, gains, misfit * patches.radius, patches.radius

    width = space.coordinates.shape[1] + fewest_points(dimension)
    heights, axes, gains, residual, radius = (
        each[own] for each in in_chunks(fit, len(centres), size * width)
    )
    origins, points = space.coordinates[centres[own]], space.coordinates[rows]
    offsets = space.towards(origins, points)[:, None]
    along = offsets @ axes.mT
    # An imaginary step gives the slopes along with the height.
    values = vandermonde(along / radius[:, None, None] + 1e-20j * np.eye(dimension), degree)
    lift = values[:, :1].real @ heights * radius[:, None, None] + along @ axes - offsets
    places = space.place(points + lift[:, 0] * _sides(space, origins, points))
    slopes = axes + 1e20 * values.imag @ heights
    if space.homogeneous:
        slopes -= (slopes @ places[:, :, None]) * places[:, None]
    tangents = np.linalg.qr(slopes.mT).Q.mT
    return _Fits(places, tangents, gains[:, 0], gains[:, 1:].max(axis=1), residual, radius)


def _sides(space: CoordinateSpace, origins: np.ndarray, points: np.ndarray) -> np.ndarray | int:
    """In projective space, −1 where a point is given by the vector opposite to its origin."""
    return np.sign((origins * points).sum(axis=1, keepdims=True)) if space.homogeneous else 1

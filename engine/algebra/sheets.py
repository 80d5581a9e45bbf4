"""Sample points moved onto the shape, with their tangent spaces: from equations, or estimated."""

from math import comb
from typing import NamedTuple

import numpy as np

from ..spaces import CoordinateSpace
from ..work import stage
from .patches import in_chunks, inverse_gram, powers, principal_patches, squares
from .system import PolynomialSystem

_ROUNDING = 1e-12
_LARGEST_PATCH = 700


class Sheet(NamedTuple):
    """Points of a shape of size about 1. Each has orthonormal rows that span its tangent space."""

    places: np.ndarray
    tangents: np.ndarray
    #: How far each place may be from the shape, and the angle by which its tangents may be off.
    place_errors: np.ndarray
    tangent_errors: np.ndarray

    def part(self, rows: np.ndarray | slice) -> "Sheet":
        return Sheet(*(values[rows] for values in self))


def sheet_on(system: PolynomialSystem, points: np.ndarray, dimension: int) -> Sheet:
    """The points projected onto the zero set of a system in its own local coordinates."""
    rank = system.variables - system.homogeneous - dimension
    places = system.project(points, rank)
    tilts = np.full(len(places), _ROUNDING)
    if 0 < rank < len(system):
        # Inexact surplus equations disagree about the tangent space by this much.
        def disagreement(chunk: slice) -> tuple[np.ndarray]:
            spread = np.linalg.svd(system.jacobians(places[chunk]), compute_uv=False)
            return (spread[:, rank] / (spread[:, rank - 1] + 1e-300),)

        if rank < system.variables:
            tilts += in_chunks(disagreement, len(places), 4 * len(system) * system.variables)[0]
    errors = system.distances(places, rank) + _ROUNDING
    return Sheet(places, system.tangents(places, dimension), errors, tilts)


def fewest_points(dimension: int) -> int:
    """How many points a tangent space is estimated from, at least."""
    return 2 * comb(dimension + _order(dimension), dimension) + 2


def _order(dimension: int) -> int:
    return {1: 4, 2: 4, 3: 2, 4: 2, 5: 2}.get(dimension, 1)


def estimated_sheet(space: CoordinateSpace, rows: np.ndarray, dimension: int) -> Sheet:
    """Local polynomial fits. Each patch doubles for as long as its residual is only noise."""
    size = fewest_points(dimension)
    *best, residual, radius = _fit(space, rows, dimension, size)
    near = space.subset(rows).around(np.arange(len(rows)), min(8, len(rows))).indices
    growing = np.flatnonzero(residual > 1e-7 * radius)
    while len(growing) and (size := 2 * size) <= min(_LARGEST_PATCH, space.size // 3):
        with stage(size / _LARGEST_PATCH / 2, size / _LARGEST_PATCH):
            *wider, grown, wider_radius = _fit(space, rows[growing], dimension, size)
        # A patch within the noise is a ball, whose residual grows however flat the shape is.
        blurred = (residual / radius)[near[growing]].mean(axis=1) > 0.25
        growth = np.ones(len(rows))
        growth[growing] = grown / residual[growing]
        tried = np.isin(near[growing], growing)
        typical = (np.log(growth + 1e-300)[near[growing]]).sum(axis=1) / tried.sum(axis=1).clip(1)
        better = (typical < np.log(1.25)) | (
            blurred & (grown / wider_radius < (residual / radius)[growing])
        )
        growing = growing[better]
        for kept, new in zip([*best, residual, radius], [*wider, grown, wider_radius], strict=True):
            kept[growing] = new[better]
    return Sheet(*best)


def _fit(space: CoordinateSpace, rows: np.ndarray, dimension: int, size: int) -> list[np.ndarray]:
    """The fields of a `Sheet`, then each patch's residual and radius."""

    def fit(chunk: slice) -> tuple[np.ndarray, ...]:
        offsets = space.offsets(rows[chunk], space.around(rows[chunk], size).indices)
        patches = principal_patches(offsets, dimension)
        # About the point itself, the first coefficients are its foot and the tangents there.
        design = powers(patches.flat - patches.flat[:, :1], _order(dimension))
        inverse = inverse_gram(design)
        normal = patches.points - patches.flat @ patches.axes
        coefficients = inverse @ (design.mT @ normal)
        freedom = size - design.shape[2]
        misfit = np.sqrt(squares(normal - design @ coefficients).sum(axis=1) / freedom)
        lift = (coefficients[:, 0] - normal[:, 0]) * patches.radius[:, None]
        places = space.place(space.coordinates[rows[chunk]] + lift)
        slopes = patches.axes + coefficients[:, 1 : dimension + 1]
        if space.homogeneous:
            slopes -= (slopes @ places[:, :, None]) * places[:, None]
        spread = misfit[:, None] * np.sqrt(np.abs(np.einsum("pii->pi", inverse)))
        return (
            places,
            np.linalg.qr(slopes.mT).Q.mT,
            spread[:, 0] * patches.radius + _ROUNDING,
            spread[:, 1 : dimension + 1].max(axis=1) + _ROUNDING,
            misfit * patches.radius,
            patches.radius,
        )

    width = space.coordinates.shape[1] + fewest_points(dimension)
    return in_chunks(fit, len(rows), size * width)

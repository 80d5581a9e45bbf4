"""The ellipsoid distance, which lengthens the edges that leave the tangent spaces."""

from typing import NamedTuple

import numpy as np

from ..algebra.system import PolynomialSystem
from ..analysis import Context
from ..dimension.multiscale.tangents import tangent_spaces
from ..errors import InputError
from ..space.spaces import CoordinateSpace, Space
from ..work import map_chunks


class Ellipsoids(NamedTuple):
    """`tangents[i]` has orthonormal rows, then zero rows; `weight` is λ on the normal space."""

    tangents: np.ndarray
    weight: float

    def lengths(self, space: Space, edges: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """2‖uᵢ − uⱼ‖ / (√(hᵀQᵢh) + √(hᵀQⱼh)) for each edge, given the plain `distances`."""

        def radius(origins: np.ndarray, targets: np.ndarray, plain: np.ndarray) -> np.ndarray:
            steps = space.offsets(origins, targets[:, None])[:, 0]
            units = steps / np.where(plain > 0, plain, 1)[:, None]
            along = np.einsum("eji,ei->ej", self.tangents[origins], units)
            share = np.minimum(np.einsum("ej,ej->e", along, along), 1)
            return np.sqrt(self.weight + (1 - self.weight) * share)

        def stretch(chunk: slice) -> np.ndarray:
            (u, v), plain = edges[chunk].T, distances[chunk]
            return 2 * plain / (radius(u, v, plain) + radius(v, u, plain))

        size = 1_000_000 // max(1, self.tangents[0].size)
        return np.concatenate([distances[:0], *map_chunks(stretch, len(edges), size)])


def tangents_at(context: Context, rows: np.ndarray, source: str) -> np.ndarray:
    """The tangent spaces at `rows`, from local PCA or from the sample's equations."""
    space = context.space
    if not isinstance(space, CoordinateSpace):
        raise InputError("The ellipsoid distance needs coordinates, and this is a distance matrix.")
    if source == "pca":
        return tangent_spaces(space, context.need("local"), rows)
    system, points = PolynomialSystem.of(context.need("equations")), space.coordinates[rows]
    dimension = system.dimension_at(system.to_local(points))
    if dimension >= space.ambient:
        raise InputError("No equations were found to give tangent spaces; use tangents=pca.")
    return system.tangents(points, dimension)

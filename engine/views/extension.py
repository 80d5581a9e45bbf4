"""From a view of some rows to one of them all."""

import numpy as np

from ..space.spaces import CoordinateSpace, Space
from ..work import map_chunks

#: About as many rows as surround a place in a flat map.
_BLENDED = 6


def extended(
    space: Space, rows: np.ndarray, positions: np.ndarray, tear: float = np.inf
) -> np.ndarray:
    """Each row lies among the `positions` of those of the `rows` that are nearest to it.

    Any that the view puts over `tear` from the very nearest are left out, or the row would land in
    the gap between them.
    """
    if len(rows) == space.size:
        return positions
    if not isinstance(space, CoordinateSpace):
        return positions[space.nearest_among(rows)]
    indices, distances = space.subset(rows).nearest_to(space.coordinates, _BLENDED)

    def blend(chunk: slice) -> np.ndarray:
        near, apart = positions[indices[chunk]], distances[chunk]
        weights = 1 / (apart / (apart[:, -1:] + 1e-300) + 1e-9)
        weights *= np.linalg.norm(near - near[:, :1], axis=2) <= tear
        return np.einsum("ij,ijk->ik", weights / weights.sum(axis=1, keepdims=True), near)

    return np.vstack(map_chunks(blend, space.size, 50_000))

"""Merging the rows that are one and the same point."""

from typing import TypeVar

import numpy as np

from ..work import map_chunks, stage
from .spaces import CoordinateSpace, Space

S = TypeVar("S", bound=Space)


def without_repeats(space: S) -> tuple[S, np.ndarray]:
    """The space of the distinct points, and each row's place in it."""
    kept, inverse = np.unique(_representatives(space), return_inverse=True)
    return space if len(kept) == space.size else space.subset(kept), inverse


def unequal_rows(space: Space) -> np.ndarray:
    """The first of each set of equal rows."""
    return np.sort(np.unique(_representatives(space), return_index=True)[1])


def _representatives(space: Space) -> np.ndarray:
    with stage(0, 0):
        if isinstance(space, CoordinateSpace):
            return _twins(space)
        return (space.distances() == 0).argmax(axis=1)


def _twins(space: CoordinateSpace) -> np.ndarray:
    """For each row, the one that stands for it. Equal points adjoin along a random direction."""
    points = space.coordinates
    direction = np.random.default_rng(0).normal(size=points.shape[1])
    centre = np.zeros_like(direction) if space.homogeneous else np.median(points[:99], axis=0)
    step = 500_000 // points.shape[1]
    heights = np.concatenate(
        map_chunks(lambda rows: (points[rows] - centre) @ direction, space.size, step)
    )
    order = np.argsort(np.abs(heights) if space.homogeneous else heights)

    def differs(places: slice) -> np.ndarray:
        steps = space.towards(points[order[:-1][places]], points[order[1:][places]])
        return np.einsum("ij,ij->i", steps, steps) > space.resolution**2

    first = np.concatenate([[True], *map_chunks(differs, space.size - 1, step)])
    twin = np.empty_like(order)
    twin[order] = order[first][np.cumsum(first) - 1]
    return twin

"""Nearest-neighbour search among Euclidean points."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree


class Neighbours(NamedTuple):
    """For each query, rows of the sample and their distances, nearest first."""

    indices: np.ndarray
    distances: np.ndarray


class Index:
    """Exact search. `order` lists the rows so that near points are near in the list."""

    def __init__(self, points: np.ndarray) -> None:
        self._tree = cKDTree(points, leafsize=32, balanced_tree=False)
        self.order: np.ndarray = self._tree.indices

    def query(self, origins: np.ndarray, count: int) -> Neighbours:
        """Runs on one thread and releases the GIL."""
        distances, indices = self._tree.query(origins, count)
        shape = len(origins), count
        return Neighbours(indices.reshape(shape).astype(np.int32), distances.reshape(shape))

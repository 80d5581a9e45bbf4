"""The alpha filtration: a simplex of the Delaunay triangulation appears with its empty ball.

Scales are that ball's diameter.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .. import work
from ..errors import InputError
from ..space.spaces import Euclidean
from .bars import ROUNDING, PlacedBars
from .ellipsoids import Ellipsoids
from .filtered_graph import FilteredGraph
from .size import free_memory, require_memory

_MOST_COORDINATES = 8
_SIMPLEX_BYTES = 130
# The size that automatic landmarks aim for, and that of the trial from which it is predicted.
_AUTOMATIC_SIMPLICES = 250_000
_TRIAL_SIMPLICES = 15_000
# A direction with less than this share of the largest spread is rounding error.
_FLAT = 1e-9
# At gudhi's default of 1e-5, simplices that share one ball get unequal values, which opens bars.
_PRECISION = ROUNDING / 4


def in_affine_hull(points: np.ndarray) -> np.ndarray:
    """The points in orthonormal coordinates of the affine subspace that they span."""
    varying = points[:, np.ptp(points, axis=0) > 0]
    centred = varying - np.median(varying, axis=0)
    centred -= centred[np.abs(centred).max(axis=1).argmin()]
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    # Directions alone are fitted, so that a far point cannot make the rest look flat.
    directions = centred / np.where(lengths > 0, lengths, 1)
    _, spreads, axes = np.linalg.svd(directions, full_matrices=False)
    rank = int((spreads > _FLAT * spreads[0]).sum())
    return centred @ axes[:rank].T if rank < centred.shape[1] else centred


@dataclass(frozen=True)
class Alpha:
    """The filtration of distinct `points`, given in coordinates of their affine hull.

    Sizes are predicted from the first points, which must therefore be spread over the shape.
    """

    points: np.ndarray
    #: With these, in the same coordinates, no edge appears before its ellipsoid length.
    ellipsoids: Ellipsoids | None = None

    def graph(self, cutoff: float) -> FilteredGraph:
        return work.isolated(_edges, self, cutoff)

    def bars(self, degree: int, fields: list[int], cutoff: float) -> list[list[PlacedBars]]:
        return work.isolated(_bars, self, degree, fields, cutoff)

    def tree_builder(self, dimension: int, cutoff: float, most: int) -> Callable[[], Any] | None:
        """As for `Rips`. The barcode has built this complex before, so `most` is ignored."""
        return partial(_tree, self, dimension, cutoff)

    def affordable_size(self) -> int:
        """How many of the first points stay within a fixed budget."""
        return work.isolated(_predict, self.points, _AUTOMATIC_SIMPLICES)[1]

    def check_size(self) -> None:
        budget = free_memory() / _SIMPLEX_BYTES / 2
        simplices, fitting = work.isolated(_predict, self.points, budget)
        advice = f"Use landmarks={fitting} or fewer, or complex=rips."
        require_memory(simplices * _SIMPLEX_BYTES, f"{simplices:.2g} simplices", advice)


def _predict(points: np.ndarray, budget: float) -> tuple[float, int]:
    """The simplices of all the points, and how many of the points have at most `budget`.

    They grow as a power of the points: near 1 for a solid, but 2 or more for a curve in space.
    """
    from gudhi import DelaunayComplex

    total, width = points.shape
    if width > _MOST_COORDINATES:
        raise InputError(
            f"The alpha complex takes at most {_MOST_COORDINATES} independent coordinates, and "
            f"these points span {width}. Use complex=rips."
        )
    size, before = min(16, total), 0
    while True:
        # Even the fast kernel decides exactly which simplices there are.
        trial = DelaunayComplex(points=points[:size], precision="fast")
        count = trial.create_simplex_tree().num_simplices()
        if size == total or (before and count > _TRIAL_SIMPLICES):
            break
        size, before = min(2 * size, total), count
    power = 1.0 if size == total else max(1.0, float(np.log2(count / before)))
    return count * (total / size) ** power, min(total, int(size * (budget / count) ** (1 / power)))


def _tree(alpha: Alpha, dimension: int, cutoff: float) -> tuple[Any, float]:
    """The simplex tree, and the factor that turns its values into scales."""
    from gudhi import AlphaComplex

    # A power of two changes no digit, and keeps products of many coordinates in range.
    points = alpha.points
    unit = 2.0 ** np.frexp(np.abs(points).max())[1]
    AlphaComplex.set_float_relative_precision(_PRECISION)
    tree = AlphaComplex(points=points / unit).create_simplex_tree(output_squared_values=False)
    if alpha.ellipsoids:
        edges, values = _edges_of(tree)
        plain = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
        lengths = alpha.ellipsoids.lengths(Euclidean(points), edges, plain) / (2 * unit)
        for edge, value in zip(edges.tolist(), np.maximum(values, lengths).tolist(), strict=True):
            tree.assign_filtration(edge, value)
        tree.make_filtration_non_decreasing()
    tree.prune_above_filtration(cutoff * (1 + ROUNDING) / (2 * unit))
    tree.prune_above_dimension(dimension)
    return tree, 2 * unit


def _bars(alpha: Alpha, degree: int, fields: list[int], cutoff: float) -> list[list[PlacedBars]]:
    tree, unit = _tree(alpha, degree + 1, cutoff)
    found = []
    for field in fields:
        tree.compute_persistence(field, persistence_dim_max=tree.dimension() <= degree)
        # gudhi lists the pairs of simplices in the order of their intervals.
        places: list[list[tuple[int, ...]]] = [[] for _ in range(degree + 2)]
        for born, dies in tree.persistence_pairs():
            dies = dies or born
            places[len(born) - 1].append((born[0], born[-1], dies[0], dies[-1]))
        intervals = map(tree.persistence_intervals_in_dimension, range(degree + 1))
        placed = (
            PlacedBars(unit * bars.reshape(-1, 2), np.array(places[k], int).reshape(-1, 2, 2))
            for k, bars in enumerate(intervals)
        )
        found.append([each.longest_first(cutoff) for each in placed])
    return found


def _edges(alpha: Alpha, cutoff: float) -> FilteredGraph:
    tree, unit = _tree(alpha, 1, cutoff)
    edges, values = _edges_of(tree)
    return FilteredGraph.from_unsorted(len(alpha.points), edges, unit * values)


def _edges_of(tree: Any) -> tuple[np.ndarray, np.ndarray]:
    rows = [(*ends, value) for ends, value in tree.get_skeleton(1) if len(ends) == 2]
    table = np.reshape(rows, (-1, 3))
    return table[:, :2].astype(int), table[:, 2]

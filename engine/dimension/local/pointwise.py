"""What the classic per-point estimators share: each reads a point's nearest neighbours."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...analysis import Analysis, Context
from ...parameters import Whole, declare
from ...results import PerPoint, Result
from ...space.repeats import merge_equal
from ...space.spaces import SHARED_NEIGHBOURS, Space
from ...work import map_chunks, stage

# Distances whose ratio is this close to 1 are tied, up to rounding.
_TIE = 1e-9


class Nearest(NamedTuple):
    """Some `rows` of a space, with the `indices` of their neighbours and the `distances`."""

    space: Space
    rows: np.ndarray
    indices: np.ndarray
    distances: np.ndarray

    def offsets(self) -> np.ndarray:
        return self.space.offsets(self.rows, self.indices)


Estimator = Callable[[Nearest], np.ndarray]


def declare_neighbors(default: int) -> Any:
    return declare(Whole(default, "Number of nearest neighbours.", low=2, high=2000))


def pointwise_analysis(
    title: str, estimator: Estimator, neighbors: int, whole: bool = False
) -> Analysis:
    """An analysis whose one parameter has the default `neighbors`. `estimator` documents it."""
    field = declare_neighbors(neighbors)

    @dataclass(frozen=True)
    class Parameters:
        neighbors: int = field

    def function(context: Context, parameters: Parameters) -> Result:
        return pointwise(context, parameters.neighbors, estimator, whole)

    function.__doc__ = estimator.__doc__
    return Analysis(title, Parameters, function)


def pointwise(context: Context, count: int, estimator: Estimator, whole: bool) -> Result:
    """Apply `estimator` to the `count` neighbours of every distinct point."""
    space, _, point_of = merge_equal(context.space)
    if space.size < len(point_of):
        context.note(f"{len(point_of) - space.size:,} repeated rows count once as neighbours.")
    if count >= space.size:
        count = space.size - 1
        context.chose(neighbors=count)
        context.note(f"The sample is small, so the number of neighbours was cut to {count}.")
    order, dimension = space.order, np.full(space.size, np.nan)
    searched = 0.0
    if count <= SHARED_NEIGHBOURS:
        searched = 0.7
        with stage(0, searched, "Finding neighbours"):
            space.nearest(count)  # The space keeps this search, for the chunks below.

    def estimate(chunk: slice) -> None:
        indices, distances = space.nearest(count, order[chunk])
        # Rounding can hide a repeat, which then has no estimate.
        apart = distances[:, 0] > space.resolution
        rows = order[chunk][apart]
        dimension[rows] = estimator(Nearest(space, rows, indices[apart], distances[apart]))

    with stage(searched, 1, "Estimating dimensions"):
        width = min(space.ambient, 1000)
        map_chunks(estimate, space.size, min(1024, 4_000_000 // (count * (count + 2 * width))))
    dimension = dimension[point_of]
    defined = dimension[~np.isnan(dimension)]
    if len(defined) < len(dimension):
        context.note(
            f"{len(dimension) - len(defined):,} points have no estimate, as their neighbours are "
            "too few or all equally far. More neighbours would help."
        )
    summary = f"Median dimension {np.median(defined):.3g}" if len(defined) else "No estimate"
    return context.result(summary, dimension=PerPoint(dimension, "Dimension", whole=whole))


def ratio(numerator: Any, denominator: np.ndarray) -> np.ndarray:
    """NaN where the denominator vanishes, as it does when all the distances are tied."""
    return numerator / np.where(denominator > _TIE, denominator, np.nan)

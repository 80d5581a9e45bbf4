"""Dimension from the growth of the minimal spanning tree."""

from dataclasses import dataclass

import numpy as np

from ...analysis import Analysis, Context
from ...parameters import Auto, declare, declare_seed
from ...results import Result
from ...space.spaces import Space
from ...space.spanning_tree import spanning_tree
from .estimate import affordable_points, distinct_points
from .growth import ALPHA, growth_dimension

#: Their trees take about a second.
_MOST_POINTS = 50_000


@dataclass(frozen=True)
class Parameters:
    alpha: float | Auto = declare(ALPHA)
    seed: int = declare_seed()


def global_mst(context: Context, parameters: Parameters) -> Result:
    """α / (1 − b), where the sum of (edge length)^α over the minimal spanning tree grows like m^b.

    b is fitted over random subsamples of m points, in the straightest range of sizes, with a term
    for the boundary's effect. (Kozma, Lotker and Stupp, 2006.)
    """
    most = affordable_points(context.space, _MOST_POINTS)
    space = distinct_points(context, most, parameters.seed)
    random = np.random.default_rng(parameters.seed)
    return growth_dimension(
        context, space, _edge_lengths, parameters.alpha, random, space.size, corrected=True
    )


def _edge_lengths(space: Space) -> np.ndarray:
    return spanning_tree(space)[1]


ANALYSIS = Analysis("Spanning-tree dimension", Parameters, global_mst)

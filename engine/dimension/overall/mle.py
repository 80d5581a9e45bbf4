"""The maximum-likelihood dimension, pooled over all points."""

from dataclasses import dataclass

import numpy as np

from ...analysis import Analysis, Context
from ...parameters import Whole, declare
from ...results import Result
from ...space.lattice import is_evenly_spaced
from ...space.likelihood import levina_bickel, likelihood_dimension, mean_log_distances
from ...space.subsample import some_rows
from ...work import uncounted
from .estimate import THINNING, bracket, conclude, distinct_points, evidence


@dataclass(frozen=True)
class Parameters:
    neighbors: int = declare(Whole(20, "Number of neighbours of each point.", low=2, high=1000))


def global_mle(context: Context, parameters: Parameters) -> Result:
    """1 / mean of log(r_k / r_j), over all points and their neighbours j < k.

    This is the harmonic mean of the per-point estimates of Levina and Bickel (2004). The curve
    shows it for each smaller k, and the interval also spans its value at k/4 and, on a lattice,
    on a random eighth of the points.
    """
    space = distinct_points(context)
    count = min(parameters.neighbors, space.size - 1)
    context.chose(neighbors=count)
    logs = mean_log_distances(space, count)
    readings = np.array([levina_bickel(logs[:k]) for k in range(1, count + 1)])
    others = [readings[min(max(count // 4, 2), count) - 1]]
    with uncounted():
        if space.size > THINNING * count and is_evenly_spaced(space):
            context.note("Distances tie, as on a lattice, which raises this estimate.")
            rows = some_rows(space.size, space.size // THINNING)
            others.append(likelihood_dimension(space.subset(rows), count))
    error = 1 / np.sqrt(space.size * np.sqrt(count))
    ranks = np.arange(1.0, count + 1)
    plot = evidence(ranks, "Number of neighbours", "Dimension", {"measured": readings}, log=False)
    estimate = bracket(readings[-1], others, error, count / 2 / space.size, space)
    return conclude(context, estimate, **plot)


ANALYSIS = Analysis("Maximum likelihood", Parameters, global_mle)

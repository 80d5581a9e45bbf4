"""What the global estimators share: the points they read, their interval and their result.

A *reading* is a dimension as measured from distances, which falls short where the truth is high.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...analysis import Context
from ...parameters import declare_seed
from ...results import Array, Curves, Field, Interval, Number, Result
from ...space.likelihood import levina_bickel, mean_log_distances
from ...space.pca import local_pca
from ...space.repeats import distinct
from ...space.spaces import CoordinateSpace, Space
from ...space.subsample import some_rows
from ..answers import LOW_DIMENSION
from ..solids import READ_NEIGHBOURS, gaussian_reading, near_share

#: A spread under this share of the largest is rounding error.
ZERO = 1e-6
#: So many points show the principal axes of all but the widest samples, in a few milliseconds.
_SPANNING_POINTS = 600
#: Bends raised the reading of the scorecard's shapes by up to this share.
_BENDS_ADD = 0.15
#: An interval this wide, as a share of the dimension, gets a note.
_WIDE_INTERVAL = 0.5
#: So many products of coordinates take a search a fraction of a second.
_SEARCH_WORK = 4_000_000_000
#: The size of scikit-dimension's benchmarks, on which the pooled readings were calibrated.
READ_POINTS = 2500
#: Of a lattice, one point in so many is like a random sample.
THINNING = 8


@dataclass(frozen=True)
class SeedOnly:
    seed: int = declare_seed()


class Estimate(NamedTuple):
    dimension: float
    low: float
    high: float


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def affordable_points(space: Space, most: int) -> int:
    """`most`, or fewer where many coordinates make a search of every pair slow."""
    if not isinstance(space, CoordinateSpace) or space.ambient <= LOW_DIMENSION:
        return most
    return min(most, max(READ_POINTS, math.isqrt(_SEARCH_WORK // space.ambient)))


def distinct_points(context: Context, most: int | None = None, seed: int = 0) -> Space:
    """The sample without repeats, thinned at random to `most` points, with notes that say so."""
    size = context.space.size
    space, _, repeats = distinct(context.space, most, seed)
    if space.size + repeats < size:
        context.note(f"Estimated from {most:,} of the {size:,} points, chosen at random.")
    if repeats:
        context.note(f"Repeated or nearly repeated rows left out: {repeats:,}.")
    return space


def principal_scores(space: Space) -> np.ndarray:
    """Some of the points, centred, on the principal axes that they span."""
    rows = some_rows(space.size, _SPANNING_POINTS)
    offsets = space.offsets(rows[:1], rows[None])[0]
    _, (centred,), (spreads,), (axes,) = local_pca(offsets[None] / np.abs(offsets).max())
    return centred @ axes[spreads > ZERO * spreads[0]].T


def bracket(
    dimension: float, others: list[float], error: float, share: float, space: Space
) -> Estimate:
    """The interval round a reading taken from distances.

    It spans the `others`, read at other scales, and two relative standard errors. It then extends
    up to the dimension of a Gaussian cloud that would give such a reading at this share of pairs.
    """
    readings = [reading for reading in (dimension, *others) if 0 < reading < math.inf]
    if not 0 < dimension < math.inf:
        return UNKNOWN
    low, high = min(readings) * math.exp(-2 * error), max(readings) * math.exp(2 * error)
    limit = min(space.ambient, space.size - 1)
    if high < limit:
        candidates = np.geomspace(high, limit, 200)
        high = float(np.interp(high, gaussian_reading(candidates, min(share, 0.5)), candidates))
    return Estimate(dimension, min(low, limit), max(dimension, min(high, limit)))


def fractional_estimate(space: Space) -> tuple[Estimate, float]:
    """From the nearest neighbours of distinct points, and the typical distance to the last of them.

    In a bent shape of high dimension, the bends raise it about as much as sparsity lowers it.
    """
    logs = mean_log_distances(space, 16)
    finest, reading, coarser = (float(levina_bickel(logs[:k])) for k in (2, READ_NEIGHBOURS, 16))
    estimate = bracket(
        reading, [finest, coarser], 1 / math.sqrt(space.size), near_share(space), space
    )
    low = estimate.low * (1 - _BENDS_ADD)
    return estimate._replace(low=low), float(np.exp(logs[:READ_NEIGHBOURS][-1]))


def evidence(
    scales: np.ndarray, x_title: str, y_title: str, curves: dict[str, np.ndarray], log: bool = True
) -> dict[str, Field]:
    """The fields that the window plots."""
    return {
        "scales": Array(scales, x_title),
        "curves": Curves(curves, y_title, log_x=log, log_y=log),
    }


def conclude(context: Context, estimate: Estimate, summary: str = "", /, **fields: Field) -> Result:
    """The result of any global method."""
    dimension, low, high = map(float, estimate)
    if math.isnan(dimension):
        summary = "The dimension cannot be measured"
        context.note("This method finds too little to measure. Try more points, or another method.")
    elif high - low > _WIDE_INTERVAL * max(dimension, 2):
        context.note("The interval is wide. More points or less noise would narrow it.")
    return context.result(
        summary or f"Dimension {dimension:.3g} ({low:.3g} to {high:.3g})",
        dimension=Number(dimension, "Dimension"),
        interval=Interval((low, high), "Interval", of="dimension"),
        **fields,
    )

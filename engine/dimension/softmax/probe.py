"""Softmax PCA at one point over a fine sweep of distances, for the inspector."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...analysis import Analysis, Context
from ...errors import InputError
from ...parameters import AUTO, Auto, Whole, declare
from ...results import Array, Number, Result, Rows
from ...space.subsample import by_rank
from .plan import AT, DISTANCE, default_distance, points_in
from .sums import FEW_COORDINATES, shares_of, softmax_dimension, squared_lengths, weights_at

_STEPS = 48
_VARIANCES = np.linspace(0, 1, 101)
_HEAVIEST = 2000


@dataclass(frozen=True)
class Parameters:
    row: int = declare(Whole(0, "The row to inspect, counted from 0, unless at is given.", low=0))
    at: Any = declare(AT)
    distance: float | Auto = declare(DISTANCE)


def softmax_probe(context: Context, parameters: Parameters) -> Result:
    """One point's `shares[distance, 0…p]`, and its heaviest `rows` at the given distance.

    `dimensions[distance, variance]` is the softmax dimension at each of the `variances`.
    The `weights` are shares of the total over the rows that differ from the point.
    """
    space = context.coordinate_space
    if parameters.row >= space.size:
        raise InputError(f"row must be below {space.size:,}; got {parameters.row:,}.")
    at = parameters.at
    origin = space.coordinates[[parameters.row]] if at is None else points_in(space, at)
    if len(origin) > 1:
        raise InputError(f"at must be one point; got {len(origin)}.")
    distance = default_distance(space) if parameters.distance == AUTO else parameters.distance
    context.chose(distance=distance)

    squares = squared_lengths(space, space.between(origin, space.coordinates)[0])
    rows = np.argsort(squares)[: np.isfinite(squares).sum()]
    squares = squares[rows]
    excess = squares - squares[0]
    weights = weights_at(excess, distance)
    heavy = np.count_nonzero(weights[:_HEAVIEST] > 1e-3)

    low, high = np.sqrt(squares[[0, -1]])
    distances = np.geomspace(np.clip(low, distance / 30, distance) / 2, max(high, distance), _STEPS)
    ranks, counts = by_rank(len(rows), 4096 if space.ambient <= FEW_COORDINATES else 128)
    offsets = space.towards(origin[0], space.coordinates[rows[ranks]])
    excess = excess[ranks]
    sweep = [(weights_at(excess, d) * counts)[excess <= 40 * d * d] for d in distances.tolist()]
    shares = shares_of(offsets, sweep, space.ambient)
    dimensions = np.column_stack([softmax_dimension(shares, share) for share in _VARIANCES])
    return context.result(
        f"Spectra of one point at {_STEPS} distances",
        distances=Array(distances, "Distances"),
        distance=Number(distance, "Distance of the weights"),
        shares=Array(shares, "Cumulative shares of variance"),
        variances=Array(_VARIANCES, "Shares of variance to explain"),
        dimensions=Array(dimensions, "Dimension"),
        rows=Rows(rows[:heavy], "Heaviest rows"),
        weights=Array(weights[:heavy] / weights.sum(), "Weights"),
    )


ANALYSIS = Analysis("Softmax probe", Parameters, softmax_probe, needs_coordinates=True)

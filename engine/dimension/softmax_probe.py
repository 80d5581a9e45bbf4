"""Softmax PCA at one point over a fine sweep of distances, for the inspector."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..analysis import Analysis, Context
from ..errors import InputError
from ..parameters import AUTO, Auto, Whole, declare
from ..results import Array, Number, Result, Rows
from .softmax import NARROW, Softmax, squared_lengths, weights_at
from .softmax_plan import AT, DISTANCE, default_distance, placed

_STEPS = 48
_HEAVIEST = 2000


@dataclass(frozen=True)
class Parameters:
    row: int = declare(Whole(0, "The row to inspect, counted from 0, unless at is given.", low=0))
    at: Any = declare(AT)
    distance: float | Auto = declare(DISTANCE)


def softmax_probe(context: Context, parameters: Parameters) -> Result:
    """One point's `shares[distance, 0…p]`, and its heaviest `rows` at the given distance.

    The `weights` are shares of the total over the rows that differ from the point.
    """
    space = context.coordinate_space
    if parameters.row >= space.size:
        raise InputError(f"row must be below {space.size:,}; got {parameters.row:,}.")
    at = parameters.at
    origin = space.coordinates[[parameters.row]] if at is None else placed(space, at)
    if len(origin) > 1:
        raise InputError(f"at must be one point; got {len(origin)}.")
    distance = default_distance(space) if parameters.distance == AUTO else parameters.distance
    context.chose(distance=distance)

    squares = squared_lengths(space, space.between(origin, space.coordinates)[0])
    others = np.flatnonzero(np.isfinite(squares))
    squares = squares[others]
    weights = weights_at(squares - squares.min(), distance)
    heaviest = np.argpartition(squares, min(_HEAVIEST, len(others)) - 1)[:_HEAVIEST]
    heaviest = heaviest[np.argsort(squares[heaviest])]
    heaviest = heaviest[weights[heaviest] > 1e-3]

    low, high = np.sqrt([squares.min(), squares.max()])
    low = min(max(low, distance / 30), distance) / 2
    distances = np.geomspace(low, max(high, distance), _STEPS)
    softmax = Softmax(space, distances, exact=2048 if space.ambient <= NARROW else 64)
    return context.result(
        f"Spectra of one point at {_STEPS} distances",
        distances=Array(distances, "Distances"),
        distance=Number(distance, "Distance of the weights"),
        shares=Array(softmax.at_points(origin)[:, 0], "Cumulative shares of variance"),
        rows=Rows(others[heaviest], "Heaviest rows"),
        weights=Array(weights[heaviest] / weights.sum(), "Weights"),
    )


ANALYSIS = Analysis(
    "Softmax probe", Parameters, softmax_probe, needs_coordinates=True, interactive=True
)

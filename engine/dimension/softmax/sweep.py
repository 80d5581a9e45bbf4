"""Softmax spectra for the window's sliders, in bounded time and memory."""

from dataclasses import dataclass, replace

import numpy as np

from ...analysis import Analysis, Context
from ...results import Array, Number, Result
from .plan import anchored_shares, sweep_distances
from .sums import FEW_COORDINATES, Softmax, softmax_dimension

_STEPS = 16
_SECONDS = 6
_MOST_ANCHORS = 30_000


@dataclass(frozen=True)
class Parameters:
    pass


def softmax_sweep(context: Context, parameters: Parameters) -> Result:
    """Approximate `shares[distance, anchor, 0…p]` at some of the rows, the anchors.

    The rows' dimensions are `softmax_dimension(shares[step], variance)[anchor]`.
    """
    space = context.coordinate_space
    distances, default = sweep_distances(space, _STEPS)
    softmax = Softmax(space, distances, unthinned=64 if space.ambient <= FEW_COORDINATES else 32)
    shares, anchor = anchored_shares(context, softmax, _SECONDS, _MOST_ANCHORS)
    return context.result(
        f"Spectra at {_STEPS} distances",
        distances=Array(distances, "Distances"),
        distance=Number(default, "Default distance"),
        shares=Array(shares.astype(np.float32), "Cumulative shares of variance", listed=False),
        anchor=Array(anchor, "Each row's nearest anchor", listed=False),
    )


ANALYSIS = Analysis("Softmax sweep", Parameters, softmax_sweep, needs_coordinates=True)


def swept(result: Result, sweep: Result) -> Result:
    """A preview of softmax PCA at `result`'s parameters, from the sweep's nearest distance."""
    step = np.abs(np.log(sweep.distances / result.parameters["distance"])).argmin()
    at_anchors = softmax_dimension(sweep.shares[step], result.parameters["variance"])
    field = replace(result.fields["dimension"], value=at_anchors[sweep.anchor])
    summary = f"Median dimension about {np.median(at_anchors):.2f}"
    return replace(result, fields={"dimension": field}, summary=summary)

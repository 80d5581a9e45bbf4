"""The edges of a barcode's complex, for the scale slider."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..analysis import Analysis, Context
from ..parameters import declare
from ..results import Array, Result
from .barcode import BARCODE, filtration_of
from .rips import Rips
from .size import scale_with_edges

MOST_EDGES = 100_000


@dataclass(frozen=True)
class Parameters:
    barcode: dict[str, Any] | None = declare(BARCODE)


def skeleton(context: Context, parameters: Parameters) -> Result:
    """The first `edges`, as pairs of the sample's rows, and the sorted `values` of their births."""
    result = context.need("barcode", **parameters.barcode or {})
    filtration = filtration_of(context.space, result)
    cutoff = result.parameters["max_distance"] or np.inf
    scale = cutoff
    if isinstance(filtration, Rips):
        scale = min(cutoff, scale_with_edges(filtration.space, 4 * MOST_EDGES))
    graph = filtration.graph(scale)
    values = graph.values[:MOST_EDGES]
    if len(graph.values) > MOST_EDGES or scale < cutoff:
        context.note(
            f"Only the first {len(values):,} edges are drawn, up to {values.max(initial=0):.3g}."
        )
    return context.result(
        f"{len(values):,} edges",
        edges=Array(result.landmarks[graph.edges[:MOST_EDGES]], "Edges"),
        values=Array(values, "Scales"),
    )


ANALYSIS = Analysis("Edges of the complex", Parameters, skeleton, explains="barcode")

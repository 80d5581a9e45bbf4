"""The evidence behind one point's automatic local dimension."""

from dataclasses import dataclass

import numpy as np

from ...analysis import Analysis, Context
from ...errors import InputError
from ...parameters import Whole, declare
from ...results import Array, Curves, Field, Number, Result, Rows
from ...space.spaces import CoordinateSpace
from ..answers import LOW_CONFIDENCE
from .chart import chart_of
from .gaps import ladder
from .tangents import tangent_spaces
from .thickness import Neighbourhoods, map_neighbourhoods

_SHOWN_DIRECTIONS = 12


@dataclass(frozen=True)
class Parameters:
    row: int = declare(Whole(0, "The row to explain, counted from 0.", low=0))


def neighbourhood(context: Context, parameters: Parameters) -> Result:
    """A point's neighbours, its tangent space, and its standard deviations across scales."""
    space, row = context.space, parameters.row
    if row >= space.size:
        raise InputError(f"row must be below {space.size:,}; got {row:,}.")
    local, chart = context.need("local"), chart_of(space)
    site, size = chart.place[[row]], int(local.neighbors[row])
    d = int(np.nan_to_num(local.dimension[row]))
    sizes = ladder(chart.size)
    read, *around = (
        map_neighbourhoods(lambda near, _: near, chart, site, k)[0] for k in (size, *sizes)
    )
    shown = min(max(_SHOWN_DIRECTIONS, d + 2), chart.points.shape[1])
    spreads = np.full((shown, len(sizes)), np.nan)
    for step, near in enumerate(around):
        known = near.spreads[0, : min(shown, near.centred.shape[1] - 1)]
        spreads[: len(known), step] = known * chart.unit
    found = chart.space.around(site, size)
    scale = float(chart.length(found.distances[0, -1]))
    fields: dict[str, Field] = {
        "rows": Rows(
            np.flatnonzero(np.isin(chart.place, found.indices % chart.size)), "Neighbours"
        ),
        "radii": Array(chart.length(np.concatenate([near.radii for near in around])), "Radius"),
        "singular_values": Curves(
            {f"σ{number}": curve for number, curve in enumerate(spreads, 1)},
            "Spread in each direction",
            over="radii",
            log_x=True,
            log_y=True,
        ),
        "scale": Number(scale, "Scale"),
    }
    if isinstance(space, CoordinateSpace):
        fields["tangent"] = Array(tangent_spaces(space, local, np.array([row]))[0, :d], "Tangent")
    if not d:
        return context.result("An outlier: it is isolated, and lies on no part nearby.", **fields)
    reason = _reason(read, d, min(chart.span, space.ambient))
    doubt = " The evidence here is weak." * bool(local.confidence[row] < LOW_CONFIDENCE)
    return context.result(
        f"Dimension {d}: its {size:,} nearest points, within {scale:.3g}, {reason}.{doubt}",
        **fields,
    )


def _reason(near: Neighbourhoods, d: int, span: int) -> str:
    directions = f"{d} direction{'s' * (d > 1)}"
    if d >= span:
        return "spread in every direction that the sample has"
    views = {"": near.spreads[0], " once their bend is removed": near.curved()[0][0]}
    for view, thickness in views.items():
        ratio = thickness[d - 1] / thickness[d] if d < len(thickness) else 1
        if ratio > 1000:
            return f"spread in {directions} and have next to no thickness in any other{view}"
        if ratio > 2.5:
            return f"spread in {directions} and are {ratio:.0f} times thinner in any other{view}"
    return f"show no sharp gap themselves, but the neighbourhoods around them span {directions}"


ANALYSIS = Analysis("Neighbourhood", Parameters, neighbourhood)

"""The evidence behind one point's automatic local dimension."""

from dataclasses import dataclass

import numpy as np

from ...analysis import Analysis, Context
from ...errors import InputError
from ...parameters import Whole, declare
from ...results import Array, Curves, Field, Number, Result, Rows
from ...space.spaces import CoordinateSpace
from ...words import in_words
from ..answers import LOW_CONFIDENCE
from ..solids import CLEARLY_THINNER
from .gaps import neighbourhood_sizes
from .reduced import reduced_sample
from .tangents import tangent_spaces
from .thickness import Neighbourhoods, map_neighbourhoods

#: More curves would crowd the plot.
_SHOWN_DIRECTIONS = 12
#: A ratio of thicknesses beyond this comes from exact data, and its value means nothing.
_EXACT = 1000


@dataclass(frozen=True)
class Parameters:
    row: int = declare(Whole(0, "The row to explain, counted from 0.", low=0))


def neighbourhood(context: Context, parameters: Parameters) -> Result:
    """A point's neighbours, its tangent space, and its standard deviations across scales."""
    space, row = context.space, parameters.row
    if row >= space.size:
        raise InputError(f"row must be below {space.size:,}; got {row:,}.")
    local, reduced = context.need("local"), reduced_sample(space)
    site, size = reduced.point_of[[row]], min(int(local.neighbors[row]), reduced.size)
    d = int(np.nan_to_num(local.dimension[row]))
    sizes = neighbourhood_sizes(reduced.size)

    def nearest(count: int) -> Neighbourhoods:
        return map_neighbourhoods(lambda near, _: near, reduced, site, count)[0]

    around = [nearest(count) for count in sizes]
    shown = min(max(_SHOWN_DIRECTIONS, d + 2), reduced.width)
    spreads = np.full((shown, len(sizes)), np.nan)
    for step, near in enumerate(around):
        known = near.spreads[0, : min(shown, near.centred.shape[1] - 1)]
        spreads[: len(known), step] = known * reduced.unit
    found = reduced.space.around(site, size)
    scale = float(reduced.length(found.distances[0, -1]))
    is_near = np.isin(reduced.point_of, found.indices % reduced.size)
    fields: dict[str, Field] = {
        "rows": Rows(np.flatnonzero(is_near), "Neighbours"),
        "radii": Array(reduced.length(np.concatenate([near.radii for near in around])), "Radius"),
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
    reason = _reason(nearest(size), d, min(reduced.span, space.ambient))
    summary = f"Dimension {d}: its {size:,} nearest points, within {in_words(scale)}, {reason}."
    if local.confidence[row] < LOW_CONFIDENCE:
        summary += " The evidence here is weak."
    return context.result(summary, **fields)


def _reason(near: Neighbourhoods, d: int, span: int) -> str:
    directions = "1 direction" if d == 1 else f"{d} directions"
    if d >= span:
        return "spread in every direction that the sample has"
    views = {"": near.spreads[0], " once their bend is removed": near.curved()[0][0]}
    for view, thickness in views.items():
        ratio = thickness[d - 1] / thickness[d] if d < len(thickness) else 1
        if ratio > CLEARLY_THINNER:
            how = (
                f"are {ratio:.0f} times thinner" if ratio < _EXACT else "have next to no thickness"
            )
            return f"spread in {directions} and {how} in any other{view}"
    return f"show no sharp gap themselves, but the neighbourhoods around them span {directions}"


ANALYSIS = Analysis("Neighbourhood", Parameters, neighbourhood, explains="local")

"""Dimension, degree, reach and volume."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from ..analysis import Analysis, Context, always
from ..dimension.answers import is_fractal
from ..parameters import Real, declare, declare_seed
from ..results import Field, Interval, Number, Result, Rows, Text
from ..work import stage, uncounted
from .components import Decomposition, sheets_of
from .degree import degree_fields
from .model import (
    Model,
    declare_equation_settings,
    declare_equations,
    equation_fields,
    least_confirmed,
    model_of,
)
from .prospects import obstacle
from .reach import reach_of
from .strata import Strata, jacobian_decides, shared_strata
from .volume import MAX_DIMENSION, volume_of
from .wording import TOLERANCE

# A volume whose margin is up to this many times the tolerance is measured again on as many times
# the points.
_MORE_POINTS = 4
_MEASURES = {1: "length", 2: "area"}

Limits = list[float] | None


@dataclass(frozen=True)
class Parameters:
    degree_time: float = declare(
        Real(
            3.0,
            "Seconds allowed for the degree, counted as work so that results repeat.",
            above=0,
            high=3600,
        )
    )
    equations: str | None = declare_equations()
    equation_settings: dict[str, Any] | None = declare_equation_settings()
    seed: int = declare_seed()


def geometry(context: Context, parameters: Parameters) -> Result:
    """The dimension, degree, reach and volume of the variety that the sample lies on.

    The dimension is that of the space less the rank of the equations' Jacobian. The degree counts
    the complex points in a general slice, which monodromy collects until the trace test passes
    (Sommese, Verschelde and Wampler); it is summed over the components that the sample lies on.
    The reach is min ‖u − v‖² / (2·dist(u − v, Tᵥ)) over pairs of points (Federer), and 0 if there
    are singular points. The volume is that of the sampled part: the sum of the points' Voronoi
    cells in their tangent spaces. Without complete equations the tangent spaces come from local
    polynomial fits, and there is no degree.

    Reference: Breiding, Kališnik, Sturmfels and Weinstein, Learning algebraic varieties from
    samples (2018).
    """
    with stage(0, 0.45):
        model = model_of(context, parameters.equations, parameters.equation_settings)
    if not model.is_curved and is_fractal(overall := context.need("dimension")):
        summary = (
            f"A fractal of dimension {overall.dimension:.2f}, which has no degree, reach or volume"
        )
        fractal = replace(model, complete=False, shortfall="A fractal is no variety.")
        return _unmeasured(context, fractal, summary, overall.dimension, "It is a fractal.")
    if not model.complete and (reason := obstacle(context.need("local"))):
        # On so sparse a sample, the pooled estimate is far better than the points' own.
        estimate = context.need("dimension").dimension
        summary = f"Dimension about {estimate:.3g}; too few points to measure more"
        return _unmeasured(context, model, summary, estimate, reason)
    with stage(0.45, 0.5), uncounted():
        strata = shared_strata(context, model, parameters.seed)
    for note in strata.notes:
        context.note(note)
    random = np.random.default_rng(parameters.seed)
    with stage(0.5, 0.65, "Degree"):
        search = Decomposition(context, model, strata, parameters.degree_time, parameters.seed)
        components = search.components()
    with stage(0.65, 0.7, "Components"):
        degree = degree_fields(context, model, components)
    used = model if model.complete and not model.is_empty else None
    measured = strata
    if not isinstance(components, str) and len(components) > 1 and not (used and model.exact):
        # Each component's equations are simpler than those of all together, and so more exact.
        with uncounted():
            sheets = sheets_of(context, strata, components, degree["component"].value)
        if sheets:
            measured = replace(strata, system=None, known_sheets=sheets)
        used = (
            least_confirmed([each.model for each in components if each.model])
            if sheets or not used
            else used
        )
    with stage(0.7, 0.8, "Reach"):
        at_locus = _singular_rows(context, parameters, model, strata)
    with stage(0.8, 0.9, "Reach"), uncounted():
        reach, reach_interval, pair = _reach(context, measured, used, at_locus, random)
    with stage(0.9, 1, "Volume"):
        volume = _volume(measured, random)

    measure = _MEASURES.get(strata.dimension, "volume")
    summary = f"Dimension {strata.dimension}"
    if total := degree["degree"].value:
        is_bound = degree["degree_status"].value == "at least"
        summary += f", degree at least {total}" if is_bound else f", degree {total}"
    if len(components) > 1 and not isinstance(components, str):
        summary += f" in {len(components)} components"
    if reach is not None:
        summary += ", reach infinite" if reach == np.inf else f", reach {reach:.3g}"
    if not isinstance(volume, str):
        summary += f", {measure} {volume[0]:.4g}"
    if not strata.measurable:
        summary += "; too few points to measure more"
    return context.result(
        summary,
        dimension=Number(strata.dimension, "Dimension"),
        **degree,
        **_reach_fields(reach, reach_interval, pair),
        **_volume_fields(context, measure.capitalize(), volume),
        **equation_fields(used),
    )


def _unmeasured(
    context: Context, model: Model, summary: str, dimension: float, reason: str
) -> Result:
    return context.result(
        summary,
        dimension=Number(dimension, "Dimension"),
        **degree_fields(context, model, model.shortfall),
        **_reach_fields(None, None, np.zeros(0, int)),
        **_volume_fields(context, "Volume", reason),
        **equation_fields(None),
    )


def _reach_fields(reach: float | None, interval: Limits, pair: np.ndarray) -> dict[str, Field]:
    return {
        "reach": Number(reach, "Reach"),
        "reach_interval": Interval(interval, "Reach interval", of="reach"),
        "reach_pair": Rows(pair, "Points that set the reach"),
    }


def _volume_fields(
    context: Context, measure: str, found: tuple[float, Limits] | str
) -> dict[str, Field]:
    volume, interval, reason = (None, None, found) if isinstance(found, str) else (*found, None)
    if reason:
        context.note(reason)
    return {
        "volume": Number(volume, measure),
        "volume_interval": Interval(interval, f"{measure} interval", of="volume"),
        "left_out": Text(reason, "Why a measure is left out", listed=False),
    }


def _singular_rows(
    context: Context, parameters: Parameters, model: Model, strata: Strata
) -> np.ndarray:
    """The two nearest to a singular point, if there is one.

    `singularities` is asked only if the Jacobian leaves it open.
    """
    if strata.measurable and not jacobian_decides(model, strata):
        names = "equations", "equation_settings", "seed"
        singular = context.need("singular", **{name: getattr(parameters, name) for name in names})
        return np.argsort(-singular.score)[: 2 if singular.singular_points else 0]
    if not strata.drops.loci:
        return np.zeros(0, int)
    place = strata.drops.loci[0].point(strata.space)
    return strata.rows[strata.space.nearest_to(place[None], 2).indices[0]]


def _reach(
    context: Context, strata: Strata, used: Model | None, at_locus: np.ndarray, random: Generator
) -> tuple[float | None, Limits, np.ndarray]:
    """The reach in the data's units, its interval, and the two rows that set it."""
    if not strata.measurable:
        return None, None, np.zeros(0, int)
    if len(at_locus):
        context.note("The reach is 0 because the shape has singular points.")
        return 0.0, None, at_locus
    has_equations = strata.system is not None or strata.known_sheets
    radius, error, pair = reach_of(strata, used if has_equations else None, random)
    radii = np.array([radius, radius / (1 + error) if error < np.inf else 0, radius * (1 + error)])
    reach, *interval = np.arctan(radii) if strata.space.homogeneous else radii * strata.scale
    return float(reach), [float(limit) for limit in interval], strata.rows[pair]


def _volume(strata: Strata, random: Generator) -> tuple[float, Limits] | str:
    """The volume in the data's units and its interval, or why there is none."""
    if (dimension := strata.dimension) not in strata.measurable:
        return (
            f"Reach and volume need tangent spaces, which {len(strata.members[dimension]):,} "
            f"distinct points of dimension {dimension} do not give."
        )
    if dimension > MAX_DIMENSION:
        return f"Volumes are measured up to dimension {MAX_DIMENSION}."
    members, sheet = strata.members[dimension], strata.sheets[dimension]
    space, is_fitted = strata.space.subset(members), not (strata.system or strata.known_sheets)
    with stage(0, 0.4):
        volume, margin = volume_of(space, sheet, is_fitted, random)
    has_more = len(members) >= 2 * len(sheet.places) and not strata.known_sheets
    if has_more and TOLERANCE < margin / volume < _MORE_POINTS * TOLERANCE:
        with stage(0.4, 0.7):
            sheet = strata.sheet_of(members[: _MORE_POINTS * len(sheet.places)], dimension)
        with stage(0.7, 1):
            volume, margin = volume_of(space, sheet, is_fitted, random)
    # Points that fit no sheet may belong to this one.
    margin += volume * (
        1 - sum(len(strata.members[d]) for d in strata.measurable) / len(strata.rows)
    )
    with np.errstate(over="ignore", under="ignore"):
        unit = float(np.float64(strata.scale) ** dimension)
    if not 0 < volume * unit < np.inf:
        return "The volume is past the range of floating point; use other units."
    if not margin < volume:
        return (
            "The sample is too sparse for a volume, or thins out with no clear edge. In the first "
            f"case about {2 ** max(dimension, 2)} times the points would help."
        )
    return volume * unit, [(volume - margin) * unit, (volume + margin) * unit]


ANALYSIS = Analysis("Geometry", Parameters, geometry, needs_coordinates=True, prepares=always)

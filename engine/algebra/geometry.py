"""Dimension, degree, reach and volume."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..analysis import Analysis, Context
from ..farthest import farthest_points
from ..parameters import Real, declare, declare_seed
from ..results import Field, Interval, Number, Result, Rows, Table, Text
from ..work import stage
from .degree import find_components
from .reach import refine, tightest_pair
from .sheets import Sheet, estimated_sheet, sheet_on
from .strata import Strata, stratify
from .tracking import Tracker
from .volume import measure

_MEASURED_POINTS = 3000
_STARTS = 32
_MEASURES = {0: "points", 1: "length", 2: "area"}


@dataclass(frozen=True)
class Parameters:
    degree_time: float = declare(
        Real(
            1.0,
            "Seconds allowed for the degree, counted as work so that results repeat.",
            above=0,
            high=3600,
        )
    )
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
    with stage(0, 0.1):
        local = context.need("local")
    with stage(0.1, 0.4):
        equations = context.need("equations")
    strata = stratify(context, local, equations, parameters.seed)
    random = np.random.default_rng(parameters.seed)
    with stage(0.4, 0.55, "Tangent spaces"):
        sheets = {d: _sheet(strata, d) for d in strata.measurable}
    with stage(0.55, 0.75, "Degree"):
        degree = _degree(strata, sheets, equations, parameters, random)
    with stage(0.75, 0.9, "Reach"):
        reach = _reach(context, strata, sheets, random)
    with stage(0.9, 1, "Volume"):
        volume = _volume(context, strata, sheets, random)

    fields = {"dimension": Number(strata.dimension, "Dimension"), **degree, **reach, **volume}
    at_least = "at least " * (fields["degree_status"].value == "at least")
    words = {
        "dimension": "dimension {}",
        "degree": f"degree {at_least}{{}}",
        "reach": "reach {:.3g}",
        "volume": _MEASURES.get(strata.dimension, "volume") + " {:.4g}",
    }
    known = [(text, fields[name].value) for name, text in words.items()]
    summary = ", ".join(text.format(value) for text, value in known if value is not None)
    return context.result(summary.capitalize().replace(" inf", " infinite"), **fields)


def _sheet(strata: Strata, dimension: int) -> Sheet:
    rows = strata.members[dimension][:_MEASURED_POINTS]
    if strata.system is None:
        return estimated_sheet(strata.space, rows, dimension)
    return sheet_on(strata.system, strata.space.coordinates[rows], dimension)


def _degree(
    strata: Strata,
    sheets: dict[int, Sheet],
    equations: Result,
    parameters: Parameters,
    random: np.random.Generator,
) -> dict[str, Field]:
    def fields(status: str, reason: str, table: list[dict[str, Any]]) -> dict[str, Field]:
        return {
            "degree": Number(sum(row["degree"] for row in table) or None, "Degree"),
            "degree_status": Text(status, "Degree is"),
            "degree_reason": Text(reason, "Because"),
            "components": Table(table, "Components"),
        }

    system = strata.system
    if system is None and equations.points_needed:
        needed = f"{equations.points_needed:,}"
        return fields("unknown", f"Finding its equations needs at least {needed} points.", [])
    if system is None:
        return fields("unknown", "No equations were found that cut out the shape.", [])
    if not equations.equations:
        return fields("unknown", "The sample fills its space, so it has no equations.", [])
    if not len(system):
        flat = {"dimension": strata.dimension, "degree": 1, "certain": True}
        return fields("certain", "The equations are linear.", [flat | {"points": strata.size}])

    tracker, table = Tracker(system), []
    for number, (dimension, sheet) in enumerate(sheets.items()):
        spread = farthest_points(type(strata.space)(sheet.places), _STARTS, parameters.seed)[0]
        seconds = parameters.degree_time / len(sheets)
        with stage(number / len(sheets), (number + 1) / len(sheets)):
            found = find_components(
                tracker, sheet.places, spread, dimension, system.noise, seconds, random
            )
        if found is None:
            reason = (
                "The equations are too inexact to have a degree: they outnumber the codimension, "
                "and do not share their complex zeros. More points or less noise would help."
            )
            return fields("unknown", reason, [])
        size = strata.sizes[dimension]
        table += [
            {
                "dimension": dimension,
                "degree": degree,
                "certain": sure,
                "points": round(share * size),
            }
            for degree, sure, share in sorted(found, key=lambda component: -component.share)
        ]
    if all(row["certain"] for row in table):
        return fields("certain", "Every component passed the trace test.", table)
    reason = (
        "The equations have this many points in a general slice, and the trace test had not "
        "passed in the time allowed. A larger degree_time may find more."
    )
    return fields("at least", reason, table)


def _reach(
    context: Context, strata: Strata, sheets: dict[int, Sheet], random: np.random.Generator
) -> dict[str, Field]:
    def fields(reach: float | None, pair: Any) -> dict[str, Field]:
        return {
            "reach": Number(reach, "Reach"),
            "reach_pair": Rows(strata.rows[np.array(pair, int)], "Points that set the reach"),
        }

    if not sheets:
        return fields(None, [])
    system, projective = strata.system, strata.space.homogeneous
    rows = np.concatenate([strata.members[d][:_MEASURED_POINTS] for d in sheets])
    singles = [(sheet, row) for sheet in sheets.values() for row in range(len(sheet.places))]
    places = np.concatenate([sheet.places for sheet in sheets.values()])
    errors = np.concatenate([sheet.place_errors for sheet in sheets.values()])
    radius, pair, before = np.inf, [], 0
    for sheet in sheets.values():
        found = tightest_pair(sheet, places, errors, projective)
        if found.radius < radius:
            radius, pair = found.radius, [before + found.origin, found.target]
        before += len(sheet.places)

    noise = np.inf if system is None else system.noise
    if pair and system is not None:
        ends = [singles[end][0].part(np.array([singles[end][1]])) for end in pair]
        placed = type(strata.space)(places)
        spacing = placed.nearest(3, np.array(pair)).distances.max()
        radius = min(radius, refine(system, ends, spacing, random))
        if radius < noise:
            radius = 0
    # Noise ε opens a crossing into two sheets about √ε apart.
    doubtful = pair and noise > 1e-10 and 0 < radius < 3 * np.sqrt(noise)
    if doubtful and context.need("singular").singular_points:
        radius = 0
    if radius == 0:
        context.note("The reach is 0 because the shape has singular points.")
    reach = np.arctan(radius) if projective else radius * strata.scale
    return fields(float(reach), rows[pair])


def _volume(
    context: Context, strata: Strata, sheets: dict[int, Sheet], random: np.random.Generator
) -> dict[str, Field]:
    value = interval = None
    if (dimension := strata.dimension) in sheets:
        volume, margin = measure(type(strata.space), sheets[dimension], random)
        with np.errstate(over="ignore", under="ignore"):
            unit = float(np.float64(strata.scale) ** dimension)
        if margin < volume / 2:
            value, interval = volume * unit, [(volume - margin) * unit, (volume + margin) * unit]
        else:
            context.note(
                f"The sample is too sparse to measure a volume in dimension {dimension}. More "
                "points would help."
            )
    label = _MEASURES.get(dimension, "volume").capitalize()
    return {
        "volume": Number(value, label),
        "volume_interval": Interval(interval, f"{label} interval", of="volume"),
    }


ANALYSIS = Analysis("Geometry", Parameters, geometry, needs_coordinates=True)

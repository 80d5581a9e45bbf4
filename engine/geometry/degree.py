"""The degree of the variety that a sample lies on, or the reason why it has none."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..algebra.monodromy import Component, find_components
from ..algebra.tracking import Tracker
from ..analysis import Context
from ..results import Field, Number, Table, Text
from ..space.farthest import farthest_points
from ..work import stage, uncounted
from .strata import Strata, stratify

_STARTS = 32
_INEXACT = (
    "The equations are too inexact to have a degree: they outnumber the codimension, and do not "
    "share their complex zeros. More points or less noise would help."
)
_UNFINISHED = (
    "The equations have this many points in a general slice, and the trace test had not passed "
    "in the time allowed. A larger degree_time may find more."
)


def degree_fields(status: str, reason: str, components: list[dict[str, Any]]) -> dict[str, Field]:
    return {
        "degree": Number(sum(row["degree"] for row in components) or None, "Degree"),
        "degree_status": Text(status, "Degree is"),
        "degree_reason": Text(reason, "Because"),
        "components": Table(components, "Components"),
    }


def find_degree(context: Context, strata: Strata, seconds: float, seed: int) -> dict[str, Field]:
    """The degree of each component, in each of the sample's dimensions."""
    components, share = [], 1 / len(strata.members)
    is_exact = strata.system is not None and context.need("equations").exact
    for number, dimension in enumerate(strata.members):
        with stage(number * share, (number + 1) * share):
            owner, part = context, strata
            # Inexact equations of the whole hold on its larger parts only roughly, and would cut
            # out a false curve through the smaller ones. So each gets equations of its own.
            if len(strata.members) > 1 and not is_exact:
                cloud = context.sample.cloud.subset(strata.rows[strata.members[dimension]], "part")
                owner = context.of_part(cloud)
                with uncounted():
                    part = stratify(owner, seed)
                if list(part.members) != [dimension]:
                    part = replace(part, system=None)
            found = _components(owner, part, dimension, seconds * share, seed)
        if isinstance(found, str):
            return degree_fields("unknown", found, [])
        for each in sorted(found, key=lambda component: -component.share):
            row = {"dimension": dimension, "degree": each.degree, "certain": each.certain}
            components.append(row | {"points": round(each.share * strata.sizes[dimension])})
    if all(row["certain"] for row in components):
        return degree_fields("certain", "Every component passed the trace test.", components)
    return degree_fields("at least", _UNFINISHED, components)


def _components(
    context: Context, strata: Strata, dimension: int, seconds: float, seed: int
) -> list[Component] | str:
    """Those of one dimension, or the reason why they cannot be found."""
    system, equations = strata.system, context.need("equations")
    if system is None and equations.points_needed:
        return f"Finding its equations needs at least {equations.points_needed:,} points."
    if system is None or dimension not in strata.sheets:
        return "No equations were found that cut out the shape."
    if not equations.equations:
        return "The sample fills its space, so it has no equations."
    if not len(system):
        return [Component(degree=1, certain=True, share=1.0)]
    places = strata.sheets[dimension].places
    starts = farthest_points(strata.space.holding(places), _STARTS, seed)[0]
    random = np.random.default_rng(seed)
    tracker = Tracker(system)
    found = find_components(tracker, places, starts, dimension, system.noise, seconds, random)
    return found or _INEXACT

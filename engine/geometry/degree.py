"""The degree and the components of a variety, as the fields of a result."""

import numpy as np

from ..algebra.hilbert import hilbert_degree
from ..analysis import Context
from ..results import Field, Number, PerPoint, Polynomials, Table, Text
from ..space.subsample import some_rows
from ..work import uncounted
from .components import Component, component_of_rows
from .model import Model

_UNFINISHED = (
    "The equations have this many points in a general slice, and the trace test had not passed "
    "in the time allowed. A larger degree_time may find more."
)
_ESTIMATED = (
    "The equations are too inexact to share their complex zeros, so this is the degree of their "
    "whole zero set, by its Hilbert function. It is not split into components."
)
# Equations have one dimension if their Jacobian has one rank at this share of these many points.
_SAME_RANK, _RANK_POINTS = 0.9, 200


def degree_fields(context: Context, model: Model, found: list[Component] | str) -> dict[str, Field]:
    """`found` is the components, or the reason why there are none."""
    estimate = _estimate(context, model) if isinstance(found, str) else None
    if estimate:
        status, reason, found = "estimated", _ESTIMATED, []
    elif isinstance(found, str):
        status, reason, found = "unknown", found, []
    elif all(each.certain for each in found):
        status, reason = "certain", "Every component passed the trace test."
    else:
        status, reason = "at least", _UNFINISHED
    labels = component_of_rows(context, found) if found else np.full(context.space.size, np.nan)
    rows = []
    for label, each in enumerate(found):
        if each.model is None:
            context.note(f"Component {label} has too few points to give equations of its own.")
        polynomials = each.model.polynomials if each.model else model.polynomials | {"terms": []}
        rows.append(
            {
                "dimension": each.dimension,
                "degree": each.degree,
                "certain": each.certain,
                "points": int(np.count_nonzero(labels == label)),
                "polynomials": Polynomials(polynomials),
            }
        )
    names = tuple(map(str, range(len(found))))
    return {
        "degree": Number(sum(each.degree for each in found) or estimate, "Degree"),
        "degree_status": Text(status, "Degree is"),
        "degree_reason": Text(reason, "Because"),
        "components": Table(rows, "Components"),
        "component": PerPoint(labels, "Component", whole=True, names=names, missing="not found"),
    }


def _estimate(context: Context, model: Model) -> int | None:
    """The degree of inexact equations that cut out a shape of one dimension."""
    system, points = model.system, context.coordinate_space.coordinates
    if model.exact or not (model.complete and model.stand_out):
        return None
    local = system.to_local(points[some_rows(len(points), _RANK_POINTS)])
    if np.bincount(system.local_ranks(local)).max() < _SAME_RANK * len(local):
        return None
    with uncounted():
        return hilbert_degree(system, system.dimension_at(local), np.random.default_rng(0))

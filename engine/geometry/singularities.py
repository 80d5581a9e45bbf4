"""Singular points and boundary points."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..algebra.standing import APPROXIMATE
from ..algebra.variables import Variables
from ..analysis import Analysis, Context, always
from ..dimension.answers import is_fractal
from ..parameters import declare_seed
from ..results import Field, Number, PerPoint, Result, Table, Text
from ..space.spaces import CoordinateSpace
from ..space.subsample import some_rows
from ..work import stage, uncounted
from .arrays import distances_to
from .by_neighbourhoods import (
    Reading,
    Support,
    read_neighbourhoods,
    support_beside_equations,
    support_of,
)
from .inliers import distinct_inliers, signal_axes
from .limits import MEASURED_POINTS
from .loci import Locus, Marks, grouped, merged
from .model import Model, declare_equation_settings, declare_equations, equation_fields, model_of
from .patches import patch_size
from .prospects import obstacle
from .strata import Strata, jacobian_decides, shared_strata
from .wording import FAIR, STRONG, WEAK, coordinates, counted

TYPES = ("regular", "boundary", "singular")
REGULAR, BOUNDARY, SINGULAR = range(3)
_CANNOT_TELL = "cannot tell from this sample"
_DISPUTED = "The equations and the neighbourhoods disagree. About half the noise would help."
_EMPTY = (
    "The equations are singular where the sample looks smooth. Those of a higher degree would tell "
    "whether that is only a part of their zero set without points."
)
_UNCHECKED = (
    "It rests on equations that only fit to within the noise. About half the noise would help."
)
# A point takes a mark's type within this share of the radius of the patch that found it.
_TYPED_WITHIN = 0.5


@dataclass(frozen=True)
class Parameters:
    equations: str | None = declare_equations()
    equation_settings: dict[str, Any] | None = declare_equation_settings()
    seed: int = declare_seed()


def singularities(context: Context, parameters: Parameters) -> Result:
    """Crossings, corners and cone points, told apart from boundaries and from tight bends.

    About each point, a neighbourhood just large enough to stand clear of the noise is fitted with
    a quadratic graph over its tangent space. Where that fails, it is fitted with an implicit
    quadric (Taubin 1991). If a singular quadric, that is a cone or a pair of sheets, fits as well
    as any, its vertex is a place on the singular locus. A point is on the boundary if its
    neighbours leave half of its tangent space empty.

    `score` is 1 / (1 + δ/r), for the distance δ to the locus and the radius r of the
    neighbourhoods that found it. Where the graph fails and no cone fits, it is up to 0.4.
    `boundary` is the same nearness to the boundary.
    """
    given = context.coordinate_space
    with stage(0, 0.2):
        local = context.need("local")
    with stage(0.2, 0.5):
        model = model_of(context, parameters.equations, parameters.equation_settings)
    has_equations, reason = model.complete and model.is_curved, obstacle(local)
    if not has_equations and reason and not is_fractal(context.need("dimension")):
        return _untold(context, reason)
    rows = distinct_inliers(given, local, parameters.seed)
    axes = signal_axes(given, local, rows)
    space = axes.of(given)
    examined = space.subset(rows)
    with stage(0.5, 0.6, "Following the Jacobian"), uncounted():
        strata = shared_strata(context, model, parameters.seed) if has_equations else None
        is_open = not (strata and jacobian_decides(model, strata))
    with stage(0.6, 0.9, "Fitting neighbourhoods"):
        reading = read_neighbourhoods(examined, local, rows, parameters.seed, pool=is_open)
    marks, edge, roughness, _ = reading.defects
    with uncounted():
        support = _support_of_jacobian(model, strata, examined, reading) if strata else None
    is_exact = support is not None
    if strata and is_exact:
        exact = [
            Locus(d, Marks(model.system.to_data(places), radii * model.system.scale))
            for d, (places, radii) in strata.drops.loci
        ]
        points = [locus.point(given) for locus in exact]
        loci = [Locus(d, Marks(space.place(axes.onto(places)), r)) for d, (places, r) in exact]
        roughness = np.zeros(0)
    else:
        highest = max(int(np.quantile(local.dimension[rows], 0.9)) - 1, 0)
        loci = grouped(space, marks, highest)
        points = [axes.back(locus.point(space)) for locus in loci]
    marks = merged(space, (locus.marks for locus in loci))
    if not reading.can_tell:
        # Where patches show no manifold, a bend looks like an end.
        edge = merged(space, [])
    elif loci:
        # A cusp looks like an end.
        is_clear = distances_to(space, edge.places, marks.places) > 1.5 * edge.radii
        edge = Marks(edge.places[is_clear], edge.radii[is_clear])
    with stage(0.9, 1, "Scoring"):
        # The marks of neighbourhoods scatter, so a few are averaged.
        score, at_mark = _nearness(space, marks, 1 if is_exact else 3)
        boundary, at_edge = _nearness(space, edge, 1)
        if roughness.any():
            near = examined.nearest_to(space.coordinates, 4).indices
            score = np.maximum(score, 0.8 * roughness[near].mean(axis=1).clip(max=0.5))
    at_mark[np.isnan(local.dimension)] = at_edge[np.isnan(local.dimension)] = -1
    # However sparse the sample is there, the point nearest to the locus stands for it.
    nearest = rows[examined.nearest_to(marks.places).indices[:, 0]]
    at_mark[nearest] = np.arange(len(nearest))
    kind = np.select([at_mark >= 0, at_edge >= 0], [SINGULAR, BOUNDARY], REGULAR)
    counts = np.bincount(kind, minlength=3).tolist()
    decided = is_exact or reading.can_tell
    summary = _summary(loci, counts[BOUNDARY] > 0, decided)
    if not is_exact and is_fractal(context.need("dimension")):
        summary, decided, loci, points = "a fractal, which is smooth nowhere", False, [], []
        context.note("On a fractal the scores only show where it is roughest at the finest scale.")
        support = Support(WEAK)
    elif not (decided or loci):
        support = Support(WEAK, _shortfall(int(np.median(local.dimension[rows])), len(rows)))
    elif strata and strata.drops.loci and not is_exact:
        support = (
            Support(WEAK, _DISPUTED) if model.standing == APPROXIMATE else Support(FAIR, _EMPTY)
        )
    elif support is None:
        support = support_of(examined, local, rows, reading)
    return context.result(
        summary,
        **_row_fields(score, boundary, kind),
        loci=Table(_loci_table(context, loci, points, at_mark, nearest), "Singular loci"),
        singular_points=Number(counts[SINGULAR] or (0 if decided else None), "Rows at a locus"),
        boundary_points=Number(
            counts[BOUNDARY] or (0 if reading.can_tell and decided else None), "Rows at a boundary"
        ),
        **_support_fields(context, support),
        **equation_fields(model if is_exact else None),
    )


def _untold(context: Context, reason: str) -> Result:
    nothing = np.zeros(context.space.size)
    return context.result(
        _CANNOT_TELL,
        **_row_fields(nothing, nothing, nothing),
        loci=Table([], "Singular loci"),
        singular_points=Number(None, "Rows at a locus"),
        boundary_points=Number(None, "Rows at a boundary"),
        **_support_fields(context, Support(WEAK, reason)),
        **equation_fields(None),
    )


def _row_fields(score: np.ndarray, boundary: np.ndarray, kind: np.ndarray) -> dict[str, Field]:
    return {
        "score": PerPoint(score, "Singularity score"),
        "boundary": PerPoint(boundary, "Boundary score"),
        "type": PerPoint(kind.astype(float), "Type", whole=True, names=TYPES),
    }


def _support_fields(context: Context, support: Support) -> dict[str, Field]:
    if support.doubt:
        context.note(support.doubt)
    return {
        "support": Text(support.level, "Support"),
        "doubt": Text(support.doubt or None, "What would help", listed=False),
    }


def _support_of_jacobian(
    model: Model, strata: Strata, space: CoordinateSpace, reading: Reading
) -> Support | None:
    """For the loci of the equations, or for their having none. None if neighbourhoods decide."""
    if jacobian_decides(model, strata):
        return Support(STRONG)
    has_loci, has_marks = bool(strata.drops.loci), len(reading.defects.locus.radii) > 0
    if has_loci and has_marks:
        return support_beside_equations(space, reading, strata.dimension)
    if has_marks or not strata.has_jacobian:
        return None
    # Several equations can become dependent where the shape is smooth. One has no such fault.
    is_hypersurface = strata.dimension == strata.space.ambient - 1
    if is_hypersurface if has_loci else reading.is_faint or not reading.can_tell:
        return Support(WEAK if has_loci else FAIR, _UNCHECKED)
    return None


def _loci_table(
    context: Context,
    loci: list[Locus],
    points: list[np.ndarray],
    at_mark: np.ndarray,
    nearest: np.ndarray,
) -> list[dict[str, Any]]:
    """`at_mark` has each row's mark, or -1, and `nearest` each mark's row."""
    variables, table, start = Variables.of(context.sample), [], 0
    some = context.coordinate_space.coordinates[some_rows(len(at_mark), MEASURED_POINTS)]
    size = float((np.ptp(some, axis=0) * variables.divisors).max()) or 1.0
    if loci and variables.are_prepared:
        context.note("The points of the loci are in the prepared coordinates.")
    for locus, point in zip(loci, points, strict=True):
        end = start + len(locus.marks.radii)
        rows = np.union1d(np.flatnonzero((at_mark >= start) & (at_mark < end)), nearest[start:end])
        point = context.coordinate_space.place(point[None])[0] * variables.divisors
        place = coordinates(point, size)
        table.append({"dimension": locus.dimension, "point": point, "place": place, "rows": rows})
        start = end
    return sorted(table, key=lambda row: (-row["dimension"], -len(row["rows"])))


def _nearness(space: CoordinateSpace, marks: Marks, count: int) -> list[np.ndarray]:
    """A score that falls with the distance to the nearest `count` marks, and each row's mark.

    That is -1 for a row at none.
    """
    if not len(marks.radii):
        return [np.zeros(space.size), np.full(space.size, -1)]
    indices, distances = space.holding(marks.places).nearest_to(space.coordinates, count)
    scale = np.median(marks.radii)
    is_at = distances[:, 0] <= _TYPED_WITHIN * np.minimum(marks.radii, scale)[indices[:, 0]]
    return [1 / (1 + distances.mean(axis=1) / scale), np.where(is_at, indices[:, 0], -1)]


def _summary(loci: list[Locus], has_boundary: bool, decided: bool) -> str:
    if loci:
        text = counted(locus.dimension for locus in loci)
        return f"{text}, and a boundary" if has_boundary else text
    if not decided:
        return _CANNOT_TELL
    return "smooth, with a boundary" if has_boundary else "smooth"


def _shortfall(dimension: int, points: int) -> str:
    if points < (needed := 2 * patch_size(dimension)):
        return (
            f"Finding singular points in dimension {dimension} needs at least {needed} distinct "
            f"points, and there are {points}."
        )
    return (
        "At no scale do most neighbourhoods look like a smooth shape, so singular points cannot "
        f"stand out. About {2**dimension} times the points or half the noise would help."
    )


ANALYSIS = Analysis(
    "Singular points", Parameters, singularities, needs_coordinates=True, prepares=always
)

"""Singular points and boundary points."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..analysis import Analysis, Context, always
from ..dimension.answers import LOW_CONFIDENCE, is_fractal
from ..parameters import declare_seed
from ..results import Number, PerPoint, Result
from ..space.spaces import CoordinateSpace
from ..work import stage
from .arrays import distances_to
from .defects import Defects, Marks, find_defects, merged, patch_size
from .inliers import distinct_inliers, without_noise_axes

TYPES = ("regular", "boundary", "singular")
REGULAR, BOUNDARY, SINGULAR = range(3)
MAX_DIMENSION = 8
_MOST_POINTS = 20_000
# Arithmetic allowed in each dimension, which limits the points examined in high ones.
_WORK = 100_000_000
# A point takes a mark's type within this share of the radius of the patch that found it.
_TYPED_WITHIN = 0.5


@dataclass(frozen=True)
class Parameters:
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
    with stage(0, 0.3):
        local = context.need("local")
    rows = distinct_inliers(context.coordinate_space, local, _MOST_POINTS, parameters.seed)
    space = without_noise_axes(context.coordinate_space, local, rows)
    examined = space.subset(rows)
    with stage(0.3, 0.9, "Fitting neighbourhoods"):
        locus, edge, roughness, judged = _all_defects(examined, local, rows)
    with stage(0.9, 1, "Scoring"):
        score, is_singular = _nearness(space, locus, 3)
        boundary, is_boundary = _nearness(space, edge, 1)
        # However sparse the sample is there, the point nearest to the locus stands for it.
        is_singular[rows[examined.nearest_to(locus.places).indices]] = True
        if roughness.any():
            near = examined.nearest_to(space.coordinates, 4).indices
            score = np.maximum(score, 0.8 * roughness[near].mean(axis=1).clip(max=0.5))
    kind = np.select([is_singular, is_boundary], [SINGULAR, BOUNDARY], REGULAR)
    kind[np.isnan(local.dimension)] = REGULAR
    counts = np.bincount(kind, minlength=3).tolist()
    decided = judged > 0.5
    summary = _summary(counts, decided)
    if is_fractal(context.need("dimension")):
        summary, decided = "a fractal, which is smooth nowhere", False
        context.note("On a fractal the scores only show where it is roughest at the finest scale.")
    elif not decided:
        context.note(_shortfall(int(np.median(local.dimension[rows])), len(rows)))
    return context.result(
        summary,
        score=PerPoint(score, "Singularity score"),
        boundary=PerPoint(boundary, "Boundary score"),
        type=PerPoint(kind.astype(float), "Type", whole=True, names=TYPES),
        singular_points=Number(counts[SINGULAR] or (0 if decided else None), "Singular points"),
        boundary_points=Number(counts[BOUNDARY] or (0 if decided else None), "Boundary points"),
    )


def _all_defects(space: CoordinateSpace, local: Result, rows: np.ndarray) -> Defects:
    """The defects in every dimension of `space`, which holds these `rows` of the sample."""
    dimension, scale = local.dimension[rows].astype(int), local.scale[rows]
    piece = local.piece[rows].astype(int)
    points, loci, boundaries, roughness = space.coordinates, [], [], np.zeros(space.size)
    examined, judged = np.zeros((2, space.size), bool)
    # What fills its space fits a graph whatever it is, so only the estimate vouches for it.
    credible = (dimension < space.ambient) | (local.confidence[rows] >= LOW_CONFIDENCE)
    present = [d for d in range(1, MAX_DIMENSION + 1) if (dimension == d).sum() >= patch_size(d)]
    for number, d in enumerate(present):
        size = patch_size(d)
        count = min(space.size, max(8 * size, _WORK // (size * (size + space.ambient))))
        # A crossing can pass for a higher dimension, so such points next to these come along.
        chosen, higher = dimension == d, dimension > d
        own = chosen & ~examined
        chosen[higher] = distances_to(space, points[higher], points[chosen]) < scale[higher]
        if count < 2 * size or not own[:count].any():
            continue
        with stage(number / len(present), (number + 1) / len(present)):
            found = find_defects(space.subset(np.arange(count)), chosen[:count], own, d, piece)
        loci.append(found.locus)
        boundaries.append(found.boundary)
        roughness[:count] += found.roughness
        examined |= chosen
        judged |= chosen & credible & (found.resolved >= 0.4)
    parts = [dimension == d for d in present if (dimension == d).mean() >= 0.1]
    for lower, higher in combinations(parts, 2):
        loci.append(_contacts(space, lower, higher, roughness > 0.05, merged(space, loci)))
    return Defects(merged(space, loci), merged(space, boundaries), roughness, judged.mean())


def _contacts(
    space: CoordinateSpace, lower: np.ndarray, higher: np.ndarray, rough: np.ndarray, known: Marks
) -> Marks:
    """Where a part touches one of higher dimension along a tangent, which makes no cone."""
    spacing = np.median(space.subset(np.flatnonzero(higher)).nearest(1).distances)
    points, radius = space.coordinates, 4 * spacing
    places = points[lower]
    places = places[distances_to(space, places, points[higher]) < spacing]
    places = places[distances_to(space, places, points[rough]) < radius]
    if len(known.radii):
        places = places[distances_to(space, places, known.places) > 3 * np.median(known.radii)]
    return Marks(places, np.full(len(places), radius))


def _nearness(space: CoordinateSpace, marks: Marks, count: int) -> list[np.ndarray]:
    """A score that falls with the distance to the nearest `count` marks, and the rows at them."""
    if not len(marks.radii):
        return [np.zeros(space.size), np.zeros(space.size, bool)]
    indices, distances = space.holding(marks.places).nearest_to(space.coordinates, count)
    scale = np.median(marks.radii)
    is_at = distances[:, 0] <= _TYPED_WITHIN * np.minimum(marks.radii, scale)[indices[:, 0]]
    return [1 / (1 + distances.mean(axis=1) / scale), is_at]


def _summary(counts: list[int], decided: bool) -> str:
    if singular := counts[SINGULAR]:
        share = f"{100 * singular / sum(counts):.2g} %"
        text = f"{singular:,} singular {'points' if singular > 1 else 'point'} ({share})"
        return f"{text}, and a boundary" if counts[BOUNDARY] else text
    if not decided:
        return "cannot tell from this sample"
    return "smooth, with a boundary" if counts[BOUNDARY] else "smooth"


def _shortfall(dimension: int, points: int) -> str:
    if dimension > MAX_DIMENSION:
        return f"Singular points are sought up to dimension {MAX_DIMENSION}; this has {dimension}."
    if points < (needed := 2 * patch_size(dimension)):
        return (
            f"Finding singular points in dimension {dimension} needs at least {needed} distinct "
            f"points, and there are {points}."
        )
    return (
        "At no scale do most neighbourhoods look like a smooth shape, so singular points cannot "
        "stand out. More points or less noise would help."
    )


ANALYSIS = Analysis(
    "Singular points", Parameters, singularities, needs_coordinates=True, prepares=always
)

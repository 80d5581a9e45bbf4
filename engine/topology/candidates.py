"""The ways of looking at a sample that its noise, its clutter or its sparseness call for."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..analysis import Context
from ..space.spaces import CoordinateSpace, Euclidean, Space
from ..space.subsample import some_rows
from ..work import uncounted
from . import tour
from .alpha import in_affine_hull
from .background import background_of
from .ellipsoids import MOST_FLAT, fitted_ellipsoids
from .measured import COARSE
from .significance import BLIND_DIMENSION, HIGH_DIMENSION, NEIGHBOURS
from .starting_points import Start, growth_at_some, local_of
from .treatment import MOST_AXES, Candidate, Treatment, averaged, axes_above_noise, smoothed

_PROBES = 500
# Distances saturate, and a tour is looked for, from this many coordinates on.
_MANY_COORDINATES = 20
# Noise matters once it is this share of the spacing, and hides the shape from this share on.
_NOISY, _SWAMPED = 0.25, 1.5
# Neighbours are looked for among at most this many rows.
_SMOOTHED_ROWS = 6000
# A mean takes this share of the rows, within these limits. Larger ones close the holes.
_AVERAGED_SHARE, _FEWEST_AVERAGED, _MOST_AVERAGED = 1 / 50, 12, 40
# A plane is fitted to this many neighbours, if that is under a sixth of the points, and this share
# of them lie on a surface.
_FLATTENED, _ON_A_SURFACE = 30, 0.8
# Patches must be this thin for their tangent spaces to be of use. Random points give about 0.6.
_THIN = 0.45


def candidates(context: Context, start: Start) -> list[Candidate]:
    """The least treated first.

    Where noise sets a surface's spacing, the averaged points lead, which may spare the others.
    """
    every = list(_candidates(context, start))
    if every[0].usual_dimension == 2 and growth_at_some(every[0].space) >= HIGH_DIMENSION:
        every.sort(key=lambda each: each.budget != COARSE)
    return every


def _candidates(context: Context, start: Start) -> Iterator[Candidate]:
    plain, space = start.plain, start.plain.space
    axes, noise = (0, 0.0) if plain.treatment.axes else axes_above_noise(space)
    base = _on_axes(context, plain, axes)
    if not axes or noise < _SWAMPED * _spacing(base.space):
        yield plain
    if axes:
        yield base
    is_wide = space.ambient >= _MANY_COORDINATES or context.sample.origin.noise
    if is_wide and tour.FEWEST_POINTS <= space.size <= context.space.size <= tour.MOST_POINTS:
        yield from _toured(context.space, plain)
    yield from _stretched(base)
    if not isinstance(space, Euclidean) or space.ambient == 1:
        return
    if not axes and space.ambient > 2 * MOST_AXES:
        base = _on_axes(context, plain, min(MOST_AXES, space.size - 1), same_dimension=True)
    flat = base.usual_dimension
    deviation, normals = start.survey.noise if start.survey else 0, base.space.ambient - flat
    known_noise = context.sample.origin.noise
    if deviation and normals > 0 and flat <= MOST_FLAT:
        is_noisy = deviation * np.sqrt(normals) > _NOISY * _spacing(base.space)
    else:
        # The local noise is 0 where no direction is thin, and there any of them may be noise.
        is_noisy = bool(deviation or normals <= 0 or flat >= BLIND_DIMENSION or known_noise)
    if is_noisy:
        yield from _smoothed(base)
    if (background := background_of(base.space, base.dimension, start.suspects)).any():
        kept = np.flatnonzero(~background)
        treatment = replace(base.treatment, background=int(background.sum()))
        cleared = Candidate(
            treatment, base.space.subset(kept), base.rows[kept], base.dimension[kept]
        )
        yield cleared
        yield from _smoothed(cleared)


def _spacing(space: Space) -> float:
    with uncounted():
        near = space.nearest(NEIGHBOURS, some_rows(space.size, _PROBES))
    return float(np.median(near.distances[:, -1]))


def _on_axes(
    context: Context, plain: Candidate, axes: int, same_dimension: bool = False
) -> Candidate:
    if not axes:
        return plain
    treatment = replace(plain.treatment, axes=axes)
    space, dimension = treatment.apply(context.space, plain.rows), plain.dimension
    if not same_dimension and np.nanmedian(dimension) > axes:
        # The local dimension saw only the noise.
        with uncounted():
            dimension = local_of(context, space).dimension
    return Candidate(treatment, space, plain.rows, np.minimum(dimension, axes))


def _toured(whole: Space, plain: Candidate) -> Iterator[Candidate]:
    with uncounted():
        order = tour.even_tour(plain.space.distances())
    if order is not None:
        treatment = Treatment(tour=plain.rows[order])
        space = treatment.apply(whole, plain.rows)
        yield Candidate(treatment, space, plain.rows, np.ones(space.size))


def _stretched(base: Candidate) -> Iterator[Candidate]:
    """Lengthening the edges across a narrow handle or between close strands keeps it open."""
    space, probes = base.space, some_rows(base.space.size, _PROBES)
    if not isinstance(space, CoordinateSpace) or space.size < 4 * NEIGHBOURS:
        return
    span = in_affine_hull(space.coordinates[probes]).shape[1] - space.homogeneous
    if np.mean(base.dimension < min(MOST_FLAT + 1, span)) < 0.5:
        return
    if np.median(fitted_ellipsoids(space, probes, base.dimension[probes]).weight) < _THIN**2:
        yield base._replace(treatment=replace(base.treatment, stretched=True))


def _smoothed(base: Candidate) -> Iterator[Candidate]:
    """Flattening keeps a surface's narrow handles; averaging needs no dimension to be known."""
    some = some_rows(base.space.size, _SMOOTHED_ROWS)
    among, rows, dimension = base.space.subset(some), base.rows[some], base.dimension[some]
    if not isinstance(among, Euclidean) or among.size < 10 * _FEWEST_AVERAGED:
        return
    is_surface = among.ambient > 2 and np.mean(dimension == 2) > _ON_A_SURFACE
    if is_surface and among.size >= 6 * _FLATTENED:
        treatment = replace(base.treatment, neighbours=_FLATTENED, flat=2, among=rows)
        yield Candidate(treatment, smoothed(among, _FLATTENED, 2), rows, dimension)
    count = int(np.clip(_AVERAGED_SHARE * among.size, _FEWEST_AVERAGED, _MOST_AVERAGED))
    treatment = replace(base.treatment, neighbours=count, among=rows)
    moved, blur = averaged(among, count)
    yield Candidate(treatment, moved, rows, dimension, COARSE, blur)

"""Which rows to fit, and how far up the degrees to go."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from ...dimension.answers import LOW_CONFIDENCE
from ...errors import InputError
from ...results import Result
from ...space.lattice import last_digit
from ...space.monomials import Monomial, Monomials
from ...space.repeats import distinct, unequal_rows
from ...space.spaces import CoordinateSpace
from ...work import stage, uncounted
from ..system import PolynomialSystem
from .completion import CHEAP_MONOMIALS
from .growing import with_monomials, with_next_degree
from .ideal import Ideal, Piece, points_to_tell
from .readable import readable
from .robust import BELOW_THE_NOISE, FLOAT_ERRORS, FLOAT_NOISE, Observations

# Past the first, approximations of most shapes are down at rounding error. The second bounds work.
_HIGHEST_AUTOMATIC_DEGREE, _HIGHEST_FINER_DEGREE = 10, 6
# Degrees that are tried past exact equations, and on a sample that seems to be a solid.
_SPARE_DEGREES, _DEGREES_OF_A_SOLID = 2, 4
# Five rows for each monomial at the limit, and enough from a small piece to fix a quartic on it.
_FITTED_ROWS, _ROWS_OF_A_PIECE = 5000, 300
# Bounds on work, and on the clumps that are taken for separate shapes.
_MOST_PIECES, _FEWEST_CLUMPS = 20, 20
# A piece with fewer points, or a smaller share of them, is a misread patch.
_SMALLEST_PIECE, _SMALLEST_SHARE = 30, 0.002
# The radius counts distances past this quantile as no larger, so that outliers do not set it.
_RADIUS_QUANTILE = 0.85
# A point this many radii away is an outlier, and its monomials could overflow.
_FARTHEST = 1e6
# The error of floating point in local coordinates, when the sample is near the origin.
_RESOLUTION = 4e-15
# The limit on monomials where nothing suggests that there are finer equations.
_FINER_MONOMIALS = 130
# The limit where the search is all but hopeless. It lets a surface have degree 8.
_QUICK_MONOMIALS = 165
# Until they reach the noise, approximations improve by a factor of 2 or more with each degree.
_STALLED = 0.6
# An equation this many times as precise as another may show that its noise is detail. It does if it
# moves the zero set by this share of that noise.
_FINER, _MOVED = 4, 0.2
#: Fractions that an approximation would have less often than this confirm an equation.
SIMPLE_CHANCE = 1e-4


def zero_ideal(
    space: CoordinateSpace,
    divisors: np.ndarray,
    local: Result,
    limit: int,
    seed: int,
    tolerance: float | None,
) -> tuple[Ideal, np.ndarray]:
    """The ideal with no equations yet, and the points that it observes, in the space's units.

    Times the `divisors`, the coordinates are in the user's units, where fractions may be simple.
    """
    labels = np.nan_to_num(local.piece).astype(int)
    sizes = np.bincount(labels)
    # The label 0 is the outliers'.
    sizes[0] = 0
    largest = [label for label in np.argsort(-sizes, kind="stable")[:_MOST_PIECES] if sizes[label]]
    rows = _choose_rows(space, labels, largest, max(_FITTED_ROWS, 2 * limit), seed)

    points, width = space.coordinates[rows], space.coordinates.shape[1]
    centre = np.zeros(width) if space.homogeneous else np.median(points, axis=0)
    norms = np.hypot.reduce(points - centre, axis=1)
    capped = np.minimum(norms, np.quantile(norms[norms > 0], _RADIUS_QUANTILE, method="lower"))
    scale = float(np.hypot.reduce(capped) / np.sqrt(len(capped)))
    near = norms <= _FARTHEST * scale
    rows, points = rows[near], points[near]
    observed = Observations(
        points=(points - centre) / scale,
        norms=norms[near] / scale,
        trusted=labels[rows] > 0,
        homogeneous=space.homogeneous,
        resolution=_RESOLUTION + 1e-16 * float(np.abs(centre).max()) / scale,
        last_digit=last_digit(points) / scale,
    )
    pieces: list[Piece] = []
    for label in largest:
        members = labels[rows] == label
        is_notable = sizes[label] >= max(_SMALLEST_PIECE, _SMALLEST_SHARE * space.size)
        if members.any() and (is_notable or not pieces):
            pieces.append(_piece(local, rows, members, sizes[label]))
    pieces = pieces or [Piece(np.ones(len(rows), bool), space.size, space.ambient, np.nan, False)]
    system = PolynomialSystem.empty(centre, np.eye(width), scale, space.homogeneous)
    is_simple = partial(_is_simple, points, divisors)
    return Ideal(system, observed, pieces, tolerance, is_simple=is_simple), points


def _choose_rows(
    space: CoordinateSpace, labels: np.ndarray, pieces: list[int], wanted: int, seed: int
) -> np.ndarray:
    """About `wanted` distinct rows in random order, with enough from each of the `pieces`."""
    order = np.random.default_rng(seed).permutation(space.size)
    chosen = np.arange(space.size) < wanted
    for label in pieces:
        chosen[np.flatnonzero(labels[order] == label)[:_ROWS_OF_A_PIECE]] = True
    rows = _without_repeats(space, order[chosen])
    if len(rows) < chosen.sum() / 2 and not chosen.all():
        rows = _without_repeats(space, order[np.isin(order, unequal_rows(space))][:wanted])
    return np.random.default_rng(seed).permutation(rows)


def _without_repeats(space: CoordinateSpace, rows: np.ndarray) -> np.ndarray:
    """A held-out repeat of a fitted point would confirm any fit."""
    rows = rows[unequal_rows(space.subset(rows))]
    apart = np.sort(rows)[distinct(space.subset(np.sort(rows))).rows]
    # A few tight clumps are small shapes far apart.
    return apart if len(apart) > _FEWEST_CLUMPS else rows


def _piece(local: Result, rows: np.ndarray, members: np.ndarray, size: int) -> Piece:
    rows = rows[members]
    dimension = round(np.median(local.dimension[rows]))
    sure = np.median(local.confidence[rows]) >= LOW_CONFIDENCE and size >= points_to_tell(dimension)
    return Piece(members, size, dimension, np.median(local.noise[rows]), bool(sure))


def _is_simple(points: np.ndarray, divisors: np.ndarray, ideal: Ideal) -> bool:
    found = readable(ideal, points, divisors, "row-echelon")[0][-len(ideal.last) :]
    return all(each.chance < SIMPLE_CHANCE for each in found)


def in_own_monomials(zero: Ideal, own: list[Monomial]) -> Ideal:
    """The equations in exactly these monomials."""
    system, observed = zero.system, zero.observed
    monomials = Monomials(system.variables, own)
    if len(monomials) > len(own):
        # Moving the origin would bring in the missing divisors, so move it back.
        stretch = max(float(np.abs(system.centre).max()) / system.scale, 1)
        points = (observed.points * system.scale + system.centre) / (system.scale * stretch)
        system = replace(system, centre=np.zeros(system.variables), scale=system.scale * stretch)
        step = observed.last_digit / stretch
        observed = replace(observed, points=points, resolution=_RESOLUTION, last_digit=step)
    ideal = Ideal(system, observed, zero.pieces, zero.tolerance)
    return with_monomials(ideal, monomials, np.sort([monomials.index[each] for each in own]))


def by_degree(zero: Ideal, degree: int | None, limit: int) -> Ideal:
    """The equations up to `degree`, or else until the zero set has the sample's dimension."""
    with stage(0, 0.9):
        ideal = _raise_degree(zero, degree, limit)
    highest = min(degree or _HIGHEST_FINER_DEGREE, _HIGHEST_FINER_DEGREE)
    with stage(0.9, 1), uncounted():
        return _finest(zero, ideal, highest, min(limit, _FINER_MONOMIALS))


def _raise_degree(ideal: Ideal, degree: int | None, limit: int) -> Ideal:
    for now in range(1, (degree or _HIGHEST_AUTOMATIC_DEGREE) + 1):
        # Any degree may be the last, so each takes a quarter of the progress that is left.
        with stage(1 - 0.75**now, 1 - 0.75 ** (now + 1), f"Degree {now}"), uncounted():
            ideal = with_next_degree(ideal)
        if ideal.last.points_needed:
            break
        if degree is None:
            # Once an approximation is down at rounding error, no equation can be told from it.
            budget = min(limit, _worth_trying(ideal, limit))
            if ideal.last.best_rejected < FLOAT_NOISE or ideal.monomials_of(now + 1) > budget:
                break
        elif now < degree and (needed := ideal.monomials_of(degree)) > limit:
            raise InputError(
                f"Degree {degree} has {needed:,} monomials here, and the limit is {limit:,}. "
                "Lower the degree, raise max_monomials, or give your own monomials."
            )
    return ideal


def _worth_trying(ideal: Ideal, limit: int) -> int:
    """The most monomials that the next degree may have."""
    # An equation would be no nearer than the noise, and so could not stand apart from this.
    if ideal.last.best_rejected < min(ideal.flat_noise, ideal.pieces[0].noise / ideal.system.scale):
        return 0
    if _is_down_at_the_noise(ideal):
        return _QUICK_MONOMIALS
    if any(piece.sure for piece in ideal.not_cut_out()):
        return limit
    if not ideal.is_dimension_sure:
        return CHEAP_MONOMIALS if ideal.system else limit
    # The local dimension can be too high, and on exact points a further equation would show it.
    if ideal.observed.vetted and len(ideal.by_degree) < ideal.top_degree + _SPARE_DEGREES:
        return CHEAP_MONOMIALS
    # A shape under heavy noise, or a curved one of many dimensions, can pass for a solid.
    return 0 if ideal.system or len(ideal.by_degree) >= _DEGREES_OF_A_SOLID else limit


def _is_down_at_the_noise(ideal: Ideal) -> bool:
    """Whether approximations fit as well as an equation could, and have ceased to improve."""
    main = ideal.pieces[0]
    misses = [each.best_rejected for each in ideal.by_degree[ideal.top_degree :]]
    noise = main.noise / ideal.system.scale
    return main.sure and any(
        max(_STALLED * before, noise / BELOW_THE_NOISE) < now < noise
        for before, now in pairwise(misses)
    )


def _finest(zero: Ideal, coarse: Ideal, highest: int, limit: int) -> Ideal:
    """`coarse`, unless far more precise equations show that its noise is a part of the shape.

    So it is with a thin ellipse, a thin tube, or two circles close together.
    """
    observed = replace(zero.observed, trusted=coarse.observed.trusted)
    noises = np.concatenate([each.fit.spectrum.distances[: len(each)] for each in coarse.by_degree])
    # Rounding puts a plane's points on a few parallel planes, exactly.
    noises = noises[
        noises > FLOAT_NOISE + 2 * FLOAT_ERRORS * observed.resolution + observed.last_digit / 2
    ]
    if coarse.tolerance is not None or not len(noises) or zero.system.variables > limit:
        return coarse
    points = zero.system.to_data(observed.points[observed.trusted][:300])
    least, most = noises.min(), noises.max()
    for noise in (least, most) if most > _FINER * least else (least,):
        fine = Ideal(zero.system, observed, zero.pieces, largest_noise=noise / _FINER)
        for degree in range(1, highest + 1):
            if fine.monomials_of(degree) > limit:
                break
            fine = with_next_degree(fine)
            if fine.last.points_needed or (fine.system and not fine.not_cut_out()):
                break
        # Precise equations that hold on the coarse zero set too contradict nothing.
        moved = fine.system.distances(coarse.system.project(points)) if fine.system else 0
        if np.median(moved) > _MOVED * noise * coarse.system.scale:
            return fine
    return coarse

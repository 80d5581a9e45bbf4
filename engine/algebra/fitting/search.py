"""Which rows to fit, and how far up the degrees to go."""

from dataclasses import dataclass, replace

import numpy as np

from ...dimension.answers import LOW_CONFIDENCE
from ...errors import InputError
from ...results import Result
from ...space.monomials import Monomials, Word
from ...space.repeats import distinct, unequal_rows
from ...space.spaces import CoordinateSpace
from ...work import stage
from ..system import PolynomialSystem
from .confirmation import FLOAT_NOISE
from .ladder import Ladder, Piece
from .readable import readable
from .robust import Rows

HIGHEST_AUTOMATIC_DEGREE = 10
_FITTED_ROWS = 5000
_ROWS_OF_A_PIECE = 300
_MOST_PIECES = 20
_FEWEST_CLUMPS = 20
_DIGIT_ROWS, _DIGIT_COLUMNS = 300, 30
# A point this many radii away is an outlier, and its monomials could overflow.
_FARTHEST = 1e6
# Limits on monomials where nothing suggests that there are more equations, or finer ones.
_DOUBTFUL_MONOMIALS = 460
_FINER_MONOMIALS = 130
_CHANCE = 1e-4


@dataclass(frozen=True)
class Selection:
    """The `points` to fit, with the foot of a ladder for them."""

    points: np.ndarray
    system: PolynomialSystem
    rows: Rows
    pieces: list[Piece]

    def simple(self, ladder: Ladder) -> bool:
        """Whether the last rung's coefficients are fractions, beyond all chance."""
        found = readable(ladder, self.points, "row-echelon")[0][
            -len(ladder.rungs[-1].polynomials) :
        ]
        return all(each.chance < _CHANCE for each in found)


def select(space: CoordinateSpace, local: Result, limit: int, seed: int) -> Selection:
    """Distinct rows at random, with enough from every piece of the local dimension."""
    order = np.random.default_rng(seed).permutation(space.size)
    labels = np.nan_to_num(local.piece).astype(int)
    sizes = np.bincount(labels)
    sizes[0] = 0
    largest = [p for p in np.argsort(-sizes, kind="stable")[:_MOST_PIECES] if sizes[p]]
    wanted = max(_FITTED_ROWS, 2 * limit)
    chosen = np.arange(space.size) < wanted
    for label in largest:
        chosen[np.nonzero(labels[order] == label)[0][:_ROWS_OF_A_PIECE]] = True
    rows = _distinct(space, order[chosen])
    if len(rows) < chosen.sum() / 2 and not chosen.all():
        rows = _distinct(space, order[np.isin(order, unequal_rows(space))][:wanted])
    rows = np.random.default_rng(seed).permutation(rows)

    points = space.coordinates[rows]
    centre = np.median(points, axis=0) * (not space.homogeneous)
    radii = np.hypot.reduce(points - centre, axis=1)
    usual = np.minimum(radii, np.quantile(radii[radii > 0], 0.85, method="lower"))
    scale = float(np.hypot.reduce(usual) / np.sqrt(len(usual)))
    near = radii <= _FARTHEST * scale
    rows, points, radii, size = rows[near], points[near], radii[near] / scale, points.shape[1]
    none = np.zeros((1, size), int), np.zeros((0, 1))
    system = PolynomialSystem(*none, centre, np.eye(size), scale, space.homogeneous)
    rounding = 4e-15 + 1e-16 * float(np.abs(centre).max()) / scale

    pieces: list[Piece] = []
    for label in largest:
        members = labels[rows] == label
        if members.any() and (not pieces or sizes[label] >= max(30, space.size / 500)):
            dimension = round(np.median(local.dimension[rows[members]]))
            sure = np.median(local.confidence[rows[members]]) >= LOW_CONFIDENCE
            sure &= np.log2(sizes[label] / 10) >= dimension
            noise = np.median(local.noise[rows[members]])
            pieces.append(Piece(members, sizes[label], dimension, noise, bool(sure)))
    pieces = pieces or [Piece(np.ones(len(rows), bool), space.size, space.ambient, np.nan, False)]
    local_points, step = (points - centre) / scale, _last_digit(points[:_DIGIT_ROWS]) / scale
    fitted = Rows(local_points, radii, labels[rows] > 0, space.homogeneous, rounding, step)
    return Selection(points, system, fitted, pieces)


def _last_digit(points: np.ndarray) -> float:
    """The step to which the finest column was rounded, in decimals or to single precision."""
    sizes = np.abs(points[:, np.ptp(points, axis=0) > 0][:, :_DIGIT_COLUMNS])
    sizes = np.clip(sizes, 1e-280, 1e280)
    decades, steps = 10 ** np.floor(np.log10(sizes)), np.zeros(sizes.shape)
    for digits in range(13, -1, -1):
        step = decades / 10**digits
        multiples = sizes / step
        steps = np.where(np.abs(multiples - multiples.round()) < 1e-15 * multiples, step, steps)
    if (np.ldexp(np.frexp(points)[0], 24) % 1 == 0).all():
        steps = np.maximum(steps, sizes / 2**23)
    # One value in ten ends in a zero, and looks coarser than it is.
    return float(np.quantile(steps, 0.7, axis=0, method="lower").min())


def _distinct(space: CoordinateSpace, rows: np.ndarray) -> np.ndarray:
    """`rows` without repeats or near repeats, which would confirm a fit to their twins."""
    rows = rows[unequal_rows(space.subset(rows))]
    if len(rows) <= _FEWEST_CLUMPS:
        return rows
    apart = np.sort(rows)[distinct(space.subset(np.sort(rows))).rows]
    # A few tight clumps are small shapes far apart.
    return apart if len(apart) > _FEWEST_CLUMPS else rows


def in_own_monomials(selection: Selection, words: list[Word], tolerance: float | None) -> Ladder:
    """The equations in exactly these monomials."""
    system, rows = selection.system, selection.rows
    monomials = Monomials(system.variables, words)
    if len(monomials) > len(words):
        # Moving the origin would bring in the missing divisors.
        reach = float(np.abs(system.centre).max()) / system.scale
        scale = system.scale * max(reach, 1)
        points = (rows.points * system.scale + system.centre) / scale
        system = replace(system, centre=np.zeros(system.variables), scale=scale)
        rows = replace(
            rows, points=points, rounding=4e-15, last_digit=rows.last_digit / max(reach, 1)
        )
    ladder = Ladder(system, rows, selection.pieces, tolerance)
    ladder.attempt(monomials, np.sort([monomials.index[word] for word in words]))
    return ladder


def by_degree(
    selection: Selection, degree: int | None, limit: int, tolerance: float | None
) -> Ladder:
    """The equations up to `degree`, or else until the zero set has the sample's dimension."""
    with stage(0, 0.8):
        ladder = _climb(selection, degree, limit, tolerance)
    # Outliers that showed only in a higher degree may have hidden equations of a lower one.
    late = [rung for rung in ladder.rungs[1:] if len(rung.polynomials)]
    if late and (selection.rows.trusted & ~late[-1].fit.close).any():
        selection = replace(selection, rows=replace(selection.rows, trusted=ladder.rows.trusted))
        with stage(0.8, 1):
            again = _climb(selection, degree, limit, tolerance)
        ladder = again if len(again.system) else ladder
    with stage(1, 1):
        return _finest(selection, ladder, min(degree or 6, 6), limit)


def _climb(selection: Selection, degree: int | None, limit: int, tolerance: float | None) -> Ladder:
    ladder = Ladder(
        selection.system, selection.rows, selection.pieces, tolerance, simple=selection.simple
    )
    for now in range(1, (degree or HIGHEST_AUTOMATIC_DEGREE) + 1):
        with stage(1 - 0.75**now, 1 - 0.75**now, f"Degree {now}"):
            rung = ladder.climb()
        if rung.points_needed:
            break
        if degree is None:
            # Once an approximation is down at rounding error, no equation can be told from it.
            budget = min(limit, _worth_trying(ladder, limit))
            if rung.turned_down < FLOAT_NOISE or ladder.monomials_of(now + 1) > budget:
                break
        elif now < degree and (needed := ladder.monomials_of(degree)) > limit:
            raise InputError(
                f"Degree {degree} has {needed:,} monomials here, and the limit is {limit:,}. "
                "Lower the degree, raise max_monomials, or give your own monomials."
            )
    return ladder


def _worth_trying(ladder: Ladder, limit: int) -> int:
    """The most monomials that the next degree may have."""
    if any(piece.sure for piece in ladder.short_of()):
        return limit
    if not ladder.sure:
        return _DOUBTFUL_MONOMIALS if len(ladder.system) else limit
    if len(ladder.system) or len(ladder.rungs) >= 4:
        return 0
    # A shape under heavy noise, or a curved one of many dimensions, can pass for a solid.
    return limit


def _finest(selection: Selection, coarse: Ladder, degree: int, limit: int) -> Ladder:
    """`coarse`, unless far more precise equations show that its noise is a part of the shape.

    So it is with a thin ellipse, a thin tube, or two circles close together.
    """
    floor, budget = FLOAT_NOISE + 10 * selection.rows.rounding, min(limit, _FINER_MONOMIALS)
    noises = np.concatenate([r.fit.spectrum.distances[: len(r.polynomials)] for r in coarse.rungs])
    # Rounding puts a plane's points on a few parallel planes, exactly.
    noises = noises[noises > floor + selection.rows.last_digit / 2]
    if coarse.tolerance is not None or not len(noises) or len(selection.system.centre) > budget:
        return coarse
    rows = replace(selection.rows, trusted=coarse.rows.trusted)
    points = selection.points[rows.trusted][:300]
    uneven = noises.max() > 4 * noises.min()
    for noise in [noises.min()] + [noises.max()] * int(uneven):
        fine = Ladder(selection.system, rows, selection.pieces, ceiling=noise / 4)
        while len(fine.rungs) < degree and fine.monomials_of(len(fine.rungs) + 1) <= budget:
            if fine.climb().points_needed or (len(fine.system) and not fine.short_of()):
                break
        # Precise equations that hold on the coarse zero set too contradict nothing.
        moved = fine.system.distances(coarse.system.project(points)) if len(fine.system) else 0
        if np.median(moved) > 0.2 * noise * coarse.system.scale:
            return fine
    return coarse

"""The polynomial equations that a sample satisfies."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..analysis import Analysis, Context
from ..errors import InputError
from ..parameters import AUTO, Auto, Choice, Real, Whole, Words, declare, declare_seed
from ..results import Array, Number, PerPoint, Polynomials, Result, Table
from ..space.monomials import MAX_DEGREE, Word, count, parse
from ..work import stage
from .fitting import search
from .fitting.ladder import Ladder, Rung
from .fitting.readable import Equation, as_field, readable
from .system import PolynomialSystem, main_dimensions

MAX_MONOMIALS = 3000
_AUTOMATIC_MONOMIALS = 1000
_NAMES = ("linear equation", "quadric", "cubic", "quartic", "quintic", "sextic")


@dataclass(frozen=True)
class Parameters:
    degree: int | Auto = declare(
        Whole(AUTO, "Find the equations of at most this degree.", low=1, high=MAX_DEGREE)
    )
    tolerance: float | Auto = declare(
        Real(AUTO, "Take every polynomial within this distance of the sample.", above=0)
    )
    basis: str = declare(
        Choice(
            "row-echelon",
            "Sparse (row-echelon), well-conditioned (qr) or orthonormal (svd) equations.",
            options=("row-echelon", "qr", "svd"),
        )
    )
    monomials: tuple[str, ...] | None = declare(
        Words(None, "Use only these, such as 1, x1^2, x1*x2.", none="all", advanced=True)
    )
    max_monomials: int | Auto = declare(
        Whole(
            AUTO,
            f"Most monomials in one degree: {_AUTOMATIC_MONOMIALS:,}, or {MAX_MONOMIALS:,} when "
            "the degree or the monomials are given.",
            low=3,
            high=MAX_MONOMIALS,
            advanced=True,
        )
    )
    seed: int = declare_seed()


def equations(context: Context, parameters: Parameters) -> Result:
    """The polynomials that vanish on the sample, none a consequence of lower degrees.

    In each degree, after the linear equations are eliminated and modulo the multiples of what is
    known, they minimise Σf² / Σ‖∇f‖², a squared distance. One is kept if, on points left out of
    the fit too, its residuals look like noise while the next polynomial plainly misses. The degree
    rises until the Jacobian's rank is the codimension on every piece of the sample. Coefficients
    are integers or fractions where those fit as well as floats. In projective space the equations
    are homogeneous.

    References: Breiding, Kališnik, Sturmfels and Weinstein, Learning algebraic varieties from
    samples (2018); Taubin, Estimation of planar curves, surfaces, and nonplanar space curves
    defined by implicit equations (1991).
    """
    space = context.coordinate_space
    variables = space.coordinates.shape[1]
    if variables >= MAX_MONOMIALS:
        raise InputError(
            f"Equations take at most {MAX_MONOMIALS - 1:,} coordinates, and this sample has "
            f"{variables:,}. Keep fewer columns."
        )
    automatic = parameters.degree == AUTO and parameters.monomials is None
    limit = _AUTOMATIC_MONOMIALS if automatic else MAX_MONOMIALS
    limit = limit if parameters.max_monomials == AUTO else parameters.max_monomials
    words = _own_monomials(context, parameters, limit)
    with stage(0, 0.3, "Local dimension"):
        local = context.need("local")
    with stage(0.3, 0.3, "Choosing points"):
        selection = search.select(space, local, limit, parameters.seed)
    given = parameters.tolerance
    tolerance = None if given == AUTO else given
    with stage(0.3, 0.8):
        if words:
            ladder = search.in_own_monomials(selection, words, tolerance)
        else:
            highest = None if parameters.degree == AUTO else parameters.degree
            ladder = search.by_degree(selection, highest, limit, tolerance)
    with stage(0.8, 0.8, "Simplifying"):
        found, system = readable(ladder, selection.points, parameters.basis)
        exact = _consistent(system, ladder)
    with stage(0.8, 1, "Residuals"):
        residual = system.distances(space.coordinates) if found else np.full(space.size, np.nan)

    rungs, last = ladder.rungs, ladder.rungs[-1]
    degree = last.monomials.degree
    context.chose(degree=degree, max_monomials=limit)
    complete, needed = _outcome(context, ladder, bool(found), automatic)
    dimension = _dimension(system, ladder) if complete and found else None
    summary = _counted(found) or "No equations"
    # Past quartics, a lack of points is seldom why nothing was found.
    if needed and (degree <= 4 or not automatic):
        lacking = f"degree {degree} needs at least {needed:,} points"
        summary = f"{summary}; {lacking}" if found else f"Too few points: {lacking}"
    by_degree = {str(rung.monomials.degree): rung for rung in rungs}
    spectra = {d: r.fit.spectrum.distances[::-1] * system.scale for d, r in by_degree.items()}
    thresholds = {
        d: _threshold(rung) * system.scale if given == AUTO else given
        for d, rung in by_degree.items()
    }
    return context.result(
        summary,
        polynomials=Polynomials(as_field(found, variables), "Equations"),
        equations=Table(
            [{"degree": each.degree, "residual": each.residual} for each in found],
            "Residuals on held-out points",
        ),
        kernel=Table([_kernel(rung, variables, words) for rung in rungs], "Kernel by degree"),
        residual=PerPoint(residual, "Distance from the equations", missing="no equations"),
        complete=Number(complete, "Complete"),
        exact=Number(exact, "Consistent to rounding error"),
        points_needed=Number(needed, "Points needed"),
        dimension=Number(dimension, "Dimension", listed=False),
        singular_values=Array(spectra, "Singular values", listed=False),
        thresholds=Array(thresholds, "Thresholds", listed=False),
        system=Array(system.stored(), "Equations in local coordinates", listed=False),
    )


def _own_monomials(context: Context, parameters: Parameters, limit: int) -> list[Word]:
    if parameters.monomials is None:
        return []
    if parameters.degree != AUTO:
        raise InputError("Give a degree or your own monomials, not both.")
    if len(parameters.monomials) > limit:
        raise InputError(f"monomials: at most {limit:,} are allowed.")
    words = sorted({parse(text, context.sample.cloud.columns) for text in parameters.monomials})
    if len(words) < 2:
        raise InputError("monomials: give at least two different ones.")
    if context.space.homogeneous and len({len(word) for word in words}) > 1:
        raise InputError("monomials: in projective space they must all have the same degree.")
    return words


def _outcome(
    context: Context, ladder: Ladder, found: bool, automatic: bool
) -> tuple[bool, int | None]:
    """Whether the equations are complete, and the points needed if more are. Notes the reason."""
    last, short = ladder.rungs[-1], ladder.short_of()
    degree, curved = last.monomials.degree, len(ladder.system) > 0
    complete = not any(piece.sure for piece in short) if curved else ladder.sure and not short
    needed = None if complete and automatic else last.points_needed
    if needed:
        context.note(
            f"Degree {degree} needs at least {needed:,} distinct points: {last.columns:,} to fix "
            f"a polynomial and the rest to confirm it. This sample has {len(last.fit.close):,}, "
            "on which false equations would vanish too. Add points, or give your own monomials."
        )
    elif not complete:
        context.note(
            f"No {'further ' * found}equation of degree up to {degree} stands out from the "
            "polynomials that only approximate the sample. The shape may not be algebraic, or may "
            "need a higher degree, more points or less noise. Set a tolerance to accept an "
            "approximation."
        )
    elif short:
        context.note(
            "The sample is too sparse to confirm its dimension, so it may satisfy further "
            "equations of higher degree."
        )
    elif not found:
        context.note("The sample fills its space, so no equation holds on it.")
    if found and (strays := float(1 - ladder.rows.trusted.mean())) > 0:
        context.note(f"About {100 * strays:.2g} % of the points were left out as outliers.")
    return complete, needed


def _dimension(system: PolynomialSystem, ladder: Ladder) -> int:
    """The highest dimension that the zero set has on a notable share of the sample."""
    dimensions = [system.dimension_at(ladder.rows.points[piece.rows]) for piece in ladder.pieces]
    return max(main_dimensions(np.bincount(dimensions, [piece.size for piece in ladder.pieces])))


def _counted(found: list[Equation]) -> str:
    """Such as "6 linear equations and 16 quadrics"."""
    parts = []
    for degree, number in sorted(Counter(each.degree for each in found).items()):
        plural = "s" * (number > 1)
        named = degree <= len(_NAMES)
        name = _NAMES[degree - 1] + plural if named else f"equation{plural} of degree {degree}"
        parts.append(f"{number} {name}")
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _kernel(rung: Rung, variables: int, words: list[Word]) -> dict[str, Any]:
    """One row of the table, counted in all the data's coordinates."""
    degree, new = rung.monomials.degree, len(rung.polynomials)
    monomials = len(words) or count(variables, degree, rung.fit.rows.homogeneous)
    kernel = monomials - rung.columns + new
    return {"degree": degree, "monomials": monomials, "kernel": kernel, "new": new}


def _threshold(rung: Rung) -> float:
    """A distance between the equations and the polynomials that were turned down."""
    new = len(rung.polynomials)
    below = rung.fit.spectrum.distances[new - 1] if new else rung.turned_down / 10
    return float(np.sqrt(max(below, 1e-17) * max(rung.turned_down, 1e-17)))


def _consistent(system: PolynomialSystem, ladder: Ladder) -> bool:
    """Whether the polynomials have common zeros near each piece, to rounding error."""
    if not len(system):
        return True
    # Without the centre, whose size would limit the precision.
    moved = replace(system, centre=0 * system.centre)
    for piece, dimension in zip(ladder.pieces, ladder.dimensions, strict=True):
        points = moved.to_data(ladder.rows.points[piece.rows][:40])
        points = moved.project(points, system.variables - system.homogeneous - dimension)
        if np.median(np.abs(moved.values(moved.to_local(points))).max(axis=1)) > 1e-10:
            return False
    return True


ANALYSIS = Analysis("Equations", Parameters, equations, needs_coordinates=True)

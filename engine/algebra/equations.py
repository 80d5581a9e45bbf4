"""The polynomial equations that a sample satisfies."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..analysis import Analysis, Context, always
from ..errors import InputError
from ..parameters import AUTO, Auto, Choice, Real, Whole, Words, declare, declare_seed
from ..prepare.step import listed
from ..results import Result
from ..space.monomials import MAX_DEGREE, Monomial, count
from ..work import stage, uncounted
from . import support, verdict
from .advice import LOW_DEGREE
from .fitting import search
from .fitting.completion import completed
from .fitting.ideal import Generators, Ideal
from .fitting.readable import readable
from .fitting.robust import FLOAT_NOISE
from .learned import Learned
from .system import PolynomialSystem, main_dimensions
from .variables import Variables
from .wide import without_search

MAX_MONOMIALS = 3000
_AUTOMATIC_MONOMIALS = 1000
_STEPS_ONTO_SPHERES = ("angles", "periodic-box", "unit-rows")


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
            "sparse",
            "Few terms (sparse), solved for leading terms (row-echelon), well-conditioned (qr) or "
            "orthonormal (svd).",
            options=("sparse", "row-echelon", "qr", "svd"),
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
    rises until the Jacobian's rank is the codimension on every piece of the sample, and on while a
    further equation could cut away a component that the sample does not lie on. `standing` says
    whether they are confirmed, or only fit to within the noise. Coefficients are integers or
    fractions where those fit as well as floats. In projective space the equations are homogeneous.
    They are in the columns and units given, unless a step of preparation made new coordinates.

    References: Breiding, Kališnik, Sturmfels and Weinstein, Learning algebraic varieties from
    samples (2018); Taubin, Estimation of planar curves, surfaces, and nonplanar space curves
    defined by implicit equations (1991).
    """
    space = context.coordinate_space
    variables, width = Variables.of(context.sample), space.coordinates.shape[1]
    if width >= MAX_MONOMIALS:
        raise InputError(
            f"Equations take at most {MAX_MONOMIALS - 1:,} coordinates, and this sample has "
            f"{width:,}. Keep fewer columns."
        )
    automatic = parameters.degree == AUTO and parameters.monomials is None
    limit = _AUTOMATIC_MONOMIALS if automatic else MAX_MONOMIALS
    limit = limit if parameters.max_monomials == AUTO else parameters.max_monomials
    own = _own_monomials(context, variables, parameters, limit)
    learned = None
    if automatic and parameters.tolerance == AUTO:
        with uncounted():
            learned = without_search(context, variables, limit)
    learned = learned or _search(context, variables, parameters, own, limit)
    context.chose(degree=learned.degree, max_monomials=limit)
    if learned.equations and variables.are_prepared:
        _note_preparation(context, variables)
    return learned.result(context, variables)


def _search(
    context: Context, variables: Variables, parameters: Parameters, own: list[Monomial], limit: int
) -> Learned:
    space, divisors = context.coordinate_space, variables.divisors
    automatic = parameters.degree == AUTO and not own
    tolerance = None if parameters.tolerance == AUTO else parameters.tolerance
    with stage(0, 0.3, "Local dimension"):
        local = context.need("local")
    with stage(0.3, 0.35, "Choosing points"), uncounted():
        zero, points = search.zero_ideal(space, divisors, local, limit, parameters.seed, tolerance)
    with stage(0.35, 0.75):
        highest = None if parameters.degree == AUTO else parameters.degree
        ideal = (
            search.in_own_monomials(zero, own) if own else search.by_degree(zero, highest, limit)
        )
    complete, needed = verdict.outcome(context, ideal, any(ideal.by_degree), automatic)
    with stage(0.75, 0.8, "Simplifying"), uncounted():
        found, system = readable(ideal, points, divisors, parameters.basis)
        excess_noise = support.excess_noise(ideal, found)
    if automatic and tolerance is None and complete and system and excess_noise <= 1:
        with stage(0.8, 0.85, "Further equations"), uncounted():
            has_no_noise = ideal.system.noise < FLOAT_NOISE or all(
                each.rational for each in found if each.degree > 1
            )
            ideal = completed(ideal, system if has_no_noise else None, limit, parameters.seed)
            if len(ideal.system) > len(system):
                found, system = readable(ideal, points, divisors, parameters.basis)
    with stage(0.85, 1, "Residuals"):
        residual = system.distances(space.coordinates) if found else np.full(space.size, np.nan)

    # Degrees that were only checked, and had nothing, would crowd the plot.
    shown = ideal.up_to(ideal.top_degree) if automatic and complete and system else ideal
    tried = {str(each.monomials.degree): each for each in shown.by_degree}
    standing, advice = verdict.standing(context, ideal, complete, excess_noise, not own, limit)
    lacks_points = bool(needed) and (shown.last.monomials.degree <= LOW_DEGREE or not automatic)
    supported = support.support(ideal, found, standing, complete)
    return Learned(
        found,
        system,
        residual,
        standing,
        [_kernel(each, space.coordinates.shape[1], own) for each in tried.values()],
        "" if supported.sureness == "sure" else advice,
        points_needed=needed,
        lacks_points=lacks_points,
        complete=complete,
        exact=_consistent(system, ideal),
        support=supported._replace(ruled_out=0) if own else supported,
        dimensions=_dimensions(system, ideal) if complete and found else [],
        spectra={d: each.fit.spectrum.distances[::-1] * system.scale for d, each in tried.items()},
        thresholds={d: tolerance or _threshold(each) * system.scale for d, each in tried.items()},
    )


def _own_monomials(
    context: Context, variables: Variables, parameters: Parameters, limit: int
) -> list[Monomial]:
    if parameters.monomials is None:
        return []
    if parameters.degree != AUTO:
        raise InputError("Give a degree or your own monomials, not both.")
    if len(parameters.monomials) > limit:
        raise InputError(f"monomials: at most {limit:,} are allowed.")
    own = sorted({variables.parse(text) for text in parameters.monomials})
    if len(own) < 2:
        raise InputError("monomials: give at least two different ones.")
    if context.space.homogeneous and len(set(map(len, own))) > 1:
        raise InputError("monomials: in projective space they must all have the same degree.")
    return own


def _note_preparation(context: Context, variables: Variables) -> None:
    context.note(
        f"These equations are in the prepared coordinates ({listed(variables.names)}), since the "
        "steps taken do not let them be written in the columns as given."
    )
    if any(step["name"] in _STEPS_ONTO_SPHERES for step in context.sample.origin.steps):
        context.note(
            "The preparation itself put the points on circles or a sphere. Those equations would "
            "hold for any data, so only the others say something about this sample."
        )


def _dimensions(system: PolynomialSystem, ideal: Ideal) -> list[int]:
    """The dimensions that the zero set has on a notable share of the sample."""
    dimensions = [system.dimension_at(ideal.observed.points[piece.rows]) for piece in ideal.pieces]
    return main_dimensions(np.bincount(dimensions, [piece.size for piece in ideal.pieces]))


def _kernel(new: Generators, variables: int, own: list[Monomial]) -> dict[str, Any]:
    """One row of the table, counted in all the data's coordinates."""
    degree = new.monomials.degree
    monomials = len(own) or count(variables, degree, new.fit.observed.homogeneous)
    kernel = monomials - new.unknowns + len(new)
    return {"degree": degree, "monomials": monomials, "kernel": kernel, "new": len(new)}


def _threshold(new: Generators) -> float:
    """A distance between the equations and the polynomials that were rejected."""
    below = new.fit.spectrum.distances[len(new) - 1] if new else new.best_rejected / 10
    return float(np.sqrt(max(below, 1e-17) * max(new.best_rejected, 1e-17)))


def _consistent(system: PolynomialSystem, ideal: Ideal) -> bool:
    """Whether the polynomials have common zeros near each piece, to rounding error."""
    if not len(system):
        return True
    # Without the centre, whose size would limit the precision.
    moved = replace(system, centre=np.zeros_like(system.centre))
    for piece, dimension in zip(ideal.pieces, ideal.dimensions, strict=True):
        points = moved.to_data(ideal.observed.points[piece.rows][:40])
        points = moved.project(points, system.variables - system.homogeneous - dimension)
        if np.median(np.abs(moved.values(moved.to_local(points))).max(axis=1)) > 1e-10:
            return False
    return True


ANALYSIS = Analysis("Equations", Parameters, equations, needs_coordinates=True, prepares=always)

"""The polynomial equations that a sample satisfies."""

from dataclasses import dataclass

import numpy as np

from ..analysis import Analysis, Context
from ..parameters import AUTO, Auto, Whole, declare, declare_seed
from ..results import Array, Number, PerPoint, Polynomials, Result, Table
from .monomials import MAX_DEGREE, count, up_to
from .system import PolynomialSystem


@dataclass(frozen=True)
class Parameters:
    degree: int | Auto = declare(Whole(AUTO, "Highest degree.", low=1, high=MAX_DEGREE))
    seed: int = declare_seed()


def equations(context: Context, parameters: Parameters) -> Result:
    """The kernel of the Vandermonde matrix of exact data, in the lowest degree that has one."""
    points, homogeneous = context.coordinate_space.coordinates, context.space.homogeneous
    centre = points.mean(axis=0) * (not homogeneous)
    scale = float(np.sqrt(((points - centre) ** 2).sum(axis=1).mean()))
    _, spread, axes = np.linalg.svd(points[:3000] - centre, full_matrices=False)
    axes = axes[spread > 1e-10 * spread[0]].T
    local = (points[:3000] - centre) @ axes / scale
    exponents, kernel = np.zeros((1, axes.shape[1]), int), np.zeros((0, 1))
    for degree in range(2, 9 if parameters.degree == AUTO else int(parameters.degree) + 1):
        if len(kernel) or count(axes.shape[1], degree, homogeneous) > min(len(local), 600):
            break
        monomials = up_to(axes.shape[1], degree)
        used = monomials.degrees >= degree * homogeneous
        _, values, vectors = np.linalg.svd(monomials.at(local)[:, used], full_matrices=False)
        exponents, kernel = monomials.exponents[used], vectors[values < 1e-11 * values[0]]
    system = PolynomialSystem(exponents, kernel, centre, axes, scale, homogeneous)
    return context.result(
        f"{len(points.T) - system.variables + len(system)} equations",
        polynomials=Polynomials({"variables": points.shape[1], "terms": []}, "Equations"),
        equations=Table([], "Degree and residual"),
        kernel=Table([], "Kernel by degree"),
        residual=PerPoint(system.distances(points), "Residual"),
        complete=Number(len(system) > 0, "Complete"),
        exact=Number(True, "Consistent"),
        points_needed=Number(None, "Points needed"),
        singular_values=Array({}, "Singular values", listed=False),
        thresholds=Array({}, "Thresholds", listed=False),
        system=Array(system.stored(), "Equations in local coordinates", listed=False),
    )


ANALYSIS = Analysis("Equations", Parameters, equations, needs_coordinates=True)

"""Whether the sample is one smooth sheet at a singular point of its equations.

So it is where the zero set is crossed by a branch or a component that has no points.
"""

import numpy as np

from ..algebra.system import PolynomialSystem
from ..space.local_fit import fit_graph
from ..space.spaces import CoordinateSpace
from .arrays import squares
from .limits import FEW_POINTS, LEAST_MISFIT
from .patches import patch_size, unit_patches

# Steps towards the place, each of which halves the patch.
_HALVINGS = 4


def are_one_sheet(
    system: PolynomialSystem, space: CoordinateSpace, places: np.ndarray, dimension: int
) -> list[bool]:
    """Whether a polynomial graph fits the points about each place as well as the equations do."""
    rank, fewest = system.variables - system.homogeneous - dimension, 2 * patch_size(dimension)
    some = space.coordinates[:FEW_POINTS]
    misses = squares(some - system.project(some, rank))
    # Next to a singular point the projection can go astray.
    variance = float(misses.clip(max=20 * np.median(misses)).mean())
    # Under noise σ, two sheets that touch come apart only at a distance of about √σ.
    clear = 3 * np.sqrt(system.noise)

    def is_one_sheet(place: np.ndarray) -> bool:
        indices, distances = space.nearest_to(place[None], max(space.size // 4, fewest))
        points = space.coordinates[indices[0, : max(fewest, int((distances < clear).sum()))]]
        # Closer in, one sheet is ever more like a graph, and a singular point is not.
        for _ in range(1 + _HALVINGS):
            offsets = space.towards(place, points)
            if _is_graph(offsets, variance, dimension):
                return True
            if squares(offsets).max() < (2 * clear) ** 2:
                break
            points = system.project(space.place(place + offsets / 2))
        return False

    return [is_one_sheet(place) for place in places]


def _is_graph(points: np.ndarray, variance: float, dimension: int) -> bool:
    """Whether one leaves no more of these points than noise with this mean square would."""
    patches = unit_patches(points[None], dimension)
    heights = patches.points - patches.flat @ patches.axes
    graph = fit_graph(patches.flat, heights, 4 if dimension <= 2 else 2)
    freedom = len(points) - graph.coefficients.shape[1]
    if freedom < len(points) / 3:
        return False
    allowed = variance / patches.radius[0] ** 2 * (1 + 2 * np.sqrt(2 / freedom))
    # Of its height over a plane, a quartic leaves 10 % at a corner, and no singular point less.
    allowed += LEAST_MISFIT**2 * squares(heights).mean() + 1e-14
    return bool((graph.residuals**2).sum() / freedom <= allowed)

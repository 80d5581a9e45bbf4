"""The learned curve or surface near the sample, for the viewer to draw."""

from dataclasses import dataclass
from itertools import permutations, product
from typing import Any

import numpy as np

from ..analysis import Analysis, Context
from ..errors import InputError
from ..parameters import RequestedParameters, declare
from ..results import Array, Result
from ..space.outliers import noise_limit
from ..space.spaces import Euclidean
from ..work import map_chunks, progress
from .fitting.robust import MOST_OUTLIERS
from .system import PolynomialSystem

# The most sample points that show where to draw.
_GUIDES = 5000
# The drawing extends as far from a point as this neighbour of it, which closes chance gaps.
_NEIGHBOUR = 12
_STROKES = 600
_STEPS = 8
_CELLS = 64
_CORNERS = np.array(list(product((0, 1), repeat=3)))
# Kuhn's six tetrahedra of a cube, as places in `_CORNERS`. Those of adjacent cubes share faces.
_TETRAHEDRA = np.array([np.cumsum((0, *order)) for order in permutations((1, 2, 4))])
# For 1, 2 or 3 negative corners, which come first: the edges that each triangle cuts.
_CUTS = (
    (1, ((0, 1), (0, 2), (0, 3))),
    (2, ((0, 2), (0, 3), (1, 3))),
    (2, ((0, 2), (1, 3), (1, 2))),
    (3, ((0, 3), (1, 3), (2, 3))),
)


@dataclass(frozen=True)
class Parameters:
    equations: dict[str, Any] | None = declare(
        RequestedParameters(None, "The equations' parameters.")
    )


def zero_set(context: Context, parameters: Parameters) -> Result:
    """Curves as `edges` and surfaces as `triangles`, which index `vertices`."""
    points = context.coordinate_space.coordinates
    if context.space.homogeneous or points.shape[1] not in (2, 3):
        raise InputError("The shape can be drawn only in two or three Euclidean coordinates.")
    equations = context.need("equations", **(parameters.equations or {}))
    if not equations.equations:
        raise InputError("There are no equations, so there is no shape to draw.")
    system = PolynomialSystem.of(equations)
    rows = np.random.default_rng(0).permutation(len(points))[:_GUIDES]
    residual = equations.residual[rows]
    rows = rows[residual <= noise_limit(residual, MOST_OUTLIERS, 1e-7 * system.scale)]
    guides = system.project(points[rows])
    dimensions = system.variables - system.local_ranks(system.to_local(guides))
    vertices, shapes = guides[:0], {}
    for name, dimension, draw in (("edges", 1, _curve), ("triangles", 2, _surface)):
        some = guides[dimensions == dimension]
        # A few points of another dimension are only singular points.
        if len(some) > max(1, 0.01 * len(guides)):
            extent = Euclidean(some).nearest(_NEIGHBOUR).distances[:, -1]
            new, cells = draw(system, some, np.minimum(extent, system.scale))
            shapes[name] = Array(cells + len(vertices), name.capitalize())
            vertices = np.vstack([vertices, new])
    if not shapes:
        raise InputError("The equations define no curve or surface near the points.")
    return context.result("The learned shape", vertices=Array(vertices, "Vertices"), **shapes)


def _curve(
    system: PolynomialSystem, guides: np.ndarray, extent: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Short overlapping strokes, traced both ways from evenly spread points."""
    # A point's extent holds `_NEIGHBOUR` points on its two sides, so this is length / strokes.
    side = extent.sum() / (_NEIGHBOUR / 2) / _STROKES + 1e-6 * system.scale
    first = np.unique(np.floor((guides - system.centre) / side), return_index=True, axis=0)[1]
    lengths = np.tile(np.maximum(extent[first], 2 * side) / _STEPS, 2)[:, None]
    heading = system.tangents(guides[first], 1)[:, 0]
    heading, strokes = np.vstack([heading, -heading]), [np.tile(guides[first], (2, 1))]
    for step in range(_STEPS):
        progress(step / _STEPS)
        strokes.append(system.project(strokes[-1] + lengths * heading, system.variables - 1))
        tangent = system.tangents(strokes[-1], 1)[:, 0]
        heading = tangent * np.sign((tangent * heading).sum(axis=1, keepdims=True))
    vertices = np.vstack(strokes)
    starts = np.arange(len(vertices) - len(lengths))
    edges = np.c_[starts, starts + len(lengths)]
    # At a singular point the projection may jump.
    spans = np.linalg.norm(vertices[edges[:, 0]] - vertices[edges[:, 1]], axis=1)
    return vertices, edges[spans <= 2 * np.tile(lengths[:, 0], _STEPS)]


def _surface(
    system: PolynomialSystem, guides: np.ndarray, extent: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Marching tetrahedra on one equation, in the cells near the sample."""
    low, high = guides.min(axis=0), guides.max(axis=0)
    side = (high - low).max() / _CELLS
    # The odd margin keeps nodes off a plane through round numbers.
    low = low - 2.31 * side
    counts = np.ceil((high - low) / side).astype(int) + 3
    nodes = low + side * np.indices(counts).reshape(3, -1).T

    def height(rows: slice) -> np.ndarray:
        if len(system):
            return system.values(system.to_local(nodes[rows]))[:, 0]
        return (nodes[rows] - system.centre) @ np.cross(*system.axes.T)

    heights = np.concatenate(map_chunks(height, len(nodes), 10_000))
    firsts = np.arange(len(nodes)).reshape(counts)[:-1, :-1, :-1].ravel()
    cubes = firsts[:, None] + np.ravel_multi_index(tuple(_CORNERS.T), counts)
    negative = heights[cubes] < 0
    cubes = cubes[negative.any(axis=1) & ~negative.all(axis=1)]
    nearest, distances = Euclidean(guides).search(nodes[cubes[:, 0]] + side / 2, 1)
    cubes = cubes[distances[:, 0] <= extent[nearest[:, 0]] + side]
    progress(0.5)
    vertices, triangles = _march(cubes[:, _TETRAHEDRA].reshape(-1, 4), nodes, heights)
    if len(system) > 1:
        # One equation of several also vanishes where the others do not.
        triangles = triangles[(system.distances(vertices) <= side / 3)[triangles].all(axis=1)]
    used, triangles = np.unique(triangles, return_inverse=True)
    return vertices[used], triangles.reshape(-1, 3)


def _march(
    tetrahedra: np.ndarray, nodes: np.ndarray, heights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The zeros of the piecewise linear `heights`, as triangles that face the positive side."""
    tetrahedra = np.take_along_axis(tetrahedra, heights[tetrahedra].argsort(axis=1), axis=1)
    negative = (heights[tetrahedra] < 0).sum(axis=1)
    cut = np.concatenate([tetrahedra[negative == count][:, edges] for count, edges in _CUTS])
    keys, triangles = np.unique(cut[..., 0] * len(nodes) + cut[..., 1], return_inverse=True)
    below, above = np.divmod(keys, len(nodes))
    share = heights[below] / (heights[below] - heights[above])
    upward = nodes[above] - nodes[below]
    vertices, triangles = nodes[below] + share[:, None] * upward, triangles.reshape(-1, 3)
    sides = (vertices[triangles[:, 1:]] - vertices[triangles[:, :1]]) / np.ptp(nodes[:, 0])
    backward = (np.cross(sides[:, 0], sides[:, 1]) * upward[triangles[:, 0]]).sum(axis=1) < 0
    return vertices, np.where(backward[:, None], triangles[:, ::-1], triangles)


ANALYSIS = Analysis(
    "Learned shape", Parameters, zero_set, needs_coordinates=True, explains="equations"
)

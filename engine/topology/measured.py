"""The barcode of some points: the choice of complex, vertices and cut-off, and the bars read."""

from collections.abc import Callable
from typing import NamedTuple, TypeGuard

import numpy as np

from ..parameters import AUTO
from ..space.farthest import farthest_points
from ..space.graphs import component_labels
from ..space.repeats import unequal_rows
from ..space.spaces import Euclidean, Space
from ..work import stage
from .alpha import Alpha, in_affine_hull
from .barcode_parameters import Parameters
from .bars import PlacedBars
from .betti import Reading, read_bars
from .ellipsoids import Ellipsoids
from .rips import Rips
from .significance import HIGH_DIMENSION, Sampling, growth_dimension, neighbours_for

ALPHA_COORDINATES = 3


class Blur(NamedTuple):
    """For each row: no spacing is finer than its `reach`, and see `Sampling.undrifted`."""

    reach: np.ndarray
    undrifted: np.ndarray | None = None


class Budget(NamedTuple):
    """The most automatic landmarks of each complex."""

    rips: int
    alpha: int


#: About a second of work.
FULL = Budget(1000, 5000)
#: For points that hold no finer detail: averaged ones, and those that fill many directions.
COARSE = Budget(300, 1000)


class Measurement(NamedTuple):
    """`bars` holds those of each degree, for each of the `primes`.

    The `landmarks` are rows of the space that was measured, and cover it within `radius`. `end` is
    the `cutoff`, or without one the last scale at which anything happens.
    """

    kind: str
    landmarks: np.ndarray
    radius: float
    ellipsoids: Ellipsoids | None
    primes: list[int]
    bars: list[list[PlacedBars]]
    cutoff: float
    end: float
    sampling: Sampling

    def readings(self, tries: int = 1) -> list[Reading]:
        """One for each field."""
        return [read_bars(each, self.cutoff, self.sampling, self.end, tries) for each in self.bars]


def measure(
    space: Space,
    parameters: Parameters,
    degree: int,
    *,
    budget: Budget = FULL,
    blur: Blur | None = None,
    ellipsoids_at: Callable[[np.ndarray], Ellipsoids] | None = None,
) -> Measurement:
    """The bars of every row of `space`, up to `degree`.

    With `ellipsoids_at`, which gives those of some rows, edges are measured by ellipsoids.
    """
    with stage(0, 0.15, "Choosing landmarks"):
        kind, landmarks, radius = _choose(space, parameters, budget)
    with stage(0.15, 0.25, "Tangent spaces" if ellipsoids_at else "Predicting the size"):
        ellipsoids = ellipsoids_at(landmarks) if ellipsoids_at else None
        vertices = space.subset(landmarks)
        filtration = filtration_on(vertices, kind, ellipsoids)
        if isinstance(filtration, Alpha) and parameters.landmarks != AUTO:
            filtration.check_size()
    primes = [parameters.field]
    if parameters.compare_fields:
        primes.append(3 if parameters.field == 2 else 2)
    with stage(0.25, 0.95, "Persistent homology"):
        if parameters.max_distance == AUTO and isinstance(filtration, Rips):
            every_point = parameters.landmarks != AUTO and radius == 0
            found, cutoff = filtration.affordable_bars(degree, primes, every_point)
        else:
            cutoff = np.inf if parameters.max_distance in (AUTO, None) else parameters.max_distance
            found = filtration.bars(degree, primes, cutoff)
    with stage(0.95, 1, "Reading the bars"):
        found = [[placed.longest_first(cutoff) for placed in each] for each in found]
        sampling = _sampling(space, landmarks, radius, blur)
        if (endless := int(np.isinf(found[0][0].bars[:, 1]).sum())) > 1:
            centres = _densest_of_each_piece(filtration, cutoff, sampling.spacing)
        else:
            centres = sampling.spacing.argmin(0, keepdims=True)
        for each in found:
            each[0].places[:endless] = np.resize(centres, endless)[:, None, None]
    end = cutoff
    if np.isinf(cutoff):
        ends = np.concatenate([placed.bars.ravel() for each in found for placed in each])
        probes = np.arange(0, vertices.size, 1 + vertices.size // 1000)
        end = max(ends[np.isfinite(ends)].max(), vertices.distances(probes[::20], probes).max())
    return Measurement(
        kind, landmarks, radius, ellipsoids, primes, found, float(cutoff), float(end), sampling
    )


def filtration_on(vertices: Space, kind: str, ellipsoids: Ellipsoids | None) -> Rips | Alpha:
    if kind != "alpha" or not isinstance(vertices, Euclidean):
        return Rips(vertices, ellipsoids)
    given, points = vertices.coordinates, in_affine_hull(vertices.coordinates)
    if ellipsoids:
        turn = np.linalg.lstsq(points - points[0], given - given[0])[0].T
        ellipsoids = ellipsoids._replace(tangents=ellipsoids.tangents @ turn)
    return Alpha(points, ellipsoids)


def allows_alpha(space: Space, parameters: Parameters) -> TypeGuard[Euclidean]:
    return isinstance(space, Euclidean) and not parameters.ellipsoid


def _choose(space: Space, parameters: Parameters, budget: Budget) -> tuple[str, np.ndarray, float]:
    """The kind of complex, its vertices, and the distance within which they cover the points."""

    def farthest_first(most: int) -> tuple[np.ndarray, np.ndarray]:
        rows, radii = farthest_points(space, most, parameters.seed)
        distinct = max(2, 1 + int((radii > space.resolution).sum()))
        return rows[:distinct], radii[:distinct]

    count = budget.rips if parameters.landmarks == AUTO else parameters.landmarks
    if count is None:
        # Repeated points of a graph may differ in their edges.
        rows = unequal_rows(space) if space.joined is None else np.arange(space.size)
        # Shuffled, since the size of an alpha complex is predicted from its first points.
        rows, radii = np.random.default_rng(0).permutation(rows), np.zeros(len(rows))
    else:
        rows, radii = farthest_first(count)
    if parameters.complex == "rips" or not allows_alpha(space, parameters):
        return "rips", rows, float(radii[-1])
    some = space.coordinates[rows[: FULL.rips]]
    if parameters.complex == AUTO and in_affine_hull(some).shape[1] > ALPHA_COORDINATES:
        return "rips", rows, float(radii[-1])
    if parameters.landmarks == AUTO:
        rows, radii = farthest_first(budget.alpha)
        rows = rows[: Alpha(in_affine_hull(space.coordinates[rows])).affordable_size()]
    return "alpha", rows, float(radii[len(rows) - 1])


def _sampling(space: Space, landmarks: np.ndarray, radius: float, blur: Blur | None) -> Sampling:
    neighbours = neighbours_for(space.size)
    near = space.nearest(neighbours, landmarks).distances
    # Tied distances, as on a lattice, make the dimension seem boundless.
    dimension = min(growth_dimension(near), HIGH_DIMENSION)
    # Leaving points out widens every gap, and alone opens gaps of twice the covering radius.
    spacing = np.maximum(near[:, -1], radius) + radius
    reach = blur.reach[landmarks] if blur else 0
    undrifted = None if not blur or blur.undrifted is None else blur.undrifted[landmarks]
    spacing = np.maximum(spacing, np.maximum(reach, np.finfo(float).tiny ** 0.5))
    return Sampling(spacing, undrifted, neighbours, space.size, dimension)


def _densest_of_each_piece(
    filtration: Rips | Alpha, cutoff: float, spacing: np.ndarray
) -> np.ndarray:
    """A vertex of each piece that remains at the cut-off, densest first."""
    graph, order = filtration.graph(cutoff), np.argsort(spacing)
    firsts = np.unique(component_labels(graph.size, graph.edges)[order], return_index=True)[1]
    return order[np.sort(firsts)]

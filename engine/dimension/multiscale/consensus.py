"""Corrections to the sites' readings: where no gap showed, and where neighbours disagree."""

import numpy as np

from ...space.lattice import on_lattice
from ...space.likelihood import levina_bickel
from ...space.neighbours import Index
from .neighbour_graph import NeighbourGraph
from .readings import Readings
from .reduced import ReducedSample
from .thickness import cubic_size, map_neighbourhoods

#: Enough to outvote a cluster of stray readings, and few enough to keep a small part.
_VOTERS, _VOTING_ROUNDS = 16, 3
#: Cubics cut a part down if they leave a direction 4 times thinner at all but this share of probes.
_CUBIC_PROBES, _CUBIC_GAP, _CUBIC_MISSES = 16, 1.4, 0.2
#: Distances read even a solid of 50 dimensions at over half. A gap at 12 or more is allowed less,
#: since noise lies above it.
_SOLID_SHARE, _GAP_SHARE, _MANY_DIRECTIONS = 0.5, 0.3, 12


def try_cubics(readings: Readings, graph: NeighbourGraph, sites: np.ndarray, full: int) -> Readings:
    """Where a part seems to fill the space, see whether it lies on cubics after all."""
    size = cubic_size(graph.reduced)
    filled = readings.dimension >= full
    # Three layers of a lattice lie on a cubic.
    if size is None or np.mean(filled & ~on_lattice(graph.distances[sites])) < 0.5:
        return readings
    probes = sites[filled][:_CUBIC_PROBES]
    thickness = np.concatenate(
        map_neighbourhoods(lambda near, _: near.curved()[0], graph.reduced, probes, size)
    )
    gaps = np.quantile(-np.diff(np.log(thickness)), _CUBIC_MISSES, axis=0)[: full - 1]
    if gaps.max() < _CUBIC_GAP:
        return readings
    d = int(gaps.argmax()) + 1
    found: list[float] = [d, size, gaps.max() - _CUBIC_GAP, False, np.median(thickness[:, d])]
    return Readings(*(np.where(filled, new, old) for new, old in zip(found, readings, strict=True)))


def _check_by_distances(
    readings: Readings, reduced: ReducedSample, distances: np.ndarray, voters: np.ndarray
) -> Readings:
    """Where distances to neighbours grow as in a far lower dimension, take that, with no margin.

    It is the maximum-likelihood estimate, pooled over the voters.
    """
    estimate = levina_bickel(np.log(np.maximum(distances, 1e-100))[voters].mean(axis=1))
    dimension = readings.dimension
    # A gap far above the estimate is only where the columns' variance runs out, as with pixels.
    least_share = np.select(
        [readings.solid, dimension >= _MANY_DIRECTIONS], [_SOLID_SHARE, _GAP_SHARE], 0
    )
    too_high = estimate < least_share * dimension
    if reduced.left_out > 0:
        # What fills the axes that were kept fills the omitted ones too.
        fills = readings.solid & (dimension == reduced.width)
        dimension = np.where(fills, min(reduced.span, reduced.size - 1), dimension)
    dimension = np.where(too_high, np.maximum(np.round(estimate), 1), dimension).astype(int)
    return readings._replace(dimension=dimension, margin=np.where(too_high, -0.1, readings.margin))


def vote(
    readings: Readings, graph: NeighbourGraph, sites: np.ndarray
) -> tuple[Readings, np.ndarray]:
    """Each site adopts the reading of the majority near it. Also returns that majority's share.

    A voter counts for less if it is unsure, or much denser or sparser than the site.
    """
    points, part, radii = graph.reduced.points[sites], graph.part[sites], graph.radii[sites]
    voters = Index(points).query(points, _VOTERS).indices
    readings = _check_by_distances(readings, graph.reduced, graph.distances[sites], voters)
    weights = (part[voters] == part[:, None]) * (0.5 + np.clip(readings.margin[voters], 0, 1))
    weights *= np.exp(-2 * np.log(radii[voters] / radii[:, None]) ** 2)
    # Each site holds the reading of the site `source`.
    each = source = np.arange(len(voters))
    for _ in range(_VOTING_ROUNDS):
        votes = readings.dimension[source][voters]
        support = np.einsum("ijk,ik->ij", votes[:, :, None] == votes[:, None], weights)
        source = source[voters[each, support.argmax(axis=1)]]
    agrees = readings.dimension[voters] == readings.dimension[source, None]
    adopted = Readings(*(values[source] for values in readings))
    return adopted, np.sum(agrees * weights, axis=1) / weights.sum(axis=1)

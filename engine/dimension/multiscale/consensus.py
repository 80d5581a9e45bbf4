"""Second thoughts on the sites' readings: where no gap showed, and where neighbours disagree."""

import numpy as np

from ...space.lattice import on_lattice
from ...space.likelihood import levina_bickel
from ...space.neighbours import Index
from .chart import Chart
from .neighbour_graph import Graph
from .readings import Readings
from .thickness import cubic_size, map_neighbourhoods

_VOTERS = 16
_CUBIC_GAP = 1.4
_MANY_DIRECTIONS = 12


def try_cubics(readings: Readings, graph: Graph, sites: np.ndarray, full: int) -> Readings:
    """Where a part seems to fill the space, see whether it lies on cubics after all."""
    size = cubic_size(graph.chart)
    filled = readings.dimension >= full
    # Three layers of a lattice lie on a cubic.
    if size is None or np.mean(filled & ~on_lattice(graph.distances[sites])) < 0.5:
        return readings
    probes = sites[filled][:_VOTERS]
    thickness = np.concatenate(
        map_neighbourhoods(lambda near, _: near.curved()[0], graph.chart, probes, size)
    )
    gaps = np.quantile(-np.diff(np.log(thickness)), 0.2, axis=0)[: full - 1]
    if gaps.max() < _CUBIC_GAP:
        return readings
    d = int(gaps.argmax()) + 1
    found: list[float] = [d, size, gaps.max() - _CUBIC_GAP, False, np.median(thickness[:, d])]
    return Readings(*(np.where(filled, new, old) for new, old in zip(found, readings, strict=True)))


def _doubt_solids(
    readings: Readings, chart: Chart, distances: np.ndarray, voters: np.ndarray
) -> Readings:
    """Where there is no gap, yet neighbours thin out too slowly for a solid, count by distance.

    The count is the maximum-likelihood estimate of Levina and Bickel, pooled over the voters.
    """
    estimate = levina_bickel(np.log(np.maximum(distances, 1e-100))[voters].mean(axis=1))
    rank = readings.dimension
    # A gap far above the count is only where the columns' variance runs out, as with pixels.
    hollow = estimate < np.where(readings.solid, 0.5, 0.3 * (rank >= _MANY_DIRECTIONS)) * rank
    fills_chart = readings.solid & (rank == chart.points.shape[1])
    full = np.where(fills_chart & (chart.left_out > 0), min(chart.span, chart.size - 1), rank)
    dimension = np.where(hollow, np.maximum(np.round(estimate), 1), full).astype(int)
    margin = np.where(hollow, -0.1, readings.margin)
    return readings._replace(dimension=dimension, margin=margin)


def vote(readings: Readings, graph: Graph, sites: np.ndarray) -> tuple[Readings, np.ndarray]:
    """Each site adopts the reading of the majority near it. Also returns that majority's share.

    A voter counts for less if it is unsure, or much denser or sparser than the site.
    """
    points, part, reach = graph.chart.points[sites], graph.part[sites], graph.reach[sites]
    voters = Index(points).query(points, _VOTERS).indices
    readings = _doubt_solids(readings, graph.chart, graph.distances[sites], voters)
    weights = (part[voters] == part[:, None]) * (0.5 + np.clip(readings.margin[voters], 0, 1))
    weights *= np.exp(-2 * np.log(reach[voters] / reach[:, None]) ** 2)
    each = source = np.arange(len(voters))
    for _ in range(3):
        votes = readings.dimension[source][voters]
        support = np.einsum("ijk,ik->ij", votes[:, :, None] == votes[:, None], weights)
        source = source[voters[each, support.argmax(axis=1)]]
    agrees = readings.dimension[voters] == readings.dimension[source, None]
    adopted = Readings(*(values[source] for values in readings))
    return adopted, np.sum(agrees * weights, axis=1) / weights.sum(axis=1)

"""From readings at a few sites to a dimension and a piece for every point."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..neighbours import Index
from ..work import map_chunks, stage
from .chart import Chart, components
from .gaps import ladder, measure_gaps
from .patches import Patches
from .readings import Readings, read_gaps

_NEIGHBOURS = 16
_VOTERS = 16
_SMALLEST_PIECE = 12
# A point is isolated if its neighbours are this many times farther than is usual nearby.
_ISOLATED = 2.0


@dataclass(frozen=True)
class Survey:
    """One value for each point of the chart, in its units. An outlier has dimension 0."""

    dimension: np.ndarray
    confidence: np.ndarray
    scale: np.ndarray
    noise: np.ndarray
    size: np.ndarray
    piece: np.ndarray


def survey(chart: Chart, ambient: int, least_sites: int = 1000) -> Survey:
    with stage(0, 0.4, "Finding neighbours"):
        graph = _Graph(chart)
    sites = graph.choose_sites(least_sites + len(chart.points) // 500)
    part_sizes = graph.part_sizes[sites]
    with stage(0.4, 0.75, "Comparing scales"):
        readings = read_gaps(measure_gaps(chart, sites, graph.distances[sites]), part_sizes)
        readings, agreement = _vote(readings, graph, sites)
        dimension = np.minimum(readings.dimension, ambient)
    with stage(0.75, 0.85, "Fitting patches"):
        # Where sites are far apart, the patches must be larger to cover the points between.
        sizes = ladder(chart.size)
        covering = sizes[np.searchsorted(sizes[:-1], 3 * len(chart.points) / len(sites))]
        size = np.maximum(readings.size, covering * (part_sizes > 4 * covering))
        patches = Patches.fit(chart, sites, dimension, size)
        _, misfit = patches.likeliest(chart.points[sites], np.arange(len(sites))[:, None])
        usable = (misfit < 1) & ~_haze(patches, readings.solid, graph, sites)
    with stage(0.85, 0.95, "Assigning points"):
        owner, misfit = patches.assign(chart, sites, np.flatnonzero(usable | ~usable.any()))
    with stage(0.95, 1, "Joining pieces"):
        stray = _strays(graph, patches, sites, owner, misfit)
        # A link to its site closes the chance gaps of a long curve, and one to −u joins u to it.
        twins = np.roll(np.arange(len(owner)), chart.size)
        anchors = np.where(misfit < 1, sites[owner], twins)
        links = np.concatenate([graph.links, np.c_[anchors, twins]], axis=1, dtype=np.int32)
        piece = components(links, dimension[owner] * ~stray)
        _absorb_crumbs(piece, owner, stray, graph.links)
        found = dimension[owner] * ~stray
        alike = graph.gather(found, lambda own, near: (near == own).mean(axis=1))
    certainty = agreement * (1 - 0.6 * np.exp(-2 * readings.margin))
    # Fewer points than cubic monomials in d variables cannot rule out a bent lower dimension.
    cubics = (dimension + 1) * (dimension + 2) * (dimension + 3) / 6
    certainty /= 1 + (cubics / part_sizes) ** 2
    confidence = np.where(stray, 0, certainty[owner] * (1 + alike) / 2)
    noise = patches.noise * (dimension < min(chart.span, ambient))
    return Survey(found, confidence, patches.radii[owner], noise[owner], size[owner], piece)


class _Graph:
    """Each point's nearest neighbours. Its `reach` is the distance to the last of them.

    `isolation` compares that with the reach of the neighbours, and `part` names its component.
    """

    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        with stage(0, 0.9):
            self.links, self.distances = chart.space.nearest(min(_NEIGHBOURS, chart.size - 1))
        self.reach = np.maximum(self.distances[:, -1], 1e-30)
        with stage(0.9, 1):
            usual = self.gather(self.reach, lambda _, near: np.sort(near)[:, near.shape[1] // 4])
        self.isolation = self.reach / usual
        self.part = components(self.links)
        self.part_sizes = np.bincount(self.part)[self.part].clip(max=chart.size)

    def gather(
        self, values: np.ndarray, reduce: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """`reduce(own, near)` of each point's value and its neighbours' values."""
        short = values.astype(np.float32)
        return np.concatenate(
            map_chunks(
                lambda rows: reduce(short[rows, None], short.take(self.links[rows])).copy(),
                len(values),
                20_000,
            )
        )

    def choose_sites(self, most: int) -> np.ndarray:
        """Points in a random order that favours small parts and leaves out the isolated."""
        allowed = self.isolation <= _ISOLATED
        turns = np.where(allowed, self.chart.lots * np.sqrt(self.part_sizes), np.inf)
        count = min(most, int(allowed.sum()))
        sites = turns.argpartition(count - 1)[:count]
        return sites[turns[sites].argsort()]


def _doubt_solids(
    readings: Readings, chart: Chart, distances: np.ndarray, voters: np.ndarray
) -> Readings:
    """Where there is no gap, yet neighbours thin out too slowly for a solid, count by distance.

    The count is the maximum-likelihood estimate of Levina and Bickel, pooled over the voters.
    """
    slopes = np.log(distances[:, -1:] / np.maximum(distances, 1e-100)).sum(axis=1)
    estimate = (distances.shape[1] - 1) / np.maximum(slopes[voters].mean(axis=1), 1e-9)
    rank = readings.dimension
    hollow = readings.solid & (estimate < 0.5 * rank)
    fills_chart = readings.solid & (rank == chart.points.shape[1])
    full = np.where(fills_chart & (chart.left_out > 0), min(chart.span, chart.size - 1), rank)
    dimension = np.where(hollow, np.maximum(np.round(estimate), 1), full).astype(int)
    margin = np.where(hollow, -0.1, readings.margin)
    return Readings(dimension, readings.size, margin, readings.solid)


def _vote(readings: Readings, graph: _Graph, sites: np.ndarray) -> tuple[Readings, np.ndarray]:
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
    adopted = Readings(*(values[source] for values in vars(readings).values()))
    return adopted, np.sum(agrees * weights, axis=1) / weights.sum(axis=1)


def _haze(patches: Patches, solid: np.ndarray, graph: _Graph, sites: np.ndarray) -> np.ndarray:
    """Which sites are scattered background: thick, sparse, few, and all around the others."""
    points, reach = graph.chart.points[sites], graph.reach[sites]
    thick = solid | ((patches.noise > 3 * np.median(patches.noise)) & patches.blurred)
    if thick.mean() > 0.3:
        return np.zeros_like(solid)
    usual = np.median(reach[~thick])
    haze = thick & (reach > 1.5 * usual)
    if not haze.any() or np.median(reach[haze]) < _ISOLATED * usual:
        return np.zeros_like(solid)
    low, high = points[haze].min(axis=0), points[haze].max(axis=0)
    enclosed = np.abs(points[~thick] - (low + high) / 2) <= 0.55 * (high - low)
    return haze & (enclosed.mean(axis=0).min() > 0.85)


def _strays(
    graph: _Graph, patches: Patches, sites: np.ndarray, owner: np.ndarray, misfit: np.ndarray
) -> np.ndarray:
    """The points that lie on no patch, unless they are dense and together: a very small part."""
    stray = misfit >= 1
    rows, patch = np.flatnonzero(stray), owner[stray]
    lone = (stray[graph.links[rows]].mean(axis=1) < 0.4) & (misfit[rows] > 2)
    isolation = graph.isolation[rows]
    sparse = (isolation > _ISOLATED) | (graph.reach[rows] > 1.5 * graph.reach[sites[patch]])
    # A blurred patch over much of the sample says little about where the shape runs.
    vague = patches.blurred[patch] & (8 * patches.size[patch] > graph.part_sizes[rows])
    stray[rows] = (lone | sparse) & ~(vague & (isolation < 5))
    return stray


def _absorb_crumbs(
    piece: np.ndarray, owner: np.ndarray, stray: np.ndarray, links: np.ndarray
) -> None:
    """Give each point of a tiny piece to its nearest neighbour in a larger one, if it has one."""
    large = (np.bincount(piece)[piece] >= _SMALLEST_PIECE) & ~stray
    crumbs = np.flatnonzero(~large & ~stray)
    hosts = links[crumbs, large[links[crumbs]].argmax(axis=1)]
    stray[crumbs] = ~large[hosts] & (stray[links[crumbs]].mean(axis=1) > 0.25)
    crumbs, hosts = crumbs[large[hosts]], hosts[large[hosts]]
    piece[crumbs], owner[crumbs] = piece[hosts], owner[hosts]

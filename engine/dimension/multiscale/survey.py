"""From readings at a few sites to a dimension and a piece for every point."""

from dataclasses import dataclass

import numpy as np

from ...work import progress, stage
from .chart import Chart, components
from .consensus import try_cubics, vote
from .gaps import ladder, measure_gaps
from .neighbour_graph import Graph
from .outliers import absorb_crumbs, find_haze, find_strays
from .patches import Patches
from .readings import read_gaps
from .thickness import monomials


@dataclass(frozen=True)
class Survey:
    """One value for each point of the chart, in its units. An outlier has dimension 0."""

    dimension: np.ndarray
    confidence: np.ndarray
    scale: np.ndarray
    noise: np.ndarray
    size: np.ndarray
    piece: np.ndarray


@dataclass(frozen=True)
class _Cover:
    """A patch at each site with its `certainty`, and each point's `owner` patch and `misfit`."""

    sites: np.ndarray
    dimension: np.ndarray
    certainty: np.ndarray
    noise: np.ndarray
    patches: Patches
    owner: np.ndarray
    misfit: np.ndarray


def survey(chart: Chart, ambient: int, least_sites: int = 1000) -> Survey:
    """Read the dimension at some sites, fit a patch at each, and give every point to a patch."""
    with stage(0, 0.35, "Finding neighbours"):
        graph = Graph(chart)
    sites = graph.choose_sites(least_sites + len(chart.points) // 1000)
    with stage(0.35, 0.8):
        cover = _cover(graph, sites, ambient)
    with stage(0.8, 0.95):
        more = graph.add_sites(sites, cover.misfit >= 1)
        if len(more) > len(sites):
            cover = _cover(graph, more, ambient)
    owner, misfit, patches = cover.owner, cover.misfit, cover.patches
    with stage(0.95, 0.98, "Joining pieces"):
        stray = find_strays(graph, patches, cover.sites, owner, misfit)
        # A link to its site closes the chance gaps of a long curve, and one to −u joins u to it.
        twins = np.roll(np.arange(len(owner)), chart.size)
        anchors = np.where(misfit < 1, cover.sites[owner], twins)
        links = np.concatenate([graph.bridges, np.c_[anchors, twins]], axis=1, dtype=np.int32)
        progress(0.5)
        piece = components(links, cover.dimension[owner] * ~stray)
        absorb_crumbs(piece, owner, stray, graph.links)
    with stage(0.98, 1):
        found = cover.dimension[owner] * ~stray
        alike = graph.gather(found, lambda own, near: (near == own).mean(axis=1))
    confidence = cover.certainty[owner] * (1 + alike) / 2 / misfit.clip(1, 4) * ~stray
    scale, noise, size = patches.radii[owner], cover.noise[owner], patches.size[owner]
    return Survey(found, confidence, scale, noise, size, piece)


def _cover(graph: Graph, sites: np.ndarray, ambient: int) -> _Cover:
    chart, part_sizes = graph.chart, graph.part_sizes[sites]
    full = min(chart.span, ambient)
    with stage(0, 0.6, "Comparing scales"):
        readings = read_gaps(measure_gaps(chart, sites, graph.distances[sites]), part_sizes)
    with stage(0.6, 0.65):
        readings, agreement = vote(try_cubics(readings, graph, sites, full), graph, sites)
    dimension = np.minimum(readings.dimension, ambient)
    certainty = agreement * (1 - 0.6 * np.exp(-2 * readings.margin))
    certainty /= 1 + (_points_needed(dimension, dimension >= full) / part_sizes) ** 2
    with stage(0.65, 0.75, "Fitting patches"):
        # Where sites are far apart, the patches must be larger to cover the points between.
        sizes = ladder(chart.size)
        covering = sizes[np.searchsorted(sizes[:-1], 3 * len(chart.points) / len(sites))]
        size = np.maximum(readings.size, covering * (part_sizes > 4 * covering))
        patches = Patches.fit(chart, sites, dimension, size)
        _, misfit = patches.likeliest(chart.points[sites], np.arange(len(sites))[:, None])
        usable = (misfit < 1) & ~find_haze(patches, readings.solid, graph, sites)
    with stage(0.75, 1, "Assigning points"):
        kept = patches.without_greedy(chart, sites, np.flatnonzero(usable | ~usable.any()))
        owner, misfit = patches.assign(chart, sites, kept, chart.space.order)
    # Where the shape bends too much for a patch, its equations give a rough measure of the noise.
    overstated = patches.blurred & (patches.noise > 8 * readings.thinness)
    noise = np.where(overstated, 1.5 * readings.thinness, patches.noise) * (dimension < full)
    return _Cover(sites, dimension, certainty, noise, patches, owner, misfit)


def _points_needed(dimension: np.ndarray, fills_space: np.ndarray) -> np.ndarray:
    """Fewer points than cubic monomials cannot rule out a bent part of lower dimension.

    Filling the space is the mere absence of a gap, which takes many more points to establish.
    """
    cubics = np.array([monomials(d, 3) + 1.0 for d in dimension.tolist()])
    return np.maximum(cubics, fills_space * 2.0 ** np.minimum(dimension + 1, 50))

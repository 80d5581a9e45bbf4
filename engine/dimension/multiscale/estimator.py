"""From readings at a few sites to a dimension and a piece for every point."""

from typing import NamedTuple

import numpy as np

from ...space import monomials
from ...space.graphs import linked_components
from ...work import progress, stage
from .above_noise import without_noise
from .consensus import try_cubics, vote
from .gaps import measure_gaps, neighbourhood_sizes
from .membership import absorb_tiny_pieces, find_background, find_uncovered
from .neighbour_graph import NeighbourGraph
from .patches import GaussianPatches
from .readings import read_gaps
from .reduced import ReducedSample


class PointEstimates(NamedTuple):
    """One value for each row of the sample. An outlier has dimension 0."""

    dimension: np.ndarray
    confidence: np.ndarray
    scale: np.ndarray
    noise: np.ndarray
    neighbors: np.ndarray
    piece: np.ndarray


def estimate_points(
    reduced: ReducedSample,
    ambient: int,
    least_sites: int = 1000,
    known_noise: tuple[float, ...] | None = None,
) -> PointEstimates:
    """Read the dimension at some sites, fit a patch at each, and give every point to a patch.

    `known_noise` is the standard deviation in each of the sample's coordinates.
    """
    with stage(0, 0.35, "Finding neighbours"):
        graph = NeighbourGraph(reduced)
    sites = graph.choose_sites(least_sites + len(reduced.points) // 1000)
    with stage(0.35, 0.8):
        cover = _Cover(graph, sites, ambient)
    with stage(0.8, 0.95):
        more = graph.add_sites(sites, cover.misfit >= 1)
        if len(more) > len(sites):
            cover = _Cover(graph, more, ambient)
    owner, misfit, patches = cover.owner, cover.misfit, cover.patches
    # By patch, since some points are still to change their owner.
    dimension, certainty = cover.dimension.copy(), cover.certainty.copy()
    if known_noise and not reduced.mirrored:
        in_noise_units = reduced.points @ reduced.axes * reduced.unit / known_noise
        checked = without_noise(in_noise_units, dimension[owner], certainty[owner])
        dimension[owner], certainty[owner] = checked
    with stage(0.95, 0.98, "Joining pieces"):
        outlier = find_uncovered(graph, patches, owner, misfit)
        # Two more links: to the point's site, which closes the chance gaps of a long curve, and
        # from u to −u. Where nothing is mirrored, a point is its own opposite.
        opposite = np.roll(np.arange(len(owner)), reduced.size)
        site = np.where(misfit < 1, patches.sites[owner], opposite)
        links = np.concatenate([graph.fewer_links, np.c_[site, opposite]], axis=1, dtype=np.int32)
        progress(0.5)
        piece = linked_components(links, np.where(outlier, 0, dimension[owner]))
        absorb_tiny_pieces(piece, owner, outlier, graph.links)
    with stage(0.98, 1):
        found = np.where(outlier, 0, dimension[owner])
        agreement = graph.agreement(found)
    confidence = certainty[owner] * (1 + agreement) / 2 / misfit.clip(1, 4)
    confidence[outlier] = 0
    point, patch = reduced.point_of, owner[reduced.point_of]
    scale, noise = reduced.length(patches.radii)[patch], reduced.length(cover.noise)[patch]
    neighbors = patches.size[patch]
    return PointEstimates(found[point], confidence[point], scale, noise, neighbors, piece[point])


class _Cover:
    """A patch at each site with its `certainty`, and each point's `owner` patch and `misfit`."""

    def __init__(self, graph: NeighbourGraph, sites: np.ndarray, ambient: int) -> None:
        reduced, part_sizes = graph.reduced, graph.part_sizes[sites]
        full, sizes = min(reduced.span, ambient), neighbourhood_sizes(reduced.size)
        with stage(0, 0.6, "Comparing scales"):
            readings = read_gaps(measure_gaps(reduced, sites, graph.distances[sites]), part_sizes)
        with stage(0.6, 0.65):
            readings, agreement = vote(try_cubics(readings, graph, sites, full), graph, sites)
        self.dimension = np.minimum(readings.dimension, ambient).astype(np.int32)
        fills_space = self.dimension >= full
        self.certainty = agreement * (1 - 0.6 * np.exp(-2 * readings.margin))
        self.certainty /= 1 + (_points_needed(self.dimension, fills_space) / part_sizes) ** 2
        with stage(0.65, 0.75, "Fitting patches"):
            # Where sites are far apart, the patches must be larger to cover the points between.
            covering = sizes[np.searchsorted(sizes[:-1], 3 * len(reduced.points) / len(sites))]
            size = np.maximum(readings.size, np.where(part_sizes > 4 * covering, covering, 0))
            self.patches = patches = GaussianPatches(reduced, sites, self.dimension, size)
            _, misfit = patches.likeliest(reduced.points[sites], np.arange(len(sites))[:, None])
            usable = (misfit < 1) & ~find_background(graph, patches, readings.solid)
            if not usable.any():
                usable[:] = True
        with stage(0.75, 1, "Assigning points"):
            kept = patches.without_too_high(np.flatnonzero(usable))
            self.owner, self.misfit = patches.assign(kept, reduced.space.order)
        # Where the shape bends too much for a patch, its equations give a rough figure for noise.
        overstated = patches.blurred & (patches.noise > 8 * readings.normal_thickness)
        self.noise = np.where(overstated, 1.5 * readings.normal_thickness, patches.noise)
        self.noise[fills_space] = 0


def _points_needed(dimension: np.ndarray, fills_space: np.ndarray) -> np.ndarray:
    """Fewer points than cubic monomials cannot rule out a bent part of lower dimension.

    Filling the space is the mere absence of a gap, which takes many more points to establish.
    """
    cubics = np.array([float(monomials.count(d, 3)) for d in dimension.tolist()])
    return np.maximum(cubics, np.where(fills_space, 2.0 ** np.minimum(dimension + 1, 50), 0))

"""From readings at a few sites to a dimension and a piece for every point."""

from typing import NamedTuple

import numpy as np

from ...space import monomials
from ...space.graphs import linked_components
from ...space.neighbours import Neighbours
from ...space.notable import are_notable
from ...space.pieces import Pieces, find_pieces
from ...space.spaces import Projective, chord_angle
from ...work import progress, stage, uncounted
from ..answers import Doubt
from .above_noise import KnownNoise, without_noise
from .consensus import try_cubics, vote
from .gaps import measure_gaps, neighbourhood_sizes
from .membership import absorb_tiny_pieces, find_background, find_uncovered
from .neighbour_graph import NeighbourGraph
from .parts import absorb_strays
from .patches import GaussianPatches
from .readings import read_gaps
from .reduced import ReducedSample
from .short_side import short_side

#: A reading with no margin has its certainty lowered by this share, which leaves it below one half.
_NO_MARGIN = 0.6
#: Patches are large enough that each point lies in about this many.
_COVERINGS = 3
#: A patch's residual is mostly bend where it is this many times the thickness that quadrics leave.
_MOSTLY_BEND = 8
_SCAN_LINES = Doubt(
    "The points lie on many lines side by side, which are taken for the scan lines of a surface.", 1
)


class PointEstimates(NamedTuple):
    """The arrays hold one value for each row of the sample. An outlier has dimension 0.

    A `part` is connected and of one dimension; a piece may hold several. `gap_share` is the share
    of the points whose dimension was read at a gap.
    """

    dimension: np.ndarray
    confidence: np.ndarray
    scale: np.ndarray
    noise: np.ndarray
    neighbors: np.ndarray
    part: np.ndarray
    pieces: Pieces
    gap_share: float
    doubts: list[Doubt]


def estimate_points(
    reduced: ReducedSample,
    ambient: int,
    least_sites: int = 1000,
    noise: KnownNoise | None = None,
) -> PointEstimates:
    """Read the dimension at some sites, fit a patch at each, and give every point to a patch."""
    with stage(0, 0.35, "Finding neighbours"):
        graph = NeighbourGraph(reduced)
    if reduced.space.is_slow_to_search:
        # In high dimension a neighbourhood reaches across the sample, so more would tell no more.
        least_sites //= 4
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
    doubts = [_SCAN_LINES] if reduced.has_scan_lines else []
    with uncounted():
        _discount_noise(reduced, noise, owner, dimension, certainty)
        absorb_strays(graph, owner, dimension, certainty)
        doubts += _add_short_sides(reduced, dimension, owner, patches.size)
    with stage(0.95, 0.98, "Joining pieces"):
        outlier = find_uncovered(graph, patches, owner, misfit)
        # Two more links: to the point's site, which closes the chance gaps of a long curve, and
        # from u to −u. Where nothing is mirrored, a point is its own opposite.
        opposite = np.roll(np.arange(len(owner)), reduced.size)
        site = np.where(misfit < 1, patches.sites[owner], opposite)
        links = np.concatenate([graph.fewer_links, np.c_[site, opposite]], axis=1, dtype=np.int32)
        progress(0.5)
        part = linked_components(links, np.where(outlier, 0, dimension[owner]))
        absorb_tiny_pieces(part, owner, outlier, graph.links)
    found = np.where(outlier, 0, dimension[owner])
    with stage(0.98, 1):
        agreement = graph.agreement(found)
    with uncounted():
        pieces = _pieces(graph, found)
    confidence = certainty[owner] * (1 + agreement) / 2 / misfit.clip(1, 4)
    confidence[outlier] = 0
    point, patch = reduced.point_of, owner[reduced.point_of]
    return PointEstimates(
        dimension=found[point],
        confidence=confidence[point],
        scale=reduced.length(patches.radii)[patch],
        noise=reduced.length(cover.noise)[patch],
        neighbors=patches.size[patch],
        part=_within_pieces(part[: reduced.size], pieces.label)[point],
        pieces=pieces._replace(label=pieces.label[point]),
        gap_share=float(np.mean(cover.has_gap[owner] | (dimension != cover.dimension)[owner])),
        doubts=doubts,
    )


def _discount_noise(
    reduced: ReducedSample,
    noise: KnownNoise | None,
    owner: np.ndarray,
    dimension: np.ndarray,
    certainty: np.ndarray,
) -> None:
    """In place, for the patches of each dimension together."""
    read = dimension.copy()
    for each in np.unique(read[owner]).tolist():
        rows = np.flatnonzero(read[owner] == each)
        if found := without_noise(reduced, noise, rows, each, certainty[owner[rows]].mean()):
            dimension[read == each], certainty[read == each] = found


def _add_short_sides(
    reduced: ReducedSample, dimension: np.ndarray, owner: np.ndarray, sizes: np.ndarray
) -> list[Doubt]:
    """In place, count one more `dimension` for the patches whose thickness is a side."""
    read, doubts = dimension.copy(), []
    for each in np.unique(read[owner]).tolist():
        rows = np.flatnonzero(read[owner] == each)
        across = short_side(reduced, rows, each, int(np.median(sizes[owner[rows]])))
        if across == "side":
            dimension[read == each] += 1
            text = (
                "Its thickness ends at a sharp edge, so it is counted as a side and not as noise."
            )
            doubts.append(Doubt(text, each))
        elif across == "either":
            text = "Its thickness ends at a sharp edge, so it may be a short side and not noise."
            doubts.append(Doubt(text, each + 1))
    return doubts


def _pieces(graph: NeighbourGraph, dimension: np.ndarray) -> Pieces:
    reduced, size = graph.reduced, graph.reduced.size
    if not reduced.mirrored:
        return find_pieces(reduced.space, Neighbours(graph.links, graph.distances), dimension)
    near = Neighbours(graph.links[:size] % size, chord_angle(graph.distances[:size].clip(max=2)))
    return find_pieces(Projective(reduced.points[:size]), near, dimension[:size])


def _within_pieces(part: np.ndarray, piece: np.ndarray) -> np.ndarray:
    """`part`, cut where it reaches over a gap between pieces that are counted."""
    is_counted = np.append(are_notable(np.bincount(piece[piece >= 0])), False)
    if is_counted.sum() < 2:
        return part
    pairs = part.astype(np.int64) * len(is_counted) + np.where(is_counted[piece], piece + 1, 0)
    return np.unique(pairs, return_inverse=True)[1]


class _Cover:
    """A patch at each site with its `certainty`, and each point's `owner` patch and `misfit`."""

    def __init__(self, graph: NeighbourGraph, sites: np.ndarray, ambient: int) -> None:
        reduced, part_sizes = graph.reduced, graph.part_sizes[sites]
        full, sizes = min(reduced.span, ambient), neighbourhood_sizes(reduced.size)
        with stage(0, 0.6, "Comparing scales"):
            gaps = measure_gaps(reduced, sites, graph.distances[sites])
            # Unit vectors are thin along themselves, which says nothing of a projective shape.
            readings = read_gaps(gaps._replace(ranks=gaps.ranks.clip(max=ambient)), part_sizes)
        with stage(0.6, 0.65):
            readings, agreement = vote(try_cubics(readings, graph, sites, full), graph, sites)
        self.dimension = np.minimum(readings.dimension, ambient).astype(np.int32)
        self.has_gap = ~readings.solid & (readings.margin > 0)
        fills_space = self.dimension >= full
        self.certainty = agreement * (1 - _NO_MARGIN * np.exp(-2 * readings.margin))
        self.certainty /= 1 + (_points_needed(self.dimension, fills_space) / part_sizes) ** 2
        with stage(0.65, 0.75, "Fitting patches"):
            # Where sites are far apart, the patches must be larger to cover the points between.
            covering = sizes[
                np.searchsorted(sizes[:-1], _COVERINGS * len(reduced.points) / len(sites))
            ]
            size = np.maximum(
                readings.size, np.where(part_sizes > _COVERINGS * covering, covering, 0)
            )
            self.patches = patches = GaussianPatches(reduced, sites, self.dimension, size)
            _, misfit = patches.likeliest(reduced.points[sites], np.arange(len(sites))[:, None])
            usable = (misfit < 1) & ~find_background(graph, patches, readings.solid)
            if not usable.any():
                usable[:] = True
        with stage(0.75, 1, "Assigning points"):
            kept = patches.without_too_high(np.flatnonzero(usable))
            self.owner, self.misfit = patches.assign(kept, reduced.space.order)
        # Where the shape bends too much for a patch, its equations give a rough figure for noise.
        overstated = patches.blurred & (patches.noise > _MOSTLY_BEND * readings.normal_thickness)
        self.noise = np.where(overstated, 1.5 * readings.normal_thickness, patches.noise)
        self.noise[fills_space] = 0


def _points_needed(dimension: np.ndarray, fills_space: np.ndarray) -> np.ndarray:
    """Fewer points than cubic monomials cannot rule out a bent part of lower dimension.

    Filling the space is the mere absence of a gap, which takes many more points to establish.
    """
    cubics = np.array([float(monomials.count(d, 3)) for d in dimension.tolist()])
    return np.maximum(cubics, np.where(fills_space, 2.0 ** np.minimum(dimension + 1, 50), 0))

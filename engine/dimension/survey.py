"""From readings at a few sites to a dimension and a piece for every point."""

from dataclasses import dataclass

import numpy as np

from ..neighbours import Index
from ..work import map_chunks, stage
from .chart import RESOLUTION, Chart, components
from .gaps import Readings, ladder, measure_gaps, read_gaps
from .patches import Patches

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
        links, distances = chart.space.nearest(min(_NEIGHBOURS, chart.size - 1))
    reach = distances[:, -1].copy()
    with stage(0.4, 0.45):
        isolated = reach > _ISOLATED * _usual(reach, links)
        part = components(links)
        part_sizes = np.bincount(part)[part].clip(max=chart.size)
        sites = _choose_sites(chart, isolated, part_sizes, least_sites)
    with stage(0.45, 0.75, "Comparing scales"):
        tied = (np.diff(distances[sites, :4]) < RESOLUTION * distances[sites, :1]).any(axis=1)
        readings = read_gaps(
            measure_gaps(chart, sites, tied * distances[sites, 0]), part_sizes[sites]
        )
        voters = Index(chart.points[sites]).query(chart.points[sites], _VOTERS).indices
        readings = _doubt_solids(readings, chart, distances[sites], voters)
        readings, agreement = _vote(readings, voters, part[sites])
        dimension = np.minimum(readings.dimension, ambient)
    with stage(0.75, 0.85, "Fitting patches"):
        sizes = ladder(chart.size)
        covering = sizes[np.searchsorted(sizes[:-1], 3 * len(part) / len(sites))]
        size = np.maximum(readings.size, np.where(part_sizes[sites] > 4 * covering, covering, 0))
        patches = Patches.fit(chart, sites, dimension, size)
        _, at_home = patches.likeliest(chart.points[sites], np.arange(len(sites))[:, None])
        at_home &= ~_haze(chart.points[sites], readings.solid, reach[sites])
    with stage(0.85, 1, "Assigning points"):
        owner, held = patches.assign(chart, sites, np.flatnonzero(at_home | ~at_home.any()))
        # Points off every patch, but dense and together, are a part too small to have had a site.
        stray = ~held
        lone = held[links[stray]].mean(axis=1) > 0.6
        stray[stray] = lone | isolated[stray] | (reach[stray] > 1.5 * reach[sites[owner[stray]]])
        twins = np.roll(np.arange(len(part)), chart.size)
        # Linking a point to its site closes the chance gaps of a long curve.
        links = np.c_[links, np.where(held, sites[owner], twins), twins].astype(np.int32)
        piece = components(links, dimension[owner] * ~stray)
        _absorb_crumbs(piece, owner, stray, links)
        found = dimension[owner] * ~stray
        alike = np.concatenate(
            map_chunks(
                lambda rows: (found[links[rows]] == found[rows, None]).mean(1), len(found), 50_000
            )
        )
    noise = patches.noise * (dimension < min(chart.span, ambient))
    certainty = agreement * (1 - 0.6 * np.exp(-2 * readings.margin))
    # Fewer points than cubic monomials in d variables cannot rule out a bent lower dimension.
    cubics = (dimension + 1) * (dimension + 2) * (dimension + 3) / 6
    certainty /= 1 + (cubics / part_sizes[sites]) ** 2
    confidence = np.where(stray, 0, certainty[owner] * (1 + alike) / 2)
    return Survey(found, confidence, patches.radii[owner], noise[owner], size[owner], piece)


def _usual(values: np.ndarray, links: np.ndarray) -> np.ndarray:
    """The lower quartile of the values at each point's neighbours."""
    short = values.astype(np.float32)
    return np.concatenate(
        map_chunks(
            lambda rows: np.sort(short[links[rows]])[:, links.shape[1] // 4], len(links), 50_000
        )
    )


def _choose_sites(
    chart: Chart, isolated: np.ndarray, part_sizes: np.ndarray, least: int
) -> np.ndarray:
    """Points in a random order that favours small parts and leaves out the isolated."""
    count = min(int(np.sum(~isolated)), least + len(isolated) // 300)
    turns = np.where(isolated, np.inf, chart.lots * np.sqrt(part_sizes))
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


def _vote(readings: Readings, voters: np.ndarray, part: np.ndarray) -> tuple[Readings, np.ndarray]:
    """Each site adopts the reading of the majority near it. Also returns that majority's share."""
    weights = (part[voters] == part[:, None]) * (0.5 + np.clip(readings.margin[voters], 0, 1))
    each = source = np.arange(len(voters))
    for _ in range(3):
        votes = readings.dimension[source][voters]
        support = np.einsum("ijk,ik->ij", votes[:, :, None] == votes[:, None], weights)
        source = source[voters[each, support.argmax(axis=1)]]
    agrees = readings.dimension[voters] == readings.dimension[source, None]
    adopted = Readings(*(values[source] for values in vars(readings).values()))
    return adopted, np.sum(agrees * weights, axis=1) / weights.sum(axis=1)


def _haze(points: np.ndarray, solid: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Which sites are scattered background: solid, sparse, few, and all around the others."""
    if not 0 < solid.mean() < 0.3:
        return np.zeros_like(solid)
    haze = solid & (reach > 1.5 * np.median(reach[~solid]))
    if not haze.any():
        return haze
    low, high = points[haze].min(axis=0), points[haze].max(axis=0)
    enclosed = np.abs(points[~solid] - (low + high) / 2) <= 0.55 * (high - low)
    return haze & (enclosed.all(axis=1).mean() > 0.9)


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

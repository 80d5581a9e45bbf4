"""Gaps between thick and thin directions at every scale, and the dimension that they point to."""

from dataclasses import dataclass

import numpy as np

from ..neighbours import Index
from ..work import stage
from .chart import RESOLUTION, Chart
from .thickness import Neighbourhoods, map_neighbourhoods

SMALLEST_SIZE = 10
_POOLED_SITES = 9
# Each point lies in about this many of the neighbourhoods measured at one size.
_OVERLAP = 8
# A gap this wide settles the matter: a direction 11 times thinner than the rest is noise.
_DECISIVE = 2.4


def ladder(count: int) -> np.ndarray:
    """Neighbourhood sizes that double, up to the whole sample."""
    sizes = SMALLEST_SIZE << np.arange(32)
    return np.append(sizes[sizes < 0.8 * count], count)


@dataclass(frozen=True)
class Gaps:
    """`flat[site, size, d - 1]` is the log ratio of the d-th thickness to the next.

    `curved` is the same once curvature is removed. `ranks[site, size]` counts the directions
    with any thickness at all.
    """

    sizes: np.ndarray
    flat: np.ndarray
    curved: np.ndarray
    ranks: np.ndarray
    radii: np.ndarray


def measure_gaps(chart: Chart, sites: np.ndarray, distances: np.ndarray) -> Gaps:
    """Medians over near, similar sites. `distances` lead from each site to its neighbours."""
    spacing, rounding = _lattice(distances)
    sizes, width = ladder(chart.size), chart.points.shape[1]

    def measure(near: Neighbourhoods, chunk: slice) -> np.ndarray:
        count, floor = near.centred.shape[1], rounding[chunk, None]
        logs = np.log(np.maximum(near.spreads, floor))
        table = np.zeros((len(logs), 2, width + 1), np.float32)
        flat = -np.diff(logs)[:, : max(1, int(count / 2.5))]
        table[:, 0, : flat.shape[1]] = flat
        if count > SMALLEST_SIZE:
            curved = -np.diff(np.log(np.maximum(near.curved()[0], floor)))
            fitted = curved.shape[1]
            if fitted + 1 < logs.shape[1]:
                curved = np.minimum(curved, logs[:, :fitted] - logs[:, fitted + 1, None])
            # Two layers of a lattice lie on a quadric, so wait for a third.
            table[:, 1, :fitted] = curved * (near.radii > 2.1 * spacing[chunk])[:, None]
        rank = np.sum(near.spreads > 1.5 * RESOLUTION * near.spreads[:, :1], axis=1)
        table[:, 0, width] = np.where(rank <= count / 3, np.maximum(rank, 1), width)
        table[:, 1, width] = near.radii
        return table

    tables = []
    # What is known of each site so far: how sparse it is, and its widest gap in each place.
    traits = np.c_[np.log(distances[:, -1] + 1e-100), np.zeros((len(sites), width))].astype(
        np.float32
    )
    for step, size in enumerate(sizes):
        measured = sites[: max(3 * _POOLED_SITES, _OVERLAP * len(chart.points) // size)]
        with stage(step / len(sizes), (step + 1) / len(sizes)):
            table = np.concatenate(map_neighbourhoods(measure, chart, measured, size))
        near = Index(chart.points[measured]).query(chart.points[sites], 2 * _POOLED_SITES).indices
        differences = traits[near] - traits[:, None]
        alike = np.einsum("ijk,ijk->ij", differences, differences).argsort(kind="stable")
        pool = np.take_along_axis(near, alike[:, :_POOLED_SITES], axis=1)
        tables.append(_median(table[pool.T]))
        traits[:, 1:] = np.maximum(traits[:, 1:], np.minimum(tables[-1][:, 0, :-1], _DECISIVE))
    flat, curved = np.stack(tables, axis=2).swapaxes(0, 1)
    return Gaps(sizes, flat[..., :-1], curved[..., :-1], flat[..., -1].astype(int), curved[..., -1])


def _median(stack: np.ndarray) -> np.ndarray:
    """Along the first axis, by a bubble sort of whole layers, which beats np.median on a few."""
    layers = list(stack)
    for top in range(len(layers) - 1, (len(layers) - 1) // 2 - 1, -1):
        for i in range(top):
            layers[i : i + 2] = np.minimum(*layers[i : i + 2]), np.maximum(*layers[i : i + 2])
    return layers[(len(layers) - 1) // 2]


def _lattice(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The step of the grid where distances tie, and the error of rounding to it; otherwise 0.

    Points count as rounded where all squared distances are small multiples of one square.
    """
    squares = (distances / np.maximum(distances[:, :1], 1e-100)) ** 2
    rises = np.diff(squares, prepend=0)
    tied = rises < 10 * RESOLUTION
    quantum = np.where(tied, 1, rises).min(axis=1, keepdims=True)
    multiples = squares / quantum
    rounded = (np.abs(multiples - np.round(multiples)) < 1e-3).all(axis=1) & tied.any(axis=1)
    error = np.sqrt(quantum[:, 0] / 12) * distances[:, 0]
    return tied[:, :4].any(axis=1) * distances[:, 0], rounded * error


@dataclass(frozen=True)
class Readings:
    """For each site: its dimension, the size at which it shows, and by what margin.

    A site is `solid` if no gap beat the rank of its neighbourhood, which is then its dimension.
    """

    dimension: np.ndarray
    size: np.ndarray
    margin: np.ndarray
    solid: np.ndarray


def read_gaps(gaps: Gaps, part_sizes: np.ndarray) -> Readings:
    """Weigh the clear gaps of each site against each other. docs/local-dimension.md explains."""
    sites, steps, width = gaps.flat.shape
    each, d = np.arange(sites), np.arange(1, width + 1)
    # A neighbourhood has left its part once it outgrows it, or its radius leaps.
    leaps = gaps.radii[:, 1:] > np.where(gaps.sizes[1:] > 40, 3, 10) * gaps.radii[:, :-1]
    inside = np.c_[np.ones(sites, bool), leaps.cumsum(axis=1) == 0]
    inside[:, 1:] &= gaps.sizes[1:] <= 1.3 * part_sizes[:, None]
    rank = np.where(inside, gaps.ranks, width).min(axis=1)
    counted = inside[:, :, None] & (d < rank[:, None, None])
    # Doubling the points stretches d directions by 2^(1/d); a gap that opens faster has met
    # another part.
    before, counts = gaps.flat[:, :-1], np.minimum(gaps.sizes[:-1, None], 256)
    expected = np.log1p(4 ** (1 / d) * np.expm1(2 * before)) / 2
    sudden = (gaps.flat[:, 1:] > expected + 0.6) & (counts >= np.maximum(80, 5 * d))
    counted[:, 1:] &= ~np.logical_or.accumulate(sudden, axis=1)
    flat, curved = gaps.flat * counted, gaps.curved * counted

    # Chance opens gaps of order 1/√k, and the rim of a solid ball opens one of its own.
    chance = 1 / np.sqrt(np.minimum(gaps.sizes, 256))[:, None]
    flat_clear = flat > 0.62 + 1.6 * chance
    curved_clear = curved > np.maximum(0.55, 1.05 - 0.03 * d) + 1.2 * chance
    clear = flat_clear | curved_clear
    narrows = (np.maximum.accumulate(flat * flat_clear, axis=1) - flat > 0.4) & counted
    bent = (narrows | (curved_clear & (curved > flat + 0.6))).any(axis=1)
    strength = np.maximum(
        flat_clear * (flat + np.where(d > 1, 0.8, 0.3) * bent[:, None]),
        curved_clear * (curved + (0.3 + 0.7 * np.log(d)) * bent[:, None]),
    )
    so_far = np.maximum.accumulate(strength, axis=1)
    first, best = clear.argmax(axis=1), so_far[:, -1]

    # A lower dimension must beat the gaps above it as they stood when it first became clear.
    standing = np.minimum(so_far, np.where(bent, _DECISIVE + 1, _DECISIVE)[:, None])
    above = np.maximum.accumulate(standing[:, :, ::-1], axis=2)[:, :, ::-1]
    above = np.concatenate([above[:, :, 1:], np.zeros((sites, steps, 1))], axis=2)
    rivals = np.take_along_axis(above, first[:, None], axis=1)[:, 0]
    # Many equally thin directions are surely noise; a single one may be a short side.
    lead = best - np.maximum(rivals, 0.5 + 1.2 / np.sqrt(np.maximum(rank[:, None] - d, 1)))
    wins = lead > 0
    solid = ~wins.any(axis=1)
    dimension = np.where(solid, rank, wins.argmax(axis=1) + 1)

    own = np.maximum(flat, curved)[each, :, dimension - 1] * clear[each, :, dimension - 1]
    own[:, 0] *= ~own[:, 1:2].any(axis=1)
    step = (own >= np.minimum(0.9 * own.max(axis=1), 2)[:, None]).argmax(axis=1)
    step = np.where(solid, np.searchsorted(gaps.sizes, 6 * rank).clip(max=steps - 1), step)
    nearest_miss = np.where(d < dimension[:, None], -lead, np.inf).min(axis=1)
    margin = np.minimum(nearest_miss, np.where(solid, 2, lead[each, dimension - 1]))
    return Readings(dimension, gaps.sizes[step], margin, solid)

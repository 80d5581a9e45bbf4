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


def measure_gaps(chart: Chart, sites: np.ndarray, spacing: np.ndarray) -> Gaps:
    """Medians over nearby sites. `spacing` is the step of the lattice at a site, or 0."""
    sizes, width = ladder(chart.size), chart.points.shape[1]

    def measure(near: Neighbourhoods, chunk: slice) -> np.ndarray:
        count, logs = near.centred.shape[1], np.log(near.spreads)
        table = np.zeros((len(logs), 2, width + 1), np.float32)
        flat = -np.diff(logs)[:, : max(1, int(count / 2.5))]
        table[:, 0, : flat.shape[1]] = flat
        if count > SMALLEST_SIZE:
            curved = -np.diff(np.log(near.curved()[0]))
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
    for step, size in enumerate(sizes):
        measured = sites[: max(2 * _POOLED_SITES, _OVERLAP * len(chart.points) // size)]
        with stage(step / len(sizes), (step + 1) / len(sizes)):
            table = np.concatenate(map_neighbourhoods(measure, chart, measured, size))
        near = Index(chart.points[measured]).query(chart.points[sites], _POOLED_SITES).indices
        pooled = np.sort(table[near[: len(measured)]], axis=1)[:, (near.shape[1] - 1) // 2]
        tables.append(pooled[near[:, 0]])
    flat, curved = np.stack(tables, axis=2).swapaxes(0, 1)
    return Gaps(sizes, flat[..., :-1], curved[..., :-1], flat[..., -1].astype(int), curved[..., -1])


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
    leaps = gaps.radii[:, 1:] > 3 * gaps.radii[:, :-1]
    inside = np.c_[np.ones(sites, bool), leaps.cumsum(axis=1) == 0]
    inside[:, 1:] &= gaps.sizes[1:] <= 1.3 * part_sizes[:, None]
    rank = np.where(inside, gaps.ranks, width).min(axis=1)
    counted = inside[:, :, None] & (d < rank[:, None, None])
    flat, curved = gaps.flat * counted, gaps.curved * counted

    # Chance opens gaps of order 1/√k, and the rim of a solid ball opens one of its own.
    chance = 1 / np.sqrt(np.minimum(gaps.sizes, 256))[:, None]
    flat_clear = flat > 0.62 + 1.6 * chance
    curved_clear = curved > np.maximum(0.55, 1.05 - 0.03 * d) + 1.2 * chance
    clear = flat_clear | curved_clear
    narrows = (np.maximum.accumulate(flat * flat_clear, axis=1) - flat > 0.4) & counted
    bent = (narrows | (curved_clear & (curved > flat + 0.6))).any(axis=1)
    strength = np.maximum(
        flat_clear * (flat + 0.3 * bent[:, None]),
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

"""Gaps between thick and thin directions at every scale."""

from dataclasses import dataclass

import numpy as np

from ...space.lattice import lattice_step, on_lattice, rounding_error
from ...space.neighbours import Index
from ...work import stage
from .chart import RESOLUTION, Chart
from .thickness import Neighbourhoods, map_neighbourhoods

SMALLEST_SIZE = 10
_POOLED_SITES = 9
# Sites whose traits are this far apart, squared, lie in different parts.
_UNLIKE = 6.0
# Each point lies in about this many of the neighbourhoods measured at one size.
_OVERLAP = 8
#: A gap this wide settles the matter: a direction 11 times thinner than the rest is noise.
DECISIVE = 2.4


def ladder(count: int) -> np.ndarray:
    """Neighbourhood sizes that double, up to the whole sample."""
    sizes = SMALLEST_SIZE << np.arange(32)
    return np.append(sizes[sizes < 0.8 * count], count)


@dataclass(frozen=True)
class Gaps:
    """`flat[site, size, d - 1]` is the log ratio of the d-th thickness to the next.

    `curved` is the same once curvature is removed. `ranks[site, size]` counts the directions
    with any thickness at all. `kurtosis` and the absolute `skew` are along each principal axis,
    and `thickness` holds the curved thicknesses.
    """

    sizes: np.ndarray
    flat: np.ndarray
    curved: np.ndarray
    ranks: np.ndarray
    radii: np.ndarray
    kurtosis: np.ndarray
    skew: np.ndarray
    thickness: np.ndarray


def measure_gaps(chart: Chart, sites: np.ndarray, distances: np.ndarray) -> Gaps:
    """Medians over near, similar sites. `distances` lead from each site to its neighbours."""
    spacing = np.where(on_lattice(distances), distances[:, :8].max(axis=1), 0)
    rounding = rounding_error(lattice_step(distances))
    sizes, width = ladder(chart.size), chart.points.shape[1]

    def measure(near: Neighbourhoods, chunk: slice) -> np.ndarray:
        return _measure(near, spacing[chunk, None], rounding[chunk, None])

    # What is known of each site so far: its widest gap in each place, and how sparse it is.
    traits = np.zeros((len(sites), width + 1), np.float32)
    traits[:, -1] = np.log(distances[:, -1] + 1e-100)
    tables = []
    for step, size in enumerate(sizes):
        measured = sites[: max(3 * _POOLED_SITES, _OVERLAP * len(chart.points) // size)]
        with stage(step / len(sizes), (step + 1) / len(sizes)):
            table = np.concatenate(map_neighbourhoods(measure, chart, measured, size))
        near = Index(chart.points[measured]).query(chart.points[sites], 2 * _POOLED_SITES).indices
        differences = traits[near] - traits[:, None]
        unlike = np.einsum("ijk,ijk->ij", differences, differences)
        pool = np.take_along_axis(near, unlike.argsort(kind="stable")[:, :_POOLED_SITES], axis=1)
        tables.append(_median(table[pool.T]))
        flat, curved, *_ = tables[-1].swapaxes(0, 1)
        traits[:, :-1] = np.maximum(traits[:, :-1], np.minimum(flat[:, :-1], DECISIVE))
        if step > 1:
            # A site whose pool is mostly of another part has outgrown its own.
            curved[np.sum(unlike < _UNLIKE, axis=1) <= pool.shape[1] // 2, -1] = np.inf
    flat, curved, *shape = np.stack(tables, axis=2).swapaxes(0, 1)
    ranks, radii = flat[..., -1].astype(int), curved[..., -1]
    return Gaps(sizes, flat[..., :-1], curved[..., :-1], ranks, radii, *shape)


def _measure(near: Neighbourhoods, spacing: np.ndarray, rounding: np.ndarray) -> np.ndarray:
    """The rows of `Gaps` for each site. The rank ends the flat gaps, and the radius the curved."""
    sites, count, width = near.centred.shape
    table = np.zeros((sites, 5, width + 1), np.float32)
    logs = np.log(np.maximum(near.spreads, rounding))
    flat = -np.diff(logs)[:, : max(1, int(count / 2.5))]
    table[:, 0, : flat.shape[1]] = flat
    rank = np.sum(near.spreads > 1.5 * RESOLUTION * near.spreads[:, :1], axis=1)
    table[:, 0, -1] = np.where(rank <= count / 3, np.maximum(rank, 1), width)
    if count > SMALLEST_SIZE:
        thickness = np.maximum(near.curved()[0], rounding)
        table[:, 4, : thickness.shape[1]] = thickness
        curved = -np.diff(np.log(thickness))
        fitted = curved.shape[1]
        if fitted + 1 < logs.shape[1]:
            # The axes left out of the fit must be thin as well.
            curved = np.minimum(curved, logs[:, :fitted] - logs[:, fitted + 1, None])
        # Two layers of a lattice lie on a quadric, so wait for a third.
        table[:, 1, :fitted] = curved * (near.radii[:, None] > 2.1 * spacing)
    table[:, 1, -1] = near.radii
    shown = slice(flat.shape[1] + 1)
    scores = near.axes[:, shown] / near.spreads[:, shown, None] @ near.centred.mT
    squares = scores**2
    for row, other in (2, squares), (3, scores):
        table[:, row, : scores.shape[1]] = np.abs(np.einsum("ijk,ijk->ij", squares, other)) / count
    return table


def _median(stack: np.ndarray) -> np.ndarray:
    """Along the first axis, by a bubble sort of whole layers, which beats np.median on a few."""
    layers = list(stack)
    for top in range(len(layers) - 1, (len(layers) - 1) // 2 - 1, -1):
        for i in range(top):
            layers[i : i + 2] = np.minimum(*layers[i : i + 2]), np.maximum(*layers[i : i + 2])
    return layers[(len(layers) - 1) // 2]

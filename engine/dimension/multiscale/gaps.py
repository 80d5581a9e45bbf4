"""Gaps between thick and thin directions at every scale."""

from typing import NamedTuple

import numpy as np

from ...space.lattice import lattice_step, on_lattice, rounding_error
from ...space.neighbours import Index
from ...work import stage
from .reduced import MOST_CURVED_AXES, RESOLUTION, ReducedSample
from .thickness import Neighbourhoods, map_neighbourhoods

#: A gap this wide settles the matter: a direction 11 times thinner than the rest is noise.
DECISIVE = 2.4
#: A gap under this is never clear: the rim of a ball opens 0.4 among any number of points.
LEAST_GAP = 0.5
# The fewest points that show the plane of a surface.
_SMALLEST_SIZE = 10
# A neighbourhood that holds this share of the sample shows nothing that the whole does not.
_NEARLY_ALL = 0.8
# A median over this many sites has under half the scatter of one.
_POOLED_SITES = 9
# Among k points, chance alone thins the axes beyond the first k / 2.5.
_POINTS_AN_AXIS = 2.5
# Two layers of a lattice lie on a quadric, so a neighbourhood must reach past two steps.
_LATTICE_STEPS = 2.1
# Each point lies in about this many of the neighbourhoods measured at one size.
_OVERLAP = 8
# In many axes only so many sites are measured: each takes half a millisecond at each size.
_FEW_SITES = 150


class Gaps(NamedTuple):
    """Arrays indexed by site, by the neighbourhood `sizes`, and then by direction.

    `flat[..., d - 1]` is the log ratio of the d-th thickness to the next, and `curved` is the same
    once curvature is removed; `thickness` holds those curved thicknesses. `kurtosis` is along each
    principal axis. What too few points cannot show is 0. `ranks` counts the directions with any
    thickness at all.
    """

    sizes: np.ndarray
    flat: np.ndarray
    curved: np.ndarray
    thickness: np.ndarray
    kurtosis: np.ndarray
    ranks: np.ndarray
    radii: np.ndarray


def neighbourhood_sizes(count: int) -> np.ndarray:
    """Sizes that double, up to the whole sample of `count` points."""
    sizes = _SMALLEST_SIZE * 2 ** np.arange(32)
    return np.append(sizes[sizes < _NEARLY_ALL * count], count)


def measure_gaps(reduced: ReducedSample, sites: np.ndarray, distances: np.ndarray) -> Gaps:
    """At every size, medians over near and similar sites. `distances` are to their neighbours."""
    longest_step = np.where(on_lattice(distances), distances[:, :8].max(axis=1), 0)
    rounding = rounding_error(lattice_step(distances))

    def measure(near: Neighbourhoods, chunk: slice) -> tuple[np.ndarray, ...]:
        return _measure(near, longest_step[chunk, None], rounding[chunk, None])

    # What makes sites similar: the widest gap so far at each d, and lastly the log spacing.
    traits = np.zeros((len(sites), reduced.width + 1), np.float32)
    traits[:, -1] = np.log(distances[:, -1] + 1e-100)
    sizes, by_size = neighbourhood_sizes(reduced.size), []
    is_costly = reduced.width > MOST_CURVED_AXES or reduced.space.is_slow_to_search
    affordable = sites[:_FEW_SITES] if is_costly else sites
    for step, size in enumerate(sizes):
        measured = affordable[: max(3 * _POOLED_SITES, _OVERLAP * len(reduced.points) // size)]
        with stage(step / len(sizes), (step + 1) / len(sizes)):
            chunks = map_neighbourhoods(measure, reduced, measured, size)
        index = Index(reduced.points[measured])
        near = index.query(reduced.points[sites], 2 * _POOLED_SITES).indices
        differences = traits[near] - traits[:, None]
        unlike = np.einsum("ijk,ijk->ij", differences, differences)
        pool = np.take_along_axis(near, unlike.argsort(kind="stable")[:, :_POOLED_SITES], axis=1)
        medians = [_median(np.concatenate(part)[pool.T]) for part in zip(*chunks, strict=True)]
        traits[:, :-1] = np.maximum(traits[:, :-1], np.minimum(medians[0], DECISIVE))
        by_size.append(medians)
    return Gaps(sizes, *(np.stack(field, axis=1) for field in zip(*by_size, strict=True)))


def _measure(
    near: Neighbourhoods, longest_step: np.ndarray, rounding: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The arrays of `Gaps` at one size. No direction is thinner than a lattice's `rounding`."""
    sites, count, width = near.centred.shape
    flat, curved = np.zeros((2, sites, width), np.float32)
    thickness, kurtosis = np.zeros((2, sites, width + 1), np.float32)

    logs = np.log(np.maximum(near.spreads, rounding))
    shown = min(logs.shape[1] - 1, max(1, int(count / _POINTS_AN_AXIS)))
    flat[:, :shown] = -np.diff(logs)[:, :shown]
    rank = np.sum(near.spreads > 2 * RESOLUTION * near.spreads[:, :1], axis=1)
    rank = np.where(rank <= count / _POINTS_AN_AXIS, np.maximum(rank, 1), width)

    # The axes left out of a fit must be thin as well, so where they are not, none is made.
    beyond = logs[:, near.curved_axes :][:, :1]
    if count > _SMALLEST_SIZE and (not beyond.size or (logs[:, :1] - beyond > LEAST_GAP).any()):
        curved_spreads = np.maximum(near.curved()[0], rounding)
        fitted = curved_spreads.shape[1]
        thickness[:, :fitted] = curved_spreads
        gaps = -np.diff(np.log(curved_spreads))
        if beyond.size:
            gaps = np.minimum(gaps, logs[:, : fitted - 1] - beyond)
        curved[:, : fitted - 1] = np.where(
            near.radii[:, None] > _LATTICE_STEPS * longest_step, gaps, 0
        )

    scores = near.axes[:, : shown + 1] / near.spreads[:, : shown + 1, None] @ near.centred.mT
    squares = scores**2
    kurtosis[:, : shown + 1] = np.vecdot(squares, squares) / count
    return flat, curved, thickness, kurtosis, rank, near.radii.astype(np.float32)


def _median(stack: np.ndarray) -> np.ndarray:
    """Along the first axis. On nine layers, bubble sort is many times faster than np.median."""
    layers, middle = list(stack), (len(stack) - 1) // 2
    for top in range(len(layers) - 1, middle - 1, -1):
        for i in range(top):
            layers[i : i + 2] = np.minimum(*layers[i : i + 2]), np.maximum(*layers[i : i + 2])
    return layers[middle]

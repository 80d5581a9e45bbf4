"""Leaving out repeated rows, which would make every estimate from distances collapse."""

import numpy as np

from ..analysis import Context
from ..dimension.overall.estimate import likelihood_readings
from ..work import stage
from .repeats import unequal_rows
from .spaces import Space
from .subsample import some_rows

_PROBES = 500
# The larger a clump, the wider the gap round it must be before it counts as one point:
# its most points, the ratio of distances across the gap, and the fewest pairs that show it.
_CLUMPS = (128, 100, 4), (16, 10, 4), (4, 3, 12)


def distinct_points(context: Context, most: int | None = None, seed: int = 0) -> Space:
    """The sample without repeats, thinned at random to `most` points, with notes that say so."""
    size = context.space.size
    rows = unequal_rows(context.space)
    repeats = size - len(rows)
    if most is not None and len(rows) > most:
        context.note(f"Estimated from {most:,} of the {size:,} points, chosen at random.")
        rows = rows[some_rows(len(rows), most, np.random.default_rng(seed))]
    kept, space = without_near_repeats(context.space, rows)
    if repeats := repeats + len(rows) - len(kept):
        context.note(f"Repeated or nearly repeated rows left out: {repeats:,}.")
    return space


def without_near_repeats(whole: Space, rows: np.ndarray) -> tuple[np.ndarray, Space]:
    """`rows` with one of each tight cluster left, and their space."""
    space = whole if len(rows) == whole.size else whole.subset(rows)
    with stage(0, 0):
        tolerance = max(_repeat_distance(space), space.resolution)
        while True:
            near = space.nearest(2)
            earlier = near.indices < np.arange(space.size)[:, None]
            kept = np.flatnonzero(~(earlier & (near.distances <= tolerance)).any(axis=1))
            if len(kept) == space.size or len(kept) < 2:
                return rows, space
            rows, space = rows[kept], space.subset(kept)


def is_evenly_spaced(space: Space) -> bool:
    """Whether nearest distances vary far less than a random sample's, as on a lattice."""
    logs = np.log(space.nearest(2).distances[:, 0])
    reading = likelihood_readings(space, 16, _probes(space))[-1]
    # Among random points the product is about 1.3.
    return bool(reading * logs.std() < 0.4)


def _repeat_distance(space: Space) -> float:
    """A distance that parts near repeats from true neighbours, or 0.

    It lies in a range that holds almost no neighbour distances, though many are shorter. The
    points must have neighbours on both sides of it, which a tiny part of the shape has not.
    """
    near = space.nearest(min(_CLUMPS[0][0], space.size // 4 + 1), _probes(space)).distances
    for most, ratio, fewest in _CLUMPS:
        distances = near[near[:, :most][:, -1] > ratio * near[:, 0], :most]
        pooled = np.sort(distances, axis=None)
        shorter = np.searchsorted(pooled, pooled, "right")
        reached = np.searchsorted(pooled, ratio * pooled, "right")
        begun = np.searchsorted(np.sort(distances[:, 0]), pooled, "right")
        ended = np.searchsorted(np.sort(distances[:, -1]), ratio * pooled, "right")
        growth = np.where((shorter >= fewest) & (ended < 0.1 * begun), reached / shorter, np.inf)
        if growth.min(initial=np.inf) < 1.05:
            return float(pooled[growth.argmin()] * np.sqrt(ratio))
    return 0.0


def _probes(space: Space) -> np.ndarray:
    return some_rows(space.size, _PROBES)

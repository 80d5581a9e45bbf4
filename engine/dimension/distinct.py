"""Leaving out repeated rows, which would make every estimate from distances collapse."""

import numpy as np

from ..analysis import Context
from ..spaces import Space
from ..work import stage
from .estimate import likelihood_readings, some_rows
from .repeats import without_repeats

_PROBES = 500
_PROBED_NEIGHBOURS = 32
_EMPTY_RATIO = 10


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


def unequal_rows(space: Space) -> np.ndarray:
    """The first of each set of equal rows."""
    return np.sort(np.unique(without_repeats(space)[1], return_index=True)[1])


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
    reading = likelihood_readings(
        space, 16, some_rows(space.size, _PROBES, np.random.default_rng(0))
    )[-1]
    # Among random points the product is about 1.3.
    return bool(reading * logs.std() < 0.4)


def _repeat_distance(space: Space) -> float:
    """A distance that parts near repeats from true neighbours, or 0.

    It lies in a tenfold range that holds almost no neighbour distances, though many are shorter.
    Only points with neighbours on both sides count, since a small part of the shape has none.
    """
    probes = some_rows(space.size, _PROBES, np.random.default_rng(0))
    distances = space.nearest(min(_PROBED_NEIGHBOURS, space.size // 4 + 1), probes).distances
    straddling = distances[:, -1] > _EMPTY_RATIO * distances[:, 0]
    pooled = np.sort(distances[straddling], axis=None)
    shorter = np.searchsorted(pooled, pooled, "right")
    in_range = np.searchsorted(pooled, _EMPTY_RATIO * pooled, "right") - shorter
    empty = (in_range <= 0.02 * shorter) & (shorter >= 4) & (shorter + in_range < len(pooled))
    if not empty.any():
        return 0.0
    return float(pooled[np.argmax(empty)] * np.sqrt(_EMPTY_RATIO))

"""Tests that tell a path that explores a set from a curve whose rows are merely in order."""

import math

import numpy as np

from .. import work
from .timeline import PROBES, Timeline

#: Consecutive rows correlate at least this much if they are close enough in time to be followed.
CORRELATED = 0.5
#: On a curve, a point's four nearest are the two rows before it and the two after.
_NEIGHBOURS = 4
#: The least share of a coarse sample's neighbours that are over a quarter of the record apart.
#: It is 9/16 for a path that forgets where it was, and near 0 for a spiral, a grid or a mesh.
_RETURNING = 0.25
#: Laps, or the two ends of a closed curve, are at most a step apart; the rest allows for noise.
_RETRACING_STEPS = 1.2
_PERIODS_TRIED = 16
#: Squared third differences grow as this power of the lag: 0 for noise, 1 for diffusion, 3 for
#: diffusion with inertia, and 6 for a smooth curve. A random walk stays between these bounds.
_WALK_POWERS = 0.6, 3.5
#: It does so over this many doublings of the lag. A noisy curve passes from 0 to 6 in two.
_WALK_OCTAVES = 4
#: A power that rises by more than this over those doublings shows a drift that outgrows chance.
_DRIFT_RISE = 1.3
#: Steps whose squares vary by less than this share are constructed, as in Koch's curve.
_EQUAL_STEPS = 0.02
_LONGEST_LAG = 256
_DISTANCES_AT_ONCE = 2_000_000


def share_in_time(timeline: Timeline, every: int) -> float:
    """Among every k-th row, the share of neighbours in space that are neighbours in time."""
    points = timeline.at(np.arange(0, len(timeline), every))
    return float(np.mean(_neighbour_lags(points) <= _NEIGHBOURS // 2))


def returns(timeline: Timeline) -> bool:
    """Whether the path comes back to where it was long before."""
    points = timeline.at(timeline.starts(0))
    return bool(np.mean(_neighbour_lags(points) > len(points) / 4) >= _RETURNING)


def is_closed_curve(timeline: Timeline) -> bool:
    """Whether the rows go round one closed curve, once or more: some late row starts it anew."""
    size = len(timeline)
    steps = timeline.squared_differences(1)
    late = np.arange(size // 2, size)
    squares = ((timeline.at(late) - timeline.at(np.arange(1))) ** 2).sum(axis=1)
    for period in late[np.argsort(squares)[:_PERIODS_TRIED]]:
        moments = np.linspace(0, size - 1 - period, PROBES).astype(int)
        gaps = ((timeline.at(moments + period) - timeline.at(moments)) ** 2).sum(axis=1)
        # The two ends alone are a single gap, which is compared with the longer of the steps.
        allowed = np.quantile(steps, 0.95) if period == size - 1 else steps.mean()
        if gaps.mean() <= _RETRACING_STEPS**2 * allowed:
            return True
    return False


def is_random_walk(timeline: Timeline) -> bool:
    """Whether the path is as rough as diffusion, over a wide range of lags."""
    steps = timeline.squared_differences(1)
    steps = steps / (steps.max() or 1)
    if steps.std() <= _EQUAL_STEPS * steps.mean():
        return False
    lags = [2**n for n in range(min(_LONGEST_LAG, timeline.longest_run // 6).bit_length())]
    roughness = [np.median(timeline.squared_differences(lag, order=3)) for lag in lags]
    if len(lags) <= _WALK_OCTAVES or not all(roughness):
        return False
    powers = np.lib.stride_tricks.sliding_window_view(np.diff(np.log2(roughness)), _WALK_OCTAVES)
    low, high = _WALK_POWERS
    is_rough = (powers.min(axis=1) >= low) & (powers.max(axis=1) <= high)
    return bool(np.any(is_rough & (powers[:, -1] - powers[:, 0] <= _DRIFT_RISE)))


def _neighbour_lags(points: np.ndarray) -> np.ndarray:
    """For some of the points, how many places away in the list their nearest are."""
    centred = points - points.mean(axis=0)
    halves = (centred**2).sum(axis=1) / 2
    queries = np.linspace(0, len(points) - 1, PROBES // 2).astype(int)
    blocks = min(len(queries), math.ceil(len(queries) * len(points) / _DISTANCES_AT_ONCE))
    lags = []
    for block in np.array_split(queries, blocks):
        work.progress(0)
        remoteness = halves - centred[block] @ centred.T
        remoteness[np.arange(len(block)), block] = np.inf
        nearest = np.argpartition(remoteness, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
        lags.append(nearest - block[:, None])
    return np.abs(np.concatenate(lags))

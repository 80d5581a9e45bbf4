"""Tests that tell a path that explores a set from a curve whose rows are merely in order."""

import math

import numpy as np

from .. import work
from .column_values import FEWEST_ROWS, standardised
from .timeline import MOST_MOMENTS, PROBES, Timeline
from .tones import share_beyond_tones

#: Consecutive rows correlate at least this much if they are close enough in time to be followed.
CORRELATED = 0.5
#: Fewer rows cannot show that they are a signal or a path.
SHORTEST_PATH = 60
#: On a curve, a point's four nearest are the two rows before it and the two after.
_NEIGHBOURS = 4
#: The least share of a coarse sample's neighbours that are over this share of the record apart.
#: It is 9/16 for a path that forgets where it was, and near 0 for a spiral, a grid or a mesh.
_RETURNING = 0.25
#: The ends of a closed curve are a step apart, and its laps as far as noise puts them. Each may be
#: exceeded by this factor.
_SLACK = 1.3
#: A squared gap under this share of a squared step is no gap.
_ROUNDING = 1e-6
#: The late rows nearest to the first that are tried as a lap's end, and the steps that refine each.
_PERIODS_TRIED, _REFINEMENTS = 8, 4
#: The joint of a closed curve is no longer than this share of its steps, but for the slack.
_USUAL_STEPS = 0.95
#: Squared third differences grow as this power of the lag: 0 for noise, 1 for diffusion, 3 for
#: diffusion with inertia, and 6 for a smooth curve. A random walk stays between these bounds.
_WALK_POWERS = 0.6, 3.5
#: It does so over four doublings of the lag, or three in a short run. A noisy curve passes from 0
#: to 6 in two.
_WALK_OCTAVES = 3, 4
#: Squared first differences grow as the lag in diffusion, and as its square along a line.
_STRAIGHT_POWER = 1.5
#: Its differences are nearly normal: see `_kurtosis`. Those of a fractal curve, such as Koch's,
#: are more alike, and those of a mesh or of a Cantor set have jumps.
_WALK_KURTOSES = 0.6, 3.5
#: A helix, a spiral or a knot is drawn with up to three tones, each perhaps growing or fading.
_DRAWN_TONES = 3
#: They left at most this share of the variance of 25 such curves, and more of a random path that
#: turns twice.
_UNDRAWN_SHARE = 0.002
#: Tones are sought in this many rows, evenly spaced, which follow up to about 30 turns.
_TONE_ROWS = 128
#: A velocity is taken over one in this many parts of a run, to average out noise but not turns.
_VELOCITIES = 40
#: A curve that is drawn at a steady speed has a kurtosis of 0, and a path of few turns a low one.
_WANDERING_KURTOSES = 0.12, 3.5
#: A sum of k exponential gaps adds up to this much over k to it.
_SORTED_KURTOSIS = 8
#: A normal acceleration never reaches this many times its median; a grid's next line does.
_JUMP = 10
#: With a column that follows time this closely, the path is a graph over that column.
_GRAPH_CORRELATION = 0.95
#: These take 16 MB, and a few milliseconds between chances to cancel.
_DISTANCES_AT_ONCE = 2_000_000


def share_in_time(timeline: Timeline, every: int) -> float:
    """Among every k-th row, the share of neighbours in space that are neighbours in time."""
    points = timeline.at(np.arange(0, len(timeline), every))
    return float(np.mean(_neighbour_lags(points) <= _NEIGHBOURS // 2))


def returns(timeline: Timeline) -> bool:
    """Whether the path comes back to where it was long before."""
    points = timeline.at(timeline.starts(0))
    return bool(np.mean(_neighbour_lags(points) > _RETURNING * len(points)) >= _RETURNING)


def is_closed_curve(timeline: Timeline) -> bool:
    """Whether the rows go round one closed curve, once or more."""
    return _ends_meet(timeline) or has_laps(timeline)


def has_laps(timeline: Timeline) -> bool:
    """Whether the path starts anew at some late row, and retraces itself from there."""
    late = np.arange(len(timeline) // 2, len(timeline) - 1)
    squares = ((timeline.at(late) - timeline.at(np.arange(1))) ** 2).sum(axis=1)
    noise = 2 * timeline.noise_variance()
    periods = late[np.argsort(squares)[:_PERIODS_TRIED]]
    allowed = _SLACK**2 * noise + _ROUNDING * timeline.squared_differences(1).mean()
    return any(_squared_lap_gap(timeline, period) <= allowed for period in periods)


def _ends_meet(timeline: Timeline) -> bool:
    """Whether the path runs from its end into its start as smoothly as it runs elsewhere."""
    joint = timeline.at(np.arange(-2, 2) % len(timeline))
    steps = timeline.squared_differences(1)
    if np.sum((joint[2] - joint[1]) ** 2) > _SLACK**2 * np.quantile(steps, _USUAL_STEPS):
        return False
    bends = timeline.squared_differences(1, order=2)
    is_repeated = np.sum((joint[2] - joint[1]) ** 2) <= bends.max(initial=0)
    sharpest = (np.diff(joint, 2, axis=0) ** 2).sum(axis=1).max()
    return bool(is_repeated or sharpest <= _SLACK**2 * bends.max(initial=0))


def _squared_lap_gap(timeline: Timeline, period: float) -> float:
    """The mean between the path and itself a period later, once that is refined (Gauss–Newton)."""
    moments = np.linspace(0, max(len(timeline) - 2 - period, 0), PROBES // 4).astype(int)
    here = timeline.at(moments)
    velocity = 2 * (timeline.between(moments + 0.5) - here)
    gaps, least = np.zeros(()), np.inf
    for _ in range(_REFINEMENTS):
        period -= np.clip(np.sum(gaps * velocity) / (np.sum(velocity**2) or 1), -1, 1)
        gaps = timeline.between(np.minimum(moments + period, len(timeline) - 1)) - here
        least = min(least, (gaps**2).sum(axis=1).mean())
    return least


def is_random_walk(timeline: Timeline) -> bool:
    """Whether the path is as rough and as random as diffusion, over a wide range of lags."""
    octaves = min(PROBES, timeline.longest_run // 6).bit_length()
    lags = [2**octave for octave in range(octaves)]
    roughness = [np.median(timeline.squared_differences(lag, order=3)) for lag in lags]
    if not all(roughness):
        return False
    all_powers = np.diff(np.log2(roughness))
    span = int(np.clip(octaves - 3, *_WALK_OCTAVES))
    for first in range(octaves - span):
        powers = all_powers[first : first + span]
        if _are_within(powers, *_WALK_POWERS):
            # With inertia, first differences change too slowly to show their distribution.
            order = 1 if powers.mean() < 2 else 3
            # Sorted points of a curve are as rough, but between them the curve goes straight on.
            near, far = (timeline.squared_differences(lags[first + k]).mean() for k in (0, 2))
            if order == 1 and far > 4**_STRAIGHT_POWER * near:
                return False
            longest = max(lags[first], timeline.longest_run / FEWEST_ROWS)
            rough_lags = [lag for lag in lags[first : first + span + 1] if lag <= longest]
            kurtoses = [
                _kurtosis(timeline.differences(lag, order), min(PROBES, len(timeline) / lag))
                for lag in rough_lags
            ]
            return _are_within(np.array(kurtoses), *_WALK_KURTOSES)
    return False


def wanders(timeline: Timeline) -> bool:
    """Whether the path, however smooth, has a random velocity and is no sum of a few tones."""
    run = timeline.longest()
    if len(run) < FEWEST_ROWS:
        return False
    lag, (least, most) = math.ceil(len(run) / _VELOCITIES), _WANDERING_KURTOSES
    bends = np.square(np.diff(timeline.at(run[:MOST_MOMENTS]), 2, axis=0)).sum(axis=1)
    # Random points of a curve, once sorted, have a speed that is new in every row.
    if not timeline.has_clock and 2 * bends.mean() > timeline.squared_differences(1).mean():
        least += _SORTED_KURTOSIS / lag
    has_jumps = bends.max() > _JUMP**2 * np.median(bends)
    if has_jumps or not least <= _kurtosis(timeline.differences(lag)) <= most:
        return False
    rows = timeline.at(run[:: math.ceil(len(run) / _TONE_ROWS)])
    # Twice the noise, since that is known only roughly.
    allowed = _UNDRAWN_SHARE + 2 * timeline.noise_variance() / (timeline.variance() or 1)
    if share_beyond_tones(rows, _DRAWN_TONES, len(rows) // 2) <= allowed:
        return False
    trends = standardised(np.linspace(0, 1, len(rows))) @ standardised(rows) / len(rows)
    return bool(np.abs(trends).max() <= _GRAPH_CORRELATION)


def _are_within(values: np.ndarray, low: float, high: float) -> bool:
    return bool(low <= values.min() and values.max() <= high)


def _kurtosis(vectors: np.ndarray, independent: float = math.inf) -> float:
    """The variance of the squared lengths, over 2 tr C², which it is for a normal distribution.

    If only m of them are `independent`, chance adds (tr C)² / m to tr C².
    """
    if not vectors.any():
        return 0.0
    scaled = vectors / np.abs(vectors).max()
    covariance = scaled.T @ scaled / len(scaled)
    squares = (covariance**2).sum()
    squares = max(squares - covariance.trace() ** 2 / independent, squares / 10)
    return float((scaled**2).sum(axis=1).var() / (2 * squares))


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

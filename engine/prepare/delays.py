"""Delay coordinates, which rebuild the state of a system from one or a few of its signals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from .. import work
from ..errors import InputError
from ..parameters import AUTO, Auto, Switch, Whole, declare
from ..space.subsample import some_rows
from . import paths
from .step import Draft, Evidence, StepType, Transformed, listed
from .timeline import PROBES, Timeline

#: Three signals are seldom too few for a state that a sample of ordinary size can resolve.
_MOST_SIGNALS = 3
FEWEST_ROWS = 200
_LONGEST = 8
#: A record holds at least this many delays, which for a tone is three and a half periods.
_FEWEST_DELAYS = 14
#: The autocorrelation of a longer run is taken on this many of its rows.
_MOST_CORRELATED = 2**17
_MOST_CANDIDATES = 8000
#: Values this many standard deviations apart count as equal. Without such a blur, the nearest
#: value of an exact tone is always the one at the same phase.
_BLUR = 0.02
#: Pearson's χ² with 9 degrees of freedom exceeds this once in a million.
_DEPENDENT = 45
#: Kolmogorov's statistic of a random sample falls below this twice in 10⁸.
_TOO_EVEN = 0.25
#: A neighbour is false if, two delays on, it is this many standard deviations away.
_PARTED = 0.7
#: With this share of false neighbours, the signals do not determine the state.
_MANY_FALSE = 0.12
#: With no more than this share, they do.
_FEW_FALSE = 0.03
#: Where rows meet every phase, windows between them are no further from the sample than its own.
_GAPPED = 1.5
#: Values in a table of delay coordinates: 2 GB.
_MOST_VALUES = 250_000_000


@dataclass(frozen=True)
class Parameters:
    delay: int | Auto = declare(Whole(AUTO, "The rows from one coordinate to the next.", low=1))
    length: int | Auto = declare(
        Whole(AUTO, "The number of values taken from each signal.", low=2, high=1000)
    )
    stagger: bool | Auto = declare(
        Switch(AUTO, "Start each window a random part of a row late, by interpolation.")
    )


class Unfolding(NamedTuple):
    """The shares of false neighbours among the signals alone, and among windows of `length`."""

    length: int
    false_before: float
    false_after: float


def delays(draft: Draft, parameters: Parameters) -> Transformed:
    """Each row x(t) becomes x(t), x(t + delay), … with `length` values of each signal (Takens).

    Left to themselves, the delay is the lag at which the autocorrelation falls fastest, and the
    length is one more than false nearest neighbours need. No window spans two runs: rows too near
    the end of a run repeat its last whole window. Windows are staggered if the sampling keeps in
    step with the signal, and so meets only a few of its phases.
    """
    timeline = Timeline.of(draft)
    delay = natural_delay(timeline) if parameters.delay == AUTO else parameters.delay
    length = parameters.length
    if length == AUTO:
        length = _unfolding(list(_false_shares(timeline, delay))).length
    span, names = delay * (length - 1), draft.cloud.columns
    if span + 1 >= timeline.longest_run:
        raise InputError(
            f"A window of {span + 1:,} rows is too long for a run of {timeline.longest_run:,}."
        )
    if draft.cloud.points.size * length > _MOST_VALUES:
        raise InputError(f"That would make {len(names) * length:,} coordinates, which is too many.")
    lags = delay * np.arange(length)
    stagger = _is_in_step(timeline, lags) if parameters.stagger == AUTO else parameters.stagger
    starts = _window_starts(timeline, span)
    if stagger:
        points = _staggered_windows(timeline, starts, lags)
    else:
        points = draft.cloud.points[timeline.rows[starts[:, None] + lags]].reshape(len(starts), -1)
    columns = [f"{name}[+{lag}]" if lag else name for lag in lags for name in names]
    rows = "row" if delay == 1 else "rows"
    action = f"Took {length} values of {listed(names)}, {delay:,} {rows} apart, as coordinates"
    if stagger:
        action += ", starting between the rows"
    used = Parameters(delay, length, stagger)
    return Transformed(draft.with_points(points, columns), used, action)


def _staggered_windows(timeline: Timeline, starts: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """Equal starts give equal windows. The last of a run has no room to start late."""
    late = np.random.default_rng(0).random(len(timeline))[starts]
    times = np.minimum(starts + late, timeline.run_of(starts)[1] - lags[-1])
    signals = [replace(timeline, points=column[:, None]) for column in timeline.points.T]
    return np.hstack([signal.between(times + lag) for lag in lags for signal in signals])


def _is_in_step(timeline: Timeline, lags: np.ndarray) -> bool:
    """Whether the windows that start between rows fall into gaps that those on rows leave."""
    if timeline.points.shape[1] > _MOST_SIGNALS or timeline.correlation(1) < paths.CORRELATED:
        return False
    starts = timeline.starts(lags[-1], _MOST_CANDIDATES)
    windows = timeline.at(starts[:, None] + lags).reshape(len(starts), -1)
    probes = some_rows(len(starts), PROBES // 2)
    own = cdist(windows[probes], windows)
    own[np.arange(len(probes)), probes] = np.inf
    staggered = cdist(_staggered_windows(timeline, starts[probes], lags), windows)
    return bool(staggered.min(axis=1).mean() > _GAPPED * own.min(axis=1).mean())


def _window_starts(timeline: Timeline, span: int) -> np.ndarray:
    """For each row, the moment at which its window starts.

    A run that is shorter than a window has none of its own, and repeats the one before it.
    """
    whole = timeline.starts(span, len(timeline))
    moments = np.zeros(len(timeline.points), dtype=int)
    moments[timeline.rows] = np.arange(len(timeline))
    return whole[np.maximum(np.searchsorted(whole, moments, side="right") - 1, 0)]


def evidence(draft: Draft) -> Evidence | None:
    size, width = draft.cloud.points.shape
    if width > _MOST_SIGNALS or size < FEWEST_ROWS:
        return None
    timeline = Timeline.of(draft)
    if not (_may_be_one_signal if width == 1 else _may_be_signals)(timeline):
        return None
    delay = natural_delay(timeline)
    if _FEWEST_DELAYS * delay > timeline.longest_run:
        return None
    shares = _false_shares(timeline, delay)
    before = next(shares, 0.0)
    if before < _MANY_FALSE:
        return None
    found = _unfolding([before, *shares])
    if found.false_after > _FEW_FALSE:
        return None
    reason = (
        f"The rows are a signal in time: {100 * before:.0f} % of near values soon part, but only "
        f"{100 * found.false_after:.0f} % of near windows do."
    )
    return Evidence(reason, {"delay": delay, "length": found.length})


def _may_be_one_signal(timeline: Timeline) -> bool:
    if not _depends_on_last(timeline):
        return False
    if timeline.correlation(1) >= paths.CORRELATED:
        return paths.returns(timeline)
    return not _is_evenly_spread(timeline.points[:_MOST_CANDIDATES, 0])


def _may_be_signals(timeline: Timeline) -> bool:
    if timeline.correlation(1) < paths.CORRELATED or not paths.returns(timeline):
        return False
    return timeline.has_clock or not paths.is_closed_curve(timeline)


def _is_evenly_spread(values: np.ndarray) -> bool:
    """More evenly than by chance, as in Sobol's sequence, which samples a segment by a rule."""
    ordered = np.sort(values)
    error = np.abs(ordered - np.linspace(ordered[0], ordered[-1], len(ordered))).max()
    return bool(error * len(ordered) ** 0.5 <= _TOO_EVEN * np.ptp(ordered))


def _depends_on_last(timeline: Timeline) -> bool:
    """Pearson's χ² test of consecutive values in four classes. Unlike correlation, it sees maps."""
    pairs = timeline.at(timeline.starts(1, 4 * PROBES)[:, None] + np.arange(2))[:, :, 0]
    if len(pairs) < PROBES // 2:
        return False
    classes = np.searchsorted(np.quantile(pairs, [0.25, 0.5, 0.75]), pairs)
    counts = np.bincount(classes @ [4, 1], minlength=16).reshape(4, 4)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(pairs)
    return bool(((counts - expected) ** 2 / np.maximum(expected, 1)).sum() > _DEPENDENT)


def _blurred(timeline: Timeline) -> Timeline:
    """In standard deviations of the widest signal, with noise of `_BLUR`."""
    points = timeline.at(np.arange(len(timeline)))
    points = (points - points.mean(axis=0)) / (points.std(axis=0).max() or 1)
    points += np.random.default_rng(0).normal(0, _BLUR, points.shape)
    return replace(timeline, points=points, rows=np.arange(len(timeline)))


def natural_delay(timeline: Timeline) -> int:
    """Where the autocorrelation falls fastest: a quarter of a tone's period, and 1 for a map."""
    run = np.diff(timeline.bounds).argmax()
    values = timeline.at(np.arange(*timeline.bounds[run : run + 2])[:_MOST_CORRELATED])
    values = values - values.mean(axis=0)
    if len(values) < 4 or not values.any():
        return 1
    size = 2 ** (2 * len(values) - 1).bit_length()
    spectrum = np.fft.rfft(values / np.abs(values).max(), size, axis=0)
    covariance = np.fft.irfft((np.abs(spectrum) ** 2).sum(axis=1))[: len(values)]
    if covariance[1] < paths.CORRELATED * covariance[0]:
        return 1
    # Lag 0 holds the noise too, so the fall is measured from lag 1.
    fall = covariance[1:] / covariance[1]
    early, uncorrelated = np.argmax(fall < 0.8), np.argmax(fall < 0)
    slopes = np.gradient(fall)[early : uncorrelated + 2]
    return int(1 + early + slopes.argmin())


def _false_shares(timeline: Timeline, delay: int) -> Iterator[float]:
    """The share of false nearest neighbours among windows of 1, 2, … values (Kennel et al.)."""
    timeline = _blurred(timeline)
    span = (_LONGEST + 1) * delay
    probes = timeline.starts(span, seed=1)
    candidates = timeline.starts(span, _MOST_CANDIDATES)
    if len(probes) < 2:
        return
    # Theiler's window: rows of the same passage are near whatever the length.
    squares = np.where(np.abs(probes[:, None] - candidates) <= 2 * delay, np.inf, 0).astype("f4")
    for lag in range(0, _LONGEST * delay, delay):
        work.progress(0)
        own, others = timeline.at(probes + lag), timeline.at(candidates + lag)
        for column, other in zip(own.T.astype("f4"), others.T.astype("f4"), strict=True):
            squares += (column[:, None] - other) ** 2
        ahead = lag + delay * np.arange(1, 3)
        nearest = candidates[squares.argmin(axis=1)]
        gaps = timeline.at(probes[:, None] + ahead) - timeline.at(nearest[:, None] + ahead)
        yield float(np.mean(np.abs(gaps).max(axis=(1, 2)) > _PARTED))


def _unfolding(shares: list[float]) -> Unfolding:
    if not shares:
        return Unfolding(2, 1.0, 1.0)
    enough = next(n for n, share in enumerate(shares, 1) if share <= min(shares) + 0.01)
    return Unfolding(enough + 1, shares[0], shares[enough - 1])


STEP = StepType("Delay coordinates", Parameters, delays, evidence)

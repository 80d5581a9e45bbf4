"""Delay coordinates, which rebuild the state of a system from one or a few of its signals."""

from dataclasses import dataclass, replace

import numpy as np

from ..cloud import MAX_VALUES
from ..errors import InputError
from ..parameters import AUTO, Auto, Switch, Whole, declare
from . import paths
from .clock import SHORTEST_RUN
from .column_values import swings
from .raster import is_raster
from .step import Draft, Evidence, StepType, Transformed, listed
from .timeline import MOST_MOMENTS, PROBES, Timeline
from .tones import is_tone, tone_between
from .unfolding import FEW_FALSE, best_unfolding, false_shares, natural_delay, unfolding_at

#: Three signals are seldom too few for a state that a sample of ordinary size can resolve.
_MOST_SIGNALS = 3
#: Fewer rows leave too few windows to count false neighbours among.
SHORTEST_RECORD = 200
#: A record holds at least this many delays, which for a tone is three and a half periods.
_FEWEST_DELAYS = 14
#: Pearson's χ² with 9 degrees of freedom exceeds this once in a million.
_DEPENDENT = 45
#: Kolmogorov's statistic of a random sample is below this one time in three, and that of Sobol's
#: sequence with 5 % of noise nearly always.
_TOO_EVEN = 0.75
#: With this share of false neighbours, the signals do not determine the state.
_MANY_FALSE = 0.12
#: With a shorter delay, a signal changes too much within a row for a cubic to follow it.
_SHORTEST_INTERPOLATED = 3
_TOO_SHORT = "The rows are a signal in time, but too short a one to rebuild its states."
_UNPREDICTABLE = "The rows are a signal in time, but too short or too random to be predicted."
_CAVEAT = "A longer or cleaner signal would tell."


@dataclass(frozen=True)
class Parameters:
    delay: int | Auto = declare(Whole(AUTO, "The rows from one coordinate to the next.", low=1))
    length: int | Auto = declare(
        Whole(AUTO, "The number of values taken from each signal.", low=2, high=1000)
    )
    stagger: bool = declare(
        Switch(False, "Start each window a random part of a row late, by interpolation.")
    )


def delays(draft: Draft, parameters: Parameters) -> Transformed:
    """Each row x(t) becomes x(t), x(t + delay), … with `length` values of each signal (Takens).

    Left to themselves, the delay comes from the autocorrelation, and the length from false nearest
    neighbours. No window spans two runs: rows too near the end of a run repeat its last whole
    window. A steady clock meets a periodic signal on a lattice of phases, which `stagger` fills in.
    """
    timeline = Timeline.of(draft)
    delay, length = parameters.delay, parameters.length
    if delay == AUTO or length == AUTO:
        found = best_unfolding(timeline) if delay == AUTO else unfolding_at(timeline, delay, delay)
        delay, length = found.delay, found.length if length == AUTO else length
    span, names = delay * (length - 1), draft.cloud.columns
    if span + 1 >= timeline.longest_run:
        raise InputError(
            f"A window of {span + 1:,} rows is too long for a run of {timeline.longest_run:,}."
        )
    if draft.cloud.points.size * length > MAX_VALUES:
        raise InputError(f"That would make {len(names) * length:,} coordinates, which is too many.")
    lags = delay * np.arange(length)
    starts = _window_starts(timeline, span)
    if parameters.stagger:
        points = _staggered_windows(timeline, starts, lags)
    else:
        points = draft.cloud.points[timeline.rows[starts[:, None] + lags]].reshape(len(starts), -1)
    columns = [f"{name}[+{lag}]" if lag else name for lag in lags for name in names]
    rows = "row" if delay == 1 else "rows"
    action = f"Took {length} values of {listed(names)}, {delay:,} {rows} apart, as coordinates"
    if parameters.stagger:
        action += ", starting between the rows"
    used = Parameters(delay, length, parameters.stagger)
    return Transformed(draft.with_points(points, columns), used, action)


def _staggered_windows(timeline: Timeline, starts: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """Equal starts give equal windows. The last of a run has no room to start late."""
    late = np.random.default_rng(0).random(len(timeline))[starts]
    times = np.minimum(starts + late, timeline.run_of(starts)[1] - lags[-1])
    if is_tone(timeline) and natural_delay(timeline) < _SHORTEST_INTERPOLATED:
        return np.column_stack([tone_between(timeline, times + lag) for lag in lags])
    signals = [replace(timeline, points=column[:, None]) for column in timeline.points.T]
    return np.hstack([signal.between(times + lag) for lag in lags for signal in signals])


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
    if width > _MOST_SIGNALS or size < paths.SHORTEST_PATH:
        return None
    timeline = Timeline.of(draft)
    is_smooth = timeline.correlation(1) >= paths.CORRELATED
    if width == 1 and not _may_be_one_signal(timeline, is_smooth):
        return None
    if width > 1 and (not is_smooth or not _may_be_signals(timeline) or draft.once(is_raster)):
        return None
    # Several signals that fail are still a path, on which thinning has its say.
    is_lone_record = width == 1 and (is_smooth or timeline.has_clock)
    delay = natural_delay(timeline)
    if size < SHORTEST_RECORD or _FEWEST_DELAYS * delay > timeline.longest_run:
        return _undecided(timeline, delay, _TOO_SHORT) if is_lone_record else None
    is_one_tone = is_tone(timeline)
    is_followed = is_one_tone or delay >= _SHORTEST_INTERPOLATED
    signals = _at_every_phase(timeline) if is_followed and width == 1 else timeline
    before = next(false_shares(signals, delay, delay), 0.0)
    if before < _MANY_FALSE:
        return None
    found = best_unfolding(timeline)
    if found.false > FEW_FALSE and not is_one_tone:
        return _undecided(timeline, delay, _UNPREDICTABLE) if is_lone_record else None
    reason = (
        f"The rows are a signal in time: {100 * before:.0f} % of near values soon part, against "
        f"{100 * found.false:.0f} % of near windows."
    )
    # Noise that needed smoothing has filled the lattice in already.
    stagger = is_followed and "smoothing" not in draft.applied
    return Evidence(reason, {"delay": found.delay, "length": found.length, "stagger": stagger})


def _undecided(timeline: Timeline, delay: int, why: str) -> Evidence:
    """A signal's own values always fill a segment, which says nothing of its states."""
    delay = min(delay, timeline.longest_run // SHORTEST_RUN)
    parameters = {"delay": delay, "length": 3}
    return Evidence(why, parameters, doubtful=True, taken=False, caveat=_CAVEAT)


def _may_be_one_signal(timeline: Timeline, is_smooth: bool) -> bool:
    if timeline.longest_run < SHORTEST_RUN:
        return False
    values = timeline.at(timeline.longest()[:MOST_MOMENTS])
    if is_smooth:
        # Two clusters, listed one after the other, also return, but do not swing back.
        swings_back = swings(timeline.at(timeline.starts(0, MOST_MOMENTS))) >= 1
        # Beside a clock it may also drift, but the slope of a mere graph seldom swings.
        is_recorded = timeline.has_clock and swings(np.diff(values, axis=0)) > 1
        return is_recorded or (swings_back and paths.returns(timeline))
    if is_tone(timeline):
        return True
    return _depends_on_last(timeline) and not _is_evenly_spread(values[:, 0])


def _may_be_signals(timeline: Timeline) -> bool:
    return paths.returns(timeline) and (timeline.has_clock or not paths.is_closed_curve(timeline))


def _is_evenly_spread(values: np.ndarray) -> bool:
    """As in Sobol's sequence, which samples a segment by a rule. Noise frays only the ends."""
    ordered = np.sort(values)[len(values) // 10 : -len(values) // 10]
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


def _at_every_phase(timeline: Timeline) -> Timeline:
    """A lone signal between its rows. The few values of a tone in step each fix the next."""
    moments = np.arange(len(timeline))
    points = timeline.between(moments + np.random.default_rng(0).random(len(moments)))
    return replace(timeline, points=points, rows=moments)


STEP = StepType("Delay coordinates", Parameters, delays, evidence)

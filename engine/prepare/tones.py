"""Pure tones: how much of a signal or a path they account for, and one between its rows."""

import numpy as np

from .column_values import JUDGED_ROWS
from .timeline import Timeline

#: Tones are sought in this many principal axes: three tones span six.
_MOST_AXES = 8
#: A tone has no more than this share of its variance in anything else,
_IMPURE = 0.1
#: in windows of this many rows, which must hold at least three periods,
_WINDOW, _FEWEST_PERIODS = 64, 3
#: and at least this correlation from row to row: 3.5 rows a period. A map's cycle has fewer.
_LEAST_CORRELATION = -0.22


def share_beyond_tones(rows: np.ndarray, tones: int, window: int) -> float:
    """The share of the variance that this many tones leave over, in evenly spaced rows.

    The windows of a tone span a plane, whatever its pitch, as in singular spectrum analysis.
    """
    centred = rows - rows.mean(axis=0)
    if not centred.any():
        return 0.0
    left, lengths, _ = np.linalg.svd(centred / np.abs(centred).max(), full_matrices=False)
    signals = (left * lengths)[:, :_MOST_AXES]
    windows = np.lib.stride_tricks.sliding_window_view(signals, window, axis=0).reshape(-1, window)
    variances = np.linalg.eigvalsh(windows.T @ windows)[::-1]
    return float(variances[2 * tones :].sum() / variances.sum())


def is_tone(timeline: Timeline) -> bool:
    """Whether it is one signal that keeps to a single pitch, of a few rows a period."""
    if timeline.points.shape[1] > 1 or timeline.longest_run < 2 * _WINDOW:
        return False
    slowest = np.cos(2 * np.pi * _FEWEST_PERIODS / _WINDOW)
    values = timeline.at(timeline.longest()[:JUDGED_ROWS])
    is_fast = _LEAST_CORRELATION <= timeline.correlation(1) <= slowest
    return is_fast and share_beyond_tones(values, 1, _WINDOW) <= _IMPURE


def tone_between(timeline: Timeline, times: np.ndarray) -> np.ndarray:
    """On the sinusoid through the two rows around each time. A cubic would cut its crests."""
    values = timeline.at(np.arange(len(timeline)))[:, 0]
    run = values[timeline.longest()]
    # About its level, a tone has x(t − 1) + x(t + 1) = 2 cos(pitch) x(t).
    slope, offset = np.polyfit(run[1:-1] / np.ptp(run), (run[:-2] + run[2:]) / np.ptp(run), 1)
    pitch, level = np.arccos(np.clip(slope / 2, -0.99, 0.99)), offset * np.ptp(run) / (2 - slope)
    before = np.minimum(times.astype(int), timeline.run_of(times.astype(int))[1] - 1)
    weights = np.sin(pitch * np.array([before + 1 - times, times - before])) / np.sin(pitch)
    return level + (weights * (values[[before, before + 1]] - level)).sum(axis=0)

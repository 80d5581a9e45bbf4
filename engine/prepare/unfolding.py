"""The delay and the length of window at which a signal's past fixes its future."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import work
from . import paths
from .clock import SHORTEST_RUN
from .column_values import FEWEST_ROWS
from .timeline import MOST_MOMENTS, Timeline

#: Windows of this many values embed any set of dimension 3 (Takens), with one to spare.
_LONGEST = 8
#: The autocorrelation of a longer run is taken on this many of its rows, which bounds the time.
_MOST_CORRELATED = 2**17
#: The fastest fall is sought once the correlation is below this, and so past a noisy start.
_FALLEN = 0.8
#: Values this many standard deviations apart count as equal. Without such a blur, the nearest
#: value of an exact tone is always the one at the same phase.
_BLUR = 0.02
#: Beside the natural delay, these parts of it are tried: at any one, two tones may turn alike.
_OTHER_DELAYS = 0.8, 0.6
#: If none serves, these multiples: a window must span the rest between two pulses.
_LONGER_DELAYS = 2, 4
#: A neighbour is false if, after any of these numbers of delays,
_LOOKS_AHEAD = 0.5, 1, 1.5, 2
#: it is this many standard deviations away. Unrelated values are, six times in ten.
_PARTED = 0.7
#: With no more than this share of false neighbours, the windows determine the state.
FEW_FALSE = 0.03
#: A share within this of the lowest has ended its fall: it is known no better.
_SAME_SHARE = 0.01


class Unfolding(NamedTuple):
    """The share of `false` neighbours among windows of the `needed` length, which ends its fall."""

    delay: int
    needed: int
    false: float

    @property
    def length(self) -> int:
        """One more than is needed, since the test misses crossings that few points are near."""
        return max(self.needed, 2) + 1


def _blurred(timeline: Timeline) -> Timeline:
    """In standard deviations of the widest signal, with noise of `_BLUR`."""
    points = timeline.at(np.arange(len(timeline)))
    points = (points - points.mean(axis=0)) / (points.std(axis=0).max() or 1)
    points += np.random.default_rng(0).normal(0, _BLUR, points.shape)
    return replace(timeline, points=points, rows=np.arange(len(timeline)))


def natural_delay(timeline: Timeline) -> int:
    """Where the autocorrelation falls fastest: a quarter of a tone's period, and 1 for a map."""
    values = timeline.at(timeline.longest()[:_MOST_CORRELATED])
    values = values - values.mean(axis=0)
    if len(values) < SHORTEST_RUN or not values.any():
        return 1
    size = 2 ** (2 * len(values) - 1).bit_length()
    spectrum = np.fft.rfft(values / np.abs(values).max(), size, axis=0)
    covariance = np.fft.irfft((np.abs(spectrum) ** 2).sum(axis=1))[: len(values)]
    if covariance[1] < paths.CORRELATED * covariance[0]:
        return 1
    # Lag 0 holds the noise too, so the fall is measured from lag 1.
    fall = covariance[1:] / covariance[1]
    early, uncorrelated = np.argmax(fall < _FALLEN), np.argmax(fall < 0)
    slopes = np.gradient(fall)[early : uncorrelated + 2]
    return int(1 + early + slopes.argmin())


def false_shares(timeline: Timeline, delay: int, horizon: int) -> Iterator[float]:
    """The share of false nearest neighbours among windows of 1, 2, … values (Kennel et al.).

    A neighbour is false if it parts within twice `horizon` rows of the window's end.
    """
    timeline = _blurred(timeline)
    span = (_LONGEST - 1) * delay + 2 * horizon
    probes = timeline.starts(span, seed=1)
    candidates = timeline.starts(span, MOST_MOMENTS)
    if len(probes) < 2 * FEWEST_ROWS:
        return
    # Theiler's window: rows of the same passage are near whatever the length.
    squares = np.where(np.abs(probes[:, None] - candidates) <= 2 * horizon, np.inf, 0).astype("f4")
    for lag in range(0, _LONGEST * delay, delay):
        work.progress(0)
        own, others = timeline.at(probes + lag), timeline.at(candidates + lag)
        for column, other in zip(own.T.astype("f4"), others.T.astype("f4"), strict=True):
            squares += (column[:, None] - other) ** 2
        ahead = lag + np.ceil(horizon * np.array(_LOOKS_AHEAD)).astype(int)
        nearest = candidates[squares.argmin(axis=1)]
        gaps = timeline.at(probes[:, None] + ahead) - timeline.at(nearest[:, None] + ahead)
        yield float(np.mean(np.abs(gaps).max(axis=(1, 2)) > _PARTED))


def unfolding_at(timeline: Timeline, delay: int, horizon: int) -> Unfolding:
    shares = list(false_shares(timeline, delay, horizon)) or [1.0]
    needed = next(n for n, share in enumerate(shares, 1) if share <= min(shares) + _SAME_SHARE)
    return Unfolding(delay, needed, shares[needed - 1])


def best_unfolding(timeline: Timeline) -> Unfolding:
    """At the natural delay, unless a shorter one needs fewer coordinates or only a longer works."""
    natural = natural_delay(timeline)
    tried = dict.fromkeys([natural, *(round(part * natural) for part in _OTHER_DELAYS)])
    found = [unfolding_at(timeline, delay, natural) for delay in tried]
    for multiple in _LONGER_DELAYS:
        if all(each.false > FEW_FALSE for each in found):
            found.append(unfolding_at(timeline, multiple * natural, natural))
    unfolded = [each for each in found if each.false <= FEW_FALSE]
    return min(unfolded, key=lambda each: each.needed, default=found[0])

"""A moving average in time, against noise that is new in every row."""

import math
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..parameters import Whole, declare
from . import delays
from .paths import CORRELATED
from .step import Draft, Evidence, StepType, Transformed
from .timeline import Timeline
from .unfolding import natural_delay

#: Noise with this share of a signal's variance begins to make true neighbours part.
_NOISY = 0.01
#: A window of half the delay, an eighth of a period, takes under 3 % from a tone's amplitude.
_WINDOWS_IN_DELAY = 2
#: The shortest that has a middle row.
_SHORTEST_WINDOW = 3


@dataclass(frozen=True)
class Parameters:
    window: int = declare(Whole(5, "The number of consecutive rows in each mean.", low=2))


def smoothing(draft: Draft, parameters: Parameters) -> Transformed:
    """Each row becomes the mean of a window of rows around it in time, within its own run.

    Rows too near either end of a run repeat the nearest whole window.
    """
    timeline, window = Timeline.of(draft), parameters.window
    if window >= timeline.longest_run:
        raise InputError(f"The window must be shorter than {timeline.longest_run:,} rows.")
    moments = np.arange(len(timeline))
    first, last = timeline.run_of(moments)
    start = np.maximum(np.minimum(moments - window // 2, last + 1 - window), first)
    stop = np.minimum(start + window, last + 1)
    points = draft.cloud.points.copy()
    # Running sums far from the origin would lose the digits that vary.
    centre = points.mean(axis=0)
    sums = np.vstack([np.zeros_like(centre), np.cumsum(points[timeline.rows] - centre, axis=0)])
    points[timeline.rows] = centre + (sums[stop] - sums[start]) / (stop - start)[:, None]
    smoothed = draft.with_points(points, divisors=draft.divisors)
    return Transformed(smoothed, parameters, f"Averaged over {window:,} rows in time")


def evidence(draft: Draft) -> Evidence | None:
    """Only for one noisy, finely sampled signal, which once smoothed has delay coordinates."""
    if draft.cloud.points.shape[1] > 1:
        return None
    timeline = Timeline.of(draft)
    if timeline.longest_run < delays.SHORTEST_RECORD or timeline.correlation(1) < CORRELATED:
        return None
    share = timeline.noise_variance() / draft.cloud.points.var()
    if share < _NOISY:
        return None
    # No wider than it takes: smoothed noise turns each lap into a strand of its own.
    enough = max(_SHORTEST_WINDOW, math.ceil(share / _NOISY))
    window = min(enough, natural_delay(timeline) // _WINDOWS_IN_DELAY)
    if window < _SHORTEST_WINDOW:
        return None
    case = delays.evidence(smoothing(draft, Parameters(window)).draft)
    if not case or case.doubtful:
        return None
    reason = f"The rows are a signal in time, and {100 * share:.0f} % of its variance is noise."
    return Evidence(reason, {"window": window})


STEP = StepType("Smoothing in time", Parameters, smoothing, evidence)

"""A moving average in time, against noise that is new in every row."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..parameters import Whole, declare
from .step import Draft, StepType, Transformed
from .timeline import Timeline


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


STEP = StepType("Smoothing in time", Parameters, smoothing)

"""Fewer rows of a path, so that a point's neighbours show the set that the path explores."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..parameters import AUTO, Auto, Whole, declare
from . import paths
from .raster import is_raster
from .step import Draft, Evidence, StepType, Transformed
from .timeline import Timeline

#: With this share of neighbours in time, trial walks of dimension 2 to 6 began to read too low.
_CROWDED = 0.3
#: Rough walks began a little sooner.
_CROWDED_WALK = 0.22
#: Thinning goes on until the share is this small, at which all of them read right,
_FEW = 0.25
#: and is down to this part of what it was. On laps of one curve it does not fall.
_RELIEF = 0.6
#: Under this share, longer strides are not searched for crowding: in trials they found none.
_UNCROWDED = 0.08
#: A path that leaves fewer separate points than this is a curve, or too short to tell.
_FEWEST_KEPT = 100
#: From one stride that is tried to the next, so that at most a fifth too many rows are left out.
_GROWTH = 1.25
_TOO_SHORT = "The path is too short; a longer one would tell."


@dataclass(frozen=True)
class Parameters:
    every: int | Auto = declare(Whole(AUTO, "Keep one row in this many, in time order.", low=1))


def thinning(draft: Draft, parameters: Parameters) -> Transformed:
    """Only every k-th row of each run is analysed; any other gets the answers of the nearest.

    Left to itself, k is the smallest at which few of a point's neighbours are so in time.
    """
    timeline, every = Timeline.of(draft), parameters.every
    if every == AUTO:
        every = _sufficient_stride(timeline, 1, _FEW) or _longest_stride(timeline)
    rows = np.sort(timeline.rows[_kept(timeline, every)])
    if len(rows) < 2:
        raise InputError(f"Keeping one row in {every:,} leaves a single point.")
    action = f"Analysed one row in {every:,}, which leaves {len(rows):,}"
    return Transformed(replace(draft, analysed=rows), Parameters(every), action)


def evidence(draft: Draft) -> Evidence | None:
    timeline = Timeline.of(draft)
    if len(timeline) < paths.SHORTEST_PATH or timeline.correlation(1) < paths.CORRELATED:
        return None
    returns, is_rough = paths.returns(timeline), paths.is_random_walk(timeline)
    is_walk = is_rough or paths.wanders(timeline)
    # Several runs are repeated trials, and so need not return to have explored their set.
    is_one_record = timeline.has_clock and timeline.longest_run == len(timeline)
    if not (returns or is_walk or is_one_record) or draft.once(is_raster):
        return None
    is_closed = not is_rough and paths.is_closed_curve(timeline)
    if is_closed and not (is_walk and _is_long_way_round(timeline)):
        return None
    crowded = _crowded_stride(timeline, _CROWDED_WALK if is_rough else _CROWDED)
    if crowded is None:
        return None
    stride, share = crowded
    seen = f"The rows are a path: {100 * share:.0f} % of a point's neighbours are so in time"
    if returns and (every := _sufficient_stride(timeline, stride, min(_FEW, _RELIEF * share))):
        return Evidence(f"{seen}, so the answers are for the set it explores.", {"every": every})
    is_in_time = timeline.has_clock or "delays" in draft.applied
    if is_closed or not (is_walk or is_in_time):
        return None
    every = max(2, _longest_stride(timeline))
    # Thinning is the likelier reading if it frees most neighbours, or the rows are surely a path.
    is_likelier = returns or is_in_time or paths.share_in_time(timeline, every) < 0.5
    return Evidence(
        f"{seen}, and it is too short to have explored its set.",
        {"every": every},
        doubtful=True,
        taken=is_likelier and is_walk and len(timeline) >= 2 * _FEWEST_KEPT,
        caveat=_TOO_SHORT,
    )


def _is_long_way_round(timeline: Timeline) -> bool:
    """A random path may end where it began, as one filtered by a Fourier transform does.

    Unlike a tangled curve, it has forgotten its place between any two rows that could be kept.
    """
    forgets = timeline.correlation(_longest_stride(timeline)) < paths.CORRELATED
    return forgets and not paths.has_laps(timeline)


def _kept(timeline: Timeline, every: int) -> np.ndarray:
    moments = np.arange(len(timeline))
    return moments[(moments - timeline.run_of(moments)[0]) % min(every, len(timeline)) == 0]


def _longest_stride(timeline: Timeline) -> int:
    return max(1, len(timeline) // _FEWEST_KEPT)


def _crowded_stride(timeline: Timeline, least: float) -> tuple[int, float] | None:
    """The first stride with at least that share of neighbours in time, and the share.

    It is 1 unless noise hides the order of the nearest rows.
    """
    stride = 1
    while stride <= _longest_stride(timeline) and timeline.correlation(stride) >= paths.CORRELATED:
        share = paths.share_in_time(timeline, stride)
        if share >= least:
            return stride, share
        if share < _UNCROWDED:
            break
        stride *= 3
    return None


def _sufficient_stride(timeline: Timeline, stride: int, share: float) -> int | None:
    """The first from `stride` on that brings the neighbours in time down to `share`."""
    while stride * _FEWEST_KEPT <= len(timeline):
        if paths.share_in_time(timeline, stride) <= share:
            return stride
        stride = math.ceil(_GROWTH * stride)
    return None


STEP = StepType("Thinning", Parameters, thinning, evidence)

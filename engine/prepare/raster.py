"""Telling a grid that is listed line by line from a path in time."""

import numpy as np

from .step import Draft
from .timeline import Timeline

#: Fewer lines, or shorter ones, leave no room for the differences that are compared.
_FEWEST = 8
#: So many lines give a mean square to about a quarter.
_LINES_READ = 32
#: On a path the two mean squares are equal but for chance, which over eight lines gives this ratio
#: about once in 500.
_KINK = 10


def is_raster(draft: Draft) -> bool:
    """Whether the rows form equal lines, each beside the last, with a kink where a line ends."""
    timeline = Timeline.of(draft)
    if timeline.has_clock:
        return False
    size = len(timeline)
    lengths = np.arange(_FEWEST, size // _FEWEST + 1)
    return any(
        _kinks(timeline, length) and _sweeps(timeline, length)
        for length in lengths[size % lengths == 0]
    )


def _kinks(timeline: Timeline, length: int) -> bool:
    """Whether fourth differences are far larger at the ends of the lines than in their middles."""
    lines = len(timeline) // length
    ends = length * np.unique(np.linspace(1, lines - 1, _LINES_READ).astype(int))
    at_ends, in_middles = (
        np.square(np.diff(timeline.at(centres[:, None] + np.arange(-2, 3)), 4, axis=1)).mean()
        for centres in (ends, ends + length // 2)
    )
    return bool(at_ends > _KINK * in_middles)


def _sweeps(timeline: Timeline, length: int) -> bool:
    """Whether each line moves on as the last did. Repeated trials scatter instead."""
    steps, bends = (timeline.squared_differences(length, order).mean() for order in (1, 2))
    return bool(bends < steps)

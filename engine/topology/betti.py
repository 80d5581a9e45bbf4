"""Reading Betti numbers from a barcode.

A window is a range of scales in which no bar begins or ends. Gaps in the sampling make windows
too, so each is weighed. Among n random points in d dimensions, the largest gap exceeds the next by
a ratio R with a chance of about n^(1 − Rᵈ), so (Rᵈ − 1)·ln n measures how far a ratio is from
chance. The answer is the finest window beyond chance, since coarser ones have lost features.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..spaces import Space

_NARROWEST = 1.1
_CLEAR = 7.0
_DOUBTFUL = 4.5
_NEAR, _FAR = 4, 16
_PROBES = 1000


class Reading(NamedTuple):
    betti: list[int]
    window: tuple[float, float]


class Sampling(NamedTuple):
    """The vertices' number and `spacing`, their `dimension` at that scale, and their `radius`."""

    size: int
    spacing: float
    dimension: float
    radius: float

    @classmethod
    def of(cls, space: Space) -> "Sampling":
        probes = np.arange(0, space.size, 1 + space.size // _PROBES)
        distances = space.nearest(_FAR, probes).distances
        near, far = distances[:, :_NEAR][:, -1], distances[:, -1]
        growth = np.log(np.median(far) / np.median(near)) / np.log(_FAR / _NEAR)
        radius = space.distances(probes[:: 1 + len(probes) // 50], probes).max(axis=1).min()
        return cls(space.size, np.quantile(near, 0.95), 1 / np.clip(growth, 1 / 3, 1), radius)

    def evidence(self, ratio: float) -> float:
        return (min(ratio, 100) ** self.dimension - 1) * np.log(self.size)


def read_betti(bars: list[np.ndarray], cutoff: float, sampling: Sampling) -> Reading | None:
    """The finest clear window. None if there is none, or if a finer one is too close to call."""
    doubts = []
    for reading, ratio in _windows(bars, cutoff, sampling):
        evidence = sampling.evidence(ratio)
        if evidence >= _CLEAR:
            return reading if all(betti == reading.betti for betti in doubts) else None
        if evidence >= _DOUBTFUL:
            doubts.append(reading.betti)
    return None


def _windows(
    bars: list[np.ndarray], cutoff: float, sampling: Sampling
) -> Iterator[tuple[Reading, float]]:
    """Each window, finest first, with the least ratio by which its bars stand out."""
    ends = np.concatenate([each.ravel() for each in bars])
    last = cutoff if np.isfinite(cutoff) else 2 * sampling.radius
    ends = np.append(ends[np.isfinite(ends)], last)
    events = np.unique(np.append(ends[ends > sampling.spacing], sampling.spacing))
    for place in np.flatnonzero(events[1:] >= _NARROWEST * events[:-1]):
        low, high = map(float, events[place : place + 2])
        betti, ratios = [], []
        for births, deaths in (each.T for each in bars):
            alive = (births <= low) & (deaths > low)
            betti.append(int(alive.sum()))
            if alive.any():
                noise = max(deaths[deaths <= low].max(initial=0), births[alive].max())
                ratios.append(min(deaths[alive].min(), cutoff) / max(noise, sampling.spacing))
            # A gap in the sampling may be all that keeps a long bar from having begun.
            coming = (births > low) & (np.minimum(deaths, cutoff) > _NARROWEST**2 * births)
            ratios.append(births[coming].min(initial=np.inf) / low)
        if sum(betti) == 1:
            # Every cloud looks solid at its own size, which is no evidence.
            ratios.append(min(high, sampling.radius) / low)
        yield Reading(betti, (low, high)), min(ratios)

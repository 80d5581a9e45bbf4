"""Reading Betti numbers from a barcode.

A window is a range of scales in which no bar begins or ends. Gaps in the sampling make windows
too, so each is weighed. Among n random points in d dimensions, the largest gap exceeds the next by
a ratio R with a chance of about n^(1 − Rᵈ), so (Rᵈ − 1)·ln n measures how far a ratio is from
chance. The answer is the finest window beyond chance, since coarser ones have lost features.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..space.pca import singular_values
from ..space.spaces import Space

_NARROWEST = 1.1
_CLEAR = 7.0
_DOUBTFUL = 4.5
# The cells of a lattice are holes of up to this many spacings, which no chance has made.
_CELL = 1.6
_NEAR, _FAR = 4, 16
_BURST = 8
_PLENTY = 100.0
_PROBES = 1000
_BENT = 0.3


class Reading(NamedTuple):
    betti: list[int]
    window: tuple[float, float]


class Sampling(NamedTuple):
    """The vertices' number and `spacing`, their `dimension` at that scale, and their extent."""

    size: int
    spacing: float
    dimension: float
    radius: float
    diameter: float

    @classmethod
    def of(cls, space: Space) -> "Sampling":
        probes = np.arange(0, space.size, 1 + space.size // _PROBES)
        distances = space.nearest(_FAR, probes).distances
        near, far = distances[:, :_NEAR][:, -1], distances[:, -1]
        growth = np.log(np.median(far) / np.median(near)) / np.log(_FAR / _NEAR)
        reaches = space.distances(probes[:: 1 + len(probes) // 50], probes).max(axis=1)
        dimension = 1 / np.clip(growth, 1 / 3, 1)
        return cls(space.size, np.quantile(near, 0.95), dimension, reaches.min(), reaches.max())

    def evidence(self, ratio: float) -> float:
        return (min(ratio, _PLENTY) ** self.dimension - 1) * np.log(self.size)


def read_betti(bars: list[np.ndarray], cutoff: float, sampling: Sampling) -> Reading | None:
    """The finest clear window. None if there is none, or if a finer one is too close to call."""
    windows = _windows(bars, cutoff, sampling)
    doubts = []
    for reading, ratio in windows:
        if sampling.evidence(ratio) >= _CLEAR:
            break
        if sampling.evidence(ratio) >= _DOUBTFUL:
            doubts.append(reading)
    else:
        return None
    # A doubtful window that only waits for one last bar to begin is the largest gap closing.
    for betti, (_, high) in doubts:
        closing = high == reading.window[0] and sum(betti) < sum(reading.betti)
        if betti != reading.betti and not closing:
            return None
    # A fleeting bar may split the window; its widest piece stands for it.
    pieces = [reading]
    for later, _ in windows:
        if later.betti != reading.betti or later.window[0] > _NARROWEST * pieces[-1].window[1]:
            break
        pieces.append(later)
    return max(pieces, key=lambda piece: piece.window[1] / piece.window[0])


def may_hide_holes(reading: Reading, vertices: Space, dimension: np.ndarray) -> bool:
    """Whether a reading of no holes may only be the look of a sparse sample from afar.

    It may if the shape, with these local dimensions, bends within the gaps that had to close.
    """
    d = int(np.nanquantile(dimension, 0.9, method="lower"))
    if sum(reading.betti) > 1 or d >= min(vertices.ambient, vertices.size // 4):
        return False
    probes = np.arange(0, vertices.size, 1 + vertices.size // 30)
    within = np.median((vertices.distances(probes) <= reading.window[0]).sum(axis=1))
    near = vertices.nearest(int(max(min(within, 200), 4 * d + 8)), probes).indices
    some = np.arange(0, vertices.size, 1 + vertices.size // 200)[None]

    def bend(rows: np.ndarray, neighbours: np.ndarray) -> float:
        spreads = singular_values(vertices.offsets(rows, neighbours))
        return float(np.median(spreads[:, d] / spreads[:, 0]))

    # Noise thickens small patches too, but not the whole sample.
    return min(bend(probes, near), bend(probes[:1], some)) > _BENT


def _windows(
    bars: list[np.ndarray], cutoff: float, sampling: Sampling
) -> Iterator[tuple[Reading, float]]:
    """Each window, finest first, with the least ratio by which its bars stand out."""
    ends = np.concatenate([each.ravel() for each in bars])
    all_births = ends[::2]
    last = cutoff if np.isfinite(cutoff) else sampling.diameter
    ends = np.append(ends[np.isfinite(ends)], last)
    events = np.unique(np.append(ends[ends > sampling.spacing], sampling.spacing))
    for place in np.flatnonzero(events[1:] >= _NARROWEST * events[:-1]):
        low, high = map(float, events[place : place + 2])
        # Gaps close one by one. Many births at once, as when sheets meet, are harder to explain.
        burst = ((all_births >= high) & (all_births < _NARROWEST**2 * high)).sum() >= _BURST
        weight = 3 if burst else 1
        betti, ratios = [], []
        for degree, (births, deaths) in enumerate(each.T for each in bars):
            alive = (births <= low) & (deaths > low)
            betti.append(int(alive.sum()))
            if alive.any():
                noise = max(deaths[deaths <= low].max(initial=0), births[alive].max())
                noise = max(noise, sampling.spacing * (_CELL if degree else 1))
                ratio = min(deaths[alive].min(), cutoff) / noise
                # Points stray from a cloud's edge as they would along a line.
                ratios.append(ratio if degree else ratio ** (1 / sampling.dimension))
            # A gap in the sampling may be all that keeps a long bar from having begun.
            coming = (births > low) & (np.minimum(deaths, cutoff) > _NARROWEST**2 * births)
            ratio = min(births[coming].min(initial=np.inf) / low, _PLENTY)
            # A loop may lie on a curve, whose gaps vary the most, whatever the rest's dimension.
            on_curve = degree == 1 and not burst
            ratios.append(ratio ** (1 / sampling.dimension if on_curve else weight))
        if sum(betti) == 1:
            # Every cloud looks solid at its own size, which is no evidence.
            ratios += [min(high / low, _PLENTY) ** weight, sampling.radius / low]
        yield Reading(betti, (low, high)), min(ratios)

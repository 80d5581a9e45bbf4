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

# A window ends at this many times its start, or more. A long bar spans two such ratios.
_NARROWEST = 1.1
_LONG = _NARROWEST**2
# The evidence of a clear window, and of one that is too strong to ignore.
_CLEAR, _DOUBTFUL = 7.0, 4.5
# Larger ratios add nothing, and their powers could overflow.
_LARGEST_RATIO = 100.0
# The cells of a lattice are holes of up to this many spacings, which no chance has made.
_LATTICE_CELL = 1.6
# The ranks of the two neighbours whose distances give the spacing and the dimension.
_NEAR, _FAR = 4, 16
# So many births at once, as when sheets meet, raise the ratio of the window before to this power.
_MANY_BIRTHS, _MANY_BIRTHS_POWER = 8, 3
_PROBES = 1000
# A patch is bent if its first normal spread is over this share of its largest spread.
_BENT = 0.3


class Window(NamedTuple):
    """The Betti numbers that hold from the scale `low` to the scale `high`."""

    betti: list[int]
    low: float
    high: float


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
        farthest = space.distances(probes[:: 1 + len(probes) // 50], probes).max(axis=1)
        dimension = 1 / np.clip(growth, 1 / 3, 1)
        return cls(space.size, np.quantile(near, 0.95), dimension, farthest.min(), farthest.max())

    def evidence(self, ratio: float) -> float:
        return (min(ratio, _LARGEST_RATIO) ** self.dimension - 1) * np.log(self.size)


def finest_clear_window(bars: list[np.ndarray], cutoff: float, sampling: Sampling) -> Window | None:
    """None if no window is clear, or if a finer one disagrees and is too close to call."""
    windows = _windows(bars, cutoff, sampling)
    doubtful = []
    for clear, ratio in windows:
        if sampling.evidence(ratio) >= _CLEAR:
            break
        if sampling.evidence(ratio) >= _DOUBTFUL:
            doubtful.append(clear)
    else:
        return None
    for finer in doubtful:
        # A window that lacks only the bars born at its end shows the sample's largest gap closing.
        closing = finer.high == clear.low and sum(finer.betti) < sum(clear.betti)
        if finer.betti != clear.betti and not closing:
            return None
    # A very short bar may split the window; its widest piece stands for it.
    pieces = [clear]
    for later, _ in windows:
        if later.betti != clear.betti or later.low > _NARROWEST * pieces[-1].high:
            break
        pieces.append(later)
    return max(pieces, key=lambda piece: piece.high / piece.low)


def may_hide_holes(window: Window, vertices: Space, dimension: np.ndarray) -> bool:
    """Whether a window with no holes may only show that the sample is too sparse for them.

    That is so if the shape, with these local dimensions, bends within the window's first scale.
    """
    d = int(np.nanquantile(dimension, 0.9, method="lower"))
    if sum(window.betti) > 1 or d >= min(vertices.ambient, vertices.size // 4):
        return False
    probes = np.arange(0, vertices.size, 1 + vertices.size // 30)
    within = np.median((vertices.distances(probes) <= window.low).sum(axis=1))
    near = vertices.nearest(int(max(min(within, 200), 4 * d + 8)), probes).indices
    throughout = np.arange(0, vertices.size, 1 + vertices.size // 200)[None]

    def bend(rows: np.ndarray, neighbours: np.ndarray) -> float:
        spreads = singular_values(vertices.offsets(rows, neighbours))
        return float(np.median(spreads[:, d] / spreads[:, 0]))

    # Noise makes the small patches of a flat shape look bent too, but not the whole of it.
    return min(bend(probes, near), bend(probes[:1], throughout)) > _BENT


def _windows(
    bars: list[np.ndarray], cutoff: float, sampling: Sampling
) -> Iterator[tuple[Window, float]]:
    """Each window, finest first, with the least ratio by which its bars stand out."""
    ends = np.concatenate([each.ravel() for each in bars])
    all_births = ends[::2]
    last = cutoff if np.isfinite(cutoff) else sampling.diameter
    ends = np.append(ends[np.isfinite(ends)], last)
    events = np.unique(np.append(ends[ends > sampling.spacing], sampling.spacing))
    for place in np.flatnonzero(events[1:] >= _NARROWEST * events[:-1]):
        low, high = map(float, events[place : place + 2])
        # Gaps in the sampling close one by one, so they do not explain many births at once.
        many_births = ((all_births >= high) & (all_births < _LONG * high)).sum() >= _MANY_BIRTHS
        power = _MANY_BIRTHS_POWER if many_births else 1
        betti, ratios = [], []
        for degree, (births, deaths) in enumerate(each.T for each in bars):
            alive = (births <= low) & (deaths > low)
            betti.append(int(alive.sum()))
            if alive.any():
                noise = max(deaths[deaths <= low].max(initial=0), births[alive].max())
                noise = max(noise, sampling.spacing * (_LATTICE_CELL if degree else 1))
                ratio = min(deaths[alive].min(), cutoff) / noise
                # The gaps at a cloud's edge vary as those on a line do, so components take d = 1.
                ratios.append(ratio if degree else ratio ** (1 / sampling.dimension))
            # A gap in the sampling may be all that keeps a long bar from having begun.
            coming = (births > low) & (np.minimum(deaths, cutoff) > _LONG * births)
            ratio = min(births[coming].min(initial=np.inf) / low, _LARGEST_RATIO)
            # A loop may lie on a curve, whatever the rest's dimension, so it takes d = 1 too.
            on_curve = degree == 1 and not many_births
            ratios.append(ratio ** (1 / sampling.dimension if on_curve else power))
        if sum(betti) == 1:
            # Every cloud looks solid at its own size, which is no evidence.
            ratios += [min(high / low, _LARGEST_RATIO) ** power, sampling.radius / low]
        yield Window(betti, low, high), min(ratios)

"""Bars, as arrays with rows of birth and death."""

import numpy as np

#: Scales that differ by less than this share are equal.
ROUNDING = 1e-10


def longest_first(bars: np.ndarray, cutoff: float = np.inf) -> np.ndarray:
    """Sorted by length within the cut-off, without the bars that only rounding has opened."""
    bars = np.reshape(bars, (-1, 2))
    bars = bars[bars[:, 1] > bars[:, 0] * (1 + ROUNDING)]
    births, deaths = bars.T
    return bars[np.lexsort([births, -deaths, births - np.minimum(deaths, cutoff)])]

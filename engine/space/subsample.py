"""Choosing some of the rows at random."""

import numpy as np


def some_rows(size: int, most: int, random: np.random.Generator | int = 0) -> np.ndarray:
    """All of `size` rows, or a random `most` of them, in order. `random` may be a seed."""
    if size <= most:
        return np.arange(size)
    return np.sort(np.random.default_rng(random).choice(size, most, replace=False))

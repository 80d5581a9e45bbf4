"""What a sample that fills its space looks like."""

import numpy as np
from scipy.special import gammaincinv, gammaln

#: A flat holds the sample if the next principal axis is this many times thinner than its last.
CLEARLY_THINNER = 2.5


def ends_at(spreads: np.ndarray, dimension: int) -> bool:
    """Whether points with these spreads on their principal axes lie in a flat, up to noise."""
    return (
        len(spreads) <= dimension or spreads[dimension - 1] > CLEARLY_THINNER * spreads[dimension]
    )


def gaussian_reading(dimension: np.ndarray | float, share: float) -> np.ndarray:
    """The slope of log C(r) for a Gaussian cloud, where r encloses this share of the pairs.

    Squared distances there are χ², so the slope is 2x·f(x)/F(x) at that quantile. It falls far
    short of a high dimension: 15 for 20, among the nearest neighbours of 2,500 points.
    """
    shape = dimension / 2
    quantile = gammaincinv(shape, share)
    return 2 * np.exp(shape * np.log(quantile) - quantile - gammaln(shape)) / share

"""What a sample that fills its space looks like."""

import numpy as np
from scipy.special import gammaincinv, gammaln

from ..space.likelihood import likelihood_dimension
from ..space.spaces import Space
from .answers import SPARSE_SAMPLE

#: Few enough to stay at the finest scale, and enough to be steady.
READ_NEIGHBOURS = 6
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


def near_share(space: Space) -> float:
    """The share of the pairs that a reading from the nearest neighbours rests on."""
    return min((READ_NEIGHBOURS - 1) / space.size, 0.5)


def reads_lower(space: Space, dimension: int) -> bool:
    """Whether a sparse sample's distances grow about as they would in one dimension fewer.

    A gap or an equation only bounds the dimension from above, and few points may show no other.
    Noise and bends raise the reading, so a low one is evidence.
    """
    if dimension < 2 or not READ_NEIGHBOURS < space.size < SPARSE_SAMPLE:
        return False
    lower, own = gaussian_reading(np.array([dimension - 1, dimension]), near_share(space))
    return bool(likelihood_dimension(space, READ_NEIGHBOURS) < (3 * lower + own) / 4)

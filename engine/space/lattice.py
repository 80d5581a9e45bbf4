"""Signs that points lie on a lattice, whether they were laid out on one or rounded to it.

Where a function takes `distances`, each row holds one point's neighbour distances, rising.
"""

import numpy as np

from .likelihood import likelihood_dimension
from .spaces import Space
from .subsample import some_rows

# Distances that differ by less than this share are equal, even after rounding to single precision.
_TIE = 1e-5
_PROBES = 500
_DIGIT_ROWS, _DIGIT_COLUMNS = 300, 30


def is_evenly_spaced(space: Space) -> bool:
    """Whether nearest distances vary far less than a random sample's, as on any bent lattice."""
    spread = np.log(space.nearest(2).distances[:, 0]).std()
    dimension = likelihood_dimension(space, 16, some_rows(space.size, _PROBES))
    # Among random points the product is π/√6, about 1.3.
    return bool(dimension * spread < 0.4)


def nearest_two_tie(distances: np.ndarray) -> np.ndarray:
    """Whether each point is as far from its second neighbour as from its first."""
    return distances[:, 1] < (1 + _TIE) * distances[:, 0]


def on_lattice(distances: np.ndarray) -> np.ndarray:
    """Whether each point's nearest distance is that of four others too.

    Pass a few thousand points at most: among more, distances tie by chance.
    """
    nearest = distances[:, 0]
    low, high = np.searchsorted(np.sort(nearest), np.outer([1 - _TIE, 1 + _TIE], nearest))
    return high - low >= 5


def lattice_step(distances: np.ndarray) -> np.ndarray:
    """The side of the cubic lattice that each point's neighbours lie on, in any rotation; else 0.

    On such a lattice some distances tie, and all their squares are multiples of the side's square.
    """
    squares = (distances / np.maximum(distances[:, :1], 1e-100)) ** 2
    rises = np.diff(squares, prepend=0)
    tied = rises < 10 * _TIE
    unit = np.where(tied, 1, rises).min(axis=1)
    multiples = squares / unit[:, None]
    fits = (np.abs(multiples - np.round(multiples)) < 1e-3).all(axis=1) & tied.any(axis=1)
    return np.where(fits, np.sqrt(unit) * distances[:, 0], 0)


def last_digit(points: np.ndarray) -> float:
    """The step to which the finest column was rounded, in decimals or to single precision.

    This reads the digits, so it also finds a step far below the spacing of the points.
    """
    points = points[:_DIGIT_ROWS]
    sizes = np.abs(points[:, np.ptp(points, axis=0) > 0][:, :_DIGIT_COLUMNS])
    sizes = np.clip(sizes, 1e-280, 1e280)
    decades, steps = 10 ** np.floor(np.log10(sizes)), np.zeros(sizes.shape)
    for digits in range(13, -1, -1):
        step = decades / 10**digits
        multiples = sizes / step
        steps = np.where(np.abs(multiples - multiples.round()) < 1e-15 * multiples, step, steps)
    has_24_bits = np.ldexp(np.frexp(points)[0], 24) % 1 == 0
    if has_24_bits.all():
        steps = np.maximum(steps, sizes / 2**23)
    # One value in ten ends in a zero, and looks coarser than it is.
    return float(np.quantile(steps, 0.7, axis=0, method="lower").min())


def rounding_error(step: np.ndarray | float) -> np.ndarray:
    """The standard deviation that rounding to this step adds to a coordinate."""
    return step / np.sqrt(12)

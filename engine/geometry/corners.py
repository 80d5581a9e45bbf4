"""Whether the tightest bend of a curve or a surface is a corner.

The points about it are fitted with a cubic plus a kink. At a corner, a kink that is no more rounded
than noise makes it fits better than a wide one. This pools far more points than a cone does.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import leastsq
from scipy.special import erf

from ..space.local_fit import fit_graph, vandermonde
from ..space.spaces import CoordinateSpace
from .arrays import squares, unit
from .limits import CHANCE, LEAST_MISFIT, ROUGH
from .loci import Marks
from .patches import patch_size, unit_patches

# As a share of the patch's radius, the rounding of a kink that is plainly a smooth bend.
_WIDE = 0.25
_STEPS = 40

Distance = Callable[[np.ndarray], np.ndarray]


class Corner(NamedTuple):
    """By how many standard errors it fits better than a bend, and the points nearest to it."""

    evidence: float
    marks: Marks


def corner_at(
    space: CoordinateSpace, place: np.ndarray, size: int, dimension: int, noise: float
) -> Corner:
    """From the `size` points nearest to `place`. The `noise` is that in each direction."""
    near = space.nearest_to(place[None], size).indices
    patches = unit_patches(space.towards(place, space.coordinates[near]), dimension)
    along, radius = patches.flat - patches.flat[:, :1], patches.radius[0]
    heights = patches.points - patches.flat @ patches.axes
    linear, cubic = vandermonde(along, 1)[0], np.linalg.qr(vandermonde(along, 3)[0]).Q
    rest = heights[0] - cubic @ (cubic.T @ heights[0])

    def misses(guess: np.ndarray, distance: Distance, width: float) -> np.ndarray:
        # This is |t| under Gaussian noise, and the angle of the kink may change along it.
        t = distance(guess) / width / np.sqrt(2)
        kink = linear * (t * erf(t) + np.exp(-(t**2)) / np.sqrt(np.pi))[:, None]
        kink = np.linalg.qr(kink - cubic @ (cubic.T @ kink)).Q
        return (rest - kink @ (kink.T @ rest)).ravel()

    blur, fits = max(noise / radius, LEAST_MISFIT**2), []
    for distance, guess in _kinds(along, heights):
        sums = []
        # Each width starts from the last, since a sharp kink has many false places.
        for width in np.geomspace(_WIDE, min(blur, _WIDE), 4):
            guess = leastsq(
                misses, guess, (distance, width), full_output=True, ftol=1e-3, maxfev=_STEPS
            )[0]
            sums.append(squares(misses(guess, distance, width)))
        fits.append((sums, np.abs(distance(guess))))
    sums, distances = min(fits, key=lambda fit: fit[0][-1])
    sharp, normals = sums[-1], space.ambient - dimension
    rows = near[0, distances.argsort()[: patch_size(dimension)]]
    marks = Marks(space.coordinates[rows], np.full(len(rows), radius / 2))
    terms = cubic.shape[1] + 2 * linear.shape[1]
    variance = sharp / (near.size - terms) / normals + 1e-300
    if variance > max(ROUGH * blur, LEAST_MISFIT) ** 2 or sharp - min(sums) > CHANCE * variance:
        return Corner(0, marks)
    # A smooth shape may fit neither kink, and a polynomial of twice the degree is its best chance.
    smooth = fit_graph(along, heights, 6)
    spare = max(smooth.gram.shape[1] - terms, 0) * normals * variance
    rival = min((smooth.residuals**2).sum() + spare, *(each[0] for each, _ in fits))
    return Corner(np.sqrt(max(rival - sharp, 0) / variance), marks)


def _kinds(along: np.ndarray, heights: np.ndarray) -> list[tuple[Distance, np.ndarray]]:
    """The distances from a tip and, on a surface, from a curved crease; each with a first guess."""
    points, dimension = along[0], along.shape[2]
    start = np.full(dimension, LEAST_MISFIT)
    kinds: list[tuple[Distance, np.ndarray]] = [(lambda tip: np.sqrt(squares(points - tip)), start)]
    if dimension > 1:
        terms = np.c_[points, np.ones(len(points)), squares(points)]
        second = fit_graph(along, heights).coefficients[0, dimension + 1 :]
        bends = squares(vandermonde(unit(along))[0, :, dimension + 1 :] @ second)
        across = np.r_[unit(points[bends.argmax()]), start]
        kinds.append((lambda crease: terms @ crease / np.linalg.norm(crease[:dimension]), across))
    return kinds

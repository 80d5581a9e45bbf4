"""The tightest bend of a shape without equations, from polynomials fitted at many scales.

Small patches are noisy and large ones flatten a bend. The patch whose curvature is surest to be
large is taken, and fitted again in a higher degree, which shows how much it flattened.
"""

from math import comb
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ..space.farthest import farthest_points
from ..space.local_fit import fit_graph, vandermonde
from ..space.spaces import CoordinateSpace
from ..work import stage
from .arrays import in_chunks, rays, squares
from .limits import CHANCE, FEW_POINTS
from .sheets import MAX_DIMENSION, THIN, Sheet

# Limits that hold the search to a few tenths of a second.
_LARGEST_PATCH, _PATCH_VALUES, _MOST_COEFFICIENTS = 1500, 12_000, 130
# The share of sites, such as those at a boundary, that may be too uncertain to rule a bend out.
_UNCERTAIN_SHARE = 0.02


class Bend(NamedTuple):
    """The greatest curvature, a ± that should hold the truth, and the site at it.

    The curvature is 0 if none stands clear of chance.
    """

    curvature: float
    margin: float
    site: int
    #: The greatest curvature that could have gone unseen at other places.
    unseen: float
    #: The standard deviation in each normal direction.
    noise: float
    #: The points in the patch that shows it.
    size: int


class _Fits(NamedTuple):
    """For each patch, its greatest curvature and the factor by which noise enters that."""

    curvature: np.ndarray
    gain: np.ndarray
    residual: np.ndarray
    radius: np.ndarray


def bend_sites(space: CoordinateSpace, dimension: int, seed: int) -> np.ndarray:
    """Rows spread so closely that the top of a smooth bend is missed by under 1 %."""
    return farthest_points(space, FEW_POINTS * min(dimension, 2) // 2, seed)[0]


def tightest_bend(space: CoordinateSpace, sites: Sheet) -> Bend | None:
    """None if no patch is both a graph and clear of the noise. `space` has all the points."""
    dimension = sites.tangents.shape[1]
    normals, degree = space.ambient - dimension, 4 if dimension <= 3 else 2
    coefficients = comb(dimension + degree, degree)
    largest = min(_LARGEST_PATCH, _PATCH_VALUES // space.ambient, space.size // 2)
    if normals < 1 or dimension > MAX_DIMENSION or largest < 2 * coefficients:
        return None
    growth = 1.5 if dimension == 1 else 2
    steps = np.arange(np.log(largest / (2 * coefficients)) // np.log(growth) + 1)
    sizes = (2 * coefficients * growth**steps).astype(int)
    tables = []
    for size in sizes:
        with stage(size / largest / growth, size / largest):
            tables.append(_fit(space, sites, size, degree))
    # From here on, arrays are indexed by size and site.
    fits = _Fits(*np.stack(tables, axis=1))
    residuals = np.median(fits.residual, axis=1)
    if not len(thin := np.flatnonzero(residuals < THIN * np.median(fits.radius, axis=1))):
        return None
    freedom = normals * (sizes[:, None] - coefficients)
    noise = float(residuals[thin[0]] / np.sqrt(1 - 2 / (3 * freedom[thin[0], 0])))  # χ²'s median
    errors = fits.gain * np.maximum(noise, fits.residual)
    curvatures = _less_noise(fits.curvature, errors, normals)
    is_fit = fits.residual**2 <= noise**2 * (1 + CHANCE * np.sqrt(2 / freedom))
    # Without noise the residual is the shape's own, and is largest at the bend that is sought.
    is_fit[0] |= fits.residual[0] < THIN**2 * fits.radius[0]
    is_fit &= noise < THIN * fits.radius

    most = np.where(is_fit, curvatures + errors, np.inf).min(axis=0)
    most = np.where(is_fit.any(axis=0), most, (curvatures + errors)[thin[0]])
    unseen = float(np.quantile(most, 1 - _UNCERTAIN_SHARE))
    least = np.where(is_fit, curvatures - CHANCE * errors, 0)
    level, site = best = np.unravel_index(least.argmax(), least.shape)
    if least[best] <= 0:
        return Bend(0, 0, 0, unseen, noise, 0)
    curvature, error, size = curvatures[best], errors[best], sizes[level]
    # Of many places that bend alike, the one chosen has had the most luck (Blom's formula).
    alike = np.mean(curvatures[level] > curvature - 2 * error) * 2**dimension * space.size / size
    luck = error * ndtri((max(alike, 1) - 0.375) / (max(alike, 1) + 0.25))
    flattened, margin = 0.0, CHANCE * error
    if comb(dimension + degree + 2, dimension) <= min(0.75 * size, _MOST_COEFFICIENTS):
        finer = _fit(space, sites.part([int(site)]), size, degree + 2)
        finer_error = finer.gain * np.maximum(noise, finer.residual)
        change = _less_noise(finer.curvature, finer_error, normals)[0] - curvature
        # The change is believed as far as it is less noisy than the bias that the choice allows.
        allowed = (CHANCE * error) ** 2
        flattened = change * allowed / (allowed + max(finer_error[0] ** 2 - error**2, 0))
        margin = CHANCE * error + abs(flattened)
    curvature += flattened - luck
    return Bend(float(curvature), float(margin), int(site), unseen, noise, int(size))


def _less_noise(lengths: np.ndarray, errors: np.ndarray, normals: int) -> np.ndarray:
    """Noise across a vector only makes it longer."""
    return np.sqrt(np.maximum(lengths**2 - (normals - 1) * errors**2, 0))


def _fit(space: CoordinateSpace, sites: Sheet, size: int, degree: int) -> _Fits:
    """The heights over each site's tangent space, as polynomials in the chords.

    In terms of its chords a circle is a parabola, so patches can reach far round a bend.
    """
    dimension = sites.tangents.shape[1]
    directions = np.split(rays(dimension, np.random.default_rng(0)), 2)[0]
    products = vandermonde(directions[None])[0, :, dimension + 1 :]
    second = slice(dimension + 1, dimension + 1 + products.shape[1])

    def fit(chunk: slice) -> tuple[np.ndarray, ...]:
        places, tangents = sites.places[chunk], sites.tangents[chunk]
        indices, distances = space.search(places, size)
        radius = distances[:, -1] + 1e-100
        offsets = space.towards(places[:, None], space.coordinates[indices]) / radius[:, None, None]
        along = offsets @ tangents.mT
        chords = along * np.sqrt(squares(offsets) / (squares(along) + 1e-200))[:, :, None]
        graph = fit_graph(chords, offsets - along @ tangents, degree)
        freedom = (size - graph.gram.shape[1]) * (space.ambient - dimension)
        residual = np.sqrt(squares(graph.residuals).sum(axis=1) / freedom) + 1e-12
        bends = squares(products @ graph.coefficients[:, second])
        tightest = products[bends.argmax(axis=1)]
        covariance = np.linalg.inv(graph.gram)[:, second, second]
        gain = np.sqrt(np.abs(np.einsum("pi,pij,pj->p", tightest, covariance, tightest)))
        return (
            2 * np.sqrt(bends.max(axis=1)) / radius,
            2 * gain / radius**2,
            residual * radius,
            radius,
        )

    width = space.ambient + comb(dimension + degree, degree)
    return _Fits(*in_chunks(fit, len(sites.places), size * width))

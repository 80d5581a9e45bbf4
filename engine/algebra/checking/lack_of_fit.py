"""Splitting residuals into noise, and a miss that is a function of the place on the zero set."""

from typing import NamedTuple

import numpy as np
from scipy import special

from ...space.monomials import count, up_to
from ...space.spaces import CoordinateSpace
from ..fitting.taubin import taubin
from .feet import SparsePolynomial

# The chance that one test sees a miss in pure noise.
_CHANCE = 1e-4
_NEIGHBOURS = 8
# More monomials than this are slow to fit, and leave the test little power.
_MOST_MONOMIALS = 350
# A polynomial that varies by less than this many residuals may hold on the sample too. Its
# values are then noise, which can be related to the noise in the residual.
_LEAST_VARIATION = 3


class Split(NamedTuple):
    """Root mean squares. The `miss` is 0 unless it is significant."""

    miss: float
    noise: float


def by_regression(signed: np.ndarray, features: np.ndarray) -> Split:
    """Fisher's test of whether the columns of `features` explain any of the residuals."""
    size, total = len(signed), float(signed @ signed)
    fit, _, rank, _ = np.linalg.lstsq(features, signed, 1e-10)
    if not 0 < rank < size:
        return Split(0, np.sqrt(total / size))
    left = float(((signed - features @ fit) ** 2).sum())
    variance = max(left / (size - rank), 1e-30 * total, 1e-300)
    if not special.fdtrc(rank, size - rank, max(total - left, 0) / rank / variance) < _CHANCE:
        return Split(0, np.sqrt(total / size))
    return Split(np.sqrt(max(total / size - variance, 0)), np.sqrt(variance))


def by_hollowness(signed: np.ndarray) -> Split:
    """Whether the points lie on both sides of the zero set, and avoid it.

    Noise that peaks at 0 has a fifth of its values within a third of its size. Half that is asked.
    """
    sizes, total = np.abs(signed), np.sqrt(np.mean(signed**2))
    is_hollow = special.bdtr((sizes < total / 3).sum(), len(sizes), 0.1) < _CHANCE
    return Split(sizes.mean(), sizes.std()) if is_hollow else Split(0, total)


def other_coefficients(
    polynomial: SparsePolynomial, feet: np.ndarray, slopes: np.ndarray, residual: float
) -> np.ndarray:
    """Columns that span how other coefficients would move the zero set, at these points on it.

    Where the monomials are too many, they are those of its own variables, or of a lower degree.
    """
    homogeneous, most = polynomial.homogeneous, min(_MOST_MONOMIALS, 0.85 * len(feet))
    choices = (
        (degree, variables)
        for degree in range(polynomial.degree, 0, -2 if homogeneous else -1)
        for variables in (np.arange(feet.shape[1]), polynomial.used)
        if count(len(variables), degree, homogeneous) <= most
    )
    weights = 1 / np.sqrt(slopes**2 + 0.1 * np.median(slopes) ** 2 + 1e-200)[:, None]
    if not (choice := next(choices, None)):
        return weights[:, :0] if homogeneous else weights
    degree, variables = choice
    monomials, points = up_to(len(variables), degree), feet[:, variables]
    table = monomials.at(points if homogeneous else points - points.mean(axis=0))
    columns = np.flatnonzero(monomials.degrees >= (degree if homogeneous else 0))
    spectrum = taubin(monomials, columns, table)
    varying = table @ spectrum.polynomials[spectrum.distances > _LEAST_VARIATION * residual].T
    features = weights * (varying if homogeneous else np.c_[table[:, 0], varying])
    return features / (np.linalg.norm(features, axis=0) + 1e-300)


def by_neighbours(feet: CoordinateSpace, offsets: np.ndarray, apart: float) -> Split:
    """Whether points lie off the zero set the same way as their neighbours on it.

    Closer than `apart`, two feet are neighbours by their noise, so they are not compared.
    """
    total = float((offsets**2).sum(axis=1).mean())
    distances, wanted = feet.distances(), min(_NEIGHBOURS, feet.size // 4)
    distances[distances <= apart] = np.inf
    np.fill_diagonal(distances, np.inf)
    is_pair = np.zeros(distances.shape, bool)
    np.put_along_axis(is_pair, np.argpartition(distances, wanted)[:, :wanted], True, axis=1)
    first, second = np.nonzero(np.triu(is_pair | is_pair.T) & np.isfinite(distances))
    products = np.einsum("pj,pj->p", offsets[first], offsets[second])
    if feet.homogeneous:
        products *= np.sign(np.einsum("pj,pj->p", *feet.coordinates[[first, second], :]))
    # Products of independent noise are uncorrelated, even where they share a factor.
    if products.sum() <= -special.ndtri(_CHANCE) * np.sqrt((products**2).sum()):
        return Split(0, np.sqrt(total))
    sizes = (offsets[first] ** 2 + offsets[second] ** 2).sum() / 2
    share = min(products.sum() / sizes, 1)
    return Split(np.sqrt(share * total), np.sqrt((1 - share) * total))

"""Taubin's fit: the polynomials that minimise Σf² / Σ‖∇f‖², whose root is a distance."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numba import njit

from ...space.monomials import Monomials
from .spans import factorise, svd

# Products of columns lose half the digits. They serve where a value is this share of its terms,
# so that five digits of its square are left.
_RESOLVED = 5e-6


@dataclass(frozen=True)
class Spectrum:
    """Polynomials by rising distance from the fitted points, with orthonormal gradients."""

    monomials: Monomials
    polynomials: np.ndarray
    distances: np.ndarray


def taubin(monomials: Monomials, columns: np.ndarray, table: np.ndarray) -> Spectrum:
    """The fit in the monomials at the places `columns`, from their Vandermonde matrix."""
    # The constant has no gradient, so it is solved for and not searched over.
    constant = 1 if columns[0] == 0 else 0
    varying, inner = columns[constant:], table.T @ table
    gram = _gradient_gram(inner, monomials.products, monomials.powers, len(monomials))
    whitening = factorise(whiten, gram[varying][:, varying])
    means = constant * inner[0, varying] / inner[0, 0]
    centred = inner[varying][:, varying] - np.outer(means, inner[0, varying])
    squares, vectors = factorise(np.linalg.eigh, whitening.T @ centred @ whitening)
    distances, rows = np.sqrt(np.maximum(squares, 0)), vectors.T @ whitening.T
    terms = np.abs(rows) @ np.sqrt(inner.diagonal()[varying]) + distances[-1]
    if not (distances > _RESOLVED * terms).all():
        # Working from R, not from VᵀV, keeps distances of 1e-15 apart from those of 1e-8.
        triangle = factorise(np.linalg.qr, table[:, columns], "r")
        _, values, vectors = svd(triangle[constant:, constant:] @ whitening)
        distances = np.pad(values, (0, len(varying) - len(values)))[::-1]
        rows = vectors[::-1] @ whitening.T
        means = triangle[0, 1:] / triangle[0, 0] if constant else means
    polynomials = np.zeros((len(varying), len(monomials)))
    polynomials[:, varying] = rows
    polynomials[:, 0] -= rows @ means
    return Spectrum(monomials, polynomials * np.sqrt(len(table)), distances)


def mean_distances(monomials: Monomials, polynomials: np.ndarray, table: np.ndarray) -> np.ndarray:
    """√(Σf² / Σ‖∇f‖²) for each polynomial, over the rows of a Vandermonde matrix."""
    squares = ((table @ polynomials.T) ** 2).sum(axis=0)
    slopes = ((polynomials @ gradient_gram(monomials, table)) * polynomials).sum(axis=1)
    return np.sqrt(squares / np.maximum(slopes, 1e-30 * squares + 1e-300))


def gradient_norms(monomials: Monomials, polynomials: np.ndarray, table: np.ndarray) -> np.ndarray:
    """√Σ‖∇f‖² at each row of a Vandermonde matrix, kept from vanishing at singular points."""
    slopes = monomials.derivatives(polynomials).reshape(-1, monomials.below)
    lower = table[:, : monomials.below]
    if len(slopes) < monomials.below:
        left = right = lower @ slopes.T
    else:
        left, right = lower @ (slopes.T @ slopes), lower
    squares = np.abs(np.einsum("pj,pj->p", left, right))
    return np.sqrt(squares + 0.1 * np.median(squares) + 1e-200)


def gradient_gram(monomials: Monomials, table: np.ndarray) -> np.ndarray:
    """Σ⟨∇a, ∇b⟩ for each pair of monomials, over the rows of a Vandermonde matrix."""
    lower = table[:, : monomials.below]
    return _gradient_gram(lower.T @ lower, monomials.products, monomials.powers, len(monomials))


@njit(nogil=True, cache=True)
def _gradient_gram(
    inner: np.ndarray, products: np.ndarray, powers: np.ndarray, size: int
) -> np.ndarray:
    """From the monomials' own `inner` products. A missing product has the power 0."""
    gram = np.zeros((size, size))
    for j in range(len(products)):
        for a in range(products.shape[1]):
            for b in range(products.shape[1]):
                gram[products[j, a], products[j, b]] += inner[a, b] * powers[j, a] * powers[j, b]
    return gram


def whiten(gram: np.ndarray) -> np.ndarray:
    """W with Wᵀ·gram·W = I, as far as rounding lets that be told."""
    sizes = np.sqrt(np.where(gram.diagonal() > 1e-280, gram.diagonal(), 1))
    # So it is for linear polynomials, which can be thousands.
    if np.count_nonzero(gram) == np.count_nonzero(gram.diagonal()) == len(gram):
        return np.diag(1 / sizes)
    gram = gram / np.outer(sizes, sizes)
    with suppress(np.linalg.LinAlgError):
        inverse = np.linalg.inv(np.linalg.cholesky(gram).T)
        if _RESOLVED * np.abs(inverse).max() < 1:
            return inverse / sizes[:, None]
    values, vectors = np.linalg.eigh(gram)
    return vectors / np.sqrt(np.maximum(values, 1e-14)) / sizes[:, None]

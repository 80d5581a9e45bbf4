"""Polynomials fitted to small neighbourhoods by least squares, many at a time.

Every array is a stack with one neighbourhood along its first axis.
"""

from math import comb
from typing import NamedTuple

import numpy as np

# On a lattice the monomials can be linearly dependent; this keeps their Gram matrix invertible.
_RIDGE = 1e-10


def vandermonde(points: np.ndarray, degree: int = 2) -> np.ndarray:
    """`[stack, point, coordinate]` becomes `[stack, point, monomial]`: 1, x₁, …, x₁², x₁x₂, …

    The order is that of `monomials.up_to`, whose general method is several times slower on stacks.
    """
    stack, size, width = points.shape
    table = np.empty((stack, comb(width + degree, degree), size), points.dtype)
    table[:, 0], table[:, 1 : width + 1] = 1, points.mT
    filled = width + 1
    for lower in range(1, degree):
        end = filled
        for axis in range(width):
            # Of the monomials one degree lower, those in this axis and later ones come last.
            count = comb(width - axis + lower - 1, lower)
            factors, products = table[:, end - count : end], table[:, filled : filled + count]
            np.multiply(table[:, 1 + axis, None], factors, out=products)
            filled += count
    return table.mT


class GraphFit(NamedTuple):
    """`coefficients[stack, monomial, height]`, and the `residuals[stack, point, height]` left."""

    coefficients: np.ndarray
    residuals: np.ndarray
    gram: np.ndarray

    def standard_errors(self) -> np.ndarray:
        """Of each monomial's coefficients, if the heights have independent noise of size 1."""
        return np.sqrt(np.abs(np.einsum("pii->pi", np.linalg.inv(self.gram))))


def fit_graph(
    along: np.ndarray, heights: np.ndarray, degree: int = 2, kept: np.ndarray | None = None
) -> GraphFit:
    """Fit `heights[stack, point, :]` as polynomials in the coordinates `along[stack, point, :]`.

    `along` should have a size of about 1. With the mask `kept[stack, point]`, only those points
    count in the fit; all get their residuals.
    """
    design = vandermonde(along, degree)
    counted = design if kept is None else design * kept[:, :, None]
    gram = counted.mT @ design + _RIDGE * np.eye(design.shape[2])
    coefficients = np.linalg.solve(gram, counted.mT @ heights)
    return GraphFit(coefficients, heights - design @ coefficients, gram)

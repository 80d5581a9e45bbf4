"""Learned equations in a form fit for computing with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..results import Result
from ..space.monomials import Monomials, from_exponents
from ..space.pca import smaller_gram
from ..threads import cached_property
from ..work import map_chunks

_CHUNK_VALUES = 400_000
_NEWTON_STEPS = 12
_LONGEST_STEP = 0.5
_RANK_POINTS = 200
# At most points, noise ε lifts the Jacobian's zero singular values to under this many times ε of
# the largest. Errors in ill-conditioned coefficients can lift them to the second figure.
_MOST_LIFT, _LEAST_CUT = 6, 0.03
# A singular value over the root of this share of the largest is no zero, whatever the noise.
_HIGHEST_CUT = 0.04
# A dimension with a smaller share of the points is a crossing, an edge or chance.
_LEAST_SHARE = 0.03


@dataclass(frozen=True, eq=False)
class PolynomialSystem:
    """Polynomials in the local coordinates y = (x − centre)·axes / scale, where the sample has
    a size of about 1.

    `axes` are orthonormal columns that span the solutions of the linear equations. So those are
    not among the polynomials, there may be fewer `variables` than the data have coordinates, and
    a flat sample has no polynomial at all. The zero set has dimension `variables` − rank, and one
    less if `homogeneous`; then the centre is 0 and points are unit rows.

    `coefficients` has a row for each polynomial and a column for each row of `exponents`. `noise`
    is the sample's typical distance from one polynomial's zero set, in local units.

    An argument `local` is in local coordinates, and may be complex for `evaluate` and `values`;
    `points` are in the data's. A `rank` is the Jacobian's, by default its numerical rank.
    """

    exponents: np.ndarray
    coefficients: np.ndarray
    centre: np.ndarray
    axes: np.ndarray
    scale: float
    homogeneous: bool = False
    noise: float = 0.0

    @classmethod
    def of(cls, result: Result) -> Self:
        """The system of an equations result."""
        return cls(**result.system)

    @classmethod
    def empty(cls, centre: np.ndarray, axes: np.ndarray, scale: float, homogeneous: bool) -> Self:
        """These local coordinates, with no polynomial."""
        only_one = np.zeros((1, axes.shape[1]), int)
        return cls(only_one, np.zeros((0, 1)), centre, axes, scale, homogeneous)

    def __len__(self) -> int:
        return len(self.coefficients)

    @property
    def variables(self) -> int:
        return self.axes.shape[1]

    def to_local(self, points: np.ndarray) -> np.ndarray:
        return (points - self.centre) @ self.axes / self.scale

    def to_data(self, local: np.ndarray) -> np.ndarray:
        return local @ self.axes.T * self.scale + self.centre

    @cached_property
    def over_monomials(self) -> tuple[Monomials, np.ndarray]:
        """Its monomials with all their divisors, and each polynomial as a row over them."""
        terms = [from_exponents(row) for row in self.exponents.tolist()]
        monomials = Monomials(self.variables, terms)
        polynomials = np.zeros((len(self), len(monomials)))
        polynomials[:, [monomials.index[term] for term in terms]] = self.coefficients
        return monomials, polynomials

    @cached_property
    def _tables(self) -> tuple[Monomials, np.ndarray, np.ndarray]:
        """The monomials, and the matrices that take them to the values and to the Jacobian."""
        monomials, polynomials = self.over_monomials
        shape = len(self) * self.variables, monomials.below
        return monomials, polynomials.T, monomials.derivatives(polynomials).reshape(shape).T

    def values(self, local: np.ndarray) -> np.ndarray:
        """`[point, polynomial]`."""
        monomials, polynomials, _ = self._tables
        return monomials.at(local) @ polynomials

    def evaluate(self, local: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values, and the Jacobians as `[point, polynomial, variable]`."""
        monomials, polynomials, derivatives = self._tables
        table = monomials.at(local)
        jacobians = table[:, : monomials.below] @ derivatives
        return table @ polynomials, jacobians.reshape(len(local), len(self), self.variables)

    def dimension_at(self, local: np.ndarray) -> int:
        """The zero set's dimension at a general one of these points, which are in random order."""
        # Most points have typical noise, so a lower cut than that for single points is safe.
        lifted = max(_MOST_LIFT * self.noise, _LEAST_CUT) ** 2
        ranks = self._ranks(local[:_RANK_POINTS], min(self.noise, lifted))
        # Not the largest rank or the least: it falls at singular points, and noise lifts it at a
        # few others.
        rank = int(np.quantile(ranks, 0.7, method="lower"))
        return max(self.variables - self.homogeneous - rank, 0)

    def local_ranks(self, local: np.ndarray) -> np.ndarray:
        """The Jacobian's numerical rank at each point, without the linear equations."""
        return self._ranks(local, self.noise)

    def _ranks(self, local: np.ndarray, noise: float) -> np.ndarray:
        squares = np.linalg.eigvalsh(smaller_gram(self.evaluate(local)[1].mT))
        return _above_noise(squares, noise).sum(axis=1)

    def distances(self, points: np.ndarray, rank: int | None = None) -> np.ndarray:
        """The distance to the zero set, to first order: the length of one Newton step."""

        def find(rows: slice) -> np.ndarray:
            offsets = (points[rows] - self.centre) / self.scale
            local = offsets @ self.axes
            # Far out the monomials would overflow, and only the order of magnitude matters.
            shrink = np.maximum(np.abs(local).max(axis=1, keepdims=True) / 1e6, 1)
            step = self.newton_step(local / shrink, rank) * shrink
            if self.variables < len(self.centre):
                step = np.hstack([step, offsets - local @ self.axes.T])
            return np.hypot.reduce(step, axis=1, initial=0) * self.scale

        return self._in_chunks(find, len(points))

    def project(self, points: np.ndarray, rank: int | None = None) -> np.ndarray:
        """Nearby points of the zero set, by Gauss–Newton. `distances` tells which arrived."""

        def find(rows: slice) -> np.ndarray:
            local = self.to_local(points[rows])
            moving = np.arange(len(local))
            for _ in range(_NEWTON_STEPS):
                step = self.newton_step(local[moving], rank)
                length = np.linalg.norm(step, axis=1)
                local[moving] -= step / np.maximum(length / _LONGEST_STEP, 1)[:, None]
                if self.homogeneous:
                    local /= np.maximum(np.linalg.norm(local, axis=1, keepdims=True), 1e-300)
                moving = moving[length > 1e-9]
                if not len(moving):
                    break
            return self.to_data(local)

        return self._in_chunks(find, len(points), _NEWTON_STEPS // 3)

    def tangents(self, points: np.ndarray, dimension: int) -> np.ndarray:
        """`[point]` has `dimension` orthonormal rows that span the tangent space there.

        In projective space they are orthogonal to the point.
        """

        def find(rows: slice) -> np.ndarray:
            local = self.to_local(points[rows])
            normals = self.evaluate(local)[1]
            if self.homogeneous:
                # The point itself is one more normal, long enough to count among the gradients.
                size = np.linalg.norm(normals, axis=(1, 2))[:, None, None] + 1
                normals = np.concatenate([normals, size * local[:, None]], axis=1)
            vectors = np.linalg.eigh(normals.mT @ normals)[1]
            return vectors[:, :, :dimension].mT @ self.axes.T

        return self._in_chunks(find, len(points))

    def newton_step(self, local: np.ndarray, rank: int | None = None) -> np.ndarray:
        """J⁺f at real local points, with the Jacobian J cut to its rank."""
        values, jacobians = self.evaluate(local)
        gram = smaller_gram(jacobians.mT)
        # A hypersurface needs no eigenvectors, which would take most of the time.
        squares, vectors = (gram[:, 0], None) if gram.shape[1] == 1 else np.linalg.eigh(gram)
        nonzero = self._nonzero(squares, rank)
        inverse = np.divide(1, squares, out=np.zeros_like(squares), where=nonzero)

        def solve(right: np.ndarray) -> np.ndarray:
            if vectors is None:
                return inverse * right
            scaled = np.einsum("pij,pi->pj", vectors, right) * inverse
            return np.einsum("pij,pj->pi", vectors, scaled)

        if len(self) <= self.variables:
            return np.einsum("pkj,pk->pj", jacobians, solve(values))
        return solve(np.einsum("pkj,pk->pj", jacobians, values))

    def _nonzero(self, squares: np.ndarray, rank: int | None) -> np.ndarray:
        """Which of the Jacobians' squared singular values, in rising order, are not zero."""
        if rank is None:
            return _above_noise(squares, self.noise)
        wanted = np.arange(squares.shape[1], 0, -1) <= rank
        return wanted & (squares > 1e-14 * squares[:, -1:] + 1e-200)

    def _in_chunks(
        self, find: Callable[[slice], np.ndarray], total: int, passes: int = 1
    ) -> np.ndarray:
        width = len(self.exponents) + len(self.centre) + max(len(self), 1) * self.variables
        size = _CHUNK_VALUES // (width * passes)
        return np.concatenate(map_chunks(find, total, size) or [find(slice(0))])


def _above_noise(squares: np.ndarray, noise: float) -> np.ndarray:
    """Noise ε lifts the zero singular values to about ε; cut halfway, at about √ε."""
    return squares > np.clip(noise, 1e-12, _HIGHEST_CUT) * squares[:, -1:] + 1e-200


def main_dimensions(counts: np.ndarray) -> list[int]:
    """The dimensions that a shape has, highest first, if `counts[d]` points have dimension d."""
    return np.flatnonzero(counts >= min(_LEAST_SHARE * counts.sum(), counts.max()))[::-1].tolist()

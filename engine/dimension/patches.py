"""Flat Gaussian patches around the sites, and which of them best explains each point."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from ..neighbours import Index
from ..work import map_chunks
from .chart import RESOLUTION, Chart
from .thickness import Neighbourhoods, map_neighbourhoods, monomials, quadratic_features

_CANDIDATES = 8
_MOST_CURVED_DIMENSION = 8


@dataclass(frozen=True)
class Patches:
    """Each has `dimension` `axes` with their `spreads`, and one `residual` spread across them.

    `noise` is the residual that a quadratic fit leaves.
    """

    dimension: np.ndarray
    size: np.ndarray
    means: np.ndarray
    axes: np.ndarray
    spreads: np.ndarray
    residual: np.ndarray
    noise: np.ndarray
    radii: np.ndarray

    @classmethod
    def fit(
        cls, chart: Chart, sites: np.ndarray, dimension: np.ndarray, size: np.ndarray
    ) -> "Patches":
        count, width = len(sites), chart.points.shape[1]
        dimension = np.minimum(dimension, np.minimum(size, width))
        self = cls(
            dimension,
            size,
            np.empty((count, width)),
            np.zeros((count, dimension.max(), width)),
            np.ones((count, dimension.max())),
            *np.empty((3, count)),
        )
        for d, k in np.unique(np.c_[dimension, size], axis=0):
            self._fit_alike(chart, sites, np.flatnonzero((dimension == d) & (size == k)))
        return self

    def _fit_alike(self, chart: Chart, sites: np.ndarray, alike: np.ndarray) -> None:
        d = self.dimension[alike[0]]

        def fit(near: Neighbourhoods, chunk: slice) -> None:
            chosen, (count, width) = alike[chunk], near.centred.shape[1:]
            self.means[chosen], self.radii[chosen] = near.means, near.radii
            self.axes[chosen, :d], self.spreads[chosen, :d] = near.axes[:, :d], near.spreads[:, :d]
            along = near.axes[:, :d] @ near.centred.mT
            across = near.centred - along.mT @ near.axes[:, :d]
            variance = _mean_square(across, d) / max(width - d, 1)
            self.residual[chosen] = np.maximum(np.sqrt(variance), RESOLUTION * near.spreads[:, 0])
            fitted = d
            if d <= _MOST_CURVED_DIMENSION and d < width and monomials(d) <= 0.7 * count:
                features, fitted = (
                    quadratic_features(along / near.spreads[:, :d, None]),
                    monomials(d),
                )
                features -= features.mean(axis=2, keepdims=True)
                gram = features @ features.mT + 1e-9 * np.eye(fitted)
                across -= features.mT @ np.linalg.solve(gram, features @ across)
            variance = _mean_square(across, fitted) + chart.left_out
            self.noise[chosen] = np.sqrt(variance / max(chart.span - d, 1))

        map_neighbourhoods(fit, chart, sites[alike], self.size[alike[0]])

    def likeliest(self, points: np.ndarray, choices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The densest of each point's patches `choices`, and whether any of them holds it."""
        normals = points.shape[1] - self.dimension
        peaks = np.log(self.size) - np.log(self.spreads).sum(1) - normals * np.log(self.residual)
        owner, held = np.empty(len(points), np.int32), np.empty(len(points), bool)
        patches = self.dimension, self.means, self.axes, self.spreads, self.residual, peaks
        _compare(points, choices.astype(np.int32), *patches, owner, held)
        return owner, held

    def assign(
        self, chart: Chart, sites: np.ndarray, usable: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`likeliest` for every point, among the `usable` patches whose sites are nearest."""
        index, order = Index(chart.points[sites[usable]]), chart.space.order
        owner, held = np.empty(len(order), np.int32), np.empty(len(order), bool)

        def choose(chunk: slice) -> None:
            points = chart.points.take(order[chunk], axis=0)
            choices = usable[index.query(points, _CANDIDATES).indices]
            owner[order[chunk]], held[order[chunk]] = self.likeliest(points, choices)

        map_chunks(choose, len(order), 4096)
        return owner, held


def _mean_square(residuals: np.ndarray, fitted: int) -> np.ndarray:
    """Corrected for the `fitted` coefficients, and capped so that outliers cannot inflate it."""
    squares = np.einsum("ijk,ijk->ij", residuals, residuals)
    count = squares.shape[1]
    mean = np.minimum(squares.mean(axis=1), 4 * np.median(squares, axis=1))
    return mean * count / max(count - fitted - 1, 1)


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _compare(
    points: np.ndarray,
    choices: np.ndarray,
    dimension: np.ndarray,
    means: np.ndarray,
    axes: np.ndarray,
    spreads: np.ndarray,
    residual: np.ndarray,
    peaks: np.ndarray,
    owner: np.ndarray,
    held: np.ndarray,
) -> None:
    width = points.shape[1]
    offset = np.empty(width)
    for point in range(len(points)):
        owner[point], held[point], best = choices[point, 0], False, -np.inf
        for patch in choices[point]:
            d, along, across = dimension[patch], 0.0, 0.0
            for c in range(width):
                offset[c] = points[point, c] - means[patch, c]
                across += offset[c] ** 2
            for axis in range(d):
                step = 0.0
                for c in range(width):
                    step += offset[c] * axes[patch, axis, c]
                along += (step / spreads[patch, axis]) ** 2
                across -= step**2
            across = max(across, 0.0) / residual[patch] ** 2
            density = peaks[patch] - (along + across) / 2
            if density > best:
                owner[point], best = patch, density
            # Twice the usual distance from the patch, and a few standard deviations more.
            if along < (2 * d**0.5 + 6) ** 2 and across < (2 * (width - d) ** 0.5 + 2) ** 2:
                held[point] = True

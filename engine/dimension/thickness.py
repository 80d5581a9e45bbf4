"""How thick a neighbourhood is in each direction, with and without its curvature.

With features φ of covariance C and Jacobian J at a point, 1/√(vᵀJᵀC⁻¹Jv) is the least root mean
square of a combination of the features that has unit slope along v there. Linear features make
this the standard deviation of PCA. Quadratic ones let the neighbourhood bend.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ..work import map_chunks
from .chart import RESOLUTION, Chart, principal_axes

T = TypeVar("T")
_MOST_CURVED_AXES = 24


def monomials(width: Any) -> Any:
    """The number of monomials of degree one and two."""
    return width * (width + 3) // 2


@dataclass(frozen=True)
class Neighbourhoods:
    """The principal axes of the points around each site. `centred` is relative to `means`."""

    sites: np.ndarray
    means: np.ndarray
    centred: np.ndarray
    radii: np.ndarray
    spreads: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, chart: Chart, sites: np.ndarray, rows: np.ndarray) -> "Neighbourhoods":
        origins, centred = chart.points[sites], chart.points.take(rows, axis=0)
        radii = np.linalg.norm(centred[:, -1] - origins, axis=1)
        means = np.full(rows.shape[1], 1 / rows.shape[1]) @ centred
        centred -= means[:, None]
        spreads, axes = principal_axes(centred)
        spreads = np.maximum(spreads, RESOLUTION * spreads[:, :1] + 1e-100)
        return cls(origins, means, centred, radii, spreads, axes)

    @property
    def curved_axes(self) -> int:
        """How many leading axes there are points enough to fit quadrics in."""
        widths = np.arange(1, min(self.axes.shape[1], _MOST_CURVED_AXES) + 1)
        return max(1, int(np.sum(monomials(widths) <= 0.7 * self.centred.shape[1])))

    def curved(self) -> tuple[np.ndarray, np.ndarray]:
        """Thicknesses at the sites, and their directions, within the `curved_axes`."""
        width, unit = self.curved_axes, self.spreads[:, :1, None]
        axes = self.axes[:, :width]
        features = quadratic_features(axes / unit @ self.centred.mT)
        features -= features.mean(axis=2, keepdims=True)
        covariance = features @ features.mT / features.shape[2]
        diagonal = np.arange(covariance.shape[1])
        covariance[:, diagonal, diagonal] += (10 * RESOLUTION) ** 2
        site = (axes / unit @ (self.sites - self.means)[:, :, None])[:, :, 0]
        first, second = np.triu_indices(width)
        slopes = np.zeros((len(site), len(diagonal), width))
        slopes[:, :width] = np.eye(width)
        slopes[:, diagonal[width:], first] = site[:, second]
        slopes[:, diagonal[width:], second] += site[:, first]
        metric = slopes.mT @ np.linalg.solve(covariance, slopes)
        # On exact data the solver's error is large but lopsided, and cancels in the mean.
        values, vectors = np.linalg.eigh((metric + metric.mT) / 2)
        values = np.maximum(values, 1e-14 * values[:, -1:])
        return unit[:, 0] / np.sqrt(values), vectors.mT @ axes


def map_neighbourhoods(
    function: Callable[[Neighbourhoods, slice], T], chart: Chart, sites: np.ndarray, size: int
) -> list[T]:
    """Call `function` on the `size` points around each site, a slice of the sites at a time."""
    width = chart.points.shape[1]
    most = int(np.clip(2 * monomials(width), 128, 512))
    search, count = chart.searcher(size, most), min(size, most)

    def visit(chunk: slice) -> T:
        return function(Neighbourhoods.of(chart, sites[chunk], search(sites[chunk])), chunk)

    values = count * max(width, min(count, monomials(width)))
    return map_chunks(visit, len(sites), min(256, 400_000 // values))


def quadratic_features(coordinates: np.ndarray) -> np.ndarray:
    """`[stack, coordinate, point]` becomes `[stack, monomial, point]`, the linear ones first."""
    stack, width, count = coordinates.shape
    features = np.empty((stack, monomials(width), count))
    features[:, :width] = coordinates
    start = width
    for axis in range(width):
        end = start + width - axis
        np.multiply(coordinates[:, axis, None], coordinates[:, axis:], out=features[:, start:end])
        start = end
    return features

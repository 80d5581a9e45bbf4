"""How thick a neighbourhood is in each direction, with and without its curvature.

With features φ of covariance C and Jacobian J at a point, 1/√(vᵀJᵀC⁻¹Jv) is the least root mean
square of a combination of the features that has unit slope along v there. Linear features make
this the standard deviation of PCA. Polynomial ones let the neighbourhood bend.
"""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

import numpy as np

from ...space import monomials
from ...space.local_fit import vandermonde
from ...space.pca import local_pca
from ...work import map_chunks
from .reduced import RESOLUTION, ReducedSample

T = TypeVar("T")
#: Cubics are fitted in up to 14 axes, where they have 679 terms. In under 5, any coil lies on one.
_CUBIC_WIDTHS = range(5, 15)
#: A large neighbourhood is represented by twice as many points as its fit has terms, within these.
_POINTS_FITTED = 128, 512
#: A fit that has more terms than this share of its points leaves too little to show a thickness.
_TERMS_A_POINT = 0.7
#: A test that pools neighbourhoods takes so many, each of so many points at most. Its medians then
#: have a quarter of the scatter of one, and a variance is known to 7 %.
CENTRES, MOST_FITTED = 32, 400
#: Kurtosis is under this across a solid with an edge (1.8 to 2.3), and over it for a bell.
BELL_KURTOSIS = 2.5
#: The variance of the tangent projector: 0 on a flat, and at least 1/2 round a sphere.
_TURNING = 0.4


def turns(tangents: np.ndarray) -> bool:
    """Whether the flats that the rows of each `tangents[i]` span lie at different angles."""
    projector = np.mean(tangents.mT @ tangents, axis=0)
    return bool(np.trace(projector) - np.sum(projector**2) > _TURNING)


def feature_count(width: int, degree: int = 2) -> int:
    """How many monomials there are, without the constant."""
    return monomials.count(width, degree) - 1


@cache
def points_to_fit(width: int, degree: int = 2) -> int:
    """The fewest points that leave a fit enough freedom to show a thickness."""
    return int(np.ceil(feature_count(width, degree) / _TERMS_A_POINT))


def cubic_size(reduced: ReducedSample) -> int | None:
    """The one neighbourhood size at which cubics are fitted, if the sample allows any."""
    width = reduced.width
    # Odd, so that it differs from every size at which quadrics are fitted.
    size = 2 * feature_count(width, 3) + 1
    return size if width in _CUBIC_WIDTHS and size < reduced.size else None


class Neighbourhoods:
    """`local_pca` of the points `rows` around each site. `centres` holds their coordinates."""

    def __init__(self, reduced: ReducedSample, sites: np.ndarray, rows: np.ndarray) -> None:
        self.centres, points = reduced.points[sites], reduced.points.take(rows, axis=0)
        self.radii = np.linalg.norm(points[:, -1] - self.centres, axis=1)
        self.means, self.centred, spreads, self.axes = local_pca(points)
        self.spreads = np.maximum(spreads, RESOLUTION * spreads[:, :1] + 1e-100)
        self.degree = 3 if rows.shape[1] == cubic_size(reduced) else 2
        # How many leading axes there are points enough to fit polynomials in.
        widths = range(2, min(self.axes.shape[1], reduced.curved_width) + 1)
        self.curved_axes = 1 + sum(points_to_fit(w, self.degree) <= rows.shape[1] for w in widths)

    def curved(self) -> tuple[np.ndarray, np.ndarray]:
        """Thicknesses at the sites, and their directions, within the `curved_axes`."""
        width, unit = self.curved_axes, self.spreads[:, :1, None]
        axes = self.axes[:, :width]
        features = _features(axes / unit @ self.centred.mT, self.degree)
        features -= features.mean(axis=2, keepdims=True)
        covariance = features @ features.mT / features.shape[2]
        diagonal = np.arange(covariance.shape[1])
        covariance[:, diagonal, diagonal] += (10 * RESOLUTION) ** 2
        # The imaginary part after a tiny imaginary step is the derivative, to rounding error.
        site = axes / unit @ (self.centres - self.means)[:, :, None]
        slopes = _features(site + 1e-20j * np.eye(width), self.degree).imag * 1e20
        metric = slopes.mT @ np.linalg.solve(covariance, slopes)
        # On exact data the solver's error is large, but cancels in the symmetric part.
        values, vectors = np.linalg.eigh((metric + metric.mT) / 2)
        values = np.maximum(values, 1e-14 * np.abs(values).max(axis=1, keepdims=True))
        return unit[:, 0] / np.sqrt(values), vectors.mT @ axes


def map_neighbourhoods(
    function: Callable[[Neighbourhoods, slice], T],
    reduced: ReducedSample,
    sites: np.ndarray,
    size: int,
) -> list[T]:
    """Call `function` on the `size` points around each site, a slice of the sites at a time."""
    # A stored result may count as distinct some points that are now merged.
    width, size = reduced.width, min(size, reduced.size)
    degree = 3 if size == cubic_size(reduced) else 2
    terms = feature_count(min(width, reduced.curved_width), degree)
    most = size if degree > 2 else int(np.clip(2 * max(terms, 2 * width), *_POINTS_FITTED))
    search, count = reduced.searcher(size, most), min(size, most)

    def visit(chunk: slice) -> T:
        return function(Neighbourhoods(reduced, sites[chunk], search(sites[chunk])), chunk)

    values = count * max(width, min(count, terms))
    return map_chunks(visit, len(sites), min(256, 400_000 // values))


def _features(coordinates: np.ndarray, degree: int) -> np.ndarray:
    """`[stack, coordinate, point]` becomes `[stack, monomial, point]`, without the constant."""
    return vandermonde(coordinates.mT, degree).mT[:, 1:]

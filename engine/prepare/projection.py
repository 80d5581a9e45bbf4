"""A table on its leading principal axes, without a second copy of the table."""

from typing import NamedTuple, Self

import numpy as np

from ..space.pca import principal_axes
from ..work import map_chunks
from .column_values import JUDGED_ROWS, ROUNDING_ERROR, VALUES_AT_ONCE, some_of

#: The first axes are those of this many values, which takes about a tenth of a second.
_START_VALUES = 4_000_000
#: So many rows give a median well enough to tell which rows are far, or whether noise is heavy.
GLANCE_ROWS = 64
#: With so many spare axes, so many rounds bring the wanted ones within the error of sampling.
_SPARE_AXES, _ROUNDS = 10, 2
#: A lone row at this many times the median distance cannot lift an axis clear of the noise.
_FARTHEST = 1.5


class Core(NamedTuple):
    """A ball that holds the usual rows. Any beyond it are drawn in, so that none takes an axis."""

    centre: np.ndarray
    radius: float

    @classmethod
    def of(cls, table: np.ndarray) -> Self:
        distances = _lengths(table - np.median(some_of(table, GLANCE_ROWS), axis=0))
        centre = table.mean(axis=0, where=(distances <= _FARTHEST * np.median(distances))[:, None])
        return cls(centre, _FARTHEST * float(np.median(_lengths(table - centre))) or np.inf)

    def offsets(self, table: np.ndarray) -> np.ndarray:
        """From the centre, and no longer than the radius."""
        offsets = table - self.centre
        offsets /= np.maximum(_lengths(offsets) / self.radius, 1)[:, None]
        return offsets


def on_leading_axes(
    points: np.ndarray, count: int, scales: np.ndarray | float, start: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The coordinates of `points / scales` along `count` principal axes, and each row's distance
    from those axes.

    The axes of some rows are refined on all of them by subspace iteration. If they are given as
    `start`, far rows are drawn in for the fit; otherwise it is plain PCA.
    """
    size, width = points.shape
    if start is None:
        core = Core(points.mean(axis=0) / scales, np.inf)
        some = some_of(points, max(JUDGED_ROWS, 2 * count, _START_VALUES // width))
        start = principal_axes(core.offsets(some / scales)[None], count + _SPARE_AXES)[1][0]
    else:
        core = Core.of(some_of(points) / scales)

    # Each chunk leaves a product as large as a row for each axis, so it holds many more rows.
    factors, at_once = 1 / scales, max(VALUES_AT_ONCE // width, GLANCE_ROWS * len(start))
    scores, squares = np.empty((size, len(start))), np.empty(size)

    def project(rows: slice) -> np.ndarray:
        offsets = points[rows] * factors
        offsets -= core.centre
        scores[rows], squares[rows] = offsets @ axes, np.vecdot(offsets, offsets)
        return offsets

    def drawn_in(rows: slice) -> np.ndarray:
        """The scores, weighted as in the covariance of the rows once they are drawn in."""
        return scores[rows] / np.maximum(squares[rows] / core.radius**2, 1)[:, None]

    def covariance_times_axes(rows: slice) -> np.ndarray:
        offsets = project(rows)
        return drawn_in(rows).T @ offsets

    axes = np.linalg.qr(start.T).Q
    for _ in range(_ROUNDS):
        axes = np.linalg.qr(np.sum(map_chunks(covariance_times_axes, size, at_once), axis=0).T).Q
    map_chunks(lambda rows: len(project(rows)), size, at_once)
    turn = np.linalg.eigh(drawn_in(slice(None)).T @ scores).eigenvectors[:, ::-1][:, :count]
    # An axis has no sign of its own, so its largest loading is made positive.
    axes = axes @ turn
    along = scores @ (turn * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)]))
    return along, np.sqrt(np.maximum(squares - np.vecdot(along, along), ROUNDING_ERROR * squares))


def _lengths(offsets: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(offsets, offsets))

"""A table on its leading principal axes, without a second copy of the table."""

import numpy as np

from ..space.pca import principal_axes
from ..space.subsample import some_rows
from ..work import map_chunks

_CHUNK_VALUES = 1_000_000
_FEWEST_ROWS, _START_VALUES = 1000, 4_000_000
#: Spare axes make the last of those wanted converge sooner.
_SPARE_AXES, _ROUNDS = 10, 2


def on_leading_axes(
    points: np.ndarray, count: int, scales: np.ndarray | float, start: np.ndarray | None
) -> np.ndarray:
    """The coordinates of `points / scales` along `count` principal axes, about their mean.

    The axes of some rows, which may be given as `start`, are refined on all by subspace iteration.
    """
    centre, step = points.mean(axis=0), _CHUNK_VALUES // points.shape[1]

    def centred(rows: slice | np.ndarray) -> np.ndarray:
        return (points[rows] - centre) / scales

    def pulled(rows: slice) -> np.ndarray:
        table = centred(rows)
        return table.T @ (table @ axes)

    if start is None:
        most = max(_FEWEST_ROWS, 2 * count, _START_VALUES // points.shape[1])
        some = centred(some_rows(len(points), most))
        start = principal_axes(some[None], count + _SPARE_AXES)[1][0]
    axes = start.T
    for _ in range(_ROUNDS):
        axes = np.linalg.qr(np.sum(map_chunks(pulled, len(points), step), axis=0)).Q
    scores = np.vstack(map_chunks(lambda rows: centred(rows) @ axes, len(points), step))
    turn = principal_axes(scores[None])[1][0][:count].T
    # An axis has no sign of its own, so its largest loading is made positive.
    loadings = axes @ turn
    return scores @ (turn * np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(count)]))

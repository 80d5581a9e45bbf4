"""Nearest neighbours of every point in about linear time, where an exact search is quadratic.

The points are dealt into cells round some centres, and each is also a guest of the next nearest
cells. A point's neighbours are sought among the members and guests of its own cell. On a shape of
low dimension nearly all are found. In high dimension many are not, and those found are barely
farther than the true ones.
"""

import numpy as np

from ..work import map_chunks, stage, uncounted
from .neighbours import Neighbours, ProductSearch
from .spaces import SHARED_NEIGHBOURS, Euclidean
from .subsample import some_rows

#: A cell has about this many members, and each point is searched in this many cells.
_CELL_SIZE, _CELLS_A_POINT = 600, 3
#: An exact search is kept while it costs no more than measuring this many points for each query.
_AFFORDABLE_POINTS = 10_000
#: Centres are moved to the middle of their cells, which evens the sizes, by this many points each.
_POINTS_A_CENTRE, _ROUNDS = 40, 2


class ApproximateEuclidean(Euclidean):
    """A space in which the search of every row is approximate if it would be slow."""

    @property
    def is_slow_to_search(self) -> bool:
        """It is in a large sample of high dimension, where no tree of boxes prunes."""
        return self._index.cost > _AFFORDABLE_POINTS

    def nearest(self, count: int, rows: np.ndarray | None = None) -> Neighbours:
        is_new = self._shared is None or self._shared.indices.shape[1] < count
        is_shared = rows is None and count <= SHARED_NEIGHBOURS
        if is_new and is_shared and self.is_slow_to_search:
            self._shared = approximate_nearest(self, count)
        return super().nearest(count, rows)


def approximate_nearest(space: Euclidean, count: int) -> Neighbours:
    """For every row, `count` other rows that are near it, nearest first."""
    points, found = space.coordinates, Neighbours.empty(space.size, count)
    with stage(0, 0.3):
        cells = _centres(points).nearest_to(points, _CELLS_A_POINT).indices
    order = np.argsort(cells, axis=None, kind="stable")
    ends = np.cumsum(np.bincount(cells.ravel()))
    listed = np.split(order, ends[:-1])

    def search(chunk: slice) -> None:
        for places in listed[chunk]:
            rows, rank = np.divmod(places, cells.shape[1])
            members = rows[rank == 0]
            if len(rows) <= count:
                rows = np.arange(space.size)
            if len(members):
                indices, distances = near = Neighbours.empty(len(members), count + 1)
                ProductSearch(points[rows]).fill(points[members], near)
                # Among repeated rows a point need not find itself first, or at all.
                is_other = rows[indices] != members[:, None]
                others = np.argsort(~is_other, axis=1, kind="stable")[:, :count]
                found.indices[members] = rows[np.take_along_axis(indices, others, axis=1)]
                found.distances[members] = np.take_along_axis(distances, others, axis=1)

    with stage(0.3, 1):
        map_chunks(search, len(listed), 1)
    return found


def _centres(points: np.ndarray) -> Euclidean:
    """By Lloyd's algorithm, on some of the points."""
    count = max(len(points) // _CELL_SIZE, 1)
    some = points[some_rows(len(points), _POINTS_A_CENTRE * count)]
    centres = some[np.linspace(0, len(some) - 1, count).astype(int)]
    for _ in range(_ROUNDS):
        with uncounted():
            cell = Euclidean(centres).nearest_to(some).indices[:, 0]
        sizes, sums = np.bincount(cell, minlength=count), np.zeros_like(centres)
        np.add.at(sums, cell, some)
        centres = sums[sizes > 0] / sizes[sizes > 0, None]
        count = len(centres)
    return Euclidean(centres)

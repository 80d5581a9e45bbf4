"""Any sample as distinct points in a few Euclidean coordinates, with neighbourhoods of any size."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np
from numba import njit

from ...space.classical_scaling import landmark_scaling
from ...space.neighbours import Index
from ...space.pca import principal_axes
from ...space.repeats import first_equal, merge_within, repeat_distance
from ...space.spaces import CoordinateSpace, Euclidean, Space, chord_angle
from ...work import map_chunks

#: Spreads below this share of the largest are rounding error.
RESOLUTION = 1e-5
_USUAL_WIDTH, _MOST_WIDTH = 48, 160
_charts: WeakKeyDictionary[Space, "Chart"] = WeakKeyDictionary()


class Chart:
    """The sample's distinct points along its principal axes.

    Row i of the sample is `points[place[i]]`, and `sources` leads back. A step in the chart is
    `step @ axes * unit` in the data. A projective point appears twice, as u and as −u. `lots`
    holds a fixed uniform number for each point, so those with the least are a fair subsample.
    `span` counts the directions that the sample spans, and `left_out` is its variance along those
    that the chart omits.
    """

    points: np.ndarray

    def __init__(self, space: Space) -> None:
        given = space.coordinates if isinstance(space, CoordinateSpace) else _unfold(space)
        near = _short_distance(given)
        first = first_equal(Euclidean(given), near * RESOLUTION / 10)
        self.sources, self.place = np.unique(first, return_inverse=True)
        self.mirrored = space.homogeneous
        self._project(given, near)
        self.space = Euclidean(self.points)
        # Even chance clumps are merged: beside them, other points would pass for outliers.
        if distance := repeat_distance(self.space, spare_chance=False):
            self.space, kept, place = merge_within(self.space, distance)
            self.points = self.space.coordinates
            self.sources, self.place = self.sources[kept], place[self.place]
        self.size = len(self.sources)
        if self.mirrored:
            self.points = np.vstack([self.points, -self.points])
            self.sources = np.tile(self.sources, 2)
        if self.space.coordinates is not self.points:
            self.space = Euclidean(self.points)
        self.lots = fixed_random().random(len(self.points))
        self._thinned: dict[int, tuple[np.ndarray, Index]] = {}

    def _project(self, given: np.ndarray, near: float) -> None:
        columns = given.shape[1]
        some = given[self.sources[:: 1 + len(self.sources) // max(1500, 2_000_000 // columns)]]
        centre = np.zeros(columns)
        if not self.mirrored:
            lengths = np.linalg.norm(some - np.median(some, axis=0), axis=1)
            centre = some[lengths <= np.quantile(lengths, 0.75)].mean(axis=0)
        some = some - centre
        lengths = np.linalg.norm(some, axis=1, keepdims=True)
        self.unit = float(np.quantile(lengths, 0.75, method="lower") or lengths.max() or 1)
        # Far rows are drawn in, so that none can take over an axis.
        some /= np.maximum(lengths, 2 * self.unit) / 2
        (spreads,), (axes,) = principal_axes(some[None])
        floor = np.clip(RESOLUTION * near / self.unit, 1e-7 * spreads[0], RESOLUTION * spreads[0])
        rank = max(1, int(np.sum(spreads > floor)))
        self.span = rank if rank < len(some) - 1 else int(np.ptp(some, axis=0).astype(bool).sum())
        steps = spreads[: min(rank - 1, _MOST_WIDTH, len(some) // 2)]
        cliffs = np.flatnonzero(steps > 2 * spreads[1 : len(steps) + 1])
        width = max(_USUAL_WIDTH, cliffs.max(initial=0) + 8)
        # A small part may span an axis that a subsample missed.
        self.axes = axes[: min(width, rank) if len(some) == len(self.sources) else width]
        self.left_out = float(np.sum(spreads[width:] ** 2))
        self.points = np.concatenate(
            map_chunks(
                lambda rows: (given[self.sources[rows]] - centre) @ (self.axes.T / self.unit),
                len(self.sources),
                500_000 // columns,
            )
        )
        # A row so far away that its squares would overflow is an outlier all the same.
        np.clip(self.points, -1e30, 1e30, out=self.points)

    def length(self, lengths: np.ndarray) -> np.ndarray:
        """Lengths in the chart as distances in the sample's space."""
        chords = lengths * self.unit
        return chord_angle(np.minimum(chords, 2)) if self.mirrored else chords

    def searcher(self, size: int, most: int) -> Callable[[np.ndarray], np.ndarray]:
        """Finds the `size` points nearest to each site, or a fair choice of `most` of them."""
        if size <= 5 * most:
            ranks = np.linspace(0, size - 1, min(size, most)).round().astype(int)
            return lambda sites: self.space.around(sites, size).indices[:, ranks]
        if size not in self._thinned:
            count = len(self.points) * most // size
            rows = np.sort(self.lots.argpartition(count - 1)[:count])
            self._thinned[size] = rows, Index(self.points[rows])
        rows, index = self._thinned[size]
        return lambda sites: rows[index.query(self.points[sites], most).indices]


def fixed_random() -> np.random.Generator:
    """Not a common seed: data drawn from the same stream would line up with our choices."""
    return np.random.default_rng(0x9E37_79B9_7F4A_7C15)


def chart_of(space: Space) -> Chart:
    if space not in _charts:
        _charts[space] = Chart(space)
    return _charts[space]


def components(links: np.ndarray, colours: np.ndarray | None = None) -> np.ndarray:
    """The first vertex of each vertex's component, where i joins `links[i]` of its own colour."""
    colours = np.zeros(len(links)) if colours is None else colours
    return _join(np.ascontiguousarray(links, np.int32), colours.astype(np.int32))


@njit(nogil=True, cache=True)
def _join(links: np.ndarray, colours: np.ndarray) -> np.ndarray:
    parent = np.empty(len(links), np.int32)
    for vertex in range(len(links)):
        parent[vertex] = vertex
    for vertex in range(len(links)):
        for other in links[vertex]:
            if colours[other] == colours[vertex]:
                one, two = parent[vertex], parent[other]
                while one != two:
                    if one < two:
                        one, two = two, one
                    above = parent[one]
                    parent[one] = min(above, two)
                    one = two if above == one else above
    for vertex in range(len(links)):
        parent[vertex] = parent[parent[vertex]]
    return parent


def _unfold(space: Space) -> np.ndarray:
    """Coordinates from distances, by classical scaling on landmarks."""
    landmarks = np.sort(fixed_random().random(space.size).argsort()[:800])
    among = space.distances(landmarks, landmarks)
    remoteness = np.median(among, axis=1)
    typical = np.median(remoteness)
    if typical > 0:
        landmarks = landmarks[remoteness <= 100 * typical]
    points = landmark_scaling(space.distances(columns=landmarks), landmarks)
    return points if points.size else space.distances(slice(0, 1)).T


def _short_distance(points: np.ndarray) -> float:
    """The first decile of the distances between rows that are not repeats of each other."""
    first, second = fixed_random().integers(len(points), size=(2, 1000))
    apart = np.abs(points[first] - points[second]).max(axis=1)
    apart = apart[apart > 2e-8 * np.quantile(apart, 0.9)]
    return float(np.quantile(apart, 0.1) if len(apart) else np.ptp(points, axis=0).max() or 1)

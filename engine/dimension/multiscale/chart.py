"""Any sample as distinct points in a few Euclidean coordinates, with neighbourhoods of any size."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np
from numba import njit

from ...space.neighbours import Index
from ...space.pca import principal_axes
from ...space.spaces import CoordinateSpace, Euclidean, Space, chord_angle
from ...work import map_chunks

#: Spreads below this share of the largest are rounding error.
RESOLUTION = 1e-5
_USUAL_WIDTH, _MOST_WIDTH = 48, 160
_LARGEST_CLUMP = 128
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
        self.sources, self.place = _distinct(given, near * RESOLUTION / 10)
        self.mirrored = space.homogeneous
        self._project(given, near)
        self.space = Euclidean(self.points)
        self._merge_clumps()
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

    def _merge_clumps(self) -> None:
        """Where near repeats are common, keep one point of each clump of them.

        A point's j nearest form a clump with it if the next is over j + 6 times as far.
        """
        space = self.space
        probes = np.arange(0, space.size, 1 + space.size // 300)
        distances = space.nearest(min(_LARGEST_CLUMP, space.size // 4), probes).distances
        ranks = np.arange(1, distances.shape[1])
        sizes = ((distances[:, 1:] > (ranks + 6) * distances[:, :-1]) * ranks).max(1, initial=0)
        # On a curve, chance alone puts one point in six in a clump.
        if (sizes > 0).mean() < 0.3:
            return
        tolerance, order = 3 * np.median(distances[sizes > 0, sizes[sizes > 0] - 1]), space.order

        def leaders(rows: slice) -> np.ndarray:
            indices, distances = space.around(order[rows], sizes.max() + 2)
            return np.where(distances <= tolerance, indices, space.size).min(axis=1)

        links = np.empty((space.size, 1), int)
        links[order, 0] = np.concatenate(map_chunks(leaders, space.size, 1024))
        kept, place = np.unique(components(links), return_inverse=True)
        self.points, self.sources = self.points[kept], self.sources[kept]
        self.place = place[self.place]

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
    squares = space.distances(columns=landmarks) ** 2
    squares -= squares[landmarks].mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(squares[landmarks] / -2)
    # Negative eigenvalues show how far the distances are from Euclidean ones.
    kept = values > max(RESOLUTION**2 * values[-1], min(-0.2 * values[0], 0.01 * values[-1]))
    if not kept.any():
        return space.distances(slice(0, 1)).T
    return squares @ (vectors[:, kept] / (-2 * np.sqrt(values[kept])))


def _short_distance(points: np.ndarray) -> float:
    """The first decile of the distances between rows that are not repeats of each other."""
    first, second = fixed_random().integers(len(points), size=(2, 1000))
    apart = np.abs(points[first] - points[second]).max(axis=1)
    apart = apart[apart > 2e-8 * np.quantile(apart, 0.9)]
    return float(np.quantile(apart, 0.1) if len(apart) else np.ptp(points, axis=0).max() or 1)


def _distinct(points: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each set of rows that agree to about `tolerance`, and each row's set.

    Rows are told apart by their cells in a grid on four random directions.
    """
    random = fixed_random()
    centre = np.median(points[:: 1 + len(points) // 500], axis=0)
    directions, weights = random.normal(size=(len(centre), 4)), random.integers(2**62, size=4)

    def keys(rows: slice) -> np.ndarray:
        shadows = (points[rows] - centre) @ directions
        cells = np.clip(shadows, -1e18 * tolerance, 1e18 * tolerance) / tolerance
        return np.round(cells).astype(np.int64) @ weights

    every = np.concatenate(map_chunks(keys, len(points), 500_000 // len(centre)))
    _, first, group = np.unique(every, return_index=True, return_inverse=True)
    order = first.argsort()
    return first[order], order.argsort()[group]

"""Any sample as distinct points in a few Euclidean coordinates, with neighbourhoods of any size."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from ...space.approximate import ApproximateEuclidean
from ...space.classical_scaling import landmark_scaling
from ...space.neighbours import Index
from ...space.pca import principal_axes
from ...space.repeats import first_equal, merge_within, repeat_distance
from ...space.spaces import CoordinateSpace, Euclidean, Space, chord_angle
from ...work import map_chunks, uncounted
from .scan_lines import shares_to_keep

#: Spreads below this share of the largest are rounding error.
RESOLUTION = 1e-5
#: Each point is linked to this many others.
NEIGHBOURS = 16
#: So many axes are kept, or up to the second number if the spreads halve that far down.
_USUAL_AXES, _MOST_AXES = 48, 160
#: Likewise for quadrics, which have 152 and 324 terms in so many axes: more would be slow.
_USUAL_CURVED_AXES, MOST_CURVED_AXES = 16, 24
#: Classical scaling on so many landmarks takes a tenth of a second.
_LANDMARKS = 800
#: The nearest share of the rows, which sets the centre and the unit whatever the others do.
_BULK = 0.75
#: A row this many times as remote as is typical would take all the precision of classical scaling.
_FAR = 100
#: Rows that differ by under this share agree to single precision.
_LAST_DIGIT = 2e-8
#: Up to this many times the points wanted, a tree finds them all as fast as a thinned one is built.
_SEARCHED_IN_FULL = 5
_known: WeakKeyDictionary[Space, "ReducedSample"] = WeakKeyDictionary()


class ReducedSample:
    """The sample's `size` distinct points along its leading principal axes.

    Row i of the sample is `points[point_of[i]]`. A step here is `step @ axes * unit` in the data.
    A projective sample is `mirrored`: each point appears twice, as u and as −u. `span` counts the
    directions that the sample spans, and `left_out` is its variance along those omitted. Quadrics
    are fitted in at most `curved_width` axes. `lottery` holds a fixed random number for each point,
    so those with the least are a fair subsample.
    """

    def __init__(self, space: Space) -> None:
        given = space.coordinates if isinstance(space, CoordinateSpace) else _coordinates(space)
        short = _short_distance(given)
        first = first_equal(Euclidean(given), short * RESOLUTION / 10)
        rows, self.point_of = np.unique(first, return_inverse=True)
        self.mirrored = space.homogeneous
        some = given[rows[:: 1 + len(rows) // max(1500, 2_000_000 // given.shape[1])]]
        centre = self._find_axes(some, short, is_subsample=len(some) < len(rows))

        def project(chunk: slice) -> np.ndarray:
            points = (given[rows[chunk]] - centre) @ (self.axes.T / self.unit)
            # A row so far away that its squares would overflow is an outlier all the same.
            return np.clip(points, -1e30, 1e30, out=points)

        projected = np.vstack(map_chunks(project, len(rows), 500_000 // len(centre)))
        self.space = ApproximateEuclidean(projected)
        # Even chance clumps are merged: beside them, other points would pass for outliers.
        if distance := repeat_distance(self.space, spare_chance=False):
            self.space, _, merged = merge_within(self.space, distance)
            self.point_of = merged[self.point_of]
        self.has_scan_lines = not self.mirrored and self._thin_scan_lines()
        self.size = self.space.size
        if self.mirrored:
            self.space = self.space.holding(
                np.vstack([self.space.coordinates, -self.space.coordinates])
            )
        self.points = self.space.coordinates
        self.width = self.points.shape[1]
        self.lottery = fixed_random().random(len(self.points))
        self._thinned: dict[int, tuple[np.ndarray, Index]] = {}

    def _thin_scan_lines(self) -> bool:
        """Merge points along scan lines until they are as far apart as the lines. True if most."""
        with uncounted():
            shares = shares_to_keep(self.space, self.space.nearest(NEIGHBOURS))
            if shares is None:
                return False
            kept = np.flatnonzero(fixed_random().random(len(shares)) < shares)
            self.point_of = self.space.nearest_among(kept)[self.point_of]
        self.space = self.space.subset(kept)
        return bool(np.median(shares) < 1)

    def _find_axes(self, points: np.ndarray, short: float, is_subsample: bool) -> np.ndarray:
        """PCA that far rows cannot spoil. Returns the centre. `short` is a `_short_distance`."""
        centre = np.zeros(points.shape[1])
        if not self.mirrored:
            lengths = np.linalg.norm(points - np.median(points, axis=0), axis=1)
            centre = points[lengths <= np.quantile(lengths, _BULK)].mean(axis=0)
        points = points - centre
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        self.unit = float(np.quantile(lengths, _BULK, method="lower") or lengths.max() or 1)
        # Far rows are drawn in to two units, so that none can take over an axis.
        points /= np.maximum(lengths, 2 * self.unit) / 2
        (spreads,), (axes,) = principal_axes(points[None])
        floor = np.clip(RESOLUTION * short / self.unit, 1e-7 * spreads[0], RESOLUTION * spreads[0])
        rank = max(1, int(np.sum(spreads > floor)))
        # Where so few points span all that they can, every column that varies counts.
        self.span = rank if rank < len(points) - 1 else int(np.sum(np.ptp(points, axis=0) > 0))
        # Keep some axes past the last place where the spreads halve, so that the gap there shows.
        leading = spreads[: min(rank - 1, _MOST_AXES, len(points) // 2)]
        drops = np.flatnonzero(leading > 2 * spreads[1 : len(leading) + 1])
        width = max(_USUAL_AXES, drops.max(initial=0) + 8)
        last_drop = drops[drops < MOST_CURVED_AXES].max(initial=0)
        self.curved_width = int(np.clip(last_drop + 2, _USUAL_CURVED_AXES, MOST_CURVED_AXES))
        if rank <= MOST_CURVED_AXES:
            self.curved_width = MOST_CURVED_AXES
        # A small part may span an axis that a subsample missed.
        self.axes = axes[: width if is_subsample else min(width, rank)]
        self.left_out = float(np.sum(spreads[width:] ** 2))
        return centre

    def length(self, lengths: np.ndarray) -> np.ndarray:
        """Lengths here as distances in the sample's own space."""
        chords = lengths * self.unit
        return chord_angle(np.minimum(chords, 2)) if self.mirrored else chords

    def searcher(self, size: int, most: int) -> Callable[[np.ndarray], np.ndarray]:
        """Finds the `size` points nearest to each site, or a fair choice of `most` of them."""
        if size <= (most if self.space.is_slow_to_search else _SEARCHED_IN_FULL * most):
            ranks = np.linspace(0, size - 1, min(size, most)).round().astype(int)
            return lambda sites: self.space.around(sites, size).indices[:, ranks]
        if size not in self._thinned:
            count = len(self.points) * most // size
            rows = np.sort(self.lottery.argpartition(count - 1)[:count])
            self._thinned[size] = rows, Index(self.points[rows])
        rows, index = self._thinned[size]
        return lambda sites: rows[index.query(self.points[sites], most).indices]


def reduced_sample(space: Space) -> ReducedSample:
    """Made once for each space."""
    if space not in _known:
        _known[space] = ReducedSample(space)
    return _known[space]


def fixed_random() -> np.random.Generator:
    """Not a common seed: data drawn from the same stream would line up with our choices."""
    return np.random.default_rng(0x9E37_79B9_7F4A_7C15)


def _coordinates(space: Space) -> np.ndarray:
    """From distances, by classical scaling on landmarks that are no far outliers."""
    landmarks = np.sort(fixed_random().random(space.size).argsort()[:_LANDMARKS])
    remoteness = np.median(space.distances(landmarks, landmarks), axis=1)
    typical = np.median(remoteness)
    if typical > 0:
        landmarks = landmarks[remoteness <= _FAR * typical]
    points = landmark_scaling(space.distances(columns=landmarks), landmarks)
    return points if points.size else space.distances(slice(0, 1)).T


def _short_distance(points: np.ndarray) -> float:
    """The first decile of the distances between rows that are not repeats of each other."""
    first, second = fixed_random().integers(len(points), size=(2, 1000))
    apart = np.abs(points[first] - points[second]).max(axis=1)
    apart = apart[apart > _LAST_DIGIT * np.quantile(apart, 0.9)]
    return float(np.quantile(apart, 0.1) if len(apart) else np.ptp(points, axis=0).max() or 1)

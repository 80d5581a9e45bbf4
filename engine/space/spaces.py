"""How distance is measured: Euclidean space, projective space, or a matrix of given distances."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist

from ..cloud import SMALLEST_EXTENT, Cloud
from ..errors import InputError
from ..threads import cached_property
from ..work import map_chunks
from .box_tree import BoxTree, box_tree
from .classical_scaling import scaling_axes
from .neighbours import Index, Neighbours
from .unjoined import completed

RowIndex = np.ndarray | slice
EVERY_ROW = slice(None)
SHARED_NEIGHBOURS = 32
_EXACT_DIAMETER_WORK = 2_500_000_000


class Space(ABC):
    """The sample's points with their metric. `ambient` is the dimension of the space.

    Several threads may use one space at once, and none waits for another.
    """

    #: Whether a point stands for its whole line through the origin.
    homogeneous = False
    #: Points no farther apart than this are one point, up to rounding.
    resolution = 0.0
    #: The pairs that may be edges of a complex, as a square mask; None if all may.
    joined: np.ndarray | None = None

    def __init__(self, size: int, ambient: int) -> None:
        self.size = size
        self.ambient = ambient
        self._shared: Neighbours | None = None

    @abstractmethod
    def distances(self, rows: RowIndex = EVERY_ROW, columns: RowIndex = EVERY_ROW) -> np.ndarray:
        """The matrix of distances from `rows` to `columns`."""

    @abstractmethod
    def offsets(self, rows: RowIndex, neighbours: np.ndarray) -> np.ndarray:
        """`[i, j]` is the tangent vector at `rows[i]` towards `neighbours[i, j]`, at its length."""

    @abstractmethod
    def subset(self, rows: np.ndarray) -> Self:
        """The space of these rows alone."""

    @abstractmethod
    def around(self, rows: np.ndarray, count: int) -> Neighbours:
        """The `count` points nearest to each of `rows`, itself included. Runs on one thread."""

    @property
    def order(self) -> np.ndarray:
        """All rows, in the order in which searching is fastest."""
        return np.arange(self.size)

    def warp(self, scaled: Any) -> Any:
        """The dimension diagrams' s(t): a ball's volume grows like a power of s(radius)."""
        return scaled

    def nearest(self, count: int, rows: np.ndarray | None = None) -> Neighbours:
        """The nearest other points of `rows`, or of every row; fewer if the sample has fewer.

        A repeated row is a neighbour at distance 0. A search of every row for at most
        `SHARED_NEIGHBOURS` is kept and shared, so never write to what this returns.
        """
        # Read once, since another thread may replace it.
        count, shared = min(count, self.size - 1), self._shared
        if shared is not None and shared.indices.shape[1] >= count:
            chosen = EVERY_ROW if rows is None else rows
            return Neighbours(*(table[chosen, :count] for table in shared))
        queries = self.order if rows is None else np.asarray(rows)
        found = Neighbours.empty(len(queries), count)

        def search(chunk: slice) -> None:
            indices, distances = self.around(queries[chunk], count + 1)
            # Among repeated rows the query need not come first; all of them are at distance 0.
            late, place = np.nonzero(indices[:, 1:] == queries[chunk, None])
            indices[late, place + 1] = indices[late, 0]
            target = queries[chunk] if rows is None else chunk
            found.indices[target], found.distances[target] = indices[:, 1:], distances[:, 1:]

        map_chunks(search, len(queries), min(1024, 40_000 // (count + 1)))
        if rows is None and count <= SHARED_NEIGHBOURS:
            self._shared = found
        return found

    def edge_lengths(self, rows: RowIndex, columns: RowIndex) -> np.ndarray:
        """`distances`, but infinite for the pairs that are not `joined`."""
        lengths = self.distances(rows, columns)
        if self.joined is not None:
            lengths[~self.joined[rows][:, columns]] = np.inf
        return lengths

    def nearest_among(self, landmarks: np.ndarray) -> np.ndarray:
        """For every row, the index into `landmarks`, which are rows too, of the nearest one."""

        def nearest(rows: slice) -> np.ndarray:
            return self.distances(rows, landmarks).argmin(axis=1)

        return np.concatenate(map_chunks(nearest, self.size, 4_000_000 // len(landmarks)))

    @cached_property
    def diameter(self) -> float:
        """Exact on a few thousand points. On more, a lower bound from a few farthest points."""

        def to_later_rows(rows: slice) -> float:
            return float(self.distances(rows, slice(rows.start, None)).max())

        if self.size**2 * (self.ambient + 30) <= _EXACT_DIAMETER_WORK:
            return max(map_chunks(to_later_rows, self.size, 250_000 // self.size))
        rows, longest = np.linspace(0, self.size - 1, 4).astype(int), 0.0
        for _ in range(3):
            distances = self.distances(rows)
            rows, longest = distances.argmax(axis=1), max(longest, float(distances.max()))
        return longest


class CoordinateSpace(Space):
    """A space whose points have `coordinates`: the data, or unit rows in projective space."""

    def __init__(self, points: np.ndarray) -> None:
        size, width = points.shape
        super().__init__(size, width - 1 if self.homogeneous else width)
        self.coordinates = self.place(points)

    @staticmethod
    @abstractmethod
    def place(points: np.ndarray) -> np.ndarray:
        """Any points of the ambient space, in the form of `coordinates`."""

    @staticmethod
    @abstractmethod
    def between(origins: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The matrix of distances between placed points."""

    @staticmethod
    @abstractmethod
    def towards(origins: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Tangent vectors from placed `origins` to `targets`, which broadcast together."""

    @cached_property
    def _index(self) -> Index:
        return Index(self.coordinates)

    @property
    def order(self) -> np.ndarray:
        return self._index.order

    @property
    def tree(self) -> BoxTree:
        """The tree of `coordinates`. In projective space, search it from both u and −u."""
        return self._index.tree

    def search(self, origins: np.ndarray, count: int) -> Neighbours:
        """The `count` points of the sample nearest to each placed point. Runs on one thread."""
        return self._index.query(origins, count)

    def nearest_to(self, origins: np.ndarray, count: int = 1) -> Neighbours:
        """`search` for any number of origins, on every core. At most all rows are returned."""
        count = min(count, self.size)
        found = Neighbours.empty(len(origins), count)

        def search(chunk: slice) -> None:
            found.indices[chunk], found.distances[chunk] = self.search(origins[chunk], count)

        # Small enough to cancel even where every distance has to be measured.
        step = min(40_000 // (count + 9), max(64, 2_000_000_000 // self.coordinates.size))
        map_chunks(search, len(origins), step)
        return found

    def nearest_among(self, landmarks: np.ndarray) -> np.ndarray:
        return self.subset(landmarks).nearest_to(self.coordinates).indices[:, 0]

    def subset(self, rows: np.ndarray) -> Self:
        return self.holding(self.coordinates[rows])

    def distances(self, rows: RowIndex = EVERY_ROW, columns: RowIndex = EVERY_ROW) -> np.ndarray:
        return self.between(self.coordinates[rows], self.coordinates[columns])

    def holding(self, points: np.ndarray) -> Self:
        """A space of the same kind, with these points."""
        return type(self)(points)

    def offsets(self, rows: RowIndex, neighbours: np.ndarray) -> np.ndarray:
        return self.towards(self.coordinates[rows][:, None], self.coordinates.take(neighbours, 0))

    def around(self, rows: np.ndarray, count: int) -> Neighbours:
        return self.search(self.coordinates[rows], count)


class Euclidean(CoordinateSpace):
    @staticmethod
    def place(points: np.ndarray) -> np.ndarray:
        return points

    @staticmethod
    def between(origins: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return cdist(origins, targets)

    @staticmethod
    def towards(origins: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return targets - origins


class Projective(CoordinateSpace):
    """Lines through the origin, with the Fubini–Study distance."""

    homogeneous = True
    resolution = 1e-14

    @staticmethod
    def place(points: np.ndarray) -> np.ndarray:
        largest = np.take_along_axis(points, np.abs(points).argmax(axis=1)[:, None], axis=1)
        if not largest.all():
            raise InputError(
                f"Row {np.argmin(largest != 0) + 1} is all zeros, which is no point of projective "
                "space. Remove it, or work in Euclidean space."
            )
        scaled = points / largest
        return scaled / np.linalg.norm(scaled, axis=1, keepdims=True)

    @staticmethod
    def between(origins: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return chord_angle(np.minimum(cdist(origins, targets), cdist(-origins, targets)))

    @staticmethod
    def towards(origins: np.ndarray, targets: np.ndarray) -> np.ndarray:
        cosine = np.einsum("...i,...i", origins, targets)[..., None]
        # Going through the chord keeps short vectors accurate.
        chord = np.where(cosine < 0, -targets, targets) - origins
        tangent = chord - np.einsum("...i,...i", chord, origins)[..., None] * origins
        sine = np.sqrt(np.einsum("...i,...i", tangent, tangent))[..., None]
        return tangent * (np.arctan2(sine, np.abs(cosine)) / np.where(sine > 0, sine, 1))

    @cached_property
    def _index(self) -> Index:
        return Index(np.vstack([self.coordinates, -self.coordinates]))

    @property
    def order(self) -> np.ndarray:
        return self._index.order[self._index.order < self.size]

    @cached_property
    def tree(self) -> BoxTree:
        return box_tree(self.coordinates)

    def search(self, origins: np.ndarray, count: int) -> Neighbours:
        indices, chords = self._index.query(origins, count)
        return Neighbours(indices % self.size, chord_angle(chords))

    def warp(self, scaled: Any) -> Any:
        return np.sin(scaled)


class GivenDistances(Space):
    """Points known only by their distances, all of them finite."""

    def __init__(self, matrix: np.ndarray, joined: np.ndarray | None = None) -> None:
        super().__init__(len(matrix), len(matrix) - 1)
        self.matrix, self.joined = matrix, joined

    def distances(self, rows: RowIndex = EVERY_ROW, columns: RowIndex = EVERY_ROW) -> np.ndarray:
        every = np.arange(self.size)
        return self.matrix[np.ix_(every[rows], every[columns])]

    def offsets(self, rows: RowIndex, neighbours: np.ndarray) -> np.ndarray:
        """By classical scaling, so each neighbourhood has axes of its own, one a neighbour."""
        outward = self.matrix[np.arange(self.size)[rows][:, None], neighbours] ** 2
        across = self.matrix[neighbours[:, :, None], neighbours[:, None, :]] ** 2
        values, vectors = scaling_axes(across, outward)
        return vectors * np.sqrt(np.maximum(values, 0))[:, None, :]

    def around(self, rows: np.ndarray, count: int) -> Neighbours:
        distances = self.matrix[rows]
        indices = np.argpartition(distances, count - 1, axis=1)[:, :count]
        near = np.take_along_axis(distances, indices, axis=1)
        indices = np.take_along_axis(indices, near.argsort(axis=1, kind="stable"), axis=1)
        return Neighbours(indices.astype(np.int32), np.sort(near, axis=1))

    def subset(self, rows: np.ndarray) -> Self:
        pairs = np.ix_(rows, rows)
        return type(self)(self.matrix[pairs], None if self.joined is None else self.joined[pairs])

    @cached_property
    def diameter(self) -> float:
        return float(self.matrix.max())


def chord_angle(chord: np.ndarray) -> np.ndarray:
    """The angle between unit vectors that lie this far apart."""
    return 2 * np.arcsin(chord / 2)


def space_of(cloud: Cloud, projective: bool) -> Space:
    """The cloud's space. Refuses a cloud that has no shape to learn."""
    if len(cloud) < 2:
        raise InputError("The sample has only one point; a shape needs at least two.")
    if cloud.is_distance_matrix and projective:
        raise InputError("Projective space needs coordinates, and this is a distance matrix.")
    space: Space
    if not cloud.is_distance_matrix:
        space = Projective(cloud.points) if projective else Euclidean(cloud.points)
    elif (joined := np.isfinite(cloud.points)).all():
        space = GivenDistances(cloud.points)
    else:
        space = GivenDistances(completed(cloud.points), joined)
    extent = space.distances(slice(0, 1)).max()
    if projective and extent < space.resolution:
        raise InputError("All rows are multiples of one, so they are a single projective point.")
    if extent < SMALLEST_EXTENT:
        if (cloud.points == cloud.points[0]).all():
            raise InputError("All points are equal; a shape needs at least two distinct points.")
        raise InputError(f"The points span less than {SMALLEST_EXTENT:g}; use larger units.")
    return space

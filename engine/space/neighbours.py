"""Exact nearest-neighbour search among Euclidean points.

A tree of boxes serves wherever it prunes. Where it does not, one single-precision matrix product
bounds every distance, and only the points that the bounds cannot rule out are measured.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from .box_tree import LEAF_SIZE, BoxTree, box_tree

# A block of products stays in the cache, yet has enough rows to repay reading all the points.
_PRODUCT_VALUES, _FEWEST_ORIGINS = 500_000, 96
# Keeps single-precision products finite, in units of the typical distance from the centre.
_FARTHEST = 1e15
# From this many coordinates on, no tree is built for points that are searched as fast as so few
# of its leaves would be.
_WIDE, _FEWEST_LEAVES = 16, 4
_kernel = njit(nogil=True, cache=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")


class Neighbours(NamedTuple):
    """For each query, rows of the sample and their distances, nearest first."""

    indices: np.ndarray
    distances: np.ndarray

    @classmethod
    def empty(cls, queries: int, count: int) -> "Neighbours":
        return cls(np.empty((queries, count), np.int32), np.empty((queries, count)))


class Exclusion(NamedTuple):
    """Limits a search of a tree to points of another group than the origin's, nearer than a bound.

    `members[leaf, k]` is each point's group, and `owner[node]` the group of all under a node, or
    -1. `groups` and `bounds` go with the origins. Where consecutive origins are of one group, each
    search is also bounded by the result of the one before.
    """

    members: np.ndarray
    owner: np.ndarray
    groups: np.ndarray
    bounds: np.ndarray


class Index:
    """Exact search. `order` lists the rows so that near points are near in the list.

    A query takes as long as a matrix product would with `cost` points.
    """

    def __init__(self, points: np.ndarray) -> None:
        size, width = points.shape
        self._points, self.order, self.cost = points, np.arange(size), float(size)
        # A matrix product takes a twentieth of the time per coordinate, and 8 more units a pair.
        leaf_cost = LEAF_SIZE * width / (width / 20 + 8)
        tree = None
        if width < _WIDE or size > _FEWEST_LEAVES * leaf_cost:
            tree, probes = box_tree(points), points[:: 1 + size // 16].astype(float, order="C")
            leaves = search_tree(tree, probes, Neighbours.empty(len(probes), min(size, 16)), None)
            self.order, self.cost = tree.order, leaves / len(probes) * leaf_cost
        self._search = tree if tree and self.cost <= size else ProductSearch(points)
        self.cost = min(self.cost, size)

    @property
    def tree(self) -> BoxTree:
        """Where the search has no use for the tree, its copy of the points is not kept."""
        search = self._search
        return search if isinstance(search, BoxTree) else box_tree(self._points)

    def query(self, origins: np.ndarray, count: int) -> Neighbours:
        """The `count` nearest points, at most all. Runs on one thread and releases the GIL."""
        found = Neighbours.empty(len(origins), min(count, len(self.order)))
        origins = np.array(origins, dtype=float, order="C")
        if not found.indices.size:
            return found
        if isinstance(self._search, BoxTree):
            search_tree(self._search, origins, found, None)
        else:
            self._search.fill(origins, found)
        return found


class ProductSearch:
    """Exact search that looks at every point. It takes next to no time to set up."""

    def __init__(self, points: np.ndarray) -> None:
        self._points = np.require(points, float, ["C", "W"])
        some = points[:: 1 + len(points) // 32]
        self._centre = np.median(some, axis=0)
        spans = np.abs(some - self._centre).max(axis=1)
        self._unit = float(np.median(spans[spans > 0])) if spans.any() else 1.0
        # The most that rounding can move a squared distance, as a share of the two squared norms.
        self._error = (points.shape[1] + 8) * 2.0**-22
        self._single, norms = _to_single(self._points, self._centre, self._unit)
        self._slack = 2 * self._error * norms
        # So its product with an origin is |x|² − 2x·o, rounded down.
        self._single[:, :-1] *= -2
        self._single[:, -1] = np.where(norms < np.inf, norms * (1 - self._error), -1e37)

    def fill(self, origins: np.ndarray, found: Neighbours) -> None:
        """`origins` are contiguous and of double precision."""
        step = max(_FEWEST_ORIGINS, _PRODUCT_VALUES // len(self._points))
        step = min(step, max(1, 50 * _PRODUCT_VALUES // len(self._points)))
        for start in range(0, len(origins), step):
            block = slice(start, start + step)
            single, norms = _to_single(origins[block], self._centre, self._unit)
            products, part = single @ self._single.T, Neighbours(*(each[block] for each in found))
            _search_products(
                products, norms, self._error, self._slack, origins[block], self._points, part
            )


@_kernel
def _to_single(
    points: np.ndarray, centre: np.ndarray, unit: float
) -> tuple[np.ndarray, np.ndarray]:
    """Centred rows in single precision, each followed by a 1, and their squared norms.

    A row that is out of range is put at the centre, with an infinite norm.
    """
    size, width = points.shape
    single, norms = np.empty((size, width + 1), np.float32), np.empty(size)
    for row in range(size):
        norm = 0.0
        for c in range(width):
            value = (points[row, c] - centre[c]) / unit
            single[row, c] = value
            norm += value * value
        if norm > _FARTHEST**2:
            norm = np.inf
            for c in range(width):
                single[row, c] = 0
        single[row, width], norms[row] = 1, norm
    return single, norms


@_kernel
def _sort(squares: np.ndarray, rows: np.ndarray, held: int, spare: np.ndarray) -> None:
    """Sort the first `held` candidates: into buckets by their leading bits, then by insertion.

    Floats that are not negative have the order of their bits read as integers.
    """
    bits, starts = squares.view(np.int64), spare[2]
    least, most = np.int64(2**63 - 1), np.int64(0)
    for i in range(held):
        spare[0, i], spare[1, i] = bits[i], rows[i]
        least, most = min(least, bits[i] if bits[i] else least), max(most, bits[i])
    shift = 0
    while (most - least) >> shift >= 2 * held:
        shift += 1
    for bucket in range(2 * held + 1):
        starts[bucket] = 0
    for i in range(held):
        starts[(max(bits[i] - least, 0) >> shift) + 1] += 1
    for bucket in range(2 * held):
        starts[bucket + 1] += starts[bucket]
    for i in range(held):
        bucket = max(spare[0, i] - least, 0) >> shift
        bits[starts[bucket]], rows[starts[bucket]] = spare[0, i], spare[1, i]
        starts[bucket] += 1
    for i in range(1, held):
        value, row, place = bits[i], rows[i], i
        while place > 0 and bits[place - 1] > value:
            bits[place], rows[place] = bits[place - 1], rows[place - 1]
            place -= 1
        bits[place], rows[place] = value, row


@_kernel
def search_tree(
    tree: BoxTree, origins: np.ndarray, found: Neighbours, exclusion: Exclusion | None
) -> int:
    """Fill `found`, with the row -1 at the bound where none is left. Returns the leaves visited.

    Depth first, nearer child first. Candidates below the squared distance `bound` are held, and
    whenever they are many, all but the best `count` are dropped and `bound` falls.
    """
    order, _, leaves, low, high = tree
    indices, distances = found
    count, (_, width, leaf_size), first = indices.shape[1], leaves.shape, len(low) // 2
    room = 2 * count + leaf_size
    squares, rows = np.empty(room), np.empty(room, np.int64)
    spare = np.empty((3, 2 * room + 1), np.int64)
    nodes, to_box, sums = np.empty(64, np.int64), np.empty(64), np.empty(leaf_size)
    visited = 0
    if exclusion is not None:
        members, owner, groups, bounds = exclusion
    for query in range(len(origins)):
        nodes[0], to_box[0], depth = 1, 0.0, 1
        bound, held, sort_at = np.inf, 0, count
        if exclusion is not None:
            group, bound = groups[query], bounds[query] ** 2
            if query and groups[query - 1] == group:
                bound = min(bound, distances[query - 1, count - 1] ** 2)
        while depth:
            depth -= 1
            node = nodes[depth]
            # The margin skips boxes of repeated rows that tie with the bound up to rounding.
            if to_box[depth] * (1 + 1e-14) >= bound:
                continue
            if node < first:
                left, right = 0.0, 0.0
                for c in range(width):
                    x = origins[query, c]
                    left += (x - min(max(x, low[2 * node, c]), high[2 * node, c])) ** 2
                    right += (x - min(max(x, low[2 * node + 1, c]), high[2 * node + 1, c])) ** 2
                if exclusion is not None:
                    left = np.inf if owner[2 * node] == group else left
                    right = np.inf if owner[2 * node + 1] == group else right
                nearer = 2 * node + (right < left)
                nodes[depth], to_box[depth] = nearer ^ 1, max(left, right)
                nodes[depth + 1], to_box[depth + 1] = nearer, min(left, right)
                depth += 2
                continue
            leaf = node - first
            visited += 1
            for j in range(leaf_size):
                sums[j] = 0.0
                if exclusion is not None and members[leaf, j] == group:
                    sums[j] = np.inf
            for c in range(width):
                x = origins[query, c]
                for j in range(leaf_size):
                    sums[j] += (leaves[leaf, c, j] - x) ** 2
            inside = 0
            for j in range(leaf_size):
                inside += sums[j] < bound
            if inside:
                # Storing every point and counting only the good ones avoids a branch.
                for j in range(min(leaf_size, len(order) - leaf * leaf_size)):
                    squares[np.uint64(held)], rows[np.uint64(held)] = sums[j], leaf * leaf_size + j
                    held += sums[j] < bound
                if held >= sort_at:
                    _sort(squares, rows, held, spare)
                    bound, held, sort_at = squares[count - 1], count, 2 * count
        if held > 1:
            _sort(squares, rows, held, spare)
        for j in range(count):
            indices[query, j] = order[rows[j]] if j < held else -1
            distances[query, j] = np.sqrt(squares[j] if j < held else bound)
    return visited


@_kernel
def _search_products(
    products: np.ndarray,
    norms: np.ndarray,
    error: float,
    slack: np.ndarray,
    origins: np.ndarray,
    points: np.ndarray,
    found: Neighbours,
) -> None:
    """Measure only the points whose product is under a `ceiling` on that of the last neighbour.

    With its origin's squared norm, a product bounds a squared distance from below, and with the
    point's `slack` from above. The points are dealt into lanes, whose least products the processor
    finds many at a time. Those give the ceiling, and a lane whose least is above it is passed over.
    """
    indices, distances = found
    count, (size, width) = indices.shape[1], points.shape
    squares, rows = np.empty(2 * count), np.empty(2 * count, np.int64)
    spare = np.empty((3, 4 * count + 1), np.int64)
    lanes = min(size, 16 * int(max(4 * count, np.sqrt(count * size)) // 16 + 1))
    least, lane_slack = np.empty(lanes, np.float32), np.zeros(lanes)
    for start in range(0, size, lanes):
        for lane in range(min(lanes, size - start)):
            lane_slack[lane] = max(lane_slack[lane], slack[start + lane])
    for query in range(len(origins)):
        for lane in range(lanes):
            least[lane] = np.inf
        for start in range(0, size, lanes):
            part = products[query, start : start + lanes]
            for lane in range(len(part)):
                least[lane] = part[lane] if part[lane] < least[lane] else least[lane]
        ceiling, held = np.inf, 0
        for lane in range(lanes):
            most = least[lane] + lane_slack[lane] + norms[query] * (1 + error) + 1e-30
            if most < ceiling:
                squares[held] = most
                held += 1
                if held == 2 * count:
                    _sort(squares, rows, held, spare)
                    ceiling, held = squares[count - 1], count
        if held >= count:
            _sort(squares, rows, held, spare)
            ceiling = squares[count - 1] - norms[query] * (1 - error)
        bound, held = np.inf, 0
        for lane in range(lanes):
            if least[lane] > ceiling or bound == 0:
                continue
            for row in range(lane, size, lanes):
                if products[query, row] > ceiling:
                    continue
                square = 0.0
                for c in range(width):
                    square += (points[row, c] - origins[query, c]) ** 2
                if square < bound:
                    squares[held], rows[held] = square, row
                    held += 1
                    if held == 2 * count:
                        _sort(squares, rows, held, spare)
                        bound, held = squares[count - 1], count
        _sort(squares, rows, held, spare)
        for j in range(count):
            indices[query, j], distances[query, j] = rows[j], np.sqrt(squares[j])

"""Exact nearest-neighbour search among Euclidean points.

A k-d tree with tight boxes and wide leaves serves wherever it prunes. Where it does not, one
single-precision matrix product bounds every distance, and only the points that the bounds cannot
rule out are measured.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

_LEAF = 64
_PRODUCT_VALUES = 6_000_000
# Keeps single-precision products finite, in units of the typical distance from the centre.
_FARTHEST = 1e15
_kernel = njit(nogil=True, cache=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")


class Neighbours(NamedTuple):
    """For each query, rows of the sample and their distances, nearest first."""

    indices: np.ndarray
    distances: np.ndarray


class Index:
    """Exact search. `order` lists the rows so that near points are near in the list."""

    def __init__(self, points: np.ndarray) -> None:
        size, width = points.shape
        self.order = _tree_order(points)
        self._search: _Tree | _Products = _Tree(points, self.order)
        probes = points[:: 1 + size // 16].astype(float, order="C")
        leaves = self._search.fill(probes, _blank(len(probes), min(size, 16))) / len(probes)
        # Per coordinate, a product costs a twentieth of a measurement, but each has a fixed cost.
        if leaves * _LEAF * width > size * (width / 20 + 8):
            self._search = _Products(points)

    def query(self, origins: np.ndarray, count: int) -> Neighbours:
        """The `count` nearest points, at most all. Runs on one thread and releases the GIL."""
        found = _blank(len(origins), min(count, len(self.order)))
        if found.indices.size:
            self._search.fill(np.array(origins, dtype=float, order="C"), found)
        return found


def _blank(queries: int, count: int) -> Neighbours:
    return Neighbours(np.empty((queries, count), np.int32), np.empty((queries, count)))


def _tree_order(points: np.ndarray) -> np.ndarray:
    """Halve runs of `_LEAF`·2ʲ rows, each along its widest coordinate, down to the leaves."""
    size = len(points)
    order = np.arange(size)
    run = _LEAF << ((size - 1) // _LEAF).bit_length()
    while run > _LEAF:
        whole = size - size % run
        for rows in order[:whole].reshape(-1, run), order[None, whole:]:
            if rows.size and rows.shape[1] > run // 2:
                some = points.take(rows[:, :: rows.shape[1] // 12].T, axis=0)
                axis = np.abs(some - some.mean(axis=0)).sum(axis=0).argmax(axis=1)
                halves = points[rows, axis[:, None]].argpartition(run // 2, axis=1)
                rows[:] = np.take_along_axis(rows, halves, axis=1)
        run //= 2
    return order


class _Tree:
    """Node i has the children 2i and 2i + 1. A leaf holds its points coordinate by coordinate."""

    def __init__(self, points: np.ndarray, order: np.ndarray) -> None:
        leaves = -(-len(points) // _LEAF)
        first = 1 << (leaves - 1).bit_length()
        self._order = order
        self._leaves = np.empty((leaves, points.shape[1], _LEAF))
        rows = np.pad(order, (0, leaves * _LEAF - len(order)), "edge").reshape(leaves, _LEAF)
        for start in range(0, leaves, 64):
            self._leaves[start : start + 64] = points.take(rows[start : start + 64], 0).mT
        self._low = np.full((2 * first, points.shape[1]), np.inf)
        self._high = -self._low
        for corner, extreme in (self._low, np.minimum), (self._high, np.maximum):
            corner[first : first + leaves] = extreme.reduce(self._leaves, axis=2)
            for level in first >> np.arange(first.bit_length() - 1):
                children = corner[level : 2 * level]
                corner[level // 2 : level] = extreme(children[::2], children[1::2])

    def fill(self, origins: np.ndarray, found: Neighbours) -> int:
        """Returns the number of leaves visited."""
        return _descend(self._leaves, self._low, self._high, self._order, origins, *found)


class _Products:
    def __init__(self, points: np.ndarray) -> None:
        self._points = np.require(points, float, ["C", "W"])
        some = points[:: 1 + len(points) // 256]
        self._centre = np.median(some, axis=0)
        spans = np.abs(some - self._centre).max(axis=1)
        self._unit = np.median(spans[spans > 0]) if spans.any() else 1.0
        blocks = np.array_split(points, 1 + points.size // 500_000)
        self._single, self._norms = map(
            np.concatenate, zip(*map(self._shrink, blocks), strict=True)
        )

    def _shrink(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Centred rows in single precision with their squared norms: NaN if out of range."""
        centred = points - self._centre
        far = np.abs(centred).max(axis=1) > _FARTHEST * self._unit
        centred[far] = 0
        centred /= self._unit
        norms = np.where(far, np.nan, np.einsum("ij,ij->i", centred, centred))
        return centred.astype(np.float32), norms

    def fill(self, origins: np.ndarray, found: Neighbours) -> None:
        step = max(16, _PRODUCT_VALUES // len(self._points))
        for start in range(0, len(origins), step):
            block = slice(start, start + step)
            single, norms = self._shrink(origins[block])
            bounds = single @ self._single.T, norms, self._norms
            _sift(*bounds, self._points, origins[block], *(table[block] for table in found))


@_kernel
def _sort(squares: np.ndarray, rows: np.ndarray, held: int, spare: np.ndarray) -> None:
    """Sort the first `held` candidates: into buckets by their leading bits, then by insertion."""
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
def _descend(
    leaves: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    order: np.ndarray,
    origins: np.ndarray,
    indices: np.ndarray,
    distances: np.ndarray,
) -> int:
    count, width, first = indices.shape[1], origins.shape[1], len(low) // 2
    room = 2 * count + _LEAF
    squares, rows = np.empty(room), np.empty(room, np.int64)
    spare = np.empty((3, 2 * room + 1), np.int64)
    nodes, gaps, sums = np.empty(64, np.int64), np.empty(64), np.empty(_LEAF)
    visited = 0
    for query in range(len(origins)):
        nodes[0], gaps[0], depth = 1, 0.0, 1
        bound, held, full = np.inf, 0, count
        while depth:
            depth -= 1
            node = nodes[depth]
            # The margin skips boxes of repeated rows that tie with the bound up to rounding.
            if gaps[depth] * (1 + 1e-14) >= bound:
                continue
            if node < first:
                left, right = 0.0, 0.0
                for c in range(width):
                    x = origins[query, c]
                    left += (x - min(max(x, low[2 * node, c]), high[2 * node, c])) ** 2
                    right += (x - min(max(x, low[2 * node + 1, c]), high[2 * node + 1, c])) ** 2
                nearer = 2 * node + (right < left)
                nodes[depth], gaps[depth] = nearer ^ 1, max(left, right)
                nodes[depth + 1], gaps[depth + 1] = nearer, min(left, right)
                depth += 2
                continue
            leaf = node - first
            visited += 1
            for j in range(leaves.shape[2]):
                sums[j] = 0.0
            for c in range(width):
                x = origins[query, c]
                for j in range(leaves.shape[2]):
                    sums[j] += (leaves[leaf, c, j] - x) ** 2
            inside = 0
            for j in range(leaves.shape[2]):
                inside += sums[j] < bound
            if inside:
                for j in range(min(_LEAF, len(order) - leaf * _LEAF)):
                    squares[np.uint64(held)], rows[np.uint64(held)] = sums[j], leaf * _LEAF + j
                    held += sums[j] < bound
                if held >= full:
                    _sort(squares, rows, held, spare)
                    bound, held, full = squares[count - 1], count, 2 * count
        _sort(squares, rows, held, spare)
        for j in range(count):
            indices[query, j], distances[query, j] = order[rows[j]], np.sqrt(squares[j])
    return visited


@_kernel
def _sift(
    products: np.ndarray,
    origin_norms: np.ndarray,
    norms: np.ndarray,
    points: np.ndarray,
    origins: np.ndarray,
    indices: np.ndarray,
    distances: np.ndarray,
) -> None:
    count, (size, width) = indices.shape[1], points.shape
    squares, rows = np.empty(2 * count), np.empty(2 * count, np.int64)
    spare = np.empty((3, 4 * count + 1), np.int64)
    # The most that rounding can move a squared distance, as a share of the two squared norms.
    error = (width + 4) * 2.0**-23
    for query in range(len(origins)):
        own = origin_norms[query] + 1e-30
        ceiling, held = np.inf, 0
        for row in range(size):
            most = (own + norms[row]) * (1 + error) - 2 * products[query, row]
            if most < ceiling:
                squares[held] = most
                held += 1
                if held == 2 * count:
                    _sort(squares, rows, held, spare)
                    ceiling, held = squares[count - 1], count
        if held >= count:
            _sort(squares, rows, held, spare)
            ceiling = squares[count - 1]
        bound, held = np.inf, 0
        for row in range(size):
            if (own + norms[row]) * (1 - error) - 2 * products[query, row] > ceiling:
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
                    if bound == 0:
                        break
        _sort(squares, rows, held, spare)
        for j in range(count):
            indices[query, j], distances[query, j] = rows[j], np.sqrt(squares[j])

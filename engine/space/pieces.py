"""Pieces: the sets of points that gaps divide, where chance would not leave such a gap.

Links to the few nearest neighbours join the points into *fragments*. Fragments are then joined,
nearest first, unless the gap between them is too wide for the points on its two sides.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from ..work import map_chunks, progress
from .graphs import component_labels, linked_components
from .neighbours import Neighbours
from .notable import are_notable
from .spaces import Space
from .subsample import some_rows

#: Links to this many neighbours connect a random sample of a surface or a solid.
_CONNECTING_LINKS = 5
#: The fewest that connect most of one. What only further links join may be separate.
_FEWEST_LINKS = 3
#: These connect a curve that was sampled in even steps. Random points fall into runs of about six.
_STEP_LINKS, _LONG_RUN = 2, 30
#: Among random points of a curve, over half end a run.
_MOST_RUN_ENDS = 1 / 3
#: The chance under which a gap divides: beyond doubt, for the answer, and possibly. They are
#: low because a curve's density can fall faster than its flanks show.
_CERTAIN, _LEVEL, _POSSIBLE = 1e-6, 5e-5, 0.003
#: The mean cosine between a link and its start's other links is −1 at the end of a curve, and
#: −0.64 at the edge of a surface.
_AT_AN_END = -0.75
#: This many points on each side of a gap give the density there, to a quarter.
_FLANK_POINTS = 16
#: A valley divides clusters that are this many times as dense, as bells 6 deviations apart are;
#: and possibly those that are twice as dense as chance would make them.
_DEEP_VALLEY, _SHALLOW_VALLEY = 8, 4
#: The sparsest shares of the points that are set aside in turn, to lay valleys bare.
_TAIL_SHARES = 1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2
#: Gaps are measured among this many points, and between this many fragments.
_MEASURED_POINTS, _MOST_FRAGMENTS = 4000, 200
#: Enough points round each end of a gap to hold its flank, even if that end moves a little.
_AROUND_A_GAP = 8 * _FLANK_POINTS


class Pieces(NamedTuple):
    """Each point's piece, or −1. Stricter and laxer tests count `fewest` and `most` pieces."""

    label: np.ndarray
    fewest: int
    most: int


def find_pieces(space: Space, near: Neighbours, dimension: np.ndarray) -> Pieces:
    """From each point's nearest neighbours and its local `dimension`, 0 for an outlier."""
    links, kept = near.indices, dimension > 0
    coarse = fragments(space, links, kept)
    strict, label, lax = _joined(space, near, coarse, (_CERTAIN, _LEVEL, _POSSIBLE))
    if np.median(dimension[kept]) > 1:
        (lax,) = _joined(space, near, fragments(space, links, kept, _FEWEST_LINKS), (_POSSIBLE,))
    if np.median(dimension[kept]) == 1 and (ends := _ends_of_runs(links, kept)) is not None:
        runs = fragments(space, links, kept, _STEP_LINKS)
        (label,) = _joined(space, near, runs, (_LEVEL,), ends)
    # A curve that thins out is still a curve, so only thicker clusters are parted by valleys.
    deep, shallow = _split_at_valleys(space, near, label, dimension > 1)
    counts = [count_notable(each) for each in (strict, lax, deep, shallow)]
    return Pieces(deep, min(counts), max(counts))


def _ends_of_runs(links: np.ndarray, kept: np.ndarray) -> np.ndarray | None:
    """Which points end a run of even steps along a curve; None if the points are not in such runs.

    Within a run, each point's two nearest neighbours have it among theirs.
    """
    steps = np.ascontiguousarray(links[:, :_STEP_LINKS])
    links_back = np.sum(steps[steps] == np.arange(len(steps))[:, None, None], axis=(1, 2))
    is_end = np.asarray(links_back < _STEP_LINKS)
    return is_end if is_end[kept].mean() < _MOST_RUN_ENDS else None


def count_notable(label: np.ndarray) -> int:
    return int(are_notable(np.bincount(label[label >= 0])).sum())


def fragments(
    space: Space, links: np.ndarray, kept: np.ndarray, count: int = _CONNECTING_LINKS
) -> np.ndarray:
    """Each `kept` point's component under its first `count` links; −1 for the others.

    Chance breaks a curve far more often than a surface, so any link from end to end joins too.
    """
    label = linked_components(np.ascontiguousarray(links[:, :count]), kept.astype(np.int32))

    def leads_away(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        steps = space.offsets(starts, np.c_[ends, links[starts]])
        steps /= np.linalg.norm(steps, axis=2, keepdims=True) + 1e-300
        own = label[links[starts]] == label[starts, None]
        # Noise blurs the nearest links, and the curve bends away from the farthest.
        sums = np.cumsum((np.vecdot(steps[:, 1:], steps[:, :1]) - _AT_AN_END) * own, axis=1)
        return sums[:, count - 1 :].min(axis=1, initial=0) < 0

    def end_to_end(chunk: slice) -> np.ndarray:
        crosses = (label[links[chunk]] != label[chunk, None]) & kept[links[chunk]]
        starts, places = np.nonzero(crosses & kept[chunk, None])
        pairs = np.c_[starts + chunk.start, links[chunk][starts, places]]
        pairs = pairs[leads_away(*pairs.T)]
        return pairs[leads_away(*pairs.T[::-1])]

    pairs = label[np.vstack(map_chunks(end_to_end, space.size, 2000))]
    return np.where(kept, component_labels(space.size, pairs)[label], -1)


def _joined(
    space: Space,
    near: Neighbours,
    label: np.ndarray,
    levels: tuple[float, ...],
    run_ends: np.ndarray | None = None,
) -> list[np.ndarray]:
    """For each level, `label` with the fragments joined whose gap has a greater chance.

    Even steps leave no gap to chance, so long runs of them join only at `run_ends`.
    """
    rows, size = _measured_rows(space, near, label), np.count_nonzero(label >= 0)
    names, own, sizes = np.unique(label[rows], return_inverse=True, return_counts=True)
    if len(names) < 2:
        return [label] * len(levels)
    some, tested = space.subset(rows), np.argsort(-sizes, kind="stable")[:_MOST_FRAGMENTS]
    gaps = _narrowest_gaps(some, [np.flatnonzero(own == fragment) for fragment in tested])
    # Noise adds up to this, in quadrature, to the distances from each point.
    blur = near.distances[near.indices[rows, :8], 0].mean(axis=1)
    joined = []
    for level in levels:
        group = np.arange(len(names))
        for ends in gaps:
            progress(0)
            sides = group[own[ends]]
            squares = some.distances(ends[::-1]) ** 2 - blur[ends].max() ** 2
            across = np.sqrt(np.maximum(squares, 0))
            flanks = [each[group[own] == side] for each, side in zip(across, sides, strict=True)]
            pass_by = run_ends is not None and not run_ends[rows[ends]].all()
            if pass_by and min(map(len, flanks)) >= _LONG_RUN:
                continue
            if size * _chance_of_gap(*flanks) > level:
                group[group == sides[1]] = sides[0]
        renamed = np.append(np.arange(label.max() + 1), -1)
        renamed[names] = names[group]
        joined.append(renamed[label])
    return joined


def _measured_rows(space: Space, near: Neighbours, label: np.ndarray) -> np.ndarray:
    """All rows with a label, or some of them and all that flank a gap between large fragments."""
    rows = np.flatnonzero(label >= 0)
    large = np.flatnonzero(are_notable(np.bincount(label[rows])))
    some = rows[some_rows(len(rows), _MEASURED_POINTS)]
    if len(some) == len(rows) or not 1 < len(large) <= _MOST_FRAGMENTS:
        return some
    # A random few would miss the narrowest gaps, which links may span.
    own = np.where(np.isin(label, large), label, -1)
    linked = own[near.indices]
    bordering = np.flatnonzero((own >= 0) & ((linked != own[:, None]) & (linked >= 0)).any(axis=1))
    tried = np.union1d(some, bordering[some_rows(len(bordering), _MEASURED_POINTS // 4)])
    members = [found for each in large if len(found := np.flatnonzero(own[tried] == each))]
    ends = tried[_narrowest_gaps(space.subset(tried), members)].ravel()
    flanking = np.union1d(ends, space.nearest(_AROUND_A_GAP, ends).indices)
    return np.union1d(some, flanking[label[flanking] >= 0])


def _narrowest_gaps(space: Space, members: list[np.ndarray]) -> np.ndarray:
    """The nearest pairs of points that join these sets in a spanning tree, shortest first."""
    count = len(members)
    widths, ends = np.zeros((count, count)), np.zeros((count, count, 2), int)
    for first, rows in enumerate(members[:-1]):
        progress(0)
        later = np.concatenate(members[first + 1 :])
        distances = space.distances(rows, later)
        starts = np.cumsum([len(each) for each in members[first + 1 : -1]], dtype=int)
        for second, block in enumerate(np.split(distances, starts, axis=1), first + 1):
            row, column = np.unravel_index(block.argmin(), block.shape)
            widths[first, second] = block[row, column]
            ends[first, second] = rows[row], members[second][column]
    # The tree takes a width near 0 for no edge at all.
    tree = minimum_spanning_tree(1 + widths / widths.max() - np.tri(count)).tocoo()
    return ends[tree.row, tree.col][tree.data.argsort(kind="stable")]


def _chance_of_gap(*flanks: np.ndarray) -> float:
    """That a shape without a break leaves so wide a gap at a given point.

    A flank holds the distances from one end of the gap to the points on the other side. If m points
    lie within a depth w of a gap of width g, all have missed it with the chance (w / (w + g))^m.
    """
    count, gap = min(_FLANK_POINTS, *map(len, flanks)), flanks[0].min()
    depth = sum(np.partition(flank, count - 1)[count - 1] - gap for flank in flanks)
    return float((depth / (depth + gap)) ** (2 * count - 2)) if gap else 1.0


def _split_at_valleys(
    space: Space, near: Neighbours, label: np.ndarray, eligible: np.ndarray
) -> list[np.ndarray]:
    """`label`, with clusters parted whose tails mingle: at deep valleys, and at shallow ones too.

    Without its sparsest points, such a piece falls into *cores* that are far denser than those.
    """
    links, radii = np.ascontiguousarray(near.indices[:, :10]), near.distances[:, :10][:, -1]
    best = [label, label]
    if eligible.mean() < 0.5:
        return best
    limits = np.quantile(radii[eligible], 1 - np.array(_TAIL_SHARES))

    def dense_parts(which: slice) -> tuple[np.ndarray, np.ndarray]:
        is_dense = (label >= 0) & (radii <= limits[which])
        return is_dense, linked_components(links, np.where(is_dense, label, -1).astype(np.int32))

    parts = map_chunks(dense_parts, len(limits), 1)
    for radius, (is_dense, core) in zip(limits, parts, strict=True):
        cores = np.flatnonzero(are_notable(np.bincount(core[is_dense])))
        if len(np.unique(label[cores])) == len(cores):
            continue
        members = [np.flatnonzero(core == each) for each in cores]
        for place, depth in enumerate((_DEEP_VALLEY, _SHALLOW_VALLEY)):
            count = depth * links.shape[1]
            peaks = [rows for rows in members if _holds(space, rows, count, radius)]
            split = _around_peaks(space, label, peaks)
            best[place] = max(best[place], split, key=count_notable)
    return best


def _holds(space: Space, rows: np.ndarray, count: int, radius: float) -> bool:
    """Whether a ball of this radius round a typical one of `rows` holds `count` points."""
    reaches = space.nearest(count, rows[some_rows(len(rows), 25)]).distances[:, -1]
    return len(rows) > count and bool(np.median(reaches) <= radius)


def _around_peaks(space: Space, label: np.ndarray, peaks: list[np.ndarray]) -> np.ndarray:
    """A piece that holds several `peaks` is shared out among them, each point to the nearest."""
    split, held_by = label.copy(), np.array([label[rows[0]] for rows in peaks], int)
    for piece in np.flatnonzero(np.bincount(held_by) > 1):
        own = [peaks[place] for place in np.flatnonzero(held_by == piece)]
        anchors = [rows[some_rows(len(rows), _MEASURED_POINTS // len(own))] for rows in own]
        peak = np.repeat(np.arange(len(own)), [len(rows) for rows in anchors])
        nearest = peak[space.nearest_among(np.concatenate(anchors))]
        split = np.where(label == piece, split.max() + 1 + nearest, split)
    return split

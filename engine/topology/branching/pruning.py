"""What the noise explains is taken off a wire, and the gaps that chance explains are bridged."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ...space.graphs import adjacency
from .scatter import Scatter
from .wire import Branch, Wire

#: Fewer points than this make no branch.
FEWEST_POINTS = 8
# A branch must stand this many widths clear of the rest. The mean of a few points in the noise's
# tail lies up to 3.5 widths out.
_CLEARANCE = 4.0
# How far out a branch stands is read where the outermost tenth of its points begins.
_OUTER_SHARE = 0.1
# A passage is empty if its middle third holds under this share of the points that those beside it
# would, and those are at least this many.
_EMPTY, _FEWEST_EXPECTED = 0.15, 3
# A bent passage's middle third begins this share of a third from its ends, as the crow flies.
_CUT_CORNER = 0.8
# A gap is chance unless even sampling would leave one so long in fewer samples than this share.
_GAP_CHANCE, _FORK_GAP_CHANCE = 0.01, 0.05
# The direction at an end, and the density, are read from at least this many points.
_END_POINTS = 12, 30
# The cosines of the widest turns from an end to another end, and to the side of a branch.
_TURN_TO_END, _TURN_TO_SIDE = 0.3, 0.8
# A bridge must save a way along the wire that is this many times as long.
_DETOUR = 4


def pruned(scatter: Scatter) -> Wire:
    """Without the twigs, and then the sides of loops, that do not stand clear of the rest."""
    wire, numbers = scatter.wire, np.arange(len(scatter.counts))
    while len(numbers):
        twigs, sides = (
            partial(each, scatter, wire, numbers) for each in (_twig_score, _side_score)
        )
        if not (dropped := _faintest(wire, twigs) or _faintest(wire, sides)):
            break
        wire, numbers = wire.without(np.array(dropped)), np.delete(numbers, dropped)
    return wire


def _faintest(wire: Wire, score: Callable[[Branch], float]) -> list[int]:
    """The edges of the branches that score under 1, the lowest of any that meet.

    Of two twigs at a tip, the second is the branch's own end once the first has gone.
    """
    dropped, touched = [], set[int]()
    for value, place in sorted((score(each), place) for place, each in enumerate(wire.branches)):
        branch = wire.branches[place]
        if value < 1 and touched.isdisjoint(branch.ends):
            dropped += branch.edges.tolist()
            touched.update(branch.ends)
    return dropped


def _beside(wire: Wire, branch: Branch) -> list[Branch]:
    ends = set(branch.ends.tolist())
    return [b for b in wire.branches if b.vertices[0] in ends or b.vertices[-1] in ends]


def _is_inner(wire: Wire, branch: Branch) -> bool:
    first, last = branch.ends
    return bool(first != last and min(wire.degrees[first], wire.degrees[last]) > 2)


def _twig_score(scatter: Scatter, wire: Wire, numbers: np.ndarray, branch: Branch) -> float:
    """`numbers` are those that the wire's edges have in the `scatter`."""
    if _is_inner(wire, branch):
        return np.inf
    own = numbers[branch.edges]
    count = scatter.counts[own].sum()
    if count < FEWEST_POINTS or wire.degrees[branch.ends].max() <= 2:
        return count / FEWEST_POINTS
    beside = numbers[np.concatenate([each.edges for each in _beside(wire, branch)])]
    rest = Wire(wire.vertices, np.delete(wire.edges, branch.edges, axis=0))
    distances = np.sort(rest.feet(scatter.places[scatter.rows_on(own)]).distance)
    outer = max(FEWEST_POINTS // 2, int(_OUTER_SHARE * count))
    return distances[-outer] / (_CLEARANCE * max(scatter.width(beside), scatter.width(own)))


def _side_score(scatter: Scatter, wire: Wire, numbers: np.ndarray, branch: Branch) -> float:
    """A side of a loop goes if it is empty, or lies in the noise of another like it."""
    if not _is_inner(wire, branch):
        return np.inf
    rest = Wire(wire.vertices, np.delete(wire.edges, branch.edges, axis=0))
    if np.ptp(rest.pieces[branch.ends]):
        return np.inf
    beside = [each for each in _beside(wire, branch) if each is not branch]
    others, third = np.concatenate([each.edges for each in beside]), wire.length(branch) / 3
    expected = third * scatter.counts[numbers[others]].sum() / wire.lengths[others].sum()
    places = scatter.places[scatter.rows_on(numbers[branch.edges])]
    to_ends = np.linalg.norm(places[:, None] - wire.vertices[branch.ends], axis=2).min(axis=1)
    found = np.count_nonzero(to_ends > _CUT_CORNER * third)
    if expected > _FEWEST_EXPECTED and found < _EMPTY * expected:
        return found / expected
    if not any({*each.ends} == {*branch.ends} for each in beside):
        return np.inf
    distance = rest.feet(wire.vertices[branch.vertices]).distance.max()
    return distance / (_CLEARANCE * scatter.width(numbers[others]))


def bridged(scatter: Scatter) -> Wire:
    """With each end joined to what lies within its noise, or ahead beyond a chance gap."""
    wire = scatter.wire
    ways = (way for each in wire.branches for way in (each, each.reversed()))
    offers = [
        o for way in ways if wire.degrees[way.vertices[0]] == 1 for o in _offers(scatter, way)
    ]
    bridges, joined = [], set()
    for _, end, other in sorted(offers):
        if end not in joined:
            bridges.append((end, other))
            joined |= {end, other}
    return Wire.of(wire.vertices, np.r_[wire.edges, np.array(bridges, int).reshape(-1, 2)])


def _offers(scatter: Scatter, way: Branch) -> list[tuple[float, int, int]]:
    """The cost of each bridge from the first vertex of `way`, and its two vertices."""
    wire, end = scatter.wire, way.vertices[0]
    counts = scatter.counts[way.edges].cumsum()
    last, farther = np.minimum(np.searchsorted(counts, _END_POINTS), len(counts) - 1)
    length, count = wire.lengths[way.edges[: farther + 1]].sum(), max(counts[farther], 1)
    ahead = wire.vertices[end] - wire.vertices[way.vertices[last + 1]]
    steps = wire.vertices - wire.vertices[end]
    gaps, is_end = np.linalg.norm(steps, axis=1), wire.degrees == 1
    cosines = steps @ ahead / (gaps * np.linalg.norm(ahead) + 1e-300)
    noise = _CLEARANCE * scatter.width(way.edges)
    fits = cosines > np.where(is_end, _TURN_TO_END, _TURN_TO_SIDE)
    # A gap can open between any two points, but at a fork there is only one place for it.
    # Beside n points in a length l, a gap exceeds g with the chance (1 + g/l)⁻ⁿ.
    chances = np.where(is_end, _GAP_CHANCE / len(scatter.points), _FORK_GAP_CHANCE)
    fits &= gaps < noise + length * (chances ** (-1 / max(count, _END_POINTS[0])) - 1)
    graph = adjacency(len(gaps), wire.edges, wire.lengths)
    is_far = dijkstra(graph, directed=False, indices=end) > _DETOUR * np.maximum(gaps, noise)
    costs = gaps * (2 - cosines) / (1 + is_end)
    others = np.flatnonzero(is_far & (fits | (gaps < noise))).tolist()
    return [(costs[other], end, other) for other in others]

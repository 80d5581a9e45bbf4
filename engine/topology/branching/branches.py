"""Each point's branch and its position along it, and the forks at which branches meet."""

import heapq
from typing import Any

import numpy as np

from ... import work
from ...analysis import Context
from ...errors import InputError
from ...results import Array, Field, PerPoint, Rows, Table
from ...space.spaces import Euclidean
from ...words import counted
from ..from_equations import with_vertices
from .placing import placed
from .scatter import Scatter
from .tracing import FEWEST_TO_TRACE, Trace, traced
from .wire import Branch, Wire

_OFF = "on no branch"
# A tip is read from the points within this many widths of the last, which noise carries at most
# that many beyond it. On a long branch, one point in so many is passed over as a stray.
_TIP_WIDTHS, _MOST_CARRIED, _POINTS_PER_STRAY = 8, 2.5, 2000


def branch_fields(
    context: Context, start: int | None = None, seed: int = 0, encloses: bool = False
) -> tuple[str, dict[str, Field]]:
    """A summary, which is empty if the sample is no curve or tree, and the result's fields.

    Positions run away from the row `start`, or else from the tip of the longest outer branch.
    A sample that `encloses` a void is no curve, and is not traced.
    """
    size = context.space.size
    if start is not None and start >= size:
        raise InputError(f"start must be a row of the sample, 0 to {size - 1:,}; got {start:,}.")
    with work.stage(0, 0.2, "Tracing branches"):
        # A sample that was too sparse for its holes is traced with the points on its equations.
        space, _ = with_vertices(context.space, context.need("barcode"))
        points, unit, some = placed(space, seed)
        traced_points, points = points[some], points[:size]
        some = some[some < size]
    with work.stage(0.2, 0.8, "Tracing branches"):
        trace = Trace(Wire.nothing(), [((0, 0), 1)]) if encloses else traced(traced_points, seed)
    branch, position, depth = np.full((3, size), np.nan)
    table: list[dict[str, Any]] = []
    forks, edges = np.empty(0, int), np.empty((0, 2), int)
    if len(trace.wire.edges):
        wire = trace.wire
        with work.stage(0.8, 1, "Placing the points on their branches"):
            feet = wire.feet(points)
        scatter = Scatter(wire, traced_points)
        is_on = scatter.holds(feet)
        rows = some[Euclidean(points[some]).nearest_to(wire.vertices).indices[:, 0]]
        forks, edges = rows[wire.degrees > 2], rows[wire.edges]
        along = _unclamped(wire, points, feet.edge, feet.share) * wire.lengths[feet.edge]
        first = None if start is None else points[start]
        ways, depths = _from_the_start(wire, first)
        for number, way in enumerate(ways):
            members = np.flatnonzero(is_on & np.isin(feet.edge, way.edges))
            lengths = wire.positions(way, feet.edge[members], along[members])
            length = wire.length(way)
            low, high, width = 0.0, length, scatter.width(way.edges)
            if len(members) and wire.degrees[way.ends[0]] == 1:
                low = -_tip(-lengths, width)
            if len(members) and wire.degrees[way.ends[1]] == 1:
                high = _tip(lengths, width)
            lengths = np.clip(lengths, low, high)
            branch[members], position[members] = number, lengths - low
            ends = depths[way.ends]
            depth[members] = np.minimum(ends[0] + lengths, ends[1] + high - lengths)
            joints = [int(rows[end]) if wire.degrees[end] > 2 else None for end in way.ends]
            table.append(
                {"branch": number, "points": len(members), "length": float(unit * (high - low))}
                | {"from": joints[0], "to": joints[1], "closed": not np.ptp(way.ends)}
            )
        depth -= np.nanmin(depth)
    _explain(context, trace, float(np.isnan(branch).mean()))
    fields: dict[str, Field] = {
        "branch": PerPoint(branch, "Branch", whole=True, missing=_OFF),
        "position": PerPoint(unit * position, "Position along the branch", missing=_OFF),
        "from_start": PerPoint(unit * depth, "Length from the start", missing=_OFF),
        "forks": Rows(forks, "Forks"),
        "branches": Table(table, "Branches"),
        "tree_edges": Array(edges, "Edges of the tree", listed=False),
    }
    return _summary(trace) if table else "", fields


def _tip(lengths: np.ndarray, width: float) -> float:
    """Where a branch ends, short of the outermost points, which the noise has carried beyond.

    Points spread evenly up to the tip have their mean halfway to it.
    """
    last = np.sort(lengths)[-1 - len(lengths) // _POINTS_PER_STRAY]
    cut = last - _TIP_WIDTHS * width
    tip = cut + 2 * np.mean(lengths[(cut <= lengths) & (lengths <= last)] - cut)
    return float(np.clip(tip, last - _MOST_CARRIED * width, last))


def _unclamped(wire: Wire, points: np.ndarray, edge: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The shares of the way along edges, continued past 0 and 1 at the wire's free ends."""
    rows = np.flatnonzero((share == 0) | (share == 1))
    rows = rows[wire.degrees[wire.edges[edge[rows], share[rows].astype(int)]] == 1]
    starts, ends = wire.vertices[wire.edges[edge[rows]].T]
    share = share.copy()
    share[rows] = np.vecdot(points[rows] - starts, ends - starts) / wire.lengths[edge[rows]] ** 2
    return share


def _from_the_start(wire: Wire, start: np.ndarray | None) -> tuple[list[Branch], np.ndarray]:
    """The branches in the order and direction of a walk from the start, and its length to each end.

    Each further piece starts at the tip of its own longest outer branch.
    """
    ways = [way for each in wire.branches for way in (each, each.reversed())]
    lengths = [wire.length(way) for way in ways]
    order = sorted(range(len(ways)), key=lambda i: (wire.degrees[ways[i].ends[0]] > 1, -lengths[i]))
    roots = [ways[place].ends[0] for place in order]
    if start is not None:
        roots.insert(0, roots[np.linalg.norm(wire.vertices[roots] - start, axis=1).argmin()])
    depths, walked, seen = np.full(len(wire.vertices), np.inf), [], set()
    for root in roots:
        queue = [(0.0, root)]
        while queue:
            depth, vertex = heapq.heappop(queue)
            if np.isfinite(depths[vertex]):
                continue
            depths[vertex] = depth
            for place in order:
                if ways[place].vertices[0] == vertex and place // 2 not in seen:
                    seen.add(place // 2)
                    walked.append(ways[place])
                    heapq.heappush(queue, (depth + lengths[place], ways[place].vertices[-1]))
    return walked, depths


def _words(branches: int, forks: int) -> str:
    if not branches:
        return "no branches"
    joined = counted(forks, "fork") if forks else "no fork"
    return f"{counted(branches, 'branch', 'branches')} and {joined}"


def _summary(trace: Trace) -> str:
    pieces = trace.wire.pieces.max() + 1
    words = _words(*trace.forms[0][0]) + (f", in {pieces:,} pieces" if pieces > 1 else "")
    return words if trace.is_agreed else f"Perhaps {words}"


def _explain(context: Context, trace: Trace, share_off: float) -> None:
    if not trace.forms:
        context.note(f"Branches are traced only on {FEWEST_TO_TRACE} or more distinct points.")
    elif not len(trace.wire.edges):
        context.note(
            "There are no branches: the points form a surface or a blob, or a curve whose noise "
            "is about as wide as its branches are long."
        )
    elif round(100 * share_off):
        context.note(f"{100 * share_off:.0f} % of the points lie on no branch.")
    if len(trace.forms) > 1 and not trace.is_agreed:
        context.note(
            f"The branches depend on the scale: some scales show {_words(*trace.forms[1][0])}. "
            "More points, or less noise, would settle it."
        )

"""Where on the cloud a bar's hole is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from .. import work
from ..analysis import Analysis, Context
from ..errors import InputError
from ..parameters import Whole, declare
from ..results import Array, Result, Rows
from ..space.spaces import CoordinateSpace, Space
from .alpha import Alpha
from .barcode import filtration_of
from .chains import representative
from .graph import ROUNDING, Graph
from .loops import Chain
from .rips import Rips
from .stored import declare_barcode

_MOST_SIMPLICES = 150_000


@dataclass(frozen=True)
class Parameters:
    barcode: dict[str, Any] | None = declare_barcode()
    degree: int = declare(Whole(1, "The bar's degree.", low=0))
    index: int = declare(Whole(0, "The bar's place in its degree; 0 is the longest.", low=0))


def cycle(context: Context, parameters: Parameters) -> Result:
    """The component, loop or enclosing surface behind one bar.

    `rows` holds the component, or the vertices. A loop's `edges` or a surface's `triangles` are
    rows of the sample too, and with their `coefficients` they form a cycle over the bar's field.
    It is no boundary before the bar's death. A surface exists at the bar's birth, and a loop
    within the first half of its life.
    """
    result = context.need("barcode", **parameters.barcode or {})
    degree, index = parameters.degree, parameters.index
    every = result.bars
    if degree >= len(every) or index >= len(every[degree]):
        raise InputError(f"The barcode has no bar {index} in degree {degree}.")
    if degree > 2:
        raise InputError("Only components, loops and surfaces can be drawn: degrees 0, 1 and 2.")

    filtration, bars = filtration_of(context.space, result), every[degree]
    cutoff = result.parameters["max_distance"] or np.inf
    chain: Chain = {}
    if degree == 0:
        rows = _followers(context.space, result, _component(filtration, bars, index, cutoff))
    else:
        prime = result.parameters["field"]
        chain = _chain(filtration, degree, prime, bars, index, cutoff)
    cells = result.landmarks[np.array(list(chain), int).reshape(-1, degree + 1)]
    if degree:
        rows = np.unique(cells)
    shape = "A component of", "A loop through", "A surface through"
    return context.result(
        f"{shape[degree]} {len(rows):,} points",
        rows=Rows(rows, "Points"),
        edges=Array(cells if degree == 1 else np.empty((0, 2), int), "Edges"),
        triangles=Array(cells if degree == 2 else np.empty((0, 3), int), "Triangles"),
        coefficients=Array(np.array(list(chain.values()), int), "Coefficients"),
    )


def _equal(values: np.ndarray, value: Any) -> np.ndarray:
    return np.isclose(values, value, rtol=ROUNDING, atol=0)


def _chain(
    filtration: Rips | Alpha, degree: int, prime: int, bars: np.ndarray, index: int, cutoff: float
) -> Chain:
    """The complex is built up to the bar's death, or only to its birth if that is too large."""
    birth, death = bars[index]
    together = _equal(bars[:, 0], birth)
    # A bar born alone is known by its birth; among several, their deaths tell them apart.
    rivals = bars[together & (bars[:, 1] < death * (1 - ROUNDING)), 1]
    earliest = rivals.max(initial=birth)
    end = min(death, cutoff)
    # At its birth a loop must often wander far to close; a little later it can hug its hole.
    attempts = [(end, min(2 * birth, (birth + end) / 2)), (earliest, 0.0)]
    for scale, latest in attempts[1:] if degree > 1 and np.isinf(death) else attempts:
        build = filtration.builder(degree + 1, min(scale * (1 + ROUNDING), cutoff), _MOST_SIMPLICES)
        if build:
            seen = np.where(bars <= scale * (1 + ROUNDING), bars, np.inf)
            twin = int(_equal(seen[:index], seen[index]).all(axis=1).sum())
            bar, latest = tuple(seen[index]), max(latest, birth * (1 + ROUNDING))
            return work.isolated(representative, build, degree, prime, bar, twin, latest)
    raise InputError(
        "The complex is too large at this bar's birth to trace its cycle. Use fewer landmarks."
    )


def _component(filtration: Rips | Alpha, bars: np.ndarray, index: int, cutoff: float) -> np.ndarray:
    """A mask of the vertices: the smaller of the two parts that join when the bar ends.

    The bars that never end take the parts that remain, largest first.
    """
    deaths = bars[:, 1]
    graph = filtration.graph(min(cutoff, deaths[np.isfinite(deaths)].max(initial=0) * 1.001))
    joins = minimum_spanning_tree(graph.matrix(np.arange(1.0, len(graph.values) + 1))).data
    joins = np.sort(joins).astype(int) - 1
    endless = int(np.isinf(deaths).sum())
    done = len(joins) if index < endless else len(joins) - 1 - (index - endless)
    forest = Graph(graph.size, graph.edges[joins[:done]], graph.values[joins[:done]])
    parts = connected_components(forest.matrix(np.ones(done)), directed=False)[1]
    sizes = np.bincount(parts)
    if index < endless:
        return parts == np.argsort(-sizes, kind="stable")[index]
    return parts == min(parts[graph.edges[joins[done]]], key=lambda part: sizes[part])


def _followers(space: Space, result: Result, chosen: np.ndarray) -> np.ndarray:
    """The rows, outliers aside, whose nearest landmark is a `chosen` one."""
    landmarks = space.subset(result.landmarks)

    def nearest(rows: slice) -> np.ndarray:
        if isinstance(space, CoordinateSpace) and isinstance(landmarks, CoordinateSpace):
            return landmarks.search(space.coordinates[rows], 1).indices[:, 0]
        return space.distances(rows, result.landmarks).argmin(axis=1)

    follows = chosen[np.concatenate(work.map_chunks(nearest, space.size, 4000))]
    follows[result.outliers] = False
    return np.flatnonzero(follows)


ANALYSIS = Analysis("Cycle", Parameters, cycle)

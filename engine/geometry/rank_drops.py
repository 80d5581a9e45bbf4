"""The singular locus from equations: where their Jacobian loses rank, within the sampled part."""

from typing import NamedTuple

import numpy as np

from ..algebra.system import PolynomialSystem
from ..space.graphs import component_labels
from ..space.spaces import CoordinateSpace
from ..space.spanning_tree import spanning_tree
from ..space.subsample import some_rows
from ..work import progress, uncounted
from .arrays import distances_to, squares
from .descent import Descent
from .limits import ROUNDING
from .loci import Locus, Marks, merged
from .one_sheet import are_one_sheet

# A gap as wide as the distance to this neighbour is left by chance about once in a thousand times.
_GAP_NEIGHBOUR = 10
# A search starts from each point whose Jacobian is weaker than at this many neighbours.
_RIVALS = 6
# Limits that hold the search to about a second.
_MOST_PLACES, _TESTED_PLACES = 1000, 9
# In radii: how near to a find a point starts too, the gap along a curve that is filled in, and
# the distance at which two places are one.
_CLOSE, _FILLED, _SAME = 0.7, 0.4, 0.05


class RankDrops(NamedTuple):
    loci: list[Locus]
    #: Whether a part of the zero set that has no points crosses the sample.
    is_crossed: bool
    #: Whether the Jacobian is so weak somewhere that noise could have opened a crossing there.
    is_close: bool


def rank_drops(
    system: PolynomialSystem,
    space: CoordinateSpace,
    sheets: dict[int, CoordinateSpace],
    is_rational: bool,
    seed: int,
) -> RankDrops:
    """For a sample in the system's local coordinates.

    `sheets` has, for each dimension from the highest down, points projected onto the zero set.
    """
    loci, is_crossed, is_close = list[Locus](), False, False
    for dimension, sheet in sheets.items():
        descent = Descent(system, space, sheet, dimension, is_rational)
        others = {d: each for d, each in sheets.items() if d != dimension}
        # An error ε in the equations opens a crossing into two sheets about √ε apart.
        opening = 3 * np.sqrt(descent.error) * np.median(descent.weakest)
        is_close |= bool(descent.error > ROUNDING and descent.weakest.min() < opening)
        known = merged(space, (each.marks for each in loci)).places
        with uncounted():
            for places in _connected_parts(descent, _singular_places(descent, others)):
                progress(0)
                marks = Marks(places, descent.radii(places))
                # Where two dimensions meet, the search from the higher one has been there already.
                if (distances_to(space, places, known) <= marks.radii).any():
                    continue
                tested = places[some_rows(len(places), _TESTED_PLACES, seed)]
                locus = Locus(_dimension(descent, marks, tested), marks)
                if _is_crossed_there(descent, others, locus, tested):
                    is_crossed = True
                elif locus.dimension == 0 and descent.error <= ROUNDING:
                    # At a cusp or a tangency, the places that only followed stopped well short.
                    point = descent.run(locus.point(space)[None], settle=True)[0]
                    loci.append(Locus(0, Marks(point, descent.radii(point))))
                else:
                    loci.append(locus)
    return RankDrops(loci, is_crossed, is_close)


def _singular_places(descent: Descent, others: dict[int, CoordinateSpace]) -> np.ndarray:
    points, weakest = descent.sheet.coordinates, descent.weakest
    fresh = weakest <= weakest[descent.sheet.nearest(_RIVALS).indices].min(axis=1)
    found, tried, radii = points[:0], np.zeros(len(points), bool), descent.radii(points)
    # Every point close to a find starts too, so that a singular curve is marked all along.
    while fresh.any() and len(found) < _MOST_PLACES:
        starts = np.flatnonzero(fresh)[: _MOST_PLACES // 2]
        places, is_singular = descent.run(points[starts], settle=not len(found))
        found = np.vstack([found, _in_sampled_part(descent, others, places[is_singular])])
        tried[starts] = True
        fresh = ~tried & (distances_to(descent.space, points, found) < _CLOSE * radii)
    return found


def _in_sampled_part(
    descent: Descent, others: dict[int, CoordinateSpace], places: np.ndarray
) -> np.ndarray:
    gaps = descent.sheet.nearest_to(places).distances[:, 0]
    places = places[gaps <= descent.spacings(places, _GAP_NEIGHBOUR) + np.sqrt(descent.error)]
    # On a part of higher dimension the rank is less everywhere, and that is not singular.
    for dimension, sheet in others.items():
        if (lost := dimension - descent.dimension) > 0:
            values = descent.singular_values(places)[:, descent.rank - lost - 1]
            is_clear = sheet.nearest_to(places).distances[:, 0] > descent.radii(places)
            places = places[is_clear | (values < np.sqrt(descent.error + ROUNDING))]
    return places


def _connected_parts(descent: Descent, places: np.ndarray) -> list[np.ndarray]:
    if not len(places):
        return []
    # A place slides a little along a curve, which leaves gaps.
    for _ in range(2):
        places = np.vstack([places, _links(descent, places, _FILLED)[1]])
    labels = component_labels(len(places), _links(descent, places, _SAME)[0])
    return [places[labels == label] for label in range(labels.max() + 1)]


def _links(descent: Descent, places: np.ndarray, least: float) -> tuple[np.ndarray, np.ndarray]:
    """The edges of a spanning tree along which the locus runs, and places midway on them.

    An edge shorter than `least` radii is taken untested.
    """
    space = descent.space
    edges, lengths = spanning_tree(space.holding(places))
    radii = descent.radii(places[edges[:, 0]])
    is_link = lengths < least * radii + 5 * descent.error
    doubtful = np.flatnonzero(~is_link & (lengths < 3 * (radii + np.sqrt(descent.error))))
    first, second = places[edges[doubtful].T]
    middles, is_singular = descent.run(space.place(first + space.towards(first, second) / 2))
    # Between two separate points, the descent ends at one of them.
    farther = np.maximum(*(squares(space.towards(middles, end)) for end in (first, second)))
    is_link[doubtful] = is_singular & (farther < (0.9 * lengths[doubtful]) ** 2)
    return edges[is_link], middles[is_link[doubtful]]


def _dimension(descent: Descent, marks: Marks, tested: np.ndarray) -> int:
    """In how many directions a place can be pushed and not come back."""
    space, radius = descent.space, np.median(marks.radii)
    if descent.dimension == 1 or squares(space.towards(tested[0], marks.places)).max() < radius**2:
        return 0
    width, push, counts = tested.shape[1], 0.3 * radius, []
    for place in tested:
        pushed = space.place(place + push * np.r_[np.eye(width), -np.eye(width)])
        moved = space.towards(place, descent.run(pushed)[0])
        # This is about the projection onto the locus, whose singular values are 1 and 0.
        projection = (moved[:width] - moved[width:]) / (2 * push)
        counts.append((np.linalg.svd(projection, compute_uv=False) > 0.6).sum())
    return min(int(np.quantile(counts, 0.5, method="higher")), descent.dimension - 1)


def _is_crossed_there(
    descent: Descent, others: dict[int, CoordinateSpace], locus: Locus, tested: np.ndarray
) -> bool:
    """Whether the rank drops only as a branch or a component without points crosses the sample."""
    # The components of a complete intersection meet in codimension 1 (Hartshorne).
    if len(descent.system) <= descent.rank and locus.dimension < descent.dimension - 1:
        return False
    places, radii = locus.marks
    if any((each.nearest_to(places).distances[:, 0] <= radii).any() for each in others.values()):
        return False
    verdicts = are_one_sheet(descent.system, descent.space, tested, descent.dimension)
    return 2 * sum(verdicts) > len(verdicts)

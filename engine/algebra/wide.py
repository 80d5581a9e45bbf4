"""The quick answer for a table that is too wide for quadrics.

Only linear equations can be sought there. Most such tables have none but their constant columns,
and two small factorisations show that.
"""

from fractions import Fraction

import numpy as np

from ..analysis import Context
from ..space.monomials import count
from ..space.subsample import some_rows
from .advice import past_the_limit, too_few_points
from .fitting.flats import has_narrow_flat
from .fitting.ideal import points_for
from .fitting.round_coordinates import Terms
from .fitting.spans import factorise
from .fitting.writer import Equation
from .learned import Learned
from .standing import NONE, PARTIAL
from .system import PolynomialSystem
from .variables import Variables

# Twice as many rows as columns keep chance relations far off; narrow tables can afford more.
_FEWEST_ROWS = 3000
# Columns that are used in just the same few rows are related by chance, as an image's corners are.
_FEWEST_USES = 30
# A column is determined by the others if they leave this share of its spread, which is the
# precision of Cholesky's method; or this many times less than they leave of the next column.
_DETERMINED, _GAP = 1e-6, 2
# A constant with a longer denominator is a measurement, and is written as a decimal.
_LARGEST_DENOMINATOR = 1000


def without_search(context: Context, variables: Variables, limit: int) -> Learned | None:
    """None if the sample may lie in a flat that its constant columns do not explain."""
    space = context.coordinate_space
    points, homogeneous = space.coordinates, space.homogeneous
    size, width = points.shape
    if count(width, 2, homogeneous) <= limit:
        return None
    origin = np.zeros(width) if homogeneous else points[0]
    varies = (points[:_FEWEST_USES] != origin).any(axis=0)
    varies[~varies] = (points[:, ~varies] != origin[~varies]).any(axis=0)
    free = int(varies.sum())
    if count(free, 2, homogeneous) <= limit:
        return None
    some = points[some_rows(size, max(_FEWEST_ROWS, 2 * free))].compress(varies, axis=1)
    # The median of a few rows is a sparse column's usual value, and is near enough for the rest.
    centre = origin.copy()
    if not homogeneous:
        centre[varies] = np.quantile(some[:: 1 + len(some) // 100], 0.5, axis=0, method="lower")
    some -= centre[varies]
    largest = float(np.abs(some).max()) or 1.0
    some /= largest
    radius = float(np.linalg.norm(some) / np.sqrt(len(some))) or 1.0
    some /= radius
    needed = points_for(free + (not homogeneous))
    lacks_points = size < needed
    if has_narrow_flat(some, homogeneous) or not (lacks_points or _is_free(some, homogeneous)):
        return None

    constants = [] if lacks_points else np.flatnonzero(~varies).tolist()
    found = [_constant(column, origin[column] * variables.divisors[column]) for column in constants]
    axes = np.eye(width)[:, varies] if found else np.eye(width)
    advice = past_the_limit(2, count(free, 2, homogeneous), limit)
    advice = too_few_points(1, needed) if lacks_points else advice
    if not lacks_points:
        context.note(f"No column is a linear function of the others. {advice}")
    if found:
        context.note("These equations say only that a column is constant.")
    monomials = count(width, 1, homogeneous)
    return Learned(
        found,
        PolynomialSystem.empty(centre, axes, largest * radius, homogeneous),
        np.full(size, 0.0 if found else np.nan),
        PARTIAL if found else NONE,
        [{"degree": 1, "monomials": monomials, "kernel": len(found), "new": len(found)}],
        advice,
        points_needed=needed if lacks_points else None,
        lacks_points=lacks_points,
    )


def _is_free(points: np.ndarray, homogeneous: bool) -> bool:
    """Whether no column stands out as a linear function of those before it.

    The diagonal of the correlations' Cholesky factor is the share that they leave of its spread.
    """
    points = points[:, np.count_nonzero(points, axis=0) >= _FEWEST_USES]
    if not homogeneous:
        points -= points.mean(axis=0)
    points /= np.maximum(np.linalg.norm(points, axis=0), 1e-300)
    try:
        left = np.sort(factorise(np.linalg.cholesky, points.T @ points).diagonal())
    except np.linalg.LinAlgError:
        return False
    # The first columns have few before them, so a gap among the larger shares says nothing.
    left = left[: 1 + len(left) // 2]
    return bool(left.min(initial=1) > _DETERMINED and (left[1:] < _GAP * left[:-1]).all())


def _constant(column: int, value: float) -> Equation:
    number = Fraction(f"{value:.15g}")
    terms: Terms = {(column,): Fraction(1), (): -number} if number else {(column,): Fraction(1)}
    return Equation(terms, number.denominator <= _LARGEST_DENOMINATOR, residual=0.0, chance=0.0)

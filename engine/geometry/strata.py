"""A sample sorted by dimension, in coordinates where it has a size of about 1."""

from dataclasses import dataclass, replace

import numpy as np

from ..algebra.system import PolynomialSystem, main_dimensions
from ..analysis import Context
from ..dimension.answers import LOW_CONFIDENCE
from ..space.outliers import noise_limit
from ..space.spaces import CoordinateSpace
from ..threads import cached_property
from .arrays import middle
from .inliers import distinct_inliers, without_noise_axes
from .sheets import Sheet, estimated_sheet, fewest_points, sheet_on

_MOST_POINTS = 30_000
_MEASURED_POINTS = 3000
# The share of outliers that may be left once the local dimension has found its own.
_MOST_OUTLIERS = 0.1


@dataclass(frozen=True)
class Strata:
    """`space` holds `rows` of the sample, in random order, with lengths divided by `scale`.

    `system` is in those coordinates, and is None unless the equations are complete. `members` has
    the points of `space` in each dimension, and `sizes` how many of the sample's they stand for.
    """

    space: CoordinateSpace
    rows: np.ndarray
    scale: float
    system: PolynomialSystem | None
    members: dict[int, np.ndarray]
    sizes: dict[int, int]
    #: The dimensions whose tangent spaces can be found.
    measurable: list[int]

    @property
    def dimension(self) -> int:
        return max(self.members)

    def measured(self, dimension: int) -> np.ndarray:
        """The points of `space` that make up this dimension's sheet."""
        return self.members[dimension][:_MEASURED_POINTS]

    @cached_property
    def sheets(self) -> dict[int, Sheet]:
        return {
            d: estimated_sheet(self.space, self.measured(d), d)
            if self.system is None
            else sheet_on(self.system, self.space.coordinates[self.measured(d)], d)
            for d in self.measurable
        }


def stratify(context: Context, seed: int) -> Strata:
    """Takes each piece's dimension from the Jacobian, and notes where the estimate differs."""
    equations, local = context.need("equations"), context.need("local")
    space = context.coordinate_space
    rows = distinct_inliers(space, local, _MOST_POINTS, seed)
    system = PolynomialSystem.of(equations)
    if equations.complete and equations.equations:
        # Projected, an outlier would pass for a point of the shape. The limit is widened, as
        # first-order distances are too large near singular points.
        residual = equations.residual[rows]
        rows = rows[residual <= 4 / 3 * noise_limit(residual, _MOST_OUTLIERS, 1e-7 * system.scale)]
    if equations.complete:
        points = system.to_local(space.coordinates[rows])
    else:
        points = without_noise_axes(space, local, rows).coordinates[rows]
        points = (points - middle(space, points)) / system.scale
    scaled, width = space.holding(points), points.shape[1]

    estimated = local.dimension[rows].astype(int)
    dimension = estimated.copy()
    moved = None
    if equations.complete:
        moved = replace(system, centre=np.zeros(width), axes=np.eye(width), scale=1.0)
        piece = local.piece[rows]
        for label in np.unique(piece):
            dimension[piece == label] = moved.dimension_at(scaled.coordinates[piece == label])
    members = {d: np.flatnonzero(dimension == d) for d in main_dimensions(np.bincount(dimension))}
    top, expected = max(members), max(main_dimensions(np.bincount(estimated)))
    if top != expected:
        context.note(
            f"The equations give dimension {top}, but the local estimate is {expected}. That "
            "estimate needs many points in high dimensions; or the equations may be incomplete."
        )
    if len(members) > 1:
        context.note(
            f"The shape has parts of dimensions {' and '.join(map(str, members))}. The dimension "
            "and the volume are those of the highest; the degree and the reach cover all."
        )
    fewest = {d: d + 2 if equations.complete else 2 * fewest_points(d) for d in members}
    measurable = [d for d, each in members.items() if d > 0 and len(each) >= fewest[d]]
    if not equations.complete and np.median(local.confidence[rows]) < LOW_CONFIDENCE:
        measurable = []
        context.note(
            "With no complete equations and too few points to be sure of the dimension, it is "
            "only a guess, and reach and volume are left out. More points would help."
        )
    elif top not in measurable:
        context.note(
            f"Reach and volume need tangent spaces, which {len(members[top]):,} distinct points of "
            f"dimension {top} do not give."
        )
    weight = np.isfinite(local.dimension).sum() / len(rows)
    sizes = {d: round(len(each) * weight) for d, each in members.items()}
    return Strata(scaled, rows, system.scale, moved, members, sizes, measurable)

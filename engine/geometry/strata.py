"""A sample sorted by dimension, in coordinates where it has a size of about 1."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from ..algebra.standing import APPROXIMATE, CONFIRMED
from ..algebra.system import PolynomialSystem, main_dimensions
from ..analysis import Context
from ..sample import Sample
from ..space.outliers import noise_limit
from ..space.spaces import CoordinateSpace
from ..threads import cached_property
from .arrays import in_chunks
from .inliers import distinct_inliers, signal_axes
from .limits import EXACT, MEASURED_POINTS, NOTABLE_SHARE, USUAL
from .model import Model
from .rank_drops import RankDrops, rank_drops
from .sheets import MAX_DIMENSION, Sheet, estimated_sheet, fewest_points, sheet_on

# As a share of the shape's size, a distance from the zero set that is too small to matter.
_HARMLESS = 1e-3


@dataclass(frozen=True)
class Strata:
    """`space` holds `rows` of the sample, in random order, in the local coordinates of `frame`.

    `system` is in those coordinates, and is None unless the equations are complete. `members` has
    the points of `space` in each dimension.
    """

    space: CoordinateSpace
    rows: np.ndarray
    frame: PolynomialSystem
    system: PolynomialSystem | None
    members: dict[int, np.ndarray]
    #: The dimensions whose tangent spaces can be found.
    measurable: list[int]
    #: Whether all coefficients are fractions, in which the noise has no part.
    is_rational: bool
    seed: int
    #: What the user should know about the dimensions.
    notes: list[str]
    #: Sheets that are known better than `system` would give them.
    known_sheets: dict[int, Sheet] | None = None

    @property
    def scale(self) -> float:
        return self.frame.scale

    @property
    def dimension(self) -> int:
        return max(self.members)

    def measured(self, dimension: int) -> np.ndarray:
        """The points of `space` that make up this dimension's sheet."""
        return self.members[dimension][:MEASURED_POINTS]

    def sheet_of(self, points: np.ndarray, dimension: int) -> Sheet:
        if self.system is None:
            return estimated_sheet(self.space, points, dimension)
        return sheet_on(self.system, self.space.coordinates[points], dimension, are_sampled=True)

    @cached_property
    def sheets(self) -> dict[int, Sheet]:
        return self.known_sheets or {d: self.sheet_of(self.measured(d), d) for d in self.measurable}

    @property
    def can_be_estimated(self) -> bool:
        """Whether neighbourhoods alone would give the tangent spaces."""
        return all(_suffice(len(self.members[d]), d) for d in self.measurable)

    @property
    def is_solid(self) -> bool:
        """Whether the shape has one dimension, and fills the flat that it spans."""
        return list(self.members) == [self.space.ambient]

    @cached_property
    def sheet_spaces(self) -> dict[int, CoordinateSpace]:
        return {d: self.space.holding(sheet.places) for d, sheet in self.sheets.items()}

    @property
    def has_jacobian(self) -> bool:
        """Whether curved equations cut out every part, so that they tell where it is singular."""
        return bool(self.system) and len(self.measurable) == len(self.members)

    @cached_property
    def drops(self) -> RankDrops:
        """Where the Jacobian loses rank within the sampled part."""
        if not (self.system and self.has_jacobian):
            return RankDrops([], False, False)
        return rank_drops(self.system, self.space, self.sheet_spaces, self.is_rational, self.seed)


_LATEST: WeakKeyDictionary[Sample, tuple[tuple, Strata]] = WeakKeyDictionary()


def shared_strata(context: Context, model: Model, seed: int) -> Strata:
    """Geometry and singular points start from the same strata, whose rank drops are costly."""
    key = context.need("local"), model.source, model.polynomials, model.complete, seed
    if (latest := _LATEST.get(context.sample)) is None or latest[0] != key:
        latest = _LATEST[context.sample] = key, stratify(context, model, seed)
    return latest[1]


def stratify(context: Context, model: Model, seed: int) -> Strata:
    """Takes each piece's dimension from the Jacobian, and notes where the estimate differs."""
    space, local = context.coordinate_space, context.need("local")
    rows = distinct_inliers(space, local, seed)
    system = model.system
    if model.complete and not model.is_empty:
        # Projected, an outlier would pass for a point of the shape. The limit is widened, as
        # first-order distances are too large near singular points.
        residual = model.residual[rows]
        limit = USUAL * noise_limit(residual, NOTABLE_SHARE, 0)
        rows = rows[residual <= max(limit, _HARMLESS * system.scale)]
    frame = system
    if not model.complete:
        centre, axes = signal_axes(space, local, rows)
        axes = np.eye(len(centre)) if axes is None else axes
        frame = PolynomialSystem.empty(centre, axes.T, system.scale, space.homogeneous)
    points = frame.to_local(space.coordinates[rows])
    scaled, width = space.holding(points), points.shape[1]

    estimated = local.dimension[rows].astype(int)
    dimension = estimated.copy()
    moved = None
    if model.complete:
        moved = replace(system, centre=np.zeros(width), axes=np.eye(width), scale=1.0)
        piece = local.piece[rows]
        for label in np.unique(piece):
            dimension[piece == label] = moved.dimension_at(scaled.coordinates[piece == label])
        if len(system) > 1 and system.noise < EXACT:
            dimension = _pointwise(moved, scaled.coordinates, dimension)
    else:
        # At a crossing or a crease a few points read too high, and they are no part of their own.
        dimension = np.minimum(dimension, _highest_dimension(context, estimated))
    members = {d: np.flatnonzero(dimension == d) for d in main_dimensions(np.bincount(dimension))}
    notes = []
    top, expected = max(members), max(main_dimensions(np.bincount(estimated)))
    if top != expected and model.complete:
        notes.append(
            f"The equations give dimension {top}, but the local estimate is {expected}. That "
            "estimate needs many points in high dimensions; or the equations may be incomplete."
        )
    if len(members) > 1:
        notes.append(
            f"The shape has parts of dimensions {' and '.join(map(str, members))}. The dimension "
            "and the volume are those of the highest; the degree and the reach cover all."
        )
    measurable = [
        d
        for d, each in members.items()
        if d > 0 and (len(each) >= d + 2 if model.complete else _suffice(len(each), d))
    ]
    return Strata(scaled, rows, frame, moved, members, measurable, model.is_rational, seed, notes)


def _suffice(points: int, dimension: int) -> bool:
    return dimension <= MAX_DIMENSION and points >= 2 * fewest_points(dimension)


def _highest_dimension(context: Context, estimated: np.ndarray) -> int:
    return max(1, round(np.nan_to_num(context.need("dimension").dimension, nan=estimated.max())))


def jacobian_decides(model: Model, strata: Strata) -> bool:
    """Whether it tells alone if the shape is singular.

    An error may have rounded a corner off, and too few equations lose rank where their zero set has
    further parts.
    """
    if not strata.has_jacobian or model.standing == APPROXIMATE:
        return False
    return model.standing == CONFIRMED if strata.drops.loci else not strata.drops.is_close


def _pointwise(system: PolynomialSystem, points: np.ndarray, of_piece: np.ndarray) -> np.ndarray:
    """Each point's own dimension, as a piece strays across a junction of two dimensions."""
    width = len(system) * system.variables + len(system.exponents)
    ranks = in_chunks(lambda chunk: (system.local_ranks(points[chunk]),), len(points), width)[0]
    own = np.maximum(system.variables - system.homogeneous - ranks, 0)
    # A higher one that no piece has is that of a singular point.
    return np.where((own < of_piece) | np.isin(own, of_piece), own, of_piece)

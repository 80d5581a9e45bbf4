"""The points that every barcode of a sample starts from: no repeats, and no stray outliers."""

from typing import NamedTuple, Self

import numpy as np

from ..analysis import Context
from ..cloud import Cloud
from ..dimension.answers import LOW_CONFIDENCE
from ..parameters import AUTO
from ..results import Result
from ..space.outliers import find_outliers
from ..space.repeats import Merged, merge_equal, merge_within, repeat_distance
from ..space.spaces import Euclidean, Space
from ..space.subsample import some_rows
from ..space.wide import DistancesTo, is_wide
from ..work import uncounted
from .barcode_parameters import Parameters
from .betti import FEWEST_POINTS
from .measured import Blur
from .significance import BLIND_DIMENSION, HIGH_DIMENSION, growth_dimension, neighbours_for
from .treatment import MOST_AXES, Candidate, Treatment, axes_above_noise

# More outliers than this are a background or a thin part, which the plain barcode keeps.
_MOST_OUTLIERS = 0.1
# Where points fill many directions, ten times as many lie hardly closer, but take 100 times as long
# to search. So only these are drawn, from this many coordinates on.
_DRAWN_ROWS, _SLOW_COORDINATES = 4000, 12
# A wide table is put on its principal axes at once if it has more rows than this.
_FEW_ROWS = 1000
_PROBES = 200


class Survey(NamedTuple):
    """From the local dimension: its mean `confidence`, and the median `noise` in each direction."""

    confidence: float
    noise: float

    @classmethod
    def of(cls, local: Result) -> Self:
        return cls(
            float(np.nanmean(local.confidence)), float(np.median(np.nan_to_num(local.noise)))
        )

    def trusted_noise(self, measured: tuple[float, ...] | None) -> float:
        """Without a clear dimension, a bend may have been taken for noise.

        What a step of preparation has `measured` in each coordinate is beyond that doubt.
        """
        own = self.noise if self.confidence >= LOW_CONFIDENCE else 0.0
        return max(own, float(np.median(measured or 0)))


class Start(NamedTuple):
    """The `plain` points, a mask of the `suspects` among them, and the rows of the `outliers`."""

    plain: Candidate
    suspects: np.ndarray
    outliers: np.ndarray
    survey: Survey | None


def may_treat(parameters: Parameters) -> bool:
    return parameters.complex == parameters.landmarks == AUTO and not parameters.ellipsoid


def starting_points(context: Context, parameters: Parameters) -> Start:
    treatment = _reduction(context.space) if may_treat(parameters) else Treatment()
    space, drawn = context.space, np.arange(context.space.size)
    if treatment.drawn or treatment.axes:
        drawn = some_rows(space.size, treatment.drawn or space.size)
        space = treatment.apply(space, drawn)
    dimension, survey = np.ones(space.size), None
    if space is not context.space and (growth := growth_at_some(space)) >= BLIND_DIMENSION:
        # The local dimension would take seconds to find no better.
        dimension, survey = np.full(space.size, np.ceil(min(growth, space.ambient))), Survey(0, 0)
    elif AUTO in (parameters.max_degree, parameters.landmarks):
        # Dropping a bulk of noise shows a dimension that the sample's own may have missed.
        is_own = treatment.axes in (0, MOST_AXES) and context.space.size < 2 * space.size
        local = context.need("local") if is_own else local_of(context, space)
        dimension = local.dimension[drawn] if is_own else local.dimension
        survey = Survey.of(local)

    merged, distance = _without_repeats(space)
    outliers, suspects = _outliers(merged.space, dimension[merged.rows], parameters, space.size)
    is_left_out, blur = outliers[merged.point_of], None
    if parameters.complex == parameters.landmarks == AUTO:
        rows = merged.rows[~outliers]
        if distance:
            context.note(f"Points within {distance:.2g} of one another are taken as one.")
    else:
        rows = np.flatnonzero(~is_left_out)
        if 1 < merged.space.size < space.size:
            with uncounted():
                near = merged.space.nearest(neighbours_for(merged.space.size))
            blur = Blur(near.distances[merged.point_of[rows], -1])
    kept = space if len(rows) == space.size else space.subset(rows)
    plain = Candidate(treatment, kept, drawn[rows], dimension[rows], blur=blur)
    return Start(plain, suspects[merged.point_of[rows]], drawn[is_left_out], survey)


def local_of(context: Context, treated: Space) -> Result:
    """The local dimension of treated points, which are always Euclidean."""
    assert isinstance(treated, Euclidean)
    return context.of_part(Cloud(treated.coordinates)).need("local")


def _reduction(space: Space) -> Treatment:
    """Fewer rows and coordinates, for a large sample whose points fill many directions."""
    is_long = space.size > _DRAWN_ROWS and space.ambient >= _SLOW_COORDINATES
    is_broad = space.size > _FEW_ROWS and space.ambient > 2 * MOST_AXES
    if not isinstance(space, Euclidean) or not (is_long or is_broad):
        return Treatment()
    some = space.subset(some_rows(space.size, _DRAWN_ROWS))
    if growth_at_some(some) <= HIGH_DIMENSION:
        return Treatment()
    axes = axes_above_noise(some)[0] or (MOST_AXES if is_broad else 0)
    return Treatment(axes, drawn=some.size if is_long else 0)


def growth_at_some(space: Space) -> float:
    """The `growth_dimension` at some points, without their repeats."""
    if space.size > _DRAWN_ROWS:
        space = space.subset(some_rows(space.size, _DRAWN_ROWS))
    probes = some_rows(space.size, _PROBES)
    if is_wide(space):
        distances = DistancesTo(space, probes).of(np.arange(space.size)).T
    else:
        distances = space.distances(probes)
    near = np.sort(np.where(distances > space.resolution, distances, np.inf))
    return growth_dimension(near[:, : neighbours_for(space.size)])


def _without_repeats(space: Space) -> tuple[Merged, float]:
    """The distinct points, and the distance within which unequal ones were merged, or 0."""
    merged = merge_equal(space)
    if merged.space.size > FEWEST_POINTS and (distance := repeat_distance(merged.space)):
        apart = merge_within(merged.space, distance)
        # A few tight clusters are no repeats.
        if 2 * FEWEST_POINTS <= apart.space.size < merged.space.size:
            rows, point_of = merged.rows[apart.rows], apart.point_of[merged.point_of]
            return Merged(apart.space, rows, point_of), distance
    return merged, 0.0


def _outliers(
    distinct: Space, dimension: np.ndarray, parameters: Parameters, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the points to leave out, and of those that the local `dimension` suspects."""
    if parameters.landmarks == AUTO:
        suspects = find_outliers(distinct, dimension)
        are_few = suspects.mean() <= _MOST_OUTLIERS
        return suspects if are_few else find_outliers(distinct, None), suspects
    nothing = np.zeros(distinct.size, bool)
    takes_all = (parameters.landmarks or size) >= size
    return nothing if takes_all else find_outliers(distinct, None), nothing

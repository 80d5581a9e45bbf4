"""The barcode of a sparse sample, from more points on the variety that its equations define."""

from dataclasses import replace
from operator import lt
from typing import NamedTuple

import numpy as np

from ..algebra.fitting.first_look import may_have_curved_equations
from ..algebra.sampling.resolution import outlasts_noise, rough_reach
from ..algebra.sampling.sampled_part import SampledPart, sampled_part
from ..algebra.standing import APPROXIMATE, CONFIRMED, are_confirmed, standing_of
from ..algebra.system import PolynomialSystem
from ..algebra.variables import Variables
from ..analysis import Context
from ..errors import InputError
from ..parameters import AUTO
from ..results import Array, Field, Result, Rows, Text
from ..space.spaces import CoordinateSpace, Space
from ..work import stage, uncounted
from .barcode_parameters import Parameters
from .betti import FEWEST_POINTS, Reading
from .even_points import even_bars
from .measured import ALPHA_COORDINATES, Measurement

# A larger sample has more points than a complex takes, so further ones would add little.
_MOST_ROWS = 5000
# The result holds its vertices, which in more coordinates would outweigh the sample.
_MOST_COORDINATES = 200
# A sample whose window opens below this share of its diameter is dense.
_DENSE = 0.04
# More points would make the gaps of such a sample only half as wide, at several times the cost.
_AMPLE_ROWS, _WIDE_WINDOW, _FEW_BENT = 2500, 4, 0.05
# Two sheets closer than the spacing keep the confidence of the local dimension under this.
_ONE_SHEET = 0.97
# Past this dimension, no affordable complex resolves a variety.
_HIGHEST_DIMENSION = 4
# The numbers of points to try. Each takes about a second, but the last, which takes three.
_RIPS_POINTS, _ALPHA_POINTS = (6000,), (12_000, 50_000)
# More points are not tried where the reach calls for this many times the most.
_HOPELESS = 3
# Balls up to 1.55 reaches wide have the shape's homotopy type (Niyogi, Smale and Weinberger).
_RESOLVING_REACHES = 1.5
# A hole under this share of the diameter would not show in a picture of the shape.
_NEGLIGIBLE = 0.005
# A gap was filled in doubt if chance leaves one so large less often than this.
_DOUBTFUL_GAP = 0.02
# With fewer rows than this, a sixth of a curve could be missing unnoticed.
_ENOUGH_ROWS = 60
# The holes in the edge of a gap are about as large as the distance to this neighbour.
_RAGGED = 4
# With more of its points than this at the edge of gaps, a sample does not fill the variety.
_MOST_BORDER = 0.5


class OnEquations(NamedTuple):
    """Evenly spread `points` on the equations, their bars, and why those may mislead."""

    points: np.ndarray
    measurement: Measurement
    readings: list[Reading]
    doubt: str

    @property
    def window(self) -> tuple[float, float]:
        return self.readings[0].window or (0, 0)

    def standing_for(self, space: CoordinateSpace, own: Result, found: Result) -> Result:
        """The barcode `found` of the points, in place of the sample's `own`.

        Each vertex stands for the nearest row of `space` that is no outlier.
        """
        vertices = self.points[found.landmarks]
        inliers = np.setdiff1d(np.arange(space.size), own.outliers)
        nearest = space.subset(inliers).nearest_to(space.place(vertices)).indices[:, 0]
        caption = f"From {len(vertices):,} points on the learned equations"
        fields: dict[str, Field] = {
            "vertices": Array(vertices, "Points on the equations", listed=False),
            "landmarks": Rows(inliers[nearest], "Rows nearest to the vertices", listed=False),
            "outliers": own.fields["outliers"],
            "treatment": Text(caption, "Treatment"),
            "doubt": Text(self.doubt, "Doubt", listed=bool(self.doubt)),
        }
        alone = f"give {', '.join(map(str, own.betti))}" if own.betti else "give no Betti numbers"
        note = (
            f"The sample is sparse, so the bars are those of {len(vertices):,} evenly spread "
            f"points on its equations, within the part that it covers. Its own {space.size:,} "
            f"points {alone}; complex={found.complex} shows their bars. {self.doubt}"
        )
        return replace(
            found,
            fields=found.fields | fields,
            notes=(note.strip(), *(each for each in found.notes if "torsion" in each)),
            sources=(*own.sources, "equations"),
            steps=own.steps,
            unit=own.unit,
        )


def on_equations(context: Context, parameters: Parameters, own: Result) -> OnEquations | None:
    """None unless the settings are automatic, and equations show more than the `own` barcode."""
    choices = {parameters.complex, parameters.landmarks, parameters.max_distance}
    if choices != {AUTO} or parameters.ellipsoid:
        return None
    with stage(0, 0.2, "Looking for equations"), uncounted():
        if not (equations := _helpful_equations(context, own)):
            return None
    space, system = context.coordinate_space, PolynomialSystem.of(equations)
    dimension, random = equations.dimension, np.random.default_rng(parameters.seed)
    with stage(0.2, 0.4, "More points on the equations"), uncounted():
        feet = space.holding(system.project(space.coordinates[own.landmarks]))
        is_resolved = _is_clear(own) and own.window[0] <= rough_reach(system, feet, dimension)
        if is_resolved and _is_closed(own, dimension):
            return None
        try:
            part = sampled_part(space, equations, random)
        except InputError:
            return None
        doubt = _doubt(part, equations, space.size)
        if part.gaps.border > _MOST_BORDER or (is_resolved and doubt):
            return None
    with stage(0.4, 1):
        if not (found := _resolved(space, part, parameters, dimension, random)):
            return None
    if _misses_some(found, feet) or (part.gaps.exist and _may_be_torn(found, own, feet)):
        return None
    betti, doubt = found.readings[0].betti, doubt or found.doubt
    if doubt and _is_clear(own) and own.betti[: len(betti)] == betti:
        return None
    return found._replace(doubt=doubt)


def _resolved(
    space: CoordinateSpace,
    part: SampledPart,
    parameters: Parameters,
    dimension: int,
    random: np.random.Generator,
) -> OnEquations | None:
    """From enough points to resolve the part's reach, if they can be afforded."""
    system, found = part.system, None
    is_low = system.variables <= ALPHA_COORDINATES and not system.homogeneous
    counts = _ALPHA_POINTS if is_low else _RIPS_POINTS
    for place, count in enumerate(counts):
        with stage(place / len(counts), (place + 1) / len(counts)):
            with uncounted():
                points = part.points(count, random)
                reach = rough_reach(system, space.holding(points), dimension)
            spanned = space.holding((points - system.centre) @ system.axes)
            if not (bars := even_bars(spanned, parameters, dimension)):
                break
        finer = OnEquations(points, *bars, "")
        if not outlasts_noise(system, points, dimension, reach, finer.window[0]):
            break
        needed = max(_RESOLVING_REACHES * reach, _NEGLIGIBLE * space.diameter)
        if finer.window[0] <= needed:
            return finer
        found = finer._replace(
            doubt="The solutions have a singular point or a narrow neck, where a hole could hide."
        )
        if count * (finer.window[0] / needed) ** dimension > _HOPELESS * counts[-1]:
            break
    return found


def with_vertices(space: Space, barcode: Result) -> tuple[Space, Result]:
    """A space and barcode whose landmarks are the complex's own vertices.

    Vertices that are points on the equations become further rows, after those of `space`.
    """
    vertices = getattr(barcode, "vertices", None)
    if vertices is None or not isinstance(space, CoordinateSpace):
        return space, barcode
    fields = {name: field for name, field in barcode.fields.items() if name != "vertices"}
    fields["landmarks"] = Rows(space.size + np.arange(len(vertices)), "Landmarks")
    return space.holding(np.vstack([space.coordinates, vertices])), replace(barcode, fields=fields)


def _is_clear(barcode: Result) -> bool:
    """Whether one window gives every degree that was computed, and no test of it was close."""
    is_whole = barcode.window and barcode.betti and len(barcode.betti) == len(barcode.bars)
    return bool(is_whole and barcode.strict_betti == barcode.lenient_betti)


def _is_closed(barcode: Result, dimension: int) -> bool:
    """Whether each piece encloses something. If not, a chance gap or a thin hole may be why."""
    return barcode.betti[min(dimension, len(barcode.betti) - 1)] >= barcode.betti[0]


def _is_dense(own: Result, space: CoordinateSpace) -> bool:
    """Whether more points could show no more.

    So it is if many points, few of them at a bend, show holes that are far wider than any gap; or
    if a clear barcode has points to spare, or flat neighbourhoods throughout, or tiny gaps.
    """
    if not (own.betti and own.window) or len(own.betti) < len(own.bars):
        return False
    (opens, closes), bent = own.window, own.bent_share or 0
    if closes >= _WIDE_WINDOW * opens and space.size >= _AMPLE_ROWS and bent < _FEW_BENT:
        return True
    is_flat = not bent and own.dimension_confidence > _ONE_SHEET
    has_spare = space.size >= 2 * len(own.landmarks)
    return _is_clear(own) and (has_spare or is_flat or opens < _DENSE * space.diameter)


def _misses_some(found: OnEquations, feet: CoordinateSpace) -> bool:
    """Where the equations are ill-conditioned, no points are made, and the shape falls apart."""
    distances = feet.holding(found.points).nearest_to(feet.coordinates).distances
    return found.readings[0].betti[0] > 1 and bool(distances.max() > found.window[0])


def _may_be_torn(found: OnEquations, own: Result, feet: CoordinateSpace) -> bool:
    """The edge of a gap is ragged, and may cut a loop or open a void that the sample closes."""
    if found.window[1] < np.quantile(feet.nearest(_RAGGED).distances[:, -1], 0.75):
        return True
    new, old = found.readings[0].betti, own.betti
    return bool(old) and (new[0] > old[0] or any(map(lt, new[1:], old[1:])))


def _helpful_equations(context: Context, own: Result) -> Result | None:
    """Those that cut out the sample, if it may be sparse. Each test costs more than the last."""
    space = context.space
    if not isinstance(space, CoordinateSpace) or space.ambient > _MOST_COORDINATES:
        return None
    # A step of preparation can make equations of its own, or tells of noise that hides any.
    if not FEWEST_POINTS <= space.size <= _MOST_ROWS or Variables.of(context.sample).are_prepared:
        return None
    if _is_dense(own, space) and _is_closed(own, _HIGHEST_DIMENSION):
        return None
    # A sparse sample can read one dimension too high.
    if _is_clear(own) and np.nanmedian(context.need("local").dimension) > _HIGHEST_DIMENSION + 1:
        return None
    if not may_have_curved_equations(space, np.setdiff1d(np.arange(space.size), own.outliers)):
        return None
    try:
        equations = context.need("equations")
    except InputError:
        return None
    fit = are_confirmed(equations) or (standing_of(equations) == APPROXIMATE and equations.complete)
    is_curved = fit and len(PolynomialSystem.of(equations))
    return (
        equations if is_curved and 1 <= (equations.dimension or 0) <= _HIGHEST_DIMENSION else None
    )


def _doubt(part: SampledPart, equations: Result, rows: int) -> str:
    if part.gaps.exist:
        return "The sample covers only a part of the solutions, whose edge is uncertain."
    if part.gaps.chance < _DOUBTFUL_GAP or rows < _ENOUGH_ROWS:
        return "A gap in the sample was filled that may be a true hole."
    if standing_of(equations) == APPROXIMATE:
        return "The equations only fit to within the noise."
    return "" if standing_of(equations) == CONFIRMED else "More equations may exist."

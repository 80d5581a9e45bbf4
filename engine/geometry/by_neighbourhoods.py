"""What neighbourhoods say of singular points in every dimension, and how well that is supported."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..results import Result
from ..space.spaces import CoordinateSpace
from ..work import stage, uncounted
from .arrays import distances_to, squares
from .bends import Bend, bend_sites, tightest_bend
from .corners import corner_at
from .defects import Defects, corroborated, find_defects
from .forks import traced_forks
from .limits import CHANCE, LEAST_MISFIT, NOTABLE_SHARE
from .loci import Marks, merged
from .patches import patch_size
from .sheets import MAX_DIMENSION, estimated_sheet, fewest_points
from .wording import FAIR, STRONG, WEAK

# Arithmetic allowed in each dimension, which limits the points examined in high ones.
_WORK = 100_000_000
# Singular points can stand out once this share of the patches shows a manifold.
_RESOLVED = 0.4
# How many patches that share no point it takes to be sure of smoothness, and to think it likely.
# Boxes and crossing spheres passed for smooth with up to 5.
_PATCHES_FOR_STRONG, _PATCHES_FOR_FAIR = 10, 6
# A corner looks ever tighter from closer by, so its curvature keeps a margin of over this share,
# or at least half of it, on every cone, crease and polygon tried. Few smooth shapes reach it.
_UNSETTLED = 0.3
# Where a bend this many times as tight as any seen could hide, so could a cusp or a contact. A
# corner is sought in this many times the points that show its bend, and a patch is small beside a
# shape that is this many times as large.
_WIDER = 3
# In spacings of the points: no wider gap is left by chance.
_CHANCE_GAP = 4


class Support(NamedTuple):
    """One of `STRONG`, `FAIR` and `WEAK`. Unless it is the first, `doubt` says what would help."""

    level: str
    doubt: str = ""


class Reading(NamedTuple):
    """The `defects` have traced forks among their marks."""

    defects: Defects
    #: Whether singular points could have stood out.
    can_tell: bool
    has_forks: bool = False
    #: Whether only a traced wire can tell, or its tracings disagree.
    is_faint: bool = False
    #: Where patches show no singular point, the tightest bend and the evidence for a corner there.
    bend: Bend | None = None
    corner: float = 0


def read_neighbourhoods(
    space: CoordinateSpace, local: Result, rows: np.ndarray, seed: int, pool: bool
) -> Reading:
    """`space` holds these `rows` of the sample, in random order.

    On request, points are pooled to seek the forks and corners that noise hides from one patch.
    """
    with stage(0, 0.7):
        defects = _all_defects(space, local, rows)
    noise, dimension = float(np.nanmedian(local.noise[rows])), int(np.median(local.dimension[rows]))
    reading = Reading(defects, defects.resolved > 0.5)
    if pool and dimension == 1 and noise > 0:
        with stage(0.7, 0.85, "Tracing forks"), uncounted():
            forks, is_wire, is_doubtful = traced_forks(space, noise, seed)
        has_forks = len(forks.radii) > 0
        reading = Reading(
            defects._replace(locus=merged(space, [defects.locus, forks])),
            reading.can_tell or (is_wire and not (has_forks or is_doubtful)),
            has_forks,
            is_doubtful or not reading.can_tell,
        )
    own = space.subset(np.flatnonzero(local.dimension[rows] == dimension))
    is_smooth = reading.can_tell and not (reading.is_faint or len(reading.defects.locus.radii))
    if not (pool and is_smooth and _has_bends(own, dimension)):
        return reading
    with stage(0.85, 1, "Seeking corners"), uncounted():
        sites = estimated_sheet(own, bend_sites(own, dimension, seed), dimension)
        bend = tightest_bend(own, sites)
        if not (bend and bend.margin > _UNSETTLED / 2 * bend.curvature):
            return reading._replace(bend=bend)
        place, size = sites.places[bend.site], _WIDER * bend.size
        corners = (corner_at(own, place, k, dimension, bend.noise) for k in (size // 2, size))
        evidence, marks = max(corners, key=lambda corner: corner.evidence)
    if evidence > CHANCE:
        defects = defects._replace(locus=marks)
    return Reading(defects, True, bend=bend, corner=evidence)


def _has_bends(space: CoordinateSpace, dimension: int) -> bool:
    """Whether they can be measured closely enough to tell a corner by."""
    return dimension < min(3, space.ambient) and space.size >= 2 * fewest_points(dimension)


def support_of(
    space: CoordinateSpace, local: Result, rows: np.ndarray, reading: Reading
) -> Support:
    """Singular points must survive resampling, and a smooth sample could have shown some."""
    dimension = int(np.median(local.dimension[rows]))
    remedy = f"About {2 ** max(dimension, 2) * len(rows):,} points or half the noise would help."
    if not len(reading.defects.locus.radii):
        level, doubt = _of_smoothness(space, local.dimension[rows], reading)
    elif reading.corner:
        level, doubt = FAIR, "A very tight bend could pass for it."
    else:
        level, doubt = _of_marks(space, reading, dimension)
        # The tracings that agree on a fork are resamplings too.
        if level == STRONG and not reading.has_forks:
            with uncounted():
                halves = (np.arange(k, len(rows), 2) for k in (0, 1))
                found = [_all_defects(space.subset(each), local, rows[each]) for each in halves]
            if not all(len(each.locus.radii) for each in found):
                level, doubt = FAIR, "It does not show in each half of the sample."
    return Support(level, doubt and f"{doubt} {remedy}")


def support_beside_equations(space: CoordinateSpace, reading: Reading, dimension: int) -> Support:
    """For singular points that equations show too. Both can take a narrow gap for a crossing."""
    if reading.corner:
        return Support(STRONG)
    level, doubt = _of_marks(space, reading, dimension)
    return Support(level, doubt and f"{doubt} Twice the points or half the noise would help.")


def _of_marks(space: CoordinateSpace, reading: Reading, dimension: int) -> Support:
    """Every patch that holds a singular point leads to it, and few lead to a bend's tip."""
    marks = reading.defects.locus
    if not len(corroborated(space, marks, patch_size(dimension) // 3).radii):
        if reading.has_forks:
            return Support(FAIR, "Close strands could pass for a fork.")
        return Support(WEAK, "Few neighbourhoods show it, as they might at a tight bend.")
    if _WIDER * np.median(marks.radii) > _radius(space):
        return Support(FAIR, "It shows at so coarse a scale that a narrow gap could pass for it.")
    return Support(STRONG)


def _of_smoothness(space: CoordinateSpace, dimensions: np.ndarray, reading: Reading) -> Support:
    dimension, bend = int(np.median(dimensions)), reading.bend
    if reading.is_faint:
        return Support(WEAK, "The noise could hide a fork or a corner.")
    if any(_may_touch(space, *two) for two in combinations(_parts(dimensions, 0.5), 2)):
        return Support(WEAK, "Parts of different dimensions come so close that they may touch.")
    is_unsettled = bend is not None and bend.margin > _UNSETTLED * bend.curvature
    looks_sharp = reading.corner > CHANCE / 2
    patches = space.size / patch_size(dimension)
    if patches < _PATCHES_FOR_STRONG:
        level = WEAK if patches < _PATCHES_FOR_FAIR or looks_sharp else FAIR
        return Support(level, "A corner could hide between so few points.")
    if is_unsettled or looks_sharp:
        level = WEAK if is_unsettled and reading.corner > 1 else FAIR
        return Support(level, "Its tightest bend could be a corner.")
    # A bend as wide as the shape itself hides nothing.
    if _has_bends(space, dimension) and (
        not bend or bend.unseen > _WIDER * max(bend.curvature, 1 / _radius(space))
    ):
        return Support(FAIR, "In places a cusp or a contact could hide.")
    return Support(STRONG)


def _radius(space: CoordinateSpace) -> float:
    return float(np.sqrt(squares(space.towards(space.coordinates[0], space.coordinates).std(0))))


def _all_defects(space: CoordinateSpace, local: Result, rows: np.ndarray) -> Defects:
    """The defects in every dimension of `space`, which holds these `rows` of the sample."""
    dimension, scale = local.dimension[rows].astype(int), local.scale[rows]
    piece = local.piece[rows].astype(int)
    points, loci, boundaries, roughness = space.coordinates, [], [], np.zeros(space.size)
    examined, judged = np.zeros((2, space.size), bool)
    present = [d for d in range(1, MAX_DIMENSION + 1) if (dimension == d).sum() >= patch_size(d)]
    for number, d in enumerate(present):
        size = patch_size(d)
        count = min(space.size, max(8 * size, _WORK // (size * (size + space.ambient))))
        # A crossing can pass for a higher dimension, so such points next to these come along.
        chosen, higher = dimension == d, dimension > d
        own = chosen & ~examined
        chosen[higher] = distances_to(space, points[higher], points[chosen]) < scale[higher]
        if count < 2 * size or not own[:count].any():
            continue
        with stage(number / len(present), (number + 1) / len(present)):
            found = find_defects(space.subset(np.arange(count)), chosen[:count], own, d, piece)
        loci.append(found.locus)
        boundaries.append(found.boundary)
        roughness[:count] += found.roughness
        examined |= chosen
        judged |= chosen & (found.resolved >= _RESOLVED)
    for lower, higher in combinations(_parts(dimension), 2):
        loci.append(
            _contacts(space, lower, higher, roughness > 2 * LEAST_MISFIT, merged(space, loci))
        )
    return Defects(merged(space, loci), merged(space, boundaries), roughness, judged.mean())


def _parts(dimension: np.ndarray, least: float = 1) -> list[np.ndarray]:
    """A mask for each dimension that has at `least` so many notable shares, lowest first."""
    masks = (dimension == d for d in np.unique(dimension))
    return [mask for mask in masks if mask.sum() >= max(least * NOTABLE_SHARE * len(mask), 2)]


def _spacing(space: CoordinateSpace, part: np.ndarray) -> float:
    return float(np.median(space.subset(np.flatnonzero(part)).nearest(1).distances))


def _may_touch(space: CoordinateSpace, lower: np.ndarray, higher: np.ndarray) -> bool:
    gap = distances_to(space, space.coordinates[lower], space.coordinates[higher]).min()
    return bool(gap < _CHANCE_GAP * _spacing(space, higher))


def _contacts(
    space: CoordinateSpace, lower: np.ndarray, higher: np.ndarray, rough: np.ndarray, known: Marks
) -> Marks:
    """Where a part touches one of higher dimension along a tangent, which makes no cone."""
    spacing = _spacing(space, higher)
    points, radius = space.coordinates, _CHANCE_GAP * spacing
    places = points[lower]
    places = places[distances_to(space, places, points[higher]) < spacing]
    places = places[distances_to(space, places, points[rough]) < radius]
    if len(known.radii):
        places = places[distances_to(space, places, known.places) > _WIDER * np.median(known.radii)]
    return Marks(places, np.full(len(places), radius))

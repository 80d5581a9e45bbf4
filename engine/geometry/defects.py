"""Where a sample stops looking like a smooth manifold: its singular locus and its boundary.

A patch has a fixed number of points. It grows by halving the sample, one level at a time, until it
stands clear of the noise. A misfit is a root mean square distance, as a share of a patch's radius.
"""

from typing import NamedTuple

import numpy as np

from ..space.spaces import CoordinateSpace
from ..work import stage
from .arrays import distances_to, in_chunks, squares, unit
from .cones import confirmed, is_rough
from .limits import CLEAR, NOTABLE_SHARE, USUAL
from .loci import Marks, merged
from .patches import graph_misfit, patch_size, unit_patches

# The values here were set on crossings, cones, forks and smooth look-alikes, exact and noisy.
# In units of the noise, a radius that is needlessly large.
_COARSE = 40
# Patches have outgrown the shape's features once fewer show a manifold, by this factor.
_OUTGROWN = 0.8
# The most points, over all patches of a level, that cones are fitted to.
_SUSPECT_POINTS = 45_000

# In radii: how far the patches reach that one singular point or one end disturbs.
_NEAR = 3
# The fewest neighbours that can show a boundary.
_BOUNDARY_POINTS = 30
# Cosines. A neighbour is opposite within 70°, which spares a curved boundary, and straight on
# within 45°. The last, squared, puts it on a point's own sheet within 40° of the tangent space.
_OPPOSITE, _STRAIGHT_ON, _ON_SHEET = 0.35, 0.7, 0.6
# At an edge, at most one neighbour in 50 lies beyond a point.
_AT_EDGE = 0.02


class Defects(NamedTuple):
    locus: Marks
    boundary: Marks
    #: For each row, its largest misfit beyond the noise.
    roughness: np.ndarray
    #: The share of patches that show a manifold, at the level where most do.
    resolved: float


def find_defects(
    space: CoordinateSpace, chosen: np.ndarray, own: np.ndarray, dimension: int, piece: np.ndarray
) -> Defects:
    """Examine the `chosen` rows of a space whose rows are in random order.

    Only its `own` rows, those surely of this dimension, can show a boundary.
    """
    size, centres = patch_size(dimension), np.flatnonzero(chosen)
    levels = [space]
    while (half := levels[-1].size // 2) >= 4 * size and centres[0] < half:
        levels.append(space.subset(np.arange(half)))
    tables = []
    for level, thinned in enumerate(levels):
        with stage(0.7 - 0.7 / 2**level, 0.7 - 0.35 / 2**level):
            rows = centres[centres < thinned.size]
            radius, misfit, beyond = _measure_patches(thinned, rows, dimension)
        tables.append((rows, np.full(len(rows), level), radius, misfit, beyond))
        # Larger patches only help against noise.
        if level == 0 and np.median(misfit) < 0.5 / _COARSE:
            break
    # From here on, each array has an entry for each patch of each level.
    row, level_of, radius, misfit, beyond = map(np.concatenate, zip(*tables, strict=True))

    noise = _noise(row, radius * misfit, misfit < 1 / CLEAR, piece[row], size)
    noise_misfit = noise / radius
    clear = noise_misfit < 1 / CLEAR
    resolved = np.bincount(level_of, clear & (misfit < 1 / CLEAR)) / np.bincount(level_of)
    # Once patches outgrow the shape's own features, they stop looking like a manifold.
    outgrown = (np.arange(len(resolved)) > resolved.argmax()) & (
        resolved < _OUTGROWN * resolved.max()
    )
    useful = clear & ((level_of == 0) | (noise_misfit > 1 / _COARSE))
    rough = useful & is_rough(misfit, noise_misfit)

    found = []
    for level in np.unique(level_of[rough & ~outgrown[level_of]]):
        # The same region again, with up to eight times the points, makes a sharper test.
        finer = max(level - 3, 0)
        count = size * 2 ** (level - finer)
        suspects = np.flatnonzero(rough & (level_of == level))[: 30 + _SUSPECT_POINTS // count]
        with stage(1 - 0.3 / 2**level, 1 - 0.15 / 2**level):
            found.append(confirmed(levels[finer], row[suspects], noise[suspects], count, dimension))
    locus = corroborated(space, merged(space, found), 2)

    roughness = np.zeros(space.size)
    excess = np.sqrt(np.maximum(misfit[useful] ** 2 - (USUAL * noise_misfit[useful]) ** 2, 0))
    np.maximum.at(roughness, row[useful], excess)

    def distance(patches: np.ndarray, places: np.ndarray) -> np.ndarray:
        """From the centres of these patches to the nearest of the places, in radii."""
        return distances_to(space, space.coordinates[row[patches]], places) / radius[patches]

    # A larger patch than the noise calls for would take a fold for an edge.
    fine = (level_of == 0) | (noise_misfit > 1 / (_NEAR * CLEAR))
    edge = (beyond < _AT_EDGE) & own[row] & clear & fine & ~rough
    # A fold is a rough place that no singular point explains, and its tip is no edge.
    folds = rough & fine
    folds[folds] = distance(folds, locus.places) > _NEAR
    edge[edge] = distance(edge, space.coordinates[row[folds]]) > 2
    # The sample ends outright at only a few points. Those that nearly do fill in between them.
    edge[edge] = distance(edge, space.coordinates[row[edge & (beyond == 0)]]) < _NEAR
    boundary = Marks(space.coordinates[row[edge]], radius[edge])
    return Defects(locus, boundary, roughness, resolved.max())


def _noise(
    row: np.ndarray, residual: np.ndarray, thin: np.ndarray, piece: np.ndarray, size: int
) -> np.ndarray:
    """For each patch, the median over its piece of the residual of each row's first thin patch."""
    first = np.flatnonzero(thin)[np.unique(row[thin], return_index=True)[1]]
    noise = np.full(len(row), np.median(residual[first] if len(first) else residual))
    for label in np.flatnonzero(np.bincount(piece[first]) >= 4 * size):
        noise[piece == label] = np.median(residual[first[piece[first] == label]])
    return noise


def _measure_patches(space: CoordinateSpace, rows: np.ndarray, dimension: int) -> list[np.ndarray]:
    """The radius and misfit of each row's patch, and the `_share_beyond` that row."""
    size = patch_size(dimension)
    wide = min(size + _BOUNDARY_POINTS, space.size)

    def measure(chunk: slice) -> tuple[np.ndarray, ...]:
        offsets = space.offsets(rows[chunk], space.around(rows[chunk], wide).indices)
        patches = unit_patches(offsets[:, :size], dimension)
        beyond = _share_beyond(offsets, patches.axes, _OPPOSITE)
        if len(ends := np.flatnonzero(beyond == 0)):
            # A few points farther out mean that the density drops and the shape goes on. Many are
            # another part of it.
            last = rows[chunk][ends]
            offsets = space.offsets(last, space.around(last, min(4 * wide, space.size)).indices)
            scatter = _share_beyond(offsets, patches.axes[ends], _STRAIGHT_ON)
            beyond[ends] = np.where(scatter < NOTABLE_SHARE, scatter, 0)
        return patches.radius, graph_misfit(patches, dimension)[0], beyond

    return in_chunks(measure, len(rows), wide * (space.coordinates.shape[1] + size))


def _share_beyond(offsets: np.ndarray, tangents: np.ndarray, cosine: float) -> np.ndarray:
    """The share of the neighbours on a point's own sheet that lie opposite to most of them.

    At a boundary it is 0. Opposite means at an angle whose cosine is below −`cosine`.
    """
    directions = unit(offsets) @ tangents.mT
    on_sheet = squares(directions) > _ON_SHEET
    # The patch itself is one sheet, however it bends.
    on_sheet[:, : patch_size(tangents.shape[1])] = True
    inward = unit((directions * on_sheet[:, :, None]).sum(axis=1))
    beyond = on_sheet & ((directions @ inward[:, :, None])[:, :, 0] < -cosine)
    counts = on_sheet.sum(axis=1)
    return np.where(counts >= _BOUNDARY_POINTS, beyond.sum(axis=1) / counts, 1)


def corroborated(space: CoordinateSpace, marks: Marks, others: int) -> Marks:
    """Those with so many `others` in their patch. A lone mark is chance."""
    if len(marks.radii) <= others:
        return merged(space, [])
    kept = space.holding(marks.places).nearest(others).distances[:, -1] < marks.radii
    return Marks(marks.places[kept], marks.radii[kept])

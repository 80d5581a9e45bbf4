"""The whole-number dimension of a manifold, even one sampled too sparsely to show it anywhere."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...space.likelihood import likelihood_dimension
from ...space.pca import local_spreads
from ...space.repeats import distinct
from ...space.spaces import Euclidean, Projective, Space
from ...space.subsample import some_rows
from ...work import map_chunks
from ..answers import BEYOND_DOUBT, LOW_CONFIDENCE, LOW_DIMENSION
from ..multiscale.thickness import CENTRES
from ..solids import ends_at, gaussian_reading, near_share
from .estimate import (
    READ_POINTS,
    ZERO,
    Estimate,
    bracket,
    principal_scores,
)
from .votes import Votes

#: Above a low dimension, a weak vote stands only if this share of the points saw one gap.
MOST_VOTES = 0.8
#: Distances are read among so many neighbours, and spectra among each of so many.
_NEIGHBOURS, _SIZES = 10, (32, 64, 128, 256)
#: It takes so many points to show a direction, or to fill one side of a box.
_POINTS_A_SIDE = 3
#: Chance leaves the mean log spectrum of a solid with no gap this wide.
_CLEAR_GAP = 0.45
#: Bends raise a reading by up to a sixth, or two thirds on a sparse variety. Stretched
#: neighbourhoods lower it, so a dimension that shows itself may pass its interval by half.
_BENT, _SPARSELY_BENT, _STRETCHED = 0.85, 0.6, 1.5
# A sample fills its span if its reading is this share of that of a box with the same extents.
_FILLS, _FILLS_IF_SKEWED, _NEARLY_FILLS = 0.91, 0.85, 0.81
#: The squared mean direction, times the number of points, stays under a·variance + b by chance.
_SKEWED, _LEAST_LEAN = 3, 0.06


def whole_dimension(space: Space, votes: Votes, random: np.random.Generator) -> Estimate | None:
    """The vote if it stands up, or else the number that pooled evidence gives, if any."""
    size, voted = space.size, votes.leading
    if size > READ_POINTS:
        space = space.subset(some_rows(size, READ_POINTS, random))
    flat = principal_scores(space)
    rank, reading = flat.shape[1], _reading(space)
    if np.isnan(reading):
        return Estimate(rank, 1, rank)
    plausible = bracket(reading, [], 1 / np.sqrt(space.size), near_share(space), space)
    low, high = max(1, round(0.9 * plausible.low)), min(np.ceil(plausible.high), rank)
    most = _STRETCHED * high
    sure = votes.support >= LOW_CONFIDENCE and 0 < voted <= most
    # A few points seem to fill their span whatever they lie on.
    if sure and (voted < rank or _POINTS_A_SIDE**rank <= size):
        doubt = 1 if votes.support < BEYOND_DOUBT else 0
        return Estimate(voted, max(1, voted - doubt), max(voted, min(voted + doubt, rank)))
    agreeing = np.mean(votes.dimension == voted) * votes.gap_share
    if voted > LOW_DIMENSION and ends_at(flat.std(axis=0), voted):
        # The gap that the points saw is only the edge of the sample's span.
        flat, rank = flat[:, :voted], min(rank, voted)
    is_seen = voted <= LOW_DIMENSION or agreeing >= MOST_VOTES
    if sure or (is_seen and 0 < voted <= min(high, rank - 1)):
        dimension = voted
    else:
        gaps = (
            gap for gap in _gaps(space, random) if _BENT * reading <= gap <= min(most, rank - 1)
        )
        dimension = min(gaps, default=0) or _against_box(space, reading, flat, random)
    return Estimate(dimension, min(dimension, low), max(dimension, high)) if dimension else None


def _reading(space: Space) -> float:
    return likelihood_dimension(space, _NEIGHBOURS)


def _gaps(space: Space, random: np.random.Generator) -> Iterator[int]:
    """The clear gaps in the mean log spectrum of neighbourhoods, at each of several sizes."""
    centres = some_rows(space.size, CENTRES, random)
    near = space.nearest(_SIZES[-1], centres).indices

    def spectra(size: int, rows: slice) -> np.ndarray:
        return local_spreads(space.offsets(centres[rows], near[rows, :size]))

    for size in _SIZES:
        if 2 * size > space.size:
            break
        spread = np.vstack(map_chunks(partial(spectra, size), len(centres), 4))
        logs = np.log(np.maximum(spread / spread[:, :1], ZERO)).mean(axis=0)
        # Further down, chance alone opens gaps.
        yield from (
            np.flatnonzero(-np.diff(logs[: size // _POINTS_A_SIDE + 1]) > _CLEAR_GAP) + 1
        ).tolist()


def _against_box(
    space: Space, reading: float, flat: np.ndarray, random: np.random.Generator
) -> int:
    """The dimension, by comparison with as many points in a box, which reads too low too; or 0.

    The box has the extents of `flat`, the points on their principal axes.
    """
    rank, extents = flat.shape[1], flat.std(axis=0)
    coiled = min(max(1, round(reading)), rank) if round(reading) <= LOW_DIMENSION else 0
    readings = gaussian_reading(np.arange(1, rank + 1), near_share(space))
    # A box whose sides dwindle reads as low as a bent shape does, so to match it shows nothing.
    if reading < _SPARSELY_BENT * readings[-1]:
        return coiled
    trials = min(8, 1 + 1000 // space.size)
    boxes = (Euclidean(random.random((space.size, rank)) * extents) for _ in range(trials))
    ratio = reading / np.mean([_reading(box) for box in boxes])
    is_skewed = not space.homogeneous and _is_skewed(flat)
    if ratio < (_FILLS_IF_SKEWED if is_skewed else _NEARLY_FILLS):
        return coiled
    if rank <= LOW_DIMENSION or is_skewed:
        return rank
    if ratio < _FILLS:
        return int(np.abs(readings - ratio * readings[-1]).argmin()) + 1
    if space.homogeneous:
        return rank
    # A cone can pass for a solid, so ask the same of its rays, which have one dimension less.
    rays = distinct(Projective(flat[flat.any(axis=1)])).space
    of_rays = _against_box(rays, _reading(rays), flat[:, :-1], random)
    return of_rays and 1 + of_rays


def _is_skewed(flat: np.ndarray) -> bool:
    """Whether the points crowd to one side of their mean, which lowers the reading a little."""
    radii = np.maximum(np.linalg.norm(flat, axis=1), ZERO)
    lean = np.sum((flat / radii[:, None]).mean(axis=0) ** 2)
    return bool(len(flat) * lean > _SKEWED * np.var(radii / radii.mean()) + _LEAST_LEAN)

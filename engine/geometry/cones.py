"""Whether a patch that no graph fits holds a singular point: a cone, a crossing or a fork.

A misfit is a root mean square distance, as a share of a patch's radius. The values here were set on
crossings, cones, forks and smooth look-alikes.
"""

from typing import NamedTuple

import numpy as np

from ..space.spaces import CoordinateSpace
from .arrays import in_chunks, squares
from .limits import CLEAR, LEAST_MISFIT, ROUGH, USUAL
from .loci import Marks
from .patches import fit_cones, fit_forks, graph_misfit, patch_size, unit_patches

# A cone's misfit as a share of a graph's: to be a cone, and to be plainly one.
_CONICAL, _PLAIN = 0.6, 0.2
# A cone is as good as the best quadric if its variance is within this factor, and this many
# points' share by chance.
_AS_GOOD, _BY_CHANCE = 1.1, 12
# Three rays win with this share of the quadric's misfit, if no more is left than the noise and arms
# that bend by this share explain.
_FORKED, _BENT_ARMS = 0.7, 0.06
# In radii from a patch's centre: a vertex that is within it, and one that is off to a side.
_WITHIN, _ASIDE = 1.5, 0.5
# Steps from a suspect towards the vertex, before that place is judged.
_STEPS = 3


def is_rough(misfit: np.ndarray, noise_misfit: np.ndarray) -> np.ndarray:
    return misfit > np.maximum(LEAST_MISFIT, ROUGH * noise_misfit)


class _Verdict(NamedTuple):
    """About the patch at a place: its cone's vertex, its radius, and what it looks like."""

    vertex: np.ndarray
    radius: np.ndarray
    #: A cone with its vertex here fits much better than a graph, and as well as any quadric.
    conical: np.ndarray
    #: A quadric fits that is clearly no cone.
    smooth: np.ndarray
    #: Two strands show clearly, and do not meet.
    apart: np.ndarray
    #: The cone is three rays or a plain crossing, which no bend could pass for.
    branched: np.ndarray
    #: The points lie to one side of the vertex, as they do at a tight bend too.
    cornered: np.ndarray


def _judge(
    space: CoordinateSpace, places: np.ndarray, noise: np.ndarray, size: int, dimension: int
) -> _Verdict:
    indices, _ = space.search(places, min(size, space.size))
    offsets = space.towards(places[:, None], space.coordinates[indices])
    patches = unit_patches(offsets, dimension + 1)
    graph, kept = graph_misfit(patches, dimension)
    quadric, cone, vertex = fit_cones(patches.flat, kept)
    vertex = (vertex[:, None] @ patches.axes)[:, 0]
    noise_misfit = noise / patches.radius
    forked = skew = np.zeros(len(places), bool)
    if dimension == 1:
        fork, hub = fit_forks(patches.points)
        forked = (fork < _FORKED * quadric) & (fork < _BENT_ARMS + USUAL * noise_misfit)
        quadric[forked], cone[forked], vertex[forked] = fork[forked], fork[forked], hub[forked]
        # Strands that cross lie on one surface. Those that pass each other only seem to cross.
        skew = ~forked & is_rough(graph_misfit(patches, 2)[0], noise_misfit)
    within = squares(vertex) < _WITHIN**2
    step = patches.centre + vertex * patches.radius[:, None]
    rough = is_rough(graph, noise_misfit)
    exact = cone < _PLAIN * graph
    as_good = exact | (cone**2 < quadric**2 * (_AS_GOOD + _BY_CHANCE / size))
    is_worse = cone > ROUGH * quadric
    is_clear = ~is_rough(quadric, noise_misfit) & (CLEAR * noise_misfit < 1)
    conical = rough & within & as_good & ~skew & (cone < _CONICAL * graph)
    cornered = squares(vertex) > _ASIDE**2
    return _Verdict(
        space.place(places + np.where(within[:, None], step, 0)),
        patches.radius,
        conical=conical,
        smooth=~exact & is_worse,
        apart=is_clear & (skew | (is_worse & is_rough(cone, noise_misfit))),
        branched=conical & (forked | (~cornered & exact)),
        cornered=cornered,
    )


def are_apart(space: CoordinateSpace, places: np.ndarray, noise: float) -> np.ndarray:
    """Whether the strands of a curve that come close at each place plainly do not meet."""
    noises, size = np.full(len(places), noise), patch_size(1)
    return np.any([_judge(space, places, noises, k * size, 1).apart for k in (1, 2)], axis=0)


def confirmed(
    space: CoordinateSpace, suspects: np.ndarray, noise: np.ndarray, size: int, dimension: int
) -> Marks:
    """Walk from each suspect to the vertex of the cone that fits there, and judge that place.

    A singular point looks the same from farther off, so a patch of twice the points must agree.
    """

    def confirm(chunk: slice) -> Marks:
        places = space.coordinates[suspects[chunk]]
        for _ in range(_STEPS):
            near = _judge(space, places, noise[chunk], size, dimension)
            places = near.vertex
        far = _judge(space, places, noise[chunk], 2 * size, dimension)
        singular = near.conical & np.where(far.cornered, far.conical, ~far.smooth)
        places = np.where(singular[:, None], places, far.vertex)
        singular |= far.branched & ~near.apart
        return Marks(places[singular], near.radius[singular])

    values_each = 5 * size * (space.coordinates.shape[1] + patch_size(dimension))
    return Marks(*in_chunks(confirm, len(suspects), values_each))

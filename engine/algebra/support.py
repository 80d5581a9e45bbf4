"""How well a sample supports the list of equations that a search ended with.

Two things can be wrong with it. An equation may be a close approximation of a shape that has none,
and an equation of higher degree may hide in the noise. The limits here are from 850 random samples
of 65 families, of which a third are not algebraic.
"""

import math
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from .fitting.easiness import is_graph, is_singular
from .fitting.ideal import Generators, Ideal, points_to_tell
from .fitting.robust import BELOW_THE_NOISE, FLOAT_NOISE, LARGEST_NOISE
from .fitting.search import SIMPLE_CHANCE
from .fitting.writer import Equation
from .standing import APPROXIMATE, CONFIRMED, NEAR_THE_SAMPLE, PARTIAL, Standing

#: A spread of this many times the noise is a part of the shape, whatever the law of the noise.
FLAT_GAP = 4
# As a share of the radius. A layer any thicker could be two sheets, or a flattened tube.
_FLAT_NOISE = 0.02
# A polynomial plainly misses from this many times the noise.
_PLAIN = 2
# Equations that this many times less noise would confirm were true nine times in ten, and quadrics
# that cut out the shape always.
_NEARLY = 3
# Where the next polynomial misses by less than this many times what the equation could miss by,
# most equations past quadrics were false. A surface in space has fewer close approximations.
_APART, _APART_ON_A_SURFACE = 45, 10
# With no curved equation up to these degrees, 57 of 61 samples had none at all, and 23 of 23.
_LIKELY_DEGREE, _SURE_DEGREE = 4, 7
# With fewer, a fit takes up a third of the noise, and false polynomials come as near as true ones.
_POINTS_A_MONOMIAL = 4
# As a share of the radius. Varieties are seldom approximated so well without being found.
_PRECISE = 1e-5
# As a share of the radius. Where the noise could hide more, quadrics fitted eggs and catenoids.
_HARMLESS = 0.004
# A folded shape can pass for a solid on up to this many times the points that tell a dimension.
_DENSE = 5


class Support(NamedTuple):
    """`sureness` is a finding's. Every curved polynomial misses up to the degree `ruled_out`.

    The curved equations may miss the shape by `hidden_miss` radii. They `stand_out` unless they are
    more likely approximations than not.
    """

    sureness: str = "unsure"
    ruled_out: int = 0
    hidden_miss: float = 0.0
    stand_out: bool = True


def support(ideal: Ideal, found: list[Equation], standing: Standing, complete: bool) -> Support:
    degree, excess = _ruled_out(ideal), excess_noise(ideal, found)
    if ideal.top_degree == 1:
        sureness = _of_none(ideal, degree) if excess <= _PLAIN else "unsure"
        is_in_doubt = standing in (APPROXIMATE, NEAR_THE_SAMPLE) and sureness == "sure"
        return Support("likely" if is_in_doubt else sureness, degree)
    doubted = _doubted(ideal, found)
    hidden = max((each.hidden_miss for each in doubted), default=0.0)
    # No level of noise tells an arc of a conic from one of a catenary, say.
    is_patch = any(
        each.hidden_miss > _PRECISE and is_graph(each.fit, each.polynomials[-1]) for each in doubted
    )
    are_likely = complete and ideal.top_degree == 2 and excess <= _NEARLY and not is_patch
    if standing == APPROXIMATE and not are_likely:
        are_apart = complete and all(_stands_apart(ideal, each) for each in doubted)
        return Support("unsure", degree, hidden, are_apart or ideal.tolerance is not None)
    if standing == CONFIRMED and not is_patch and hidden <= _HARMLESS:
        return Support("sure", degree, hidden)
    return Support("unsure" if standing == PARTIAL else "likely", degree, hidden)


def excess_noise(ideal: Ideal, found: list[Equation]) -> float:
    """How many times less noise would show that the equations are no mere approximations.

    At most 1 if the sample shows it already.
    """
    flat = ideal.by_degree[0]
    if flat and ideal.top_degree == 1:
        if flat.measures_noise:
            return FLAT_GAP * flat.noise / flat.best_rejected
        return max(flat.noise / _FLAT_NOISE, 0 if _are_simple(flat, found) else flat.doubt)
    # Curved equations that stand out from the noise vouch for the flat that they were found in.
    doubted = _doubted(ideal, found)
    # Linear equations measure the noise, and what exceeds it is a miss.
    measured = flat.noise if flat.noise > FLOAT_NOISE and flat.monomials.degree == 1 else np.inf
    return max([0, *(max(each.noise / measured / _PLAIN, each.doubt) for each in doubted)])


def _doubted(ideal: Ideal, found: list[Equation]) -> list[Generators]:
    """The curved generators that no fractions vouch for."""
    curved = (each for each in ideal.by_degree if each and each.monomials.degree > 1)
    return [each for each in curved if not _are_simple(each, found)]


def _are_simple(new: Generators, found: list[Equation]) -> bool:
    chances = [each.chance for each in found if each.degree == new.monomials.degree]
    return max(chances, default=1) < SIMPLE_CHANCE or (
        all(each.rational for each in found) and math.prod(chances) < SIMPLE_CHANCE
    )


def _stands_apart(ideal: Ideal, new: Generators) -> bool:
    """An approximation has no reason to be singular on the sample, nor far better than the next."""
    polynomial, system = new.polynomials[-1], ideal.system
    if new.monomials.degree == 2 or new.doubt <= _NEARLY or is_singular(new.fit, polynomial):
        return True
    is_surface = (ideal.dimensions[0], system.variables - system.homogeneous) == (2, 3)
    wanted = _APART_ON_A_SURFACE if is_surface else _APART
    return new.next_miss >= wanted * new.hidden_miss and not is_graph(new.fit, polynomial)


def _of_none(ideal: Ideal, ruled_out: int) -> str:
    """How sure it is that no curved equation holds."""
    main, is_far = ideal.pieces[0], ruled_out >= _LIKELY_DEGREE
    if _is_solid(ideal, ruled_out):
        is_dense, is_ample = (main.size >= _DENSE * points_to_tell(d) for d in (main.dimension, 2))
        if is_dense or (is_ample and is_far):
            return "sure"
        return "likely" if is_ample or is_far else "unsure"
    is_precise = ideal.by_degree[ruled_out - 1].best_rejected < _PRECISE
    if ruled_out >= _SURE_DEGREE or (is_far and is_precise):
        return "sure"
    # Where misses near the noise early, or points run short, the next degrees could show nothing.
    is_clear = is_far and ideal.by_degree[_LIKELY_DEGREE - 1].best_rejected > FLAT_GAP * _noise(
        ideal
    )
    has_points = main.size >= _POINTS_A_MONOMIAL * ideal.monomials_of(ruled_out + 1)
    return "likely" if is_clear and has_points else "unsure"


def _fills_its_flat(ideal: Ideal) -> bool:
    return ideal.pieces[0].dimension >= ideal.system.variables - ideal.system.homogeneous


def _is_solid(ideal: Ideal, ruled_out: int) -> bool:
    """Whether it seems to fill its flat, and is too far from any quadric to be a noisy shape."""
    near = min(FLAT_GAP * ideal.flat_noise, LARGEST_NOISE) or LARGEST_NOISE
    is_thick = all(each.best_rejected > near for each in ideal.by_degree[:2])
    was_tried = ruled_out > 1 or ideal.system.variables - ideal.system.homogeneous == 1
    return _fills_its_flat(ideal) and is_thick and was_tried


def precision(ideal: Ideal) -> float:
    """How near the best polynomial past the flat comes to held-out points."""
    tried = ideal.by_degree[1:] or ideal.by_degree
    return min(each.fit.noise(1) for each in tried)


def _noise(ideal: Ideal) -> float:
    """How far a true equation would be from the sample."""
    main, noise = ideal.pieces[0], ideal.flat_noise
    if main.sure and not _fills_its_flat(ideal):
        noise = max(noise, main.noise / ideal.system.scale)
    else:
        # Neighbourhoods that read a solid may be full of noise, as much as an equation may have.
        noise = noise or LARGEST_NOISE / _PLAIN
    return min(noise, BELOW_THE_NOISE * precision(ideal))


def _ruled_out(ideal: Ideal) -> int:
    """The degree up to which every curved polynomial misses by plainly more than the noise."""
    least = max(_PLAIN * _noise(ideal), FLOAT_NOISE)

    def misses(each: Generators) -> bool:
        # A fit takes up a share of the residuals, by its number of unknowns.
        spare = max(1 - each.unknowns / each.fit.fitted.sum(), 0)
        return not each and spare > 0 and each.best_rejected > least * math.sqrt(spare)

    return 1 + len(list(takewhile(misses, ideal.by_degree[1:])))

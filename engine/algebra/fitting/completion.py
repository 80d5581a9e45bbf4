"""Going on past the degree at which the equations have the sample's dimension.

Their zero set may still have a component that the sample does not lie on: the quadrics through a
rational quintic also hold a line. A further generator is the evidence of that.
"""

from dataclasses import replace

import numpy as np

from ...work import progress, uncounted
from ..system import PolynomialSystem
from .growing import with_next_degree
from .ideal import Generators, Ideal
from .made_points import made_observations
from .robust import MADE_NOISE, SAME_NOISE
from .taubin import mean_distances

#: A degree of this many monomials takes about a fifth of a second.
CHEAP_MONOMIALS = 460
# A degree is settled if its best rejected polynomial misses by this many times the noise, so that
# no equation can be among the rejected. Rounding error varies more than noise does.
_CLEAR_OF_NOISE, _CLEAR_OF_ROUNDING = 2, 10 * MADE_NOISE


def completed(ideal: Ideal, exact: PolynomialSystem | None, limit: int, seed: int) -> Ideal:
    """`ideal` with the further generators that degrees of up to `limit` monomials show.

    `exact` is its system, if that is free of the sample's noise. The search then uses points
    made on it. It ends at the first degree that is not settled.
    """

    def goes_on(each: Ideal) -> bool:
        degree = len(each.by_degree) + 1
        is_cheap = each.monomials_of(degree) <= min(limit, CHEAP_MONOMIALS)
        return degree <= _highest_possible(each) and is_cheap

    # Degrees that were tried on the sample without being settled are tried again.
    given, ideal = ideal, ideal.up_to(_settled_degree(ideal))
    if not goes_on(ideal):
        return given
    with uncounted():
        searched = (exact and _on_made_points(ideal, exact, seed)) or ideal
        while goes_on(searched):
            progress(0)
            larger = with_next_degree(searched)
            if not (_is_settled(larger.last, larger) and _keeps_the_sample(larger, ideal)):
                break
            searched = larger
    for new in searched.by_degree[len(ideal.by_degree) :]:
        ideal = ideal.with_generators(new)
    return ideal if len(ideal.by_degree) > _settled_degree(given) else given


def is_whole(ideal: Ideal) -> bool:
    """Whether no generator can be missing, or a degree past the last one has plainly none."""
    wanted = _highest_possible(ideal)
    if not _is_complete_intersection(ideal):
        wanted = ideal.top_degree + 1
    # Made points fill the zero set, so only the sample can show that it has as many dimensions.
    on_sample = ideal.up_to(sum(not each.fit.observed.is_made for each in ideal.by_degree))
    has_its_dimension = ideal.is_dimension_sure or _settled_degree(on_sample) > on_sample.top_degree
    return has_its_dimension and _settled_degree(ideal) >= wanted


def _highest_possible(ideal: Ideal) -> int:
    """The degree by which some equation must tell the sample from another component as large.

    By linkage it is Σ(dᵢ − 1) over as many of the highest degrees as the codimension. Smaller
    components can occur only beside surplus equations, and for those one more degree is tried.
    """
    degrees = [each.monomials.degree for each in ideal.by_degree[1:] for _ in range(len(each))]
    codimension = ideal.system.variables - ideal.system.homogeneous - min(ideal.dimensions)
    bound = sum(degree - 1 for degree in degrees[::-1][:codimension])
    return bound if _is_complete_intersection(ideal) else max(bound, ideal.top_degree + 1)


def _is_complete_intersection(ideal: Ideal) -> bool:
    system = ideal.system
    return set(ideal.dimensions) == {system.variables - system.homogeneous - len(system)}


def _settled_degree(ideal: Ideal) -> int:
    """The last of the settled degrees that follow the last generator without a break."""
    degree = ideal.top_degree
    while degree < len(ideal.by_degree) and _is_settled(ideal.by_degree[degree], ideal):
        degree += 1
    return degree


def _is_settled(new: Generators, ideal: Ideal) -> bool:
    noise = 0 if new.fit.observed.is_made else ideal.system.noise
    clear = max(_CLEAR_OF_NOISE * noise, _CLEAR_OF_ROUNDING)
    return not new.points_needed and new.best_rejected > clear


def _on_made_points(ideal: Ideal, exact: PolynomialSystem, seed: int) -> Ideal | None:
    """The same ideal, found again on made points. None if they give another."""
    observed = made_observations(ideal, exact, seed)
    if observed is None:
        return None
    system = ideal.system
    empty = PolynomialSystem.empty(system.centre, system.axes, system.scale, system.homogeneous)
    piece = replace(ideal.pieces[0], rows=observed.trusted)
    made = Ideal(empty, observed, [piece], MADE_NOISE * system.scale)
    made = replace(made, by_degree=ideal.by_degree[:1])
    for known in ideal.by_degree[1:]:
        made = with_next_degree(made)
        if len(made.last) != len(known):
            return None
    return made


def _keeps_the_sample(larger: Ideal, ideal: Ideal) -> bool:
    """Whether the last generators are no approximations, and take nothing from the sampled part."""
    new, observed = larger.last, ideal.observed
    if not new:
        return True
    if new.doubt > 1:
        return False
    system = replace(larger.system, noise=ideal.system.noise)
    dimensions = [system.dimension_at(observed.points[each.rows]) for each in ideal.pieces]
    table = new.monomials.at(observed.points[observed.trusted])
    noise = max(ideal.system.noise, MADE_NOISE)
    distance = np.max(mean_distances(new.monomials, new.polynomials, table))
    return all(np.greater_equal(dimensions, ideal.dimensions)) and distance <= SAME_NOISE * noise

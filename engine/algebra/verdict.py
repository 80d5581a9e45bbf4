"""What a search for equations has shown, and the notes that say why."""

import numpy as np

from ..analysis import Context
from ..dimension.solids import reads_lower
from ..results import Result
from ..space.monomials import up_to
from . import advice
from .fitting.completion import is_whole
from .fitting.ideal import Ideal
from .fitting.robust import FLOAT_NOISE, LARGEST_NOISE, MADE_NOISE
from .fitting.taubin import taubin
from .standing import APPROXIMATE, CONFIRMED, NEAR_THE_SAMPLE, NONE, PARTIAL, Standing
from .support import FLAT_GAP, precision

# The tails of the noise are up to this share of the points, and lie along the shape.
_STRAY_SHARE = 0.05


def outcome(
    context: Context, ideal: Ideal, found: bool, automatic: bool
) -> tuple[bool, int | None]:
    """Whether the equations are complete, and the points needed if more are. Notes the reason."""
    last, uncut, degree = ideal.last, ideal.not_cut_out(), ideal.last.monomials.degree
    if ideal.system:
        complete = not any(piece.sure for piece in uncut)
    else:
        # Only the local dimension can vouch that a sample fills a linear space.
        complete = ideal.is_dimension_sure and not uncut
    needed = None if complete and automatic else last.points_needed
    if needed:
        context.note(
            f"Degree {degree} needs at least {needed:,} distinct points: {last.unknowns:,} to fix "
            f"a polynomial and the rest to confirm it. This sample has {len(last.fit.inliers):,}, "
            "on which false equations would vanish too. Add points, or give your own monomials."
        )
    elif not complete:
        no = "No further" if found else "No"
        context.note(
            f"{no} equation of degree up to {degree} stands out from the "
            "polynomials that only approximate the sample. The shape may not be algebraic, or may "
            "need a higher degree, more points or less noise. Set a tolerance to accept an "
            "approximation."
        )
    elif uncut:
        context.note(
            "The sample is too sparse to confirm its dimension, so it may satisfy further "
            "equations of higher degree."
        )
    elif not found:
        context.note("The sample fills its space, so no equation holds on it.")
    if found and (outliers := float(1 - ideal.observed.trusted.mean())) > 0:
        context.note(f"About {100 * outliers:.2g} % of the points were left out as outliers.")
    return complete, needed


def standing(
    context: Context,
    ideal: Ideal,
    complete: bool,
    excess_noise: float,
    every_monomial: bool,
    limit: int,
) -> tuple[Standing, str]:
    """The standing, and what would raise it. Notes the reason, unless `outcome` has."""
    further = advice.for_search(ideal, limit, precision(ideal))
    if not any(ideal.by_degree):
        return NONE, further
    if excess_noise > 1:
        context.note(
            "These equations fit to within the noise, but so would a close approximation of a "
            f"shape that has none. {advice.less_noise(excess_noise)}"
        )
        return APPROXIMATE, advice.less_noise(excess_noise)
    if ideal.system and _is_middle_of_a_solid(ideal, context.need("local")):
        context.note("The points fill a layer round the zero set, which may be a thin solid.")
        return APPROXIMATE, "Half the noise would tell."
    if not complete:
        return PARTIAL, further
    main = ideal.observed.space(ideal.observed.points[ideal.pieces[0].rows])
    if ideal.system and reads_lower(main, ideal.dimensions[0]):
        context.note("Distances grow as in fewer dimensions than these equations leave.")
        return PARTIAL, advice.for_dimension(ideal)
    is_off = ~ideal.observed.trusted
    if _leaves_out_a_part(ideal):
        context.note("The points that were left out seem to be a part of the shape.")
        return PARTIAL, advice.for_outliers(float(is_off.mean()))
    if not every_monomial:
        return NEAR_THE_SAMPLE, "Search all monomials to rule them out."
    if ideal.not_cut_out():
        return NEAR_THE_SAMPLE, advice.for_dimension(ideal)
    # Where the rest is exact, stray points may be all that the sample has of another component.
    if is_off.any() and max(each.noise for each in ideal.by_degree) < FLOAT_NOISE:
        context.note("If the outliers belong to the shape, these equations leave out that part.")
        return NEAR_THE_SAMPLE, advice.for_outliers(float(is_off.mean()))
    if is_whole(ideal):
        return CONFIRMED, advice.FOR_A_HIDDEN_MISS if ideal.system else further
    context.note(
        "The equations cut out the shape near the sample. Others of degree over "
        f"{ideal.top_degree} could not be ruled out, so their zero set may have further parts."
    )
    return NEAR_THE_SAMPLE, advice.for_further_parts(ideal, limit)


def _is_middle_of_a_solid(ideal: Ideal, local: Result) -> bool:
    """Whether the local dimension has counted as a side what the equations take for noise."""
    without_side = {each["other"] for each in local.doubts if not local.has_scan_lines}
    return ideal.dimensions[0] in without_side and ideal.dimensions[0] < ideal.pieces[0].dimension


def _leaves_out_a_part(ideal: Ideal) -> bool:
    """Whether many points lie off the equations, and on a quadric, as scattered ones would not."""
    observed = ideal.observed
    off = observed.points[~observed.trusted]
    if len(off) < max(_STRAY_SHARE * len(observed.points), 2 * ideal.monomials_of(2)):
        return False
    monomials = up_to(ideal.system.variables, 2)
    columns = np.flatnonzero(monomials.degrees >= 2 * observed.homogeneous)
    table = monomials.at(off)
    nearest = taubin(monomials, columns, table).distances[0]
    return bool(nearest < min(FLAT_GAP * max(ideal.system.noise, MADE_NOISE), LARGEST_NOISE))

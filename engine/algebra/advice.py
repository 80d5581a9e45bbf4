"""What would settle the equations that a sample leaves in doubt, each with its figure."""

from .fitting.completion import CHEAP_MONOMIALS
from .fitting.ideal import Ideal, points_for, points_to_tell

#: Past quartics, a lack of points or the limit on monomials is seldom why nothing was found.
LOW_DEGREE = 4
#: Why confirmed equations can still be short of sure.
FOR_A_HIDDEN_MISS = "Less noise, or more of the shape, would tell them from a close approximation."


def for_search(ideal: Ideal, limit: int, precision: float) -> str:
    """Why no further equation was found. `precision` is the nearest polynomial's distance."""
    last = ideal.last
    degree = last.monomials.degree
    if last.points_needed:
        return too_few_points(degree, last.points_needed)
    if degree < LOW_DEGREE and (monomials := ideal.monomials_of(degree + 1)) > limit:
        return past_the_limit(degree + 1, monomials, limit)
    if ideal.is_dimension_sure and not ideal.not_cut_out():
        return for_dimension(ideal)
    return (
        f"Polynomials that are no equations come within {100 * precision:.2g} % of the sample's "
        "radius, so an equation would show only with noise well under that."
    )


def for_dimension(ideal: Ideal) -> str:
    """Where further equations may exist, since neighbourhoods cannot tell the dimension."""
    dimension, size = ideal.dimensions[0], ideal.pieces[0].size
    wanted = 3 * max(points_to_tell(dimension), size)
    points = f"About {wanted:,}" if wanted < 10**6 else "Only millions of"
    return f"{points} points would confirm that the sample has dimension {dimension}."


def for_further_parts(ideal: Ideal, limit: int) -> str:
    """Where the degree after the last equation was not settled."""
    degree = ideal.top_degree + 1
    monomials = ideal.monomials_of(degree)
    if monomials > min(limit, CHEAP_MONOMIALS):
        return f"Set the degree to {degree} to search its {monomials:,} monomials."
    if len(ideal.observed.points) < points_for(monomials):
        return too_few_points(degree, points_for(monomials))
    return f"With about a third of the noise, degree {degree} could be ruled out."


def for_outliers(share: float) -> str:
    return (
        f"{100 * share:.2g} % of the points lie off them. Remove those if they are outliers, or "
        "add points near them if they are a part of the shape."
    )


def less_noise(factor: float) -> str:
    return f"About {max(float(f'{factor:.1g}'), 2):,.0f} times less noise would tell."


def too_few_points(degree: int, needed: int) -> str:
    return f"Degree {degree} could be searched with {needed:,} points."


def past_the_limit(degree: int, monomials: int, limit: int) -> str:
    return (
        f"Degree {degree} has {monomials:,} monomials, and the limit is {limit:,}: keep fewer "
        "columns, or give your own monomials."
    )

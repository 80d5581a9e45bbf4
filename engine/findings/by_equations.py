"""How sure the equations are, and what they settle about other findings."""

from collections.abc import Mapping
from dataclasses import replace

from ..algebra.standing import (
    APPROXIMATE,
    CONFIRMED,
    NEAR_THE_SAMPLE,
    NONE,
    PARTIAL,
    are_confirmed,
    counted,
    standing_of,
)
from ..dimension.answers import is_fractal
from ..geometry.wording import OF_COMPONENTS, TYPED
from ..results import Result
from ..words import in_words
from .finding import Finding, Sureness

_RISING: tuple[Sureness, ...] = "unsure", "likely", "sure"
_REMARKS = {
    NEAR_THE_SAMPLE: "More equations may exist.",
    PARTIAL: "They do not cut out the shape.",
    APPROXIMATE: "The noise could hide that the equations are only an approximation.",
}


def least(*surenesses: Sureness) -> Sureness:
    return min(surenesses, key=_RISING.index)


def caveat_of(equations: Result) -> str:
    return _REMARKS.get(standing_of(equations), "")


def with_hidden_miss(found: Finding, equations: Result) -> Finding:
    """A finding that says how far the shape could depart from equations that fit its noise."""
    miss = getattr(equations, "hidden_miss", 0)
    if not miss or equations.sureness != "likely" or standing_of(equations) != CONFIRMED:
        return found
    return replace(
        found, remark=f"The noise could hide a departure of {100 * miss:.1g} % of the radius."
    )


def sureness_of(equations: Result, of_local_dimension: Sureness) -> Sureness:
    """That they cut out the shape."""
    standing = standing_of(equations)
    if not equations.complete or standing == PARTIAL:
        return "unsure"
    if "sureness" in equations.fields:
        return equations.sureness
    # A result saved before version 0.4.0 has only its standing.
    if standing == APPROXIMATE:
        return "unsure"
    sureness: Sureness = "sure" if standing in (CONFIRMED, NONE) else "likely"
    return sureness if _are_curved(equations) else least(sureness, "likely", of_local_dimension)


def without_approximations(found: Finding) -> Finding:
    """The finding without its curved equations, which are more likely false than true."""
    degrees = found.value
    linear = [degree for degree in degrees if degree == 1]
    close = counted(degrees[len(linear) :])
    remark = f"What fits to within the noise ({close}) may be only an approximation."
    answer = f"{counted(linear)}, and no other" if linear else "no equation"
    return replace(found, value=linear, answer=f"{answer} that stands out", remark=remark)


def as_far_as_searched(found: Finding, equations: Result) -> Finding:
    """The finding for equations that do not cut out the shape, as sure as the search went far."""
    degree = getattr(equations, "ruled_out", 0)
    found = replace(found, sureness=getattr(equations, "sureness", "unsure"))
    if degree < 2 or standing_of(equations) == APPROXIMATE or _are_curved(equations):
        return replace(found, remark=caveat_of(equations))
    remark = f"No {'other ' if found.value else ''}polynomial of degree up to {degree} holds."
    return replace(found, remark=remark)


def with_advice(found: Finding, equations: Result) -> Finding:
    """A finding that is not sure says what would help."""
    advice = "" if found.sureness == "sure" else getattr(equations, "advice", "")
    return replace(found, remark=f"{found.remark} {advice}".strip())


def sureness_of_own(result: Result) -> Sureness | None:
    """Of the equations behind a geometry or its loci; None if they are the default ones."""
    used = getattr(result, "equations_used", None)
    if used not in (TYPED, OF_COMPONENTS) and not result.requested.get("equation_settings"):
        return None
    if result.equations_standing == CONFIRMED:
        return "sure"
    return "likely" if result.equations_confirmed else "unsure"


def settled_dimension(estimated: Finding, results: Mapping[str, Result]) -> Finding | None:
    """The dimension of confirmed equations, where they say more than the neighbourhoods do.

    They are confirmed only if no neighbourhoods that can be relied on have a lower one.
    """
    equations = results.get("equations")
    if not (equations and are_confirmed(equations) and _are_curved(equations)):
        return None
    if len(getattr(equations, "dimensions", ())) != 1 or is_fractal(results["dimension"]):
        return None
    value, is_whole = equations.dimension, standing_of(equations) == CONFIRMED
    agrees = estimated.value == value
    is_plain = estimated.sureness == "sure" and estimated.evidence == "dimension"
    if is_plain and (agrees or not is_whole):
        return None
    # Further equations could lower it, and nothing could raise it.
    if not is_whole and estimated.interval and value > estimated.interval[1]:
        return None
    lowest = value if is_whole else min(value, (estimated.interval or (0,))[0])
    estimate = f"Neighbourhoods alone give {estimated.answer}." if estimated.value else ""
    return replace(
        estimated,
        evidence="equations",
        value=value,
        interval=(float(lowest), float(value)),
        sureness="sure" if is_whole else "likely",
        answer=in_words(value),
        remark=f"From the equations. {'' if agrees else estimate}".strip(),
        phrase=f"{value}-dimensional",
    )


def _are_curved(equations: Result) -> bool:
    return any(row["degree"] > 1 for row in equations.equations)

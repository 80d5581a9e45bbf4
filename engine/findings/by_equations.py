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
    standing_of,
)
from ..dimension.answers import is_fractal
from ..geometry.wording import OF_COMPONENTS, TYPED
from ..results import Result
from .finding import Finding, Sureness, in_words

_RISING: tuple[Sureness, ...] = "unsure", "likely", "sure"
_REMARKS = {
    NEAR_THE_SAMPLE: "More equations may exist.",
    PARTIAL: "They do not cut out the shape.",
    APPROXIMATE: "The noise could hide that the equations are only an approximation.",
}
# A search that follows approximations to this share of the radius, through quartics at least, has
# seen them miss on a sample with next to no noise. Varieties are seldom approximated so well.
_PRECISE, _LEAST_SEARCHED = 1e-5, 4


def least(*surenesses: Sureness) -> Sureness:
    return min(surenesses, key=_RISING.index)


def caveat_of(equations: Result) -> str:
    return _REMARKS.get(standing_of(equations), "")


def sureness_of(equations: Result, of_local_dimension: Sureness) -> Sureness:
    """That they cut out the shape. Only neighbourhoods can vouch that a sample fills a flat."""
    standing = standing_of(equations)
    if not equations.complete or standing in (APPROXIMATE, PARTIAL):
        return "unsure"
    sureness: Sureness = "sure" if standing in (CONFIRMED, NONE) else "likely"
    if _are_curved(equations):
        return sureness
    if not getattr(equations, "solid", True):
        return "unsure"
    return sureness if getattr(equations, "dense", False) else least(sureness, of_local_dimension)


def with_no_curved_equation(found: Finding, equations: Result) -> Finding:
    """The finding for a shape that no equation cuts out, as sure as the search went far."""
    degree = getattr(equations, "ruled_out", 0)
    if degree < 2 or standing_of(equations) == APPROXIMATE or _are_curved(equations):
        return found
    is_thorough = equations.least_miss < _PRECISE and degree >= _LEAST_SEARCHED
    remark = f"No {'other ' if found.value else ''}polynomial of degree up to {degree} holds."
    return replace(found, sureness="sure" if is_thorough else "unsure", remark=remark)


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

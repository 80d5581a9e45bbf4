"""The findings on smoothness, degree, reach and volume.

Each is no surer than its own evidence, nor than the dimension and the equations that it rests on.
"""

from dataclasses import replace

import numpy as np

from ..algebra.standing import CONFIRMED
from ..geometry.wording import FAIR, STRONG, TOLERANCE, WEAK
from ..results import Result
from ..words import in_words
from .by_equations import least, sureness_of_own
from .dimension import find_dimension
from .finding import Finding, Sureness
from .sureness import (
    Results,
    as_phrase,
    equations_sureness,
    is_number,
    local_sureness,
    narrowness,
    of_equations,
    with_interval,
)

_VOLUME_NAMES = {1: "Length", 2: "Area"}
#: The characters that the coordinates of singular points may take in a finding.
_LONGEST_PLACES = 120
_BY_SUPPORT: dict[str, Sureness] = {STRONG: "sure", FAIR: "likely", WEAK: "unsure"}

_APPROXIMATE = "The equations only fit to within the noise."

# The margins, as shares of the value, up to which it is sure and likely. A sure one has its whole
# interval within the tolerance. Up to the second, nine in ten were right on random shapes.
_REACH_MARGINS = TOLERANCE, 0.07
_VOLUME_MARGINS = TOLERANCE, 0.1
# To shrink a margin by some factor takes this power of it in points, and half that power in noise.
# A curvature gains less than a mean does, as its patches must shrink too.
_REACH_POWER, _VOLUME_POWER = 3, 2
# Past this factor in points, a figure would be a guess.
_MOST_FORESEEN = 300


def find_smoothness(blank: Finding, results: Results) -> Finding:
    singular = results["singular"]
    words, doubt = as_phrase(singular.summary), getattr(singular, "doubt", None)
    if singular.singular_points is None:
        return replace(blank, answer=words, remark=doubt or "")
    is_smooth = not singular.singular_points
    # A result saved by version 0.2.0 has no support.
    sureness = _BY_SUPPORT[getattr(singular, "support", FAIR)]
    points = [each["place"] for each in getattr(singular, "loci", []) if not each["dimension"]]
    places = f"At {', '.join(points)}." if 0 < sum(map(len, points)) <= _LONGEST_PLACES else ""
    if not (is_smooth or getattr(singular, "equations_used", None)):
        places = f"{places} Without equations, their number may be off.".lstrip()
    found = replace(blank, value=is_smooth, sureness=sureness, answer=words)
    found = _no_surer_than(_with_remarks(found, places, doubt), *_basis(singular, results))
    return replace(found, phrase=f"perhaps {words}" if found.sureness == "unsure" else words)


def find_degree(blank: Finding, results: Results) -> Finding:
    geometry = results["geometry"]
    if not is_number(geometry.degree):
        return _with_remarks(blank, geometry.degree_reason)
    degree = int(geometry.degree)
    found = replace(blank, value=degree, sureness="sure", answer=str(degree))
    if geometry.degree_status == "estimated":
        # It counts any component that the sample does not lie on, too.
        is_whole = geometry.equations_standing == CONFIRMED
        found = replace(found, sureness="likely" if is_whole else "unsure")
    elif geometry.degree_status != "certain":
        found = replace(blank, interval=(degree, np.inf), answer=f"at least {degree}")
    found = _no_surer_than(found, *_basis(geometry, results))
    found = of_equations(replace(found, phrase=f"degree {found.answer}"), results)
    if degree == 1 and found.sureness == "unsure":
        # Every shape lies in a flat, so this would only repeat that no equation was found.
        return _with_remarks(blank, "It is not clear that the sample fills its flat.", found.remark)
    return found


def find_reach(blank: Finding, results: Results) -> Finding:
    geometry = results["geometry"]
    if not is_number(geometry.reach):
        return _with_remarks(blank, getattr(geometry, "left_out", None))
    reach = float(geometry.reach)
    found = replace(blank, value=reach, sureness="likely", answer=in_words(reach))
    if interval := getattr(geometry, "reach_interval", None):
        # It misses the truth too often on unseen shapes to be quoted, so it only sets the sureness.
        narrowed = _within(found, interval, _REACH_MARGINS, _REACH_POWER)
        found = replace(narrowed, interval=None, answer=found.answer)
        found = _no_surer_than(found, *_basis(geometry, results))
        if getattr(geometry, "equations_used", None) and not geometry.equations_confirmed:
            found = _no_surer_than(found, "likely", _APPROXIMATE)
        elif getattr(geometry, "equations_used", None) and geometry.equations_standing != CONFIRMED:
            found = _no_surer_than(found, "likely", "It is no surer than the equations.")
    if "singular" in results:
        found = _beside_smoothness(found, find_smoothness(blank, results))
    found = _with_remarks(found, _in_unit(geometry))
    # In a headline, a length would seem to be in the data's units.
    if geometry.unit or found.sureness == "unsure":
        return found
    return replace(found, phrase=f"reach {in_words(reach)}")


def find_volume(blank: Finding, results: Results) -> Finding:
    geometry = results["geometry"]
    blank = replace(blank, title=_VOLUME_NAMES.get(geometry.dimension, blank.title))
    if not (is_number(geometry.volume) and geometry.volume_interval):
        return _with_remarks(blank, getattr(geometry, "left_out", None))
    found = replace(blank, value=float(geometry.volume))
    found = _within(found, geometry.volume_interval, _VOLUME_MARGINS, _VOLUME_POWER)
    return _with_remarks(_no_surer_than(found, *_basis(geometry, results)), _in_unit(geometry))


def _within(
    found: Finding, interval: list[float], margins: tuple[float, float], power: float
) -> Finding:
    """As sure as the interval is narrow, with what it would take to be sure."""
    low, high = map(float, interval)
    margin = 0 if low == high else (high - low) / found.value / 2 if high < np.inf else np.inf
    answer = (
        with_interval(found.value, low, high) if margin > TOLERANCE / 2 else in_words(found.value)
    )
    found = replace(
        found, interval=(low, high), sureness=narrowness(margin, margins), answer=answer
    )
    if found.sureness == "sure":
        return found
    if (points := (margin / TOLERANCE) ** power) > _MOST_FORESEEN:
        return _with_remarks(found, "It would take far more points or far less noise to be sure.")
    times = max(float(f"{points:.1g}"), 2)
    return _with_remarks(
        found,
        f"About {times:.0f} times the points, or {100 / times**0.5:.0f} % of any noise, would "
        "make it sure.",
    )


def _basis(result: Result, results: Results) -> tuple[Sureness, str]:
    """How sure the tangent spaces behind a result are, and why if they are not."""
    if getattr(result, "equations_used", None) and result.equations_confirmed:
        sureness = sureness_of_own(result)
        if sureness is None and "equations" in results:
            sureness = equations_sureness(results)
        elif sureness is None:
            sureness = "sure" if result.equations_standing == CONFIRMED else "likely"
        if sureness == "sure":
            return sureness, ""
    remark = "It is no surer than the dimension."
    if "dimension" not in results:
        return local_sureness(results.get("local")), remark
    dimension = find_dimension(Finding("", "dimension"), results)
    if result.kind == "geometry" and dimension.value != result.dimension:
        return "unsure", f"It takes the dimension to be {in_words(result.dimension)}."
    return dimension.sureness, remark


def _beside_smoothness(reach: Finding, smoothness: Finding) -> Finding:
    """A reach is 0 just if the shape is singular, so it is no surer than that is."""
    if smoothness.value is None:
        return _no_surer_than(reach, "likely", "A singular point cannot be ruled out.")
    if smoothness.value != (reach.value > 0):
        # Only results that were found with different equations can disagree.
        remark = "Geometry and Singular points disagree. Run both with the same equations."
        return Finding(reach.title, reach.evidence, remark=remark)
    if reach.value == 0:
        reach = replace(reach, sureness="sure")
    return _no_surer_than(reach, smoothness.sureness, "It is no surer than the smoothness.")


def _no_surer_than(found: Finding, limit: Sureness, reason: str) -> Finding:
    if least(found.sureness, limit) == found.sureness:
        return found
    return _with_remarks(replace(found, sureness=limit), reason)


def _with_remarks(found: Finding, *remarks: str | None) -> Finding:
    return replace(found, remark=" ".join(filter(None, (found.remark, *remarks))))


def _in_unit(result: Result) -> str:
    return f"Lengths are in {result.unit}." if result.unit else ""

"""The finding `dimension`. It is sure if it passes every check, and likely if it fails one."""

from dataclasses import replace

import numpy as np

from ..algebra.standing import CONFIRMED, are_confirmed, standing_of
from ..dimension.answers import Doubt
from ..results import Result
from ..words import in_series, in_words
from .by_equations import least, settled_dimension
from .finding import Finding, Sureness
from .sureness import Results, is_number, narrowness, thinned, with_interval

#: Estimates of dimension this far apart cannot be the same whole number with a small error.
_DISAGREEMENT = 0.75
#: From this dimension on, an unsure whole number is too coarse to compare samples by.
_HIGH = 5
#: The widest interval that is sure, and likely, from a method that makes no checks.
_INTERVAL_WIDTH = 0.3, 2
_UNCHECKED = Doubt("This method does not check for noise or bends, as the automatic one does.", 0)


def find_dimension(blank: Finding, results: Results) -> Finding:
    estimated = _estimated(blank, results)
    return settled_dimension(estimated, results) or estimated


def _estimated(blank: Finding, results: Results) -> Finding:
    overall = results["dimension"]
    if not is_number(overall.dimension):
        return replace(blank, remark=overall.summary)
    value = float(overall.dimension)
    low, high = map(float, overall.interval or (-np.inf, np.inf))
    mixture = getattr(overall, "mixture", None)
    doubts = [Doubt(**row) for row in getattr(overall, "doubts", [])]
    if not mixture:
        doubts += _disagreements(overall, results)
    sureness = _sureness(doubts)
    if "doubts" not in overall.fields and not doubts:
        sureness = "likely" if mixture else narrowness(high - low, _INTERVAL_WIDTH)
        if overall.method != "auto":
            sureness, doubts = least(sureness, "likely"), [_UNCHECKED]
    found = replace(
        blank,
        value=int(value) if value.is_integer() else value,
        interval=(low, high),
        sureness=sureness,
        remark=" ".join(doubt.text for doubt in doubts),
    )
    if (
        sureness == "unsure"
        and value.is_integer()
        and value >= _HIGH
        and "reading" in overall.fields
    ):
        reading = f"Distances read {overall.reading:.1f} at the scale {in_words(overall.scale)}."
        found = replace(found, remark=f"{found.remark} {reading}")
    if mixture:
        shares = (f"{in_words(p['dimension'])} ({100 * p['share']:.0f} %)" for p in mixture)
        rising = in_series(map(in_words, sorted(part["dimension"] for part in mixture)))
        found = replace(found, evidence="local", answer=", ".join(shares))
        phrase = f"mixed dimensions {rising}"
    else:
        found = replace(found, answer=with_interval(value, low, high))
        phrase = f"{in_words(value)}-dimensional"
    return replace(found, phrase=f"perhaps {phrase}" if sureness == "unsure" else phrase)


def _disagreements(overall: Result, results: Results) -> list[Doubt]:
    """With the other analyses. A fractal's points, and unsure ones, give only a number nearby."""
    others, equations = {}, results.get("equations")
    bound = getattr(equations, "dimension", None)
    if equations and bound is not None and (bound < overall.dimension or _show_a_part(equations)):
        others["The equations give"] = bound
    pointwise = thinned(getattr(results.get("local"), "dimension", []))
    is_fraction = overall.method == "auto" and overall.dimension % 1 > 0
    if np.isfinite(pointwise).any() and not is_fraction:
        others["Most points have"] = np.nanmedian(pointwise)
    return [
        Doubt(f"{who} {in_words(float(other))}, which disagrees.", other, grave=True)
        for who, other in others.items()
        if abs(other - overall.dimension) >= _DISAGREEMENT
    ]


def _show_a_part(equations: Result) -> bool:
    """Equations that may not be all there are only bound the dimension from above.

    Yet if they cut some of the sample down further than the rest, that rest is a part of its own.
    """
    is_mixture = are_confirmed(equations) and len(getattr(equations, "dimensions", ())) > 1
    return is_mixture or standing_of(equations) == CONFIRMED


def _sureness(doubts: list[Doubt]) -> Sureness:
    if not doubts:
        return "sure"
    return "likely" if len(doubts) == 1 and not doubts[0].grave else "unsure"

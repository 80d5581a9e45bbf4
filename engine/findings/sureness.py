"""What several findings share: how sure their evidence is, and how it is worded."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..dimension.answers import LOW_CONFIDENCE
from ..results import Result
from ..words import in_words
from .by_equations import caveat_of, least, sureness_of, sureness_of_own, with_advice
from .finding import Finding, Sureness

Results = Mapping[str, Result]

#: Averages over the points take about this many, so that the window never waits for them.
_POINTS_READ = 20_000
#: What the local dimension's confidence must reach to be sure, and to be likely.
_MEAN_CONFIDENCE = 0.8, LOW_CONFIDENCE


def of_equations(found: Finding, results: Results) -> Finding:
    """A finding that rests on the equations, and so is no surer than they are."""
    if own := sureness_of_own(results[found.evidence]):
        return replace(found, sureness=least(found.sureness, own))
    if not (equations := results.get("equations")):
        return found
    limit = equations_sureness(results)
    sureness = least(found.sureness, limit)
    remark, phrase = f"{found.remark} {caveat_of(equations)}".strip(), found.phrase
    if equations.equations and getattr(equations, "in_prepared", False):
        # A step can make equations of its own, such as cos² + sin² = 1, so they are no headline.
        remark, phrase = f"In the prepared coordinates, not in those given. {remark}".strip(), ""
    elif found.evidence != "equations" and found.value is not None and sureness == "unsure":
        phrase = f"perhaps {phrase}"
    found = replace(found, sureness=sureness, remark=remark, phrase=phrase)
    return found if limit == "sure" else with_advice(found, equations)


def equations_sureness(results: Results) -> Sureness:
    return sureness_of(results["equations"], local_sureness(results.get("local")))


def is_number(value: Any) -> bool:
    return value is not None and not np.isnan(value)


def thinned(values: Any) -> np.ndarray:
    return np.asarray(values)[:: 1 + len(values) // _POINTS_READ]


def local_sureness(local: Result | None) -> Sureness:
    if local is None or "confidence" not in local.fields:
        return "likely"
    confidence = np.nanmean(thinned(local.confidence))
    sure, likely = _MEAN_CONFIDENCE
    return "sure" if confidence >= sure else "likely" if confidence >= likely else "unsure"


def narrowness(width: float, limits: tuple[float, float]) -> Sureness:
    sure, likely = limits
    return "sure" if width <= sure else "likely" if width <= likely else "unsure"


def with_interval(value: float, low: float, high: float) -> str:
    if 0 < high - low < np.inf:
        return f"{in_words(value)} ({in_words(low)} to {in_words(high)})"
    return in_words(value)


def as_phrase(summary: str) -> str:
    return summary[:1].lower() + summary[1:].rstrip(".")

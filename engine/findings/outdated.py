"""Whether a stored result still answers for a sample as it is prepared now."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..analysis import validated
from ..errors import InputError
from ..prepare.preparation import Preparation
from ..results import Result
from .finding import Finding
from .other_reading import steps_in_doubt
from .questions import EVIDENCE_KINDS, QUESTIONS
from .study import Study
from .sureness import Results

AS_GIVEN = "Computed on the data as given."


def parameters_of(result: Result) -> dict[str, Any]:
    """Those that ask for this result again."""
    return result.requested | {"method": result.method}


def is_automatic(kind: str, parameters: Mapping[str, Any]) -> bool:
    """Whether the analysis takes the prepared sample. It imports the analysis."""
    try:
        _, analysis, checked = validated(kind, parameters)
    except InputError:
        return False
    return analysis.prepares(checked)


def follows_steps(result: Result) -> bool:
    return bool(result.steps) or is_automatic(result.kind, parameters_of(result))


def is_outdated(result: Result, preparation: Preparation) -> bool:
    """It was found under other steps, or with other doubts about them."""
    if result.steps != preparation.sample.origin.steps:
        return follows_steps(result)
    held, doubts = steps_in_doubt(result), {doubt.name for doubt in preparation.doubts}
    if held:
        return held != doubts
    return bool(doubts) and result.kind in EVIDENCE_KINDS and follows_steps(result)


def other_steps(result: Result) -> str:
    """What an outdated result was found under, as a sentence."""
    names = ", ".join(step["name"] for step in result.steps)
    return f"Found under earlier steps ({names})." if names else "Found with no step applied."


def current_and_outdated(
    study: Study, preparation: Preparation, results: Results
) -> tuple[dict[str, Finding], dict[str, Finding]]:
    """The findings of these results. The two groups are never checked against each other."""
    outdated = {k: result for k, result in results.items() if is_outdated(result, preparation)}
    current = study.findings_from({k: r for k, r in results.items() if k not in outdated})
    for key, finding in current.items():
        if preparation.steps and not results[QUESTIONS[key].evidence].steps:
            current[key] = replace(finding, remark=f"{AS_GIVEN} {finding.remark}".strip())
    return current, study.findings_from(outdated)

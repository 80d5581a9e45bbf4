"""Both answers, where the data cannot decide whether a step of preparation is right."""

import math
from dataclasses import replace
from typing import Any

from ..prepare.preparation import Step
from ..results import Result, Table
from .finding import Finding
from .questions import QUESTIONS

#: The field in which a result keeps the findings of the other reading, so they are saved with it.
OTHER_READING = "other_reading"
#: Two measurements that differ by less than this share are the same answer.
_SAME_SHARE = 0.05


def with_other_reading(result: Result, other: Result | None, doubt: Step) -> Result:
    """`other` is the same analysis under the other reading, unless that refuses the sample."""
    condition = f"{'without' if doubt.taken else 'with'} the step “{doubt.title}”"
    rows = []
    for key, question in QUESTIONS.items():
        if other and question.evidence == other.kind:
            found = question.answer(question.unanswered, {other.kind: other})
            words = {"answer": found.answer, "phrase": found.phrase, "condition": condition}
            about = {"step": doubt.name, "caveat": doubt.caveat}
            rows.append({"key": key, "value": found.value, **words, **about})
    field = Table(rows, "Under the other reading", listed=False)
    return replace(result, fields=result.fields | {OTHER_READING: field})


def without_other_reading(result: Result) -> Result:
    """For a stored result whose doubt the user has settled since."""
    if OTHER_READING not in result.fields:
        return result
    return replace(result, fields={n: f for n, f in result.fields.items() if n != OTHER_READING})


def beside_other_reading(key: str, found: Finding, evidence: Result) -> Finding:
    """If the two readings disagree, the finding gives both and is not sure of either."""
    other = next((row for row in getattr(evidence, OTHER_READING, []) if row["key"] == key), None)
    if other and (caveat := other.get("caveat")):
        found = replace(found, sureness="unsure", remark=f"{caveat} {found.remark}".strip())
    if other is None or other["value"] is None or _is_same(found.value, other["value"]):
        return found
    phrases = [phrase.removeprefix("perhaps ") for phrase in (found.phrase, other["phrase"])]
    return replace(
        found,
        sureness="unsure",
        answer=f"{found.answer}; or {other['answer']} {other['condition']}",
        phrase=" or ".join(phrases) if all(phrases) else "",
    )


def _is_same(first: Any, second: Any) -> bool:
    if isinstance(first, float) or isinstance(second, float):
        return first is not None and math.isclose(first, second, rel_tol=_SAME_SHARE)
    return first == second

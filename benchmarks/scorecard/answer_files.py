"""Single answers in a file, one JSON object a line, and the differences between two such files."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from math import isclose
from pathlib import Path
from typing import Any

from .figures import listable
from .questions import Answer
from .running import Outcome

#: A real value that moves by less than this share has not changed.
UNCHANGED = 1e-3


def write(path: Path, outcomes: list[Outcome]) -> None:
    lines = (json.dumps(asdict(outcome), ensure_ascii=False) for outcome in listable(outcomes))
    path.write_text("".join(line + "\n" for line in lines), "utf-8")


def read(path: Path) -> list[Outcome]:
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return [Outcome(**row | {"answer": Answer(**row["answer"])}) for row in rows]


def _same(old: Any, new: Any) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return isclose(old, new, rel_tol=UNCHANGED)
    return old == new


def _changed(old: Outcome, new: Outcome) -> bool:
    fields = "value", "credit", "sureness", "covers"
    same = all(_same(getattr(old.answer, name), getattr(new.answer, name)) for name in fields)
    return not same or old.failure != new.failure


def _text(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _words(outcome: Outcome) -> str:
    answer = outcome.answer
    if outcome.failure or outcome.truth is None:
        return f"{outcome.failure} {outcome.message}".strip() or _text(answer.value)
    verdict = "right" if answer.credit else "false" if answer.answered else "unanswered"
    remarks = verdict, answer.sureness, "interval misses" if answer.covers is False else None
    return f"{_text(answer.value)} ({', '.join(filter(None, remarks))})"


def differences(before: list[Outcome], after: list[Outcome]) -> Iterator[str]:
    """A line for each answer that both runs have and that changed, then a summary."""
    earlier = {(outcome.case, outcome.question): outcome for outcome in before}
    pairs = [(earlier[key], new) for new in after if (key := (new.case, new.question)) in earlier]
    changed = [(old, new) for old, new in pairs if _changed(old, new)]
    for old, new in changed:
        about = f"{new.case} ({new.description})" if new.description else new.case
        truth = "" if new.truth is None else f"; truth {_text(new.truth)}"
        yield f"- {about}, {new.question}: {_words(old)} → {_words(new)}{truth}"
    gain = sum(new.answer.credit - old.answer.credit for old, new in changed)
    old_time, new_time = (sum(pair[side].seconds for pair in pairs) for side in (0, 1))
    yield (
        f"{len(changed)} of {len(pairs)} shared answers changed; right answers {gain:+.2f}; "
        f"processor time {old_time:.0f} s → {new_time:.0f} s."
    )

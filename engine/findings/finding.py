"""A finding: the answer to one question about a sample."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ..results import plain

Sureness = Literal["sure", "likely", "unsure"]
#: The findings that open the headline, as one clause.
_SHAPE_KEYS = "dimension", "pieces", "smoothness"


@dataclass(frozen=True)
class Finding:
    """`value` is None where the sample gives no answer.

    The rest is for people. `answer` is the value in words, `remark` is what qualifies it, and
    `phrase` is its part of the headline. `evidence` is the kind of result that shows why.
    `known` is the true answer, where the sample is an example.
    """

    title: str
    evidence: str
    value: Any = None
    interval: tuple[float, float] | None = None
    sureness: Sureness = "unsure"
    answer: str = "not found"
    remark: str = ""
    phrase: str = ""
    known: str = ""

    @property
    def text(self) -> str:
        return f"{self.title}: {self.answer}. {self.remark}".strip()

    def plain(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        names = "value", "interval", "sureness", "text"
        return plain({name: getattr(self, name) for name in names})

    def __repr__(self) -> str:
        return f"<{self.sureness}: {self.text}>"


def headline(findings: Mapping[str, Finding]) -> str:
    """Such as "3-dimensional, one piece, smooth; one void (Betti numbers 1, 0, 1); 1 quadric"."""
    phrases = {key: finding.phrase for key, finding in findings.items() if finding.phrase}
    shape = ", ".join(phrases.pop(key) for key in _SHAPE_KEYS if key in phrases)
    sentence = "; ".join(filter(None, [shape, *phrases.values()]))
    return sentence[:1].upper() + sentence[1:]

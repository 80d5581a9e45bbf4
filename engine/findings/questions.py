"""The questions that are asked of every sample, and how each is answered from the results."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..algebra.standing import stand_out
from .agreement import BESIDE_THE_BARCODE
from .by_equations import as_far_as_searched, with_advice, with_hidden_miss, without_approximations
from .dimension import find_dimension
from .finding import Finding
from .holes import holes
from .measures import find_degree, find_reach, find_smoothness, find_volume
from .pieces import find_pieces
from .sureness import Results, as_phrase, of_equations


@dataclass(frozen=True)
class Question:
    """`answer` fills in a blank finding from the results.

    It needs a result of the kind `evidence`, and is checked against those of the kinds `checks`.
    """

    title: str
    answer: Callable[[Finding, Results], Finding]
    evidence: str
    checks: tuple[str, ...] = ()

    @property
    def unanswered(self) -> Finding:
        return Finding(self.title, self.evidence)


def _equations(blank: Finding, results: Results) -> Finding:
    equations = results["equations"]
    degrees = sorted(int(row["degree"]) for row in equations.equations)
    found = replace(blank, value=degrees, answer=as_phrase(equations.summary))
    if not stand_out(equations):
        return with_advice(without_approximations(found), equations)
    if equations.complete:
        found = with_hidden_miss(found, equations)
        return of_equations(replace(found, sureness="sure", phrase=found.answer), results)
    found = as_far_as_searched(found, equations)
    if equations.points_needed and not degrees and found.sureness == "unsure":
        found = replace(found, value=None)
    return with_advice(found, equations)


def _smoothness(blank: Finding, results: Results) -> Finding:
    """A closed manifold has a hole in its own dimension, over Z/2, for each of its pieces."""
    found = find_smoothness(blank, results)
    if found.answer != "smooth" or not {"barcode", *BESIDE_THE_BARCODE} <= set(results):
        return found
    betti, dimension = holes(blank, results), find_dimension(blank, results)
    are_sure = betti.sureness == dimension.sureness == "sure"
    if not are_sure or results["barcode"].parameters["field"] != 2:
        return found
    top = dimension.value
    if top not in range(1, len(betti.value)) or betti.value[top] >= betti.value[0]:
        return found
    return replace(
        found,
        answer=f"{found.answer}, with a boundary",
        phrase=f"{found.phrase}, with a boundary",
        remark=f"Only the Betti numbers show the boundary. {found.remark}".strip(),
    )


#: What tangent spaces rest on.
_UNDER_TANGENTS = "local", "dimension", "equations"

QUESTIONS = {
    "dimension": Question("Dimension", find_dimension, "dimension", ("local", "equations")),
    "pieces": Question("Pieces", find_pieces, "local", ("dimension", "barcode")),
    "smoothness": Question("Smoothness", _smoothness, "singular", (*_UNDER_TANGENTS, "barcode")),
    "betti": Question("Holes", holes, "barcode", BESIDE_THE_BARCODE),
    "equations": Question("Equations", _equations, "equations", ("local",)),
    "degree": Question("Degree", find_degree, "geometry", _UNDER_TANGENTS),
    "reach": Question("Reach", find_reach, "geometry", (*_UNDER_TANGENTS, "singular")),
    "volume": Question("Volume", find_volume, "geometry", _UNDER_TANGENTS),
}
#: The kinds of result that some finding is read from.
EVIDENCE_KINDS = tuple(dict.fromkeys(question.evidence for question in QUESTIONS.values()))

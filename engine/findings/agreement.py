"""Betti numbers that agree with the pieces and the dimension, which rest on more evidence."""

from math import ceil
from typing import NamedTuple

from ..words import in_words
from .dimension import find_dimension
from .finding import Finding, Sureness
from .pieces import find_pieces
from .sureness import Results

#: The kinds of result that the Betti numbers are checked against.
BESIDE_THE_BARCODE = "local", "dimension"


class Agreed(NamedTuple):
    """`at_most` caps their sureness, and `remark` says what was changed."""

    betti: list[int]
    at_most: Sureness = "sure"
    remark: str = ""


def agreed_betti(results: Results) -> Agreed:
    """β₀ is the number of pieces, and no hole is counted above the dimension."""
    own = [int(number) for number in results["barcode"].betti]
    if not all(kind in results for kind in BESIDE_THE_BARCODE):
        return Agreed(own)
    # The window holds further results, and must give the answer that a script gets.
    used = {kind: results[kind] for kind in ("barcode", *BESIDE_THE_BARCODE)}
    pieces, dimension = (find(Finding("", ""), used) for find in (find_pieces, find_dimension))
    betti, reasons = [pieces.value or own[0], *own[1:]], []
    if betti[0] != own[0]:
        reasons.append("the gaps between neighbours give another number of pieces")
    if dimension.value is not None and any(betti[(top := ceil(dimension.value)) + 1 :]):
        betti = betti[: top + 1]
        reasons.append(f"a shape of dimension {dimension.value:g} has no hole above degree {top}")
    if not reasons:
        # The barcode has its own test of whether a gap could hide, but none of a disputed one.
        is_disputed = pieces.value and pieces.sureness == "unsure"
        return Agreed(own, "unsure", "The pieces are in doubt.") if is_disputed else Agreed(own)
    remark = f"The barcode alone gives {in_words(own)}, but {', and '.join(reasons)}."
    # Where pieces run together or fall apart, so may the holes in them.
    is_mild = not any(own[1:]) and pieces.sureness != "unsure"
    return Agreed(betti, "likely" if is_mild else "unsure", remark)

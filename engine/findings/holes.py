"""The finding about holes: the Betti numbers in plain words, and how sure they are."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..results import Result
from ..topology.betti import LENIENT, TOO_BENT
from ..topology.significance import BLIND_DIMENSION
from ..words import in_series, in_words
from .agreement import agreed_betti
from .by_equations import least
from .finding import Finding, Sureness

_NUMBERS = "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"
_NAMES = "piece", "loop", "void"
# These limits part the wrong answers from the right on the scorecard's tuning families.
_FEW_ON_A_CURVE, _FEW = 60, 600
_SLIGHTLY_BENT = 0.1
_UNCLEAR = 0.65


class _Doubt(NamedTuple):
    words: str
    is_grave: bool = False


def holes(blank: Finding, results: Mapping[str, Result]) -> Finding:
    barcode = results["barcode"]
    if barcode.betti is None:
        return replace(blank, answer="not settled", remark=_what_would_help(barcode))
    betti, at_most, disagreement = agreed_betti(results)
    sureness, doubt = _sureness(barcode)
    sureness = least(sureness, at_most)
    remarks = [doubt]
    other = getattr(barcode, "other_betti", None)
    if other and any(map(int.__ne__, other, barcode.betti)):
        remarks.append(
            f"Over Z/{barcode.other_field} they are {in_words(other)}, so there is torsion."
        )
    if len(barcode.betti) < len(barcode.bars) and len(betti) == len(barcode.betti):
        remarks.insert(0, f"Degree {len(betti)} is not settled.")
        remarks[1] = doubt or _what_would_help(barcode)
    elif getattr(barcode, "shape_dimension", 0) >= len(betti) == len(barcode.bars):
        remarks.append(f"Holes above degree {len(betti) - 1} were not looked for.")
    remarks.append(disagreement)
    if treatment := getattr(barcode, "treatment", ""):
        remarks.append(f"{treatment}.")
    counted = [_counted(count, degree) for degree, count in enumerate(betti) if count and degree]
    kinds = in_series(counted)
    if not kinds and len(betti) > 1:
        kinds = "no hole"
    numbers = f"Betti number{'s' if len(betti) > 1 else ''} {in_words(betti)}"
    pieces = _counted(betti[0], 0)
    phrase = f"{kinds} ({numbers})" if kinds else ""
    return replace(
        blank,
        value=betti,
        sureness=sureness,
        answer=f"{pieces} with {phrase}" if kinds else f"{pieces} ({numbers})",
        remark=" ".join(filter(None, remarks)),
        phrase=f"perhaps {phrase}" if phrase and sureness == "unsure" else phrase,
    )


def _counted(count: int, degree: int) -> str:
    number = _NUMBERS[count] if count < len(_NUMBERS) else f"{count:,}"
    name = _NAMES[degree] if degree < len(_NAMES) else f"{degree}-dimensional hole"
    return f"{number} {name}" if count == 1 else f"{number} {name}s"


def _what_would_help(barcode: Result) -> str:
    return getattr(barcode, "advice", "More points would help.")


def _sureness(barcode: Result) -> tuple[Sureness, str]:
    """Sure without a doubt, likely with one mild doubt, and otherwise unsure; and why."""
    if "vertices" in barcode.fields:
        return "likely" if barcode.doubt else "sure", barcode.doubt
    if "next_p_value" not in barcode.fields:
        return "likely", ""
    doubts = list(_doubts(barcode))
    if not doubts:
        return "sure", ""
    words = " ".join([*(doubt.words for doubt in doubts), _what_would_help(barcode)])
    return "unsure" if doubts[1:] or doubts[0].is_grave else "likely", words


def _doubts(barcode: Result) -> Iterator[_Doubt]:
    """A bar may be a close call, and a hole that is narrower than the gaps leaves no bar at all."""
    dimension, bent = barcode.shape_dimension, barcode.bent_share or 0
    is_bare = sum(barcode.betti) == 1
    is_unclear = (barcode.dimension_confidence or 0) < _UNCLEAR or dimension >= BLIND_DIMENSION
    is_small = barcode.distinct_points < (_FEW if dimension > 1 else _FEW_ON_A_CURVE)
    weaknesses = is_bare + is_unclear + (bent > _SLIGHTLY_BENT)
    is_weak = weaknesses > 0
    if (further := barcode.next_p_value) < LENIENT:
        yield _Doubt(f"A further bar has the p-value {further:.1g}.", is_weak)
    elif barcode.strict_betti != barcode.betti:
        yield _Doubt(f"A stricter test gives {in_words(barcode.strict_betti)}.", is_weak)
    if is_small or weaknesses > 1 or bent > TOO_BENT:
        is_grave = is_small and (is_unclear or (is_bare and dimension > 1))
        yield _Doubt("A narrow hole or gap could hide between the points.", is_grave)

"""The finding `pieces`: how many sets of points are divided by gaps that chance cannot explain."""

from dataclasses import replace

import numpy as np

from ..dimension.answers import is_fractal
from ..results import Result
from ..space.notable import are_notable
from .finding import Finding, Sureness
from .sureness import Results, thinned

#: Among fewer points, the scorecard's stacked sheets ran together.
_FEWEST_POINTS = 250
#: Below this mean confidence of the local dimension, noise joined the scorecard's linked rings.
_RESOLVED = 0.7
#: With more of the points in small pieces, the sample is crumbling at this scale.
_MOST_IN_SMALL_PIECES = 0.05


def find_pieces(blank: Finding, results: Results) -> Finding:
    """Neighbourhoods count them, and the barcode may overrule that."""
    local, barcode = results["local"], results.get("barcode")
    if "pieces" not in local.fields:
        return replace(blank, answer="counted only by the automatic method")
    if "dimension" in results and is_fractal(results["dimension"]):
        return replace(blank, answer="not counted on a fractal")
    # Results of version 0.2 hold only the parts of one dimension.
    sizes = np.array(getattr(local, "separate_sizes", [each["size"] for each in local.pieces]), int)
    notable = are_notable(sizes)
    if not (own := int(notable.sum())):
        return blank
    fewest, most = map(int, getattr(local, "separate_range", (1, own)))
    crumbles = sizes[~notable].sum() > _MOST_IN_SMALL_PIECES * sizes.sum()
    fewest, most = 1 if crumbles else min(fewest, own), max(most, own)
    count = int((getattr(barcode, "betti", None) or [own])[0])
    alone = f"Neighbourhoods alone give {own}." if count != own else ""
    # A gap that only the barcode shows is evidence, and so is a join within the tests' range.
    is_credible = count >= fewest and not (count > own and _is_scanned_surface(local))
    if sureness := _by_equations(results, is_credible):
        blank, remarks = replace(blank, evidence="barcode"), ["From the equations.", alone]
    else:
        remarks = _doubts(local, fewest, most, crumbles)
        if count != own and is_credible:
            blank = replace(blank, evidence="barcode")
            remarks.append(alone)
        elif count != own:
            remarks.append(f"The barcode counts {count}.")
            fewest, most, count = min(fewest, count), max(most, count), own
        # Chance tears a sample more readily than it mends one, so a test that counts one piece
        # fewer is a milder doubt than one that counts more.
        is_disputed = most > count or fewest < max(count - 1, min(count, 2))
        sureness = "unsure" if is_disputed else "likely" if remarks else "sure"
        remarks.append(_touching(local, count))
    outliers = int(np.isnan(local.dimension).sum())
    others = {"small": int((~notable).sum()), "outlier" if outliers == 1 else "outliers": outliers}
    extras = ", ".join(f"{number:,} {name}" for name, number in others.items() if number)
    phrase = "one piece" if count == 1 else f"{count} pieces"
    return replace(
        blank,
        value=count,
        sureness=sureness,
        answer=f"{count}, and {extras}" if extras and count == own else str(count),
        remark=" ".join(filter(None, remarks)),
        phrase="" if sureness == "unsure" else phrase,
    )


def _by_equations(results: Results, is_credible: bool) -> Sureness | None:
    """How sure a barcode of points on the equations is, if it settles what the sample cannot."""
    barcode = results.get("barcode")
    if barcode is None or "vertices" not in barcode.fields:
        return None
    if not barcode.doubt:
        return "sure"
    # Such points may miss where parts of different dimensions touch.
    is_mixture = getattr(results.get("dimension"), "mixture", None)
    return None if is_credible or is_mixture else "likely"


def _is_scanned_surface(local: Result) -> bool:
    """The barcode may take each of its lines for a piece."""
    is_scanned = getattr(local, "has_scan_lines", False)
    return bool(is_scanned and np.nanmedian(thinned(local.dimension)) > 1)


def _doubts(local: Result, fewest: int, most: int, crumbles: bool) -> list[str]:
    doubts, size = [], len(local.dimension)
    if crumbles:
        doubts.append("Many points lie in small clumps, so the gaps may be the sampling's.")
    elif fewest < most:
        doubts.append(
            f"Other tests of the gaps count {fewest} to {most}. Twice the points would help."
        )
    if getattr(local, "has_scan_lines", False):
        doubts.append("Lines that lie side by side are counted as one surface.")
    if size < _FEWEST_POINTS and np.nanmedian(local.dimension) > 1:
        doubts.append(
            f"A narrow gap could hide between so few points; {_FEWEST_POINTS} would show it."
        )
    elif np.nanmean(thinned(local.confidence)) < _RESOLVED:
        doubts.append("The sample is so sparse or noisy that a gap could hide in it.")
    return doubts


def _touching(local: Result, count: int) -> str:
    parts = int(are_notable(np.array([each["size"] for each in local.pieces])).sum())
    if parts > count and len({each["dimension"] for each in local.pieces[:parts]}) > 1:
        return "Parts that touch are one piece, whatever their dimensions."
    return ""

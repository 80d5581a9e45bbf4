"""What the results say about a sample, in plain words, and how sure each statement is."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .analysis import Sample
from .results import Result

SURE, LIKELY, UNSURE = "sure", "likely", "unsure"
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_VOLUME_NAMES = {1: "Length", 2: "Area"}
#: Pieces and dimensions with a smaller share of the points are left out of the words.
_NOTABLE_SHARE = 0.02


@dataclass(frozen=True)
class Finding:
    """`kind` names the result that is its evidence, and `phrase` is its part of the headline.

    `known` is the true answer where the sample is an example.
    """

    kind: str
    title: str
    answer: str
    sureness: str
    phrase: str = ""
    remark: str = ""
    known: str = ""


def describe(sample: Sample) -> str:
    """Such as "6,040 points in R²⁴", and how its file was read."""
    size, width = sample.cloud.points.shape
    space = (f"RP{width - 1}" if sample.projective else f"R{width}").translate(_SUPERSCRIPTS)
    where = "given by their distances" if sample.cloud.is_distance_matrix else f"in {space}"
    how = sample.cloud.reading.get("summary", "").partition(": ")[2]
    return f"{size:,} points {where}" + (f", read as {how}" if how else "")


def findings(sample: Sample, results: Mapping[str, Result]) -> list[Finding]:
    truth = sample.cloud.truth.get("projective" if sample.projective else "euclidean", {})
    found = [
        *_dimension(results),
        *_pieces(results),
        *_smoothness(results),
        *_betti(results),
        *_equations(results),
        *geometry_findings(results.get("geometry")),
    ]
    field = results["barcode"].parameters["field"] if "barcode" in results else 2
    # An example states its Betti numbers over Z/3 only where it has torsion.
    betti = "betti_z3" if field != 2 and "betti_z3" in truth else "betti"
    keys = {"Betti numbers": betti, "Length": "volume", "Area": "volume"}
    return [replace(f, known=_text(truth.get(keys.get(f.title, f.title.lower())))) for f in found]


def headline(found: list[Finding]) -> str:
    """Such as "3-dimensional, one piece, smooth; Betti numbers 1, 1, 1, 1; 20 quadrics"."""
    spoken = [finding for finding in found if finding.phrase]
    shape = [f.phrase for f in spoken if f.kind in ("dimension", "local", "singular")]
    rest = [f.phrase for f in spoken if f.phrase not in shape]
    sentence = "; ".join(filter(None, [", ".join(shape), *rest]))
    return sentence[:1].upper() + sentence[1:]


def is_cone(results: Mapping[str, Result]) -> bool:
    return bool(getattr(results.get("dimension"), "cone", False))


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value))
    if isinstance(value, float):
        return "∞" if np.isinf(value) else f"{value:,.0f}" if 1e3 <= value < 1e6 else f"{value:.3g}"
    return str(value)


def _known(value: Any) -> bool:
    return value is not None and not np.isnan(value)


def _local_sureness(local: Result | None) -> str:
    if local is None or "confidence" not in local.fields:
        return LIKELY
    confidence = np.nanmean(local.confidence[:: max(1, len(local.confidence) // 20_000)])
    return SURE if confidence >= 0.8 else LIKELY if confidence >= 0.5 else UNSURE


def _dimension(results: Mapping[str, Result]) -> Iterator[Finding]:
    overall, local = results.get("dimension"), results.get("local")
    if overall is None:
        return
    if not _known(overall.dimension):
        yield Finding("dimension", "Dimension", "not found", UNSURE, remark=overall.summary)
        return
    if mixture := getattr(overall, "mixture", None):
        answer = ", ".join(f"{_text(p['dimension'])} ({100 * p['share']:.0f} %)" for p in mixture)
        phrase = "mixed dimensions " + " and ".join(sorted(_text(p["dimension"]) for p in mixture))
        yield Finding("local", "Dimension", answer, _local_sureness(local), phrase)
        return
    value, (low, high) = float(overall.dimension), overall.interval or (-np.inf, np.inf)
    sureness = SURE if high - low <= 0.3 else LIKELY if high - low <= 2 else UNSURE
    answer = _text(value) + (
        f" ({_text(float(low))} to {_text(float(high))})" if 0 < high - low < np.inf else ""
    )
    others = {"The equations give": getattr(results.get("geometry"), "dimension", None)}
    if local and "dimension" in local.fields and np.isfinite(local.dimension).any():
        others["Most points have"] = np.nanmedian(
            local.dimension[:: 1 + len(local.dimension) // 20_000]
        )
    remark = " ".join(
        f"{who} {_text(float(other))}, which disagrees."
        for who, other in others.items()
        if other is not None and abs(other - value) >= 0.75
    )
    sureness = UNSURE if remark else sureness
    phrase = ("perhaps " if sureness == UNSURE else "") + f"{_text(value)}-dimensional"
    yield Finding("dimension", "Dimension", answer, sureness, phrase, remark)


def _pieces(results: Mapping[str, Result]) -> Iterator[Finding]:
    local = results.get("local")
    is_fractal = getattr(results.get("dimension"), "dimension", 0) % 1 > 0
    if local is None or "pieces" not in local.fields or is_fractal:
        return
    size = len(local.dimension)
    notable = [piece for piece in local.pieces if piece["size"] >= _NOTABLE_SHARE * size]
    small, outliers = len(local.pieces) - len(notable), int(np.isnan(local.dimension).sum())
    extras = [f"{small:,} small"] * bool(small) + [f"{outliers:,} outliers"] * bool(outliers)
    answer = str(len(notable)) + (f", and {', '.join(extras)}" if extras else "")
    sureness, remark = _local_sureness(local), ""
    betti = getattr(results.get("barcode"), "betti", None)
    if betti and betti[0] != len(notable):
        sureness = LIKELY if sureness == SURE else sureness
        remark = f"The barcode counts {betti[0]}: it joins parts that touch or lie close."
    phrase = {0: "", 1: "one piece"}.get(len(notable), f"{len(notable)} pieces") * (
        sureness != UNSURE
    )
    yield Finding("local", "Pieces", answer, sureness, phrase, remark)


def _smoothness(results: Mapping[str, Result]) -> Iterator[Finding]:
    if singular := results.get("singular"):
        words = _uncapitalised(singular.summary)
        if singular.singular_points is None:
            yield Finding("singular", "Smoothness", words, UNSURE)
        else:
            sureness = _local_sureness(results.get("local"))
            yield Finding("singular", "Smoothness", words, sureness, words)


def _betti(results: Mapping[str, Result]) -> Iterator[Finding]:
    barcode = results.get("barcode")
    if barcode is None:
        return
    if barcode.betti is None:
        yield Finding("barcode", "Betti numbers", "no clear window", UNSURE)
        return
    low, high = barcode.window
    answer, other = _text(barcode.betti), getattr(barcode, "other_betti", None)
    remark = ""
    if other and other != barcode.betti:
        remark = f"Over Z/{barcode.other_field} they are {_text(other)}, so there is torsion."
    sureness = SURE if high >= 1.5 * low else LIKELY
    if sum(barcode.betti) == 1:
        sureness, remark = LIKELY, f"A hole under {low:.2g} across could hide between the points."
    yield Finding("barcode", "Betti numbers", answer, sureness, f"Betti numbers {answer}", remark)


def _equations(results: Mapping[str, Result]) -> Iterator[Finding]:
    equations = results.get("equations")
    if equations is None:
        return
    words = _uncapitalised(equations.summary)
    if equations.complete:
        yield Finding("equations", "Equations", words, SURE if equations.exact else LIKELY, words)
    else:
        yield Finding("equations", "Equations", words, UNSURE)


def geometry_findings(geometry: Result | None) -> Iterator[Finding]:
    if geometry is None:
        return
    if _known(geometry.degree):
        certain = geometry.degree_status == "certain"
        answer = f"{'' if certain else 'at least '}{geometry.degree}"
        yield Finding("geometry", "Degree", answer, SURE if certain else UNSURE, f"degree {answer}")
    else:
        yield Finding("geometry", "Degree", "not found", UNSURE)
    if _known(geometry.reach):
        answer = _text(float(geometry.reach))
        # A degree is certain only with consistent equations, whose tangent spaces are exact too.
        sureness = SURE if geometry.degree_status == "certain" else LIKELY
        yield Finding("geometry", "Reach", answer, sureness, f"reach {answer}")
    if _known(geometry.volume) and geometry.volume_interval:
        low, high = geometry.volume_interval
        spread = (high - low) / geometry.volume
        answer = f"{_text(float(geometry.volume))} ({_text(float(low))} to {_text(float(high))})"
        sureness = SURE if spread <= 0.1 else LIKELY if spread <= 0.4 else UNSURE
        yield Finding("geometry", _VOLUME_NAMES.get(geometry.dimension, "Volume"), answer, sureness)


def _uncapitalised(summary: str) -> str:
    return summary[:1].lower() + summary[1:].rstrip(".")

"""Every finding on one self-contained page. It needs no screen."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from ..engine.algebra import notation
from ..engine.analysis import Sample
from ..engine.findings import describe, findings, headline
from ..engine.registry import KINDS
from ..engine.results import PerPoint, Result, brief
from ..engine.views.embedding import embed
from .colouring import DEFAULT_STYLE, colour
from .figures.chart import ChartFigure, curves_chart, diagram_chart, spectrum_chart
from .figures.figure import Figure, printed
from .figures.histogram import HistogramFigure, histogram
from .figures.persistence import BarcodeFigure, Barcodes, DiagramFigure
from .theme import LIGHT
from .viewer.painting import picture
from .viewer.scene import Scene

_PICTURE_SIZE = 1240, 800


@dataclass(frozen=True)
class Image:
    caption: str
    data: bytes
    type: str = "svg+xml"

    @property
    def address(self) -> str:
        return f"data:image/{self.type};base64,{base64.b64encode(self.data).decode()}"


def figures(results: Mapping[str, Result]) -> dict[str, list[Image]]:
    """The plots of each result. Call it on the GUI thread."""
    return {
        kind: [
            Image(caption, printed(figure, content, ".svg"))
            for caption, figure, content in _plots(result, results)
            if content is not None
        ]
        for kind, result in results.items()
    }


def _plots(result: Result, results: Mapping[str, Result]) -> list[tuple[str, type[Figure], Any]]:
    if result.kind == "diagram":
        return [("Dimension diagram", ChartFigure, diagram_chart(result, results.get("dimension")))]
    if result.kind == "equations":
        return [("Singular values, with the threshold", ChartFigure, spectrum_chart(result))]
    if "bars" in result.fields:
        bars = Barcodes.of(result)
        return [("Barcode", BarcodeFigure, bars), ("Persistence diagram", DiagramFigure, bars)]
    if field := _first_per_point(result):
        nothing = np.zeros(len(field.value), bool)
        return [(field.label, HistogramFigure, histogram(field, DEFAULT_STYLE, nothing))]
    return [("What was measured", ChartFigure, curves_chart(result))]


def _first_per_point(result: Result) -> PerPoint | None:
    return next((field for field in result.fields.values() if isinstance(field, PerPoint)), None)


def section(
    name: str,
    sample: Sample,
    results: Mapping[str, Result],
    plots: Mapping[str, list[Image]],
    failures: Mapping[str, str],
) -> dict[str, Any]:
    """What the page says of one sample. `failures` says why a kind of result is missing."""
    embedding, size = embed(sample, "principal", []), len(sample.cloud)

    def cloud(result: Result) -> list[Image]:
        field = _first_per_point(result)
        if field is None or result.kind == "equations":
            return []
        colouring, marks = colour(field, size, DEFAULT_STYLE), np.zeros(size, np.uint8)
        positions = embedding.positions[:, :3]
        scene = Scene(positions, colouring, marks, DEFAULT_STYLE, LIGHT, flat=embedding.flat)
        return [
            Image(embedding.caption, picture(scene.fitted(*_PICTURE_SIZE), *_PICTURE_SIZE), "png")
        ]

    def typeset(result: Result) -> list[str]:
        return notation.typeset(result, sample.cloud.columns) if result.kind == "equations" else []

    found = findings(sample, results)
    return {
        "name": name,
        "about": describe(sample),
        "headline": headline(found),
        "findings": found,
        "failures": {KINDS[kind].title: why for kind, why in failures.items()},
        "results": [
            {
                "title": KINDS[kind].title,
                "result": result,
                "images": cloud(result) + plots[kind],
                "equations": typeset(result),
            }
            for kind, result in results.items()
        ],
    }


def page(sections: list[dict[str, Any]]) -> bytes:
    source = (files("variscope.resources") / "report.html").read_text("utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
    return template.render(samples=sections, brief=brief, version=version("variscope")).encode()

"""Every finding on one self-contained page. It needs no screen."""

import base64
import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from ..engine import registry
from ..engine.algebra import notation
from ..engine.findings.comparison import Comparison
from ..engine.findings.finding import headline
from ..engine.findings.groups import GROUPS
from ..engine.findings.outdated import AS_GIVEN, current_and_outdated, is_outdated, other_steps
from ..engine.findings.questions import QUESTIONS
from ..engine.findings.study import Study
from ..engine.geometry.wording import noun
from ..engine.results import Polynomials, Result, brief
from ..engine.version import VERSION
from ..engine.views.embedding import Embedding, embed
from .colouring import DEFAULT_STYLE, colour
from .figures.figure import printed
from .figures.groups import GroupsFigure
from .figures.paper import Paper
from .figures.plots import Plot
from .panels.catalogue import presenter
from .panels.provenance import lengths_in
from .theme import LIGHT
from .viewer.picture import picture
from .viewer.scene import Camera, Scene, captioned

_PICTURE_PAPER = Paper(21, 13.5, dpi=150)
_IMAGE_TYPES = {".svg": "svg+xml", ".png": "png"}


@dataclass(frozen=True)
class Image:
    caption: str
    data: bytes
    type: str

    @property
    def address(self) -> str:
        return f"data:image/{self.type};base64,{base64.b64encode(self.data).decode()}"


def figures(results: Mapping[str, Result], suffix: str = ".svg") -> dict[str, list[Image]]:
    """The plots of each result. Call it on the GUI thread."""
    return {
        kind: [
            Image(caption, printed(figure, content, suffix), _IMAGE_TYPES[suffix])
            for caption, figure, content in _plots(result, results)
            if content is not None
        ]
        for kind, result in results.items()
    }


def _plots(result: Result, results: Mapping[str, Result]) -> list[Plot]:
    if result.kind == GROUPS:
        return [Plot(result.summary, GroupsFigure, Comparison.of_sample(result))]
    return presenter(result).report_plots(result, results)


def section(
    name: str,
    study: Study,
    results: Mapping[str, Result],
    plots: Mapping[str, list[Image]],
    failures: Mapping[str, str],
) -> dict[str, Any]:
    """What the page says of one sample. `failures` says why a kind of result is missing."""
    preparation = study.preparation
    embedding, has_steps = embed(preparation.shown, "principal", []), bool(preparation.steps)

    def provenance(result: Result) -> str:
        if is_outdated(result, preparation):
            return f"{other_steps(result)} {lengths_in(result)}"
        return AS_GIVEN if has_steps and not result.steps else lengths_in(result)

    found, outdated = current_and_outdated(study, preparation, results)
    every = found | outdated
    return {
        "name": name,
        "about": study.given.description,
        "headline": headline(found),
        "steps": preparation.listed,
        "is_as_given": study.recipe is False,
        "findings": [(every[key], key in outdated) for key in QUESTIONS if key in every],
        "failures": {registry.title(kind): why for kind, why in failures.items()},
        "results": [
            {
                "title": registry.title(kind),
                "result": results[kind],
                "provenance": provenance(results[kind]),
                "images": cloud_images(results[kind], embedding, has_steps) + plots[kind],
                "equations": typeset(results[kind], study.given_cloud.columns),
            }
            for kind in registry.in_order(results)
        ],
    }


def cloud_images(result: Result, embedding: Embedding, has_steps: bool) -> list[Image]:
    """The cloud in the colours of a result, if it has any."""
    field, size = presenter(result).report_colouring(result), len(embedding.positions)
    if field is None:
        return []
    caption = captioned(embedding, has_steps, has_steps)
    colouring, marks = colour(field, size, DEFAULT_STYLE), np.zeros(size, np.uint8)
    positions = embedding.positions[:, :3]
    camera, flat, ruler = Camera.of(embedding, {}), embedding.flat, embedding.ruler
    scene = Scene(positions, colouring, marks, DEFAULT_STYLE, LIGHT, camera, flat, ruler=ruler)
    return [Image(caption, picture(scene, _PICTURE_PAPER, ".png"), "png")]


def typeset(result: Result, columns: tuple[str, ...]) -> list[str]:
    """A fragment of HTML for each of its equations, components or singular loci."""
    has_equations = isinstance(result.fields.get("polynomials"), Polynomials)
    lines = notation.typeset(result, columns) if has_equations else []
    if registry.is_built_in(result.kind, result.method):
        lines += _components(result, columns) + _loci(result)
    for place, row in enumerate(result.verdicts if result.kind == "check" else ()):
        lines[place] += f'<br><span class="muted">{html.escape(row["verdict"])}</span>'
    return lines


def _components(result: Result, columns: Sequence[str]) -> list[str]:
    """A fragment of HTML for each component of a geometry that has several."""
    parts = result.fields["components"].value if result.kind == "geometry" else []
    lines = []
    for index, part in enumerate(parts if len(parts) > 1 else []):
        degree = f"{'' if part['certain'] else 'at least '}{part['degree']}"
        about = f"Component {index}: dimension {part['dimension']}, degree {degree}"
        equations = notation.typeset_component(result, index, columns)
        lines.append("<br>".join([f"{about}, {part['points']:,} points", *equations]))
    return lines


def _loci(result: Result) -> list[str]:
    loci = getattr(result, "loci", []) if result.kind == "singular" else []
    return [html.escape(f"Singular {noun(each['dimension'])}: {each['place']}") for each in loci]


def failed_section(name: str, reason: str) -> dict[str, Any]:
    """For a sample that cannot be read or analysed."""
    return {"name": name, "about": reason, "failures": {}}


def page(sections: list[dict[str, Any]]) -> bytes:
    source = (files("variscope.resources") / "report.html").read_text("utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
    return template.render(samples=sections, brief=brief, version=VERSION).encode()

"""Dimension, degree, reach and volume, and the irreducible components."""

from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt

from ...engine.algebra import notation
from ...engine.results import PerPoint, Result
from .. import edits
from ..overlay import Overlay
from ..widgets import (
    STRETCH,
    Grid,
    boxed,
    check,
    column,
    label,
    row,
    say,
    scrolling,
    selection_mode,
    tool,
)
from ..workspace import Workspace
from .analysis import AnalysisPanel
from .base import Group
from .provenance import equations_behind, lengths_in

_MOST_ROWS, _MOST_EQUATIONS = 4, 30


class GeometryPanel(AnalysisPanel):
    name, title = "geometry", "Geometry"
    group, position = Group.SIDE, 5
    also, omitted = ("equations",), ("equation_settings",)
    guide = (
        "The degree counts the complex points in which a general slice meets the variety. A "
        "component is a part that has equations of its own. The reach is the radius of the largest "
        "ball that can touch the shape everywhere without cutting it: small where it bends sharply "
        "or comes close to itself. The volume is that of the sampled part."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.table = Grid("The answers")
        self.table.horizontalHeader().hide()
        self.reason = label(role="muted", wrap=True)
        self.components = Grid(
            "Click a component to select its points and see its equations", fit=True
        )
        self.components.currentCellChanged.connect(self._show_equations)
        self.components.cellClicked.connect(self._select)
        self.components.cellActivated.connect(self._select)
        self.equations = label(wrap=True)
        self.pair = check(
            "Mark the reach", "Join the two points that set the reach", self.invalidate
        )
        self.pair.setChecked(True)
        self.colour = tool(
            "Colour by component",
            "Colour each point by the irreducible component that it lies on",
            lambda: workspace.set_view("colour", "geometry:component"),
        )
        self.equations.setTextFormat(Qt.TextFormat.RichText)
        parts = column(self.table, self.components, self.equations, self.reason, STRETCH)
        self.body.setLayout(
            column((scrolling(boxed(parts)), 1), row(self.pair, STRETCH, self.colour))
        )
        self._listed: Result | None = None

    @classmethod
    def report_colouring(cls, result: Result) -> PerPoint | None:
        return super().report_colouring(result) if len(_components(result)) > 1 else None

    def show_result(self, result: Result) -> None:
        rows = [("Dimension", "not found" if result.dimension is None else f"{result.dimension:g}")]
        assert self.workspace.study
        findings = self.workspace.study.findings_from({self.name: result})
        rows += [(finding.title, finding.answer) for finding in findings.values()]
        self.table.fill(("", ""), rows)
        self.table.fit_rows(len(rows))
        if result is not self._listed:
            self._list_components(result)
        reason = "" if result.degree_status == "certain" else result.degree_reason or ""
        sentences = equations_behind(self.workspace, result), lengths_in(result), reason
        say(self.reason, " ".join(filter(None, sentences)))
        pair = result.reach_pair
        self.pair.setEnabled(pair is not None and len(pair) == 2)
        if self.pair.isEnabled() and self.pair.isChecked():
            overlay = Overlay(rows=pair, dots=np.ones(2), edges=np.array([[0, 1]]))
            self.workspace.set_overlays(self.name, overlay)
        else:
            self.workspace.set_overlays(self.name)

    def forget(self) -> None:
        self._listed = None

    def _list_components(self, result: Result) -> None:
        self._listed, parts = result, _components(result)
        rows = [
            (
                str(n),
                str(p["dimension"]),
                f"{'' if p['certain'] else '≥ '}{p['degree']}",
                f"{p['points']:,}",
            )
            for n, p in enumerate(parts)
        ]
        with QSignalBlocker(self.components):
            self.components.fill(("Component", "Dimension", "Degree", "Points"), rows)
        self.components.fit_rows(_MOST_ROWS)
        self.components.setVisible(len(parts) > 1)
        self.colour.setVisible(len(parts) > 1 and "component" in result.fields)
        self._show_equations(-1)

    def _show_equations(self, index: int) -> None:
        result, sample, lines = self.result, self.workspace.sample, []
        if result and sample and index >= 0:
            lines = notation.typeset_component(result, index, sample.cloud.columns)
        if (more := len(lines) - _MOST_EQUATIONS) > 0:
            lines = [*lines[:_MOST_EQUATIONS], f"and {more} more: export them"]
        say(self.equations, "".join(f"<p style='margin: 2px 4px'>{line}</p>" for line in lines))

    def _select(self, index: int) -> None:
        if self.result and "component" in self.result.fields:
            edits.select(self.workspace, self.result.component == index, selection_mode())


def _components(result: Result) -> list[dict[str, Any]]:
    """Not through the attribute, which would hand every polynomial to sympy."""
    return result.fields["components"].value

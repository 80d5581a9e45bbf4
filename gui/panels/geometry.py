"""Dimension, degree, reach and volume."""

import numpy as np

from ...engine.results import Result
from ..widgets import Grid, check, column, label, say
from ..workspace import Overlay, Workspace
from .base import AnalysisPanel, Group, lengths_in


class GeometryPanel(AnalysisPanel):
    name, title = "geometry", "Geometry"
    group, position = Group.SIDE, 5
    guide = (
        "The degree counts the complex points in which a general slice meets the variety. The "
        "reach is the radius of the largest ball that can touch it everywhere without cutting "
        "it: small where it bends sharply or comes close to itself. The volume is that of the "
        "sampled part."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.table = Grid("The answers, and the degree of each component")
        self.table.horizontalHeader().hide()
        self.reason = label(role="muted", wrap=True)
        self.pair = check(
            "Show the pair that sets the reach", "Two points, joined on the cloud", self.invalidate
        )
        self.pair.setChecked(True)
        self.body.setLayout(column((self.table, 1), self.reason, self.pair))

    def show_result(self, result: Result) -> None:
        rows = [("Dimension", "not found" if result.dimension is None else f"{result.dimension:g}")]
        assert self.workspace.study
        findings = self.workspace.study.findings_from({self.name: result})
        rows += [(finding.title, finding.answer) for finding in findings.values()]
        if len(result.components) > 1:
            for part in result.components:
                degree = f"degree {'' if part['certain'] else '≥ '}{part['degree']}"
                rows.append((f"{part['dimension']}-d, {part['points']:,} points", degree))
        self.table.fill(("", ""), rows)
        say(self.reason, f"{lengths_in(result)} {result.degree_reason or ''}".strip())
        pair = result.reach_pair
        self.pair.setEnabled(pair is not None and len(pair) == 2)
        if self.pair.isEnabled() and self.pair.isChecked():
            overlay = Overlay(rows=pair, dots=np.ones(2), edges=np.array([[0, 1]]))
            self.workspace.set_overlays(self.name, overlay)
        else:
            self.workspace.set_overlays(self.name)

"""Singular loci and boundaries."""

import numpy as np

from ...engine.geometry.wording import noun
from ...engine.results import Result
from ..widgets import STRETCH, Grid, column, label, row, say, tool
from ..workspace import Workspace
from .base import Group
from .per_point import PerPointPanel
from .provenance import equations_behind

_MOST_ROWS = 4


class SingularPanel(PerPointPanel):
    name, title, main = "singular", "Singular", "score"
    group, position = Group.SIDE, 4
    also, omitted = ("equations",), ("equation_settings",)
    guide = (
        "The score is high where the shape crosses itself or comes to a point, and low where it is "
        "smooth or merely ends. Each connected part of that set is a locus: click one to select "
        "the points at it. Drag across the histogram to select by score."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        by_score = tool(
            "Colour by score",
            "Colour the cloud by how singular each point is",
            lambda: workspace.set_view("colour", "singular:score"),
        )
        by_type = tool(
            "Colour by type",
            "Regular, boundary or singular; click the legend to select one type",
            lambda: workspace.set_view("colour", "singular:type"),
        )
        self.loci = Grid("Click a locus to select the points at it", fit=True)
        self.loci.cellClicked.connect(self._select_locus)
        self.loci.cellActivated.connect(self._select_locus)
        self.source = label(role="muted", wrap=True)
        self._listed: Result | None = None
        buttons = row(by_score, by_type, STRETCH)
        self.body.setLayout(column(self.loci, (self.histogram, 1), self.source, buttons))
        self.optional = [self.histogram]

    def forget(self) -> None:
        self._listed = None

    def show_result(self, result: Result) -> None:
        super().show_result(result)
        say(self.source, equations_behind(self.workspace, result))
        if result is not self._listed:
            self._listed, loci = result, getattr(result, "loci", [])
            rows = [
                (noun(each["dimension"]), f"{len(each['rows']):,}", each["place"]) for each in loci
            ]
            self.loci.fill(("Locus", "Rows", "Through"), rows)
            self.loci.fit_rows(_MOST_ROWS)
            self.loci.setVisible(bool(loci))

    def _select_locus(self, index: int) -> None:
        assert self.result
        chosen = np.zeros(len(self.result.score), bool)
        chosen[self.result.loci[index]["rows"]] = True
        self.select(chosen)

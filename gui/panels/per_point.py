"""The frame of a panel whose result has a value at each point."""

from collections.abc import Mapping

import numpy as np

from ...engine.results import PerPoint, Result
from ...storage.project import SELECTED
from .. import edits
from ..figures.figure import named
from ..figures.histogram import HistogramFigure, histogram
from ..figures.plots import Plot
from ..viewer.style import style_of
from ..widgets import selection_mode
from ..workspace import Workspace
from .analysis import AnalysisPanel


class PerPointPanel(AnalysisPanel):
    """Its histogram shows the field that colours the cloud, or else its `main` field."""

    main = ""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.histogram = named(
            HistogramFigure(), "histogram", "Click or drag across bars to select their points"
        )
        self.histogram.brushed.connect(self._select)
        workspace.marks_changed.connect(self.invalidate)
        self.follow_view("colour", "style", "ranges")

    @classmethod
    def report_plots(cls, result: Result, results: Mapping[str, Result]) -> list[Plot]:
        return super().report_plots(result, results)[:1]

    def field(self) -> PerPoint | None:
        kind, name = self.workspace.view("colour", ":").split(":", 1)
        fields = self.result.fields if self.result else {}
        field = fields.get(name if kind == self.name and name in fields else self.main)
        return field if isinstance(field, PerPoint) else None

    def show_result(self, result: Result) -> None:
        field, selected = self.field(), self.workspace.marks == SELECTED
        name = next((name for name, each in result.fields.items() if each is field), "")
        style = style_of(self.workspace, f"{self.name}:{name}")
        self.histogram.present(field and histogram(field, style, selected))

    def select(self, chosen: np.ndarray) -> None:
        edits.select(self.workspace, chosen, selection_mode())

    def _select(self, low: float, high: float) -> None:
        if field := self.field():
            self.select((field.value >= low) & (field.value < high))

"""The global dimension, with the curve that it was read from."""

from ...engine.results import Result
from ..figures.chart import ChartFigure, curves_chart
from ..figures.figure import named
from ..widgets import column
from ..workspace import Workspace
from .base import AnalysisPanel, Group


class OverallPanel(AnalysisPanel):
    name, title = "dimension", "Global"
    group, position = Group.SIDE, 2
    guide = (
        "One dimension for the whole sample, with its interval. The plot shows what was measured "
        "and the part of it that the method used. A fractional answer from auto means a fractal."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.figure = named(ChartFigure(), "plot", "The evidence for the global dimension")
        self.body.setLayout(column(self.figure))

    def show_result(self, result: Result) -> None:
        self.figure.present(curves_chart(result))

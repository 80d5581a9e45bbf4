"""The global dimension, with the curve that it was read from."""

from ...engine.results import Result
from ..figures.chart import ChartFigure, curves_chart
from ..figures.figure import named
from ..widgets import column
from ..workspace import Workspace
from .analysis import AnalysisPanel
from .base import Group


class OverallPanel(AnalysisPanel):
    name, title = "dimension", "Global"
    group, position = Group.SIDE, 2
    guide = (
        "One dimension for the whole sample, with its interval. The plot shows what was measured "
        "and the part of it that the method used. From auto, a fraction is either a fractal's "
        "dimension or, where the summary says “about”, an estimate at the scale that it names."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.figure = named(ChartFigure(), "plot", "The evidence for the global dimension")
        self.body.setLayout(column(self.figure))

    def show_result(self, result: Result) -> None:
        self.figure.present(curves_chart(result))

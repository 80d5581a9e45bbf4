"""Singular points and boundaries."""

from ..widgets import STRETCH, column, row, tool
from ..workspace import Workspace
from .base import Group
from .per_point import PerPointPanel


class SingularPanel(PerPointPanel):
    name, title, main = "singular", "Singular", "score"
    group, position = Group.SIDE, 4
    guide = (
        "The score is high where the shape crosses itself or comes to a point, and low where it is "
        "smooth or merely ends. Drag across the histogram to select by it."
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
        self.body.setLayout(column((self.histogram, 1), row(by_score, by_type, STRETCH)))

"""The rows of controls above and below the cloud."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QButtonGroup, QMenu, QToolButton, QWidget, QWidgetAction

from ...engine.views.embedding import drawable_columns
from ...storage.project import HIDDEN, SELECTED
from .. import edits
from ..overlay import Toggle
from ..search_chooser import SearchChooser
from ..widgets import STRETCH, Chooser, Line, boxed, clear_layout, column, label, row, tool
from ..workspace import Workspace
from .sources import current_source, source_titles
from .style import StyleEditor

TOOLS = {
    "orbit": "Drag to turn, drag with the right button to pan, scroll to zoom (O)",
    "lasso": "Draw round points to select them; Shift adds and Alt subtracts (L)",
    "box": "Drag a box to select points; Shift adds and Alt subtracts (B)",
}
_SPACES = {"euclidean": "Euclidean", "projective": "Projective"}
_VIEWS = {
    "principal": "Principal axes",
    "columns": "Columns",
    "isomap": "Isomap",
    "t-sne": "t-SNE",
    "angles": "Angles",
    "cycle": "Cycle's axes",
}


class TopBar(QWidget):
    def __init__(
        self, workspace: Workspace, use_tool: Callable[[str], None], tour: Callable[[], None]
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self.space = Chooser(
            "The space in which the sample is analysed. In projective space a row stands for its "
            "whole line through the origin.",
            lambda key: edits.set_projective(workspace, key == "projective"),
            7,
        )
        self.view = Chooser("How to draw it; this never changes an analysis", self._choose_view, 9)
        self.colour = SearchChooser("Colour by", lambda key: workspace.set_view("colour", key), 11)
        self.axes = [
            SearchChooser(f"The view's {axis} axis", self._choose_axes, 10) for axis in "xyz"
        ]
        self._axis_row = boxed(row(label("Axes", "muted"), *self.axes, STRETCH))
        self.tour = tool("Tour", "Turn smoothly through the further axes", tour, checkable=True)
        self.tools = {
            name: tool(name.capitalize(), help, lambda n=name: use_tool(n), checkable=True)  # type: ignore[misc]
            for name, help in TOOLS.items()
        }
        group = QButtonGroup(self)
        for each in self.tools.values():
            group.addButton(each)
        self.tools["orbit"].setChecked(True)
        self.style_editor = StyleEditor(workspace)
        menu = QMenu(self)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(self.style_editor)
        menu.addAction(holder)
        self.style_button = tool("Style", "Point size, opacity, axes and colours", menu)
        reset = tool("Reset", "Reset the camera (R)", self.reset_camera)
        choosers = self.space, self.view, self.colour, self.style_button
        main = row(*choosers, STRETCH, *self.tools.values(), self.tour, reset, spacing=3)
        self.setLayout(column(main, self._axis_row, margin=3))

    def reset_camera(self) -> None:
        self._workspace.set_view("camera", {})

    def refresh(self) -> None:
        workspace, sample = self._workspace, self._workspace.sample
        self.setEnabled(sample is not None)
        if sample is None:
            return
        self.space.offer(_SPACES, "projective" if sample.projective else "euclidean")
        self.space.setEnabled(not sample.cloud.is_distance_matrix)
        self.colour.offer(source_titles(workspace), current_source(workspace))
        names = {name: name for name in drawable_columns(sample)}
        choice = workspace.embedding_choice()
        possible = {"columns": bool(names), "angles": workspace.angles() is not None}
        possible["cycle"] = choice["view"] == "cycle"
        self.view.offer({k: v for k, v in _VIEWS.items() if possible.get(k, True)}, choice["view"])
        self._axis_row.setVisible(choice["view"] == "columns")
        if choice["view"] == "columns":
            for chooser, name in zip(self.axes, [*choice["columns"], "", ""], strict=False):
                chooser.offer(names if chooser is self.axes[0] else {"": "none"} | names, name)

    def _choose_view(self, view: str) -> None:
        sample = self._workspace.sample
        assert sample
        if view == "cycle":
            return
        columns = list(drawable_columns(sample))[:3] if view == "columns" else []
        self._workspace.set_view("embedding", {"view": view, "columns": columns})
        self.reset_camera()

    def _choose_axes(self, _: str) -> None:
        columns = [name for chooser in self.axes if (name := chooser.currentData())]
        self._workspace.set_view("embedding", {"view": "columns", "columns": columns})
        self.reset_camera()


class BottomBar(QWidget):
    """The caption or the point under the cursor, and what can be done with a selection."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.caption = Line("muted")
        self.count = label(role="strong")
        self._buttons = row(spacing=0)
        self._toggles: list[Toggle] = []
        self.toggle_buttons = row(spacing=0)
        parts = (self.caption, 1), self.toggle_buttons, self.count, self._buttons
        self.setLayout(row(*parts, margin=3))

    def offer(self, action: QAction) -> None:
        """A button that is there only while the action can be taken."""
        button = QToolButton(autoRaise=True)
        button.setDefaultAction(action)
        self._buttons.addWidget(button)
        self.setMinimumHeight(button.sizeHint().height() + 6)
        button.setVisible(action.isEnabled())
        action.enabledChanged.connect(button.setVisible)

    def refresh(self) -> None:
        marks = self._workspace.marks if self._workspace.sample else np.zeros(0)
        counts = {"selected": SELECTED, "hidden": HIDDEN}
        found = ((np.count_nonzero(marks == mark), word) for word, mark in counts.items())
        self.count.setText(", ".join(f"{count:,} {word}" for count, word in found if count))
        overlays = (each for owned in self._workspace.overlays.values() for each in owned)
        toggles = sorted({each.toggle for each in overlays if each.toggle})
        if toggles != self._toggles:
            self._toggles = toggles
            clear_layout(self.toggle_buttons)
            for title, key in toggles:
                turn_off = partial(self._workspace.set_view, key, False)
                help = f"Take the {title.lower()} off the cloud"
                self.toggle_buttons.addWidget(tool(f"{title} ✕", help, turn_off))

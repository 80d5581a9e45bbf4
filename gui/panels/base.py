"""What all panels share."""

from collections.abc import Callable
from enum import IntEnum, auto
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu, QWidget

from ...engine.errors import Cancelled
from ...engine.results import Result
from .. import analyses, exports
from ..figures.figure import Figure
from ..jobs import explain
from ..widgets import (
    label,
    say,
    tool,
)
from ..workspace import Workspace


class Group(IntEnum):
    """Panels of one group share a place in the window, as tabs."""

    PROJECT = auto()
    FINDINGS = auto()
    SIDE = auto()
    BOTTOM_LEFT = auto()
    BOTTOM_RIGHT = auto()


class Panel(QWidget):
    """It catches up with the workspace only while it is on show, or draws on the cloud."""

    #: Its key for `Workspace.reveal`, the dock's title, and "how to read this".
    name = title = guide = ""
    group = Group.SIDE
    #: Its place among the tabs of its group; last, unless it says otherwise.
    position = 99

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.on_show = False
        self._stale = True
        # A moment after the cloud, so that one change does not redraw everything in one pause.
        self._later = QTimer(self, singleShot=True, interval=5)
        self._later.timeout.connect(self._catch_up)
        self.guide_text = label(self.guide, "muted", wrap=True)
        self.guide_text.hide()
        self.guide_button = tool("?", "How to read this", self.toggle_guide, checkable=True)
        self.error = label(role="error", wrap=True)
        self.error.hide()
        workspace.sample_changed.connect(self.invalidate)
        workspace.preparation_changed.connect(self.invalidate)

    def toggle_guide(self) -> None:
        self.guide_text.setVisible(self.guide_button.isChecked())

    def set_on_show(self, on_show: bool) -> None:
        """What a panel has drawn on the cloud goes when the panel does, unless it has a toggle."""
        if on_show != self.on_show:
            self.on_show = on_show
            drawn = self.workspace.overlays.get(self.name, [])
            self.workspace.set_overlays(self.name, *(each for each in drawn if each.toggle))
            self.invalidate()

    def draws_on_cloud(self) -> bool:
        """If so, it catches up even while out of sight, or the cloud would show something stale."""
        return bool(self.workspace.overlays.get(self.name))

    def invalidate(self, *_: Any) -> None:
        self._stale = True
        self._later.start()

    def follow_view(self, *keys: str) -> None:
        """Catch up whenever one of these parts of the view changes."""

        def changed(key: str) -> None:
            if key in keys:
                self.invalidate()

        self.workspace.view_changed.connect(changed)

    def _catch_up(self) -> None:
        if self._stale and (self.on_show or self.draws_on_cloud()):
            self._stale = False
            self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError

    def complain(self, error: Exception) -> None:
        if not isinstance(error, Cancelled):
            say(self.error, explain(error))

    def ask(self, kind: str, done: Callable[[Result], None], **parameters: Any) -> None:
        """Ask for a detail. A failure shows in this panel."""
        analyses.ask_detail(self.workspace, kind, parameters, done, self.complain)

    def fill_export_menu(self, menu: QMenu) -> None:
        for figure in self.findChildren(Figure):
            if figure.isVisible() and figure.content is not None:
                title = figure.accessibleName() or "plot"
                menu.addAction(
                    f"Save {title}…",
                    partial(exports.save_figure, self.workspace, figure, title),
                )

    def menu_button(self) -> QWidget:
        menu = QMenu(self)
        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(lambda: self.fill_export_menu(menu))
        return tool("⋯", "Keep, copy and export", menu)

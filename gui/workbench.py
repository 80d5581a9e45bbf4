"""The viewer and the docked panels. They are built after the first frame, to show that sooner."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from ..engine import registry
from .panels.analysis import AnalysisPanel
from .panels.base import Group, Panel
from .panels.catalogue import panel_types
from .panels.findings import FindingsPanel
from .viewer.viewer import Viewer
from .workspace import Workspace

#: The findings grow to this share of the height, at most, to show their steps too.
_MOST_FINDINGS_SHARE = 0.68
_AREAS = Qt.DockWidgetArea
_SIDES = {
    Group.PROJECT: _AREAS.LeftDockWidgetArea,
    Group.FINDINGS: _AREAS.RightDockWidgetArea,
    Group.SIDE: _AREAS.RightDockWidgetArea,
    Group.BOTTOM_LEFT: _AREAS.BottomDockWidgetArea,
    Group.BOTTOM_RIGHT: _AREAS.BottomDockWidgetArea,
}


class Workbench(QMainWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.viewer = Viewer(workspace)
        self.setCentralWidget(self.viewer)
        self.setDockNestingEnabled(True)
        self._arranging = False
        #: That of the findings before they grew to show their steps.
        self._usual_height: int | None = None
        self._retitle_later = QTimer(self, singleShot=True, interval=0)
        self._retitle_later.timeout.connect(self._retitle)
        self.setTabPosition(_AREAS.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setCorner(Qt.Corner.BottomRightCorner, _AREAS.RightDockWidgetArea)
        self._workspace = workspace
        self.panels: dict[str, Panel] = {}
        self.docks: dict[str, QDockWidget] = {}
        for panel_type in panel_types().values():
            self._add(panel_type(workspace))
        for kind in registry.KINDS:
            if kind not in self.panels and not registry.is_built_in(
                kind, registry.method_name(kind, None)
            ):
                self._add(AnalysisPanel(workspace, kind))
        workspace.reveal.connect(self.reveal)
        workspace.sample_changed.connect(self.take_back_room)
        # The Point panel needs all of its own.
        workspace.focus_changed.connect(self.take_back_room)

    def _add(self, panel: Panel) -> QDockWidget:
        dock = QDockWidget(panel.title, self)
        self.panels[panel.name], self.docks[panel.name] = panel, dock
        dock.setObjectName(panel.name)
        dock.setWidget(panel)
        dock.visibilityChanged.connect(panel.set_on_show)
        if isinstance(panel, FindingsPanel):
            panel.room_wanted.connect(self._lend_room)
        for moved in dock.visibilityChanged, dock.dockLocationChanged, dock.topLevelChanged:
            moved.connect(lambda _: self._retitle_later.start())
        return dock

    def _lend_room(self, pixels: int) -> None:
        height, most = self.docks["findings"].height(), round(_MOST_FINDINGS_SHARE * self.height())
        if height < most:
            self._usual_height = self._usual_height or height
            self._resize_findings(min(height + pixels, most))

    def take_back_room(self) -> None:
        """What one sample's steps needed is neither left to the next sample nor saved."""
        if self._usual_height:
            self._resize_findings(self._usual_height)
        self._usual_height = None

    def _resize_findings(self, height: int) -> None:
        """At the cost of the panel below, if there is one."""
        dock = self.docks["findings"]
        beneath = (d for d in self.docks.values() if d.x() == dock.x() and d.y() > dock.y())
        if below := next((other for other in beneath if other.isVisible()), None):
            rest = dock.height() + below.height() - height
            # Qt shares the height of the tabs between the two. A second pass hands it to the lower.
            for _ in range(2):
                self.resizeDocks([dock, below], [height, rest], Qt.Orientation.Vertical)
                self.layout().activate()  # type: ignore[union-attr]
                rest += 2 * (dock.height() - height)

    def toggle_arranging(self) -> None:
        self._arranging = not self._arranging
        self._retitle()

    def _retitle(self) -> None:
        """A dock with a tab needs a title bar only to be dragged or closed."""
        for dock in self.docks.values():
            others = () if self._arranging else self.tabifiedDockWidgets(dock)
            tabbed = any(not other.isHidden() for other in others)
            blank = dock.titleBarWidget()
            if tabbed and not blank:
                dock.setTitleBarWidget(QWidget(dock))
            elif blank and not tabbed:
                dock.setTitleBarWidget(None)  # type: ignore[arg-type]
                blank.deleteLater()

    def reveal(self, name: str) -> None:
        """A kind of result that no panel draws gets a plain one."""
        if name not in self.docks:
            hosts = (
                key for key, panel in self.panels.items() if name in getattr(panel, "also", ())
            )
            name = next(hosts, name)
        if name not in self.docks:
            beside = self._tabs(AnalysisPanel.group)[0]
            dock = self._add(AnalysisPanel(self._workspace, name))
            self.addDockWidget(_SIDES[AnalysisPanel.group], dock)
            self.tabifyDockWidget(beside, dock)
        self.docks[name].show()
        self.docks[name].raise_()

    def _tabs(self, group: Group) -> list[QDockWidget]:
        return [self.docks[name] for name, panel in self.panels.items() if panel.group is group]

    def reset_layout(self) -> None:
        self._usual_height = None
        groups = [(area, self._tabs(group)) for group, area in _SIDES.items()]
        for dock in self.docks.values():
            dock.setFloating(False)
            self.removeDockWidget(dock)
        for area, docks in groups:
            self.addDockWidget(area, docks[0])
        for _, docks in groups:
            for dock in docks[1:]:
                self.tabifyDockWidget(docks[0], dock)
            for dock in reversed(docks):
                self.reveal(dock.objectName())
        self._retitle()
        self.fit_docks()

    def fit_docks(self) -> None:
        """Give the panels, wherever they stand, the sizes that suit the window's."""
        project, findings, local, diagram, barcode = (self._tabs(group)[0] for group in _SIDES)
        letter, height = self.fontMetrics().horizontalAdvance("n"), self.height()
        side = max(43 * letter, self.width() // 4)
        below = self.width() - side
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        for docks, sizes, direction in (
            ([project, findings], [21 * letter, side], across),
            ([diagram], [max(235, height * 30 // 100)], down),
            ([diagram, barcode], [below * 46 // 100, below * 54 // 100], across),
            ([findings, local], [height * 48 // 100, height * 52 // 100], down),
        ):
            # Each size holds only once those before it have been laid out.
            self.layout().activate()  # type: ignore[union-attr]
            self.resizeDocks(docks, sizes, direction)

"""The viewer and the docked panels. They are built after the first frame, to show that sooner."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from .panels.barcode import BarcodePanel
from .panels.base import Panel
from .panels.compare import ComparePanel
from .panels.diagram import DiagramPanel
from .panels.equations import EquationsPanel
from .panels.findings import FindingsPanel
from .panels.geometry import GeometryPanel
from .panels.inspector import InspectorPanel
from .panels.local import LocalPanel
from .panels.overall import OverallPanel
from .panels.project import ProjectPanel
from .panels.singular import SingularPanel
from .panels.table import TablePanel
from .viewer.viewer import Viewer
from .workspace import Workspace

_AREAS = Qt.DockWidgetArea
#: The groups of tabs, each with its side of the window.
_GROUPS: tuple[tuple[Qt.DockWidgetArea, tuple[type[Panel], ...]], ...] = (
    (_AREAS.LeftDockWidgetArea, (ProjectPanel,)),
    (_AREAS.RightDockWidgetArea, (FindingsPanel,)),
    (
        _AREAS.RightDockWidgetArea,
        (LocalPanel, OverallPanel, InspectorPanel, SingularPanel, GeometryPanel),
    ),
    (_AREAS.BottomDockWidgetArea, (DiagramPanel,)),
    (_AREAS.BottomDockWidgetArea, (BarcodePanel, EquationsPanel, TablePanel, ComparePanel)),
)


class Workbench(QMainWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.viewer = Viewer(workspace)
        self.setCentralWidget(self.viewer)
        self.setDockNestingEnabled(True)
        self._arranging = False
        self._retitle_later = QTimer(self, singleShot=True, interval=0)
        self._retitle_later.timeout.connect(self._retitle)
        self.setTabPosition(_AREAS.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setCorner(Qt.Corner.BottomRightCorner, _AREAS.RightDockWidgetArea)
        self.panels = {kind.name: kind(workspace) for _, kinds in _GROUPS for kind in kinds}
        self.docks = {name: self._dock(panel) for name, panel in self.panels.items()}
        workspace.reveal.connect(self.reveal)

    def _dock(self, panel: Panel) -> QDockWidget:
        dock = QDockWidget(panel.title, self)
        dock.setObjectName(panel.name)
        dock.setWidget(panel)
        dock.visibilityChanged.connect(panel.set_on_show)
        for moved in dock.visibilityChanged, dock.dockLocationChanged, dock.topLevelChanged:
            moved.connect(lambda _: self._retitle_later.start())
        return dock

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
        if dock := self.docks.get(name):
            dock.show()
            dock.raise_()

    def reset_layout(self) -> None:
        groups = [(area, [self.docks[kind.name] for kind in kinds]) for area, kinds in _GROUPS]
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
        project, findings, local, diagram, barcode = (docks[0] for _, docks in groups)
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

"""The main window: the opening screen, or the workbench once there is a sample."""

from __future__ import annotations

import sys
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedLayout

from .collector import Collector
from .documents import Documents
from .import_dialog import Source
from .jobs import warm_up
from .menus import Menus
from .status import StatusBar
from .theme import theme
from .welcome import Welcome
from .widgets import Banner, boxed, column
from .workspace import Workspace

if TYPE_CHECKING:
    from .workbench import Workbench

_QUIT_MS = 600
_WRITE_POLL_MS = 100
_FIRST_SIZE = QSize(1500, 920)


class MainWindow(QMainWindow):
    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.settings = settings
        theme.choose(str(settings.value("theme", "system")))
        self.workspace = Workspace()
        # Each of the window's calls into Qt gives up the GIL, and should get it back soon.
        sys.setswitchinterval(0.0005)
        Collector(self, lambda: self.workspace.jobs.idle)
        self.documents = Documents(self.workspace, settings)
        self.banner, self.recovery_banner = Banner(), Banner()
        self.welcome = Welcome(self.documents)
        self.status = StatusBar(self.documents)
        self._pages = QStackedLayout()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(
            boxed(column(self.recovery_banner, self.banner, (self._pages, 1), spacing=0))
        )
        self.setStatusBar(self.status)
        self.menus = Menus(self)
        self.setAcceptDrops(True)
        self._painted = self._laid_out = self._may_close = False
        if not self.restoreGeometry(settings.value("geometry", b"")):  # type: ignore[arg-type]
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize()))
            if self.size() != _FIRST_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.workspace.message.connect(self.banner.tell)
        self.workspace.project_changed.connect(self._turn_page)
        self.documents.recoverable.connect(self.recovery_banner.tell)
        self.documents.changed.connect(self._show_title)
        self._show_title()

    @cached_property
    def workbench(self) -> Workbench:
        from .workbench import Workbench

        workbench = Workbench(self.workspace)
        self._pages.addWidget(workbench)
        self.menus.add_workbench(workbench)
        return workbench

    def paintEvent(self, event: object) -> None:
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, self._get_ready)

    def _get_ready(self) -> None:
        self.documents.offer_recovery()
        self.workspace.task("warm up", "", lambda: warm_up(self.workspace.jobs))
        # Laying out the docks and compiling the shaders now spares the first sample the wait.
        self._pages.setCurrentWidget(self.workbench)
        self.workbench.reset_layout()
        self.workbench.restoreState(self.settings.value("docks", b""))  # type: ignore[arg-type]
        self.workbench.viewer.warm_up()
        self._laid_out = True
        self._turn_page()

    def _turn_page(self) -> None:
        has_samples = self._laid_out and self.workspace.project.samples
        self._pages.setCurrentWidget(self.workbench if has_samples else self.welcome)

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.documents.name}[*] – Variscope")
        self.setWindowModified(self.documents.modified)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.take(event.mimeData())

    def take(self, data: QMimeData) -> None:
        """Open dropped or pasted files, or read the text as a table."""
        paths = [url.toLocalFile() for url in data.urls() if url.isLocalFile()]
        for path in paths:
            # A question about unsaved work must not hold up the program that the drag came from.
            QTimer.singleShot(0, self, partial(self.documents.open, path))
        if not paths:
            self.documents.read(Source(text=data.text()), {})

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace.is_writing:
            event.ignore()
            QTimer.singleShot(_WRITE_POLL_MS, self, self.close)
            return
        if self.documents.modified and not self._may_close:
            event.ignore()
            self.documents.leave(self.close_without_asking)
            return
        self.settings.setValue("geometry", self.saveGeometry())
        if self._laid_out:
            self.settings.setValue("docks", self.workbench.saveState())
        self.settings.sync()
        self.workspace.jobs.stop(_QUIT_MS)
        self.documents.close()

    def close_without_asking(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)

"""Starting and ending the application."""

import os
import sys
from collections.abc import Callable
from typing import NoReturn

from PySide6.QtCore import QSettings, Qt, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from ..storage.recovery import home
from .theme import ICONS, theme


def application(no_screen: Callable[[], None] = lambda: None) -> QApplication:
    """The one application, made if need be. `no_screen` has the last word if it cannot be."""

    def watch(kind: QtMsgType, context: object, text: str) -> None:
        # Qt is about to abort the process, so an exception would be of no use.
        if kind == QtMsgType.QtFatalMsg:
            no_screen()
            os._exit(2)

    if isinstance(existing := QApplication.instance(), QApplication):
        return existing
    earlier_handler = qInstallMessageHandler(watch)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    app = QApplication(["variscope"])
    qInstallMessageHandler(earlier_handler)
    app.setApplicationName("Variscope")
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(ICONS / "icon.svg")))
    app.styleHints().colorSchemeChanged.connect(theme.refresh)
    return app


def settings() -> QSettings:
    return QSettings(str(home() / "settings.ini"), QSettings.Format.IniFormat)


def launch(paths: list[str], no_screen: Callable[[], None]) -> NoReturn:
    app = application(no_screen)
    from .window import MainWindow

    window = MainWindow(settings())
    window.show()
    for path in paths:
        window.documents.open(path)
    code = app.exec()
    # A compiled call may still be running, and all that needs saving is saved.
    sys.stdout.flush()
    os._exit(code)

"""Drives the real window, for the tests, the screenshots and the benchmarks."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu, QPushButton

from variscope.gui.app import application, preferences
from variscope.gui.window import MainWindow

LEFT = Qt.MouseButton.LeftButton
NO_KEY = Qt.KeyboardModifier.NoModifier


def pause(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    flat = np.frombuffer(image.constBits(), np.uint8)
    return flat.reshape(image.height(), image.width(), 4)[:, :, :3].astype(int)


def choose(button):
    """A reply that presses a standard button of a message box."""
    return lambda box: box.button(button).click()


class Driver:
    def __init__(self, size=(1280, 720)):
        application()
        self.window = MainWindow(preferences())
        self.workspace, self.projects = self.window.workspace, self.window.projects
        self.scheduler = self.workspace.scheduler
        self.window.setGeometry(0, 0, *size)
        self.window.show()
        self.window.activateWindow()
        self.wait(lambda: "workbench" in vars(self.window) or self.window.start_banner.isVisible())

    @property
    def viewer(self):
        return self.window.workbench.viewer

    @property
    def panels(self):
        return self.window.workbench.panels

    def wait(self, condition, seconds=240):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            pause(5)

    def settle(self):
        """Until no job is left and all is drawn. What one job's end starts is waited for too."""

        def calm():
            drawn = self.viewer.canvas.complete or not self.viewer.isVisible()
            return self.scheduler.idle and self.projects.commands.idle and drawn

        for _ in range(3):
            pause(10)
            self.wait(calm)

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, NO_KEY))
        self.settle()

    def example(self, name, **parameters):
        self.projects.add_example(name, **parameters)
        self.settle()

    def action(self, title):
        """The entry of the menus that reads so."""
        menus = self.window.menuBar().findChildren(QMenu)
        actions = (action for menu in menus for action in menu.actions())
        return next(a for a in actions if a.text().replace("&", "").rstrip("…") == title)

    def act(self, title):
        action = self.action(title)
        assert action.isEnabled(), title
        action.trigger()
        self.settle()

    def panel(self, name):
        self.workspace.reveal.emit(name)
        self.settle()
        return self.panels[name]

    def click(self, widget, place=None, keys=NO_KEY):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, keys, QPointF(place or widget.rect().center()).toPoint())
        self.settle()

    def press(self, parent, text):
        self.click(
            next(b for b in parent.findChildren(QPushButton) if b.isVisible() and text in b.text())
        )

    def drag(self, widget, path, keys=NO_KEY, button=LEFT):
        places = [QPoint(round(x), round(y)) for x, y in path]
        QTest.mousePress(widget, button, keys, places[0])
        for place in places[1:]:
            pause(15)
            QTest.mouseMove(widget, place)
        QTest.mouseRelease(widget, button, keys, places[-1])
        self.settle()

    def type(self, editor, text):
        editor.setText(text)
        QTest.keyClick(editor, Qt.Key.Key_Return)
        self.settle()

    def on_plot(self, figure, x, y):
        """The pixel of the figure's viewport that shows these values."""
        return figure.mapFromScene(figure.plotItem.vb.mapViewToScene(QPointF(x, y)))

    def answer(self, *replies):
        """Pass each of the next modal dialogs to one of `replies`."""

        def look():
            dialog = QApplication.activeModalWidget()
            if dialog is None:
                QTimer.singleShot(10, self.window, look)
                return
            if replies[1:]:
                self.answer(*replies[1:])
            replies[0](dialog)

        QTimer.singleShot(10, self.window, look)

    @staticmethod
    def path(path):
        """A reply that types a path into a file dialog."""

        def reply(dialog):
            assert isinstance(dialog, QFileDialog)
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()

        return reply

    def screen(self, widget=None):
        """What the screen really shows of the window, or of one of its widgets."""
        self.settle()
        pause(60)
        widget = widget or self.window
        corner = widget.mapTo(self.window, QPoint())
        area = corner.x(), corner.y(), widget.width(), widget.height()
        return self.window.screen().grabWindow(self.window.winId(), *area).toImage()

    def count(self, widget, colour, tolerance=40):
        """How many of a widget's pixels on screen are near a colour."""
        wanted = list(bytes.fromhex(colour[1:]))
        return int((np.abs(pixels(self.screen(widget)) - wanted).max(axis=2) <= tolerance).sum())

    def quit(self):
        """Without a question about unsaved work."""
        if not self.projects.has_ended:
            self.projects.end()
        self.wait(lambda: not self.window.isVisible())
        assert self.scheduler.stop(120_000)
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

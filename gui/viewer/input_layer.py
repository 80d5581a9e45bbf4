"""A transparent widget over the canvas: it takes mouse and keys, and paints legend and lasso."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from ...storage.project import HIDDEN
from ..colouring import LegendEntry
from ..widgets import selection_mode
from .annotations import annotate, turned
from .scene import Camera, Scene

_CLICK_PIXELS = 4
_PICK_PIXELS = 9
_ARROWS = {
    Qt.Key.Key_Left: (-20, 0),
    Qt.Key.Key_Right: (20, 0),
    Qt.Key.Key_Up: (0, -20),
    Qt.Key.Key_Down: (0, 20),
}
_ZOOM_KEYS = {Qt.Key.Key_Plus: 1.25, Qt.Key.Key_Equal: 1.25, Qt.Key.Key_Minus: 0.8}


class InputLayer(QWidget):
    """`tool` is "orbit", "lasso" or "box"."""

    camera_moved = Signal(object)
    #: A mask of rows, and whether to replace, add or subtract.
    selected = Signal(object, str)
    #: A row, or None for empty space.
    picked = Signal(object)
    hovered = Signal(object)
    #: A position in the view.
    probed = Signal(object)
    resized = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.tool = "orbit"
        self.legend: list[tuple[QRectF, LegendEntry]] = []
        self._path: list[QPointF] = []
        self._dragged = False
        self._projected: np.ndarray | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("The cloud. Arrow keys turn it, and plus and minus zoom.")

    def show_scene(self, scene: Scene | None) -> None:
        self.scene, self._projected = scene, None
        self.update()

    def resizeEvent(self, event: object) -> None:
        self._projected = None
        self.resized.emit()

    def projected(self) -> np.ndarray:
        assert self.scene
        if self._projected is None:
            self._projected = self.scene.project(self.scene.positions, self.width(), self.height())
        return self._projected

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.scene is None:
            return
        with QPainter(self) as painter:
            colours = self.scene.colours
            self.legend = annotate(painter, self.scene, self.width(), self.height())
            if self._dragged and len(self._path) > 1:
                fill = QColor(colours.accent)
                painter.setPen(QPen(fill, 1.5))
                fill.setAlpha(40)
                painter.setBrush(fill)
                painter.drawPolygon(self._outline())

    def _outline(self) -> QPolygonF:
        corners = QRectF(self._path[0], self._path[-1]).normalized()
        return QPolygonF(corners) if self.tool == "box" else QPolygonF(self._path)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._path, self._dragged = [event.position()], False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.scene is None:
            return
        place = event.position()
        if not (self._path and event.buttons()):
            on_legend = self._legend_entry(place) is not None
            idle = (
                Qt.CursorShape.ArrowCursor if self.tool == "orbit" else Qt.CursorShape.CrossCursor
            )
            self.setCursor(Qt.CursorShape.PointingHandCursor if on_legend else idle)
            self.hovered.emit(None if on_legend else self._row_at(place))
            return
        step = place - self._path[-1]
        self._dragged |= step.manhattanLength() > _CLICK_PIXELS
        if not self._dragged:
            return
        left = event.buttons() == Qt.MouseButton.LeftButton
        if left and self.tool != "orbit":
            self._path.append(place)
            self.update()
        else:
            self._path = [place]
            self._move(step.x(), step.y(), pan=not left or _shifted(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.scene and self._path and event.button() == Qt.MouseButton.LeftButton:
            mode = selection_mode(event.modifiers())
            if len(self._path) > 1:
                self.selected.emit(self._inside(self._outline()), mode)
            elif not self._dragged and (entry := self._legend_entry(event.position())):
                self.selected.emit(self.scene.colouring.levels == entry.level, mode)
            elif not self._dragged:
                self.picked.emit(self._row_at(event.position()))
        self._path, self._dragged = [], False
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if self.scene and self._legend_entry(place) is None:
            self.probed.emit(
                self.scene.unproject(place.x(), place.y(), self.width(), self.height())
            )

    def leaveEvent(self, event: object) -> None:
        self.hovered.emit(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(1.0015 ** event.angleDelta().y(), event.position() - self.rect().center())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS:
            self._move(*_ARROWS[key], pan=_shifted(event))
        elif key in _ZOOM_KEYS:
            self._zoom(_ZOOM_KEYS[key], QPointF())
        elif self.scene and 0 <= (place := key - Qt.Key.Key_1) < min(9, len(self.legend)):
            self.selected.emit(
                self.scene.colouring.levels == self.legend[place][1].level, "replace"
            )
        else:
            super().keyPressEvent(event)

    def _move(self, dx: float, dy: float, pan: bool) -> None:
        if self.scene:
            camera, size = self.scene.camera, (self.width(), self.height())
            if pan or self.scene.flat:
                self._aim(camera.panned(dx, dy, *size))
            else:
                self._aim(turned(self.scene, camera.orbited(dx, dy), self.font(), *size))

    def _zoom(self, factor: float, about: QPointF) -> None:
        if self.scene:
            size = self.width(), self.height()
            self._aim(self.scene.camera.zoomed(factor, about.x(), about.y(), *size))

    def _aim(self, camera: Camera) -> None:
        # The next event may come before the viewer has answered this one.
        assert self.scene
        self.scene = replace(self.scene, camera=camera)
        self.camera_moved.emit(camera)

    def _legend_entry(self, place: QPointF) -> LegendEntry | None:
        return next((entry for box, entry in self.legend if box.contains(place)), None)

    def _row_at(self, place: QPointF) -> int | None:
        """The frontmost point under the cursor, or else the closest one near it."""
        assert self.scene
        x, y, nearness = self.projected()
        rows = np.flatnonzero(np.abs(x - place.x()) <= _PICK_PIXELS)
        gaps = np.hypot(x[rows] - place.x(), y[rows] - place.y())
        near = (gaps <= _PICK_PIXELS) & (self.scene.marks[rows] < HIDDEN)
        rows, gaps = rows[near], np.maximum(gaps[near], self.scene.point_size / 2)
        return int(rows[np.lexsort((-nearness[rows], gaps))[0]]) if len(rows) else None

    def _inside(self, outline: QPolygonF) -> np.ndarray:
        stencil = QImage(self.size(), QImage.Format.Format_Grayscale8)
        stencil.fill(0)
        with QPainter(stencil) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawPolygon(outline, Qt.FillRule.WindingFill)
        pixels = np.frombuffer(stencil.constBits(), np.uint8).reshape(self.height(), -1)
        x, y, _ = self.projected()
        inside = (x >= 0) & (x < self.width()) & (y >= 0) & (y < self.height())
        inside[inside] = pixels[y[inside].astype(int), x[inside].astype(int)] > 0
        return inside


def _shifted(event: QMouseEvent | QKeyEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)

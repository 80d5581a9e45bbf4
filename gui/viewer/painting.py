"""Draws a scene with no OpenGL: for the flat view, exported pictures and the report."""

import numpy as np
from PySide6.QtCore import QBuffer, QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from ...engine.space.subsample import some_rows
from ...storage.project import HIDDEN, SELECTED
from ..colouring import rgb
from .legend import paint_legend
from .scene import UNSELECTED_FADE, PlacedOverlay, Scene

_LIVE_POINTS = 50_000
_LIVE_STROKES = 6_000
#: An exported picture looks like a viewer of this height, enlarged.
_NOMINAL_HEIGHT = 520


class FlatCanvas(QWidget):
    """Takes over where there is no OpenGL. Of a large sample it draws an unbiased subset."""

    complete = True

    def __init__(self) -> None:
        super().__init__()
        self.widget = self
        self._scene: Scene | None = None
        self._image: QImage | None = None

    def show_scene(self, scene: Scene | None) -> None:
        self._scene, self._image = scene, None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._scene is None:
            return
        if self._image is None or self._image.deviceIndependentSize().toSize() != self.size():
            ratio = self.devicePixelRatioF()
            self._image = paint_scene(self._scene, self.width(), self.height(), ratio, live=True)
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)


def picture(scene: Scene, width: int, height: int) -> bytes:
    """A PNG of the scene with its legend, at any size in pixels. It may run on any thread."""
    ratio = max(1.0, min(width, height) / _NOMINAL_HEIGHT)
    # Drawing larger and shrinking smooths the edges of the points.
    smoothing = 2 if width * height < 8_000_000 else 1
    image = paint_scene(scene, width / ratio, height / ratio, ratio * smoothing).scaled(
        width, height, mode=Qt.TransformationMode.SmoothTransformation
    )
    image.setDevicePixelRatio(ratio)
    with QPainter(image) as painter:
        paint_legend(painter, scene.colouring, scene.colours, height / ratio)
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def paint_scene(
    scene: Scene, width: float, height: float, ratio: float, live: bool = False
) -> QImage:
    """`width` and `height` are in logical pixels, each of which is `ratio` real ones."""
    rows = np.flatnonzero(scene.marks < HIDDEN)
    if live:
        rows = rows[some_rows(len(rows), _LIVE_POINTS)]
    pixels = _point_pixels(scene, rows, round(width * ratio), round(height * ratio), ratio)
    image = QImage(pixels.data, pixels.shape[1], len(pixels), QImage.Format.Format_RGB32).copy()
    image.setDevicePixelRatio(ratio)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, not live)
        for overlay in scene.overlays:
            _paint_overlay(painter, scene, overlay, width, height, _LIVE_STROKES if live else None)
    return image


def _point_pixels(
    scene: Scene, rows: np.ndarray, width: int, height: int, ratio: float
) -> np.ndarray:
    """Each pixel takes the colour of the nearest point on it, more solid the more points are."""
    x, y, nearness = scene.project(scene.positions[rows], width, height)
    behind = scene.has_selection & (scene.marks[rows] != SELECTED)
    radius = scene.point_size * ratio / 2
    pad = int(radius) + 1
    inside = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height))
    order = inside[np.lexsort((nearness[inside], ~behind[inside]))]
    fade = scene.depth_fade * np.clip(0.4 - 0.6 * nearness[order], 0, 1)
    fade = np.maximum(fade, behind[order] * UNSELECTED_FADE)[:, None]
    paper = np.array(rgb(scene.colours.paper), np.float32)
    inks = scene.colouring.table[scene.colouring.levels[rows[order]]] * (1 - fade) + paper * fade

    stride = width + 2 * pad
    centres = (y[order].astype(int) + pad) * stride + x[order].astype(int) + pad
    front = np.full((height + 2 * pad) * stride, -1, np.int32)
    layers = np.zeros(len(front), np.int32)
    occupied, last, counts = np.unique(centres[::-1], return_index=True, return_counts=True)
    nearest = (len(order) - 1 - last).astype(np.int32)
    dy, dx = np.mgrid[-pad : pad + 1, -pad : pad + 1]
    for step in (dy * stride + dx)[np.hypot(dx, dy) <= radius]:
        covered = occupied + step
        front[covered] = np.maximum(front[covered], nearest)
        layers[covered] += counts

    inked = np.flatnonzero(layers)
    solidity = (1 - (1 - scene.style["opacity"]) ** layers[inked])[:, None]
    red, green, blue = (paper + (inks[front[inked]] - paper) * solidity).astype(np.uint32).T
    pixels = np.full(len(front), QColor(scene.colours.paper).rgb(), np.uint32)
    pixels[inked] = 0xFF000000 | red << 16 | green << 8 | blue
    return np.ascontiguousarray(pixels.reshape(-1, stride)[pad:-pad, pad:-pad])


def _paint_overlay(
    painter: QPainter,
    scene: Scene,
    overlay: PlacedOverlay,
    width: float,
    height: float,
    most: int | None,
) -> None:
    def stride(items: np.ndarray) -> slice:
        return slice(None, None, 1 + len(items) // most if most else 1)

    places = scene.project(overlay.vertices, width, height)[:2].T
    ink = QColor(getattr(scene.colours, overlay.colour))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    if overlay.triangles is not None:
        some = stride(overlay.triangles)
        shading = overlay.shading(scene.camera.rotation(scene.flat))
        for corners, opacity in zip(places[overlay.triangles[some]], shading[some], strict=True):
            painter.setOpacity(opacity)
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners.tolist()]))
    painter.setOpacity(1)
    if overlay.dots is not None:
        some = stride(places)
        for place, weight in zip(places[some].tolist(), overlay.dots[some].tolist(), strict=True):
            radius = (scene.point_size + 7) * weight / 2
            painter.drawEllipse(QPointF(*place), radius, radius)
    if overlay.edges is not None:
        painter.setOpacity(1 if overlay.bold else 0.3)
        painter.setPen(QPen(ink, 2 if overlay.bold else 1))
        ends = places[overlay.edges[stride(overlay.edges)]].reshape(-1, 4)
        painter.drawLines([QLineF(*line) for line in ends.tolist()])

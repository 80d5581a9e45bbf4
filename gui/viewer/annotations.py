"""The legend and the axes round the cloud, and the camera that leaves room for them."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from ..colouring import LegendEntry
from .axes import MARGINS, paint_axes
from .legend import Legend
from .scene import Camera, Scene

#: The share of the view that stays free on each side of the cloud.
_AIR = 0.07


def annotate(
    painter: QPainter, scene: Scene, width: float, height: float
) -> list[tuple[QRectF, LegendEntry]]:
    """Returns where each entry of the legend lies."""
    legend = Legend(scene.colouring, painter.font(), width, height)
    paint_axes(painter, scene, width, height, legend.right)
    return legend.paint(painter, scene.colours)


def fitted(scene: Scene, font: QFont, width: float, height: float) -> Scene:
    """With the camera moved so that the bulk of the cloud fills the view beside the legend."""
    (low, high), size = _reach(scene, scene.camera), np.array([width, height])
    start, end = _room(scene, font, width, height)
    extent = np.maximum(high - low, 0.1)
    scale = (np.maximum(end - start, size / 4) / extent).min()
    # The cloud stays in the middle where it can, so that another colouring does not move it.
    centre = np.maximum(size / 2, start + scale * extent / 2)
    return replace(scene, camera=_aimed(scene.camera, size, scale, (low + high) / 2, centre))


def turned(scene: Scene, camera: Camera, font: QFont, width: float, height: float) -> Camera:
    """The scene's `camera` after a turn, drawn back if a cloud that was whole would be cropped."""
    size, scale = np.array([width, height]), camera.pixels_per_unit(width, height)
    origin = size / 2 + scale * np.array([camera.pan_x, camera.pan_y])
    before = origin + scale * _reach(scene, scene.camera)
    if (before[0] < 0).any() or (before[1] > size).any():
        return camera
    start, end = _room(scene, font, width, height)
    start, end = np.minimum(start, before[0]), np.maximum(end, before[1])
    low, high = _reach(scene, camera)
    middle, extent = (low + high) / 2, np.maximum(high - low, 0.1)
    least = min(scale, ((end - start) / extent).min())
    centre = (origin + scale * middle).clip(start + least * extent / 2, end - least * extent / 2)
    return _aimed(camera, size, least, middle, centre)


def _reach(scene: Scene, camera: Camera) -> np.ndarray:
    """The lower left and the upper right corner of what must be shown, along the camera's axes."""
    seen = camera.rotation(scene.flat)[:2] @ scene.outline().T
    return np.array([seen.min(axis=1), seen.max(axis=1)])


def _room(scene: Scene, font: QFont, width: float, height: float) -> tuple[np.ndarray, np.ndarray]:
    """The same corners of the part of the view that the cloud may fill, in pixels."""
    before = after = _AIR * min(width, height) * np.ones(2)
    if scene.has_ticks:
        before = MARGINS * QFontMetricsF(font).height()
        # A turned box leaves some room beside it, but a long name slants below its lowest corner.
        before, after = before * (1 if scene.flat else np.array([0.7, 1.1])), before / 3
    legend = Legend(scene.colouring, font, width, height)
    return before + np.array([legend.right, 0]), np.array([width, height]) - after


def _aimed(
    camera: Camera, size: np.ndarray, scale: float, seen: np.ndarray, pixel: np.ndarray
) -> Camera:
    """With `scale` pixels to a unit, and the place `seen` at this pixel."""
    pan_x, pan_y = ((pixel - size / 2) / scale - seen).tolist()
    return replace(camera, zoom=float(2 * scale / size.min()), pan_x=pan_x, pan_y=pan_y)

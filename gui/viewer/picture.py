"""The cloud as a file: what the screen shows, on paper of any size. Any thread may make it."""

from dataclasses import replace

from PySide6.QtCore import QSize
from PySide6.QtGui import QFont, QFontInfo, QPainter
from PySide6.QtWidgets import QApplication

from ..figures.paper import Paper
from .annotations import annotate, fitted
from .painting import paint_scene
from .scene import Scene

#: A zoom may push a tip of the cloud out of the view, which the user does not mean to crop.
_WHOLE_SHARE = 0.9


def picture(scene: Scene, paper: Paper, suffix: str, screen: QSize | None = None) -> bytes:
    """`screen` is the size of the view that shows the scene, if one does."""
    font = QFont(QApplication.font())
    font.setPixelSize(QFontInfo(font).pixelSize())
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    width, height = paper.area.width(), paper.area.height()
    scene = _framed(scene, font, width, height, screen)

    def draw(painter: QPainter) -> None:
        painter.setClipRect(0, 0, round(width + 0.5), round(height + 0.5))
        paint_scene(painter, scene, width, height, paper.scale(".png"))
        painter.setFont(font)
        annotate(painter, scene, width, height)

    return paper.file(suffix, draw)


def _framed(scene: Scene, font: QFont, width: float, height: float, screen: QSize | None) -> Scene:
    """A cloud that is all on screen fills the paper. A close-up keeps all that it shows."""
    if screen is None:
        return fitted(scene, font, width, height)
    across, down = screen.width(), screen.height()
    on_screen = scene.camera.pixels_per_unit(across, down)
    x, y, _ = scene.project(scene.bulk(), across, down)
    if ((x >= 0) & (x <= across) & (y >= 0) & (y <= down)).mean() >= _WHOLE_SHARE:
        scene = fitted(scene, font, width, height)
    else:
        zoom = 2 * on_screen * min(width / across, height / down) / min(width, height)
        scene = replace(scene, camera=replace(scene.camera, zoom=zoom))
    # The points cover as much of the cloud as they do on screen.
    return replace(scene, enlargement=scene.camera.pixels_per_unit(width, height) / on_screen)

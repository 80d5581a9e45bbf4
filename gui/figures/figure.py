"""The base of every plot: themed, and able to save itself for print."""

import html
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QApplication, QGraphicsItem, QSizePolicy

from ..theme import LIGHT, Colours, theme
from ..widgets import tip
from .paper import Paper

_REPORT_PAPER = Paper()


class _Axis(pg.AxisItem):
    """On a logarithmic axis, ticks at round numbers that leave each other room."""

    def logTickValues(self, low: float, high: float, size: float, standard: Any) -> list:
        if not (np.isfinite([low, high]).all() and -300 < low < high < 300):
            return []
        room = max(2, size // (24 if self.orientation == "left" else 42))
        decades = np.arange(np.floor(low), np.ceil(high) + 1)
        for steps in (
            np.arange(1, 10, 0.5),
            np.arange(1, 10),
            (1, 1.5, 2, 3, 5, 7),
            (1, 2, 5),
            (1, 3),
            (1,),
        ):
            ticks = np.add.outer(decades, np.log10(steps)).ravel()
            ticks = ticks[(low <= ticks) & (ticks <= high)]
            if len(ticks) < 2 or np.diff(ticks).min() * room >= high - low:
                break
        return [(1, ticks[:: int(np.ceil(len(ticks) / room)) or 1].tolist())]

    def logTickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [f"{10.0**value:g}" for value in values]


class Figure(pg.PlotWidget):
    """A subclass's `draw` makes the whole picture from `content`, so a copy can be printed."""

    #: The position in the plot's own coordinates, or None on leaving it.
    pointed = Signal(object)
    clicked = Signal(object)

    def __init__(self, printed: bool = False) -> None:
        axes = {side: _Axis(side) for side in ("left", "bottom")}
        super().__init__(enableMenu=False, axisItems=axes)
        self.printed = printed
        #: Device pixels in one logical pixel, which pyqtgraph's pens do not allow for.
        self.pixel = self.devicePixelRatioF()
        self.content: Any = None
        self.setMinimumSize(130, 90)
        self.setAntialiasing(True)
        self.plotItem.layout.setContentsMargins(*((6, 8, 10, 4) if printed else (2, 6, 8, 0)))
        self.plotItem.autoBtn.clicked.disconnect()
        self.plotItem.autoBtn.clicked.connect(self.reset_range)
        for side in "left", "bottom":
            self.getAxis(side).enableAutoSIPrefix(False)
            self.getAxis(side).setStyle(maxTickLevel=1, tickLength=3, hideOverlappingLabels=8)
        self.scene().sigMouseMoved.connect(self._moved)
        self.scene().sigMouseClicked.connect(self._clicked)
        if not printed:
            theme.changed.connect(self.redraw)
        self.redraw()

    def sizeHint(self) -> QSize:
        return QSize(200, 120)

    @property
    def colours(self) -> Colours:
        return LIGHT if self.printed else theme.colours

    def present(self, content: Any, keep_range: bool = False) -> None:
        self.content = content
        self.redraw()
        if not keep_range:
            self.reset_range()

    def redraw(self) -> None:
        self.plotItem.clear()
        if self.plotItem.legend is not None:
            # Entries that stand for no curve outlive the plot's own clearing.
            self.plotItem.legend.clear()
        self.setBackground(self.colours.paper)
        for side in "left", "bottom":
            axis = self.getAxis(side)
            axis.setPen(self.pen(self.colours.muted if self.printed else self.colours.line))
            axis.setTextPen(self.colours.text if self.printed else self.colours.muted)
        self.plotItem.setVisible(self.content is not None)
        if self.content is not None:
            self.draw(self.content)

    def draw(self, content: Any) -> None:
        raise NotImplementedError

    def reset_range(self) -> None:
        self.plotItem.enableAutoRange()

    def pen(
        self, colour: Any, width: float = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine
    ) -> QPen:
        return pg.mkPen(colour, width=width * self.pixel, style=style)

    def label_axes(self, bottom: str, left: str) -> None:
        for side, text in ("bottom", bottom), ("left", left):
            self.name_axis(side, text)

    def name_axis(self, side: str, name: str) -> None:
        self.setLabel(side, html.escape(name) or None)

    def set_caption(self, caption: str) -> None:
        """Above the plot, in as many lines as it takes."""
        # The axis and a legend take about a fifth of the width.
        share = 0.8 * self.width() / (self.fontMetrics().horizontalAdvance(caption) or 1)
        letters = share * len(caption)
        lines = textwrap.wrap(caption, max(20, int(letters)))
        text = "<br>".join(map(html.escape, lines)) or None
        size = f"{self.font().pointSizeF():g}pt"
        self.plotItem.setTitle(text, color=self.colours.text, size=size, justify="left")
        if lines:
            height = (len(lines) + 0.3) * self.fontMetrics().height()
            self.plotItem.titleLabel.setMaximumHeight(height)
            self.plotItem.layout.setRowFixedHeight(0, height)

    def key(self, corner: tuple[int, int] | None = None) -> pg.LegendItem:
        """The legend: in print, beside the plot; on screen, only if it is given a corner."""
        if self.printed and self.plotItem.legend is None:
            self.plotItem.legend = pg.LegendItem(verSpacing=-6)
            # Or it would keep its size when the rest is scaled to the paper.
            self.plotItem.legend.setFlag(
                QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations, False
            )
            self.plotItem.layout.addItem(self.plotItem.legend, 2, 3, Qt.AlignmentFlag.AlignTop)
            self.plotItem.legend.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        elif not self.printed:
            self.addLegend(verSpacing=-6).setOffset(corner or (0, 0))
        self.plotItem.legend.setLabelTextColor(self.colours.text)
        self.plotItem.legend.setVisible(self.printed or corner is not None)
        return self.plotItem.legend

    def band(self, low: float, high: float, orientation: str) -> None:
        """Shade an interval behind everything else."""
        fill = pg.mkColor(self.colours.accent)
        fill.setAlpha(34)
        region = pg.LinearRegionItem((low, high), orientation, fill, pg.mkPen(None), movable=False)
        region.setZValue(-10)
        self.addItem(region, ignoreBounds=True)

    def rule(self, position: float, angle: int, colour: str, **options: Any) -> pg.InfiniteLine:
        pen = self.pen(colour, 1.5, Qt.PenStyle.DashLine)
        line = pg.InfiniteLine(position, angle, pen, **options)
        self.addItem(line, ignoreBounds=True)
        return line

    def _inside(self, place: QPointF) -> QPointF | None:
        box = self.plotItem.vb
        if self.content is None or not box.sceneBoundingRect().contains(place):
            return None
        return box.mapSceneToView(place)

    def _moved(self, place: QPointF) -> None:
        self.pointed.emit(self._inside(place))

    def _clicked(self, event: Any) -> None:
        place = self._inside(event.scenePos())
        if place is not None and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(place)

    def leaveEvent(self, event: Any) -> None:
        super().leaveEvent(event)
        self.pointed.emit(None)

    def as_file(self, suffix: str, paper: Paper, names: Mapping[str, str]) -> bytes:
        """What is on show, in light colours. Unless the user has zoomed, it is fitted anew."""
        is_automatic = self.plotItem.vb.autoRangeEnabled()
        ranges = [
            None if fits else r for fits, r in zip(is_automatic, self.viewRange(), strict=True)
        ]
        return printed(type(self), self.content, suffix, ranges, paper, names)


def printed(
    kind: type[Figure],
    content: Any,
    suffix: str,
    ranges: Any = (),
    paper: Paper = _REPORT_PAPER,
    names: Mapping[str, str] | None = None,
) -> bytes:
    """A figure as the bytes of a file. `ranges` holds that of each axis, or None.

    `names` replace those of the axes on the "bottom" or the "left".
    """
    figure = kind(printed=True)
    figure.pixel = paper.scale(suffix)
    figure.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    figure.setFixedSize(paper.area.toSize())
    figure.show()
    figure.present(content)
    if any(ranges):
        figure.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
        figure.redraw()
    for side, name in (names or {}).items():
        figure.name_axis(side, name)
    # The axes learn their widths only by being painted.
    for _ in range(2):
        figure.grab()
        QApplication.sendPostedEvents(figure.plotItem)
    # Symbols ignore the painter's scale, but not a picture's ratio of pixels.
    options = {"antialias": True, "resolutionScale": 1 if suffix == ".png" else figure.pixel}
    for item in figure.scene().items():
        if hasattr(item, "setExportMode"):
            item.setExportMode(True, options)

    def draw(painter: QPainter) -> None:
        area = QRectF(QPointF(), paper.area)
        painter.fillRect(area, LIGHT.paper)
        figure.scene().render(painter, area, area)

    data = paper.file(suffix, draw)
    figure.close()
    figure.deleteLater()
    return data


def named(figure: Figure, name: str, help: str) -> Any:
    """Give a figure its name in menus, and a tooltip."""
    figure.setAccessibleName(name)
    return tip(figure, help)

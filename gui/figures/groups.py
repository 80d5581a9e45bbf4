"""Dimension with its interval for each group, above the groups' pieces and loops."""

import html
import math
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from ...engine.findings.comparison import Comparison
from ...engine.findings.groups import Row
from .. import offscreen
from ..theme import DISTINCT
from .figure import Figure, printed

#: The share of ink in a dot's filling.
_FILLS = {"sure": 1, "likely": 0.35, "unsure": 0}
_COUNTS = {"sure": "{}", "likely": "({})", "unsure": "{}?"}
_KEY = "Filled dot, 1: sure.   Pale dot, (1): likely.   Open dot, 1?: unsure.   Bars: intervals."
_SHORT_KEY = "Filled dot: sure.   Pale: likely.   Open: unsure.   Bars: intervals."
#: The share of a group's place over which its series are spread.
_SPREAD = 0.6
#: The most lines of text that the names may be high, on screen and in print.
_NAME_LINES = {False: 3.2, True: 6}
#: For the key of colours on screen: the most pixels of one entry, and the most lines.
_WIDEST_KEY, _KEY_LINES = 140, 2
#: The sine of the angle of slanted names, and the share of the usual size that their type has.
_SLANT, _SMALLER = np.sqrt(0.5), 0.85
#: In pixels, between names.
_GAP = 3
_WRAPPED = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
_CENTRED = Qt.AlignmentFlag.AlignCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Arrangement(NamedTuple):
    """`series[name][x]` is the row drawn at `places[x]`, if there is one."""

    title: str
    places: list[str]
    series: dict[str, list[Row | None]]

    @property
    def colours(self) -> dict[str, str]:
        """Of the series, if there are several and few enough to tell apart."""
        is_keyed = 1 < len(self.series) <= len(DISTINCT)
        return dict(zip(self.series, DISTINCT, strict=False)) if is_keyed else {}

    def x(self, series: int) -> np.ndarray:
        count = len(self.series)
        return np.arange(len(self.places)) + _SPREAD * (series - (count - 1) / 2) / count


def arranged(comparison: Comparison) -> Arrangement:
    """With samples and classes both, a line follows each class, unless colours run out."""
    rows, keys = comparison.rows, list(comparison.headings)
    names = {key: list(dict.fromkeys(row[key] for row in rows)) for key in keys}
    if len(keys) == 1:
        return Arrangement(comparison.title, names[keys[0]], {"": list(rows)})
    if len(names["group"]) > max(len(DISTINCT), len(names["sample"])):
        keys.reverse()
    across, lines = keys
    found = {(row[across], row[lines]): row for row in rows}
    series = {n: [found.get((place, n)) for place in names[across]] for n in names[lines]}
    return Arrangement(comparison.title if across == "group" else "", names[across], series)


class GroupsFigure(Figure):
    def __init__(self, printed: bool = False) -> None:
        self._foot: _Foot | None = None
        self._arrangement = Arrangement("", [], {})
        super().__init__(printed)
        self.plotItem.hideAxis("bottom")
        self.plotItem.vb.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self._foot = _Foot(self)
        self.plotItem.layout.addItem(self._foot, 4, 0, 1, 4)

    def draw(self, comparison: Comparison) -> None:
        arrangement = self._arrangement = arranged(comparison)
        self.setLabel("left", "Dimension")
        self.plotItem.showGrid(y=True, alpha=0.12)
        several = len(arrangement.series) > 1
        self.key().setVisible(self.printed and bool(arrangement.colours))
        if self.printed and several and not arrangement.title:
            self.key().addItem(pg.PlotDataItem(pen=None), html.escape(comparison.title))
        for place, (name, rows) in enumerate(arrangement.series.items()):
            ink, x = arrangement.colours.get(name, self.colours.accent), arrangement.x(place)
            if several:
                y, title = _values(rows, "dimension"), html.escape(name)
                self.plot(x, y, pen=self.pen(ink), connect="finite", name=title, antialias=True)
            self._draw_dots(x, rows, ink, 6 if several else 9)
        assert self._foot
        self._foot.show_groups(arrangement)

    def name_axis(self, side: str, name: str) -> None:
        if side == "bottom" and self._foot:
            self._foot.show_groups(self._arrangement._replace(title=name))
        else:
            super().name_axis(side, name)

    def _draw_dots(self, x: np.ndarray, rows: list[Row | None], ink: str, size: int) -> None:
        y, low, high = (_values(rows, f"dimension{end}") for end in ("", " low", " high"))
        known = np.isfinite(y)
        # An interval with no end runs off the plot.
        ends = np.c_[np.nan_to_num(low), np.nan_to_num(high, nan=2 * self._top())][known]
        self.plot(
            np.repeat(x[known], 2), ends.ravel(), connect="pairs", pen=self.pen(ink, size / 7)
        )
        fills = [
            _mixed(ink, self.colours.paper, _FILLS[row["dimension sureness"]])
            for row in rows
            if row and row["dimension"] is not None
        ]
        dots = pg.ScatterPlotItem(
            x[known], y[known], size=size, pen=self.pen(ink, 1.2), brush=fills
        )
        dots.setZValue(1)
        self.addItem(dots)

    def _top(self) -> float:
        rows = self.content.rows
        return float(np.nanmax([1, *_values(rows, "dimension"), *_values(rows, "dimension high")]))

    def reset_range(self) -> None:
        if self.content:
            across = -0.5, len(self._arrangement.places) - 0.5
            self.setRange(xRange=across, yRange=(0, 1.08 * self._top()), padding=0)

    def row_near(self, point: QPointF) -> Row | None:
        """The group whose dot is nearest, among those at the place pointed to."""
        arrangement, place = self._arrangement, round(point.x())
        if not 0 <= place < len(arrangement.places):
            return None
        width, height = self.plotItem.vb.viewPixelSize()
        nearest, least = None, np.inf
        for series, rows in enumerate(arrangement.series.values()):
            if row := rows[place]:
                across = (arrangement.x(series)[place] - point.x()) / width
                gap = np.hypot(across, ((row["dimension"] or 0) - point.y()) / height)
                if gap < least:
                    nearest, least = row, gap
        return nearest


def groups_file(comparison: Comparison, suffix: str) -> bytes:
    """The figure as the bytes of a file, for a program that has no window."""
    offscreen.application()
    return printed(GroupsFigure, comparison, suffix.lower())


class _Foot(pg.GraphicsWidget):
    """Below the plot: the names, slanted if they must be, the counts, and the key."""

    def __init__(self, figure: GroupsFigure) -> None:
        super().__init__()
        self._figure, self._box = figure, figure.plotItem.vb
        self._arrangement = Arrangement("", [], {})
        self._box.sigResized.connect(self._fit)
        self._box.sigXRangeChanged.connect(self._fit)

    def show_groups(self, arrangement: Arrangement) -> None:
        self._arrangement = arrangement
        self._fit()

    @property
    def _metrics(self) -> QFontMetricsF:
        return QFontMetricsF(self._figure.font())

    @property
    def _step(self) -> float:
        """The width of one group's place."""
        return self._box.width() / max(np.ptp(self._box.viewRange()[0]), 1e-9)

    def _counts(self) -> dict[str, list[str]]:
        series = self._arrangement.series
        if len(series) != 1:
            return {}
        rows = next(iter(series.values()))
        return {key.capitalize(): [_count(r, key) for r in rows] for key in ("pieces", "loops")}

    def _room_for_names(self) -> tuple[float, bool]:
        """Their height, and whether they are slanted, as they are if wrapping is not enough."""
        metrics, names = self._metrics, self._arrangement.places
        most = _NAME_LINES[self._figure.printed] * metrics.height()
        place = QRectF(0, 0, self._step - _GAP, 0)
        wrapped = [metrics.boundingRect(place, _WRAPPED, name) for name in names]
        if all(box.width() <= place.width() and box.height() <= most for box in wrapped):
            return max((box.height() for box in wrapped), default=0), False
        longest = _SMALLER * max(map(metrics.horizontalAdvance, names)) + _GAP
        return min(_SLANT * (longest + metrics.height()), most), True

    def _key_columns(self) -> int:
        """As many as leave the names whole, unless that takes too many lines."""
        widths = [self._metrics.horizontalAdvance(f"● {n} ") for n in self._arrangement.colours]
        if not widths:
            return 1
        fitting = max(int(self._box.width() / min(max(widths), _WIDEST_KEY)), 1)
        lines = min(math.ceil(len(widths) / fitting), _KEY_LINES)
        return math.ceil(len(widths) / lines)

    def _fit(self) -> None:
        line, printed = self._metrics.height(), self._figure.printed
        lines = len(self._counts()) + bool(self._arrangement.title) * printed + 1.5 * printed
        lines += 0 if printed else math.ceil(len(self._arrangement.colours) / self._key_columns())
        titles = max(map(self._metrics.horizontalAdvance, ("Pieces", "Loops")))
        self._figure.getAxis("left").setWidth(titles + 12)
        self.setFixedHeight(round(line * lines + self._room_for_names()[0] + 6))
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        figure, arrangement, line = self._figure, self._arrangement, self._metrics.height()
        painter.setFont(figure.font())
        box = self._box.mapRectToItem(self, self._box.rect())
        painter.setPen(figure.pen(figure.colours.muted if figure.printed else figure.colours.line))
        painter.drawLine(QPointF(box.left(), 0), QPointF(box.right(), 0))
        painter.setPen(QColor(figure.colours.text))
        places = range(len(arrangement.places))
        x = {p: self._box.mapFromViewToItem(self, QPointF(p, 0)).x() for p in places}
        x = {place: at for place, at in x.items() if box.left() <= at <= box.right()}
        top = 3.0
        top += self._write_names(painter, top, {at: arrangement.places[p] for p, at in x.items()})
        if figure.printed and arrangement.title:
            _write_fitted(painter, {box.center().x(): arrangement.title}, top, box.width())
            top += line
        painter.setPen(QColor(figure.colours.text if figure.printed else figure.colours.muted))
        for title, cells in self._counts().items():
            painter.drawText(QRectF(0, top, box.left() - 4, line), _RIGHT, title)
            _write_fitted(painter, {at: cells[place] for place, at in x.items()}, top, self._step)
            top += line
        if figure.printed:
            painter.setPen(QColor(figure.colours.muted))
            width = self.size().width()
            key = _KEY if self._counts() else _SHORT_KEY
            _write_fitted(painter, {width / 2: key}, top + line / 2, width)
        else:
            columns = self._key_columns()
            room = min(box.width() / columns, _WIDEST_KEY)
            for place, (name, ink) in enumerate(arrangement.colours.items()):
                row, column = divmod(place, columns)
                painter.setPen(QColor(ink))
                text = self._metrics.elidedText(f"● {name}", Qt.TextElideMode.ElideMiddle, room)
                cell = QRectF(box.left() + column * room, top + row * line, room, line)
                painter.drawText(cell, text)

    def _write_names(self, painter: QPainter, top: float, names: dict[float, str]) -> float:
        """Returns the height that they take. Where they would overlap, only some are written."""
        metrics, (height, is_slanted) = self._metrics, self._room_for_names()
        line, width = metrics.height(), self._step - _GAP
        if not is_slanted:
            for at, name in names.items():
                painter.drawText(QRectF(at - width / 2, top, width, height), _WRAPPED, name)
            return height
        for at, name in list(names.items())[:: int(np.ceil(line / max(self._step, 1)))]:
            room = min(height / _SLANT - line, at / _SLANT) / _SMALLER
            painter.save()
            painter.translate(at + 2, top + _SLANT * line / 2)
            painter.rotate(-45)
            painter.scale(_SMALLER, _SMALLER)
            text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room)
            painter.drawText(QRectF(-room, -line / 2, room, line), _RIGHT, text)
            painter.restore()
        return height


def _write_fitted(painter: QPainter, texts: dict[float, str], top: float, room: float) -> None:
    """Centre each text on its place, all in type small enough for the widest to fit its room."""
    metrics = QFontMetricsF(painter.font())
    widest = max(map(metrics.horizontalAdvance, texts.values()), default=0) + 2
    scale = min(1, room / widest)
    for at, text in texts.items():
        painter.save()
        painter.translate(at, top + metrics.height() / 2)
        painter.scale(scale, scale)
        painter.drawText(
            QRectF(-widest, -metrics.height(), 2 * widest, 2 * metrics.height()), _CENTRED, text
        )
        painter.restore()


def _values(rows: Any, key: str) -> np.ndarray:
    return np.array([row[key] if row else None for row in rows], float)


def _count(row: Row | None, key: str) -> str:
    return _COUNTS[row[f"{key} sureness"]].format(row[key]) if row and row[key] is not None else "–"


def _mixed(ink: str, paper: str, share: float) -> QColor:
    mix = share * np.array(QColor(ink).getRgbF()) + (1 - share) * np.array(QColor(paper).getRgbF())
    return QColor.fromRgbF(*mix[:3])

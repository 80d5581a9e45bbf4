"""Curves over a scale."""

import html
from dataclasses import dataclass, replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal

from ...engine.results import Curves, Result
from ...engine.words import in_words
from ..theme import DISTINCT
from .figure import Figure

DASHES = (
    Qt.PenStyle.SolidLine,
    Qt.PenStyle.DashLine,
    Qt.PenStyle.DotLine,
    Qt.PenStyle.DashDotLine,
)
_MOST_MARKED_POINTS = 12


@dataclass(frozen=True)
class Series:
    """`colour` and `dash` are places in the lists of colours and of line styles."""

    name: str
    x: np.ndarray
    y: np.ndarray
    colour: int = 0
    dash: int = 0
    dots: bool = False
    #: Thin and grey, as one of many.
    faint: bool = False


@dataclass(frozen=True)
class Chart:
    """`level` is a horizontal line with its shaded `band`; `mark` is a vertical one."""

    series: tuple[Series, ...]
    x_label: str
    y_label: str
    log_x: bool = False
    log_y: bool = False
    level: float | None = None
    band: tuple[float, ...] | None = None
    draggable: bool = False
    mark: float | None = None
    y_range: tuple[float, float] | None = None
    legend: bool = True
    #: What the line styles stand for, by their places. The printed legend lists them.
    styles: tuple[tuple[str, int], ...] = ()


def curves_chart(result: Result, name: str = "") -> Chart | None:
    """The chart of the field of curves that has this name, or else of the first, if any."""
    fields = result.fields_of(Curves)
    field = fields.get(name) or next(iter(fields.values()), None)
    if field is None or not field.value:
        return None
    over = result.fields[field.over]
    x = np.asarray(over.value, float)
    series = (Series(n, x, np.asarray(y, float), i) for i, (n, y) in enumerate(field.value.items()))
    return Chart(tuple(series), over.label, field.label, field.log_x, field.log_y)


def without_spikes(chart: Chart) -> Chart:
    """Cut off at a height that suits most values, since a few high ones would flatten the rest."""
    values = np.concatenate([[1.0], *(series.y for series in chart.series)])
    values = values[np.isfinite(values)]
    if chart.log_y:
        return chart
    top = max(min(values.max(), 2 * np.median(values) + 2), chart.level or 0)
    chart = replace(chart, y_range=(0, 1.06 * top))
    named = (
        replace(series, name=f"{series.name} ({mark})")
        if (mark := off_scale(chart, series))
        else series
        for series in chart.series
    )
    return replace(chart, series=tuple(named))


def off_scale(chart: Chart, series: Series) -> str:
    """Such as "↑18" for a curve that runs mostly above the plot, and otherwise nothing."""
    known = series.y[np.isfinite(series.y)]
    is_above = len(known) and chart.y_range and np.median(known) > chart.y_range[1]
    return f"↑{in_words(float(np.median(known)))}" if is_above else ""


def _rises(chart: Chart) -> bool:
    """Whether the curves end high, which leaves the corner below them free."""
    known = [y for series in chart.series if len(y := series.y[np.isfinite(series.y)])]
    return sum(np.sign(y[-1] - y[0]) for y in known) > 0


class ChartFigure(Figure):
    #: The user has dragged the level to this value.
    level_moved = Signal(float)

    def draw(self, chart: Chart) -> None:
        self.label_axes(chart.x_label, chart.y_label)
        self.plotItem.setLogMode(chart.log_x, chart.log_y)
        corner = (-2, -2) if _rises(chart) else (-2, 2)
        named = len({series.name for series in chart.series}) > 1 and (chart.legend or self.printed)
        key = self.key(corner if named else None)
        for series in chart.series:
            self._draw_series(series, named)
        for name, dash in chart.styles if self.printed else ():
            pen = self.pen(self.colours.text, 1.5, DASHES[dash % 4])
            key.addItem(pg.PlotDataItem(pen=pen), html.escape(name))
        up = np.log10 if chart.log_y else float
        if chart.band and np.isfinite(chart.band).all():
            self.band(up(chart.band[0]), up(chart.band[1]), "horizontal")
        if chart.level is not None and (chart.level > 0 or not chart.log_y):
            line = self.rule(up(chart.level), 0, self.colours.text, movable=chart.draggable)
            line.sigPositionChangeFinished.connect(
                lambda: self.level_moved.emit(10 ** line.value() if chart.log_y else line.value())
            )
        if chart.mark is not None and chart.mark > 0:
            self.rule(np.log10(chart.mark) if chart.log_x else chart.mark, 90, self.colours.muted)

    def _draw_series(self, series: Series, named: bool) -> None:
        ink = self.colours.muted if series.faint else DISTINCT[series.colour % len(DISTINCT)]
        known = np.isfinite(series.y)
        if not known.any():
            return
        # A value between two gaps has no line to show it.
        alone = known & ~np.r_[False, known[:-1]] & ~np.r_[known[1:], False]
        dotted = series.dots or len(series.x) <= _MOST_MARKED_POINTS
        self.plot(
            series.x,
            series.y,
            name=html.escape(series.name) if named and series.name else None,
            pen=self.pen(ink, 1 if series.dots or series.faint else 2, DASHES[series.dash % 4]),
            connect="finite",
            antialias=True,
            symbol="o" if dotted else None,
            symbolSize=5,
            symbolPen=None,
            symbolBrush=ink,
        )
        if alone.any() and not dotted:
            self._draw_series(
                replace(series, y=np.where(alone, series.y, np.nan), dots=True), False
            )

    def reset_range(self) -> None:
        super().reset_range()
        if self.content and self.content.y_range:
            self.setYRange(*self.content.y_range, padding=0)

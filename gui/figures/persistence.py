"""Three linked pictures of bars: the barcode, the persistence diagram and the Betti curves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from ..theme import DISTINCT
from .figure import Figure

#: A degree and a place in that degree's bars.
BarIndex = tuple[int, int]

_MOST_DRAWN_BARS = 250
_DIAGRAM_GRID = 120
_PICK_PIXELS = 10
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def degree_name(degree: int) -> str:
    return f"H{degree}".translate(_SUBSCRIPTS)


@dataclass(frozen=True)
class Barcodes:
    """One barcode, or two overlaid. Each has, for each degree, its bars with the longest first."""

    layers: tuple[list[np.ndarray], ...]
    cutoff: float | None = None
    window: tuple[float, ...] | None = None
    shortest: float = 0.0
    scale: float | None = None
    chosen: BarIndex | None = None
    #: What the scale is measured in, if not the data's own unit.
    unit: str = ""

    def axis(self, name: str) -> str:
        return f"{name} ({self.unit})" if self.unit else name

    @property
    def degrees(self) -> int:
        return max(len(layer) for layer in self.layers)

    @cached_property
    def end(self) -> float:
        """The right end of the axis, where the arrows point."""
        values = np.concatenate([bars.ravel() for layer in self.layers for bars in layer])
        finite = np.isfinite(values)
        cutoff = self.cutoff or np.inf
        # Where only the one piece is left, the cut-off may lie far past anything worth seeing.
        if (~finite).sum() > len(self.layers) and np.isfinite(cutoff):
            return cutoff
        return float(min(cutoff, 1.25 * values[finite].max(initial=0)) or 1)

    def lengths(self, bars: np.ndarray) -> np.ndarray:
        """As far as the axis goes: a bar that is born just before the cut-off is a short one."""
        return np.minimum(bars[:, 1], self.end) - bars[:, 0]

    def groups(self) -> list[tuple[int, int, np.ndarray, np.ndarray]]:
        """For each layer and degree, the places of the bars long enough to show, and those bars."""
        found = []
        for layer, by_degree in enumerate(self.layers):
            for degree, bars in enumerate(by_degree):
                places = np.flatnonzero(self.lengths(bars) >= self.shortest)
                found.append((layer, degree, places, bars[places]))
        return found

    def alive(self, scale: float) -> list[int]:
        return [int(((b[:, 0] <= scale) & (scale < b[:, 1])).sum()) for b in self.layers[0]]


class _BarsFigure(Figure):
    def ink(self, layer: int, degree: int, alpha: int = 255) -> pg.QtGui.QColor:
        colour = pg.mkColor(self.colours.muted if layer else DISTINCT[(degree + 1) % len(DISTINCT)])
        colour.setAlpha(alpha)
        return colour

    def mark_scales(self, content: Barcodes) -> None:
        if content.window:
            self.band(content.window[0], min(content.window[1], content.end), "vertical")
        if content.scale is not None:
            self.rule(content.scale, 90, self.colours.text)

    def alphas(self, content: Barcodes, bars: np.ndarray) -> np.ndarray:
        """Bars that are not alive at the chosen scale fade."""
        if content.scale is None:
            return np.full(len(bars), 255)
        return np.where((bars[:, 0] <= content.scale) & (content.scale < bars[:, 1]), 255, 70)

    def bar_at(self, place: QPointF) -> BarIndex | None:
        """The bar of the first barcode that is drawn nearest to a place, if one is near."""
        if not self._targets:
            return None
        degree, index, left, right, height = np.vstack(self._targets).T
        across, up = self.plotItem.vb.viewPixelSize()
        beside = np.maximum(0, np.maximum(left - place.x(), place.x() - right))
        gaps = np.hypot(beside / across, (height - place.y()) / up)
        best = gaps.argmin()
        return (int(degree[best]), int(index[best])) if gaps[best] <= _PICK_PIXELS else None

    def offer(self, layer: int, degree: int, *columns: np.ndarray) -> None:
        """Record where bars are drawn: their places, left and right ends, and heights."""
        if layer == 0 and len(columns[0]):
            self._targets.append(np.column_stack([np.full(len(columns[0]), degree), *columns]))

    def redraw(self) -> None:
        self._targets: list[np.ndarray] = []
        super().redraw()

    def reset_range(self) -> None:
        super().reset_range()
        if self.content:
            self.setXRange(0, 1.03 * self.content.end, padding=0.01)


class BarcodeFigure(_BarsFigure):
    """Each degree has a strip. Long bars get the most room in it, and short ones pack closer."""

    def draw(self, content: Barcodes) -> None:
        self.label_axes(content.axis("scale") if self.printed else "", "")
        names = [(-degree - 0.5, degree_name(degree)) for degree in range(content.degrees)]
        self.getAxis("left").setTicks([names])
        self.getAxis("left").setStyle(tickLength=0)
        self.mark_scales(content)
        for degree in range(1, content.degrees):
            self.addItem(
                pg.InfiniteLine(-degree, 0, self.pen(self.colours.line)), ignoreBounds=True
            )
        for layer, degree, places, bars in content.groups():
            if len(places):
                self._draw_strip(content, layer, degree, places, bars)

    def _draw_strip(
        self, content: Barcodes, layer: int, degree: int, places: np.ndarray, bars: np.ndarray
    ) -> None:
        lengths = content.lengths(bars)
        weights = np.maximum(lengths / max(lengths.max(), 0.2 * content.end), 1e-3) ** 1.5
        # However many short bars there are, together they take no more room than a few long ones.
        short = weights < 0.2
        weights[short] *= min(1, 2.5 / (weights[short].sum() or 1))
        strip = 0.86 / len(content.layers)
        rooms = strip * weights / max(weights.sum(), 3)
        heights = -degree - 0.07 - layer * strip - np.cumsum(rooms) + rooms / 2
        # Bars that would fall on one another are drawn once, by the longest of them.
        drawn = np.unique((heights * _MOST_DRAWN_BARS).astype(int), return_index=True)[1]
        places, bars, heights, rooms = places[drawn], bars[drawn], heights[drawn], rooms[drawn]
        left, right = bars[:, 0], np.minimum(bars[:, 1], content.end)
        inks = [self.ink(layer, degree, alpha) for alpha in self.alphas(content, bars).tolist()]
        if layer == 0 and content.chosen and content.chosen[0] == degree:
            for place in np.flatnonzero(places == content.chosen[1]):
                inks[place] = pg.mkColor(self.colours.text)
        thickness = np.clip(0.55 * rooms, 1.5 / _MOST_DRAWN_BARS, 0.12)
        outline = pg.mkPen(None)
        self.addItem(
            pg.BarGraphItem(
                x0=left, x1=right, y=heights, height=thickness, brushes=inks, pen=outline
            )
        )
        endless = np.flatnonzero(np.isinf(bars[:, 1]))
        brushes = [inks[place] for place in endless]
        self.addItem(
            pg.ScatterPlotItem(
                right[endless],
                heights[endless],
                symbol="t2",
                size=np.clip(90 * rooms[endless], 3, 11),
                pen=None,
                brush=brushes,
            )
        )
        self.offer(layer, degree, places, left, right, heights)

    def reset_range(self) -> None:
        super().reset_range()
        if self.content:
            self.setYRange(-self.content.degrees, 0, padding=0)


class DiagramFigure(_BarsFigure):
    def draw(self, content: Barcodes) -> None:
        self.label_axes(*((content.axis("birth"), "death") if self.printed else ("", "")))
        self.addItem(pg.InfiniteLine((0, 0), 45, self.pen(self.colours.line)), ignoreBounds=True)
        if content.scale is not None:
            scale, pen = content.scale, self.pen(self.colours.text, style=Qt.PenStyle.DashLine)
            self.plot([0, scale, scale], [scale, scale, content.end], pen=pen)
        legend = self.key()
        for layer, degree, places, bars in content.groups():
            ends = np.minimum(bars, content.end)
            cells = (ends * (_DIAGRAM_GRID / content.end)).astype(int) @ [_DIAGRAM_GRID + 1, 1]
            drawn = np.unique(cells, return_index=True)[1]
            places, bars, (births, deaths) = places[drawn], bars[drawn], ends[drawn].T
            brushes = {alpha: pg.mkBrush(self.ink(layer, degree, alpha)) for alpha in (70, 255)}
            dots = pg.ScatterPlotItem(
                births,
                deaths,
                symbol=np.where(np.isinf(bars[:, 1]), "t1", "x" if layer else "o").tolist(),
                size=np.where(deaths - births > 0.1 * content.end, 8, 4),
                pen=None,
                brush=[brushes[alpha] for alpha in self.alphas(content, bars).tolist()],
            )
            self.addItem(dots)
            if self.printed and layer == 0:
                key = pg.ScatterPlotItem(pen=None, brush=brushes[255])
                legend.addItem(key, degree_name(degree))
            self.offer(layer, degree, places, births, births, deaths)
        if content.chosen:
            degree, place = content.chosen
            birth, death = np.minimum(content.layers[0][degree][place], content.end)
            ring = self.pen(self.colours.text, 2)
            self.addItem(pg.ScatterPlotItem([birth], [death], size=15, pen=ring, brush=None))

    def reset_range(self) -> None:
        super().reset_range()
        if self.content:
            self.setRange(xRange=(0, self.content.end), yRange=(0, self.content.end), padding=0.05)


class BettiFigure(_BarsFigure):
    """The number of bars alive at each scale. The axis is compressed, so that small counts show."""

    def draw(self, content: Barcodes) -> None:
        self.label_axes(*((content.axis("scale"), "bars alive") if self.printed else ("", "")))
        counts = (0, 1, 2, 5, 10, 30, 100, 1000, 10_000, 100_000)
        self.getAxis("left").setTicks([[(np.log1p(count), f"{count:,}") for count in counts]])
        self.mark_scales(content)
        self.key()
        scales = np.linspace(0, content.end, 300)
        for layer, degree, _, bars in content.groups():
            born, dead = (np.searchsorted(np.sort(ends), scales, "right") for ends in bars.T)
            self.plot(
                scales,
                np.log1p(born - dead),
                pen=self.pen(self.ink(layer, degree), 2),
                name=degree_name(degree) if self.printed and not layer else None,
            )

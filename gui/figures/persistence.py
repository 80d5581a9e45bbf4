"""Three linked pictures of bars: the barcode, the persistence diagram and the Betti curves."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from ..theme import DISTINCT
from .barcodes import Barcodes, BarIndex, Group, degree_name
from .figure import Figure

_MOST_DRAWN_BARS = 250
_DIAGRAM_GRID = 120
_PICK_PIXELS = 10
#: A hole's outline, in pixels, which keeps it bold however little room it has.
_BOLD = 4
#: Opacities of a bar that is counted or unjudged, of noise, and of one not alive at the scale.
_FULL, _RECEDED, _FADED = 255, 110, 55


class _BarsFigure(Figure):
    def ink(self, layer: int, degree: int, alpha: int = _FULL) -> pg.QtGui.QColor:
        """Named barcodes have a colour each. Otherwise each degree has, and a second is grey."""
        is_named = bool(self.content.layers[0].name)
        own = DISTINCT[(layer if is_named else degree + 1) % len(DISTINCT)]
        colour = pg.mkColor(self.colours.muted if layer and not is_named else own)
        colour.setAlpha(alpha)
        return colour

    def mark_scales(self, content: Barcodes) -> None:
        if content.window:
            self.band(content.window[0], min(content.window[1], content.end), "vertical")
        if content.scale is not None:
            self.rule(content.scale, 90, self.colours.text)

    def alphas(self, content: Barcodes, group: Group) -> np.ndarray:
        """Noise recedes behind the holes, and bars that are not alive at the chosen scale fade."""
        is_judged = content.layers[group.layer].significant is not None
        alphas = np.where(group.holes | (not is_judged), _FULL, _RECEDED)
        if content.scale is None:
            return alphas
        births, deaths = group.bars.T
        return np.where((births <= content.scale) & (content.scale < deaths), alphas, _FADED)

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
        if self.printed and self.content:
            self.set_caption(self.content.caption)

    def reset_range(self) -> None:
        super().reset_range()
        if self.content:
            self.setXRange(0, 1.03 * self.content.end, padding=0.01)


class BarcodeFigure(_BarsFigure):
    """Each degree has a strip. Holes come first in it and get the most room; noise packs closer."""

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
        for group in content.groups():
            if len(group.places):
                self._draw_strip(content, group)
        if content.layers[0].name:
            self._name_layers(content)

    def _name_layers(self, content: Barcodes) -> None:
        key = self.key()
        for number, layer in enumerate(content.layers):
            ink = self.ink(number, 0)
            key.addItem(pg.PlotDataItem(pen=self.pen(ink, _BOLD)), html.escape(layer.name))
            if layer.is_cut_short or content.limit(number) < content.end:
                # The words go on whichever side of the line has room.
                side = int(content.limit(number) > 0.75 * content.end)
                words = {
                    "color": ink,
                    "position": 0.45 - 0.12 * number,
                    "anchors": [(side, 0.5)] * 2,
                }
                self.rule(content.limit(number), 90, ink, label="cut off", labelOpts=words)

    def _draw_strip(self, content: Barcodes, group: Group) -> None:
        layer, degree = group.layer, group.degree
        order = np.argsort(~group.holes, kind="stable")
        group = Group(layer, degree, *(part[order] for part in group[2:]))
        strip = 0.86 / len(content.layers)
        weights = _weights(content.lengths(group.bars, layer), group.holes, content.end)
        rooms = strip * weights / max(weights.sum(), 3 / len(content.layers))
        heights = -degree - 0.07 - layer * strip - np.cumsum(rooms) + rooms / 2
        # Bars that would fall on one another are drawn once, by the longest of them.
        drawn = np.unique((heights * _MOST_DRAWN_BARS).astype(int), return_index=True)[1]
        drawn = np.union1d(drawn, np.flatnonzero(group.holes)[:_MOST_DRAWN_BARS])[::-1]
        group = Group(layer, degree, *(part[drawn] for part in group[2:]))
        heights, rooms = heights[drawn], rooms[drawn]
        left, right = np.minimum(group.bars, content.limit(layer)).T
        inks = [self.ink(layer, degree, alpha) for alpha in self.alphas(content, group).tolist()]
        if layer == 0 and content.chosen and content.chosen[0] == degree:
            for place in np.flatnonzero(group.places == content.chosen[1]):
                inks[place] = pg.mkColor(self.colours.text)
        thickness = np.clip(0.4 * rooms, 1.5 / _MOST_DRAWN_BARS, np.where(group.holes, 0.07, 0.03))
        self.addItem(
            pg.BarGraphItem(
                x0=left, x1=right, y=heights, height=thickness, brushes=inks, pen=pg.mkPen(None)
            )
        )
        # One item for each ink, since an item for each of many holes makes a slider stall.
        codes = np.array([ink.rgba() for ink in inks])
        for code in np.unique(codes[group.holes]):
            places = np.flatnonzero(group.holes & (codes == code))
            ends = np.column_stack([left, right])[places].ravel(), heights[places].repeat(2)
            pen = self.pen(inks[places[0]], _BOLD)
            self.addItem(pg.PlotCurveItem(*ends, pen=pen, connect="pairs"))
        endless = np.flatnonzero(np.isinf(group.bars[:, 1]))
        self.addItem(
            pg.ScatterPlotItem(
                right[endless],
                heights[endless],
                symbol="t2",
                size=np.where(group.holes, 13, np.clip(90 * rooms, 3, 8))[endless],
                pen=None,
                brush=[inks[place] for place in endless],
            )
        )
        self.offer(layer, degree, group.places, left, right, heights)

    def reset_range(self) -> None:
        super().reset_range()
        if self.content:
            self.setYRange(-self.content.degrees, 0, padding=0)


def _weights(lengths: np.ndarray, holes: np.ndarray, end: float) -> np.ndarray:
    """Each bar's share of its strip. A hole has 1."""
    weights = np.maximum(lengths / max(lengths.max(), 0.2 * end), 1e-3) ** 1.5
    # However many other bars there are, together they take no more room than a few holes.
    others = ~holes if holes.any() else weights < 0.2
    weights[others] *= min(1, 2 / (weights[others].sum() or 1))
    return np.where(holes, 1, weights)


class DiagramFigure(_BarsFigure):
    def draw(self, content: Barcodes) -> None:
        self.label_axes(*((content.axis("birth"), "death") if self.printed else ("", "")))
        self.addItem(pg.InfiniteLine((0, 0), 45, self.pen(self.colours.line)), ignoreBounds=True)
        if content.scale is not None:
            scale, pen = content.scale, self.pen(self.colours.text, style=Qt.PenStyle.DashLine)
            self.plot([0, scale, scale], [scale, scale, content.end], pen=pen)
        legend = self.key()
        for group in content.groups():
            layer, degree = group.layer, group.degree
            ends = np.minimum(group.bars, content.limit(layer))
            cells = (ends * (_DIAGRAM_GRID / content.end)).astype(int) @ [_DIAGRAM_GRID + 1, 1]
            drawn = np.unique(2 * cells + group.holes, return_index=True)[1]
            group = Group(layer, degree, *(part[drawn] for part in group[2:]))
            births, deaths = ends[drawn].T
            brushes = {a: pg.mkBrush(self.ink(layer, degree, a)) for a in (_FULL, _RECEDED, _FADED)}
            dots = pg.ScatterPlotItem(
                births,
                deaths,
                symbol=np.where(np.isinf(group.bars[:, 1]), "t1", "x" if layer else "o").tolist(),
                size=np.where(group.holes, 10, np.where(deaths - births > 0.1 * content.end, 6, 4)),
                pen=None,
                brush=[brushes[alpha] for alpha in self.alphas(content, group).tolist()],
            )
            self.addItem(dots)
            if self.printed and layer == 0:
                key = pg.ScatterPlotItem(pen=None, brush=brushes[_FULL])
                legend.addItem(key, degree_name(degree))
            self.offer(layer, degree, group.places, births, births, deaths)
        if content.chosen:
            degree, place = content.chosen
            birth, death = np.minimum(content.layers[0].bars[degree][place], content.end)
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
        for layer, degree, _, bars, _ in content.groups():
            born, dead = (np.searchsorted(np.sort(ends), scales, "right") for ends in bars.T)
            self.plot(
                scales,
                np.log1p(born - dead),
                pen=self.pen(self.ink(layer, degree), 2),
                name=degree_name(degree) if self.printed and not layer else None,
            )

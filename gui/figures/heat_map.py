"""A value over a grid of two parameters."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg

from ..colouring import SPECTRA, gradient
from .figure import Figure


@dataclass(frozen=True)
class HeatMap:
    """`values[i, j]` lies at `x[i]`, evenly spaced in its logarithm, and at `y[j]`."""

    values: np.ndarray
    x: np.ndarray
    y: np.ndarray
    x_label: str
    y_label: str
    mark: tuple[float, float]


class HeatMapFigure(Figure):
    """Contours are drawn, and numbered, at whole values."""

    def draw(self, content: HeatMap) -> None:
        self.label_axes(content.x_label, content.y_label)
        self.getAxis("bottom").setLogMode(True)
        x, y, values = np.log10(content.x), content.y, content.values
        image = pg.ImageItem(values, lut=gradient(SPECTRA["Viridis"], 256), axisOrder="col-major")
        image.setRect(x[0], y[0], x[-1] - x[0], y[-1] - y[0])
        self.addItem(image)
        highest = int(values.max() - 1e-6)
        for level in range(1, highest + 1, 1 + highest // 6):
            pg.IsocurveItem(values, level, self.pen("w")).setParentItem(image)
            crossings = np.flatnonzero(values[:, -1] > level)
            place = crossings[len(crossings) // 2]
            number = pg.TextItem(str(level), "w", anchor=(0.5, 0))
            number.setPos(x[place], y[np.argmax(values[place] >= level)])
            self.addItem(number, ignoreBounds=True)
        mark = [np.log10(content.mark[0])], [content.mark[1]]
        self.addItem(pg.ScatterPlotItem(*mark, symbol="+", size=13, pen="k", brush="w"))

"""The dimension diagrams."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel

from ...engine.results import Interval, Result
from ..figures.chart import Chart, ChartFigure, curves_chart, off_scale, without_spikes
from ..figures.figure import named
from ..figures.plots import Plot
from ..theme import DISTINCT
from ..widgets import STRETCH, boxed, check, clear_layout, column, label, row
from ..workspace import Workspace
from .analysis import AnalysisPanel
from .base import Group

#: The tick box is also the curve's key.
_KEY = """
QCheckBox::indicator {{ width: 7px; height: 7px; border: 2px solid {0}; border-radius: 3px; }}
QCheckBox::indicator:checked {{ image: none; background: {0}; }}
"""


class DiagramPanel(AnalysisPanel):
    name, title, also = "diagram", "Dimension diagram", ("dimension",)
    group, position = Group.BOTTOM_LEFT, 1
    guide = (
        "Six estimates of the dimension against the scale, as a share of the diameter. Trust a "
        "level at which several run flat together. Noise lifts them on the left, and the shape's "
        "curvature and size bend them on the right. The dashed line is the global dimension. "
        "With scales of your own, the curves are of the data as given."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.figure = named(ChartFigure(), "diagram", "Point at a scale to read the values")
        self.figure.pointed.connect(self._read)
        self.toggles: dict[str, QCheckBox] = {}
        self.readings: dict[str, QLabel] = {}
        self._scale = label(role="muted")
        self._legend = QGridLayout()
        self._legend.setSpacing(3)
        self._legend.setColumnMinimumWidth(1, self.fontMetrics().horizontalAdvance("0.00"))
        legend = boxed(column(self._legend, self._scale, STRETCH))
        self.body.setLayout(row((self.figure, 1), legend))
        self.optional = [legend]

    @classmethod
    def report_plots(cls, result: Result, results: Mapping[str, Result]) -> list[Plot]:
        return [Plot(cls.title, ChartFigure, _chart(result, results.get("dimension")))]

    def show_result(self, result: Result) -> None:
        hidden = self.workspace.view("hidden curves", [])
        if list(self.toggles) != list(result.curves):
            clear_layout(self._legend)
            self.toggles, self.readings = {}, {}
            for place, name in enumerate(result.curves):
                self.toggles[name] = check(
                    name, f"Show the {name} curve", lambda _: self._toggled()
                )
                self.toggles[name].setStyleSheet(_KEY.format(DISTINCT[place]))
                self.readings[name] = label()
                self._legend.addWidget(self.toggles[name], place, 0)
                self._legend.addWidget(self.readings[name], place, 1)
        for name, toggle in self.toggles.items():
            toggle.setChecked(name not in hidden)
        self.figure.present(_chart(result, self.workspace.result("dimension"), hidden))
        self._read(None)

    def _toggled(self) -> None:
        hidden = [name for name, toggle in self.toggles.items() if not toggle.isChecked()]
        self.workspace.set_view("hidden curves", hidden)
        self.invalidate()

    def _read(self, place: QPointF | None) -> None:
        result = self.result
        if place is None or result is None or list(self.readings) != list(result.curves):
            for reading in (self._scale, *self.readings.values()):
                reading.clear()
            for series in self.figure.content.series if self.figure.content else ():
                list(self.readings.values())[series.colour].setText(
                    off_scale(self.figure.content, series)
                )
            return
        scales = np.log10(result.scales) if self.figure.content.log_x else result.scales
        nearest = np.abs(scales - place.x()).argmin()
        self._scale.setText(f"at scale {result.scales[nearest]:.3g}")
        for name, reading in self.readings.items():
            value = result.curves[name][nearest]
            reading.setText(f"{value:.3g}" if np.isfinite(value) else "–")


def _chart(diagram: Result, overall: Result | None, hidden: Collection[str] = ()) -> Chart:
    """A dimension diagram, with the global dimension across it if that is of the same points."""
    chart = curves_chart(diagram) or Chart((), "", "")
    shown = tuple(series for series in chart.series if series.name not in hidden)
    chart = replace(chart, series=shown, legend=False)
    level = getattr(overall, "dimension", None)
    if overall and overall.steps == diagram.steps and isinstance(level, int | float) and level >= 0:
        band = next((field.public() for field in overall.fields_of(Interval).values()), None)
        chart = replace(chart, level=level, band=band, styles=(("global dimension", 1),))
    return without_spikes(chart)

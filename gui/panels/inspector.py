"""Why one point has its dimension."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QLineEdit, QStackedLayout

from ...engine.errors import InputError
from ...engine.findings.outdated import AS_GIVEN
from ...engine.parameters import Points
from ...engine.results import Result
from .. import analyses
from ..figures.chart import Chart, ChartFigure, Series, curves_chart
from ..figures.figure import named
from ..figures.heat_map import HeatMap, HeatMapFigure
from ..widgets import Chooser, column, label, row, tip
from ..workspace import Overlay, Workspace
from .base import Group, Panel, lengths_in

_PLOTS = {
    "spread": "Spread by scale",
    "variance": "Softmax by variance",
    "distance": "Softmax by distance",
    "map": "Softmax map",
}
_PLACE = Points(None, "")


class InspectorPanel(Panel):
    name, title = "inspector", "Point"
    group, position = Group.SIDE, 3
    guide = (
        "Each curve is the spread of the neighbours in one direction as the radius grows. Tangent "
        "directions grow in step with the radius, noise stays flat, and curvature grows fastest. "
        "The dashed line is where the dimension was read. The softmax plots show how that "
        "method's answer depends on its two parameters."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._details: dict[str, Result] = {}
        self.place = tip(
            QLineEdit(placeholderText="Row, or x, y, …"),
            "A row number, or the coordinates of a probe anywhere in space",
        )
        self.place.returnPressed.connect(self._typed)
        self.plot = Chooser("What to plot, and to light on the cloud", self.invalidate, 15)
        self.words = label(wrap=True)
        self.chart = named(ChartFigure(), "plot", self.guide)
        self.map = named(HeatMapFigure(), "map", "Softmax dimension, with whole-number contours")
        self._plots = QStackedLayout()
        self._plots.addWidget(self.chart)
        self._plots.addWidget(self.map)
        top = row(self.place, self.plot, self.menu_button(), self.guide_button, spacing=2)
        self.setLayout(
            column(top, self.guide_text, self.error, self.words, (self._plots, 1), margin=4)
        )
        workspace.focus_changed.connect(self._moved)
        workspace.sample_changed.connect(self._moved)
        workspace.preparation_changed.connect(self._moved)
        workspace.result_changed.connect(self._result_changed)

    def _result_changed(self, kind: str) -> None:
        if kind == "local":
            self._moved()

    def _moved(self) -> None:
        focus, self._details = self.workspace.focus, {}
        for kind in "neighbourhood", "probe":
            analyses.forget_detail(self.workspace, kind)
        if isinstance(focus, np.ndarray):
            self.place.setText(", ".join(f"{value:.6g}" for value in focus))
        else:
            self.place.setText("" if focus is None else str(focus + 1))
        self.place.setCursorPosition(0)
        self.invalidate()

    def _typed(self) -> None:
        text, size = self.place.text().strip(), len(self.workspace.marks)
        try:
            if text.isdecimal() and not 1 <= int(text) <= size:
                raise InputError(f"Rows are numbered from 1 to {size:,}.")
            if text.isdecimal():
                self.workspace.set_focus(int(text) - 1)
            else:
                self.workspace.set_focus(
                    np.array(_PLACE.clean("A probe", text)[0]) if text else None
                )
        except InputError as error:
            self.complain(error)

    def _softmax_parameters(self) -> dict[str, float]:
        local = self.workspace.stored("local")
        return {"variance": 0.75} | (local.parameters if local else {})

    def refresh(self) -> None:
        workspace, focus = self.workspace, self.workspace.focus
        self.error.hide()
        self.setEnabled(workspace.sample is not None)
        probing = isinstance(focus, np.ndarray)
        plots = {key: title for key, title in _PLOTS.items() if key != "spread" or not probing}
        self.plot.offer(plots, self.plot.currentData())
        kind = "neighbourhood" if self.plot.currentData() == "spread" else "probe"
        if focus is not None and kind in self._details:
            self._show(self._details[kind])
            return
        self.chart.present(None)
        self.map.present(None)
        workspace.set_overlays(self.name)
        self.words.setText(
            ""
            if focus is not None
            else "Click a point in the cloud, or double-click anywhere to put a probe there."
        )
        if focus is not None:
            where: dict = {"at": focus} if probing else {"row": focus}
            if kind == "probe":
                where["distance"] = self._softmax_parameters().get("distance")
            self.ask(kind, self._received, **where)

    def _received(self, detail: Result) -> None:
        self._details[detail.kind] = detail
        self.invalidate()

    def _show(self, detail: Result) -> None:
        sample, focus = self.workspace.sample, self.workspace.focus
        assert sample and focus is not None
        self._plots.setCurrentWidget(self.map if self.plot.currentData() == "map" else self.chart)
        if isinstance(focus, np.ndarray):
            overlays = [Overlay(points=focus[None], dots=np.ones(1), colour="text")]
        else:
            overlays = [Overlay(rows=np.array([focus]), dots=np.ones(1), colour="text")]
        if detail.kind == "probe":
            self._plot_softmax(detail)
            sizes = 0.15 + 0.6 * np.sqrt(detail.weights / detail.weights.max())
        else:
            chart = curves_chart(detail)
            self.chart.present(chart and replace(chart, mark=detail.scale, legend=False))
            self.words.setText(f"{detail.summary} {lengths_in(detail)}".strip())
            sizes = np.full(len(detail.rows), 0.5)
            preparation = self.workspace.preparation
            if detail.steps and preparation:
                sample = preparation.sample
            if len(getattr(detail, "tangent", ())) and detail.steps == sample.origin.steps:
                origin = sample.space.coordinates[focus]  # type: ignore[attr-defined]
                outline = _outline(origin, detail.scale * detail.tangent)
                overlays.insert(0, replace(outline, steps=detail.steps))
        self.workspace.set_overlays(self.name, Overlay(rows=detail.rows, dots=sizes), *overlays)

    def _plot_softmax(self, probe: Result) -> None:
        values, variance = probe.dimensions, self._softmax_parameters()["variance"]
        by_variance = values[np.abs(np.log(probe.distances / probe.distance)).argmin()]
        share = np.abs(probe.variances - variance).argmin()
        preparation = self.workspace.preparation
        as_given = f" {AS_GIVEN}" if preparation and preparation.steps else ""
        self.words.setText(
            f"Softmax dimension about {by_variance[share]:.2f} at distance {probe.distance:.3g} "
            f"and variance {variance:g}. Heavier weights are larger dots.{as_given}"
        )
        mark = probe.distance, variance
        if self.plot.currentData() == "map":
            self.map.present(
                HeatMap(values, probe.distances, probe.variances, "distance", "variance", mark)
            )
        elif self.plot.currentData() == "variance":
            series = Series("", probe.variances, by_variance, 1)
            self.chart.present(Chart((series,), "variance", "dimension", mark=variance))
        else:
            series = Series("", probe.distances, values[:, share], 1)
            self.chart.present(Chart((series,), "distance", "dimension", True, mark=probe.distance))


def _outline(origin: np.ndarray, axes: np.ndarray) -> Overlay:
    """A tangent space, drawn as its axes and a ring in the first two."""
    points = np.stack([-axes, axes], axis=1).reshape(-1, len(origin))
    edges = np.arange(len(points)).reshape(-1, 2)
    if len(axes) >= 2:
        angles = np.linspace(0, 2 * np.pi, 33)
        ring = len(points) + np.arange(len(angles))
        edges = np.vstack([edges, np.column_stack([ring[:-1], ring[1:]])])
        points = np.vstack([points, np.column_stack([np.cos(angles), np.sin(angles)]) @ axes[:2]])
    return Overlay(points=origin + points, edges=edges, colour="text")

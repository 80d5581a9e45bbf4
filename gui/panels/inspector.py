"""One point: its row, its neighbours, and why it has its dimension."""

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
from PySide6.QtWidgets import QLineEdit, QMenu, QStackedLayout

from ...engine.errors import InputError
from ...engine.findings.outdated import AS_GIVEN
from ...engine.parameters import Points
from ...engine.results import PerPoint, Result
from .. import analyses
from ..figures.chart import Chart, ChartFigure, Series, curves_chart
from ..figures.figure import named
from ..figures.heat_map import HeatMap, HeatMapFigure
from ..overlay import Overlay
from ..viewer.sources import labels, source_field
from ..widgets import Chooser, Line, column, label, row, say, tip
from ..workspace import Workspace
from .base import Group, Panel
from .neighbours import Nearest, PictureStrip, nearest_rows
from .provenance import lengths_in
from .rows import RowsModel, cell_text, columns_of, rows_view, search_labels

_PLOTS = {
    "spread": "Spread by scale",
    "rows": "Nearest rows",
    "variance": "Softmax by variance",
    "distance": "Softmax by distance",
    "map": "Softmax map",
}
_OF_ROWS_ONLY = "spread", "rows"
_PLACE = Points(None, "")
_NAMED_VALUES = 40
#: More are ringed smaller, or they would hide one another.
_FEW_NEIGHBOURS = 100


class InspectorPanel(Panel):
    name, title = "inspector", "Point"
    group, position = Group.SIDE, 3
    guide = (
        "Nearest rows lists the point and those nearest to it. In the plot of spread, each "
        "curve is the spread of the neighbours in one direction as the radius grows. Tangent "
        "directions grow in step with the radius, noise stays flat, and curvature grows fastest. "
        "The dashed line is where the dimension was read. The softmax plots show how that "
        "method's answer depends on its two parameters."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._details: dict[str, Result] = {}
        self._nearest: Nearest | None = None
        self._is_softmax = False
        #: Its place among the rows that a search found, until the focus moves in another way.
        self._found = ""
        self.place = tip(
            QLineEdit(placeholderText="Row, label or x, y, …"),
            "A row number, the coordinates of a probe anywhere in space, or text to find among the "
            "labels. Enter again goes to the next row that has it.",
        )
        self.place.returnPressed.connect(self._typed)
        self.plot = Chooser("What to plot, and to light on the cloud", self.invalidate, 15)
        self.about = Line()
        self.strip = PictureStrip()
        self.strip.picked.connect(workspace.set_focus)
        self.model = RowsModel(workspace)
        self.table = rows_view(self.model, workspace, "The point, and then its nearest neighbours")
        self.table.horizontalHeader().setDefaultSectionSize(96)
        self.words = label(wrap=True)
        self.chart = named(ChartFigure(), "plot", self.guide)
        self.map = named(HeatMapFigure(), "map", "Softmax dimension, with whole-number contours")
        self._plots = QStackedLayout()
        self._plots.addWidget(self.chart)
        self._plots.addWidget(self.map)
        self._plots.addWidget(self.table)
        top = row(self.place, self.plot, self.menu_button(), self.guide_button, spacing=2)
        said = self.guide_text, self.error, self.about, self.strip, self.words
        self.setLayout(column(top, *said, (self._plots, 1), margin=4))
        workspace.focus_changed.connect(self._moved)
        workspace.sample_changed.connect(self._moved)
        workspace.preparation_changed.connect(self._moved)
        workspace.result_changed.connect(self._result_changed)
        workspace.colouring_changed.connect(self.invalidate)
        self.follow_view("mirrored pictures")

    def _result_changed(self, kind: str) -> None:
        if kind == "local":
            self._moved()
        else:
            self.invalidate()

    def _moved(self) -> None:
        focus, self._details, self._nearest, self._found = self.workspace.focus, {}, None, ""
        self.workspace.sample_jobs.drop(self.name)
        for kind in "neighbourhood", "probe":
            analyses.forget_detail(self.workspace, kind)
        if isinstance(focus, np.ndarray):
            self.place.setText(", ".join(f"{value:.6g}" for value in focus))
        else:
            self.place.setText("" if focus is None else str(focus + 1))
        self.place.setCursorPosition(0)
        self.invalidate()

    def _typed(self) -> None:
        workspace, text = self.workspace, self.place.text().strip()
        size = len(workspace.marks)
        try:
            if text.isdecimal() and not (len(text) < 20 and 1 <= int(text) <= size):
                raise InputError(f"Rows are numbered from 1 to {size:,}.")
            if text.isdecimal() or not text:
                workspace.set_focus(int(text) - 1 if text else None)
            else:
                workspace.set_focus(np.array(_PLACE.clean("A probe", text)[0]))
        except InputError as error:
            if text.isdecimal() or not labels(workspace):
                self.complain(error)
                return
            search, done = partial(search_labels, labels(workspace), text), partial(self._go, text)
            workspace.sample_jobs.start("Searching", search, done, self.complain, key="search")

    def _go(self, text: str, found: np.ndarray) -> None:
        """To the row that follows the present one among those found."""
        if not len(found):
            self.complain(InputError(f"No label holds “{text[:40]}”."))
            return
        rows, focus = found.tolist(), self.workspace.focus
        place = (
            (rows.index(focus) + 1) % len(rows) if isinstance(focus, int) and focus in rows else 0
        )
        self.workspace.set_focus(rows[place])
        self.place.setText(text)
        self._found = f"{place + 1:,} of {len(rows):,} found"

    def _softmax_parameters(self) -> dict[str, float]:
        local = self.workspace.stored("local")
        return {"variance": 0.75} | (local.parameters if local else {})

    def refresh(self) -> None:
        workspace, focus = self.workspace, self.workspace.focus
        self.error.hide()
        self.setEnabled(workspace.sample is not None)
        probing = isinstance(focus, np.ndarray)
        plots = {k: title for k, title in _PLOTS.items() if not (probing and k in _OF_ROWS_ONLY)}
        self.plot.offer(plots, self._plot_to_show())
        plot = self.plot.currentData()
        self._plots.setCurrentWidget({"map": self.map, "rows": self.table}.get(plot, self.chart))
        self._show_row()
        kind = "neighbourhood" if plot == "spread" else "probe"
        if focus is not None and plot != "rows" and kind in self._details:
            self._show(self._details[kind])
            return
        self.chart.present(None)
        self.map.present(None)
        hint = "Click a point in the cloud, or double-click anywhere to put a probe there."
        say(self.words, hint if focus is None else "")
        if isinstance(focus, int):
            self._mark(self._nearest.rows if self._nearest and plot == "rows" else np.arange(0))
        else:
            # A probe is drawn only once it has proved to be a point of the space.
            workspace.set_overlays(self.name)
        if focus is not None and plot != "rows" and not analyses.is_asking(workspace, kind):
            where: dict = {"at": focus} if probing else {"row": focus}
            if kind == "probe":
                where["distance"] = self._softmax_parameters().get("distance")
            self.ask(kind, self._received, **where)

    def _plot_to_show(self) -> str:
        """The user's choice, until the method on show becomes softmax or stops being so."""
        local = self.workspace.stored("local")
        is_softmax = bool(local and local.method == "softmax-pca")
        has_changed, self._is_softmax = is_softmax != self._is_softmax, is_softmax
        if has_changed and self.plot.currentData() != "rows":
            return "variance" if is_softmax else "spread"
        return self.plot.currentData()

    def _show_row(self) -> None:
        workspace, focus, nearest = self.workspace, self.workspace.focus, self._nearest
        sample, preparation = workspace.sample, workspace.preparation
        if not (sample and preparation and isinstance(focus, int)):
            self.model.show(np.arange(0), [])
            self.about.hide()
            self.strip.hide()
            return
        columns = columns_of(workspace)
        # Of the results, the words and the plot below say enough, but for this one.
        score = source_field(workspace, "local:outlier_score")
        named = (c for c in columns if not isinstance(c[1], PerPoint) or c[1] is score)
        # A picture says more than its pixels.
        count = (
            len(labels(workspace)) + bool(score) if nearest and nearest.pictures else _NAMED_VALUES
        )
        values = (f"{name}: {cell_text(v, focus, 4)}" for name, v in islice(named, count))
        say(self.about, "  ·  ".join(filter(None, (self._found, f"Row {focus + 1:,}", *values))))
        if nearest is None:
            find = partial(nearest_rows, sample, preparation.shown, focus)
            workspace.sample_jobs.start("Neighbours", find, self._got, self.complain, key=self.name)
            return
        colouring, distances = workspace.colouring, np.zeros(len(sample.cloud))
        inks = [colouring.colour(i) for i in colouring.levels[nearest.rows]] if colouring else []
        distances[nearest.rows] = nearest.distances
        self.model.show(nearest.rows, [("Distance", PerPoint(distances)), *columns], inks)
        self.strip.setVisible(nearest.pictures is not None)
        if pictures := nearest.pictures:
            pixels = [pictures.of(sample.cloud.points[each]) for each in nearest.rows]
            if workspace.view("mirrored pictures"):
                pixels = [each.swapaxes(0, 1) for each in pixels]
            self.strip.present(nearest.rows.tolist(), pixels, inks)

    def _got(self, nearest: Nearest) -> None:
        self._nearest = nearest
        self.invalidate()

    def _received(self, detail: Result) -> None:
        self._details[detail.kind] = detail
        self.invalidate()

    def _mark(self, rows: np.ndarray, sizes: np.ndarray | float = 0.8, *more: Overlay) -> None:
        """Ring these neighbours on the cloud, and over them the point itself."""
        focus = self.workspace.focus
        overlays = [Overlay(rows, dots=np.full(len(rows), sizes), colour="text", rings=True), *more]
        if isinstance(focus, np.ndarray):
            overlays.append(Overlay(points=focus[None], dots=np.ones(1), colour="text"))
        else:
            own = Overlay(rows=np.array([focus]), dots=np.full(1, 1.5), rings=True)
            overlays.append(own)
        self.workspace.set_overlays(self.name, *overlays)

    def _show(self, detail: Result) -> None:
        sample, focus = self.workspace.sample, self.workspace.focus
        assert sample and focus is not None
        self.words.show()
        if detail.kind == "probe":
            self._plot_softmax(detail)
            self._mark(detail.rows, 0.2 + 0.7 * np.sqrt(detail.weights / detail.weights.max()))
            return
        chart = curves_chart(detail)
        self.chart.present(
            chart and replace(chart, mark=detail.scale, y_label="Spread", legend=False)
        )
        self.words.setText(f"{detail.summary} {lengths_in(detail)}".strip())
        preparation, outlines = self.workspace.preparation, []
        if detail.steps and preparation:
            sample = preparation.sample
        if len(getattr(detail, "tangent", ())) and detail.steps == sample.origin.steps:
            origin = sample.space.coordinates[focus]  # type: ignore[attr-defined]
            outline = _outline(origin, detail.scale * detail.tangent)
            outlines.append(replace(outline, steps=detail.steps))
        self._mark(detail.rows, 0.8 if len(detail.rows) <= _FEW_NEIGHBOURS else 0.6, *outlines)

    def fill_export_menu(self, menu: QMenu) -> None:
        super().fill_export_menu(menu)
        if self.strip.isVisible():
            is_mirrored = self.workspace.view("mirrored pictures")
            swap = partial(self.workspace.set_view, "mirrored pictures", not is_mirrored)
            help = "For a file that lists each picture the other way round"
            menu.addAction("Swap the pictures' rows and columns", swap).setToolTip(help)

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

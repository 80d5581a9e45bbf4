"""Results side by side: their answers and parameters, and their plots overlaid."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QStackedLayout, QTableWidgetItem

from ...engine import registry
from ...engine.results import Bars, Result, brief
from ...storage.project import ResultEntry
from ..figures.chart import Chart, ChartFigure, curves_chart, without_spikes
from ..figures.figure import named
from ..figures.persistence import BarcodeFigure, Barcodes, degree_name
from ..widgets import Chooser, Grid, Line, boxed, column, row, tool
from ..workspace import Workspace
from .base import Group, Panel

_DASH_NAMES = ("solid", "dashed", "dotted", "dash-dotted")
_WIDEST_COLUMN = 190


class ComparePanel(Panel):
    name, title = "compare", "Compare"
    group, position = Group.BOTTOM_RIGHT, 4
    guide = (
        "Tick results of one kind, from any sample: use Keep in a panel's ⋯ menu to hold on to "
        "one. The parameters that differ come first. Up to four results' curves are overlaid, each "
        "in a line style of its own. Of two barcodes the second is grey, and the bottleneck "
        "distance is the furthest that any bar's end must move to turn one into the other."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._offered: dict[str, tuple[str, ResultEntry]] = {}
        self._ticked: set[str] = set()
        self.kind = Chooser("The kind of result to compare", self.invalidate, 14)
        self.table = Grid("Tick the results to compare")
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.table.horizontalHeader().setMaximumSectionSize(_WIDEST_COLUMN)
        self.table.itemChanged.connect(self._tick)
        self.chart = named(ChartFigure(), "comparison", "The ticked results, overlaid")
        self.bars = named(BarcodeFigure(), "comparison", "The first two ticked barcodes")
        self._plots = QStackedLayout()
        self._plots.addWidget(self.chart)
        self._plots.addWidget(self.bars)
        self._plot_box = boxed(self._plots)
        self.reading = Line("strong")
        self.tick_all = tool("All", "Tick every result, or none", self._tick_all)
        top = row(
            self.kind, self.tick_all, (self.reading, 1), self.menu_button(), self.guide_button
        )
        body = row((self.table, 1), (self._plot_box, 1))
        self.setLayout(column(top, self.guide_text, self.error, body, margin=4, spacing=2))
        workspace.project_changed.connect(self.invalidate)

    def _tick(self, item: QTableWidgetItem) -> None:
        self._ticked ^= {list(self._offered)[item.row()]}
        self.invalidate()

    def _tick_all(self) -> None:
        self._ticked = set() if self._ticked >= set(self._offered) else set(self._offered)
        self.invalidate()

    def refresh(self) -> None:
        samples = self.workspace.project.samples
        present = registry.in_order(entry.kind for sample in samples for entry in sample.results)
        titles = {kind: registry.title(kind) for kind in present}
        self.kind.offer(titles, self.kind.currentData() or "diagram")
        offered = {
            entry.id: (f"{entry.name}: {sample.name}" if entry.name else sample.name, entry)
            for sample in samples
            for entry in sample.results
            if entry.kind == self.kind.currentData()
        }
        ticked = [entry for id, (_, entry) in offered.items() if id in self._ticked]

        def show(results: dict[str, Result]) -> None:
            self._offered = offered
            self._tabulate(results)
            self._plot([(offered[id][0], result) for id, result in results.items()])

        self.error.hide()
        self.workspace.project_jobs.start(
            "Loading",
            lambda: {e.id: e.result.get() for e in ticked},
            show,
            self.complain,
            key="compare",
        )

    def _tabulate(self, results: dict[str, Result]) -> None:
        def values(name: str) -> dict[str, str]:
            return {id: brief(result.parameters.get(name, "")) for id, result in results.items()}

        columns = {name: values(name) for result in results.values() for name in result.parameters}
        if any(result.steps for result in results.values()):
            steps = {id: [step["name"] for step in r.steps] for id, r in results.items()}
            columns["steps"] = {id: ", ".join(names) or "none" for id, names in steps.items()}
        order = sorted(columns, key=lambda name: len(set(columns[name].values())) == 1)
        rows = [
            [
                title,
                *([results[id].summary, *(columns[n][id] for n in order)] if id in results else []),
            ]
            for id, (title, _) in self._offered.items()
        ]
        with QSignalBlocker(self.table):
            current = self.table.currentRow()
            self.table.fill(["Result", "Answer", *order], rows)
            for place, id in enumerate(self._offered):
                state = Qt.CheckState.Checked if id in results else Qt.CheckState.Unchecked
                self.table.item(place, 0).setCheckState(state)  # type: ignore[union-attr]
            self.table.setCurrentCell(current, 0)
        self.table.resizeColumnsToContents()

    def _plot(self, chosen: list[tuple[str, Result]]) -> None:
        results = [result for _, result in chosen]
        barcodes = [bars for result in results if (bars := _bars(result))][:2]
        chart = _overlaid(chosen) if len(chosen) <= len(_DASH_NAMES) else None
        self._plots.setCurrentWidget(self.bars if barcodes else self.chart)
        self.bars.present((Barcodes(tuple(barcodes))) if barcodes else None)
        self.chart.present(chart)
        self._plot_box.setVisible(bool(barcodes) or chart is not None)
        styles = (f"{_DASH_NAMES[dash]}: {name}" for name, dash in (chart.styles if chart else ()))
        self.reading.setText("; ".join(styles) if len(results) > 1 else "Tick two or more results")
        are_ours = all(registry.is_built_in(result.kind, result.method) for result in results[:2])
        if len(barcodes) > 1 and results[0].unit != results[1].unit:
            units = (result.unit or "the data's own unit" for result in results[:2])
            self.reading.setText(f"Their scales differ: {' and '.join(units)}")
        elif len(barcodes) > 1 and are_ours:
            measure = partial(_bottleneck, *results[:2])
            self.workspace.project_jobs.start(
                "Comparing", measure, self.reading.setText, self.complain, key="compare"
            )


def _bottleneck(first: Result, second: Result) -> str:
    from ...engine.topology.bottleneck import bottleneck_distances

    distances = enumerate(bottleneck_distances(first, second))
    return "Bottleneck " + ", ".join(f"{degree_name(d)} {v:.3g}" for d, v in distances)


def _bars(result: Result) -> list[np.ndarray]:
    return next((field.value for field in result.fields_of(Bars).values()), [])


def _overlaid(chosen: list[tuple[str, Result]]) -> Chart | None:
    charts = [
        (name, without_spikes(chart)) for name, result in chosen if (chart := curves_chart(result))
    ]
    if not charts:
        return None
    colours = list(dict.fromkeys(series.name for _, chart in charts for series in chart.series))
    series = tuple(
        replace(each, name="" if place else each.name, colour=colours.index(each.name), dash=place)
        for place, (_, chart) in enumerate(charts)
        for each in chart.series
    )
    styles = tuple((name, place) for place, (name, _) in enumerate(charts))
    y_range = max((chart.y_range for _, chart in charts if chart.y_range), default=None)
    return replace(charts[0][1], series=series, legend=False, styles=styles, y_range=y_range)

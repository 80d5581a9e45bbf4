"""Results side by side: their plots overlaid, and their parameters."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedLayout

from ...engine.registry import KINDS
from ...engine.results import Result, brief
from ...storage.project import ResultEntry
from ..figures.chart import Chart, ChartFigure, curves_chart
from ..figures.persistence import BarcodeFigure, Barcodes, degree_name
from ..widgets import Chooser, Grid, Line, boxed, column, row, tip
from ..workspace import Workspace
from .base import Panel, named

_ID = Qt.ItemDataRole.UserRole
_DASH_NAMES = ("solid", "dashed", "dotted", "dash-dotted")


class ComparePanel(Panel):
    name, title = "compare", "Compare"
    guide = (
        "Tick results of one kind, from any sample: use Keep in a panel's ⋯ menu to hold on to "
        "one. The table lists the parameters that differ first. Curves are overlaid, each result "
        "in a line style of its own. Of two barcodes the second is grey, and the bottleneck "
        "distance is the furthest that any bar's end must move to turn one into the other."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._ticked: list[str] = []
        self.kind = Chooser("The kind of result to compare", self.invalidate, 14)
        self.choices = tip(QListWidget(), "Tick the results to compare")
        self.choices.itemChanged.connect(self._tick)
        self.table = Grid("Parameters side by side, with those that differ first")
        self.chart = named(ChartFigure(), "comparison", "The ticked results, overlaid")
        self.bars = named(BarcodeFigure(), "comparison", "The first two ticked barcodes")
        self._plots = QStackedLayout()
        self._plots.addWidget(self.chart)
        self._plots.addWidget(self.bars)
        self._plot_box = boxed(self._plots)
        self.reading = Line("strong")
        top = row(self.kind, (self.reading, 1), self.menu_button(), self.guide_button)
        lists = column((self.choices, 2), (self.table, 3), spacing=2)
        body = row((lists, 1), (self._plot_box, 1))
        self.setLayout(column(top, self.guide_text, self.error, body, margin=4, spacing=2))
        workspace.project_changed.connect(self.invalidate)

    def _tick(self, item: QListWidgetItem) -> None:
        self._ticked = [id for id in self._ticked if id != item.data(_ID)]
        self._ticked += [item.data(_ID)] * (item.checkState() == Qt.CheckState.Checked)
        self.invalidate()

    def refresh(self) -> None:
        samples = self.workspace.project.samples
        present = {entry.kind for sample in samples for entry in sample.results}
        titles = {kind: KINDS[kind].title for kind in KINDS if kind in present}
        self.kind.offer(titles, self.kind.currentData() or "diagram")
        offered: dict[str, tuple[str, ResultEntry]] = {
            entry.id: (f"{sample.name}: {entry.name or 'latest'}", entry)
            for sample in samples
            for entry in sample.results
            if entry.kind == self.kind.currentData()
        }
        chosen = [offered[id] for id in self._ticked if id in offered]
        with QSignalBlocker(self.choices):
            current = self.choices.currentRow()
            self.choices.clear()
            for id, (name, entry) in offered.items():
                item = QListWidgetItem(name + " (projective)" * entry.projective, self.choices)
                item.setData(_ID, id)
                states = Qt.CheckState
                item.setCheckState(states.Checked if id in self._ticked else states.Unchecked)
            self.choices.setCurrentRow(current)
        self.error.hide()

        def load() -> list[tuple[str, Result]]:
            return [(name, entry.result.get()) for name, entry in chosen]

        self.workspace.task("compare", "Loading", load, self._show, self.complain)

    def _show(self, chosen: list[tuple[str, Result]]) -> None:
        results = [result for _, result in chosen]
        names = dict.fromkeys(name for result in results for name in result.parameters)
        rows = [[name, *(brief(r.parameters.get(name, "")) for r in results)] for name in names]
        rows.sort(key=lambda cells: len(set(cells[1:])) == 1)
        answers = [["answer", *(result.summary for result in results)]] * bool(results)
        self.table.fill(["", *(name for name, _ in chosen)], answers + rows)
        self.reading.setText("" if len(results) > 1 else "Tick two or more results")
        barcodes = bool(results) and "bars" in results[0].fields
        self._plots.setCurrentWidget(self.bars if barcodes else self.chart)
        self.bars.present(Barcodes.of(*results[:2]) if barcodes else None)
        self.chart.present(_overlaid(chosen))
        self._plot_box.setVisible(barcodes or self.chart.content is not None)
        if self.chart.content and len(results) > 1:
            styles = (f"{_DASH_NAMES[i % 4]}: {name}" for i, (name, _) in enumerate(chosen))
            self.reading.setText("; ".join(styles))
        if barcodes and len(results) > 1:
            self.workspace.task(
                "compare",
                "Comparing",
                lambda: _bottleneck(*results[:2]),
                self.reading.setText,
                self.complain,
            )


def _bottleneck(first: Result, second: Result) -> str:
    from ...engine.topology.bottleneck import bottleneck_distances

    distances = enumerate(bottleneck_distances(first, second))
    return "Bottleneck distance " + ", ".join(f"{degree_name(d)} {v:.3g}" for d, v in distances)


def _overlaid(chosen: list[tuple[str, Result]]) -> Chart | None:
    charts = [chart for _, result in chosen if (chart := curves_chart(result))]
    if not charts:
        return None
    colours = list(dict.fromkeys(series.name for chart in charts for series in chart.series))
    series = tuple(
        replace(each, name="" if place else each.name, colour=colours.index(each.name), dash=place)
        for place, chart in enumerate(charts)
        for each in chart.series
    )
    return replace(charts[0], series=series, legend=False)

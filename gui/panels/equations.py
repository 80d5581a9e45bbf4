"""The equations, typeset, with the singular values that they were read from."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from html import escape
from itertools import cycle

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMenu

from ...engine.algebra import notation
from ...engine.results import Result
from ...storage.atomic import write_bytes
from .. import analyses, exports
from ..figures.chart import Chart, ChartFigure, Series
from ..figures.figure import named
from ..figures.plots import Plot
from ..overlay import Overlay, Toggle
from ..sampling import ask_more_points
from ..theme import DISTINCT, theme
from ..widgets import STRETCH, Page, boxed, check, column, row, tool
from ..workspace import Workspace
from .analysis import AnalysisPanel
from .base import Group
from .typed import KIND, TypedEquations

_MOST_SHOWN = 60
_SHAPE = Toggle("Learned shape", "zero set")


class EquationsPanel(AnalysisPanel):
    name, title = "equations", "Equations"
    group, position = Group.BOTTOM_RIGHT, 2
    also = (KIND,)
    guide = (
        "Polynomials that vanish on the sample, each confirmed on points left out of the fit. The "
        "plot shows how far the points lie from each candidate: true equations sit below a wide "
        "gap. Drag the dashed line to set that threshold yourself. Type your own equations below "
        "to test them."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.page = Page("The equations, each with its distance from the points")
        self.figure = named(ChartFigure(), "singular values", "Drag the line to set the threshold")
        self.figure.setMinimumHeight(60)  # It gives way to the verdicts.
        self.figure.level_moved.connect(lambda level: self.rerun(tolerance=level))
        self.zero_set = check(
            "Draw the shape", "Draw the curve or surface that the equations define", self._toggle
        )
        residual = tool(
            "Colour by residual",
            "Colour each point by its distance from the equations' zeros",
            lambda: workspace.set_view("colour", "equations:residual"),
        )
        self.more = tool(
            "More points",
            "Make a new sample on these equations, within the part that this one covers",
            lambda: ask_more_points(workspace, self.result),
        )
        self._drawn: Result | None = None
        tools = boxed(row(self.zero_set, residual, self.more, STRETCH))
        left = column(self.page, tools, spacing=2)
        self._key = QLabel(alignment=Qt.AlignmentFlag.AlignRight)
        right = boxed(column((self.figure, 1), self._key, spacing=2))
        self.body.setLayout(row((left, 3), (right, 2)))
        self.optional = [right, tools]
        self.typed = TypedEquations(workspace)
        self.layout().addWidget(self.typed)  # type: ignore[union-attr]
        theme.changed.connect(self.invalidate)
        self.follow_view(_SHAPE.key)

    def refresh(self) -> None:
        super().refresh()
        self.typed.refresh()

    @classmethod
    def report_plots(cls, result: Result, results: Mapping[str, Result]) -> list[Plot]:
        return [Plot("Singular values, with the threshold", ChartFigure, _spectrum_chart(result))]

    @classmethod
    def report_colouring(cls, result: Result) -> None:
        return None

    def forget(self) -> None:
        self._drawn = None
        analyses.forget_detail(self.workspace, "zero-set")

    def show_result(self, result: Result) -> None:
        sample = self.workspace.sample
        assert sample
        lines = notation.typeset(result, sample.cloud.columns)
        rows = "".join(
            f"<p style='margin: 0 0 5px 14px; text-indent: -14px'>{line} "
            f"<span {theme.grey}>&nbsp;±{about['residual']:.1g}</span></p>"
            for line, about in zip(lines[:_MOST_SHOWN], result.equations, strict=False)
        )
        if result.unit:
            rows += f"<p {theme.grey}>The distances (±) are in {escape(result.unit)}.</p>"
        more = len(lines) - _MOST_SHOWN
        self.page.write(f"{rows}and {more} more: export them" if more > 0 else rows)
        if not lines:
            self.page.setPlainText("\n\n".join(result.notes) or result.summary)
        self.figure.present(_spectrum_chart(result))
        degrees = zip(cycle(DISTINCT), result.singular_values, strict=False)
        keys = (f"<span style='color: {ink}'>●</span>{int(degree)}" for ink, degree in degrees)
        self._key.setText(f"<span {theme.grey}>degree</span> {' '.join(keys)}")
        preparation = self.workspace.preparation
        if result.steps and preparation:
            sample = preparation.sample
        fits_view = len(sample.cloud.columns) in (2, 3) and result.steps == sample.origin.steps
        drawable = bool(lines) and fits_view and not sample.projective
        self.more.setEnabled(bool(lines))
        self.zero_set.setEnabled(drawable)
        self.zero_set.setChecked(drawable and self.workspace.view(_SHAPE.key, True))
        if not self.zero_set.isChecked():
            self.workspace.set_overlays(self.name)
        elif self._drawn:
            self._draw(self._drawn)
        else:
            self.ask("zero-set", self._draw, equations=result.requested)

    def _toggle(self, on: bool) -> None:
        self.workspace.set_view(_SHAPE.key, on)

    def draws_on_cloud(self) -> bool:
        """Unless the user has ticked it, the shape waits until the panel has been seen."""
        return super().draws_on_cloud() or self.workspace.view(_SHAPE.key, False)

    def _draw(self, shape: Result) -> None:
        self._drawn = shape
        if self.zero_set.isChecked():
            edges, triangles = (getattr(shape, name, None) for name in ("edges", "triangles"))
            overlay = Overlay(
                points=shape.vertices, edges=edges, triangles=triangles, steps=shape.steps
            )
            # A grey surface leaves the bold colour to the cycles that are drawn on it.
            colour = "highlight" if triangles is None else "muted"
            self.workspace.set_overlays(self.name, replace(overlay, colour=colour, toggle=_SHAPE))

    def fill_export_menu(self, menu: QMenu) -> None:
        super().fill_export_menu(menu)
        self.typed.fill_export_menu(menu)
        workspace, result = self.workspace, self.result
        if not (workspace.sample and result and result.equations):
            return
        write = partial(notation.write, result, workspace.sample.cloud.columns)

        def copy(name: str) -> None:
            exports.copy(workspace, write(name))

        def save(name: str, kinds: dict[str, str]) -> None:
            data = write(name).encode()
            exports.save(workspace, "equations", kinds, lambda p: write_bytes(p, data))

        copying, saving = menu.addMenu("Copy as"), menu.addMenu("Export as")
        for name, (title, suffix) in notation.FORMATS.items():
            copying.addAction(title, partial(copy, name))
            saving.addAction(f"{title}…", partial(save, name, {suffix: title}))


def _spectrum_chart(equations: Result) -> Chart | None:
    """The singular values of each degree, least first, with the threshold of the last degree."""
    spectra = {d: np.sort(values) for d, values in equations.singular_values.items() if len(values)}
    if not spectra:
        return None
    floor = min((v[v > 0].min() for v in spectra.values() if v.max() > 0), default=1e-16)
    series = tuple(
        Series(f"degree {d}", np.arange(1.0, len(v) + 1), np.maximum(v, floor), i, dots=True)
        for i, d in enumerate(equations.singular_values)
        if len(v := spectra.get(d, np.zeros(0)))
    )
    level = equations.thresholds.get(list(spectra)[-1])
    longest = max(len(each.x) for each in series)
    return Chart(series, "", "distance", longest > 60, True, level, draggable=True, legend=False)

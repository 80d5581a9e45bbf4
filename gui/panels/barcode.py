"""The barcode, linked to the persistence diagram, the Betti curves and the cloud."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QStackedLayout

from ...engine.parameters import AUTO
from ...engine.results import Result
from .. import analyses
from ..figures.barcodes import Barcodes, BarIndex, Layer
from ..figures.figure import named
from ..figures.persistence import BarcodeFigure, BettiFigure, DiagramFigure
from ..figures.plots import Plot
from ..overlay import Overlay, Toggle
from ..viewer.facing import face
from ..widgets import Chooser, Line, boxed, column, label, row, set_quietly, slider, tool
from ..workspace import Workspace
from .analysis import AnalysisPanel
from .base import Group

_STEPS = 200
_KEYBOARD_BARS = 5
_ALPHA_COORDINATES = 3
#: The view holds the id of the barcode, and the degree and place of its chosen bar.
_CYCLE = Toggle("Cycle", "cycle")


class BarcodePanel(AnalysisPanel):
    name, title = "barcode", "Barcode"
    group, position = Group.BOTTOM_RIGHT, 1
    guide = (
        "Join the points that lie within a growing scale. Each bar is a feature, from the scale "
        "at which it appears to that at which it closes: H₀ pieces, H₁ loops, H₂ voids. Bold bars "
        "are the holes that the Betti numbers count, and pale ones are noise; an arrow is still "
        "open at the cut-off. Point at a bar for its p-value, the chance of one so long where "
        "there is no hole, and click it to see it on the cloud. With two fields, the second is "
        "grey."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.content: Barcodes | None = None
        self._cycle: list[Overlay] = []
        self._skeleton: Result | None = None
        self.bars = named(BarcodeFigure(), "barcode", "Click a bar to see its cycle on the cloud")
        self.diagram = named(
            DiagramFigure(), "persistence diagram", "Each bar as a point: birth across, death up"
        )
        self.betti = named(BettiFigure(), "Betti curves", "How many bars are alive at each scale")
        self._second = QStackedLayout()
        self._second.addWidget(self.diagram)
        self._second.addWidget(self.betti)
        beside = boxed(self._second)
        self.second = Chooser(
            "The plot beside the barcode",
            lambda _: self._second.setCurrentIndex(self.second.currentIndex()),
            8,
        ).offer({"diagram": "Diagram", "betti": "Betti curves"})
        self.shortest = slider("Hide the shortest bars", _STEPS, lambda _: self._hide_short())
        self.scale = slider(
            "Draw the edges present at a scale, and mark the bars alive there",
            _STEPS,
            lambda _: self._move_scale(),
        )
        self.next_bar = tool(
            "Next bar", "Show the cycle of each bold or long bar in turn", self._next_bar
        )
        self.reading = Line("muted")
        self.plain = tool(
            "Plain",
            "The barcode of the points as given, with no noise removed; click again to go back",
            self._toggle_plain,
            checkable=True,
        )
        sliders = label("Hide short"), self.shortest, label("Scale"), self.scale
        controls = boxed(row(*sliders, self.next_bar, self.second))
        self.body.setLayout(
            column(
                (row((self.bars, 5), (beside, 3), spacing=2), 1),
                controls,
                row((self.reading, 1), self.plain),
                spacing=2,
            )
        )
        self.optional = [beside, controls]
        for figure in self.bars, self.diagram:
            figure.clicked.connect(lambda place, f=figure: self.choose(f.bar_at(place)))
            figure.pointed.connect(lambda place, f=figure: self._read(place and f.bar_at(place)))
        self.betti.clicked.connect(self._scale_to)
        self.follow_view(_CYCLE.key)

    @classmethod
    def report_plots(cls, result: Result, results: Mapping[str, Result]) -> list[Plot]:
        bars = _barcodes(result)
        return [
            Plot("Barcode", BarcodeFigure, bars),
            Plot("Persistence diagram", DiagramFigure, bars),
        ]

    def forget(self) -> None:
        self.content, self._cycle, self._skeleton = None, [], None
        set_quietly(self.shortest, 0)
        set_quietly(self.scale, 0)
        for kind in "cycle", "skeleton":
            analyses.forget_detail(self.workspace, kind)

    def show_result(self, result: Result) -> None:
        if self.content is None:
            self.content = _barcodes(result)
            for figure in self.bars, self.diagram, self.betti:
                figure.present(self.content)
        is_named = result.requested["complex"] != AUTO
        self.plain.setChecked(is_named)
        self.plain.setVisible(is_named or bool(result.steps) or bool(_treatment(result)))
        if (bar := self._remembered_bar()) != self.content.chosen:
            self._show_cycle(bar, turn=False)
        self._update()

    def _remembered_bar(self) -> BarIndex | None:
        shown, chosen = self.workspace.shown(self.name), self.workspace.view(_CYCLE.key)
        is_stored = self.result is self.workspace.stored(self.name)
        return (
            tuple(chosen[1:]) if is_stored and shown and chosen and chosen[0] == shown.id else None
        )

    def draws_on_cloud(self) -> bool:
        return super().draws_on_cloud() or self._remembered_bar() is not None

    def _update(self, **changes: Any) -> None:
        if self.content is None or self.result is None:
            return
        content = self.content = replace(self.content, **changes)
        for figure in (self.bars, self.diagram, self.betti) if changes else ():
            figure.present(content, keep_range=True)
        overlays = [replace(each, toggle=_CYCLE) for each in self._cycle]
        if content.scale is not None and self._skeleton and self.on_show:
            count = np.searchsorted(self._skeleton.values, content.scale, "right")
            edges = self._skeleton.edges[:count]
            overlays.insert(0, Overlay(edges=edges, colour="muted", bold=False))
        self._read(None)
        self.workspace.set_overlays(self.name, *overlays)

    def _read(self, pointed: BarIndex | None) -> None:
        """The line below the plots: the bar pointed at or chosen, the scale, or the caption."""
        if (content := self.content) is None:
            return
        words = [content.layers[0].describe(bar)] if (bar := pointed or content.chosen) else []
        if content.scale is not None:
            alive = ", ".join(map(str, content.alive(content.scale)))
            words.append(f"At scale {content.scale:.3g}, bars alive: {alive}")
            if self._skeleton and content.scale >= self._skeleton.values.max(initial=0):
                words += self._skeleton.notes
        unit = [f"In {content.unit}"] if content.unit else []
        self.reading.setText(". ".join([*(words or [content.caption]), *unit]))

    def _toggle_plain(self) -> None:
        sample, result = self.workspace.sample, self.result
        if sample and result:
            is_low = sample.cloud.points.shape[1] <= _ALPHA_COORDINATES
            is_euclidean = not (sample.projective or sample.cloud.is_distance_matrix)
            suits_alpha = is_low and is_euclidean and not result.requested["ellipsoid"]
            named = "alpha" if suits_alpha else "rips"
            self.rerun(complex=named if self.plain.isChecked() else AUTO)

    def _hide_short(self) -> None:
        if self.content:
            self._update(shortest=self.content.end * (self.shortest.value() / _STEPS) ** 2)

    def _scale_to(self, place: QPointF) -> None:
        if self.content:
            self.scale.setValue(round(_STEPS * place.x() / self.content.end))

    def _move_scale(self) -> None:
        if self.content is None or self.result is None:
            return
        if self._skeleton is None and not analyses.is_asking(self.workspace, "skeleton"):
            self.ask("skeleton", self._got_skeleton, barcode=self.result.requested)
        self._update(scale=self.content.end * self.scale.value() / _STEPS or None)

    def _got_skeleton(self, skeleton: Result) -> None:
        self._skeleton = skeleton
        self._update()

    def _next_bar(self) -> None:
        if self.content:
            content, layer = self.content, self.content.layers[0]
            long = [
                (degree, place)
                for degree, bars in enumerate(layer.bars)
                for place in np.union1d(
                    np.flatnonzero(layer.holes(degree)),
                    np.flatnonzero(content.lengths(bars[:_KEYBOARD_BARS]) > 0.15 * content.end),
                ).tolist()
            ]
            order: list[BarIndex | None] = [None, *sorted(long, key=lambda bar: bar[0] == 0), None]
            chosen = self.content.chosen
            self.choose(order[order.index(chosen) + 1 if chosen in order else 1])

    def choose(self, bar: BarIndex | None) -> None:
        shown = self.workspace.shown(self.name)
        if shown and (bar or self.workspace.view(_CYCLE.key)):
            self.workspace.set_view(_CYCLE.key, [shown.id, *bar] if bar else False)
        self._show_cycle(bar, turn=True)

    def _show_cycle(self, bar: BarIndex | None, turn: bool) -> None:
        self._cycle = []
        self.error.hide()
        analyses.forget_detail(self.workspace, "cycle")
        self._update(chosen=bar)
        if bar and self.result:
            degree, index = bar
            done = partial(self._got_cycle, turn)
            self.ask("cycle", done, barcode=self.result.requested, degree=degree, bar=index)

    def _got_cycle(self, turn: bool, cycle: Result) -> None:
        degree = cycle.parameters["degree"]
        if degree == 2:
            wires = cycle.simplices[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
            self._cycle = [Overlay(triangles=cycle.simplices, edges=wires, bold=False)]
        elif degree == 1:
            self._cycle = [Overlay(edges=cycle.simplices)]
        else:
            self._cycle = [Overlay(rows=cycle.rows, dots=np.full(len(cycle.rows), 0.55))]
        if turn:
            face(self.workspace, cycle.rows, degree)
        self._update()


def _barcodes(barcode: Result) -> Barcodes:
    layers = [Layer.of(barcode)]
    if other := getattr(barcode, "other_bars", None):
        layers.append(Layer(other, barcode.cutoff))
    return Barcodes(tuple(layers), barcode.window, unit=barcode.unit, caption=_caption(barcode))


def _treatment(barcode: Result) -> str:
    return getattr(barcode, "treatment", "").rstrip(".")


def _caption(barcode: Result) -> str:
    """What was done to the points, and the complex built on them."""
    words = f"{barcode.complex.capitalize()} complex over Z/{barcode.parameters['field']}"
    if barcode.error:
        words += f" on {len(barcode.landmarks):,} landmarks: ends within ±{barcode.error:.2g}"
    steps = ", ".join(step["name"].replace("-", " ") for step in barcode.steps)
    done = _treatment(barcode), words, steps and f"Prepared by: {steps}"
    return ". ".join(filter(None, done))

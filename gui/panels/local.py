"""Local dimension: its histogram, its pieces, and the sliders of softmax PCA."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGridLayout, QWidget

from ...engine.results import Result
from .. import analyses
from ..widgets import Grid, column, label, set_quietly, slider
from ..workspace import Workspace
from .base import Group
from .per_point import PerPointPanel

_SOFTMAX = "softmax-pca"
_MOST_PIECES = 200
_SETTLE_MS = 400


class LocalPanel(PerPointPanel):
    name, title, main = "local", "Local", "dimension"
    group, position = Group.SIDE, 1
    guide = (
        "The dimension at each point: how many directions one can move in there. The automatic "
        "method reads it at a scale above the noise and below the curvature, and groups the "
        "points into connected pieces of one dimension. Click a bar or a piece to select it, and "
        "a point in the cloud to see why it has its dimension."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.pieces = Grid("Connected parts of one dimension. Click one to select it.")
        self.pieces.clicked.connect(self._select_piece)
        self.pieces.activated.connect(self._select_piece)
        self._sweep: Result | None = None
        self._moved: dict[str, float] = {}
        self.variance = slider("The share of variance to explain", 100, self._move_variance)
        self.distance = slider("The distance over which the weights fall", 1, self._move_distance)
        self._readings = {"variance": label(), "distance": label()}
        self.sliders = QWidget()
        grid = QGridLayout(self.sliders)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnMinimumWidth(2, self.fontMetrics().horizontalAdvance("0.00000"))
        for line, (name, control) in enumerate(
            (("variance", self.variance), ("distance", self.distance))
        ):
            for place, widget in enumerate(
                (label(name.capitalize()), control, self._readings[name])
            ):
                grid.addWidget(widget, line, place)
        # The sliders show a stored sweep at once; the exact result follows when they rest.
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._run_exactly)
        self.body.setLayout(column((self.histogram, 3), self.pieces, self.sliders))
        workspace.sample_changed.connect(self._forget_sweep)

    def _forget_sweep(self) -> None:
        self._sweep, self._moved = None, {}
        self._settle.stop()

    def show_result(self, result: Result) -> None:
        super().show_result(result)
        pieces = getattr(result, "pieces", [])[:_MOST_PIECES]
        self.pieces.setVisible(bool(pieces))
        rows = [(str(p["piece"]), str(p["dimension"]), f"{p['size']:,}") for p in pieces]
        self.pieces.fill(("Piece", "Dimension", "Points"), rows)
        self.pieces.fit_rows(3)
        self.sliders.setVisible(result.method == _SOFTMAX and self.field() is not None)
        self.sliders.setEnabled(self._sweep is not None)
        if result.method != _SOFTMAX:
            return
        self._readings["variance"].setText(f"{result.parameters['variance']:.2f}")
        self._readings["distance"].setText(f"{result.parameters['distance']:.3g}")
        if self._sweep is None and not analyses.is_asking(self.workspace, "sweep"):
            self.ask("sweep", self._got_sweep)
        elif self._sweep and not self._moved:
            steps = np.log(self._sweep.distances / result.parameters["distance"])
            set_quietly(self.variance, 100 * result.parameters["variance"])
            set_quietly(self.distance, np.abs(steps).argmin())

    def _got_sweep(self, sweep: Result) -> None:
        self._sweep = sweep
        self.distance.setMaximum(len(sweep.distances) - 1)
        self.invalidate()

    def _move_variance(self, percent: int) -> None:
        self._preview(variance=percent / 100)

    def _move_distance(self, step: int) -> None:
        if self._sweep:
            self._preview(distance=float(self._sweep.distances[step]))

    def _preview(self, **moved: float) -> None:
        from ...engine.dimension.softmax.sweep import swept

        if self._sweep and (result := self.result) and result.method == _SOFTMAX:
            self._moved |= moved
            analyses.cancel(self.workspace, self.name)
            moved_result = replace(result, parameters=result.parameters | self._moved)
            self.workspace.preview(swept(moved_result, self._sweep))
            self._settle.start()

    def _run_exactly(self) -> None:
        if self.variance.isSliderDown() or self.distance.isSliderDown():
            self._settle.start()
        elif result := self.result:
            self._moved = {}
            self.rerun(**{name: result.parameters[name] for name in self._readings})

    def _select_piece(self) -> None:
        if result := self.result:
            self.select(result.piece == result.pieces[self.pieces.currentRow()]["piece"])

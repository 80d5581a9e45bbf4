"""The view of the cloud: it turns the workspace into a scene for the canvas."""

from dataclasses import asdict, replace

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QOpenGLContext
from PySide6.QtWidgets import QGridLayout, QWidget

from ...engine.results import PerPoint
from .. import edits
from ..colouring import Colouring, colour, number_text, value_text
from ..overlay import Overlay
from ..theme import theme
from ..widgets import column
from ..workspace import Workspace
from .annotations import fitted
from .controls import BottomBar, TopBar
from .input_layer import InputLayer
from .painting import FlatCanvas
from .scene import Camera, PlacedOverlay, Scene, captioned
from .sources import current_source, labels, result_fields, source_field
from .style import style_of

_TOUR_STEP = 0.009
_MOST_COORDINATES = 12
#: The share of a ringed dot that has its own colour.
_INSIDE_RING = 0.75


def has_opengl() -> bool:
    # These platforms may give a context, but no widget can draw with it.
    is_screen = QGuiApplication.platformName() not in ("offscreen", "minimal", "vnc")
    return is_screen and QOpenGLContext().create()


class Viewer(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.scene: Scene | None = None
        self.opengl = has_opengl()
        if self.opengl:
            from .gl_canvas import GLCanvas
        self.canvas = GLCanvas() if self.opengl else FlatCanvas()
        self.input_layer = InputLayer()
        self.top = TopBar(workspace, self.use_tool, self._toggle_tour)
        self.bottom = BottomBar(workspace)
        stack = QGridLayout()
        stack.addWidget(self.canvas.widget, 0, 0)
        stack.addWidget(self.input_layer, 0, 0)
        self.input_layer.setMinimumSize(200, 150)
        self.setLayout(column(self.top, (stack, 1), self.bottom, spacing=0))

        self._source = ""
        self._field: PerPoint | None = None
        self._colouring: Colouring | None = None
        self._positions: np.ndarray | None = None
        self._tour_time = 0.0
        self._tour = QTimer(self, interval=33)
        self._tour.timeout.connect(self._turn)
        # Several changes in a row cost one redraw.
        self._later = QTimer(self, singleShot=True, interval=0)
        self._later.timeout.connect(self.redraw)

        self.input_layer.camera_moved.connect(
            lambda camera: workspace.set_view("camera", asdict(camera))
        )
        self.input_layer.selected.connect(lambda mask, mode: edits.select(workspace, mask, mode))
        self.input_layer.resized.connect(self._later.start)
        self.input_layer.picked.connect(workspace.set_focus)
        self.input_layer.hovered.connect(self._describe)
        self.input_layer.probed.connect(self._probe)
        workspace.sample_changed.connect(self._recolour)
        workspace.sample_changed.connect(self._restart)
        workspace.preparation_changed.connect(self._recolour)
        workspace.embedding_changed.connect(self._restart)
        workspace.result_changed.connect(self._result_changed)
        workspace.view_changed.connect(self._view_changed)
        workspace.marks_changed.connect(self._later.start)
        workspace.overlays_changed.connect(self._later.start)
        workspace.overlays_changed.connect(lambda: self._describe(None))
        theme.changed.connect(self._later.start)

    def warm_up(self) -> None:
        """Draw one point out of sight, and then catch up with the workspace."""
        point, marks = np.zeros((1, 3), np.float32), np.zeros(1, np.uint8)
        style = style_of(self._workspace)
        self.canvas.show_scene(Scene(point, colour(None, 1, style), marks, style, theme.colours))
        self.canvas.widget.grab()
        self._recolour()
        self._restart()

    def use_tool(self, name: str) -> None:
        self.input_layer.tool = name
        self.top.tools[name].setChecked(True)

    def _view_changed(self, key: str) -> None:
        if key in ("colour", "style", "ranges", "embedding", "space"):
            self._recolour()
        elif key == "camera":
            self._later.start()

    def _result_changed(self, kind: str) -> None:
        if kind in (current_source(self._workspace).split(":")[0], self._source.split(":")[0]):
            self._recolour()
        else:
            self.top.refresh()

    def _recolour(self) -> None:
        self._colouring = None
        self.top.refresh()
        self._later.start()

    def _restart(self) -> None:
        embedding = self._workspace.embedding
        self._tour.stop()
        self._tour_time, self._positions = 0.0, None
        self.top.tour.setChecked(False)
        self.top.tour.setEnabled(embedding is not None and embedding.positions.shape[1] > 3)
        self._describe(None)
        self.redraw()

    def _toggle_tour(self) -> None:
        if self.top.tour.isChecked():
            self._tour.start()
        else:
            self._tour.stop()

    def _turn(self) -> None:
        self._tour_time += _TOUR_STEP
        self._positions = None
        self._describe(None)
        self.redraw()

    def _toured(self, positions: np.ndarray) -> np.ndarray:
        """Rotate each axis beyond the third into a visible one, each at a speed of its own."""
        if not self._tour_time:
            return np.ascontiguousarray(positions[:, :3])
        frame = np.eye(positions.shape[1], dtype=np.float32)
        for axis in range(3, len(frame)):
            angle, pair = self._tour_time * np.log(axis + 2) / 2, [axis % 3, axis]
            rotation = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
            frame[pair] = rotation @ frame[pair]
        return positions @ frame[:, :3]

    def redraw(self) -> None:
        workspace, embedding = self._workspace, self._workspace.embedding
        self.scene = None
        if embedding is None:
            self._field = self._colouring = None
        else:
            style = style_of(workspace)
            if self._positions is None:
                self._positions = self._toured(embedding.positions)
            if self._colouring is None:
                self._source = current_source(workspace)
                self._field = source_field(workspace, self._source)
                self._colouring = colour(
                    self._field, len(self._positions), style_of(workspace, self._source)
                )
                workspace.set_colouring(self._colouring)
            overlays = (each for owned in workspace.overlays.values() for each in owned)
            ruler = embedding.ruler
            self.scene = Scene(
                self._positions,
                self._colouring,
                workspace.marks,
                style,
                theme.colours,
                Camera.of(embedding, workspace.view("camera", {})),
                embedding.flat,
                tuple(part for each in overlays for part in self._placed(each)),
                # A tour keeps lengths, but mixes the axes.
                replace(ruler, names=()) if ruler and self._tour_time else ruler,
            )
        if self.scene and "zoom" not in workspace.view("camera", {}) and not self._tour_time:
            layer = self.input_layer
            self.scene = fitted(self.scene, layer.font(), layer.width(), layer.height())
        self.canvas.show_scene(self.scene)
        self.input_layer.show_scene(self.scene)
        self.bottom.refresh()

    def _placed(self, overlay: Overlay) -> list[PlacedOverlay]:
        embedding = self._workspace.embedding
        assert embedding and self._positions is not None
        if overlay.points is None:
            vertices = self._positions if overlay.rows is None else self._positions[overlay.rows]
        elif embedding.place and not self._is_elsewhere(overlay):
            vertices = self._toured(embedding.place(overlay.points))
        else:
            return []
        parts = overlay.dots, overlay.edges, overlay.triangles
        placed = PlacedOverlay(vertices, *parts, overlay.colour, overlay.bold)
        if not (overlay.rings and self._colouring and overlay.dots is not None):
            return [placed]
        inks = self._colouring.table[self._colouring.levels[overlay.rows]]
        return [placed, replace(placed, dots=_INSIDE_RING * overlay.dots, inks=inks)]

    def _is_elsewhere(self, overlay: Overlay) -> bool:
        return overlay.points is not None and overlay.steps != self._workspace.embedded_steps

    def _describe(self, row: int | None) -> None:
        workspace = self._workspace
        if workspace.embedding is None or workspace.sample is None:
            text = ""
        elif row is None and self._tour_time:
            text = f"A tour through {workspace.embedding.positions.shape[1]} axes"
        elif row is None:
            has_steps = bool(workspace.preparation and workspace.preparation.steps)
            text = captioned(workspace.embedding, bool(workspace.embedded_steps), has_steps)
            if any(self._is_elsewhere(o) for owned in workspace.overlays.values() for o in owned):
                other = "given" if workspace.embedded_steps else "prepared"
                text += f" · Shapes and probes in the {other} coordinates are not drawn"
        else:
            cloud = workspace.sample.cloud
            coloured = self._field or result_fields(workspace).get("local:dimension")
            parts = [f"Row {row + 1:,}"]
            if coloured:
                parts.append(f"{coloured.label}: {value_text(coloured, coloured.value[row])}")
            parts += [
                f"{name}: {values[row]}" for name, values in list(labels(workspace).items())[:3]
            ]
            if not cloud.is_distance_matrix:
                numbers = [number_text(value, 4) for value in cloud.points[row, :_MOST_COORDINATES]]
                if len(cloud.columns) > _MOST_COORDINATES:
                    numbers.append("…")
                parts.append(f"({', '.join(numbers)})")
            text = "  ·  ".join(dict.fromkeys(parts))
        self.bottom.caption.setText(text)

    def _probe(self, position: np.ndarray) -> None:
        embedding = self._workspace.embedding
        if self._workspace.embedded_steps:
            self._workspace.tell(
                "A probe works on the data as given, and this view shows them prepared. Choose the "
                "Columns view or As given, or type its coordinates in the Point panel."
            )
        elif embedding and embedding.lift and not self._tour_time:
            self._workspace.set_focus(embedding.lift(position[None])[0])
        else:
            self._workspace.tell(
                "A place in this view is no single point of the space. To put a probe there, "
                "type its coordinates in the Point panel."
            )

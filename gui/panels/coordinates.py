"""Angles round loops, and positions along branches."""

from collections.abc import Mapping
from itertools import chain

import numpy as np
from PySide6.QtCore import Qt

from ...engine.results import PerPoint, Result
from ...engine.space.subsample import some_rows
from ...engine.views.known_angle import Alignment, align
from .. import edits
from ..colouring import DEFAULT_STYLE, MOST_CLASSES, colour
from ..figures.figure import named
from ..figures.plots import Plot
from ..figures.scatter import Axis, Scatter, ScatterFigure
from ..overlay import Overlay
from ..search_chooser import SearchChooser
from ..viewer.sources import (
    ALIGNED,
    DEFAULT_SOURCE,
    ROW_ORDER,
    label_titles,
    labels,
    row_order,
    source_field,
    source_titles,
)
from ..viewer.style import style_of
from ..widgets import Chooser, Line, boxed, column, label, row, say, selection_mode, tool
from ..workspace import ANGLES_VIEW, PRINCIPAL_VIEW, Workspace
from .analysis import AnalysisPanel
from .base import Group

_LENGTHS = "from_start", "position"
#: A clock rises from row to row, but for where it starts again.
_RISING_SHARE = 0.95
_JUDGED_ROWS = 1000
_ALIGN_HELP = (
    "Turn the plotted angle, and mirror it if need be, onto the label that it follows, and give "
    "the error. The stored angle stays as it is."
)


class CoordinatesPanel(AnalysisPanel):
    name, title = "coordinates", "Coordinates"
    group, position = Group.BOTTOM_LEFT, 2
    guide = (
        "Where each point lies on the shape: its angle round each significant loop or, on a curve "
        "or a tree, its branch and its position along it. Plot one against time or a label to "
        "learn what it stands for. Drag a box to select points."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.coordinate = Chooser("The coordinate to plot", self._choose_coordinate, 6)
        self.against = SearchChooser("What to plot it against", self._choose_against, 8)
        self.colour_button = tool(
            "Colour", "Colour the cloud by this coordinate", self._colour_cloud, checkable=True
        )
        self.view_button = tool(
            "View", "Draw the cloud in its angles", self._view_cloud, checkable=True
        )
        self.align_button = tool("Align", _ALIGN_HELP, self._align, checkable=True)
        self.scatter = named(
            ScatterFigure(),
            "plot of coordinates",
            "Drag a box to select its points, and scroll to zoom",
        )
        self.scatter.boxed.connect(lambda mask: edits.select(workspace, mask, selection_mode()))
        self.nothing = label(role="muted", wrap=True)
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        choosers = (self.coordinate, 4), label("against", "muted"), (self.against, 3)
        self.caption = Line("muted")
        self._controls = boxed(
            row(*choosers, self.align_button, self.colour_button, self.view_button, spacing=3)
        )
        self.optional = [boxed(row(self._controls))]
        self.body.setLayout(
            column(*self.optional, (self.scatter, 1), self.caption, (self.nothing, 1), spacing=3)
        )
        self._plotted: tuple[str, str, bool] | None = None
        workspace.marks_changed.connect(self.invalidate)
        self.follow_view("coordinates", "colour", "style", "embedding")

    @classmethod
    def report_plots(cls, result: Result, results: Mapping[str, Result]) -> list[Plot]:
        names = list(_coordinates(result))
        if not names:
            return []
        fields = result.per_point()
        y, size = fields[names[0]], len(result.angles)
        x = fields["angle_2"] if "angle_2" in fields else row_order(size)
        colouring = colour(_colouring_field(result, names[0]), size, DEFAULT_STYLE)
        scatter = Scatter(Axis.of(x), Axis.of(y), colouring, np.zeros(size, np.uint8))
        return [Plot(f"{y.label} against {x.label.lower()}", ScatterFigure, scatter)]

    @classmethod
    def report_colouring(cls, result: Result) -> PerPoint | None:
        return next(iter(_coordinates(result).values()), None)

    def forget(self) -> None:
        self._plotted = None

    def show_result(self, result: Result) -> None:
        workspace, fields = self.workspace, _coordinates(result)
        self._controls.setVisible(bool(fields))
        self.scatter.setVisible(bool(fields))
        self.nothing.setVisible(not fields)
        self.caption.hide()
        if not fields:
            self.scatter.present(None)
            self.nothing.setText(
                "No point has an angle, and the sample is no curve or tree. To try a loop that "
                "the barcode is not sure of, set Loops under Settings."
            )
            return
        chosen = workspace.view("coordinates", {})
        self.coordinate.offer({key: f.label for key, f in fields.items()}, chosen.get("y"))
        name = self.coordinate.currentData()
        alignment = align(fields[name].value, labels(workspace)) if fields[name].cyclic else None
        self._offer_against(name, chosen.get("x"), alignment)
        key, size = self.against.currentData(), len(workspace.marks)
        x = source_field(workspace, key)
        if x is None:
            self.scatter.present(None)
            return
        colouring = colour(_colouring_field(result, name), size, style_of(workspace))
        scatter = Scatter(Axis.of(x), Axis.of(fields[name]), colouring, workspace.marks)
        is_aligned = bool(alignment and chosen.get("aligned"))
        self.align_button.setVisible(alignment is not None)
        self.align_button.setChecked(is_aligned)
        if alignment and is_aligned:
            scatter = _aligned(scatter, alignment)
        say(self.caption, scatter.caption)
        self.scatter.present(scatter, keep_range=self._plotted == (name, key, is_aligned))
        self._plotted = name, key, is_aligned
        self.colour_button.setChecked(workspace.view("colour") == self._source())
        self.view_button.setChecked(workspace.view("embedding") == ANGLES_VIEW)
        self.view_button.setVisible(result.angles.shape[1] > 0)
        workspace.set_overlays(self.name, *_tree(result))

    def _offer_against(self, name: str, chosen: str | None, alignment: Alignment | None) -> None:
        """By default the label that it follows, another angle, a label, or the rows' order."""
        workspace = self.workspace
        given, others = label_titles(workspace), source_titles(workspace)
        own = {key: title for key, title in others.items() if key.startswith(f"{self.name}:")}
        titles = {ROW_ORDER: "Row order"} | given | own | others
        for own_key in f"{self.name}:{name}", f"{self.name}:{name}{ALIGNED}":
            titles.pop(own_key, None)
        if not source_field(workspace, DEFAULT_SOURCE):
            del titles[DEFAULT_SOURCE]
        angles = [key for key in titles if key in own and "angle" in key and "angle" in name]
        followed = (key for key, title in given.items() if alignment and title == alignment.label)
        telling = (key for key, title in given.items() if _is_telling(labels(workspace)[title]))
        usual = next(chain(followed, angles, telling), ROW_ORDER)
        self.against.offer(titles, chosen if chosen in titles else usual)

    def _source(self) -> str:
        key = f"{self.name}:{self.coordinate.currentData()}"
        return key + ALIGNED if key + ALIGNED in source_titles(self.workspace) else key

    def _remember(self, **choices: str | bool) -> None:
        self.workspace.set_view("coordinates", self.workspace.view("coordinates", {}) | choices)

    def _choose_coordinate(self, name: str) -> None:
        self._remember(y=name)
        if self.colour_button.isChecked():
            self._colour_cloud()

    def _choose_against(self, key: str) -> None:
        self._remember(x=key)

    def _align(self) -> None:
        self._remember(aligned=self.align_button.isChecked())
        if self.colour_button.isChecked():
            self._colour_cloud()

    def _colour_cloud(self) -> None:
        is_on = self.colour_button.isChecked()
        self.workspace.set_view("colour", self._source() if is_on else DEFAULT_SOURCE)

    def _view_cloud(self) -> None:
        is_on = self.view_button.isChecked()
        self.workspace.set_view("embedding", ANGLES_VIEW if is_on else PRINCIPAL_VIEW)
        self.workspace.set_view("camera", {})

    def _result_changed(self, kind: str) -> None:
        """Any result may be plotted against."""
        self.invalidate()


def _coordinates(result: Result) -> dict[str, PerPoint]:
    """The angles, the lengths along the tree and the branch, as far as any point has them."""
    fields = result.per_point()
    names = [*(name for name, field in fields.items() if field.cyclic), *_LENGTHS, "branch"]
    return {n: fields[n] for n in names if n in fields and np.isfinite(fields[n].value).any()}


def _is_telling(values: np.ndarray) -> bool:
    """Whether a label makes an axis: neither one value throughout, nor a name for each row."""
    kinds = len(set(values[some_rows(len(values), _JUDGED_ROWS)].tolist()))
    return kinds > 1 and (values.dtype.kind in "fiu" or kinds <= MOST_CLASSES)


def _colouring_field(result: Result, name: str) -> PerPoint:
    """Positions on different branches overlap, so their dots are told apart by branch."""
    return result.per_point()["branch" if name in _LENGTHS else name]


def _aligned(scatter: Scatter, alignment: Alignment) -> Scatter:
    """Against a clock, the known angle is drawn too. Against itself, it is in degrees."""
    x, (name, known, found, start, error) = scatter.x, alignment
    is_clock = np.mean(np.diff(x.places) > 0) > _RISING_SHARE and x.label != name
    if x.label == name:
        x = Axis.of_degrees(name, known, start)
    caption = f"Median error {error:.1f}° from {name}{' (the line)' if is_clock else ''}"
    y = Axis.of_degrees(f"{scatter.y.label}, aligned", found, start)
    colouring = colour(PerPoint(np.radians(found), cyclic=True), len(found), DEFAULT_STYLE)
    return Scatter(x, y, colouring, scatter.marks, known if is_clock else None, caption)


def _tree(result: Result) -> list[Overlay]:
    overlays = []
    if len(edges := getattr(result, "tree_edges", ())):
        overlays.append(Overlay(edges=np.asarray(edges), colour="text"))
    if len(forks := getattr(result, "forks", ())):
        overlays.append(Overlay(rows=np.asarray(forks), dots=np.ones(len(forks))))
    return overlays

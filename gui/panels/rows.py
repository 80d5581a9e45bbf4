"""Rows of the sample as a table, and the search of their labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from ...engine.results import PerPoint
from ...engine.work import map_chunks
from ...storage.project import SELECTED
from ..colouring import number_text, value_text
from ..theme import theme
from ..viewer.sources import labels, result_fields
from ..widgets import swatch, tip
from ..workspace import Workspace

_ROLES = Qt.ItemDataRole
_FOREMOST = "local:dimension", "local:outlier_score"
#: A title, with a result's field or an array.
Column = tuple[str, PerPoint | np.ndarray]


def columns_of(workspace: Workspace) -> list[Column]:
    """The labels, the results and the coordinates."""
    if workspace.sample is None:
        return []
    cloud, known = workspace.sample.cloud, labels(workspace)
    fields = result_fields(workspace)
    keys = sorted(fields, key=lambda key: key not in _FOREMOST)
    results = [(fields[key].label, fields[key]) for key in keys]
    coordinates = zip(cloud.columns, cloud.points.T, strict=True)
    return [*known.items(), *results, *(each for each in coordinates if each[0] not in known)]


def cell_text(values: PerPoint | np.ndarray, row: int, digits: int = 7) -> str:
    if isinstance(values, PerPoint):
        return value_text(values, values.value[row])
    return number_text(values[row], digits) if values.dtype.kind == "f" else str(values[row])


def search_labels(known: Mapping[str, np.ndarray], text: str) -> np.ndarray:
    """The rows with a label that holds the text, in either case, or that equals it as a number.

    "name = text" searches that label alone, for the whole text. Whole matches come first.
    """
    name, _, rest = (part.strip().lower() for part in text.partition("="))
    named = [values for each, values in known.items() if each.lower() == name and rest]
    wanted = rest if named else text.strip().lower()
    grades = [_grades(values, wanted) for values in named or known.values()]
    best = np.max(grades, axis=0) if grades else np.zeros(0)
    return np.concatenate([np.flatnonzero(best == grade) for grade in ((2,) if named else (2, 1))])


def _grades(values: np.ndarray, wanted: str) -> np.ndarray:
    """2 where a value is the text, 1 where it holds it, and else 0."""
    if values.dtype.kind in "fiu":
        try:
            return 2 * (values == float(wanted))
        except ValueError:
            return np.zeros(len(values), int)

    def grade(rows: slice) -> list[int]:
        texts = [str(value).lower() for value in values[rows].tolist()]
        return [(wanted in each) + (wanted == each) for each in texts]

    return np.concatenate(map_chunks(grade, len(values), 20_000))


class RowsModel(QAbstractTableModel):
    """Shows `rows` of the sample. `inks` may give each a patch of colour beside its number."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.rows = np.arange(0)
        self.columns: list[Column] = []
        self._inks: Sequence[QColor] = ()

    def show(self, rows: np.ndarray, columns: list[Column], inks: Sequence[QColor] = ()) -> None:
        self.beginResetModel()
        self.rows, self.columns, self._inks = rows, columns, inks
        self.endResetModel()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        if role == _ROLES.DecorationRole and self._inks and not across:
            return swatch(self._inks[section].name(), 10, 10)
        if role != _ROLES.DisplayRole:
            return None
        return self.columns[section][0] if across else str(self.rows[section] + 1)

    def data(self, index: Any, role: int = 0) -> Any:
        place, marks = self.rows[index.row()], self._workspace.marks
        if role == _ROLES.BackgroundRole and place < len(marks) and marks[place] == SELECTED:
            return QColor("#50" + theme.colours.accent[1:])
        focus = self._workspace.focus
        if role == _ROLES.ForegroundRole and isinstance(focus, int) and focus == place:
            return QColor(theme.colours.highlight)
        if role != _ROLES.DisplayRole:
            return None
        return cell_text(self.columns[index.column()][1], place)


def rows_view(model: RowsModel, workspace: Workspace, help: str) -> QTableView:
    """A double click on a row, or Enter, inspects its point."""
    table = tip(QTableView(showGrid=False, wordWrap=False), help)
    table.setTabKeyNavigation(False)
    table.setModel(model)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.horizontalHeader().setDefaultSectionSize(110)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    for header in table.horizontalHeader(), table.verticalHeader():
        header.setHighlightSections(False)
    table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 5)
    table.activated.connect(lambda at: workspace.set_focus(int(model.rows[at.row()])))
    return table

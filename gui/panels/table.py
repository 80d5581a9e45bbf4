"""The data, with per-point results beside them."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from ...engine.results import PerPoint
from ...storage.project import SELECTED
from .. import edits
from ..colouring import value_text
from ..theme import theme
from ..viewer.sources import result_fields
from ..widgets import STRETCH, check, column, row, tip
from ..workspace import Workspace
from .base import Group, Panel

_ROLES = Qt.ItemDataRole


class _Model(QAbstractTableModel):
    """Shows `rows` of the sample. A column is a result's field or an array."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.rows = np.arange(0)
        self.columns: list[tuple[str, PerPoint | np.ndarray]] = []

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != _ROLES.DisplayRole:
            return None
        across = orientation == Qt.Orientation.Horizontal
        return self.columns[section][0] if across else str(self.rows[section] + 1)

    def data(self, index: Any, role: int = 0) -> Any:
        place, marks = self.rows[index.row()], self._workspace.marks
        if role == _ROLES.BackgroundRole and place < len(marks) and marks[place] == SELECTED:
            return QColor("#50" + theme.colours.accent[1:])
        if role != _ROLES.DisplayRole:
            return None
        values = self.columns[index.column()][1]
        if isinstance(values, PerPoint):
            return value_text(values, values.value[place])
        return f"{values[place]:.7g}" if values.dtype.kind == "f" else str(values[place])


class TablePanel(Panel):
    name, title = "table", "Data"
    group, position = Group.BOTTOM_RIGHT, 3
    guide = (
        "One point a row: its results, labels and coordinates. Rows that you pick here are "
        "selected everywhere. Double-click a row, or press Enter, to inspect its point."
    )

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.model = _Model(workspace)
        self._own_marks: np.ndarray | None = None
        self._source: tuple = ()
        self.table = tip(QTableView(showGrid=False), self.guide)
        self.table.setTabKeyNavigation(False)
        self.table.setModel(self.model)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.horizontalHeader().setDefaultSectionSize(110)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for header in self.table.horizontalHeader(), self.table.verticalHeader():
            header.setHighlightSections(False)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.table.selectionModel().selectionChanged.connect(self._select)
        self.table.activated.connect(lambda at: workspace.set_focus(int(self.model.rows[at.row()])))
        self.selected_only = check("Selected rows only", "Leave the others out", self.invalidate)
        top = row(self.selected_only, STRETCH, self.guide_button)
        self.setLayout(column(top, self.guide_text, self.table, margin=4, spacing=2))
        workspace.result_changed.connect(self.invalidate)
        workspace.marks_changed.connect(self.invalidate)

    def refresh(self) -> None:
        workspace, model = self.workspace, self.model
        fields = result_fields(workspace).values()
        source = id(workspace.sample), self.selected_only.isChecked(), *map(id, fields)
        selected_elsewhere = workspace.marks is not self._own_marks
        if selected_elsewhere:
            with QSignalBlocker(self.table.selectionModel()):
                self.table.selectionModel().select(
                    self.table.rootIndex(), QItemSelectionModel.SelectionFlag.Clear
                )
        if source != self._source or (selected_elsewhere and self.selected_only.isChecked()):
            self._source = source
            model.beginResetModel()
            model.rows, model.columns = np.arange(0), [(field.label, field) for field in fields]
            if workspace.sample:
                cloud = workspace.sample.cloud
                model.columns += [
                    *cloud.labels.items(),
                    *zip(cloud.columns, cloud.points.T, strict=True),
                ]
                some = self.selected_only.isChecked()
                model.rows = edits.selected_rows(workspace) if some else np.arange(len(cloud))
            model.endResetModel()
        self.table.viewport().update()

    def _select(self) -> None:
        chosen = np.zeros(len(self.workspace.marks), bool)
        for part in self.table.selectionModel().selection():
            chosen[self.model.rows[part.top() : part.bottom() + 1]] = True
        edits.select(self.workspace, chosen)
        self._own_marks = self.workspace.marks

"""The import preview: the start of a table, and the choices of how to read it."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit

from ..engine.cloud import Cloud
from ..storage import readers
from ..storage.readers.options import SPECIAL_OPTIONS
from .column_roles import ColumnRoles
from .dialogs import ok_cancel
from .forms import ParameterForm
from .jobs import explain
from .widgets import STRETCH, Chooser, button, clear_layout, column, label, row, say
from .workspace import Workspace

#: As many buttons fit in a row.
MOST_CHOICES = 4
#: Choices after which the columns are still the same ones.
_KEEPING_COLUMNS = {
    "standardise",
    "drop_bad_rows",
    "fill_missing",
    "align",
    *readers.ROLES.values(),
}


@dataclass(frozen=True)
class Source:
    """A file, or pasted text."""

    path: Path | None = None
    text: str = ""

    def read(self, options: dict[str, Any]) -> Cloud:
        if self.path is None:
            return readers.read_text(self.text, **options)
        return readers.read_or_ask(self.path, **options)


class ImportDialog(QDialog):
    """`options` holds the choices made so far."""

    def __init__(self, workspace: Workspace, source: Source, options: dict[str, Any]) -> None:
        super().__init__(QApplication.activeWindow())
        self._workspace, self._source, self.options = workspace, source, dict(options)
        self._preview = readers.Preview()
        self.setWindowTitle(f"Read {source.path.name if source.path else 'the pasted table'}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(900, 480)
        self.array = Chooser("The sheet or array to read", lambda a: self._change({"array": a}), 14)
        self.array.hide()
        omitted = "array", *readers.ROLES.values()
        self.form = ParameterForm(readers.ReadOptions, self._form_changed, omitted)
        self.form.setMinimumWidth(36 * self.fontMetrics().averageCharWidth())
        self.form.hide_only(SPECIAL_OPTIONS)
        self._form_values = self.form.values()
        self.columns = ColumnRoles(self._roles_changed)
        self.problem = label(role="error", wrap=True)
        self.hint = label(wrap=True)
        self._choices = row()
        body = row(column(self.array, self.form, STRETCH), (self.columns, 1), spacing=10)
        buttons = row(self._choices, STRETCH, ok_cancel(self))
        self.setLayout(column((body, 1), self.hint, self.problem, buttons, margin=10, spacing=8))
        self.finished.connect(lambda: workspace.project_jobs.cancel("preview"))
        self._change({})

    def _form_changed(self) -> None:
        # A field that the user has left alone stays out of the recorded options.
        self._change(self._edits_in_form())

    def _edits_in_form(self) -> dict[str, Any]:
        edits = {n: v for n, v in self.form.values().items() if v != self._form_values[n]}
        self._form_values |= edits
        return edits

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field shows what it does, where it would also have closed the dialog."""
        is_typing = isinstance(self.focusWidget(), QLineEdit)
        if not (is_typing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def accept(self) -> None:
        """What has been typed counts, even without Enter."""
        if edits := self._edits_in_form():
            self._change(edits)
        super().accept()

    def _roles_changed(self, roles: list[str]) -> None:
        self._change(self._preview.role_options(roles))

    def _change(self, changes: dict[str, Any]) -> None:
        if any(self.options.get(n) != v for n, v in changes.items() if n not in _KEEPING_COLUMNS):
            self.options = {
                n: v for n, v in self.options.items() if n not in readers.ROLES.values()
            }
        self.options |= changes
        source = self._source
        look = partial(readers.preview, source.path, source.text, **self.options)
        self._workspace.project_jobs.start("Reading", look, self._show, self._failed, key="preview")

    def _failed(self, error: Exception) -> None:
        say(self.problem, explain(error))

    def _show(self, preview: readers.Preview) -> None:
        self._preview = preview
        self.array.offer({name: name for name in preview.arrays}, preview.array)
        self.array.setVisible(len(preview.arrays) > 1)
        self.form.show_values(self.options, preview.options)
        self.form.hide_only(preview.omitted)
        self._form_values = self.form.values()
        self.columns.show_preview(preview)
        hints = [preview.summary] if preview.summary else []
        choices = preview.choices[:MOST_CHOICES]
        if preview.suggest_transpose:
            hints.append(
                "This table has few rows and many columns. If each column is a point, transpose it."
            )
            choices.append(("Transpose", {"transpose": True}))
        # The list of arrays answers that question, and the one on show is read if it is left alone.
        if preview.choices and "array" in preview.choices[0][1] and "array" not in self.options:
            self._change(preview.choices[0][1])
            return
        say(self.hint, " ".join(hints))
        say(self.problem, preview.problem)
        clear_layout(self._choices)
        for title, changes in choices:
            self._choices.addWidget(button(title, title, partial(self._change, changes)))

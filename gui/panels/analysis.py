"""The frame of a panel that shows one kind of result."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QMenu, QWidget

from ...engine import registry
from ...engine.analysis import find_analysis
from ...engine.errors import InputError
from ...engine.findings.outdated import parameters_of
from ...engine.results import PerPoint, Result
from .. import analyses, exports
from ..figures.plots import Plot, field_plots
from ..forms import ParameterForm
from ..widgets import (
    STRETCH,
    Chooser,
    boxed,
    button,
    clear_layout,
    column,
    label,
    row,
    say,
    scrolling,
    tip,
    tool,
)
from ..workspace import Workspace
from .base import Panel
from .fields import FieldsView
from .provenance import standing

# In pixels.
_ROOMY_WIDTH, _NARROWEST, _MARGINS = 800, 250, 16


class AnalysisPanel(Panel):
    """A heading with the answer, and the result's settings, notes and errors, round a `body`.

    Its `name` is the kind of result. A subclass lays out `body` and draws in `show_result`.
    Without a subclass, and for a plug-in's method, the result is shown by the types of its fields.
    """

    #: Other kinds whose results it draws too.
    also: tuple[str, ...] = ()
    #: Parameters that the window fills in itself.
    omitted: tuple[str, ...] = ()

    def __init__(self, workspace: Workspace, kind: str = "") -> None:
        if kind:
            self.name, self.title = kind, registry.title(kind)
        super().__init__(workspace)
        methods = registry.KINDS[self.name].methods if self.name in registry.KINDS else {}
        self._method_titles = {name: name or "standard" for name in methods}
        self.form: ParameterForm | None = None
        self._form_method: str | None = None
        self._seen: Result | None = None
        self.summary = label(role="strong", wrap=True)
        self.method = Chooser("The method", lambda _: self._choose_method(), 9)
        self.method.offer(self._method_titles)
        self.run_button = button("Run", "Run this analysis", self._run_or_cancel)
        self.notes_button = tool("", "Notes on this result", self._fold, checkable=True)
        self.settings_button = tool("Settings", "Show the parameters", self._fold, checkable=True)
        self.notes = label(wrap=True)
        self._form_holder = column()
        apply = button("Apply", "Run with these parameters (Enter)", self.run)
        reset = button("Defaults", "Run with every parameter automatic", self._run_defaults)
        self._settings = boxed(column(self._form_holder, row(apply, reset, STRETCH)))
        self._aside = scrolling(
            boxed(column(self.guide_text, self.notes, self._settings, STRETCH, spacing=8))
        )
        self.body = QWidget()
        self.by_type = FieldsView(workspace)
        self.provenance = label(role="muted", wrap=True)
        #: Parts of the body that make way for the settings in a small panel.
        self.optional: list[QWidget] = []
        self.empty = label(role="muted", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        bodies = ((body, 5) for body in (self.body, self.by_type, self.empty))
        self._split = row((self._aside, 4), *bodies, spacing=6)
        tools = self.notes_button, self.settings_button, self.menu_button(), self.guide_button
        self._has_methods = len(methods) > 1
        self._beside_tools, self._below_tools = row(), row()
        self._below_tools.addWidget(self.summary)
        lead = (
            (self.method, self.run_button, STRETCH)
            if self._has_methods
            else (self._beside_tools, STRETCH, self.run_button)
        )
        self._tools = self.run_button, *tools
        heading = row(*lead, *tools, spacing=1), self._below_tools
        self.setLayout(
            column(*heading, self.error, self.provenance, (self._split, 1), margin=4, spacing=3)
        )
        self.by_type.hide()
        self.provenance.hide()
        self._fold()
        workspace.result_changed.connect(self._result_changed)
        workspace.scheduler.changed.connect(self._show_status)

    @property
    def result(self) -> Result | None:
        """The result that `body` shows."""
        result = self.workspace.result(self.name)
        has_body = self.body.layout() is not None
        is_ours = result is not None and registry.is_built_in(result.kind, result.method)
        return result if has_body and is_ours else None

    @classmethod
    def report_plots(cls, result: Result, results: Mapping[str, Result]) -> list[Plot]:
        """Its plots in the report. `results` has the sample's result of each kind."""
        return list(field_plots(result).values())

    @classmethod
    def report_colouring(cls, result: Result) -> PerPoint | None:
        """The field by which the report colours a picture of the cloud."""
        return next(iter(result.per_point().values()), None)

    def show_result(self, result: Result) -> None:
        raise NotImplementedError

    def forget(self) -> None:
        """Drop whatever belonged to the result that was on show."""

    def run(self) -> None:
        """With the parameters in the form or, if it was never opened, those of the result."""
        result, values = self.workspace.stored(self.name), {}
        if self.form and self._form_method == self._method():
            values = self.form.values()
        elif result and result.method == self._method():
            values = result.requested
        analyses.start(self.workspace, self.name, values | {"method": self._method()})

    def rerun(self, **changes: Any) -> None:
        """Run the result on show again, with some parameters changed."""
        if result := self.workspace.stored(self.name):
            analyses.start(self.workspace, self.name, parameters_of(result) | changes)

    def _method(self) -> str:
        return self.method.currentData()

    def _run_defaults(self) -> None:
        analyses.start(self.workspace, self.name, {"method": self._method()})

    def _choose_method(self) -> None:
        self._run_defaults()
        self._fold()

    def _run_or_cancel(self) -> None:
        if analyses.is_running(self.workspace, self.name):
            analyses.cancel(self.workspace, self.name)
        else:
            self.run()

    def _result_changed(self, kind: str) -> None:
        if kind in (self.name, *self.also):
            self.invalidate()

    def refresh(self) -> None:
        result = self.workspace.result(self.name)
        if result is not self._seen:
            self._seen = result
            self.workspace.set_overlays(self.name)
            self.forget()
            if result:
                titles = {result.method: result.method} | self._method_titles
                self.method.offer(self._method_titles | titles, result.method)
            self._fill_form()
        say(self.error, self.workspace.error(self.name))
        notes = result.notes if result else ()
        self.notes.setText("\n\n".join(notes))
        self.notes_button.setText("1 note" if len(notes) == 1 else f"{len(notes)} notes")
        tip(self.notes_button, self.notes.text() or "No notes").setVisible(bool(notes))
        say(self.provenance, standing(self.workspace, result) if result else "")
        self.body.setVisible(self.result is not None)
        self.by_type.setVisible(result is not None and self.result is None)
        self.empty.setVisible(result is None)
        self._fold()
        self._show_status()
        if self.result:
            self.show_result(self.result)
        elif result:
            self.by_type.present(result)

    def _show_status(self) -> None:
        if not self.on_show:
            return
        workspace, result = self.workspace, self.workspace.result(self.name)
        busy = analyses.is_running(workspace, self.name)
        failed = bool(workspace.error(self.name))
        if busy:
            self.error.hide()
        self.setEnabled(workspace.sample is not None)
        self.run_button.setText("Cancel" if busy else "Run")
        self.run_button.setVisible(
            busy or failed or result is None or workspace.needs_renewing(result)
        )
        shown = workspace.shown(self.name)
        kept = f"{shown.name}: " if shown and shown.name else ""
        self.summary.setText(kept + result.summary if result else "")
        self._place_summary()
        self.empty.setText("Working…" if busy else "" if failed else self.guide)

    def _place_summary(self) -> None:
        """Beside the buttons if all of it fits there, and otherwise on lines of its own."""
        taken = sum(each.sizeHint().width() + 1 for each in self._tools if each.isVisibleTo(self))
        needed = self.summary.fontMetrics().horizontalAdvance(self.summary.text())
        fits = not self._has_methods and needed + taken + _MARGINS < self.width()
        place = self._beside_tools if fits else self._below_tools
        if place.indexOf(self.summary) < 0:
            place.addWidget(self.summary)
            self.summary.setWordWrap(not fits)

    def minimumSizeHint(self) -> QSize:
        """Room for the body alone, so that unfolding the settings pushes no neighbour aside."""
        width = max(_NARROWEST, self.body.minimumSizeHint().width() + _MARGINS)
        return QSize(width, super().minimumSizeHint().height())

    def toggle_guide(self) -> None:
        super().toggle_guide()
        self._fold()

    def _fold(self) -> None:
        settings = self.settings_button.isChecked()
        notes = self.notes_button.isChecked() and bool(self.notes.text())
        if settings and self._form_method != self._method():
            # The form waits until it is wanted, as making it imports the analysis.
            self._form_method = self._method()
            self._make_form()
        self._settings.setVisible(settings)
        self.notes.setVisible(notes)
        self._aside.setVisible(settings or notes or self.guide_button.isChecked())
        for part in self.optional:
            part.setHidden(self._aside.isVisibleTo(self) and self.width() < _ROOMY_WIDTH)

    def _make_form(self) -> None:
        clear_layout(self._form_holder)
        try:
            parameters = find_analysis(self.name, self._form_method).parameters
        except InputError as error:
            self.form = None
            self._form_holder.addWidget(label(str(error), "muted", wrap=True))
        else:
            self.form = ParameterForm(parameters, self.run, self.omitted)
            self._form_holder.addWidget(self.form)
            self._fill_form()

    def _fill_form(self) -> None:
        result = self.workspace.result(self.name)
        if self.form and result and result.method == self._form_method:
            self.form.show_values(result.requested, result.parameters)
        elif self.form:
            self.form.show_values({}, {})

    def resizeEvent(self, event: Any) -> None:
        wide = self.width() > 1.5 * self.height()
        directions = QBoxLayout.Direction
        self._split.setDirection(directions.RightToLeft if wide else directions.TopToBottom)
        self._aside.setMinimumWidth(250 if wide else 0)
        self._aside.setMaximumWidth(320 if wide else self.maximumWidth())
        self._place_summary()

    def fill_export_menu(self, menu: QMenu) -> None:
        exports.add_result_actions(menu, self.workspace, self.name)
        super().fill_export_menu(menu)

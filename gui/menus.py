"""The menus and their shortcuts."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from ..engine import examples
from ..engine.registry import EVERYTHING, KINDS
from ..storage.project import HIDDEN, SELECTED
from . import dialogs, edits
from .forms import ParameterForm
from .theme import theme
from .widgets import Action, Chooser, as_tooltip

if TYPE_CHECKING:
    from .colouring import Colouring
    from .window import MainWindow
    from .workbench import Workbench
    from .workspace import Workspace

_KEYS = QKeySequence.StandardKey
_CONTROLS = """<table cellspacing="4">
<tr><td>Turn</td><td>drag, or the arrow keys</td></tr>
<tr><td>Pan</td><td>drag with the right button or Shift, or Shift and the arrow keys</td></tr>
<tr><td>Zoom</td><td>scroll, or + and −</td></tr>
<tr><td>Inspect</td><td>click a point; double-click to put a probe anywhere</td></tr>
<tr><td>Select</td><td>lasso (L), box (B), legend (1 to 9), histogram, pieces or table</td></tr>
<tr><td></td><td>Shift adds and Alt subtracts</td></tr>
<tr><td>Plots</td><td>drag and scroll to zoom; the A in the corner resets</td></tr>
<tr><td>Help</td><td>each panel's ? says how to read it</td></tr></table>"""


class Menus:
    """`actions` holds each action under its title, without the marks."""

    def __init__(self, window: MainWindow) -> None:
        self._window, self._workspace = window, window.workspace
        self.actions: dict[str, QAction] = {}
        self._needing_sample: list[QAction] = []
        titles = "&File", "&Edit", "&View", "&Analyse", "&Help"
        self._file, self._edit, self._view, self._analyse, help = map(
            window.menuBar().addMenu, titles
        )
        self._fill_file()
        self._fill_edit()
        themes, group = self._view.addMenu("&Theme"), QActionGroup(window)
        for choice in "system", "light", "dark":
            action = group.addAction(
                self._add(themes, choice.capitalize(), partial(self._choose_theme, choice))
            )
            action.setCheckable(True)
            action.setChecked(choice == theme.choice)
        show = partial(QMessageBox.about, window)
        self._add(
            help, "&Mouse and keys", partial(show, "Mouse and keys", _CONTROLS), _KEYS.HelpContents
        )
        self._add(help, "&About", lambda: show("About", f"Variscope {version('variscope')}"))
        self._workspace.sample_changed.connect(self._enable)
        self._workspace.marks_changed.connect(self._enable)
        self._enable()

    def _add(self, menu: QMenu, title: str, slot: Action, key: Any = None) -> QAction:
        action = menu.addAction(title)
        action.triggered.connect(lambda: slot())
        if key is not None:
            action.setShortcut(key)
        self.actions[title.replace("&", "").rstrip("…")] = action
        return action

    def _add_for_sample(self, menu: QMenu, title: str, slot: Action, key: Any = None) -> None:
        self._needing_sample.append(self._add(menu, title, slot, key))

    def _fill_file(self) -> None:
        menu, documents = self._file, self._window.documents
        self._add(menu, "&New", documents.new, _KEYS.New)
        self._add(menu, "&Open…", documents.ask_open, _KEYS.Open)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._fill_recent, recent))
        self._add(menu, "&Example…", self._ask_example, "Ctrl+E")
        menu.addSeparator()
        self._add(menu, "&Save", documents.save, _KEYS.Save)
        self._add(menu, "Save &As…", documents.ask_save_as, "Ctrl+Shift+S")
        self._before_quit = menu.addSeparator()
        self._export = QMenu("E&xport", menu)
        menu.insertMenu(self._before_quit, self._export)
        self._add(menu, "&Quit", self._window.close, "Ctrl+Q")

    def _fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._window.documents.recent():
            menu.addAction(str(path).replace("&", "&&"), partial(self._window.documents.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _fill_edit(self) -> None:
        menu, workspace = self._edit, self._workspace
        undo, redo = workspace.undo.createUndoAction(menu), workspace.undo.createRedoAction(menu)
        undo.setShortcuts(_KEYS.Undo)
        redo.setShortcuts(_KEYS.Redo)
        menu.addActions([undo, redo])
        menu.addSeparator()
        paste = lambda: self._window.take(QApplication.clipboard().mimeData())  # noqa: E731
        self._add(menu, "&Paste table", paste, _KEYS.Paste)
        menu.addSeparator()
        self._add_for_sample(
            menu, "Select &all", partial(edits.select, workspace, True), _KEYS.SelectAll
        )
        invert = lambda: edits.select(workspace, workspace.marks == 0)  # noqa: E731
        self._add_for_sample(menu, "In&vert selection", invert, "Ctrl+I")
        self._add(menu, "&Deselect", partial(edits.select, workspace, False), "Esc")
        self._add(menu, "&Isolate", partial(edits.isolate_selection, workspace), "I")
        self._add(menu, "&Hide", partial(edits.hide_selection, workspace), "H")
        self._add(menu, "&Show all", partial(edits.show_all, workspace), "Shift+H")
        menu.addSeparator()
        self._add(menu, "&Make sample", partial(self._by_colour, edits.sample_selection), "M")
        each = partial(self._by_colour, edits.sample_each_colour)
        self._add_for_sample(menu, "One sample for each &colour", each)
        self._add_for_sample(
            menu, "Sample of &random or farthest points…", self._ask_subsample, "Shift+M"
        )

    def add_workbench(self, workbench: Workbench) -> None:
        from . import exports

        workspace, viewer, menu = self._workspace, workbench.viewer, self._view

        def save_picture() -> None:
            if viewer.scene:
                exports.save_picture(workspace, viewer.scene, *viewer.glass.size().toTuple())

        def analyse(kind: str) -> None:
            workspace.reveal.emit(kind)
            workspace.analyse_missing([kind])

        def focus(name: str) -> None:
            workbench.reveal(name)
            workbench.panels[name].setFocus()
            workbench.panels[name].focusNextChild()

        self._add_for_sample(self._export, "&Report…", partial(exports.save_report, workspace))
        self._add_for_sample(self._export, "&Picture of the cloud…", save_picture)
        self._add(self._export, "&Selected rows…", partial(exports.save_selection, workspace))
        menu.addSeparator()
        for name in viewer.top.tools:
            self._add_for_sample(
                menu, name.capitalize(), partial(viewer.use_tool, name), name[0].upper()
            )
        self._add_for_sample(menu, "&Reset camera", viewer.top.reset_camera, "R")
        self._add_for_sample(menu, "Go to the &cloud", viewer.glass.setFocus, "Ctrl+0")
        menu.addSeparator()
        for place, (name, panel) in enumerate(workbench.panels.items(), 1):
            key = f"Ctrl+{place}" if place < 10 else f"Ctrl+Shift+{panel.title[0]}"
            self._add_for_sample(menu, f"{panel.title} panel", partial(focus, name), key)
        self._add_for_sample(menu, "&Arrange panels", workbench.toggle_arranging)
        self.actions["Arrange panels"].setCheckable(True)
        self._add_for_sample(menu, "Reset &layout", workbench.reset_layout)

        everything = partial(workspace.analyse_missing, EVERYTHING)
        self._add_for_sample(self._analyse, "Analyse &everything", everything, "Ctrl+R")
        self._analyse.addSeparator()
        for kind in EVERYTHING:
            self._add_for_sample(self._analyse, KINDS[kind].title, partial(analyse, kind))
        self._analyse.addSeparator()
        self._add(self._analyse, "&Cancel all", self._window.status.cancel_all, "Ctrl+.")
        for title, help in _SELECTION_BUTTONS.items():
            self.actions[title].setToolTip(as_tooltip(help))
            viewer.bottom.offer(self.actions[title])
        self._enable()

    def _enable(self) -> None:
        present, marks = self._workspace.sample is not None, self._workspace.marks
        for action in self._needing_sample:
            action.setEnabled(present)
        selecting = present and bool((marks == SELECTED).any())
        for title in {*_SELECTION_BUTTONS, "Selected rows"} & self.actions.keys():
            self.actions[title].setEnabled(selecting)
        self.actions["Show all"].setEnabled(present and bool((marks == HIDDEN).any()))

    def _by_colour(self, make: Callable[[Workspace, Colouring], None]) -> None:
        if scene := self._window.workbench.viewer.scene:
            make(self._workspace, scene.colouring)

    def _choose_theme(self, choice: str) -> None:
        theme.choose(choice)
        self._window.settings.setValue("theme", choice)

    def _ask_example(self) -> None:
        shape = Chooser("The shape to sample", lambda _: None, 22)
        shape.offer({name: example.title for name, example in examples.EXAMPLES.items()})
        form = ParameterForm(examples.Parameters, lambda: None)
        fields = ("Shape", shape), ("", form)
        if choice := dialogs.ask("Example", fields, lambda: (shape.currentData(), form.values())):
            self._window.documents.add_example(choice[0], **choice[1])

    def _ask_subsample(self) -> None:
        if choice := dialogs.ask_subsample(len(self._workspace.marks)):
            edits.subsample(self._workspace, *choice)


_SELECTION_BUTTONS = {
    "Make sample": "Analyse the selected points as a sample of their own (M)",
    "Isolate": "Hide all other points (I)",
    "Hide": "Hide the selected points (H)",
    "Deselect": "Select nothing (Esc)",
    "Show all": "Bring back the hidden points (Shift+H)",
}

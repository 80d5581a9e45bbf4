"""Getting work out of the window: data, figures, pictures, code and the report."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QApplication, QMenu

from ..engine import registry
from ..engine.results import PerPoint
from ..storage import export
from ..storage.atomic import write_bytes
from ..storage.project import Project, SampleEntry
from ..storage.script import python_script
from . import edits
from .dialogs import ask_name, ask_save_path
from .figures.figure import Figure
from .figures.paper import FIGURE_KINDS, Paper
from .jobs import Lane
from .print_dialog import PrintDialog
from .theme import LIGHT
from .viewer.picture import picture
from .viewer.scene import Scene
from .workspace import Workspace

_PLOT_ASPECT = 2 / 3
_AXIS_NAMES = {"bottom": "Axis across", "left": "Axis up"}


def save(
    workspace: Workspace, what: str, kinds: dict[str, str], write: Callable[[Path], Any]
) -> None:
    """Ask where to save `what`, and call `write` in the background."""
    if path := _ask(workspace, what, kinds):
        write_file(workspace, path, lambda: write(path))


def write_file(workspace: Workspace, path: Path, write: Callable[[], Any]) -> None:
    """The project is not left, nor the window closed, before the file is written."""
    workspace.project_jobs.start(
        "Exporting", write, lambda _: workspace.status.emit(f"Saved {path}"), lane=Lane.WRITING
    )


def _ask(workspace: Workspace, what: str, kinds: dict[str, str]) -> Path | None:
    entry = workspace.entry
    return ask_save_path(f"Save {what}", f"{entry.name} {what}", kinds) if entry else None


def save_figure(workspace: Workspace, figure: Figure, what: str) -> None:
    dialog = PrintDialog(f"Save {what}", _PLOT_ASPECT, _AXIS_NAMES)
    dialog.preview_wanted.connect(
        lambda paper: dialog.show_preview(figure.as_file(".png", paper, dialog.names))
    )
    if dialog.ask() and (path := _ask(workspace, what, FIGURE_KINDS)):
        data = figure.as_file(path.suffix.lower(), dialog.paper, dialog.names)
        write_file(workspace, path, partial(write_bytes, path, data))


def save_picture(workspace: Workspace, scene: Scene, screen: QSize) -> None:
    """`screen` is the size of the view that shows the scene."""
    names = {"title": "Legend"} if scene.colouring.title else {}
    aspect = screen.height() / screen.width()
    dialog = PrintDialog("Save picture", aspect, names, may_be_dark=scene.colours != LIGHT)

    def coloured() -> Scene:
        colouring = replace(scene.colouring, title=dialog.names.get("title", scene.colouring.title))
        return replace(
            scene, colouring=colouring, colours=LIGHT if dialog.is_light else scene.colours
        )

    def preview(paper: Paper) -> None:
        draw = partial(picture, coloured(), paper, ".png", screen)
        workspace.window_jobs.start("Drawing", draw, dialog.show_preview, key="preview")

    dialog.preview_wanted.connect(preview)
    is_accepted = dialog.ask()
    workspace.window_jobs.drop("preview")
    if is_accepted and (path := _ask(workspace, "picture", FIGURE_KINDS)):
        draw = partial(picture, coloured(), dialog.paper, path.suffix.lower(), screen)
        write_file(workspace, path, lambda: write_bytes(path, draw()))


def save_selection(workspace: Workspace) -> None:
    if sample := workspace.sample:
        rows, kinds = edits.selected_rows(workspace), {".csv": export.POINT_KINDS[".csv"]}
        save(
            workspace, "selection", kinds, lambda path: export.write_rows(sample.cloud, rows, path)
        )


def save_points(workspace: Workspace) -> None:
    """With every result on show that has a value for each point."""
    project, entry, results = workspace.project, workspace.entry, workspace.results()
    if entry:
        fields = export.listed_per_point(
            [results[kind] for kind in registry.in_order(results)], entry.size
        )
        kinds = _input_first(export.POINT_KINDS, project, entry)
        save(workspace, "results", kinds, partial(_write_points, project, entry, fields))


def _input_first(kinds: dict[str, str], project: Project, entry: SampleEntry) -> dict[str, str]:
    """With the kind in front that suits the file that the sample came from."""
    while parent := project.sample(entry.parent):
        entry = parent
    path = entry.cloud.get().reading.get("path") if entry.cloud.loaded else None
    suffix = Path(path or "").suffix.lower()
    suffix = ".ply" if suffix in (".las", ".laz") else suffix
    return dict(sorted(kinds.items(), key=lambda kind: kind[0] != suffix))


def _write_points(
    project: Project, entry: SampleEntry, fields: dict[str, PerPoint], path: Path
) -> None:
    """In h5ad, the results of a part of a sample go into a copy of the whole."""
    while (
        path.suffix.lower() == ".h5ad" and entry.rows and (parent := project.sample(entry.parent))
    ):
        fields = {name: f.spread(entry.rows.get(), parent.size) for name, f in fields.items()}
        entry = parent
    export.write_points(entry.cloud.get(), fields, path)


def save_report(workspace: Workspace) -> None:
    from . import report

    study, entry, results = workspace.study, workspace.entry, workspace.results()
    if study and entry and (path := _ask(workspace, "report", {".html": "Web page"})):
        # Plots are widgets, so they are drawn here; the rest is done in the background.
        figures = report.figures(results)
        failures = {
            k: workspace.error(k) or "Not run." for k in registry.EVERYTHING if k not in results
        }

        def write() -> None:
            write_bytes(
                path, report.page([report.section(entry.name, study, results, figures, failures)])
            )

        write_file(workspace, path, write)


def copy(workspace: Workspace, text: str) -> None:
    QApplication.clipboard().setText(text)
    workspace.status.emit("Copied to the clipboard")


def keep(workspace: Workspace, kind: str) -> None:
    entry, shown, result = workspace.entry, workspace.shown(kind), workspace.stored(kind)
    if entry and shown and result:
        suggestion = shown.name or f"{registry.title(kind)} {result.method}".strip()
        if name := ask_name("Keep", "Keep this result under the name", suggestion):
            edits.name_result(workspace, entry.id, shown, name)


def add_result_actions(menu: QMenu, workspace: Workspace, kind: str) -> None:
    """What can be done with any result."""
    sample, entry, result = workspace.sample, workspace.entry, workspace.stored(kind)
    if not (sample and entry and result):
        menu.addAction("No result yet").setEnabled(False)
        return
    project, what = workspace.project, registry.title(kind).lower()

    def copy_script() -> None:
        def write() -> str:
            return python_script(project, entry, result)

        workspace.project_jobs.start("Copying", write, partial(copy, workspace), key="script")

    fields = export.listed_per_point([result], entry.size)

    def write_data(path: Path) -> None:
        if path.suffix.lower() in export.RESULT_KINDS:
            export.write_result(result, sample.cloud, path)
        else:
            _write_points(project, entry, fields, path)

    def export_data() -> None:
        save(
            workspace,
            what,
            export.RESULT_KINDS | (export.POINT_KINDS if fields else {}),
            write_data,
        )

    for title, help, action in (
        ("Keep…", "Name it, so that no later run replaces it", lambda: keep(workspace, kind)),
        ("Copy as Python", "The lines that reproduce this result", copy_script),
        (
            "Export data…",
            "As CSV or JSON; values for each point also as h5ad, PLY or VTP",
            export_data,
        ),
    ):
        menu.addAction(title, action).setToolTip(help)

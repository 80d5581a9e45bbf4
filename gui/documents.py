"""Files and the project: opening, adding samples, saving, and getting work back after a crash."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from ..engine import examples
from ..engine.cloud import Cloud
from ..engine.errors import Cancelled
from ..storage import project_file, readers, recovery
from ..storage.project import Project
from ..storage.project_file import SUFFIX, ProjectFile
from . import dialogs, edits
from .import_dialog import ImportDialog, Source
from .jobs import explain
from .workspace import Workspace

_RECOVERY_DELAY_MS = 250
_MOST_RECENT = 8


class Documents(QObject):
    #: The file, or whether the project differs from it, may have changed.
    changed = Signal()
    #: An offer of work left by a crash, with its (title, action) choices.
    recoverable = Signal(str, list)

    def __init__(self, workspace: Workspace, settings: QSettings) -> None:
        super().__init__()
        self.workspace, self._settings = workspace, settings
        self.file: ProjectFile | None = None
        self._saved = Project()
        #: Where the work belongs: its file, or the one that it was recovered from.
        self._origin: Path | None = None
        self._recovery = recovery.Recovery()
        self._recovery_failed = False
        self._sources: dict[str | None, Source] = {}
        self._recovery_timer = QTimer(self, singleShot=True, interval=_RECOVERY_DELAY_MS)
        self._recovery_timer.timeout.connect(self._record)
        workspace.edited.connect(self._edited)

    @property
    def name(self) -> str:
        return self._origin.stem if self._origin else "Untitled"

    @property
    def modified(self) -> bool:
        return self.workspace.project.samples != self._saved.samples

    def recent(self) -> list[Path]:
        stored: Any = self._settings.value("recent", [], list)
        return [Path(path) for path in stored]

    def open(self, path: str | Path) -> None:
        """Open a project, or add a data file to this one."""
        if project_file.is_project(path):
            self.leave(lambda: self._open_project(ProjectFile(path)))
        else:
            self.read(Source(path=Path(path).absolute()), {})

    def ask_open(self) -> None:
        for path in dialogs.ask_open_paths("Open", (SUFFIX, *readers.SUFFIXES)):
            self.open(path)

    def read(
        self,
        source: Source,
        options: dict[str, Any],
        replacing: str | None = None,
    ) -> None:
        """Add a sample, in place of the sample `replacing` unless that has kept results."""
        workspace = self.workspace
        change = partial(self.preview, source, options)

        def added(cloud: Cloud) -> None:
            if cloud.reading.get("suggest_transpose"):
                change(replacing)
                return
            old = workspace.project.sample(replacing)
            if old and _is_same(old.cloud.get(), cloud):
                return
            workspace.undo.beginMacro("add sample")
            if old and not any(result.name for result in old.results):
                edits.delete_sample(workspace, old)
            edits.add_sample(workspace, cloud)
            workspace.undo.endMacro()
            workspace.tell("")
            self._sources[workspace.project.current] = source

        def failed(error: Exception) -> None:
            if isinstance(error, Cancelled):
                return
            choices = [
                (title, partial(self.read, source, options | more, replacing))
                for title, more in getattr(error, "choices", ())[:4]
            ]
            words = getattr(error, "problem", None) or explain(error)
            workspace.tell(words, [*choices, ("Preview…", partial(change, replacing))])

        def read() -> Cloud:
            return edits.checked(source.read(options))

        workspace.task(object(), "Reading", read, added, failed)

    def source(self) -> Source | None:
        """Where the current sample was read from."""
        sample = self.workspace.sample
        path = sample.cloud.reading.get("path") if sample else None
        return Source(Path(path)) if path else self._sources.get(self.workspace.project.current)

    def reread(self) -> None:
        """Offer to read the current sample's source in another way."""
        if (source := self.source()) and (sample := self.workspace.sample):
            self.preview(source, sample.cloud.reading["options"], self.workspace.project.current)

    def preview(self, source: Source, options: dict[str, Any], replacing: str | None) -> None:
        dialog = ImportDialog(self.workspace, source, options)
        dialog.accepted.connect(
            lambda: self.read(source, {"transpose": False} | dialog.options, replacing)
        )
        dialog.open()

    def add_example(self, name: str, **parameters: Any) -> None:
        projective = examples.EXAMPLES[name].projective
        self.workspace.task(
            object(),
            "Generating",
            lambda: edits.checked(examples.generate(name, **parameters), projective),
            lambda cloud: edits.add_sample(self.workspace, cloud, projective=projective),
        )

    def new(self) -> None:
        self.leave(lambda: self._begin(Project(), None))

    def leave(self, then: Callable[[], Any], stay: Callable[[], Any] = lambda: None) -> None:
        """Call `then` once unsaved changes are saved or given up."""
        wish = dialogs.ask_to_save(self.name) if self.modified else False
        if wish:
            self.save(then)
        elif wish is False:
            then()
        else:
            stay()

    def save(self, then: Callable[[], Any] = lambda: None) -> None:
        file, project = self.file, self.workspace.project
        if file is None:
            self.ask_save_as(then)
            return

        def write() -> ProjectFile:
            file.save(project)
            return file

        self._write(project, write, then)

    def ask_save_as(self, then: Callable[[], Any] = lambda: None) -> None:
        samples = self.workspace.project.samples
        name = self.name if self._origin or not samples else samples[0].name
        if path := dialogs.ask_save_path("Save project", name, {SUFFIX: "Variscope project"}):
            self.save_as(path, then)

    def save_as(self, path: Path, then: Callable[[], Any] = lambda: None) -> None:
        project = self.workspace.project
        self._write(project, lambda: project_file.save_as(project, path), then)

    def _write(self, project: Project, write: Callable[[], ProjectFile], then: Callable) -> None:
        def saved(file: ProjectFile) -> None:
            self._adopt(file, project)
            self.workspace.status.emit(f"Saved {file.path}")
            then()

        def failed(error: Exception) -> None:
            words = "The save was cancelled." if isinstance(error, Cancelled) else explain(error)
            self.workspace.tell(words, [("Save As…", self.ask_save_as)])

        self.workspace.task("save", "Saving", write, saved, failed)

    def _open_project(self, file: ProjectFile) -> None:
        before = self.workspace.project

        def opened(project: Project) -> None:
            if self.workspace.project.samples == before.samples:
                self._begin(project, file)
            else:
                self.leave(lambda: self._begin(project, file))

        self.workspace.task("open", "Opening", file.open, opened)

    def _begin(self, project: Project, file: ProjectFile | None) -> None:
        first = project.samples[0].id if project.samples else None
        self._sources.clear()
        self.workspace.tell("")
        self.workspace.start(replace(project, current=project.current or first))
        self._adopt(file, project)

    def _adopt(self, file: ProjectFile | None, saved: Project) -> None:
        self.file, self._saved, self._origin = file, saved, file.path if file else None
        if file:
            others = [str(path) for path in self.recent() if path != file.path]
            self._settings.setValue("recent", [str(file.path), *others][:_MOST_RECENT])
        self._edited()

    def _edited(self) -> None:
        if not self._recovery_timer.isActive():
            self._recovery_timer.start()
        self.changed.emit()

    @property
    def settled(self) -> bool:
        """Whether the last change has been passed on to the recovery file."""
        return not self._recovery_timer.isActive()

    def _record(self) -> None:
        def failed(error: Exception) -> None:
            if not self._recovery_failed:
                self._recovery_failed = True
                self.workspace.report(error)

        record = partial(self._recovery.record, self.workspace.project, self._origin)
        update = record if self.modified else self._recovery.discard
        self.workspace.task("recovery", "", update, failed=failed)

    def offer_recovery(self, *_: object) -> None:
        def offer(found: list[recovery.Abandoned]) -> None:
            if not found:
                return
            left = found[0]
            when = time.strftime("%d %B, %H:%M", time.localtime(left.time))
            name = left.path.name if left.path else ", ".join(left.sample_names[:3])
            restore = partial(self.leave, partial(self._restore, left), self.offer_recovery)
            discard = partial(self.workspace.task, object(), "", left.discard, self.offer_recovery)
            text = f"Variscope ended with unsaved work on {name} ({when})."
            self.recoverable.emit(text, [("Restore", restore), ("Discard", discard)])

        self.workspace.task("abandoned", "", recovery.abandoned, offer)

    def _restore(self, left: recovery.Abandoned) -> None:
        def restored(project: Project) -> None:
            def take_over() -> None:
                # The old copy goes only once this window's own is safe.
                self._recovery.record(project, left.path)
                left.discard()

            self._begin(project, None)
            self._adopt(None, Project())
            self._origin = left.path
            self.workspace.task(object(), "", take_over, self.offer_recovery)
            self.workspace.tell("The work is back, and not yet saved.", [("Save…", self.save)])

        def failed(error: Exception) -> None:
            self.workspace.report(error)
            self.offer_recovery()

        self.workspace.task("open", "Restoring", left.restore, restored, failed)

    def close(self) -> None:
        """The user has chosen to quit, so nothing is left to recover."""
        self._recovery_timer.stop()
        self._recovery.discard()


def _is_same(old: Cloud, new: Cloud) -> bool:
    roles = [(cloud.columns, list(cloud.labels), cloud.is_distance_matrix) for cloud in (old, new)]
    return roles[0] == roles[1] and np.array_equal(old.points, new.points)

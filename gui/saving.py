"""Saving one project: where it belongs, and whether it differs from what was written there."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..engine.errors import Cancelled
from ..storage import project_file
from ..storage.project import Project
from ..storage.project_file import ProjectFile
from ..storage.signature import SUFFIX
from . import dialogs
from .jobs import Job, Lane, explain
from .workspace import Workspace


class _Save(NamedTuple):
    job: Job
    project: Project
    #: Only for Save As.
    new_path: Path | None


class Saver:
    """For the project that the workspace has just started, and never for a later one.

    Without a `file`, all of it is unsaved; `path` is then the file that it was recovered from, if
    any. `saved` is called after each save.
    """

    def __init__(
        self,
        workspace: Workspace,
        file: ProjectFile | None,
        path: Path | None,
        saved: Callable[[], None],
    ) -> None:
        self._workspace, self._jobs, self._saved = workspace, workspace.project_jobs, saved
        self.file, self.path = file, path
        self._in_file = workspace.project if file else Project()
        self._written: list[Path] = []
        self._latest: _Save | None = None

    @property
    def name(self) -> str:
        return self.path.stem if self.path else "Untitled"

    @property
    def modified(self) -> bool:
        return self._workspace.project.samples != self._in_file.samples

    def times_written(self, path: Path) -> int:
        return sum(_is_same_file(path, written) for written in self._written)

    def save(self) -> bool:
        """Start a save. False if the user has not said where to."""
        file, project = self.file, self._workspace.project
        under_way = self._latest if self._latest and not self._latest.job.ended else None
        if under_way and under_way.project is project and not under_way.job.stopping:
            return True  # A key that is held down must not pile up saves.
        if under_way and under_way.new_path:
            self.save_as(under_way.new_path)
        elif file:

            def write() -> ProjectFile:
                file.save(project)
                return file

            self._latest = _Save(self._start(project, write), project, None)
        else:
            return self.ask_save_as()
        return True

    def ask_save_as(self) -> bool:
        samples = self._workspace.project.samples
        name = self.name if self.path or not samples else samples[0].name
        path = dialogs.ask_save_path("Save project", name, {SUFFIX: "Variscope project"})
        if path:
            self.save_as(path)
        return path is not None

    def save_as(self, path: Path) -> None:
        project = self._workspace.project
        job = self._start(project, partial(project_file.save_as, project, path))
        self._latest = _Save(job, project, path)

    def _start(self, project: Project, write: Callable[[], ProjectFile]) -> Job:
        def done(file: ProjectFile) -> None:
            self.file, self.path, self._in_file = file, file.path, project
            self._written.append(file.path)
            self._workspace.status.emit(f"Saved {file.path}")
            self._saved()

        def failed(error: Exception) -> None:
            words = "The save was cancelled." if isinstance(error, Cancelled) else explain(error)
            self._workspace.tell(words, [("Save As…", self.ask_save_as)])

        return self._jobs.start("Saving", write, done, failed, lane=Lane.WRITING)


def _is_same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return False

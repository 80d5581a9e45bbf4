"""The project, the current sample, its results and the selection. Panels read it and listen."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from ..engine.errors import Cancelled
from ..engine.findings.study import Study
from ..engine.registry import KINDS
from ..engine.results import Result
from ..engine.sample import Sample
from ..engine.views.embedding import Embedding, embed
from ..storage.project import Project, ResultEntry, SampleEntry
from .jobs import Job, JobRunner, explain

PRINCIPAL_VIEW = {"view": "principal", "columns": []}
_REMEMBERED_VIEWS = 4


@dataclass(frozen=True)
class Overlay:
    """Something to draw on the cloud: a `Shape` whose vertices are not yet in the view.

    They are the sample's `rows`, or `points` of its space, or with neither, all its rows.
    """

    rows: np.ndarray | None = None
    points: np.ndarray | None = None
    dots: np.ndarray | None = None
    edges: np.ndarray | None = None
    triangles: np.ndarray | None = None
    colour: str = "highlight"
    bold: bool = True


class Workspace(QObject):
    #: Anything that is saved has changed.
    edited = Signal()
    #: The samples, their results or their names have changed.
    project_changed = Signal()
    #: Another sample, or the same one in another space, is on show.
    sample_changed = Signal()
    #: The result of this kind, or its error, has changed.
    result_changed = Signal(str)
    view_changed = Signal(str)
    marks_changed = Signal()
    embedding_changed = Signal()
    overlays_changed = Signal()
    focus_changed = Signal()
    #: A request to bring the panel of this name to the front.
    reveal = Signal(str)
    #: Text for the user, with a list of (title, action) choices.
    message = Signal(str, list)
    #: A passing word for the status bar.
    status = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.jobs = JobRunner()
        self.undo = QUndoStack(self, undoLimit=100)
        self.project = Project()
        #: None while there is no sample, or it is loading.
        self.study: Study | None = None
        self.embedding: Embedding | None = None
        self.overlays: dict[str, list[Overlay]] = {}
        #: What the inspector looks at: a row, or the coordinates of a probe.
        self.focus: int | np.ndarray | None = None
        self.marks = np.zeros(0, np.uint8)
        self._previews: dict[Hashable, Result] = {}
        self._embeddings: dict[Hashable, Embedding] = {}
        self._errors: dict[Hashable, str] = {}
        self._studies: WeakValueDictionary[Hashable, Study] = WeakValueDictionary()

    @property
    def sample(self) -> Sample | None:
        return self.study.sample if self.study else None

    @property
    def entry(self) -> SampleEntry | None:
        return self.project.sample(self.project.current)

    def tell(self, text: str, choices: Sequence[tuple[str, Callable[[], Any]]] = ()) -> None:
        self.message.emit(text, list(choices))

    def report(self, error: Exception) -> None:
        if not isinstance(error, Cancelled):
            self.tell(explain(error))

    def task(
        self,
        key: Hashable,
        title: str,
        function: Callable[[], Any],
        done: Callable[[Any], None] = lambda _: None,
        failed: Callable[[Exception], None] | None = None,
        essential: bool = False,
    ) -> None:
        """Work that the user is waiting for, so it goes ahead of the analyses."""
        failed = failed or self.report
        self.jobs.submit(
            Job(key, title, function, done, failed, interactive=True, essential=essential)
        )

    def write(self, path: Path, function: Callable[[], Any]) -> None:
        """Export a file in the background. The window does not close before it is written."""
        self.task(
            ("write", path), "Exporting", function, lambda _: self.status.emit(f"Saved {path}")
        )

    @property
    def is_writing(self) -> bool:
        return any(job.title in ("Exporting", "Saving") for job in self.jobs.titled)

    def start(self, project: Project) -> None:
        """Leave the present project for another."""
        self.jobs.cancel(lambda job: not job.interactive)
        self._embeddings.clear()
        self.undo.clear()
        self._previews.clear()
        self._errors.clear()
        self.change(project)

    def change(self, project: Project) -> None:
        before, self.project = self.entry, project
        after = self.entry
        if _identity(before) != _identity(after):
            self._activate()
        elif self.sample and before and after:
            if before.marks is not after.marks:
                self.marks = _marks(after)
                self.marks_changed.emit()
            for kind in {entry.kind for entry in before.results + after.results}:
                if before.shown(kind) != after.shown(kind):
                    self._load_result(kind)
        self.project_changed.emit()
        self.edited.emit()

    def update(self, sample_id: str, change: Callable[[SampleEntry], SampleEntry]) -> None:
        if entry := self.project.sample(sample_id):
            self.change(self.project.with_sample(change(entry)))

    def show_sample(self, sample_id: str) -> None:
        self.change(replace(self.project, current=sample_id))

    def _activate(self) -> None:
        entry = self.entry
        self.study = self.embedding = self.focus = None
        self.overlays = {}
        self.jobs.cancel(lambda job: isinstance(job.key, tuple) and job.key[0] == "current")
        self.sample_changed.emit()
        if entry is None:
            return

        def load() -> None:
            results = (shown.result for kind in entry.kinds if (shown := entry.shown(kind)))
            for payload in filter(None, (entry.cloud, entry.marks, *results)):
                payload.get()

        def loaded(_: None) -> None:
            assert self.entry
            self.study, self.marks = self._study_of(entry), _marks(self.entry)
            self.sample_changed.emit()
            self._embed()

        self.task(("current", "load"), "Loading", load, loaded, essential=True)

    def _study_of(self, entry: SampleEntry) -> Study:
        fresh = Study(entry.cloud.get(), entry.projective)
        return self._studies.setdefault(_identity(entry), fresh)

    def _load_result(self, kind: str) -> None:
        shown = self.shown(kind)
        if shown and not shown.result.loaded:
            key = "current", "load", kind
            self.task(
                key,
                "Loading",
                shown.result.get,
                lambda _: self.result_changed.emit(kind),
                essential=True,
            )
        else:
            self.result_changed.emit(kind)

    def view(self, key: str, default: Any = None) -> Any:
        return self.entry.view.get(key, default) if self.entry else default

    def set_view(self, key: str, value: Any) -> None:
        """Record part of how the current sample is shown. It is saved with the project."""
        entry = self.entry
        if entry and entry.view.get(key) != value:
            self.project = self.project.with_sample(replace(entry, view=entry.view | {key: value}))
            if key == "embedding":
                self._embed()
            self.view_changed.emit(key)
            self.edited.emit()

    def _embed(self) -> None:
        sample, choice = self.sample, self.view("embedding", PRINCIPAL_VIEW)

        key = _identity(self.entry), str(choice)
        known = self._embeddings.get(key)

        def embedded(embedding: Embedding) -> None:
            recent = list(self._embeddings.items())[1 - _REMEMBERED_VIEWS :]
            self._embeddings = dict([*recent, (key, embedding)])
            self.embedding = embedding
            self.embedding_changed.emit()

        def failed(error: Exception) -> None:
            self.report(error)
            if self.sample is sample:
                self.set_view("embedding", PRINCIPAL_VIEW)

        if sample:
            draw = partial(embed, sample, **choice) if known is None else lambda: known
            is_plain = choice == PRINCIPAL_VIEW
            self.task(
                ("current", "view"),
                "Drawing",
                draw,
                embedded,
                None if is_plain else failed,
                is_plain,
            )

    def set_overlays(self, owner: str, *overlays: Overlay) -> None:
        if overlays or self.overlays.get(owner):
            self.overlays[owner] = list(overlays)
            self.overlays_changed.emit()

    def set_focus(self, focus: int | np.ndarray | None) -> None:
        self.focus = focus
        if focus is not None:
            self.reveal.emit("inspector")
        self.focus_changed.emit()

    def key(self, kind: str) -> Hashable:
        """The key of the job that runs this analysis on the current sample."""
        return _identity(self.entry), kind

    def shown(self, kind: str) -> ResultEntry | None:
        return self.entry.shown(kind) if self.entry else None

    def stored(self, kind: str) -> Result | None:
        shown = self.shown(kind)
        return shown.result.get() if self.sample and shown and shown.result.loaded else None

    def result(self, kind: str) -> Result | None:
        """What to draw: a partial result while there is one, or else the stored one."""
        return (self.sample and self._previews.get(self.key(kind))) or self.stored(kind)

    def results(self) -> dict[str, Result]:
        kinds = self.entry.kinds if self.entry else []
        return {kind: result for kind in kinds if (result := self.stored(kind))}

    def error(self, kind: str) -> str:
        return self._errors.get(self.key(kind), "")

    def preview(self, result: Result) -> None:
        """Show a result that is never stored, until the next run of its kind ends."""
        self._previews[self.key(result.kind)] = result
        self._errors.pop(self.key(result.kind), None)
        self.result_changed.emit(result.kind)

    def analyse_missing(self, kinds: Sequence[str]) -> None:
        for kind in kinds:
            if not (self.shown(kind) or self.jobs.job(self.key(kind))):
                self.analyse(kind)

    def analyse(self, kind: str, parameters: Mapping[str, Any] | None = None) -> None:
        """The result goes to the sample that is current now, whichever is on show by then."""
        entry, key = self.entry, self.key(kind)
        if entry is None or not entry.cloud.loaded:
            return

        def settle(preview: Result | None, error: str) -> None:
            self._previews.pop(key, None)
            self._previews |= {key: preview} if preview else {}
            self._errors[key] = error
            if key == self.key(kind):
                self.result_changed.emit(kind)

        def done(result: Result) -> None:
            self._previews.pop(key, None)
            self.update(entry.id, lambda now: now.showing(ResultEntry.of(result)))

        def failed(error: Exception) -> None:
            settle(None, "Cancelled." if isinstance(error, Cancelled) else explain(error))

        function = self._analysis(self._study_of(entry), kind, parameters or {})
        self._errors.pop(key, None)
        self.jobs.submit(
            Job(key, KINDS[kind].title, function, done, failed, lambda r: settle(r, ""))
        )

    def cancel_analyses(self, sample_id: str) -> list[str]:
        """Returns the kinds that were cancelled."""
        keys = {((sample_id, space), kind): kind for space in (False, True) for kind in KINDS}
        kinds = [kind for key, kind in keys.items() if self.jobs.job(key)]
        self.jobs.cancel(lambda job: job.key in keys)
        return kinds

    def detail(
        self,
        kind: str,
        parameters: Mapping[str, Any],
        done: Callable[[Result], None],
        failed: Callable[[Exception], None],
    ) -> None:
        """Ask something about the current sample that is shown but not stored."""
        if self.study:
            function = self._analysis(self.study, kind, parameters)
            self.task(("current", kind), KINDS[kind].title, function, done, failed)

    def is_asking(self, kind: str) -> bool:
        return self.jobs.job(("current", kind)) is not None

    def forget_detail(self, kind: str) -> None:
        self.jobs.cancel(lambda job: job.key == ("current", kind))

    def _analysis(
        self, study: Study, kind: str, parameters: Mapping[str, Any]
    ) -> Callable[[], Result]:
        known = self.results()

        def function() -> Result:
            study.remember(known.values())
            return study.result(kind, **parameters)

        return function


def _identity(entry: SampleEntry | None) -> tuple[str, bool] | None:
    return (entry.id, entry.projective) if entry else None


def _marks(entry: SampleEntry) -> np.ndarray:
    return entry.marks.get() if entry.marks else np.zeros(entry.size, np.uint8)

"""The state of the window: the project, the sample on show, its results and the selection.

Panels read it and listen to its signals. It starts no work itself.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from ..engine.errors import Cancelled, InputError
from ..engine.findings.outdated import follows_steps, is_outdated
from ..engine.findings.study import Study
from ..engine.prepare.preparation import Preparation, Preparations
from ..engine.results import Angles, Result
from ..engine.sample import Sample
from ..engine.views.embedding import Embedding
from ..storage.project import Payload, Project, ResultEntry, SampleEntry
from .colouring import Colouring
from .jobs import JobGroup, explain
from .overlay import Overlay
from .scheduler import Scheduler

PRINCIPAL_VIEW = {"view": "principal", "columns": []}
ANGLES_VIEW = {"view": "angles", "columns": []}

#: A sample's id, and whether it is taken in projective space.
Identity = tuple[str | None, bool]


class Slot(NamedTuple):
    """The place of one kind of result, for one sample in one space."""

    sample_id: str | None
    projective: bool
    kind: str


class Workspace(QObject):
    #: Another project has taken the place of the last.
    started = Signal()
    #: Anything that is saved has changed.
    edited = Signal()
    #: The samples, their results or their names have changed.
    project_changed = Signal()
    #: Some of `payloads_on_show` may still be on disk. The answer is a call of `show_loaded`.
    load_wanted = Signal()
    #: Another sample, or the same one in another space, is on show.
    sample_changed = Signal()
    #: The steps of the sample on show have changed, or have just been worked out.
    preparation_changed = Signal()
    #: The result of this kind, or its error, has changed.
    result_changed = Signal(str)
    view_changed = Signal(str)
    marks_changed = Signal()
    embedding_changed = Signal()
    colouring_changed = Signal()
    overlays_changed = Signal()
    focus_changed = Signal()
    #: A request to bring the panel of this name to the front.
    reveal = Signal(str)
    #: The user has picked this `ResultEntry` in the project's tree.
    result_picked = Signal(object)
    #: Text for the user, with a list of (title, action) choices.
    message = Signal(str, list)
    #: A brief message for the status bar.
    status = Signal(str)

    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__()
        self.scheduler = scheduler
        #: The jobs of each last as long as the window, the project and the sample on show.
        self.window_jobs = self._new_jobs()
        self.project_jobs = self._new_jobs()
        self.sample_jobs = self._new_jobs()
        self.undo = QUndoStack(self, undoLimit=100)
        self.project = Project()
        #: None while there is no sample, or it is loading or damaged.
        self.study: Study | None = None
        #: None until the study's steps are worked out. If they refuse, it is the data as given.
        self.preparation: Preparation | None = None
        #: Why the sample's recipe cannot be applied, if it cannot.
        self.refusal = ""
        self._recipe_has_changed = False
        self.embedding: Embedding | None = None
        #: The steps that led to the points of the embedding.
        self.embedded_steps: tuple[dict[str, Any], ...] = ()
        self.overlays: dict[str, list[Overlay]] = {}
        #: That of the cloud, as the viewer last drew it.
        self.colouring: Colouring | None = None
        #: Those that have been read from the sample's file, by their keys as sources of colour.
        self.file_columns: dict[str, np.ndarray] = {}
        #: What the inspector looks at: a row, or the coordinates of a probe.
        self.focus: int | np.ndarray | None = None
        self.marks = np.zeros(0, np.uint8)
        #: Results that are shown but never stored, such as partial ones.
        self.previews: dict[Slot, Result] = {}
        #: Why the last run gave no result.
        self.errors: dict[Slot, str] = {}
        #: The parameters of the last run that was started.
        self.requests: dict[Slot, Mapping[str, Any]] = {}
        #: Why a payload on show cannot be read, by its id.
        self._damage: dict[str, str] = {}
        self._preparations: WeakValueDictionary[Identity, Preparations] = WeakValueDictionary()

    def _new_jobs(self) -> JobGroup:
        return JobGroup(self.scheduler, self.tell_error)

    def close_jobs(self) -> None:
        for jobs in self.sample_jobs, self.project_jobs, self.window_jobs:
            jobs.close()

    @property
    def entry(self) -> SampleEntry | None:
        return self.project.sample(self.project.current)

    @property
    def identity(self) -> Identity:
        entry = self.entry
        return (entry.id, entry.projective) if entry else (None, False)

    @property
    def sample(self) -> Sample | None:
        """As given."""
        return self.study.given if self.study else None

    def study_of(self, entry: SampleEntry) -> Study:
        """Work is shared while the sample is on show or being analysed. It must be loaded."""
        cloud, identity = entry.cloud.get(), (entry.id, entry.projective)
        fresh = Preparations(Sample(cloud, entry.projective))
        shared = self._preparations.setdefault(identity, fresh)
        try:
            return Study(cloud, entry.projective, entry.recipe, shared)
        except InputError:
            # Such as a step of a later version. It becomes the `refusal`.
            return Study(cloud, entry.projective, False, shared)

    def set_preparation(self, preparation: Preparation | None, refusal: str = "") -> None:
        self.preparation, self.refusal = preparation, refusal
        self.preparation_changed.emit()

    def is_outdated(self, result: Result) -> bool:
        """Whether it was found under other steps than the sample's present ones."""
        if self.preparation is None:
            return self._recipe_has_changed and follows_steps(result)
        return is_outdated(result, self.preparation)

    def needs_renewing(self, result: Result) -> bool:
        return result.is_older or self.is_outdated(result)

    def tell(self, text: str, choices: Sequence[tuple[str, Callable[[], Any]]] = ()) -> None:
        self.message.emit(text, list(choices))

    def tell_error(self, error: Exception) -> None:
        if not isinstance(error, Cancelled):
            self.tell(explain(error))

    def start(self, project: Project) -> None:
        """Leave the present project for another, even if that has the same samples."""
        self.project_jobs.close()
        self.project_jobs = self._new_jobs()
        for state in self.undo, self.previews, self.errors, self.requests, self._preparations:
            state.clear()
        first = project.samples[0].id if project.samples else None
        self.project = (
            project if project.sample(project.current) else replace(project, current=first)
        )
        self.started.emit()
        self._switch_sample()
        self.project_changed.emit()

    def change(self, project: Project) -> None:
        before, identity = self.entry, self.identity
        self.project = project
        after = self.entry
        if self.identity != identity:
            self._switch_sample()
        elif before and after:
            if any(map(self._is_awaited, self.payloads_on_show())):
                self.load_wanted.emit()
            if self.study and before.recipe != after.recipe:
                self.study, self._recipe_has_changed = self.study_of(after), True
                self.set_preparation(self.study.preparations.known(self.study.recipe))
            if self.study and before.marks is not after.marks:
                self.marks = _marks(after)
                self.marks_changed.emit()
            for kind in {*before.kinds, *after.kinds}:
                shown = after.shown(kind)
                if shown != before.shown(kind) and not (shown and self._is_awaited(shown.result)):
                    self.result_changed.emit(kind)
        self.project_changed.emit()
        self.edited.emit()

    def update(self, sample_id: str, change: Callable[[SampleEntry], SampleEntry]) -> None:
        if entry := self.project.sample(sample_id):
            self.change(self.project.with_sample(change(entry)))

    def show_sample(self, sample_id: str) -> None:
        self.change(replace(self.project, current=sample_id))

    def _switch_sample(self) -> None:
        self.sample_jobs.close()
        self.sample_jobs = self._new_jobs()
        self.study = self.preparation = self.embedding = self.colouring = self.focus = None
        self.refusal, self._recipe_has_changed = "", False
        self.overlays, self.file_columns, self._damage = {}, {}, {}
        self.sample_changed.emit()
        if self.entry:
            self.load_wanted.emit()
        self.scheduler.run_most_urgent()

    def payloads_on_show(self) -> list[Payload]:
        entry = self.entry
        assert entry
        results = (shown.result for kind in entry.kinds if (shown := entry.shown(kind)))
        return [payload for payload in (entry.cloud, entry.marks, *results) if payload]

    def _is_awaited(self, payload: Payload) -> bool:
        return not (payload.loaded or payload.id in self._damage)

    def show_loaded(self, damage: dict[str, str]) -> None:
        """`damage` says, by its id, why each payload that is still not loaded could not be."""
        entry = self.entry
        assert entry
        self._damage = damage
        if self.study:
            for kind in entry.kinds:
                self.result_changed.emit(kind)
        elif entry.cloud.loaded:
            self.study, self.marks = self.study_of(entry), _marks(entry)
            self.sample_changed.emit()
            if damage:
                reason = next(iter(damage.values()))
                self.tell(f"{reason} The rest of {entry.name} is shown.")
        else:
            reason = damage[entry.cloud.id]
            self.tell(f"{reason} {entry.name} cannot be shown; any other sample still can.")

    def view(self, key: str, default: Any = None) -> Any:
        return self.entry.view.get(key, default) if self.entry else default

    def set_view(self, key: str, value: Any) -> None:
        """Record part of how the current sample is shown. It is saved with the project."""
        entry = self.entry
        if entry and entry.view.get(key) != value:
            self.project = self.project.with_sample(replace(entry, view=entry.view | {key: value}))
            self.view_changed.emit(key)
            self.edited.emit()

    def set_embedding(self, embedding: Embedding, steps: tuple[dict[str, Any], ...]) -> None:
        self.embedding, self.embedded_steps = embedding, steps
        self.embedding_changed.emit()

    def set_colouring(self, colouring: Colouring) -> None:
        self.colouring = colouring
        self.colouring_changed.emit()

    def set_overlays(self, owner: str, *overlays: Overlay) -> None:
        if overlays or self.overlays.get(owner):
            self.overlays[owner] = list(overlays)
            self.overlays_changed.emit()

    def set_focus(self, focus: int | np.ndarray | None) -> None:
        self.focus = focus
        if focus is not None:
            self.reveal.emit("inspector")
        self.focus_changed.emit()

    def slot(self, kind: str) -> Slot:
        return Slot(*self.identity, kind)

    def shown(self, kind: str) -> ResultEntry | None:
        return self.entry.shown(kind) if self.entry else None

    def stored(self, kind: str) -> Result | None:
        shown = self.shown(kind)
        return shown.result.get() if self.study and shown and shown.result.loaded else None

    def result(self, kind: str) -> Result | None:
        """What to draw: a preview while there is one, or else the stored result."""
        preview = self.previews.get(self.slot(kind)) if self.study else None
        return preview or self.stored(kind)

    def results(self) -> dict[str, Result]:
        kinds = self.entry.kinds if self.entry else []
        return {kind: result for kind in kinds if (result := self.stored(kind))}

    def angles(self) -> np.ndarray | None:
        """Each point's angle round each loop, if there are any to draw the cloud in."""
        result = self.stored("coordinates")
        field = result.fields.get("angles") if result else None
        return field.value if isinstance(field, Angles) and field.value.size else None

    def embedding_choice(self) -> dict[str, Any]:
        """The view that was chosen, unless that is of angles which the sample does not have."""
        choice = self.view("embedding", PRINCIPAL_VIEW)
        return PRINCIPAL_VIEW if choice == ANGLES_VIEW and self.angles() is None else choice

    def damage(self, kind: str) -> str:
        """Why the stored result cannot be read, if it cannot."""
        shown = self.shown(kind)
        return self._damage.get(shown.result.id, "") if shown else ""

    def error(self, kind: str) -> str:
        return self.errors.get(self.slot(kind)) or self.damage(kind)

    def preview(self, result: Result) -> None:
        """Show a result that is never stored, until the next run of its kind ends."""
        self.set_preview(self.slot(result.kind), result)

    def set_preview(self, slot: Slot, result: Result) -> None:
        self.previews[slot] = result
        self.errors.pop(slot, None)
        self._announce(slot)

    def set_error(self, slot: Slot, error: str) -> None:
        self.errors[slot] = error
        self.previews.pop(slot, None)
        self._announce(slot)

    def _announce(self, slot: Slot) -> None:
        if slot == self.slot(slot.kind):
            self.result_changed.emit(slot.kind)


def _marks(entry: SampleEntry) -> np.ndarray:
    """A damaged selection counts as none."""
    if entry.marks and entry.marks.loaded:
        return entry.marks.get()
    return np.zeros(entry.size, np.uint8)

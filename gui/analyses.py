"""Starting and cancelling the analyses of the sample on show."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from ..engine import registry
from ..engine.results import Result
from ..storage.project import ResultEntry
from .jobs import Lane, explain
from .workspace import Slot, Workspace


def start(workspace: Workspace, kind: str, parameters: Mapping[str, Any] | None = None) -> None:
    """The result goes to the sample that is on show now, whichever is by then."""
    entry, slot = workspace.entry, workspace.slot(kind)
    if entry is None or not entry.cloud.loaded:
        return

    def done(result: Result) -> None:
        workspace.previews.pop(slot, None)
        workspace.update(entry.id, lambda now: now.showing(ResultEntry.of(result)))

    workspace.errors.pop(slot, None)
    workspace.project_jobs.start(
        registry.title(kind),
        _computation(workspace, kind, parameters or {}),
        done,
        lambda error: workspace.set_error(slot, explain(error)),
        partial=partial(workspace.set_preview, slot),
        lane=Lane.ANALYSIS,
        key=slot,
    )


def start_missing(workspace: Workspace, kinds: Iterable[str]) -> None:
    for kind in kinds:
        if not (workspace.shown(kind) or is_running(workspace, kind)):
            start(workspace, kind)


def bring_up_to_date(workspace: Workspace, kinds: Iterable[str]) -> None:
    """Also replace a damaged result, and repeat one made by an older version."""
    for kind in kinds:
        result = workspace.stored(kind)
        if is_running(workspace, kind):
            continue
        if workspace.shown(kind) is None or workspace.damage(kind):
            start(workspace, kind)
        elif result and result.is_older:
            start(workspace, kind, result.requested | {"method": result.method})


def is_running(workspace: Workspace, kind: str) -> bool:
    return workspace.project_jobs.find(workspace.slot(kind)) is not None


def cancel(workspace: Workspace, kind: str) -> None:
    workspace.project_jobs.cancel(workspace.slot(kind))


def cancel_for_sample(workspace: Workspace, sample_id: str) -> list[str]:
    """Returns the kinds that were cancelled."""
    keys = (job.key for job in workspace.project_jobs.unfinished(Lane.ANALYSIS))
    slots = [key for key in keys if isinstance(key, Slot) and key.sample_id == sample_id]
    for slot in slots:
        workspace.project_jobs.cancel(slot)
    return [slot.kind for slot in slots]


def ask_detail(
    workspace: Workspace,
    kind: str,
    parameters: Mapping[str, Any],
    done: Callable[[Result], None],
    failed: Callable[[Exception], None],
) -> None:
    """Ask for something that is shown but not stored. There is no answer once the sample goes."""
    if workspace.study:
        compute, title = _computation(workspace, kind, parameters), registry.title(kind)
        workspace.sample_jobs.start(title, compute, done, failed, key=workspace.slot(kind))


def is_asking(workspace: Workspace, kind: str) -> bool:
    return workspace.sample_jobs.find(workspace.slot(kind)) is not None


def forget_detail(workspace: Workspace, kind: str) -> None:
    workspace.sample_jobs.cancel(workspace.slot(kind))


def _computation(
    workspace: Workspace, kind: str, parameters: Mapping[str, Any]
) -> Callable[[], Result]:
    entry = workspace.entry
    assert entry
    study = workspace.study_of(entry)
    on_show = filter(None, map(entry.shown, entry.kinds))
    study.remember(shown.result.get() for shown in on_show if shown.result.loaded)
    return partial(study.result, kind, **parameters)

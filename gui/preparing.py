"""The user's changes to how a sample is prepared. Each can be undone."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ..engine.errors import InputError
from ..engine.parameters import AUTO, declared
from ..engine.prepare.preparation import Recipe, checked_recipe, step_type
from ..storage.project import SampleEntry
from . import analyses, dialogs, edits
from .forms import ParameterForm
from .workspace import Workspace

#: The key of the view that keeps each choice that was turned off, for when it is turned on again.
_SET_ASIDE = "steps set aside"
_ALL_STEPS = "all"
_JOB = "recipe"


def choices(workspace: Workspace) -> dict[str, Any]:
    """The steps that the user has overruled, by name."""
    recipe = workspace.study.recipe if workspace.study else True
    return dict(recipe) if isinstance(recipe, Mapping) else {}


def is_changing(workspace: Workspace) -> bool:
    return workspace.sample_jobs.find(_JOB) is not None


def turn_on(workspace: Workspace, name: str) -> None:
    """It also settles a doubt in favour of the step."""
    choice = workspace.view(_SET_ASIDE, {}).get(name, True)
    _change(workspace, "add step", choices(workspace) | {name: choice}, step=name)


def turn_off(workspace: Workspace, name: str) -> None:
    chosen = choices(workspace)
    aside = {name: chosen.get(name) or True}
    _change(workspace, "turn step off", chosen | {name: False}, aside)


def show_as_given(workspace: Workspace, as_given: bool) -> None:
    if as_given:
        _change(workspace, "data as given", False, {_ALL_STEPS: choices(workspace)})
    else:
        _change(workspace, "prepare", workspace.view(_SET_ASIDE, {}).get(_ALL_STEPS, True))


def reset(workspace: Workspace) -> None:
    _change(workspace, "automatic steps", True)


def ask_parameters(workspace: Workspace, name: str, refused: Any = None) -> None:
    """Only the fields that the user changes are fixed. `refused` is an attempt to correct."""
    step, identity = step_type(name), workspace.identity
    choice = refused or choices(workspace).get(name)
    own = dict(choice) if isinstance(choice, Mapping) else {}
    taken = workspace.preparation.steps if workspace.preparation else ()
    used = next((each.parameters for each in taken if each.name == name), {})
    automatic = {key for key, about in declared(step.parameters).items() if about.default == AUTO}
    form = ParameterForm(step.parameters, lambda: None)
    form.show_values({key: used[key] for key in used.keys() - automatic} | own, used)
    before = form.values()
    after = dialogs.ask(step.title, [("", form)], form.values, step_help(name))
    if after is None or workspace.identity != identity:
        return
    own |= {key: value for key, value in after.items() if value != before[key]}
    own = {key: value for key, value in own.items() if not (key in automatic and value == "")}
    if after != before or not used:
        _change(workspace, "change step", choices(workspace) | {name: own or True}, step=name)


def step_help(name: str) -> str:
    first_paragraph = (step_type(name).transform.__doc__ or "").split("\n\n")[0]
    return " ".join(first_paragraph.replace("`", "").split())


def _change(
    workspace: Workspace,
    title: str,
    recipe: Any,
    set_aside: Mapping[str, Any] | None = None,
    step: str = "",
) -> None:
    """The recipe is tried first, so that one that the data refuse changes nothing."""
    study, identity = workspace.study, workspace.identity
    if study is None:
        return

    def attempt() -> Recipe:
        checked = checked_recipe(recipe)
        study.preparations.get(checked).sample.checked()
        return checked

    def accepted(checked: Recipe) -> None:
        entry = workspace.entry
        assert entry
        aside = entry.view.get(_SET_ASIDE, {})
        old = {"prepare": entry.recipe, _SET_ASIDE: aside}
        new = {"prepare": checked, _SET_ASIDE: {**aside, **(set_aside or {})}}
        if checked != entry.recipe:
            workspace.tell("")
            apply = partial(_apply, workspace, entry.id)
            workspace.undo.push(edits.Edit(title, partial(apply, new), partial(apply, old)))

    def correct() -> None:
        if workspace.identity == identity:
            ask_parameters(workspace, step, recipe[step])

    def refused(error: Exception) -> None:
        if isinstance(error, InputError) and step and declared(step_type(step).parameters):
            workspace.tell(str(error), [("Settings…", correct)])
        else:
            workspace.tell_error(error)

    workspace.sample_jobs.start("Preparing", attempt, accepted, refused, key=_JOB)


def _apply(workspace: Workspace, sample_id: str, view: dict[str, Any]) -> None:
    def change(entry: SampleEntry) -> SampleEntry:
        return replace(entry, view=entry.view | view | {"camera": {}})

    # A change that is still being tried builds on the recipe that is about to go.
    workspace.sample_jobs.cancel(_JOB)
    edits.show_changed(workspace, sample_id, change)
    analyses.renew_automatic(workspace)

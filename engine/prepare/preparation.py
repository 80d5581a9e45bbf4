"""From the sample as given to the one that automatic methods analyse."""

from collections import deque
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np

from .. import work
from ..errors import InputError
from ..parameters import validate
from ..results import plain
from ..sample import Origin, Sample
from ..threads import one_blas_thread
from .step import Draft, Evidence, StepType

#: Every step, in the order in which they apply. Each is the `STEP` of the module of its name.
STEP_NAMES = (
    "labels",
    "alignment",
    "angles",
    "periodic-box",
    "logarithm",
    "counts",
    "smoothing",
    "scales",
    "unit-rows",
    "principal-axes",
    "delays",
    "thinning",
)

#: True leaves every step to the evidence, and False applies none. A mapping overrules single
#: steps by name: False turns one off, and True or a mapping of its parameters turns it on.
Recipe = bool | Mapping[str, Any]
#: The present one, the other reading of each of its doubts, and some to go back to.
_RECENT_RECIPES = 6
_BY_HAND = "You asked for it."


@dataclass(frozen=True)
class Step:
    """A step that was applied or, if it is not `taken`, one that the data leave open."""

    name: str
    title: str
    action: str
    reason: str
    parameters: dict[str, Any]
    doubtful: bool = False
    taken: bool = True
    caveat: str = ""

    @property
    def text(self) -> str:
        return f"{self.action}. {self.reason}"

    def plain(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {"name": self.name, "parameters": self.parameters, "text": self.text}

    def __repr__(self) -> str:
        return f"<{self.name}: {self.text}>"


@dataclass(frozen=True, eq=False)
class Preparation:
    """`sample` is what is analysed, and `shown` is what is drawn.

    They differ only after thinning: in `sample`, each row left out is a copy of the nearest row
    that is kept. Automatic methods count equal rows once, so that row shares its answers.
    """

    sample: Sample
    shown: Sample
    steps: tuple[Step, ...] = ()
    #: The steps that the data cannot decide on, whether or not they were taken.
    doubts: tuple[Step, ...] = ()

    @property
    def listed(self) -> list[Step]:
        """The steps that were taken and those that were left open, in their order."""
        steps = [*self.steps, *(doubt for doubt in self.doubts if not doubt.taken)]
        return sorted(steps, key=lambda step: STEP_NAMES.index(step.name))


def step_type(name: str) -> StepType:
    if name not in STEP_NAMES:
        raise InputError(f"There is no step called {name!r}; there are {', '.join(STEP_NAMES)}.")
    return import_module(f".{name.replace('-', '_')}", __package__).STEP


def checked_recipe(recipe: Any) -> Recipe:
    """In plain values, with each parameter checked. None means True."""
    if recipe is None or isinstance(recipe, bool | np.bool_):
        return recipe is None or bool(recipe)
    if not isinstance(recipe, Mapping):
        raise InputError(f"prepare must be True, False or a dict of steps; got {recipe!r:.80}.")
    checked = {}
    for name, choice in recipe.items():
        step = step_type(name)
        if isinstance(choice, Mapping):
            values = asdict(validate(step.parameters, choice, step.title))
            choice = plain({key: values[key] for key in choice if key in values})
        elif not isinstance(choice, bool):
            raise InputError(f"The step {name} takes True, False or a dict of its parameters.")
        checked[name] = choice
    return checked or True


class Preparations:
    """The latest preparations of one sample, each worked out once. Threads may share it."""

    def __init__(self, given: Sample) -> None:
        self.given = given
        self._known: deque[tuple[Recipe, Preparation]] = deque(maxlen=_RECENT_RECIPES)
        self._turns = work.Turns()

    def known(self, recipe: Recipe) -> Preparation | None:
        """It does no work and never waits."""
        if recipe is False:
            return Preparation(self.given, self.given)
        return next((found for used, found in tuple(self._known) if used == recipe), None)

    def get(self, recipe: Recipe) -> Preparation:
        with self._turns.at(recipe):
            if not (found := self.known(recipe)):
                found = self._work_out(recipe)
                self._known.append((recipe, found))
        return found

    def _work_out(self, recipe: Recipe) -> Preparation:
        with one_blas_thread:
            return _prepare(self.given, recipe)


def _prepare(given: Sample, recipe: Recipe) -> Preparation:
    """With no step to take, the result's samples are `given` itself."""
    choices = recipe if isinstance(recipe, Mapping) else {}
    given.checked()
    draft, steps = Draft.of(given.cloud), list[Step]()
    for done, name in enumerate(STEP_NAMES):
        if choices.get(name) is not False:
            with work.stage(done / len(STEP_NAMES), (done + 1) / len(STEP_NAMES), "Preparing"):
                draft, step = _consider(name, choices.get(name), draft, given.projective)
            if step:
                steps.append(step)
    taken = tuple(step for step in steps if step.taken)
    doubts = tuple(step for step in steps if step.doubtful)
    if not taken:
        return Preparation(given, given, doubts=doubts)
    record = tuple(step.plain() for step in taken)
    origin = Origin(
        record,
        draft.unit,
        given.cloud.columns,
        draft.divisors,
        draft.noise,
        given.cloud,
        draft.off_axes,
    )
    shown = Sample(draft.cloud, given.projective, origin)
    sample = shown if draft.analysed is None else _thinned(shown, draft.analysed)
    return Preparation(sample, shown, taken, doubts)


def _consider(name: str, choice: Any, draft: Draft, projective: bool) -> tuple[Draft, Step | None]:
    step, by_hand = step_type(name), choice is not None
    if draft.cloud.is_distance_matrix and by_hand:
        raise InputError(f"{step.title} needs coordinates, and this is a distance matrix.")
    # The other steps read a row as a point, which in projective space it is not.
    may_weigh = not draft.cloud.is_distance_matrix and (name == "labels" or not projective)
    evidence = step.evidence(draft) if step.evidence and may_weigh else None
    if by_hand:
        own = choice if isinstance(choice, Mapping) else {}
        found = evidence.parameters if evidence else {}
        evidence = Evidence(evidence.reason if evidence and not own else _BY_HAND, {**found, **own})
    if evidence is None:
        return draft, None
    parameters: Any = validate(step.parameters, evidence.parameters, step.title)
    try:
        changed, used, action = step.transform(draft, parameters)
    except InputError as error:
        raise InputError(f"{step.title}: {error}") from error
    if evidence.taken:
        draft = replace(changed, applied=draft.applied | {name: used})
    about = action, evidence.reason, plain(asdict(used)), evidence.doubtful, evidence.taken
    return draft, Step(name, step.title, *about, evidence.caveat)


def _thinned(sample: Sample, rows: np.ndarray) -> Sample:
    nearest = rows[sample.space.nearest_among(rows)]
    cloud = replace(sample.cloud, points=sample.cloud.points[nearest])
    return Sample(cloud, sample.projective, sample.origin._replace(unthinned=sample.cloud.points))

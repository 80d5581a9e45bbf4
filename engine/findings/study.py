"""The way from one sample to its findings, which the window, commands, report and API share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from .. import registry, work
from ..analysis import Analysis, run_validated, validated
from ..cloud import Cloud
from ..errors import InputError
from ..prepare.preparation import Preparation, Preparations, Recipe, Step, checked_recipe
from ..results import Result
from ..sample import Sample
from ..version import VERSION
from ..words import in_words
from .finding import Finding, headline
from .other_reading import (
    beside_other_reading,
    steps_in_doubt,
    with_other_reading,
    without_other_reading,
)
from .questions import EVIDENCE_KINDS, QUESTIONS
from .sureness import Results


class Study:
    """One sample with its preparation, results and findings. Each is computed on first use, once.

    `prepare` is a recipe: see `preparation.Recipe`. Studies of one sample under different recipes
    share their work if they are handed the same `preparations`.
    """

    def __init__(
        self,
        cloud: Cloud,
        projective: bool = False,
        prepare: Any = True,
        preparations: Preparations | None = None,
    ) -> None:
        self.given_cloud = cloud
        self.recipe = checked_recipe(prepare)
        self.preparations = preparations or Preparations(Sample(cloud, projective))
        self._reusable: list[Result] = []
        self._on_show: dict[str, Result] = {}
        self._refusals: dict[str, str] = {}
        self._with_other_reading: dict[tuple[Result, frozenset[str]], Result] = {}

    @property
    def given(self) -> Sample:
        return self.preparations.given

    @property
    def projective(self) -> bool:
        return self.given.projective

    @property
    def preparation(self) -> Preparation:
        return self.preparations.get(self.recipe)

    @property
    def steps(self) -> list[Step]:
        return list(self.preparation.steps)

    @property
    def cloud(self) -> Cloud:
        """The sample as automatic methods analyse it, with a row for each row given."""
        if not self.steps:
            return self.given_cloud
        return replace(self.preparation.sample.cloud, name=self.given_cloud.name, reading={})

    @property
    def findings(self) -> Mapping[str, Finding]:
        """They rest on the default results alone, so the order of asking changes nothing."""
        return _Findings(self._finding)

    @property
    def summary(self) -> str:
        """Every finding that is worth saying, in one line."""
        return headline(self.every_finding()) or "Nothing can be said of this sample"

    def every_finding(self) -> dict[str, Finding]:
        """The same as `dict(findings)`, but sooner, since two analyses run at once."""
        self.default_results(EVIDENCE_KINDS)
        return dict(self.findings)

    def result(self, kind: str, **parameters: Any) -> Result:
        """One analysis. `kind` is the name of its command, and `prepare` overrules the study's."""
        return self._result(kind, parameters)

    def default_results(self, kinds: Iterable[str]) -> tuple[dict[str, Result], dict[str, str]]:
        """The result of each kind that has one, and the reason for each that refuses the sample."""
        with work.uncounted():
            self.preparation.sample.checked()
        kinds, results = list(kinds), {}
        # The barcode takes the longest, on one core, and the algebra can go on beside it.
        is_aside = {"local", "barcode", "equations"} <= set(kinds)
        order = sorted(kinds, key=lambda kind: (kind != "local", is_aside and kind == "barcode"))
        with ExitStack() as aside:
            for done, kind in enumerate(order):
                with work.stage(done / len(kinds), (done + 1) / len(kinds), registry.title(kind)):
                    try:
                        if kind not in self._refusals:
                            results[kind] = self._result(kind, {})
                    except InputError as error:
                        self._refusals[kind] = str(error)
                if is_aside and not done:
                    aside.enter_context(work.meanwhile(partial(self._result, "barcode", {})))
        answered = {kind: results[kind] for kind in kinds if kind in results}
        return answered, {kind: self._refusals[kind] for kind in kinds if kind not in results}

    def reuse(self, stored: Result) -> None:
        """Spare the work of a stored result, if it would come out the same again.

        A plug-in may have changed since it made a result, and nothing records that.
        """
        if stored.version == VERSION and registry.is_built_in(stored.kind, stored.method):
            self._reusable = [*self._reusable, stored]

    def remember(self, shown: Iterable[Result]) -> None:
        """Take the stored results that are on show. Details are about these."""
        self._on_show, self._reusable = {result.kind: result for result in shown}, []
        for result in self._on_show.values():
            self.reuse(result)

    def _result(self, kind: str, given: Mapping[str, Any]) -> Result:
        parameters = dict(given)
        own = parameters.pop("prepare", None)
        recipe = self.recipe if own is None else checked_recipe(own)
        request, analysis, checked = validated(kind, parameters)
        run = partial(run_validated, request=request, analysis=analysis, parameters=checked)
        preparation = self._preparation_for(analysis, checked, recipe)
        self._hand_stored_results_to(preparation.sample)
        result = run(preparation.sample)
        if not preparation.doubts or kind not in EVIDENCE_KINDS:
            return without_other_reading(result)
        doubted = frozenset(doubt.name for doubt in preparation.doubts)
        if steps_in_doubt(result) == doubted:
            return result
        if (result, doubted) not in self._with_other_reading:
            with work.uncounted():
                others = [
                    (doubt, self._other_reading(recipe, {doubt.name: not doubt.taken}, run))
                    for doubt in preparation.doubts
                ]
            self._with_other_reading[result, doubted] = with_other_reading(result, others)
        return self._with_other_reading[result, doubted]

    def _preparation_for(self, analysis: Analysis, parameters: Any, recipe: Recipe) -> Preparation:
        """Named methods get the sample as given, and a detail that of the result it explains."""
        explained = self._on_show.get(analysis.explains)
        explains_prepared = explained.steps if explained else analysis.explains
        prepares = explains_prepared or analysis.prepares(parameters)
        with work.uncounted():
            preparation = self.preparations.get(recipe if prepares else False)
        if explained and explained.steps != preparation.sample.origin.steps:
            raise InputError("This result was found under other steps. Run it again first.")
        return preparation

    def _hand_stored_results_to(self, sample: Sample) -> None:
        """Those that were found under its steps."""
        steps = sample.origin.steps
        sample.on_show = {kind: r for kind, r in self._on_show.items() if r.steps == steps}
        for stored in self._reusable:
            if stored.steps == steps:
                sample.remember(stored)

    def _other_reading(
        self, recipe: Recipe, decision: Mapping[str, bool], run: Callable[..., Result]
    ) -> Result | None:
        """The same analysis, with a doubtful step decided the other way. None if it refuses."""
        choices = recipe if isinstance(recipe, Mapping) else {}
        try:
            return run(self.preparations.get({**choices, **decision}).sample, is_needed=True)
        except InputError:
            return None

    def findings_from(self, results: Results) -> dict[str, Finding]:
        """The findings that these results give. It computes nothing, so the window can call it."""
        return {key: self._with_known(key, f, results) for key, f in findings_of(results).items()}

    def _finding(self, key: str) -> Finding:
        question = QUESTIONS[key]
        results, refusals = self.default_results([question.evidence, *question.checks])
        if reason := refusals.get(question.evidence):
            return replace(question.unanswered, remark=reason)
        return self._with_known(key, _answer(key, results), results)

    def _with_known(self, key: str, found: Finding, results: Results) -> Finding:
        truth = self.given_cloud.truth.get("projective" if self.projective else "euclidean", {})
        known = truth.get(key)
        if key == "betti" and results["barcode"].parameters["field"] != 2:
            # An example states its Betti numbers over Z/3 only where it has torsion.
            known = truth.get("betti_z3", known)
        return replace(found, known=in_words(known))

    def __repr__(self) -> str:
        return f"<Study of {self.given_cloud.name}: {self.given.description}>"


def findings_of(results: Results) -> dict[str, Finding]:
    """The findings that these results give, with no need of their sample."""
    usable = {kind: r for kind, r in results.items() if registry.is_built_in(kind, r.method)}
    return {key: _answer(key, usable) for key in QUESTIONS if QUESTIONS[key].evidence in usable}


def _answer(key: str, results: Results) -> Finding:
    question = QUESTIONS[key]
    found = question.answer(question.unanswered, results)
    return beside_other_reading(key, found, results[question.evidence])


class _Findings(Mapping[str, Finding]):
    def __init__(self, find: Callable[[str], Finding]) -> None:
        self._find = find

    def __getitem__(self, key: str) -> Finding:
        return self._find(key)

    def __contains__(self, key: object) -> bool:
        return key in QUESTIONS

    def __iter__(self) -> Iterator[str]:
        return iter(QUESTIONS)

    def __len__(self) -> int:
        return len(QUESTIONS)

    def __repr__(self) -> str:
        return repr(dict(self))

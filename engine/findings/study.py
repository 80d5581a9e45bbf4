"""The way from one sample to its findings, which the window, commands, report and API share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from .. import registry, work
from ..analysis import run
from ..cloud import Cloud
from ..errors import InputError
from ..results import Result
from ..sample import Sample
from ..version import VERSION
from .finding import Finding, headline, in_words
from .questions import QUESTIONS, Results


class Study:
    """One sample with its results and findings. Each is computed on first use, and once."""

    def __init__(self, cloud: Cloud, projective: bool = False) -> None:
        self.cloud = cloud
        self.sample = Sample(cloud, projective)
        self._refusals: dict[str, str] = {}
        #: The steps that prepared the sample. None is applied: it is analysed as given.
        self.steps: list[Any] = []

    @property
    def projective(self) -> bool:
        return self.sample.projective

    @property
    def findings(self) -> Mapping[str, Finding]:
        """They rest on the default results alone, so the order of asking changes nothing."""
        return _Findings(self._finding)

    @property
    def summary(self) -> str:
        """Every finding that is worth saying, in one line."""
        return headline(self.findings) or "Nothing can be said of this sample"

    def result(self, kind: str, **parameters: Any) -> Result:
        """One analysis. `kind` is the name of its command."""
        return run(self.sample, kind, parameters)

    def default_results(self, kinds: Iterable[str]) -> tuple[dict[str, Result], dict[str, str]]:
        """The result of each kind that has one, and the reason for each that refuses the sample."""
        self.sample.checked()
        kinds, results = list(kinds), {}
        for done, kind in enumerate(kinds):
            with work.stage(done / len(kinds), (done + 1) / len(kinds), registry.title(kind)):
                try:
                    if kind not in self._refusals:
                        results[kind] = run(self.sample, kind, {})
                except InputError as error:
                    self._refusals[kind] = str(error)
        return results, {kind: self._refusals[kind] for kind in kinds if kind not in results}

    def reuse(self, stored: Result) -> None:
        """Spare the work of a stored result, if it would come out the same again.

        A plug-in may have changed since it made a result, and nothing records that.
        """
        if stored.version == VERSION and registry.is_built_in(stored.kind, stored.method):
            self.sample.remember(stored)

    def remember(self, shown: Iterable[Result]) -> None:
        """Take the stored results that are on show. Details are about these."""
        self.sample.on_show = {result.kind: result for result in shown}
        for result in self.sample.on_show.values():
            self.reuse(result)

    def findings_from(self, results: Results) -> dict[str, Finding]:
        """The findings that these results give. It computes nothing, so the window can call it."""
        usable = {k: r for k, r in results.items() if registry.is_built_in(k, r.method)}
        return {
            key: self._answer(key, usable)
            for key, question in QUESTIONS.items()
            if question.evidence in usable
        }

    def _finding(self, key: str) -> Finding:
        question = QUESTIONS[key]
        results, refusals = self.default_results([question.evidence, *question.checks])
        if reason := refusals.get(question.evidence):
            return replace(question.unanswered, remark=reason)
        return self._answer(key, results)

    def _answer(self, key: str, results: Results) -> Finding:
        truth = self.cloud.truth.get("projective" if self.projective else "euclidean", {})
        known = truth.get(key)
        if key == "betti" and results["barcode"].parameters["field"] != 2:
            # An example states its Betti numbers over Z/3 only where it has torsion.
            known = truth.get("betti_z3", known)
        question = QUESTIONS[key]
        return replace(question.answer(question.unanswered, results), known=in_words(known))

    def __repr__(self) -> str:
        return f"<Study of {self.cloud.name}: {self.sample.description}>"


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

"""Every sample's findings, as one table."""

from functools import partial
from typing import NamedTuple

from ...engine import registry
from ...engine.findings.finding import Finding
from ...engine.findings.questions import QUESTIONS
from ...engine.findings.study import Study, findings_of
from ...engine.results import Result
from ...engine.words import in_words
from ...storage.project import ResultEntry, SampleEntry
from .. import analyses
from ..jobs import Lane
from ..workspace import Workspace

_SURENESS_MARKS = {"sure": "", "likely": " (likely)", "unsure": " (unsure)"}


class Answers(NamedTuple):
    """`remarks` has the whole sentence for each of the `cells`."""

    header: list[str]
    cells: list[list[str]]
    remarks: list[list[str]]


def answers(samples: tuple[SampleEntry, ...]) -> Answers:
    """From the stored results alone. It reads them from disk, so keep it off the GUI thread."""
    found = [findings_of(sample.shown_results()[0]) for sample in samples]
    keys = [key for key in QUESTIONS if any(key in each for each in found)]
    header = ["Sample", "Points", *(QUESTIONS[key].title for key in keys)]
    cells, remarks = [], []
    for sample, findings in zip(samples, found, strict=True):
        name = f"{sample.name} (projective)" if sample.projective else sample.name
        cells.append([name, f"{sample.size:,}", *(_brief(findings.get(key)) for key in keys)])
        remarks.append([name, "", *(findings[k].text if k in findings else "" for k in keys)])
    return Answers(header, cells, remarks)


def _brief(finding: Finding | None) -> str:
    if finding is None or finding.value is None:
        return "not found" if finding else ""
    is_in_numbers = finding.evidence == "barcode"
    words = in_words(finding.value) if is_in_numbers else finding.answer
    return words + _SURENESS_MARKS[finding.sureness]


def unanalysed(workspace: Workspace) -> list[SampleEntry]:
    """The samples that lack a first look, and are not getting one."""
    return [
        sample
        for sample in workspace.project.samples
        if _missing(sample) and not workspace.project_jobs.find(_key(sample))
    ]


def analyse_the_rest(workspace: Workspace) -> None:
    for sample in unanalysed(workspace):
        if sample.id == workspace.project.current:
            analyses.start_missing(workspace, registry.FIRST_LOOK)
            continue
        workspace.project_jobs.start(
            f"Analysing {sample.name}",
            partial(_first_look, sample, _missing(sample)),
            partial(_store, workspace, sample.id),
            lane=Lane.ANALYSIS,
            key=_key(sample),
        )


def _key(sample: SampleEntry) -> tuple[str, str]:
    return "first look", sample.id


def _missing(sample: SampleEntry) -> list[str]:
    return [kind for kind in registry.FIRST_LOOK if sample.shown(kind) is None]


def _first_look(sample: SampleEntry, kinds: list[str]) -> dict[str, Result]:
    return Study(sample.cloud.get(), sample.projective, sample.recipe).default_results(kinds)[0]


def _store(workspace: Workspace, sample_id: str, results: dict[str, Result]) -> None:
    def with_results(sample: SampleEntry) -> SampleEntry:
        for kind, result in results.items():
            # Meanwhile the user may have run it, or changed the space.
            if result.projective == sample.projective and sample.shown(kind) is None:
                sample = sample.showing(ResultEntry.of(result))
        return sample

    workspace.update(sample_id, with_results)

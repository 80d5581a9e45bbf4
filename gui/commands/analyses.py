"""One analysis, every finding, and groups."""

import argparse
import json
import os
from contextlib import suppress
from functools import partial
from typing import Any

from ...engine.analysis import find_analysis
from ...engine.errors import InputError
from ...engine.findings import comparison
from ...engine.registry import KINDS
from ...storage import atomic, export
from ...storage.study import ScriptStudy, samples_in
from . import listings
from .flags import (
    Command,
    Options,
    add_flags,
    add_input,
    add_outputs,
    check_destinations,
    current_study,
    given,
    recipe,
)
from .terminal import print_lines, qt_errors, reason_for, tell


def analysis_arguments(kind: str, parser: argparse.ArgumentParser) -> None:
    add_outputs(
        parser,
        "one JSON object",
        "the result",
        ".csv or .json; per point, also .h5ad, .ply or .vtp",
    )
    if names := ", ".join(filter(None, KINDS[kind].methods)):
        parser.add_argument("--method", dest="parameters.method", metavar="METHOD", help=names)
    add_input(parser)
    parameters = {}
    for method in KINDS[kind].methods:
        with suppress(InputError):  # A broken plug-in is reported only if it is chosen.
            parameters[method] = find_analysis(kind, method).parameters
    add_flags(parser, "parameters", parameters)


def run_analysis(kind: str, options: Options) -> None:
    check_destinations(options, export.check_result_output)
    study = current_study(options.files[0], options)
    result = study.result(kind, **given(options, "parameters"))
    tell(*(step["text"] for step in result.steps), *result.notes)
    if options.save:
        study.keep(options.save, [result])
    if options.output:
        export.write_result(result, study.given_cloud, options.output)
    print_lines([json.dumps(result.plain())] if options.json else listings.result_lines(result))


def analyse_arguments(parser: argparse.ArgumentParser) -> None:
    add_outputs(
        parser,
        "a JSON list with an object for each file",
        "the samples and their results",
        ".csv, a row for each file; or .h5ad, .ply or .vtp, one file's points",
    )
    add_group_flags(parser)
    add_input(parser, "+")


def analyse(options: Options) -> list[str]:
    if options.by or options.figure:
        return compare(options)
    check_destinations(options, partial(export.check_result_output, kinds=export.POINT_KINDS))
    writes_points = options.output and not options.output.lower().endswith(".csv")
    if writes_points and len(options.files) > 1:
        raise InputError(f"{options.output} holds the points of one file. For many, write .csv.")
    recipe(options)  # A wrong step is refused once, and not for each file.
    records: list[dict[str, Any]] = []
    for file in options.files:
        try:
            study = current_study(file, options)
            findings = study.every_finding()
        except Exception as error:  # Not even a fault of ours may cost the other files' answers.
            records.append({"file": file, "error": reason_for(error)})
            continue
        plain = {key: finding.plain() for key, finding in findings.items()}
        steps = [step.plain() for step in study.steps]
        records.append({"file": file, "steps": steps, "findings": plain})
        if not options.json:
            print_lines(listings.findings_lines(file, study.steps, findings))
        if options.save:
            study.save(options.save)
        if writes_points:
            export.write_points(study.given_cloud, study.per_point(), options.output)
            tell(f"Wrote {options.output}")
    if options.json:
        print_lines([json.dumps(records)])
    if options.output and not writes_points:
        export.write_table(listings.findings_table(records), options.output)
    return [f"{record['file']}: {record['error']}" for record in records if "error" in record]


def add_group_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("groups").add_argument
    add("--by", metavar="LABEL", help="give dimension, pieces and loops for each class of a label")
    add("--figure", metavar="FILE", help="draw the groups as .pdf, .svg or .png")
    add(
        "--equal-sizes",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="read the dimensions that are not sure from equally many points",
    )


def compare_arguments(parser: argparse.ArgumentParser) -> None:
    add_outputs(
        parser,
        "a JSON list with an object for each group",
        "the samples and their groups",
        ".csv, a row for each group",
    )
    add_group_flags(parser)
    add_input(parser, "+")


def compare(options: Options) -> list[str]:
    check_destinations(options, partial(export.check_result_output, kinds=[".csv"]))
    if options.figure:
        export.check_result_output(options.figure, export.FIGURE_SUFFIXES)
        with qt_errors():
            from ..figures.groups import groups_file
    steps_asked, studies, failures = recipe(options), [], []
    for file in options.files:
        try:
            for entry in samples_in(file, given(options, "reading"), tell, current_first=False):
                studies.append(ScriptStudy.of_entry(entry, options.projective, steps_asked))
        except InputError as error:
            failures.append(str(error))
    if not studies:
        return failures
    names = comparison.told_apart(study.given_cloud.name for study in studies)
    groupings = [study.grouping(options.by, n) for study, n in zip(studies, names, strict=True)]
    found = comparison.compare(groupings, options.equal_sizes)
    print_lines([json.dumps(found.rows)] if options.json else found.lines())
    tell(*found.notes)
    if options.output:
        export.write_table(found.table(), options.output)
    if options.figure:
        atomic.write_bytes(options.figure, groups_file(found, os.path.splitext(options.figure)[1]))
    for study, result in zip(studies, found.results, strict=True):
        if options.save and result:
            study.keep(options.save, [result])
    return failures + [f"{name}: {reason}" for name, reason in found.failures.items()]


def of_each_kind() -> dict[str, Command]:
    """Plug-ins may add kinds."""
    return {
        name: Command(kind.title, partial(analysis_arguments, name), partial(run_analysis, name))
        for name, kind in KINDS.items()
        if kind.function
    }


COMMANDS = {
    "analyse": Command("Every finding, for each file", analyse_arguments, analyse),
    "compare": Command("Dimension, pieces and loops by group", compare_arguments, compare),
}

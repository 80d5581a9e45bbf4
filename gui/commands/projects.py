"""What a file or a project holds, as a page or as a list."""

import argparse
import json
from dataclasses import replace

from ...engine.errors import InputError
from ...engine.registry import EVERYTHING
from ...storage import atomic, project_file
from ...storage.study import ScriptStudy, samples_in
from . import listings
from .flags import (
    Command,
    Options,
    add_input,
    check_destinations,
    given,
    recipe,
)
from .terminal import print_lines, qt_errors, tell


def report_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", required=True, metavar="PAGE.html")
    add_input(parser)


def report(options: Options) -> list[str]:
    check_destinations(options, atomic.check_output)
    entries = samples_in(options.files[0], given(options, "reading"), tell)
    with qt_errors():
        from .. import offscreen
        from .. import report as pages

        offscreen.application()
    sections, failures = [], []
    for entry in entries:
        try:
            study = ScriptStudy.of_entry(entry, options.projective, recipe(options))
            stored, damaged = replace(entry, projective=study.projective).shown_results()
            computed, refusals = study.default_results(k for k in EVERYTHING if k not in stored)
        except InputError as error:
            failures.append(f"{entry.name}: {error}")
            sections.append(pages.failed_section(entry.name, str(error)))
            continue
        failures += [f"{entry.name}: {reason}" for reason in damaged.values()]
        results = stored | computed
        figures = pages.figures(results)
        sections.append(pages.section(entry.name, study, results, figures, damaged | refusals))
    if any("results" in section for section in sections):
        atomic.write_bytes(options.output, pages.page(sections))
        tell(f"Wrote {options.output}")
    return failures


def show_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("file", metavar="PROJECT")


def show(options: Options) -> list[str]:
    damage: list[str] = []
    samples = project_file.ProjectFile(options.file).open(damage.append).samples
    if options.json:
        print_lines([json.dumps({"samples": list(map(listings.sample_record, samples))})])
    else:
        print_lines(line for sample in samples for line in listings.sample_lines(sample))
    return damage + [f"{sample.name}: {reason}" for sample in samples for reason in sample.damage()]


COMMANDS = {
    "report": Command("Every finding on one self-contained page", report_arguments, report),
    "show": Command("What a project holds", show_arguments, show),
}

"""The entry point: the window, or one analysis from the command line."""

import argparse
import json
import os
import signal
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from variscope.engine import examples, registry, work
from variscope.engine.analysis import Sample, run
from variscope.engine.errors import InputError
from variscope.engine.parameters import Parameter, Switch, as_text, declared
from variscope.engine.registry import EVERYTHING, KINDS
from variscope.engine.results import Interval, Number, Polynomials, Result, Text, brief
from variscope.storage import export, project_file, readers
from variscope.storage.atomic import write_bytes
from variscope.storage.project import SampleEntry

ANALYSES = {name: kind.title for name, kind in KINDS.items() if kind.function}
COMMANDS = ANALYSES | {
    "example": "Write a generated sample to a file",
    "show": "What a project holds",
    "report": "Every finding on one self-contained page",
}


class Terminal(work.Monitor):
    """Shows progress on standard error, if a person is watching it."""

    def progress(self, fraction: float, message: str) -> None:
        if sys.stderr.isatty():
            print(f"\r{100 * fraction:3.0f} % {message:<60.60}\r", end="", file=sys.stderr)


def tell(*lines: str) -> None:
    """Notes go to standard error, over any line of progress."""
    wipe = f"\r{'':66}\r" if sys.stderr.isatty() else ""
    print(
        wipe + "".join(f"{line}\n" for line in lines if line), end="", file=sys.stderr, flush=True
    )


def main() -> int:
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Compiled calls see no KeyboardInterrupt, and every write is all or nothing anyway.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return execute(sys.argv[1:])


def execute(arguments: list[str]) -> int:
    try:
        if not arguments or arguments[0] not in COMMANDS:
            open_window(window_parser().parse_args(arguments).files)
        else:
            options = command_parser(arguments[0]).parse_args(arguments[1:])
            command = {"example": example, "show": show, "report": report}.get(
                arguments[0], analyse
            )
            with work.monitored(Terminal()):
                command(options)
            sys.stdout.flush()
    except InputError as error:
        tell(f"variscope: {error}")
        return 2
    except MemoryError:
        tell("variscope: there is not enough memory for this. Try a smaller sample.")
        return 2
    except BrokenPipeError:
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    return 0


def window_parser() -> argparse.ArgumentParser:
    listing = "".join(f"\n  {name:<11}{title}" for name, title in COMMANDS.items())
    parser = argparse.ArgumentParser(
        "variscope",
        usage="variscope [FILE ...]\n       variscope COMMAND ...",
        description="Learn the shape behind a point cloud. With no command, open the window.",
        epilog=f"commands, which need no screen (each has --help):{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="*", metavar="FILE", help="data files, or a project")
    return parser


def command_parser(command: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"variscope {command}", description=COMMANDS[command], allow_abbrev=False
    )
    parser.set_defaults(command=command)
    add = parser.add_argument
    if command == "example":
        add("name", help=", ".join(examples.EXAMPLES))
        add("--output", required=True, metavar="FILE.csv")
        add_flags(parser, "parameters", {"": examples.Parameters})
        return parser
    if command != "report":
        add("--json", action="store_true", help="print one JSON object")
    if command == "show":
        add("file", metavar="PROJECT")
        return parser
    add("file", metavar="FILE", help="a data file or a project")
    add("--projective", action="store_true", help="take each row as a line through the origin")
    if command == "report":
        add("--output", required=True, metavar="PAGE.html")
    else:
        add("--save", metavar="PROJECT", help="keep the result in this project, new or not")
        add("--output", metavar="FILE", help="write the result as .csv or .json")
        methods = KINDS[command].methods
        if len(methods) > 1:
            add("--method", dest="parameters.method", metavar="METHOD", help=", ".join(methods))
        add_flags(
            parser, "parameters", {m: registry.analysis(command, m).parameters for m in methods}
        )
    add_flags(parser, "reading", {"": readers.ReadOptions})
    return parser


def add_flags(parser: argparse.ArgumentParser, group: str, owners: Mapping[str, type]) -> None:
    """A flag for each parameter of the dataclasses that the methods named in `owners` take."""
    uses: dict[str, dict[str, Parameter]] = {}
    for method, parameters in owners.items():
        for name, parameter in declared(parameters).items():
            uses.setdefault(name, {})[method] = parameter
    section = parser.add_argument_group(group)
    for name, by_method in uses.items():
        parameter = next(iter(by_method.values()))
        defaults = {method: as_text(p, p.default) for method, p in by_method.items()}
        stated = ", ".join(f"{value} for {m}" if m else value for m, value in defaults.items())
        help = f"{parameter.help} Default: {stated or 'none'}.".replace("%", "%%")
        switch = {"action": argparse.BooleanOptionalAction} if isinstance(parameter, Switch) else {}
        shape: dict[str, Any] = switch or {"metavar": name.upper()}
        section.add_argument(
            f"--{name.replace('_', '-')}", dest=f"{group}.{name}", help=help, **shape
        )


def given(options: argparse.Namespace, group: str) -> dict[str, Any]:
    flags = ((key.partition("."), value) for key, value in vars(options).items())
    return {
        name: value for (owner, _, name), value in flags if owner == group and value is not None
    }


def open_window(files: list[str]) -> None:
    instead = f"These commands need no screen: {', '.join(COMMANDS)}. See variscope --help."
    if missing := next((file for file in files if not os.path.exists(file)), None):
        raise InputError(f"{missing} is neither a file nor a command. {instead}")
    no_screen = f"variscope: there is no screen on which to open the window. {instead}"
    start_qt(instead).launch(files, lambda: tell(no_screen))


def start_qt(instead: str = "") -> Any:
    try:
        from variscope.gui import app
    except ImportError as error:
        cure = "The README lists the system libraries that it needs."
        raise InputError(f"Qt cannot start ({error}). {cure} {instead}") from error
    return app


def samples(options: argparse.Namespace) -> list[SampleEntry]:
    """The samples in the file named, with a project's current one first."""
    if options.output and Path(options.output).resolve() == Path(options.file).resolve():
        raise InputError(f"--output would overwrite the input, {options.file}.")
    if project_file.is_project(options.file):
        project = project_file.ProjectFile(options.file).open()
        found = sorted(project.samples, key=lambda sample: sample.id != project.current)
        if not found:
            raise InputError(f"{options.file} holds no samples.")
        tell(f"Took the sample {found[0].name} of the project." * (options.command != "report"))
    else:
        cloud = readers.read(options.file, **given(options, "reading"))
        tell(cloud.reading["summary"])
        found = [SampleEntry.of(cloud)]
    return [replace(each, projective=each.projective or options.projective) for each in found]


def analyse(options: argparse.Namespace) -> None:
    entry = samples(options)[0]
    cloud = entry.cloud.get()
    result = run(Sample(cloud, entry.projective), options.command, given(options, "parameters"))
    tell(*result.notes)
    if options.save:
        project_file.add_results(options.save, cloud, result.projective, [result])
    if options.output:
        export.write_result(result, cloud, options.output)
    print(json.dumps(result.plain()) if options.json else "\n".join(in_words(result)))


def in_words(result: Result) -> list[str]:
    """The summary, and the fields that are short enough to read."""
    lines, long = [result.summary], []
    for name, field in result.fields.items():
        if isinstance(field, Polynomials):
            lines += [f"  {polynomial} = 0" for polynomial in field.plain()]
        elif isinstance(field, Number | Interval | Text) and field.value not in (None, ""):
            lines.append(f"  {name}: {brief(field.value)}")
        elif field.listed and field.value is not None:
            long.append(name)
    return lines + [f"  with --json or --output: {', '.join(long)}"] * bool(long)


def example(options: argparse.Namespace) -> None:
    cloud = examples.generate(options.name, **given(options, "parameters"))
    export.write_rows(cloud, np.arange(len(cloud)), options.output)


def show(options: argparse.Namespace) -> None:
    project = project_file.ProjectFile(options.file).open()
    if options.json:
        print(json.dumps({"samples": [described(sample) for sample in project.samples]}))
        return
    for sample in project.samples:
        print(f"{sample.name}: {sample.size:,} points")
        for entry in sample.results:
            title = entry.name or KINDS[entry.kind].title
            print(f"  {title}{' (projective)' * entry.projective}: {entry.result.get().summary}")


def described(sample: SampleEntry) -> dict[str, Any]:
    results = ((entry, entry.result.get().plain()) for entry in sample.results)
    analyses = [
        {"kind": entry.kind, "name": entry.name, "parameters": plain["parameters"], "result": plain}
        for entry, plain in results
    ]
    return {"name": sample.name, "points": sample.size, "analyses": analyses}


def report(options: argparse.Namespace) -> None:
    entries = samples(options)
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    start_qt().application()
    from variscope.gui import report as pages

    sections = []
    for entry in entries:
        sample = Sample(entry.cloud.get(), entry.projective).checked()
        results: dict[str, Result] = {}
        failures: dict[str, str] = {}
        for kind in EVERYTHING:
            try:
                stored = entry.shown(kind)
                results[kind] = stored.result.get() if stored else run(sample, kind, {})
                sample.remember(results[kind])
            except InputError as error:
                failures[kind] = str(error)
        sections.append(
            pages.section(entry.name, sample, results, pages.figures(results), failures)
        )
    write_bytes(options.output, pages.page(sections))
    tell(f"Wrote {options.output}")


if __name__ == "__main__":
    sys.exit(main())

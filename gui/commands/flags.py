"""The flags that commands share, and the samples that these name."""

import argparse
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...engine.errors import InputError
from ...engine.parameters import Parameter, Switch, as_text, declared
from ...engine.prepare.preparation import STEP_NAMES, Recipe, checked_recipe
from ...storage import project_file, readers
from ...storage.signature import is_project
from ...storage.study import ScriptStudy, samples_in
from .terminal import tell

Options = argparse.Namespace


@dataclass(frozen=True)
class Command:
    """`run` returns the messages for the parts that failed, if it went on without them."""

    title: str
    add_arguments: Callable[[argparse.ArgumentParser], None]
    run: Callable[[Options], list[str] | None]


def add_input(parser: argparse.ArgumentParser, count: int | str = 1) -> None:
    add = parser.add_argument
    add("files", nargs=count, metavar="FILE", help="a data file, a folder of images or a project")
    add("--projective", action="store_true", help="take each row as a line through the origin")
    add("--as-given", action="store_true", help="apply no step of preparation")
    add(
        "--step",
        action="append",
        nargs="+",
        default=[],
        metavar=("NAME", "KEY=VALUE"),
        help=f"apply a step, with any of its parameters: {', '.join(STEP_NAMES)}",
    )
    add("--skip", action="append", default=[], metavar="NAME", help="leave out a step")
    add_flags(parser, "reading", {"": readers.ReadOptions})


def add_outputs(parser: argparse.ArgumentParser, printed: str, kept: str, written: str) -> None:
    parser.add_argument("--json", action="store_true", help=f"print {printed}")
    parser.add_argument(
        "--save", metavar="PROJECT", help=f"keep {kept} in this project, new or not"
    )
    parser.add_argument("--output", metavar="FILE", help=f"write {written}")


def recipe(options: Options) -> Recipe:
    choices: dict[str, Any] = dict.fromkeys(STEP_NAMES if options.as_given else options.skip, False)
    for name, *pairs in options.step:
        if odd := next((pair for pair in pairs if "=" not in pair), None):
            raise InputError(f"--step {name} takes KEY=VALUE, not {odd!r}. Name the file first.")
        choices[name] = {
            key.replace("-", "_"): value for key, value in (pair.split("=", 1) for pair in pairs)
        }
    return False if options.as_given and not options.step else checked_recipe(choices)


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
        shape: dict[str, Any] = {"metavar": name.upper()}
        if isinstance(parameter, Switch):
            shape = {"action": argparse.BooleanOptionalAction}
        add = partial(section.add_argument, dest=f"{group}.{name}", help=help, **shape)
        flag = name.replace("_", "-")
        try:
            add(f"--{flag}")
        except argparse.ArgumentError:  # A plug-in's parameter has the name of one of our flags.
            add(f"--{next(iter(by_method))}-{flag}")


def given(options: Options, group: str) -> dict[str, Any]:
    flags = ((key.partition("."), value) for key, value in vars(options).items())
    return {
        name: value for (owner, _, name), value in flags if owner == group and value is not None
    }


def check_destinations(options: Options, check_output: Callable[[str], None]) -> None:
    """Refuse before the work, not after it."""
    if options.output:
        if os.path.realpath(options.output) in map(os.path.realpath, options.files):
            what = "input project" if is_project(options.output) else "input"
            raise InputError(f"--output would overwrite the {what}, {options.output}.")
        check_output(options.output)
    if getattr(options, "save", None):
        project_file.check_destination(options.save)


def current_study(file: str, options: Options) -> ScriptStudy:
    """Of a data file, or of the current sample of a project."""
    entry = samples_in(file, given(options, "reading"), tell)[0]
    if is_project(file):
        tell(f"Took the sample {entry.name} of the project.")
    else:
        tell(entry.cloud.get().reading["summary"])
    return ScriptStudy.of_entry(entry, options.projective, recipe(options))

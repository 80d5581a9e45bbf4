"""The entry point: the window, or a command."""

import argparse
import os
import signal
import sys

from variscope.engine import work
from variscope.engine.errors import InputError
from variscope.gui.commands import analyses, projects, samples
from variscope.gui.commands.flags import Command, Options
from variscope.gui.commands.terminal import Terminal, print_lines, qt_errors, reason_for, tell

BAD_INPUT = 2


def main() -> int:
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Compiled calls see no KeyboardInterrupt, and every write is all or nothing anyway.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return execute(sys.argv[1:])


def execute(arguments: list[str]) -> int:
    try:
        if not arguments or arguments[0] not in commands():
            open_window(parsed(window_parser(), arguments).files)
            return 0
        name, command = arguments[0], commands()[arguments[0]]
        parser = argparse.ArgumentParser(
            f"variscope {name}", description=command.title, allow_abbrev=False
        )
        command.add_arguments(parser)
        options = parsed(parser, arguments[1:])
        with work.monitored(Terminal()):
            failures = command.run(options) or []
    except (InputError, MemoryError) as error:
        failures = [reason_for(error)]
    tell(*(f"variscope: {failure}" for failure in failures))
    return BAD_INPUT if failures else 0


def parsed(parser: argparse.ArgumentParser, arguments: list[str]) -> Options:
    try:
        return parser.parse_args(arguments)
    finally:
        print_lines([])  # Flushes the help, if that was asked for.


def commands() -> dict[str, Command]:
    return analyses.of_each_kind() | analyses.COMMANDS | projects.COMMANDS | samples.COMMANDS


def window_parser() -> argparse.ArgumentParser:
    listing = "".join(f"\n  {name:<12} {command.title}" for name, command in commands().items())
    parser = argparse.ArgumentParser(
        "variscope",
        usage="variscope [FILE ...]\n       variscope COMMAND ...",
        description="Learn the shape behind a point cloud. With no command, open the window.",
        epilog=f"commands, which need no screen (each has --help):{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="*", metavar="FILE", help="data files, or a project")
    return parser


def open_window(files: list[str]) -> None:
    instead = f"These commands need no screen: {', '.join(commands())}. See variscope --help."
    if missing := next((file for file in files if not os.path.exists(file)), None):
        raise InputError(f"{missing} is neither a file nor a command. {instead}")
    no_screen = f"variscope: there is no screen on which to open the window. {instead}"
    with qt_errors(instead):
        from variscope.gui import app
    app.launch(files, lambda: tell(no_screen))


if __name__ == "__main__":
    sys.exit(main())

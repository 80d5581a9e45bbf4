"""New samples, written to a file."""

import argparse

import numpy as np

from ...engine import examples
from ...engine.algebra.sampling import parameters as sampling
from ...engine.cloud import Cloud
from ...storage import atomic, export
from .flags import (
    Command,
    Options,
    add_flags,
    add_input,
    check_destinations,
    current_study,
    given,
)
from .terminal import tell


def example_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", help=", ".join(examples.EXAMPLES))
    parser.add_argument("--output", required=True, metavar="FILE.csv")
    add_flags(parser, "parameters", {"": examples.Parameters})


def example(options: Options) -> None:
    cloud = examples.generate(options.name, **given(options, "parameters"))
    export.write_rows(cloud, np.arange(len(cloud)), options.output)


def sample_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("equations", nargs="+", metavar="EQUATION", help='such as "x^2 + y^2 = 1"')
    parser.add_argument("--output", required=True, metavar="FILE.csv")
    add_flags(parser, "parameters", {"": sampling.Parameters})


def sample(options: Options) -> None:
    from ...engine.algebra.sampling.from_typed import sample_variety

    atomic.check_output(options.output)
    write_new_sample(sample_variety(options.equations, **given(options, "parameters")), options)


def more_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", required=True, metavar="FILE.csv")
    add_input(parser)
    add_flags(parser, "parameters", {"": sampling.MoreParameters})


def more_points(options: Options) -> None:
    from ...engine.algebra.sampling import from_learned

    check_destinations(options, atomic.check_output)
    study = current_study(options.files[0], options)
    equations = study.result("equations")
    tell(*(step["text"] for step in equations.steps), equations.summary, *equations.notes)
    parameters = given(options, "parameters")
    write_new_sample(
        from_learned.more_points(study.preparation.sample, equations, **parameters), options
    )


def write_new_sample(cloud: Cloud, options: Options) -> None:
    export.write_rows(cloud, np.arange(len(cloud)), options.output)
    tell(
        f"Wrote {options.output}: {len(cloud):,} × {len(cloud.columns)}, {cloud.reading['origin']}."
    )


COMMANDS = {
    "example": Command("Write a generated sample to a file", example_arguments, example),
    "sample": Command("Write real solutions of equations to a file", sample_arguments, sample),
    "more-points": Command(
        "Write more points on a sample's equations to a file", more_arguments, more_points
    ),
}

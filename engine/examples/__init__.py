"""Generated samples of shapes whose answers are known. Importing this needs only numpy."""

import re
from copy import deepcopy
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..cloud import MAX_VALUES, Cloud
from ..errors import InputError
from ..parameters import AUTO, Auto, Real, Whole, declare, declare_seed, validate
from .catalogue import EXAMPLES, MEASUREMENTS, SHAPES, Example, Measurement
from .measurements import Readings

__all__ = ["EXAMPLES", "MEASUREMENTS", "SHAPES", "Example", "Parameters", "generate"]

_DEGREE_NAMES = {1: "linear", 2: "quadric", 3: "cubic", 4: "quartic"}


@dataclass(frozen=True)
class Parameters:
    n: int | Auto = declare(Whole(AUTO, "Number of points.", low=2, high=5_000_000, title="Points"))
    noise: float = declare(
        Real(0.0, "Uniform noise of ± this on each coordinate.", low=0, high=1e6)
    )
    ambient: int | Auto = declare(
        Whole(
            AUTO,
            "Number of coordinates; extra ones hold only noise.",
            low=1,
            high=10_000,
            title="Coordinates",
        )
    )
    seed: int = declare_seed()


def generate(name: str, **parameters: Any) -> Cloud:
    """A sample of the named shape, with its known answers in `truth`."""
    example = _find(name)
    given = validate(Parameters, parameters, "An example")
    n = example.size if given.n == AUTO else given.n
    ambient = example.coordinates if given.ambient == AUTO else given.ambient
    extra = ambient - example.coordinates
    if extra and isinstance(example, Measurement) and not example.are_counts:
        raise InputError(
            f"{example.title} always has its own {example.coordinates} columns; leave ambient out."
        )
    if extra < 0:
        raise InputError(
            f"ambient must be at least {example.coordinates} for {example.title}; got {ambient}."
        )
    if n * ambient > MAX_VALUES:
        raise InputError(f"n × ambient is {n * ambient:,}; the limit is {MAX_VALUES:,}.")
    random = np.random.default_rng(given.seed)
    if isinstance(example, Measurement):
        points, columns, labels = _measured(example, random, n, ambient, given.noise)
    else:
        points, columns, labels = _sampled(example, random, n, ambient, given.noise)
    truth = deepcopy(example.truth)
    for known in truth.values():
        if "equations" in known:
            known["equations"] = _describe(known["equations"], extra)
    reading = {"example": name, "options": asdict(given)}
    return Cloud(points, columns, labels, example.title, reading=reading, truth=truth)


def _sampled(
    example: Example, random: np.random.Generator, n: int, ambient: int, noise: float
) -> Readings:
    shape = example.sampler(random, n)
    points = random.uniform(-noise, noise, (n, ambient))
    points[:, : example.coordinates] += shape
    labels = {}
    if example.parts:
        ends = np.arange(len(example.parts) + 1) * n // len(example.parts)
        labels["part"] = np.repeat(example.parts, np.diff(ends))
    return Readings(points, (), labels)


def _measured(
    example: Measurement, random: np.random.Generator, n: int, ambient: int, noise: float
) -> Readings:
    if example.are_counts and noise:
        raise InputError(
            f"{example.title} are whole numbers with Poisson noise of their own; leave noise at 0."
        )
    return example.sampler(random, n, ambient if example.are_counts else noise)


def _find(name: str) -> Example | Measurement:
    for key, example in EXAMPLES.items():
        if _letters(name) in map(_letters, (key, example.title, *example.aliases)):
            return example
    raise InputError(f"There is no example {name!r}; choose one of {', '.join(EXAMPLES)}.")


def _letters(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", str(name).lower().replace("×", "x"))


def _describe(counts: dict[int, int], extra_linear: int) -> str:
    """Such as "6 linear, 16 quadrics"."""
    counts = counts | {1: counts.get(1, 0) + extra_linear}
    words = [
        f"{count} {_DEGREE_NAMES[degree]}{'s' if count > 1 and degree > 1 else ''}"
        for degree, count in sorted(counts.items())
        if count
    ]
    return ", ".join(words) or "none"

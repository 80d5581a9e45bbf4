"""What the families of measured tables share: states to measure, and ways to write them down."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from math import tau
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

import variscope

from ..cases import Case
from .observing import Difficulty, rotated
from .shapes import circle, on_sphere, spread, whole, wobbly

Truth = dict[str, Any]

#: The wide tables that run to hopeless get fewer rows, to bound the run's time.
MOST_VALUES = 600_000
NAMED_SHARE = 0.6
#: What instruments report: a column's name, a usual value, and a usual spread.
QUANTITIES = (
    ("pressure_Pa", 101_000, 6000),
    ("Speed (rpm)", 2400, 350),
    ("Temperature", 310, 14),
    ("voltage [V]", 12, 0.8),
    ("Flow", 0.4, 0.05),
    ("gap_m", 0.02, 0.002),
    ("viscosity", 0.001, 0.0001),
)


def one_piece(dimension: int, *holes: int) -> Truth:
    return {"dimension": dimension, "pieces": 1, "betti": [1, *holes]}


LOOP, ARC, SHEET = one_piece(1, 1), one_piece(1), one_piece(2)
SPHERE, TORUS = one_piece(2, 0, 1), one_piece(2, 2, 1)


def table(values: np.ndarray, truth: Truth, columns: Sequence[str] = ()) -> Case:
    data = variscope.Cloud(values, tuple(columns)) if columns else values
    header = ", ".join(columns[:8]) or "no names"
    return Case("", data, truth, description="{} × {}, {}".format(*values.shape, header))


def rows_for(difficulty: Difficulty, width: int) -> int:
    return min(difficulty.size, MOST_VALUES // width)


def long_run(difficulty: Difficulty) -> int:
    """From 3,000 to 5,000 rows, since a path needs that many to explore a set."""
    return 2800 + round(0.44 * difficulty.size)


def pick(random: Generator, *choices: Any) -> Any:
    return choices[random.integers(len(choices))]


def perhaps(random: Generator, columns: Sequence[str]) -> Sequence[str]:
    """The names, or none. For tables whose values alone show what they are."""
    return columns if random.random() < NAMED_SHARE else ()


def numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}{number + 1}" for number in range(count)]


def blurred(random: Generator, values: np.ndarray, deviation: Any) -> np.ndarray:
    return values + deviation * random.normal(size=values.shape)


def loop(random: Generator, count: int) -> tuple[np.ndarray, Truth]:
    return rotated(random, spread(random, count, wobbly(random))[0], 3), LOOP


def shell(random: Generator, count: int) -> tuple[np.ndarray, Truth]:
    return rotated(random, on_sphere(random, count, 2) * random.uniform(0.8, 1.2, 3), 3), SPHERE


def saddle(random: Generator, count: int) -> tuple[np.ndarray, Truth]:
    u, v = random.uniform(-1, 1, (2, count))
    return np.c_[u, v, random.uniform(0.3, 0.6) * (u**2 - v**2)], SHEET


def any_state(random: Generator, count: int) -> tuple[np.ndarray, Truth]:
    """A loop, a closed surface or a sheet in three coordinates, about 1 in radius."""
    return pick(random, loop, shell, saddle)(random, count)


def cycle(random: Generator, count: int) -> np.ndarray:
    """A loop in four coordinates: a phase and its weaker second harmonic."""
    turns = random.random(count)
    return np.c_[circle(turns), random.uniform(0.2, 0.5) * circle(2 * turns)]


def in_own_units(random: Generator, values: np.ndarray, noise: float) -> tuple[np.ndarray, list]:
    """Each column as another quantity, with noise in proportion to its spread; and the names."""
    chosen = random.permutation(len(QUANTITIES))[: values.shape[1]]
    names, usual, spreads = zip(*(QUANTITIES[place] for place in chosen), strict=True)
    standard = (values - values.mean(axis=0)) / values.std(axis=0)
    return np.array(usual) + np.array(spreads) * blurred(random, standard, noise), list(names)


def two_factors(random: Generator, count: int) -> np.ndarray:
    """Four to seven responses to two factors, each a little bent, and no two alike."""
    width = whole(random, 4, len(QUANTITIES))
    directions = circle((np.arange(width) + random.uniform(0, 0.5, width)) / (2 * width))
    responses = random.uniform(-1, 1, (count, 2)) @ directions.T
    return responses + random.uniform(-0.2, 0.2, width) * responses**2


def as_angles(random: Generator, radians: np.ndarray) -> np.ndarray:
    """In degrees or radians, either from zero or centred on it."""
    turn, start = pick(random, 360, tau), pick(random, 0, -0.5)
    return turn * ((radians / tau - start) % 1 + start)


def sequenced(random: Generator, logarithms: np.ndarray, depth: float) -> np.ndarray:
    """Poisson counts in these proportions, `depth` a column on average, with totals that vary."""
    shares = np.exp(logarithms)
    shares /= shares.mean(axis=1, keepdims=True)
    return random.poisson(depth * shares * random.lognormal(0, 0.4, (len(shares), 1)))


def drifting_phase(random: Generator, count: int, period: float) -> np.ndarray:
    """In radians. The drift keeps a period of nearly whole rows from visiting only a few phases."""
    return np.cumsum(random.normal(tau / period, 0.002, count))


def recording(random: Generator, channels: np.ndarray, truth: Truth, names: Sequence[str]) -> Case:
    """Signals at an even rate, in half of the draws beside their clock."""
    if random.random() < 0.5:
        clock = np.arange(len(channels)) / pick(random, 1, 50, 250, 1000)
        channels, names = np.c_[clock, channels], [pick(random, "t", "Time (s)", "sec"), *names]
    return table(channels, truth, perhaps(random, names))


def wandering(random: Generator, count: int, width: int, memory: float) -> np.ndarray:
    """A smooth path through a standard Gaussian, which forgets its place in a few `memory` rows."""
    path = gaussian_filter1d(random.normal(size=(count, width)), memory, axis=0, mode="wrap")
    return path / path.std(axis=0)


@dataclass(frozen=True, eq=False)
class GappyFile:
    """A table in which NaN marks a blank cell. Calling it reads it back from a CSV file."""

    values: np.ndarray
    columns: Sequence[str]

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __call__(self) -> variscope.Cloud:
        cells = np.where(np.isnan(self.values), "", np.char.mod("%.7g", self.values))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table.csv"
            np.savetxt(path, cells, "%s", ",", header=",".join(self.columns), comments="")
            return variscope.read(path, fill_missing=True)


def with_blanks(values: np.ndarray, blank: np.ndarray, truth: Truth, names: Sequence[str]) -> Case:
    description = "{} × {}, {:.1%} blank".format(*values.shape, blank.mean())
    return Case("", GappyFile(np.where(blank, np.nan, values), names), truth, False, description)

"""Tables as instruments give them. The truths are those of the state behind the measurements."""

from math import tau
from typing import Any

import numpy as np
from numpy.random import Generator

import variscope

from ..cases import Case
from .observing import Difficulty, rotated
from .shapes import between, circle, on_sphere, spread, whole, wobbly

LOOP = {"dimension": 1, "pieces": 1, "betti": [1, 1]}
#: Wide tables get fewer rows, to bound the run's time.
MOST_VALUES = 600_000


def _case(points: np.ndarray, truth: dict[str, Any], *columns: str) -> Case:
    table = variscope.Cloud(points, columns) if columns else points
    return Case("", table, truth, description="{} × {}".format(*points.shape))


def _rows(difficulty: Difficulty, width: int) -> int:
    return min(difficulty.size, MOST_VALUES // width)


def spike_counts(random: Generator, difficulty: Difficulty) -> Case:
    """Poisson counts of cells that each prefer one direction of the head."""
    cells = round(between(random, 20, 150))
    heading, preferred = random.random((_rows(difficulty, cells), 1)), random.random(cells)
    tuning = np.exp(random.uniform(1.5, 4) * (np.cos(tau * (heading - preferred)) - 1))
    peaks = random.uniform(0.5, 1.5, cells) / (0.02 + difficulty.noise)
    return _case(random.poisson(0.2 + peaks * tuning), LOOP)


def mixed_units(random: Generator, difficulty: Difficulty) -> Case:
    """Independent quantities whose units differ by powers of ten."""
    width = whole(random, 3, 6)
    units = 10.0 ** random.permutation(np.arange(-2, 5))[:width]
    table = units * random.normal(random.uniform(4, 10, width), 1, (difficulty.size, width))
    names = ["mass_g", "length_mm", "pressure_pa", "charge_c", "energy_j", "volume_l"][:width]
    truth = {"dimension": width, "pieces": 1, "betti": [1], "equations": []}
    return _case(table, truth, *names)


def periodic_signal(random: Generator, difficulty: Difficulty) -> Case:
    """A tone with a weak overtone, beside its time. Its states form one loop."""
    steps = np.arange(difficulty.size)
    phase = tau * steps / random.uniform(15, 40)
    signal = np.sin(phase) + 0.25 * np.sin(2 * phase + random.uniform(0, tau))
    signal += random.normal(0, difficulty.noise / 2, len(steps))
    return _case(np.c_[0.01 * steps, signal], LOOP, "time", "voltage")


def logged_loop(random: Generator, difficulty: Difficulty) -> Case:
    """Positions on a loop, beside the time at which each was logged."""
    points, _ = spread(random, difficulty.size, wobbly(random))
    points += random.normal(0, 0.3 * difficulty.noise, points.shape)
    times = np.cumsum(random.uniform(0.5, 1.5, len(points)))
    return _case(np.c_[times, points], LOOP, "time_s", "x", "y")


def buried_sphere(random: Generator, difficulty: Difficulty) -> Case:
    """A circle or a sphere, with heavy noise in each of very many coordinates."""
    dimension, width = whole(random, 1, 2), round(between(random, 30, 500))
    points = rotated(random, on_sphere(random, _rows(difficulty, width), dimension), width)
    points += random.normal(0, 0.06 + difficulty.noise / 2, points.shape)
    betti = [1, 1] if dimension == 1 else [1, 0, 1]
    return _case(points, {"dimension": dimension, "pieces": 1, "betti": betti})


def turning_object(random: Generator, difficulty: Difficulty) -> Case:
    """Pictures of three unlike spots on a turntable, which look the same only after a full turn."""
    side = whole(random, 10, 20)
    turns = random.random(_rows(difficulty, side**2))
    pixels = np.indices((side, side)).reshape(2, -1).T * 2 / (side - 1) - 1
    pictures = random.normal(0, difficulty.noise, (len(turns), side**2))
    for radius, brightness in (0.65, 1), (0.45, 0.6), (0.25, 0.4):
        spots = radius * circle(turns + random.random())
        pictures += brightness * np.exp(-np.sum((spots[:, None] - pixels) ** 2, axis=2) / 0.12)
    return _case(pictures, LOOP)


def loop_in_clutter(random: Generator, difficulty: Difficulty) -> Case:
    """Up to two fifths of the points are background, spread over a box round the loop."""
    width, strays = whole(random, 2, 5), round(difficulty.size * random.uniform(0.05, 0.4))
    points = rotated(random, spread(random, difficulty.size - strays, wobbly(random))[0], width)
    points += random.normal(0, 0.15 * difficulty.noise, points.shape)
    points = np.r_[points, random.uniform(-1.7, 1.7, (strays, width))]
    local = np.r_[np.ones(len(points) - strays), np.full(strays, np.nan)]
    order = random.permutation(len(points))
    return _case(points[order], LOOP | {"local": local[order]})


def torsion_angles(random: Generator, difficulty: Difficulty) -> Case:
    """One basin of two angles in degrees, which the cut at ±180° runs through."""
    centre = np.pi + random.uniform(-0.2, 0.2, 2)
    angles = random.vonmises(centre, random.uniform(6, 15), (difficulty.size, 2))
    return _case(np.degrees(angles), {"dimension": 2, "pieces": 1, "betti": [1]}, "phi", "psi")


def cell_types(random: Generator, difficulty: Difficulty) -> Case:
    """Gene counts of a few distinct types of cell, with totals that vary from cell to cell."""
    types, genes = whole(random, 2, 5), round(between(random, 100, 500))
    cells = _rows(difficulty, genes)
    markers = random.normal(0, 1.2, (types, genes)) * (random.random((types, genes)) < 0.3)
    shares = np.exp(random.normal(0, 1, genes) + markers)
    shares /= shares.sum(axis=1, keepdims=True)
    totals = random.lognormal(0, 0.4, (cells, 1)) * genes / (0.1 + difficulty.noise)
    counts = random.poisson(totals * shares[random.integers(types, size=cells)])
    return _case(counts, {"pieces": types, "betti": [types]})


FAMILIES = (
    spike_counts,
    mixed_units,
    periodic_signal,
    logged_loop,
    buried_sphere,
    turning_object,
    loop_in_clutter,
    torsion_angles,
    cell_types,
)

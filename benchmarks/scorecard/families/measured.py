"""Measured tables from easy to hopeless. The truths are those of the state behind them."""

from math import tau

import numpy as np
from numpy.random import Generator

from ..cases import Case
from . import set_aside_measured as set_aside
from .observing import Difficulty, rotated
from .shapes import between, on_sphere, spread, whole, wobbly
from .tables import LOOP, rows_for, table


def spike_counts(random: Generator, difficulty: Difficulty) -> Case:
    """Poisson counts of cells that each prefer one direction of the head."""
    cells = round(between(random, 20, 150))
    heading, preferred = random.random((rows_for(difficulty, cells), 1)), random.random(cells)
    tuning = np.exp(random.uniform(1.5, 4) * (np.cos(tau * (heading - preferred)) - 1))
    peaks = random.uniform(0.5, 1.5, cells) / (0.02 + difficulty.noise)
    return table(random.poisson(0.2 + peaks * tuning), LOOP)


def mixed_units(random: Generator, difficulty: Difficulty) -> Case:
    """Independent quantities whose units differ by powers of ten."""
    width = whole(random, 3, 6)
    units = 10.0 ** random.permutation(np.arange(-2, 5))[:width]
    values = units * random.normal(random.uniform(4, 10, width), 1, (difficulty.size, width))
    names = ["mass_g", "length_mm", "pressure_pa", "charge_c", "energy_j", "volume_l"][:width]
    truth = {"dimension": width, "pieces": 1, "betti": [1], "equations": []}
    return table(values, truth, names)


def logged_loop(random: Generator, difficulty: Difficulty) -> Case:
    """Positions on a loop, beside the time at which each was logged."""
    points, _ = spread(random, difficulty.size, wobbly(random))
    points += random.normal(0, 0.3 * difficulty.noise, points.shape)
    times = np.cumsum(random.uniform(0.5, 1.5, len(points)))
    return table(np.c_[times, points], LOOP, ["time_s", "x", "y"])


def buried_sphere(random: Generator, difficulty: Difficulty) -> Case:
    """A circle or a sphere, with heavy noise in each of very many coordinates."""
    dimension, width = whole(random, 1, 2), round(between(random, 30, 500))
    points = rotated(random, on_sphere(random, rows_for(difficulty, width), dimension), width)
    points += random.normal(0, 0.06 + difficulty.noise / 2, points.shape)
    betti = [1, 1] if dimension == 1 else [1, 0, 1]
    return table(points, {"dimension": dimension, "pieces": 1, "betti": betti})


def loop_in_clutter(random: Generator, difficulty: Difficulty) -> Case:
    """Up to two fifths of the points are background, spread over a box round the loop."""
    width, strays = whole(random, 2, 5), round(difficulty.size * random.uniform(0.05, 0.4))
    points = rotated(random, spread(random, difficulty.size - strays, wobbly(random))[0], width)
    points += random.normal(0, 0.15 * difficulty.noise, points.shape)
    points = np.r_[points, random.uniform(-1.7, 1.7, (strays, width))]
    local = np.r_[np.ones(len(points) - strays), np.full(strays, np.nan)]
    order = random.permutation(len(points))
    return table(points[order], LOOP | {"local": local[order]})


def torsion_angles(random: Generator, difficulty: Difficulty) -> Case:
    """One basin of two angles in degrees, which the cut at ±180° runs through."""
    centre = np.pi + random.uniform(-0.2, 0.2, 2)
    angles = random.vonmises(centre, random.uniform(6, 15), (difficulty.size, 2))
    return table(np.degrees(angles), {"dimension": 2, "pieces": 1, "betti": [1]}, ["phi", "psi"])


FAMILIES = (
    spike_counts,
    mixed_units,
    set_aside.periodic_signal,
    logged_loop,
    buried_sphere,
    set_aside.turning_object,
    loop_in_clutter,
    torsion_angles,
    set_aside.cell_types,
)

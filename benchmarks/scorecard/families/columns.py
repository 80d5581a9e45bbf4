"""Tables whose columns are not all plain coordinates: labels, units, angles and blank cells."""

from math import tau

import numpy as np
from numpy.random import Generator

from ..cases import Case
from . import set_aside_measured as set_aside
from . import tables
from .observing import Difficulty, rotated
from .shapes import between, circle, on_sphere, whole
from .tables import LOOP, SHEET, SPHERE, blurred, numbered, perhaps, pick, table


def clocked_readings(random: Generator, difficulty: Difficulty) -> Case:
    """Three coordinates beside seconds, frames, a spreadsheet's dates or Unix time."""
    points, truth = tables.any_state(random, difficulty.size)
    points = between(random, 0.5, 20) * blurred(random, points, difficulty.noise)
    ticks = np.arange(len(points))
    clock, name = pick(
        random,
        (0.04 * ticks, pick(random, "t", "elapsed_s", "Time [s]")),
        (1 + ticks, pick(random, "Frame", "step", "frame_no")),
        (45_200 + ticks / 24, pick(random, "Date", "DateTime", "recorded")),
        (1.7e9 + np.cumsum(random.integers(20, 100, len(ticks))), pick(random, "timestamp", "utc")),
    )
    names = pick(random, ["x", "y", "z"], ["Bx", "By", "Bz"], ["acc_x", "acc_y", "acc_z"])
    place = pick(random, 0, 0, 3)
    names.insert(place, name)
    return table(np.insert(points, place, clock, axis=1), truth, perhaps(random, names))


def coloured_scan(random: Generator, difficulty: Difficulty) -> Case:
    """A scanned surface with its colours, and at times the intensity and class of each return."""
    points, truth = pick(random, tables.shell, tables.saddle)(random, difficulty.size)
    paint = random.integers(4, size=8)[(points > 0) @ [1, 2, 4]]
    colours = blurred(random, random.uniform(40, 215, (4, 3))[paint], 15).clip(0, 255).round()
    points = between(random, 0.2, 30) * blurred(random, points, difficulty.noise / 2)
    values = np.c_[points, colours]
    names = pick(random, "x y z red green blue", "X Y Z R G B").split()
    if random.random() < 0.5:
        return table(values, truth, perhaps(random, names))
    intensity = random.gamma(4, 300, len(points)).round()
    return table(
        np.c_[values, intensity, 2 + paint], truth, [*names, "Intensity", "Classification"]
    )


def plant_readings(random: Generator, difficulty: Difficulty) -> Case:
    """Quantities in their own units, which all follow from two settings."""
    responses = tables.two_factors(random, difficulty.size)
    values, names = tables.in_own_units(random, responses, difficulty.noise)
    return table(values, SHEET, perhaps(random, names))


def engine_cycle(random: Generator, difficulty: Difficulty) -> Case:
    """Quantities in their own units, each at its own lag behind one crank."""
    width = whole(random, 3, 6)
    lags = (np.arange(width) + random.uniform(0, 0.4, width)) / (2 * width)
    waves = np.cos(tau * (random.random((difficulty.size, 1)) - lags))
    responses = np.exp(random.uniform(0.1, 0.6, width) * waves)
    values, names = tables.in_own_units(random, responses, difficulty.noise)
    return table(values, LOOP, perhaps(random, names))


def geared_torsions(random: Generator, difficulty: Difficulty) -> Case:
    """Two to four torsions that turn together, so that the cuts break their one loop into arcs."""
    width = whole(random, 2, 4)
    phase = tau * random.random((difficulty.size, 1)) + random.uniform(0, tau, width)
    angles = random.choice([-1, 1], width) * phase + 0.4 * np.sin(phase + random.random(width))
    names = pick(random, ["phi", "psi", "chi1", "chi2"], numbered("dihedral_", 4))[:width]
    angles = tables.as_angles(random, blurred(random, angles, difficulty.noise))
    return table(angles, LOOP, perhaps(random, names))


def places_on_earth(random: Generator, difficulty: Difficulty) -> Case:
    """The whole globe, an orbit's ground track, or an ocean on either side of the date line."""
    count = difficulty.size
    track = blurred(random, rotated(random, circle(random.random(count)), 3), difficulty.noise / 2)
    ocean = np.c_[-np.ones(count), random.uniform(-0.6, 0.6, (count, 2))]
    places, truth = pick(
        random, (on_sphere(random, count, 2), SPHERE), (track, LOOP), (ocean, SHEET)
    )
    x, y, z = places.T
    values = np.degrees(np.c_[np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).round(4)
    names = pick(
        random, "lon lat", "Longitude Latitude", "decimalLongitude decimalLatitude"
    ).split()
    if random.random() < 0.5:
        values, names = values[:, ::-1], names[::-1]
    return table(values, truth, perhaps(random, names) if truth is SPHERE else names)


def gappy_sensors(random: Generator, difficulty: Difficulty) -> Case:
    """Sensors of one kind that follow a cycle, with readings lost at random."""
    width = whole(random, 8, 16)
    values = rotated(random, tables.cycle(random, difficulty.size), width)
    values = 20 + 5 * blurred(random, values, difficulty.noise / 2)
    blank = random.random(values.shape) < random.uniform(0.01, 0.08)
    return tables.with_blanks(values, blank, LOOP, perhaps(random, numbered("sensor_", width)))


def gappy_survey(random: Generator, difficulty: Difficulty) -> Case:
    """Quantities in their own units, with one left blank in up to a quarter of the rows."""
    responses = tables.two_factors(random, difficulty.size)
    values, names = tables.in_own_units(random, responses, difficulty.noise)
    count, width = values.shape
    blank = np.eye(width, dtype=bool)[random.integers(width, size=count)]
    blank &= random.random((count, 1)) < random.uniform(0.05, 0.25)
    return tables.with_blanks(values, blank, SHEET, names)


LABELS = clocked_readings, coloured_scan, set_aside.trial_records
UNITS = plant_readings, engine_cycle, set_aside.reactor_runs
ANGLES = geared_torsions, places_on_earth, set_aside.rotamers
BLANKS = gappy_sensors, gappy_survey, set_aside.failing_channels

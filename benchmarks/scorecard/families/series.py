"""Tables whose rows are in time order: signals, and paths that explore a set."""

from math import sqrt, tau

import numpy as np
from numpy.random import Generator

from ..cases import Case
from . import set_aside_measured as set_aside
from . import tables
from .observing import Difficulty, rotated
from .shapes import between, whole
from .tables import LOOP, SPHERE, TORUS, blurred, numbered, one_piece, perhaps, pick, table


def pulse_wave(random: Generator, difficulty: Difficulty) -> Case:
    """One periodic signal with a skewed crest."""
    phase = tables.drifting_phase(random, difficulty.size, between(random, 15, 80))
    wave = np.exp(random.uniform(0.2, 0.8) * np.sin(phase + random.uniform(0, 0.5) * np.sin(phase)))
    signal = between(random, 0.01, 100) * blurred(random, wave / wave.std(), difficulty.noise)
    name = pick(random, "pressure", "PPG", "flux", "value")
    return tables.recording(random, signal[:, None], LOOP, [name])


def two_tides(random: Generator, difficulty: Difficulty) -> Case:
    """One or two gauges of two tones whose ratio is far from every simple fraction."""
    ratio = pick(random, sqrt(2), (1 + sqrt(5)) / 2, 1 + sqrt(2), 1 + sqrt(3))
    count, period = tables.long_run(difficulty), random.uniform(25, 45)
    slow, fast = (tables.drifting_phase(random, count, rows) for rows in (period, period / ratio))
    lags = random.uniform(0, tau, (2, pick(random, 1, 1, 2)))
    levels = np.sin(slow[:, None] + lags[0]) + random.uniform(0.6, 1) * np.sin(
        fast[:, None] + lags[1]
    )
    names = numbered(pick(random, "gauge", "level_"), levels.shape[1])
    return tables.recording(random, blurred(random, levels, difficulty.noise), TORUS, names)


def molecular_modes(random: Generator, difficulty: Difficulty) -> Case:
    """Three or four soft modes, seen smoothly in time through more coordinates."""
    modes, atoms = whole(random, 3, 4), whole(random, 2, 5)
    path = tables.wandering(random, tables.long_run(difficulty), modes, random.uniform(3, 6))
    path = rotated(random, path * random.uniform(0.7, 1, modes), 3 * atoms)
    values = blurred(random, path, difficulty.noise / 5) + random.uniform(-8, 8, 3 * atoms)
    names = [f"{atom}_{axis}" for atom in numbered("CA", atoms) for axis in "xyz"]
    return table(values, one_piece(modes), perhaps(random, names))


def tumbling_compass(random: Generator, difficulty: Difficulty) -> Case:
    """The Earth's field as a tumbling magnetometer sees it: a path all over a sphere."""
    path = tables.wandering(random, tables.long_run(difficulty), 3, random.uniform(4, 8))
    directions = path / np.linalg.norm(path, axis=1, keepdims=True)
    field = 48 * blurred(random, directions, difficulty.noise / 3) + random.normal(0, 10, 3)
    return tables.recording(random, field, SPHERE, ["mag_x", "mag_y", "mag_z"])


SIGNALS = pulse_wave, two_tides, set_aside.shaft_vibration
PATHS = molecular_modes, tumbling_compass, set_aside.roaming_animal

"""The set-aside families of tables. Whoever tunes the preparation should not read this file."""

from math import isqrt, sqrt, tau

import numpy as np
from numpy.random import Generator

from ..cases import NO_STEP, Case
from . import tables
from .observing import Difficulty, rotated
from .shapes import between, circle, in_ball, whole
from .tables import (
    ARC,
    LOOP,
    SHEET,
    TORUS,
    blurred,
    numbered,
    one_piece,
    perhaps,
    pick,
    rows_for,
    table,
)


def periodic_signal(random: Generator, difficulty: Difficulty) -> Case:
    """A tone with a weak overtone, beside its time. Its states form one loop."""
    steps = np.arange(difficulty.size)
    phase = tau * steps / random.uniform(15, 40)
    signal = np.sin(phase) + 0.25 * np.sin(2 * phase + random.uniform(0, tau))
    signal += random.normal(0, difficulty.noise / 2, len(steps))
    return table(np.c_[0.01 * steps, signal], LOOP, ["time", "voltage"])


def turning_object(random: Generator, difficulty: Difficulty) -> Case:
    """Pictures of three unlike spots on a turntable, which look the same only after a full turn."""
    side = whole(random, 10, 20)
    turns = random.random(rows_for(difficulty, side**2))
    pixels = np.indices((side, side)).reshape(2, -1).T * 2 / (side - 1) - 1
    pictures = random.normal(0, difficulty.noise, (len(turns), side**2))
    for radius, brightness in (0.65, 1), (0.45, 0.6), (0.25, 0.4):
        spots = radius * circle(turns + random.random())
        pictures += brightness * np.exp(-np.sum((spots[:, None] - pixels) ** 2, axis=2) / 0.12)
    return table(pictures, LOOP)


def cell_types(random: Generator, difficulty: Difficulty) -> Case:
    """Gene counts of a few distinct types of cell, with totals that vary from cell to cell."""
    types, genes = whole(random, 2, 5), round(between(random, 100, 500))
    cells = rows_for(difficulty, genes)
    markers = random.normal(0, 1.2, (types, genes)) * (random.random((types, genes)) < 0.3)
    shares = np.exp(random.normal(0, 1, genes) + markers)
    shares /= shares.sum(axis=1, keepdims=True)
    totals = random.lognormal(0, 0.4, (cells, 1)) * genes / (0.1 + difficulty.noise)
    counts = random.poisson(totals * shares[random.integers(types, size=cells)])
    return table(counts, {"pieces": types, "betti": [types]})


def trial_records(random: Generator, difficulty: Difficulty) -> Case:
    """Features beside a running number and, under their names, a day, a fold and a class."""
    count, width = difficulty.size, whole(random, 3, 6)
    state, truth = tables.any_state(random, count)
    features = blurred(random, rotated(random, state, width), difficulty.noise)
    values = np.c_[pick(random, 0, 1, 1001) + np.arange(count), features]
    if random.random() < 0.3:
        return table(values, truth)
    day = 44_900 + np.sort(random.integers(60, size=count))
    extras = [
        (pick(random, "date", "Visit Date", "day"), day),
        (pick(random, "fold", "cv_fold", "Batch"), 1 + random.integers(5, size=count)),
        (pick(random, "class", "label", "target"), np.digitize(state[:, 0], [-0.3, 0.3])),
    ]
    kept = [extras[place] for place in random.permutation(3)[: whole(random, 1, 3)]]
    names, columns = zip(*kept, strict=True)
    header = [pick(random, "id", "Sample", "trial"), *numbered("feature_", width), *names]
    return table(np.column_stack([values, *columns]), truth, header)


def reactor_runs(random: Generator, difficulty: Difficulty) -> Case:
    """Two to four settings and two outcomes that depend on them all, each in its own unit."""
    free = whole(random, 2, 4)
    settings = random.uniform(-1, 1, (difficulty.size, free))
    weights = random.uniform(0.5, 1, (free, 2)) * random.choice([-1, 1], (free, 2))
    outcomes = np.tanh(0.6 * settings @ weights)
    values, names = tables.in_own_units(random, np.c_[settings, outcomes], difficulty.noise)
    return table(values, one_piece(free), perhaps(random, names))


def rotamers(random: Generator, difficulty: Difficulty) -> Case:
    """Two torsions: both free, one free and one held near the cut, or in two basins on the cuts."""
    count = difficulty.size
    free = random.uniform(0, tau, (count, 2))
    band = np.c_[free[:, 0], np.pi + random.uniform(-0.9, 0.9, count)]
    basins = 0.9 * in_ball(random, count, 2) + np.pi * random.integers(2, size=(count, 1))
    two_basins = {"dimension": 2, "pieces": 2, "betti": [2]}
    angles, truth = pick(random, (free, TORUS), (band, one_piece(2, 1)), (basins, two_basins))
    names = pick(random, "chi1 chi2", "Phi Psi", "torsion_a torsion_b", "angle1 angle2").split()
    values = tables.as_angles(random, blurred(random, angles, difficulty.noise))
    # Without names, free angles cannot be told from the sides of a rectangle.
    return table(values, truth, perhaps(random, names) if truth is two_basins else names)


def failing_channels(random: Generator, difficulty: Difficulty) -> Case:
    """Three of many channels each fail for one stretch of rows."""
    count, width = difficulty.size, whole(random, 8, 14)
    state, truth = tables.any_state(random, count)
    values = 100 + 30 * blurred(random, rotated(random, state, width), difficulty.noise / 2)
    blank = np.zeros(values.shape, bool)
    for channel in random.choice(width, 3, replace=False):
        start = random.integers(1, count)
        blank[start : start + round(random.uniform(0.03, 0.15) * count), channel] = True
    return tables.with_blanks(values, blank, truth, perhaps(random, numbered("probe ", width)))


def species_counts(random: Generator, difficulty: Difficulty) -> Case:
    """Counts of species along one gradient or round the year, sampled with varying effort."""
    species = whole(random, 40, 120)
    span, truth = pick(random, (0.55, ARC), (1, LOOP))
    offsets = span * random.random((difficulty.size, 1)) - random.random(species)
    logarithms = random.normal(0, 0.8, species) + random.uniform(1, 2.5) * np.cos(tau * offsets)
    counts = tables.sequenced(random, logarithms, 1 / (0.03 + 4 * difficulty.noise))
    return table(counts, truth, perhaps(random, numbered(pick(random, "OTU_", "sp"), species)))


def noisy_features(random: Generator, difficulty: Difficulty) -> Case:
    """A disk, a ball or a cylinder among very many features, all with the same noise."""
    count, width = difficulty.size, whole(random, 50, 200)
    state, truth = pick(
        random,
        (1.5 * in_ball(random, count, 2), SHEET),
        (1.5 * in_ball(random, count, 3), one_piece(3)),
        (np.c_[circle(random.random(count)), random.uniform(-1, 1, count)], one_piece(2, 1)),
    )
    values = blurred(random, rotated(random, state, width), 0.05 + 2 * difficulty.noise)
    names = numbered(pick(random, "emb_", "V"), width)
    return table(values + random.normal(size=width), truth, perhaps(random, names))


def shaft_vibration(random: Generator, difficulty: Difficulty) -> Case:
    """A shaft's tone with an overtone or, as an unrelated second shaft loads it, modulated."""
    count, period = tables.long_run(difficulty), random.uniform(14, 30)
    phase = tables.drifting_phase(random, count, period)
    load = tables.drifting_phase(random, count, period * (2 + sqrt(2)))
    signal, truth = pick(
        random,
        (np.sin(phase) + 0.3 * np.sin(3 * phase + random.uniform(0, tau)), LOOP),
        ((1 + 0.5 * np.sin(load)) * np.sin(phase), TORUS),
    )
    signal = between(random, 0.1, 10) * blurred(random, signal, difficulty.noise / 2)
    return tables.recording(random, signal[:, None], truth, [pick(random, "accel", "ch1", "mV")])


def roaming_animal(random: Generator, difficulty: Difficulty) -> Case:
    """A smooth path through a tank, or over a hillside."""
    path = tables.wandering(random, tables.long_run(difficulty), 3, random.uniform(4, 8))
    tank = np.tanh(0.8 * path)
    hillside = np.c_[tank[:, :2], 0.4 * np.sin(2 * tank[:, 0]) + 0.3 * tank[:, 1] ** 2]
    places, truth = pick(random, (tank, one_piece(3)), (hillside, SHEET))
    places = between(random, 1, 200) * blurred(random, places, difficulty.noise / 4)
    return tables.recording(random, places, truth, ["pos_x", "pos_y", "pos_z"])


def small_images(random: Generator, difficulty: Difficulty) -> Case:
    """Grey levels of a spot that moves freely or round a circle. They are whole, but not counts."""
    side, count = whole(random, 6, 10), difficulty.size
    places, truth = pick(
        random, (random.uniform(-1, 1, (count, 2)), SHEET), (circle(random.random(count)), LOOP)
    )
    pixels = np.indices((side, side)).reshape(2, -1).T * 4 / (side - 1) - 2
    images = np.round(255 * np.exp(-np.sum((places[:, None] - pixels) ** 2, axis=2) / 1.2))
    return table(images, truth | NO_STEP, perhaps(random, numbered("pixel", side**2)))


def lathed_surface(random: Generator, difficulty: Difficulty) -> Case:
    """A vase or a ring, as the vertices of its mesh, one circle after another."""
    side = isqrt(difficulty.size // 2)
    along, around = np.indices((side, 2 * side)).reshape(2, -1) / [[side], [2 * side]]
    vase = np.c_[1 + 0.2 * np.sin(tau * along), 2.5 * along]
    ring = random.uniform(0.4, 0.55) * circle(along) + [1, 0]
    profile, truth = pick(random, (vase, one_piece(2, 1)), (ring, TORUS))
    points = between(random, 0.1, 100) * np.c_[profile[:, :1] * circle(around), profile[:, 1]]
    return table(points, truth | NO_STEP, perhaps(random, ["x", "y", "z"]))

"""Clean samples that resemble measured tables, and that a step would spoil."""

from math import isqrt, tau

import numpy as np
from numpy.random import Generator

from ..cases import NO_STEP, Case
from . import set_aside_measured as set_aside
from . import tables
from .observing import Difficulty, rotated
from .shapes import between, circle, whole, wobbly
from .tables import ARC, LOOP, SHEET, blurred, numbered, one_piece, perhaps, pick, table


def flat_floor(random: Generator, difficulty: Difficulty) -> Case:
    """The height varies far less than the other two, but shares their unit."""
    sides = between(random, 5, 60) * np.array([1, random.uniform(0.4, 1), 0])
    floor = sides * random.random((difficulty.size, 3))
    floor = blurred(random, floor, sides[0] * difficulty.noise / 30)
    origin = pick(random, [0, 0, 0], [0, 0, 1.2], [512_300, 4_181_000, 86])
    names = pick(random, "x y z", "X Y Z", "x_m y_m z_m", "Easting Northing Elevation").split()
    return table(floor + origin, SHEET | NO_STEP, perhaps(random, names))


def padded_shape(random: Generator, difficulty: Difficulty) -> Case:
    """Further columns hold only values near zero, and not all of one size."""
    points, truth = tables.any_state(random, difficulty.size)
    sizes = between(random, 1e-9, 1e-3) * random.uniform(0.2, 5, whole(random, 1, 8))
    padding = sizes * random.normal(size=(len(points), len(sizes)))
    values = np.c_[blurred(random, points, difficulty.noise / 3), padding]
    return table(values, truth | NO_STEP, perhaps(random, numbered("q", values.shape[1])))


def ordered_curve(random: Generator, difficulty: Difficulty) -> Case:
    """A helix, a spiral or an outline, traced once. The helix's height rises like a clock."""
    along = np.arange(difficulty.size) / difficulty.size
    turns = random.uniform(2, 4) * along
    points, truth = pick(
        random,
        (np.c_[circle(turns), random.uniform(0.5, 1) * turns], ARC),
        ((0.5 + 0.5 * turns[:, None]) * circle(turns), ARC),
        (wobbly(random)(along), LOOP),
    )
    points = between(random, 0.1, 100) * blurred(random, points, pick(random, 0, difficulty.noise))
    return table(points, truth | NO_STEP, perhaps(random, ["x", "y", "z"][: points.shape[1]]))


def flat_square(random: Generator, difficulty: Difficulty) -> Case:
    """Its side happens to be a full turn."""
    side, start = pick(random, tau, tau, 360), pick(random, 0, -0.5)
    points = side * (start + random.random((difficulty.size, 2)))
    names = ["x", "y"] if side == 360 else perhaps(random, ["x", "y"])
    return table(points, SHEET | NO_STEP, names)


def regular_grid(random: Generator, difficulty: Difficulty) -> Case:
    """Row by row: a block of voxels, whose indices resemble counts and classes, or a terrain."""
    if random.random() < 0.5:
        side = round(difficulty.size ** (1 / 3))
        points, truth = np.indices((side + 1, side, side)).reshape(3, -1).T, one_piece(3)
    else:
        side = isqrt(difficulty.size)
        ground = np.indices((side, side)).reshape(2, -1).T
        height = 0.1 * side * np.sin(ground @ rotated(random, np.eye(2), 2) * 5 / side).sum(axis=1)
        points, truth = pick(random, 1, 0.25, 30) * np.c_[ground, height], SHEET
    return table(points, truth | NO_STEP, perhaps(random, ["x", "y", "z"]))


FAMILIES = (
    flat_floor,
    padded_shape,
    set_aside.small_images,
    ordered_curve,
    flat_square,
    set_aside.lathed_surface,
    regular_grid,
)

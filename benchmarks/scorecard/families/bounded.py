"""Surfaces with a boundary. Their reach is left out, as definitions differ on a boundary."""

from math import cos, pi, tau

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from .shapes import (
    TRANSCENDENTAL,
    Shape,
    circle,
    globe,
    hypersurface,
    in_ball,
    known,
    on_sphere,
    smooth,
    spread,
    waves,
    whole,
)


def holed_plate(random: Generator, count: int) -> Shape:
    """A disk with up to four round holes of different sizes, clear of each other and the rim."""
    holes = whole(random, 1, 4)
    centres, radii = 0.5 * circle(np.arange(holes) / holes), random.uniform(0.12, 0.27, holes)
    points = in_ball(random, 2 * count, 2)
    points = points[np.all(cdist(points, centres) > radii, axis=1)][:count]
    area = pi * (1 - np.sum(radii**2))
    return Shape(points, radii.min(), smooth(2, [1, holes, 0], equations=[], volume=area))


def twisted_band(random: Generator, count: int) -> Shape:
    half_twists, width = whole(random, 1, 4), random.uniform(0.2, 0.45)

    def place(u: np.ndarray, v: np.ndarray) -> np.ndarray:
        outward, upward = width * (2 * v - 1) * circle(half_twists * u / 2).T
        return np.c_[(1 + outward)[:, None] * circle(u), upward]

    points, area = spread(random, count, place, 2)
    return Shape(points, width, smooth(2, [1, 1, 0], volume=area))


def terrain(random: Generator, count: int) -> Shape:
    hills, height = waves(random, 2, 4, 5), random.uniform(0.04, 0.12)

    def place(u: np.ndarray, v: np.ndarray) -> np.ndarray:
        ground = v[:, None] * circle(u)
        return np.c_[ground, height * hills(ground).sum(axis=1)]

    points, area = spread(random, count, place, 2)
    return Shape(points, 0.2, smooth(2, [1, 0, 0], volume=area) | TRANSCENDENTAL)


def bowl(random: Generator, count: int) -> Shape:
    """The part of the unit sphere within an angle of its pole."""
    angle = random.uniform(0.3, 0.65) * pi
    points, _ = spread(random, count, lambda u, v: globe(u, v * angle / pi), 2)
    return Shape(points, 0.4, smooth(2, [1, 0, 0], volume=tau * (1 - cos(angle))) | hypersurface(2))


def helicoid(random: Generator, count: int) -> Shape:
    """Its boundary has corners, so its smoothness is left out."""
    turns = random.uniform(0.75, 2)
    points, area = spread(
        random, count, lambda u, v: np.c_[(2 * v - 1)[:, None] * circle(turns * u), 3 * u - 1.5], 2
    )
    return Shape(points, 0.4 / turns, known(2, [1, 0, 0], volume=area) | TRANSCENDENTAL)


def holed_sphere(random: Generator, count: int) -> Shape:
    """A sphere without k caps has k − 1 loops. The caps lie on the axes, a right angle apart."""
    holes = whole(random, 2, 6)
    centres, angles = np.r_[np.eye(3), -np.eye(3)][:holes], random.uniform(0.35, 0.6, holes)
    points = on_sphere(random, 3 * count, 2)
    points = points[np.all(points @ centres.T < np.cos(angles), axis=1)][:count]
    area = 4 * pi - tau * np.sum(1 - np.cos(angles))
    return Shape(points, 0.3, smooth(2, [1, holes - 1, 0], volume=area) | hypersurface(2))


FAMILIES = holed_plate, twisted_band, terrain, bowl, helicoid, holed_sphere

"""Shapes of one dimension throughout, with forks, crossings, corners or pinches."""

from math import pi

import numpy as np
from numpy.random import Generator

from .shapes import (
    SINGULAR,
    Shape,
    circle,
    hypersurface,
    known,
    on_sphere,
    spread,
    whole,
)


def _on_segments(
    random: Generator, count: int, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, float]:
    lengths = np.linalg.norm(ends - starts, axis=1)
    rows = random.choice(len(lengths), count, p=lengths / lengths.sum())
    return starts[rows] + random.random((count, 1)) * (ends - starts)[rows], float(lengths.sum())


def star(random: Generator, count: int) -> Shape:
    """Three to five straight arms from one point, on different bearings."""
    arms = whole(random, 3, 5)
    bearings = (np.arange(arms) + random.uniform(-0.15, 0.15, arms)) / arms
    tips = np.c_[circle(bearings), random.uniform(0.1, 0.6, arms)]
    tips *= random.uniform(0.5, 1, (arms, 1))
    points, length = _on_segments(random, count, np.zeros_like(tips), tips)
    return Shape(points, 0.15, known(1, [1, 0], volume=length) | SINGULAR)


def figure_eight(random: Generator, count: int) -> Shape:
    """Gerono's lemniscate, y² = 4h²x²(1 − x²)."""
    height = random.uniform(0.3, 0.8)
    points, length = spread(
        random, count, lambda t: np.c_[circle(t)[:, 0], height * circle(2 * t)[:, 1]]
    )
    return Shape(points, 0.15, known(1, [1, 2], volume=length) | SINGULAR | hypersurface(4))


def polygon(random: Generator, count: int) -> Shape:
    """Its equation is the product of those of its sides."""
    sides = whole(random, 3, 6)
    corners = circle((np.arange(sides) + random.uniform(-0.2, 0.2, sides)) / sides)
    points, length = _on_segments(random, count, corners, np.roll(corners, 1, axis=0))
    return Shape(points, 0.15, known(1, [1, 1], volume=length) | SINGULAR | hypersurface(sides))


def box_surface(random: Generator, count: int) -> Shape:
    halves = random.uniform(0.4, 1, 3)
    faces = 4 * halves.prod() / halves
    points = random.uniform(-1, 1, (count, 3))
    across = random.choice(3, count, p=faces / faces.sum())
    points[np.arange(count), across] = random.choice([-1, 1], count)
    truth = known(2, [1, 0, 1], volume=2 * faces.sum()) | SINGULAR | hypersurface(6)
    return Shape(points * halves, 0.2, truth)


def crossing_spheres(random: Generator, count: int) -> Shape:
    """They meet in a circle, and enclose three chambers."""
    radius, apart = random.uniform(0.7, 1), random.uniform(0.9, 1.2)
    points = on_sphere(random, count, 2)
    second = random.random(count) < radius**2 / (1 + radius**2)
    points[second] = radius * points[second] + [apart, 0, 0]
    truth = known(2, [1, 0, 3], volume=4 * pi * (1 + radius**2)) | SINGULAR | hypersurface(4)
    return Shape(points, 0.2, truth)


def pinched_torus(random: Generator, count: int) -> Shape:
    """The tube narrows to a point at one place: a sphere with its two poles joined."""
    tube = random.uniform(0.35, 0.6)

    def place(u: np.ndarray, v: np.ndarray) -> np.ndarray:
        outward, upward = tube * np.sin(pi * u) * circle(v).T
        return np.c_[(1 + outward)[:, None] * circle(u), upward]

    points, area = spread(random, count, place, 2)
    return Shape(points, 0.15, known(2, [1, 1, 1], volume=area) | SINGULAR)


FAMILIES = star, figure_eight, polygon, box_surface, crossing_spheres, pinched_torus

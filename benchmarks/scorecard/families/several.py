"""Shapes in several pieces, and mixtures of dimensions.

Where parts of different dimensions touch, the number of pieces is a matter of definition, and so
is the smoothness where they do not. Both are left out.
"""

from math import pi, tau
from typing import Any

import numpy as np
from numpy.random import Generator

from .shapes import (
    TRANSCENDENTAL,
    Shape,
    circle,
    in_ball,
    known,
    on_sphere,
    reach_of_loops,
    smooth,
    spread,
    whole,
    wobbly,
)


def _mixture(parts: dict[int, np.ndarray], detail: float, **truth: Any) -> Shape:
    """`parts` holds the points of each dimension."""
    local = np.repeat(list(parts), [len(points) for points in parts.values()])
    truth |= {"local": local, "dimension": max(parts)}
    return Shape(np.vstack(list(parts.values())), detail, truth)


def chain(random: Generator, count: int) -> Shape:
    """Linked unit circles in alternating planes. With centres 4/3 apart, the gaps are 2/3."""
    links = whole(random, 2, 5)
    link = random.integers(links, size=count)
    x, y = circle(random.random(count)).T
    points = np.c_[x + 4 / 3 * link, np.where(link % 2, 0, y), np.where(link % 2, y, 0)]
    truth = smooth(1, [links, links], reach=1 / 3, volume=tau * links, degree=2 * links)
    return Shape(points, 1 / 3, truth)


def stacked_sheets(random: Generator, count: int) -> Shape:
    sheets, gap = whole(random, 2, 4), random.uniform(0.25, 0.7)

    def place(u: np.ndarray, v: np.ndarray) -> np.ndarray:
        ground = v[:, None] * circle(u)
        return np.c_[ground, 0.12 * np.sin(5 * ground[:, 0])]

    points, area = spread(random, count, place, 2)
    points[:, 2] += gap * random.integers(sheets, size=count)
    return Shape(points, gap / 2, smooth(2, [sheets], volume=sheets * area) | TRANSCENDENTAL)


def nested_loops(random: Generator, count: int) -> Shape:
    """Scaled copies of a loop that every ray from the origin meets once, so they are disjoint."""
    loop, copies = wobbly(random), whole(random, 2, 3)
    scales = random.uniform(0.5, 0.7) ** np.arange(copies)
    points, length = spread(random, count, loop)
    points *= random.choice(scales, (count, 1), p=scales / scales.sum())
    reach = reach_of_loops(*(lambda t, scale=scale: scale * loop(t) for scale in scales))
    truth = smooth(1, [copies, copies], reach=reach, volume=length * scales.sum())
    return Shape(points, reach, truth | TRANSCENDENTAL)


def ball_with_handle(random: Generator, count: int) -> Shape:
    """The handle is the part outside the ball of a circle that passes through it."""
    ring = np.c_[circle(random.random(count // 3)), np.zeros(count // 3)]
    ring = random.uniform(0.8, 1.2) * ring + [1.3, 0, 0]
    parts = {1: ring[np.linalg.norm(ring, axis=1) > 1], 3: in_ball(random, count, 3)}
    return _mixture(parts, 0.2, betti=[1, 1], smoothness=False)


def loop_sphere_and_ball(random: Generator, count: int) -> Shape:
    loop, _ = spread(random, count // 4, wobbly(random))
    parts = {
        1: np.c_[loop, np.zeros(len(loop))] + np.array([3.5, 0, 0]),
        2: on_sphere(random, count // 3, 2) + np.array([0, 3.2, 0]),
        3: in_ball(random, count // 2, 3),
    }
    return _mixture(parts, 0.3, pieces=3, betti=[3, 1, 1])


def skewered_sphere(random: Generator, count: int) -> Shape:
    """The skewer's part inside the sphere closes one loop."""
    skewer = np.outer(random.uniform(-2, 2, count // 4), [0, 0, 1])
    skewer[:, 0] = random.uniform(0, 0.4)
    parts = {1: skewer, 2: on_sphere(random, count, 2)}
    return _mixture(parts, 0.2, betti=[1, 1, 1], smoothness=False)


def clusters(random: Generator, count: int) -> Shape:
    """Balls of different sizes round a circle, each at least its own radius from the next."""
    number, dimension = whole(random, 2, 6), whole(random, 2, 6)
    cluster = random.integers(number, size=count)
    points = in_ball(random, count, dimension) * random.uniform(0.5, 1, number)[cluster, None]
    points[:, :2] += random.uniform(1.5, 3) / np.sin(pi / number) * circle(cluster / number)
    return Shape(points, 0.25, known(dimension, [number], equations=[]))


FAMILIES = (
    chain,
    stacked_sheets,
    nested_loops,
    ball_with_handle,
    loop_sphere_and_ball,
    skewered_sphere,
    clusters,
)

"""Smooth curves in one piece."""

from math import comb, pi, sqrt, tau
from typing import Any

import numpy as np
from numpy.random import Generator

from .shapes import (
    TRANSCENDENTAL,
    Parametrisation,
    Shape,
    between,
    circle,
    hypersurface,
    reach_of_loops,
    smooth,
    spread,
    whole,
    wobbly,
)


def _loop(random: Generator, count: int, place: Parametrisation, more: dict[str, Any]) -> Shape:
    points, length = spread(random, count, place)
    reach = reach_of_loops(place)
    return Shape(points, reach, smooth(1, [1, 1], reach=reach, volume=length) | more)


def wobbly_loop(random: Generator, count: int) -> Shape:
    return _loop(random, count, wobbly(random), TRANSCENDENTAL)


def torus_knot(random: Generator, count: int) -> Shape:
    around, through = random.choice([(2, 3), (2, 5), (3, 2), (3, 4)])
    tube = random.uniform(0.3, 0.5)

    def place(t: np.ndarray) -> np.ndarray:
        outward, upward = tube * circle(through * t).T
        return np.c_[(1 + outward)[:, None] * circle(around * t), upward]

    return _loop(random, count, place, {})


def spiral(random: Generator, count: int) -> Shape:
    """Archimedes' spiral. Its ends make its reach a matter of definition."""
    turns = random.uniform(1.5, 4)
    points, length = spread(random, count, lambda t: (0.25 + 0.75 * t)[:, None] * circle(turns * t))
    return Shape(points, 0.375 / turns, smooth(1, [1, 0], volume=length) | TRANSCENDENTAL)


def sine_wave(random: Generator, count: int) -> Shape:
    periods, height = random.uniform(1.5, 4), random.uniform(0.1, 0.3)
    points, length = spread(
        random, count, lambda t: np.c_[2 * t - 1, height * np.sin(tau * periods * t)]
    )
    return Shape(points, 0.25 / periods, smooth(1, [1, 0], volume=length) | TRANSCENDENTAL)


def ellipse(random: Generator, count: int) -> Shape:
    axes = [1, between(random, 0.15, 0.9)]
    return _loop(random, count, lambda t: circle(t) * axes, hypersurface(2))


def twisted_loop(random: Generator, count: int) -> Shape:
    """A wobbly loop lifted into up to four more coordinates, so it cannot meet itself."""
    base, extra = wobbly(random), whole(random, 1, 4)
    heights, phases = random.uniform(0.15, 0.4, extra), random.uniform(0, tau, extra)

    def place(t: np.ndarray) -> np.ndarray:
        return np.c_[base(t), heights * np.sin(tau * np.outer(t, 2 + np.arange(extra)) + phases)]

    return _loop(random, count, place, {})


def rational_normal_curve(random: Generator, count: int) -> Shape:
    """In projective space. With binomial weights its rows are unit vectors, at speed √degree."""
    degree = whole(random, 2, 4)
    x, y = circle(random.random(count)).T
    columns = [sqrt(comb(degree, k)) * x ** (degree - k) * y**k for k in range(degree + 1)]
    algebra = {"equations": [2] * comb(degree, 2), "degree": degree}
    truth = smooth(1, [1, 1], volume=pi * sqrt(degree), **algebra)
    return Shape(np.column_stack(columns), 0.3, truth, projective=True)


FAMILIES = wobbly_loop, torus_knot, spiral, sine_wave, ellipse, twisted_loop, rational_normal_curve

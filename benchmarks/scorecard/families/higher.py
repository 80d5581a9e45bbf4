"""Smooth shapes of three and more dimensions. A product's reach is the least of its factors'."""

from math import gamma, pi, prod

import numpy as np
from numpy.random import Generator

from .shapes import (
    TRANSCENDENTAL,
    Shape,
    hypersurface,
    in_ball,
    on_sphere,
    reach_of_loops,
    smooth,
    spread,
    waves,
    whole,
    wobbly,
)


def hypersphere(random: Generator, count: int) -> Shape:
    dimension = whole(random, 3, 9)
    volume = 2 * pi ** ((dimension + 1) / 2) / gamma((dimension + 1) / 2)
    betti = [1] + [0] * (dimension - 1) + [1]
    truth = smooth(dimension, betti, reach=1.0, volume=volume) | hypersurface(2)
    return Shape(on_sphere(random, count, dimension), 0.5, truth)


def bent_ball(random: Generator, count: int) -> Shape:
    """The graph of a few waves over a ball."""
    dimension = whole(random, 3, 7)
    base = in_ball(random, count, dimension)
    points = np.c_[base, 0.3 * waves(random, dimension, whole(random, 1, 5), 4)(base)]
    return Shape(points, 0.2, smooth(dimension, [1]) | TRANSCENDENTAL)


def loop_times_sphere(random: Generator, count: int) -> Shape:
    loop, radius = wobbly(random), random.uniform(0.5, 1)
    points, length = spread(random, count, loop)
    reach = min(radius, reach_of_loops(loop))
    truth = smooth(3, [1, 1, 1, 1], reach=reach, volume=length * 4 * pi * radius**2)
    points = np.c_[points, radius * on_sphere(random, count, 2)]
    return Shape(points, reach, truth)


def solid_torus(random: Generator, count: int) -> Shape:
    tube = random.uniform(0.35, 0.6)
    points = random.uniform(-1, 1, (3 * count, 3)) * [1 + tube, 1 + tube, tube]
    from_core = np.hypot(np.linalg.norm(points[:, :2], axis=1) - 1, points[:, 2])
    truth = smooth(3, [1, 1], equations=[], volume=2 * pi**2 * tube**2)
    return Shape(points[from_core < tube][:count], tube / 2, truth)


def thick_shell(random: Generator, count: int) -> Shape:
    """A ball with a cavity. A thin shell would be a noisy sphere just as well."""
    cavity = random.uniform(0.35, 0.55)
    points = in_ball(random, 2 * count, 3)
    points = points[np.linalg.norm(points, axis=1) > cavity][:count]
    truth = smooth(3, [1, 0, 1], equations=[], volume=4 / 3 * pi * (1 - cavity**3))
    return Shape(points, cavity / 2, truth)


def three_loops_product(random: Generator, count: int) -> Shape:
    loops = [wobbly(random) for _ in range(3)]
    factors, lengths = zip(*(spread(random, count, loop) for loop in loops), strict=True)
    reach = min(map(reach_of_loops, loops))
    truth = smooth(3, [1, 3, 3, 1], reach=reach, volume=prod(lengths)) | TRANSCENDENTAL
    return Shape(np.hstack(factors), reach, truth)


FAMILIES = hypersphere, bent_ball, loop_times_sphere, solid_torus, thick_shell, three_loops_product

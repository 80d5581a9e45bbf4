"""Smooth closed surfaces."""

from math import pi, sqrt, tau

import numpy as np
from numpy.random import Generator

from .shapes import (
    TRANSCENDENTAL,
    Shape,
    circle,
    derivatives,
    globe,
    hypersurface,
    on_sphere,
    reach_of_loops,
    smooth,
    spread,
    waves,
    wobbly,
)


def lumpy_sphere(random: Generator, count: int) -> Shape:
    lumps, height = waves(random, 3, 4, 3.5), random.uniform(0.05, 0.12)

    def place(u: np.ndarray, v: np.ndarray) -> np.ndarray:
        unit = globe(u, v)
        return unit * np.exp(height * lumps(unit).sum(axis=1, keepdims=True))

    points, area = spread(random, count, place, 2)
    return Shape(points, 0.3, smooth(2, [1, 0, 1], volume=area) | TRANSCENDENTAL)


def ring_torus(random: Generator, count: int) -> Shape:
    tube = random.uniform(0.15, 0.7)

    def place(u: np.ndarray, v: np.ndarray) -> np.ndarray:
        outward, upward = tube * circle(v).T
        return np.c_[(1 + outward)[:, None] * circle(u), upward]

    reach = min(tube, 1 - tube)
    truth = smooth(2, [1, 2, 1], reach=reach, volume=tau**2 * tube) | hypersurface(4)
    return Shape(spread(random, count, place, 2)[0], reach, truth)


def wobbly_tube(random: Generator, count: int) -> Shape:
    """A tube's medial axis is its core together with the core's own, which gives its reach."""
    core = wobbly(random)
    room = reach_of_loops(core)
    radius = room * random.uniform(0.4, 0.65)

    def place(u: np.ndarray, v: np.ndarray) -> np.ndarray:
        normals = derivatives(core, u[:, None])[:, 0, ::-1] * [1, -1]
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        outward, upward = radius * circle(v).T
        return np.c_[core(u) + outward[:, None] * normals, upward]

    points, area = spread(random, count, place, 2)
    reach = min(radius, room - radius)
    return Shape(points, reach, smooth(2, [1, 2, 1], reach=reach, volume=area) | TRANSCENDENTAL)


def double_torus(random: Generator, count: int) -> Shape:
    """g² + z² = r² round the figure eight g = x² − x⁴ − y² = 0.

    The critical values of g are 0 and 1/4, so for r between them it is smooth, of genus two.
    """
    radius = random.uniform(0.1, 0.17)

    def step_to_surface(points: np.ndarray) -> np.ndarray:
        x, y, z = points.T
        g = x**2 - x**4 - y**2
        size = np.hypot(g, z)
        gradient = np.c_[g * (2 * x - 4 * x**3), -2 * g * y, z] / size[:, None]
        return gradient * ((radius - size) / np.sum(gradient**2, axis=1))[:, None]

    points = random.uniform(-1, 1, (12 * count, 3)) * [1.15, 0.72, 0.22]
    points = points[np.linalg.norm(step_to_surface(points), axis=1) < 0.025][:count]
    for _ in range(7):
        points += step_to_surface(points)
    return Shape(points, radius / 2, smooth(2, [1, 4, 1]) | hypersurface(8))


def ellipsoid(random: Generator, count: int) -> Shape:
    """Its reach is its least radius of curvature, c²/a."""
    axes = np.array([1, random.uniform(0.6, 1), random.uniform(0.3, 0.6)])
    points, area = spread(random, count, lambda u, v: globe(u, v) * axes, 2)
    reach = axes[2] ** 2
    return Shape(points, reach, smooth(2, [1, 0, 1], reach=reach, volume=area) | hypersurface(2))


def veronese_surface(random: Generator, count: int) -> Shape:
    """The projective plane as the matrices uuᵀ − I/3, which stretches its lengths by √2."""
    x, y, z = on_sphere(random, count, 2).T
    points = sqrt(2) * np.c_[x * y, x * z, y * z, (x**2 - y**2) / 2, (3 * z**2 - 1) / sqrt(12)]
    truth = smooth(2, [1, 1, 1], equations=[2] * 6, degree=4, reach=sqrt(0.5), volume=4 * pi)
    return Shape(points, sqrt(0.5), truth)


FAMILIES = lumpy_sphere, ring_torus, wobbly_tube, double_torus, ellipsoid, veronese_surface

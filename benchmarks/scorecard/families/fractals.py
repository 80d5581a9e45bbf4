"""Self-similar sets: k separate copies at ratio r have dimension log k / log(1/r).

The copies have equal weights, so Hausdorff's, the information and the correlation dimension agree.
"""

from math import cos, log, radians

import numpy as np
from numpy.random import Generator

from .shapes import Shape, circle, whole

#: Enough for the last copies to be smaller than rounding error.
LEVELS = 50
#: A fractal has detail at every scale. This one leaves a few levels above the heaviest noise.
DETAIL = 0.02


def _attractor(
    random: Generator, count: int, factors: np.ndarray, shifts: np.ndarray
) -> np.ndarray:
    """Points of the attractor of the maps z ↦ factor·z + shift of the complex plane."""
    z = np.zeros(count, complex)
    for _ in range(LEVELS):
        choice = random.integers(len(shifts), size=count)
        z = factors[choice] * z + shifts[choice]
    return np.c_[z.real, z.imag]


def polygon_dust(random: Generator, count: int) -> Shape:
    """Turned copies in disks that touch the unit circle. Below `touching` they are disjoint."""
    copies = whole(random, 3, 6)
    touching = 1 / (1 + 1 / np.sin(np.pi / copies))
    ratio = touching * random.uniform(0.6, 0.95)
    factors = ratio * np.exp(2j * np.pi * random.random(copies))
    shifts = (1 - ratio) * np.exp(2j * np.pi * np.arange(copies) / copies)
    points = _attractor(random, count, factors, shifts)
    return Shape(points, DETAIL, {"dimension": log(copies, 1 / ratio)})


def cesaro_curve(random: Generator, count: int) -> Shape:
    """Koch's curve with another angle at the foot of its spike."""
    angle = radians(random.uniform(50, 80))
    ratio = 1 / (2 + 2 * cos(angle))
    factors = ratio * np.exp(1j * angle * np.array([0, 1, -1, 0]))
    points = _attractor(random, count, factors, np.cumsum(factors) - factors)
    return Shape(2 * points, DETAIL, {"dimension": log(4, 1 / ratio)})


def cantor_rings(random: Generator, count: int) -> Shape:
    """Circles whose radii form a Cantor set. The dimensions of the two factors add."""
    ratio = random.uniform(0.2, 0.4)
    cantor = _attractor(random, count, np.full(2, ratio), np.array([0, 1 - ratio]))[:, :1]
    points = (0.3 + 0.7 * cantor) * circle(random.random(count))
    return Shape(points, DETAIL, {"dimension": 1 + log(2, 1 / ratio)})


FAMILIES = polygon_dust, cesaro_curve, cantor_rings

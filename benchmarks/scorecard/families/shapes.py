"""An exact shape with its truths, and the geometry that several families share."""

from collections.abc import Callable
from dataclasses import dataclass
from math import tau
from typing import Any

import numpy as np
from numpy.random import Generator

#: Takes one array of numbers in [0, 1] for each parameter, and returns the points as rows.
Parametrisation = Callable[..., np.ndarray]

#: No polynomial vanishes on the shape, which therefore has no degree.
TRANSCENDENTAL = {"equations": [], "no-degree": True}
SINGULAR = {"smoothness": False, "reach": 0.0}
_STEP = 1e-6
_CELLS_A_SIDE = {1: 4000, 2: 200}


@dataclass(frozen=True)
class Shape:
    """Points of a shape about 1 in radius, in a space that they span.

    `detail` is the size of its finest feature, to which the noise is scaled.
    """

    points: np.ndarray
    detail: float
    truth: dict[str, Any]
    projective: bool = False


def known(dimension: int, betti: list[int], **more: Any) -> dict[str, Any]:
    """The truths of a shape that has the same dimension at every point."""
    return {"local": dimension, "dimension": dimension, "pieces": betti[0], "betti": betti} | more


def smooth(dimension: int, betti: list[int], **more: Any) -> dict[str, Any]:
    return known(dimension, betti, smoothness=True, **more)


def hypersurface(degree: int) -> dict[str, Any]:
    return {"equations": [degree], "degree": degree}


def between(random: Generator, low: float, high: float) -> float:
    """Uniform on a logarithmic scale."""
    return float(low * (high / low) ** random.random())


def whole(random: Generator, low: int, high: int) -> int:
    """From `low` to `high`, both included."""
    return int(random.integers(low, high + 1))


def on_sphere(random: Generator, count: int, dimension: int) -> np.ndarray:
    points = random.normal(size=(count, dimension + 1))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def in_ball(random: Generator, count: int, dimension: int) -> np.ndarray:
    return on_sphere(random, count, dimension + 1)[:, :dimension]


def circle(turns: np.ndarray) -> np.ndarray:
    return np.c_[np.cos(tau * turns), np.sin(tau * turns)]


def globe(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """The unit sphere, by longitude and by the angle from its pole."""
    height, radius = circle(v / 2).T
    return np.c_[radius[:, None] * circle(u), height]


def waves(random: Generator, inputs: int, outputs: int, frequency: float) -> Parametrisation:
    """A function whose columns are sines along random directions, which no polynomial relates."""
    directions = on_sphere(random, outputs, inputs - 1).T * random.uniform(0.7, 1.3, outputs)
    phases = random.uniform(0, tau, outputs)
    return lambda points: np.sin(frequency * points @ directions + phases)


def wobbly(random: Generator) -> Parametrisation:
    """A simple closed plane curve. The exponential keeps it off every algebraic curve."""
    lobes = np.array([whole(random, 2, 3), whole(random, 4, 5)])
    heights, phases = random.uniform([0.1, 0.03], [0.25, 0.08]), random.uniform(0, tau, 2)
    return lambda t: (
        np.exp(np.cos(tau * t[:, None] * lobes + phases) @ heights)[:, None] * circle(t)
    )


def derivatives(place: Parametrisation, parameters: np.ndarray) -> np.ndarray:
    """Indexed by point, parameter and coordinate."""
    steps = _STEP * np.eye(parameters.shape[1])
    changes = [place(*(parameters + step).T) - place(*(parameters - step).T) for step in steps]
    return np.stack(changes, axis=1) / (2 * _STEP)


def spread(
    random: Generator, count: int, place: Parametrisation, dimension: int = 1
) -> tuple[np.ndarray, float]:
    """Points spread evenly over a curve or a surface, and its volume by the midpoint rule."""
    side = _CELLS_A_SIDE[dimension]
    corners = np.indices([side] * dimension).reshape(dimension, -1).T
    jacobians = derivatives(place, (corners + 0.5) / side)
    volumes = np.sqrt(np.linalg.det(jacobians @ jacobians.mT)) / len(corners)
    cells = random.choice(corners, count, p=volumes / volumes.sum())
    return place(*((cells + random.random(cells.shape)) / side).T), float(volumes.sum())


def reach_of_loops(*loops: Parametrisation) -> float:
    """Federer's min ‖u − v‖² / (2·dist(u − v, Tᵥ)), over 700 points of each closed curve."""
    grid = np.arange(700) / 700
    points = np.vstack([loop(grid) for loop in loops])
    tangents = np.vstack([derivatives(loop, grid[:, None])[:, 0] for loop in loops])
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    largest = 0.0
    for row, tangent in enumerate(tangents):
        chords = np.delete(points, row, axis=0) - points[row]
        across = np.linalg.norm(chords - np.outer(chords @ tangent, tangent), axis=1)
        largest = max(largest, np.max(2 * across / np.sum(chords**2, axis=1)))
    return float(1 / largest)

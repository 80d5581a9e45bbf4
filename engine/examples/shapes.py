"""Samplers of shapes, each `(random, n) → points`, even by length, area or volume."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from ..work import map_chunks

TURN = 2 * np.pi
ROLL_START, ROLL_END, ROLL_WIDTH = 1.5 * np.pi, 4.5 * np.pi, 21
_TABLE_STEPS = 4096

Profile = Callable[[np.ndarray], np.ndarray]


def _cumulative(density: Profile, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """The integral of `density` from `low` to each point of a grid, and that grid."""
    grid, step = np.linspace(low, high, _TABLE_STEPS + 1, retstep=True)
    return np.append(0, np.cumsum(density(grid[:-1] + step / 2) * step)), grid


def integral(density: Profile, low: float, high: float) -> float:
    return float(_cumulative(density, low, high)[0][-1])


def _draw(random: Generator, n: int, density: Profile, low: float, high: float) -> np.ndarray:
    mass, grid = _cumulative(density, low, high)
    return np.interp(random.uniform(0, mass[-1], n), mass, grid)


def _directions(random: Generator, n: int, coordinates: int) -> np.ndarray:
    points = random.normal(size=(n, coordinates))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def _plane(numbers: np.ndarray) -> np.ndarray:
    return np.column_stack([numbers.real, numbers.imag])


def circle(random: Generator, n: int) -> np.ndarray:
    return _directions(random, n, 2)


def disk(random: Generator, n: int) -> np.ndarray:
    return circle(random, n) * np.sqrt(random.random((n, 1)))


def sphere(random: Generator, n: int) -> np.ndarray:
    return _directions(random, n, 3)


def circle_and_sphere(random: Generator, n: int) -> np.ndarray:
    """The first half of the rows are the circle's. The two touch at the origin."""
    ring = np.pad(circle(random, n // 2), ((0, 0), (0, 1)))
    shift = np.array([1, 0, 0])
    return np.vstack([ring - shift, sphere(random, n - n // 2) + shift])


def torus(random: Generator, n: int) -> np.ndarray:
    around, tube = random.uniform(0, TURN, n), _draw(random, n, lambda v: 2 + np.cos(v), 0, TURN)
    return np.column_stack([_plane((2 + np.cos(tube)) * np.exp(1j * around)), np.sin(tube)])


def klein_area(tube: np.ndarray) -> np.ndarray:
    return np.hypot(2 + np.cos(tube), np.sin(tube) / 2)


def klein_bottle(random: Generator, n: int) -> np.ndarray:
    """A torus whose tube makes half a turn through the fourth coordinate on its way round."""
    around, tube = random.uniform(0, TURN, n), _draw(random, n, klein_area, 0, TURN)
    ring, twist = (2 + np.cos(tube)) * np.exp(1j * around), np.sin(tube) * np.exp(0.5j * around)
    return np.hstack([_plane(ring), _plane(twist)])


def spiral_speed(angle: np.ndarray) -> np.ndarray:
    return np.hypot(1, angle)


def swiss_roll(random: Generator, n: int) -> np.ndarray:
    angle = _draw(random, n, spiral_speed, ROLL_START, ROLL_END)
    height = random.uniform(0, ROLL_WIDTH, n)
    return np.column_stack([angle * np.cos(angle), height, angle * np.sin(angle)])


def rotations(random: Generator, n: int) -> np.ndarray:
    """By Haar measure: a direction, one at right angles to it, and their cross product."""
    first = sphere(random, n)
    second = np.cross(first, sphere(random, n))
    second /= np.linalg.norm(second, axis=1, keepdims=True)
    return np.hstack([first, second, np.cross(first, second)])


def matrices(rows: int, columns: int, rank: int, random: Generator, n: int) -> np.ndarray:
    """Matrices of this rank in the unit ball of the Frobenius norm."""
    # The variety's volume element gives the ratios of the singular values the law that they have
    # in a Gaussian matrix of this shape.
    cores = random.normal(size=(n, rank, rows + columns - rank))
    radii = random.random(n) ** (1 / cores[0].size)
    cores *= (radii / np.linalg.norm(cores, axis=(1, 2)))[:, None, None]
    frames = random.normal(size=(n, rows, columns))

    def assemble(chunk: slice) -> np.ndarray:
        left, _, right = np.linalg.svd(frames[chunk], full_matrices=False)
        values = np.linalg.svd(cores[chunk], compute_uv=False)
        return (left[:, :, :rank] * values[:, None]) @ right[:, :rank]

    return np.concatenate(map_chunks(assemble, n, 10_000)).reshape(n, -1)


def _trott_oval(angle: np.ndarray) -> np.ndarray:
    """The oval on the positive x-axis, as x + iy. With s = x² + y² and d = x² − y² the curve is
    the hyperbola 31d² = 319s² − 450s + 162, and s runs from 9/16 to 1 and back."""
    s = (25 + 7 * np.cos(angle)) / 32
    x = np.sqrt((s + np.sqrt((319 * s**2 - 450 * s + 162) / 31)) / 2)
    return x + 1j * np.sqrt(72 / 31) * (7 / 32) * np.sin(angle) / x


def trott_speed(angle: np.ndarray) -> np.ndarray:
    return np.abs(_trott_oval(angle + 1e-6) - _trott_oval(angle - 1e-6)) / 2e-6


def trott_curve(random: Generator, n: int) -> np.ndarray:
    oval = _trott_oval(_draw(random, n, trott_speed, 0, TURN))
    return _plane(oval * np.array([1, 1j, -1, -1j])[np.arange(n) % 4])


def _self_similar(random: Generator, n: int, maps: list[list[complex]]) -> np.ndarray:
    """The attractor of the maps z ↦ az + b·conj(z) + c, in order along it."""
    # A point's address names, a few bits each, the maps that lead to it.
    bits = len(maps).bit_length() - 1
    addresses = np.sort(random.integers(0, 2**60, n))
    factors, points = np.array(maps, dtype=complex).T, np.zeros(n, complex)
    for shift in range(0, 60, bits):
        a, b, c = factors[:, (addresses >> shift) % len(maps)]
        points = a * points + b * points.conj() + c
    return _plane(points)


def cantor_set(random: Generator, n: int) -> np.ndarray:
    return _self_similar(random, n, [[1 / 3, 0, 0], [1 / 3, 0, 2 / 3]])[:, :1]


def koch_curve(random: Generator, n: int) -> np.ndarray:
    corners = np.array([0, 1 / 3, 1 / 2 + 1j / np.sqrt(12), 2 / 3, 1])
    maps = [[side, 0, start] for side, start in zip(np.diff(corners), corners, strict=False)]
    return _self_similar(random, n, maps)


def hilbert_curve(random: Generator, n: int) -> np.ndarray:
    maps = [[0, 0.5j, 0], [0.5, 0, 0.5j], [0.5, 0, 0.5 + 0.5j], [0, -0.5j, 1 + 0.5j]]
    return _self_similar(random, n, maps)

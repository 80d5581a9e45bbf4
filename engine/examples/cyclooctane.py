"""Conformations of cyclo-octane: rings of 8 atoms in R³ with fixed bond lengths and angles."""

from functools import cache

import numpy as np
from numpy.random import Generator

from ..work import map_chunks

_SQUARED_BOND = 2.3104
_BOND_ANGLE = np.radians(115)
_ATOMS = np.eye(8)
# One row for each constrained pair of atoms: the bonds, then the pairs across an angle.
_PAIRS = np.vstack([_ATOMS - np.roll(_ATOMS, step, axis=1) for step in (1, 2)])
_SQUARED_LENGTHS = np.repeat([1, 2 - 2 * np.cos(_BOND_ANGLE)], 8) * _SQUARED_BOND
_OCTAGON = 1.9 * np.array([[np.cos(t), np.sin(t), 0] for t in np.arange(8) * np.pi / 4])
_SEED_RINGS = 3000
_JITTER = 0.15


def conformations(random: Generator, n: int) -> np.ndarray:
    return _resample(random, _seed_rings(), n)


@cache
def _seed_rings() -> np.ndarray:
    """Rings closed from puckered octagons, then spread until they cover the surface."""
    random = np.random.default_rng(0)
    rings = _close(_OCTAGON + random.normal(0, 0.5, (1000, 8, 3)) * [0.2, 0.2, 1])
    for _ in range(5):
        rings = _resample(random, rings, _SEED_RINGS)
    return rings


def _resample(random: Generator, rings: np.ndarray, n: int) -> np.ndarray:
    """New rings near these, drawn against their density so that they are even by area."""
    # Imported late, to keep scipy out of the time to the window's first frame.
    from scipy.spatial import cKDTree

    areas = cKDTree(rings).query(rings, 4)[0][:, -1] ** 2
    points = np.empty((0, 24))
    while count := n - len(points):
        starts = random.choice(rings, count, p=areas / areas.sum()).reshape(-1, 8, 3)
        points = np.vstack([points, _close_all(starts + random.normal(0, _JITTER, starts.shape))])
    return points


def _close_all(rings: np.ndarray) -> np.ndarray:
    return np.vstack(map_chunks(lambda chunk: _close(rings[chunk]), len(rings), 1000))


def _close(rings: np.ndarray) -> np.ndarray:
    """Gauss–Newton onto the constraints; returns the rings that converge, aligned, one a row."""
    closed = []
    for _ in range(12):
        edges = _PAIRS @ rings
        errors = (edges**2).sum(axis=2) - _SQUARED_LENGTHS
        done = np.abs(errors).max(axis=1) < 1e-13
        closed.append(rings[done])
        rings, edges, errors = rings[~done], edges[~done], errors[~done]
        # The damping matters only on the two circles where the Jacobian loses rank.
        normal = (_PAIRS @ _PAIRS.T) * (edges @ edges.mT) + 1e-12 * np.eye(16)
        rings = rings - _PAIRS.T @ (edges * np.linalg.solve(normal, errors[:, :, None] / 2))
    return _align(np.concatenate(closed)).reshape(-1, 24)


def _align(rings: np.ndarray) -> np.ndarray:
    """Centred, and turned to lie nearest to the flat octagon (Kabsch)."""
    rings = rings - rings.mean(axis=1, keepdims=True)
    left, _, right = np.linalg.svd(rings.mT @ _OCTAGON)
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    return rings @ left @ right

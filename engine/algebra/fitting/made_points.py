"""Exact points on the parts of a zero set that a sample lies on.

They show the equations of higher degree where the sample is too sparse, too regular or too noisy
to. A point moves only as far as it is certain to stay on its own smooth sheet, so none strays onto
a component that the sample does not lie on.
"""

from dataclasses import replace

import numpy as np

from ...work import progress
from ..system import PolynomialSystem
from .ideal import Ideal
from .robust import FLOAT_NOISE, Observations

_STARTS, _ROUNDS, _NEWTON_STEPS = 400, 4, 6
# In units of the sample's radius. Each point's stride then adapts to its sheet.
_FIRST_STRIDE = 0.1
# The Jacobian may change by this share of its least singular value, so its rank cannot fall.
_SAFE_CHANGE = 0.5


def made_observations(ideal: Ideal, system: PolynomialSystem, seed: int) -> Observations | None:
    """Points near the ideal's, on `system`, which is exact and in the same local coordinates.

    None if most of the sample is too near a singular point to be moved.
    """
    observed, random = ideal.observed, np.random.default_rng(seed)
    is_exact = ideal.system.noise < FLOAT_NOISE
    share = _STARTS // len(ideal.pieces)
    made = []
    for piece, dimension in zip(ideal.pieces, ideal.dimensions, strict=True):
        points = observed.points[piece.rows & observed.trusted][: max(share, 100)]
        rank = system.variables - system.homogeneous - dimension
        # A sparse piece may mix dimensions, which only exact points tell apart one by one.
        ranks = system.local_ranks(points) if is_exact else np.full(len(points), rank)
        # At full rank, as among outliers, there is no direction to move in.
        can_move = (ranks > 0) & (ranks < system.variables - system.homogeneous)
        for each in np.unique(ranks[can_move]).tolist():
            starts = points[ranks == each]
            starts = np.repeat(starts, max(share // len(points), 1), axis=0)
            made.append(_walks(system, starts, each, random))
    points = random.permutation(np.vstack([observed.points[:0], *made]))
    if len(points) < _STARTS:
        return None
    return replace(
        observed,
        points=points,
        norms=np.linalg.norm(points, axis=1),
        trusted=np.ones(len(points), bool),
        last_digit=0.0,
        vetted=True,
        is_made=True,
        across_flat=None,
    )


def _walks(
    system: PolynomialSystem, starts: np.ndarray, rank: int, random: np.random.Generator
) -> np.ndarray:
    """The places that random walks on the zero set visit."""
    points, is_safe = _landed(system, starts, starts, rank)
    points = points[is_safe]
    strides, visited = np.full((len(points), 1), _FIRST_STRIDE), [points]
    for _ in range(_ROUNDS):
        progress(0)
        steps = random.normal(size=points.shape) * strides / np.sqrt(points.shape[1] - rank)
        moved, is_safe = _landed(system, points, points + steps, rank)
        points = np.where(is_safe[:, None], moved, points)
        strides *= np.where(is_safe, 1.5, 0.25)[:, None]
        visited.append(moved[is_safe])
    return np.unique(np.vstack(visited), axis=0)


def _landed(
    system: PolynomialSystem, origins: np.ndarray, points: np.ndarray, rank: int
) -> tuple[np.ndarray, np.ndarray]:
    """`points` on the zero set, and which of them are on the same sheet as their `origins`."""
    for _ in range(_NEWTON_STEPS):
        points = points - np.clip(system.newton_step(points, rank), -1, 1)
        if system.homogeneous:
            points /= np.linalg.norm(points, axis=1, keepdims=True)
    values, after = system.evaluate(points)
    least = np.linalg.svd(after, compute_uv=False)[:, rank - 1]
    change = np.linalg.norm(after - system.evaluate(origins)[1], 2, axis=(1, 2))
    has_arrived = np.linalg.norm(values, axis=1) < FLOAT_NOISE * least
    return points, has_arrived & (change < _SAFE_CHANGE * least)

"""Every example, with its known answers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import log, pi, sqrt
from typing import Any

import numpy as np

from . import measurements, shapes
from .cyclooctane import conformations
from .forty import forty_points


@dataclass(frozen=True)
class Example:
    """A shape with `coordinates` of its own, sampled at `size` points unless asked otherwise.

    `truth` holds the known answers in each space, with `equations` as a count for each degree.
    `parts` names the shapes that share the rows equally, in order.
    """

    title: str
    description: str
    sampler: Callable[[np.random.Generator, int], np.ndarray]
    coordinates: int
    size: int
    truth: dict[str, dict[str, Any]]
    projective: bool = False
    aliases: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Measurement:
    """A table as an instrument would give it, whose shape shows once it is prepared.

    Its `sampler` takes the number of rows, and then the number of columns if these `are_counts`,
    or else the noise to add.
    """

    title: str
    description: str
    sampler: Callable[[np.random.Generator, int, Any], measurements.Readings]
    coordinates: int
    size: int
    truth: dict[str, dict[str, Any]]
    are_counts: bool = False
    projective: bool = False
    aliases: tuple[str, ...] = ()


def _known(projective: dict[str, Any] | None = None, **euclidean: Any) -> dict[str, dict[str, Any]]:
    return {"euclidean": euclidean} | ({"projective": projective} if projective else {})


_RP3 = {"dimension": 3, "betti": [1, 1, 1, 1], "betti_z3": [1, 0, 0, 1]}
_SEGRE = {"equations": {2: 3}, "degree": 3}
_RANK_TWO = {"equations": {3: 4}, "degree": 6}

SHAPES = {
    "circle": Example(
        "Circle", "One loop in the plane", shapes.circle, 2, 1000,
        _known(
            {"dimension": 1, "betti": [1, 1], "volume": pi},
            dimension=1, betti=[1, 1], equations={2: 1}, degree=2, reach=1.0, volume=2 * pi,
        ),
    ),
    "disk": Example(
        "Disk", "A flat patch with a rim", shapes.disk, 2, 2000,
        _known(dimension=2, betti=[1, 0, 0], equations={}, volume=pi),
        aliases=("disc",),
    ),
    "sphere": Example(
        "Sphere", "A surface round a void", shapes.sphere, 3, 3000,
        _known(
            {"dimension": 2, "betti": [1, 1, 1], "betti_z3": [1, 0, 0], "volume": 2 * pi},
            dimension=2, betti=[1, 0, 1], equations={2: 1}, degree=2, reach=1.0, volume=4 * pi,
        ),
    ),
    "circle-and-sphere": Example(
        "Circle and sphere", "Two dimensions that touch", shapes.circle_and_sphere, 3, 3000,
        _known(dimension=[1, 2], betti=[1, 1, 1], equations={3: 1, 4: 1}, reach=0.0),
        aliases=("merged", "merged circle and sphere", "merged circle sphere", "circle sphere"),
        parts=("circle", "sphere"),
    ),
    "torus": Example(
        "Torus", "Two loops and a void", shapes.torus, 3, 4000,
        _known(
            dimension=2, betti=[1, 2, 1], equations={4: 1}, degree=4, reach=1.0, volume=8 * pi**2
        ),
    ),
    "klein-bottle": Example(
        "Klein bottle", "A one-sided surface in R⁴", shapes.klein_bottle, 4, 4000,
        _known(
            dimension=2, betti=[1, 2, 1], betti_z3=[1, 1, 0],
            volume=2 * pi * shapes.integral(shapes.klein_area, 0, 2 * pi),
        ),
        aliases=("klein",),
    ),
    "swiss-roll": Example(
        "Swiss roll", "A rolled-up sheet", shapes.swiss_roll, 3, 4000,
        _known(
            dimension=2, betti=[1, 0, 0],
            volume=shapes.ROLL_WIDTH
            * shapes.integral(shapes.spiral_speed, shapes.ROLL_START, shapes.ROLL_END),
        ),
        aliases=("swiss", "roll"),
    ),
    "so3": Example(
        "SO(3)", "Rotation matrices in R⁹", shapes.rotations, 9, 3000,
        _known(
            _RP3, **_RP3, equations={2: 20}, degree=8, reach=sqrt(2), volume=16 * sqrt(2) * pi**2
        ),
        aliases=("rotations",),
    ),
    "rank-one": Example(
        "2×3 matrices of rank one", "The Segre variety in RP⁵",
        partial(shapes.matrices, 2, 3, 1), 6, 3000,
        _known(
            {"dimension": 3, "betti": [1, 2, 2, 1], "betti_z3": [1, 1, 0, 0], **_SEGRE}
            | {"reach": pi / 4, "volume": 2 * pi**2},
            dimension=4, **_SEGRE,
        ),
        projective=True,
        aliases=("segre", "segre variety", "rank 1", "rank one 2x3", "rank 1 2x3"),
    ),
    "rank-two": Example(
        "3×4 matrices of rank two", "Nine dimensions in RP¹¹",
        partial(shapes.matrices, 3, 4, 2), 12, 4000,
        _known({"dimension": 9, **_RANK_TWO}, dimension=10, **_RANK_TWO),
        projective=True,
        aliases=("rank 2", "rank two 3x4", "rank 2 3x4"),
    ),
    "cyclooctane": Example(
        "Cyclo-octane", "A molecule's shapes in R²⁴", conformations, 24, 6000,
        _known(dimension=2, betti=[1, 1, 2], equations={1: 6, 2: 16}, reach=0.0),
    ),
    "trott": Example(
        "Trott curve", "Four ovals of one quartic", shapes.trott_curve, 2, 3000,
        _known(
            dimension=1, betti=[4, 4], equations={4: 1}, degree=4, reach=0.0171,
            volume=4 * shapes.integral(shapes.trott_speed, 0, 2 * pi),
        ),
    ),
    "cantor": Example(
        "Cantor set", "Fractal dust on a line", shapes.cantor_set, 1, 4000,
        _known(dimension=log(2, 3)),
    ),
    "koch": Example(
        "Koch curve", "A fractal coastline", shapes.koch_curve, 2, 5000,
        _known(dimension=log(4, 3)),
    ),
    "hilbert": Example(
        "Hilbert curve", "A curve that fills a square", shapes.hilbert_curve, 2, 5000,
        _known(dimension=2),
    ),
    "forty-points": Example(
        "The forty points", "Integers that hide three equations", forty_points, 6, 40,
        _known({"dimension": 3, **_SEGRE}, dimension=4, **_SEGRE),
        aliases=("forty", "40", "40 points"),
    ),
}  # fmt: skip

MEASUREMENTS = {
    "spike-counts": Measurement(
        "Spike counts", "Neurons that track a heading", measurements.spike_counts, 60, 2000,
        _known(dimension=1, betti=[1, 1]),
        are_counts=True, aliases=("spikes",),
    ),
    "gene-counts": Measurement(
        "Gene counts", "A cell cycle, with an exit", measurements.gene_counts, 400, 1500,
        _known(dimension=1, betti=[1, 1]),
        are_counts=True, aliases=("genes",),
    ),
    "signal": Measurement(
        "Signal", "Two tones that trace a torus", measurements.signal, 2, 4000,
        _known(dimension=2, betti=[1, 2, 1]),
    ),
    "trajectory": Measurement(
        "Trajectory", "A path that explores a sphere", measurements.trajectory, 4, 20_000,
        _known(dimension=2, betti=[1, 0, 1], equations={2: 1}, degree=2),
    ),
    "scan": Measurement(
        "Scan", "A pillar, and its colours", measurements.scan, 7, 4000,
        _known(dimension=2, betti=[1, 1, 0], equations={2: 1}, degree=2),
    ),
}  # fmt: skip

EXAMPLES: dict[str, Example | Measurement] = {**SHAPES, **MEASUREMENTS}

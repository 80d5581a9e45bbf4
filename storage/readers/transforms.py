"""What the options do to coordinates: aligning frames, standardising, and unrolling angles."""

import numpy as np

from ...engine import work
from ...engine.errors import InputError
from ...engine.prepare.column_values import standardised
from .options import COORDINATE, DEGREES, ReadOptions
from .table import check_size, slices


def apply(
    values: np.ndarray, names: list[str], roles: list[str], options: ReadOptions
) -> tuple[np.ndarray, tuple[str, ...]]:
    """The points and their columns' names. An empty name stands for a column that has none."""
    names = [name or f"x{position}" for position, name in enumerate(names, 1)]
    plain = np.array(roles) == COORDINATE
    if options.align or options.standardise:
        values = values.copy()
    if options.align:
        values[:, plain] = aligned(values[:, plain])
    if options.standardise and plain.any():
        values[:, plain] = standardised(values[:, plain])
    if plain.all():
        return values, tuple(names)
    check_size(len(values), 2 * len(plain) - plain.sum())
    columns: list[tuple[str, np.ndarray]] = []
    for name, role, column in zip(names, roles, values.T, strict=True):
        if role == COORDINATE:
            columns.append((name, column))
        else:
            angle = np.radians(column % 360) if role == DEGREES else column
            columns += [(f"cos {name}", np.cos(angle)), (f"sin {name}", np.sin(angle))]
    return np.column_stack([column for _, column in columns]), tuple(name for name, _ in columns)


def aligned(values: np.ndarray) -> np.ndarray:
    """Each row of x, y, z triples, centred and turned to fit the first best (Kabsch's method)."""
    if not values.size or values.shape[1] % 3:
        raise InputError(
            f"Aligning needs x, y and z for each atom, and there are {values.shape[1]} coordinates."
        )
    frames = values.reshape(len(values), -1, 3)
    frames = frames - frames.mean(axis=1, keepdims=True)
    first = frames[0].copy()
    for rows in slices(len(frames), values.shape[1] + 30):
        work.progress(1)
        left, _, right = np.linalg.svd(frames[rows].transpose(0, 2, 1) @ first)
        left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]  # Never a mirror image.
        frames[rows] = frames[rows] @ (left @ right)
    return frames.reshape(values.shape)

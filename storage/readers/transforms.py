"""What the options do to coordinates: aligning frames, standardising, and unrolling angles."""

import numpy as np

from ...engine.prepare import circles
from ...engine.prepare.alignment import aligned
from ...engine.prepare.column_values import standardised
from .options import COORDINATE, DEGREES, ReadOptions
from .table import check_size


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
    columns: circles.Columns = []
    for name, role, column in zip(names, roles, values.T, strict=True):
        if role == COORDINATE:
            columns.append((name, column))
        else:
            turn = circles.DEGREES if role == DEGREES else circles.RADIANS
            columns += circles.on_circle(name, column, turn)
    return circles.side_by_side(columns)

"""Putting columns that wrap around onto circles."""

from collections.abc import Mapping

import numpy as np

from .step import Draft

DEGREES, RADIANS = 360.0, 2 * np.pi
Columns = list[tuple[str, np.ndarray]]


def on_circle(name: str, values: np.ndarray, turn: float, radius: float = 1) -> Columns:
    """The cosine and the sine, with their names, of values that repeat after `turn`."""
    angle = values if turn == RADIANS else values % turn * (RADIANS / turn)
    return [(f"cos {name}", radius * np.cos(angle)), (f"sin {name}", radius * np.sin(angle))]


def with_replaced(draft: Draft, replacements: Mapping[str, Columns], unit: str) -> Draft:
    """Each named coordinate gives way to its new columns. `unit` holds if no other is left."""
    cloud = draft.cloud
    columns: Columns = []
    for name, values in zip(cloud.columns, cloud.points.T, strict=True):
        columns += replacements.get(name, [(name, values)])
    divisors = {name: value for name, value in draft.divisors.items() if name not in replacements}
    points, names = side_by_side(columns)
    unit = unit if len(replacements) == len(cloud.columns) else draft.unit
    return draft.with_points(points, names, divisors=divisors, unit=unit)


def side_by_side(columns: Columns) -> tuple[np.ndarray, tuple[str, ...]]:
    """A table may hold "cos phi" beside phi already; the second of that name gets a prime."""
    names: dict[str, None] = {}
    for name, _ in columns:
        while name in names:
            name += "′"
        names[name] = None
    return np.column_stack([values for _, values in columns]), tuple(names)

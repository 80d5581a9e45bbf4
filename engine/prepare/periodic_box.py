"""A box whose opposite faces are joined, as in a simulation."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..parameters import AUTO, Auto, Reals, Words, declare
from .circles import RADIANS, on_circle, with_replaced
from .step import Draft, StepType, Transformed, listed


@dataclass(frozen=True)
class Parameters:
    columns: tuple[str, ...] | None = declare(Words(None, "The columns that wrap.", none="all"))
    sides: tuple[float, ...] | Auto = declare(
        Reals(AUTO, "One side for all columns, or one for each; auto is their extents.", above=0)
    )


def periodic_box(draft: Draft, parameters: Parameters) -> Transformed:
    """Each coordinate goes onto a circle whose circumference is the box's side.

    Short distances are kept, also across a face.
    """
    names = parameters.columns or draft.cloud.columns
    values = draft.cloud.points[:, draft.positions(names)]
    sides = _sides_of(values) if parameters.sides == AUTO else parameters.sides
    if len(sides) not in (1, len(names)):
        raise InputError(f"Give one side, or one for each of the {len(names):,} columns.")
    circles = {
        name: on_circle(name, column, side, side / RADIANS)
        for name, column, side in zip(names, values.T, np.resize(sides, len(names)), strict=True)
    }
    action = f"Joined the opposite faces of the box along {listed(names)}"
    wrapped = with_replaced(draft, circles, draft.unit)
    return Transformed(wrapped, replace(parameters, sides=sides), action)


def _sides_of(values: np.ndarray) -> tuple[float, ...]:
    """The extent and one mean gap, so that the two faces of a lattice do not coincide."""
    distinct = [np.unique(column) for column in values.T]
    return tuple(float(np.ptp(d) + np.diff(d).mean()) if len(d) > 1 else 1.0 for d in distinct)


STEP = StepType("Periodic box", Parameters, periodic_box)

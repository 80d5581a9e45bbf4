"""Logarithms, for quantities that span orders of magnitude."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..parameters import Real, Words, declare
from .step import Draft, StepType, Transformed, listed


@dataclass(frozen=True)
class Parameters:
    columns: tuple[str, ...] | None = declare(Words(None, "The columns to change.", none="all"))
    offset: float = declare(Real(0.0, "Added to each value first, such as 1 for counts."))


def logarithm(draft: Draft, parameters: Parameters) -> Transformed:
    """Each value x becomes ln(x + offset), so that equal ratios are equal distances."""
    names = parameters.columns or draft.cloud.columns
    chosen, points = draft.positions(names), draft.cloud.points.copy()
    points[:, chosen] += parameters.offset
    lowest = points[:, chosen].min(axis=0)
    if lowest.min() <= 0:
        raise InputError(
            f"{names[lowest.argmin()]} has values that are not positive. Choose other columns, or "
            f"an offset above {parameters.offset - lowest.min():g}."
        )
    points[:, chosen] = np.log(points[:, chosen])
    changed = set(names)
    columns = [f"log {name}" if name in changed else name for name in draft.cloud.columns]
    divisors = {name: value for name, value in draft.divisors.items() if name not in changed}
    logged = draft.with_points(points, columns, divisors=divisors, unit="logarithmic units")
    return Transformed(logged, parameters, f"Took the logarithm of {listed(names)}")


STEP = StepType("Logarithm", Parameters, logarithm)

"""Rows of length 1, for data in which only the direction counts."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .step import Draft, StepType, Transformed


@dataclass(frozen=True)
class Parameters:
    pass


def unit_rows(draft: Draft, parameters: Parameters) -> Transformed:
    """Each row is divided by its length. A squared distance is then twice the cosine distance."""
    lengths = np.linalg.norm(draft.cloud.points, axis=1, keepdims=True)
    if not lengths.all():
        raise InputError(f"Row {lengths.argmin() + 1} is all zeros, so it has no direction.")
    scaled = draft.with_points(draft.cloud.points / lengths, unit="lengths of a row")
    return Transformed(scaled, parameters, "Scaled each row to length 1")


STEP = StepType("Unit rows", Parameters, unit_rows)

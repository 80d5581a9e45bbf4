"""Frames of a molecule or a body, freed of their position and orientation."""

from dataclasses import dataclass

import numpy as np

from .. import work
from ..errors import InputError
from .column_values import VALUES_AT_ONCE
from .step import Draft, StepType, Transformed


@dataclass(frozen=True)
class Parameters:
    pass


def alignment(draft: Draft, parameters: Parameters) -> Transformed:
    """Each row is read as x, y, z triples, centred, and turned to fit the first row best."""
    changed = draft.with_points(aligned(draft.cloud.points))
    return Transformed(changed, parameters, "Aligned each frame with the first")


def aligned(values: np.ndarray) -> np.ndarray:
    """Each row of x, y, z triples, centred and turned to fit the first best (Kabsch's method)."""
    if not values.size or values.shape[1] % 3:
        raise InputError(
            f"Aligning needs x, y and z for each atom, and there are {values.shape[1]} coordinates."
        )
    frames = values.reshape(len(values), -1, 3)
    frames = frames - frames.mean(axis=1, keepdims=True)
    first = frames[0].copy()
    at_once = max(1, VALUES_AT_ONCE // values.shape[1])
    for start in range(0, len(frames), at_once):
        work.progress(1)
        some = frames[start : start + at_once]
        left, _, right = np.linalg.svd(some.mT @ first)
        left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]  # Never a mirror image.
        some[:] = some @ (left @ right)
    return frames.reshape(values.shape)


STEP = StepType("Alignment", Parameters, alignment)

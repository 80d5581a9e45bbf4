"""A found angle beside one that was measured, such as an animal's heading.

The data give an angle no origin and no direction, so those two are fitted, and nothing else.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..space.subsample import some_rows

#: These fix the shift to well under a degree.
_JUDGED_ROWS = 20_000
#: A label is an angle if it spans this share of a turn; rounding may carry it a little over one.
_LEAST_TURN, _MOST_TURN = 0.75, 1.01
#: The mean cosine of the differences: 0 for unrelated angles, and this for errors of about 65°.
_LEAST_AGREEMENT = 0.5


class Alignment(NamedTuple):
    """Both angles are in degrees, in the turn from `start`. `error` is their median gap."""

    label: str
    known: np.ndarray
    found: np.ndarray
    start: float
    error: float


def align(angles: np.ndarray, labels: Mapping[str, np.ndarray]) -> Alignment | None:
    """The `angles`, in radians, turned and perhaps mirrored onto the label that fits best."""
    some, fits = some_rows(len(angles), _JUDGED_ROWS), []
    for name, values in labels.items():
        if (unit := _unit(values[some])) is not None:
            for sign in 1, -1:
                gaps = unit * values[some] - sign * angles[some]
                mean = np.exp(1j * gaps[np.isfinite(gaps)]).sum() / np.isfinite(values[some]).sum()
                fits.append((abs(mean), name, unit, sign, np.angle(mean)))
    if not fits or max(fits)[0] < _LEAST_AGREEMENT:
        return None
    _, name, unit, sign, shift = max(fits)
    known = np.degrees(unit * labels[name])
    start = 180.0 * np.round(np.nanmin(known) / 180)
    found = (np.degrees(sign * angles + shift) - start) % 360 + start
    error = np.nanmedian(np.abs((found[some] - known[some] + 180) % 360 - 180))
    return Alignment(name, known, found, float(start), float(error))


def _unit(values: np.ndarray) -> float | None:
    """In radians, if the values could be an angle in degrees or in radians."""
    if values.dtype.kind not in "fiu" or not np.isfinite(values).any():
        return None
    span = float(np.ptp(values[np.isfinite(values)].astype(float)))
    # Whole numbers up to six are classes.
    units = (np.pi / 180, 1.0) if values.dtype.kind == "f" else (np.pi / 180,)
    return next((u for u in units if _LEAST_TURN <= u * span / (2 * np.pi) <= _MOST_TURN), None)

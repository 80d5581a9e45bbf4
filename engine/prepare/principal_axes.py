"""Many noisy coordinates, reduced to the principal axes that stand above the noise."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..parameters import AUTO, Switch, Whole, declare
from ..space.pca import smaller_gram
from .column_values import FEWEST_ROWS, some_of
from .noise_bulk import Bulk, are_light_tailed, even_bulk, rows_to_read, uneven_bulk
from .projection import GLANCE_ROWS, Core, on_leading_axes
from .step import Draft, Evidence, StepType, Transformed

#: In fewer coordinates, the analyses see through any noise that leaves a shape to see.
_FEWEST_COLUMNS = 20
#: Noise matters once it outweighs the shape: this share of the variance then lies off the axes.
#: Noise that differs between columns matters sooner, as its loudest pass for directions.
_HEAVY_SHARE, _HEAVY_SHARE_IF_UNEVEN = 0.55, 0.25
#: From this share on the noise may matter or not, so both readings are worked out.
_DOUBTFUL_SHARE = 0.45
#: Axes stand clear if most of their variance is on axes this many times the edge of the bulk, or
#: if the last is this many times the edge. Otherwise the spectrum merely decays.
_CLEAR_HEIGHT, _CLEAR_GAP = 2.5, 1.4


@dataclass(frozen=True)
class Parameters:
    axes: int | str = declare(
        Whole(AUTO, "How many to keep; automatically, those above the noise.", low=1)
    )
    equal_noise: bool = declare(Switch(False, "First divide each column by its own noise."))


def principal_axes(draft: Draft, parameters: Parameters) -> Transformed:
    """The points are centred and projected on their leading principal axes.

    An axis stands above the noise if its variance passes the Marchenko–Pastur edge of those that
    follow it. Noise along the kept axes stays, and the automatic dimension is told its size.
    """
    points, bulk = draft.cloud.points, draft.once(_bulk, parameters.equal_noise)
    if parameters.equal_noise and not bulk:
        raise InputError("The columns show no bulk of noise to divide by. Turn off equal_noise.")
    count = parameters.axes
    if isinstance(count, str):
        if not bulk or not len(bulk.axes):
            raise InputError("No axes stand above a bulk of noise. Give the number of axes.")
        count = len(bulk.axes)
    if count > min(points.shape):
        raise InputError(f"The sample has at most {min(points.shape):,} axes; got {count:,}.")
    scales = bulk.scales * np.sqrt(bulk.level) if bulk and parameters.equal_noise else 1.0
    start = bulk.axes if bulk and count <= len(bulk.axes) else None
    scores, off_axes = on_leading_axes(points, count, scales, start)
    noise = None
    if bulk:
        deviation = 1.0 if parameters.equal_noise else np.sqrt(bulk.level)
        shown = Core.of(scores).offsets(scores).var(axis=0) / deviation**2
        noise = tuple(deviation * _noise_along(shown, bulk.width / len(points)))
    unit = "standard deviations of the noise" if parameters.equal_noise else draft.unit
    columns = [f"axis {number + 1}" for number in range(count)]
    kept = "principal axis" if count == 1 else f"{count:,} principal axes"
    action = f"Kept the first {kept} of {points.shape[1]:,} columns"
    if parameters.equal_noise:
        action += ", each divided by its noise"
    reduced = draft.with_points(scores, columns, unit=unit, noise=noise, off_axes=off_axes)
    return Transformed(reduced, replace(parameters, axes=count), action)


def evidence(draft: Draft) -> Evidence | None:
    points, are_counts = draft.cloud.points, "counts" in draft.applied
    if len(points) < FEWEST_ROWS:
        return None
    if not are_counts and _rough_noise_share(points) < _HEAVY_SHARE_IF_UNEVEN:
        return None
    # The roots of small counts are less noisy than those of large ones.
    equal_noise = are_counts or not draft.once(_bulk, False)
    bulk = draft.once(_bulk, equal_noise)
    if not bulk or not len(bulk.axes):
        return None
    # After counts the share decides nothing, and a few rows give it well enough to be said.
    share = bulk.noise_share(_table_to_read(some_of(points, GLANCE_ROWS) if are_counts else points))
    is_heavy = share >= (_HEAVY_SHARE_IF_UNEVEN if equal_noise else _HEAVY_SHARE)
    if not (are_counts or ((is_heavy or share >= _DOUBTFUL_SHARE) and _stands_clear(bulk))):
        return None
    percent = f"{100 * min(share, 1):.0f} %"
    reason = f"The other directions hold {percent} of the variance, spread as noise would be."
    is_taken = bool(are_counts or is_heavy)
    return Evidence(reason, {"equal_noise": equal_noise}, doubtful=not is_taken, taken=is_taken)


def _bulk(draft: Draft, equal_noise: bool) -> Bulk | None:
    table = _table_to_read(points := draft.cloud.points)
    if not equal_noise:
        return even_bulk(table)
    if "counts" in draft.applied:
        return uneven_bulk(table)
    # As given, since drawing far rows in shortens the tails of the widest column.
    return uneven_bulk(table, are_light_tailed(points[rows_to_read(points)]))


def _table_to_read(points: np.ndarray) -> np.ndarray:
    table = points[rows_to_read(points)]
    return Core.of(table).offsets(table)


def _rough_noise_share(points: np.ndarray) -> float:
    """A generous figure, from the median eigenvalue of a few rows over the mean one."""
    if points.shape[1] < _FEWEST_COLUMNS:
        return 0
    table = some_of(points, GLANCE_ROWS)
    table = (table - table[0])[:, np.ptp(table, axis=0) > 0]
    if table.shape[1] < _FEWEST_COLUMNS:
        return 0
    table = Core.of(table).offsets(table)
    table /= np.abs(table).max()
    variances = np.linalg.eigvalsh(smaller_gram((table - table.mean(axis=0))[None]))
    # The bulk is widest, and its median lowest, in a square table.
    squareness = min(table.shape) / max(table.shape)
    return float((1 + 2 * squareness) * np.median(variances) / variances.mean())


def _stands_clear(bulk: Bulk) -> bool:
    heights = bulk.variances / bulk.edge
    middle = np.searchsorted(np.cumsum(heights), heights.sum() / 2)
    return bool(heights[middle] >= _CLEAR_HEIGHT or heights[-1] >= _CLEAR_GAP)


def _noise_along(variances: np.ndarray, aspect: float) -> np.ndarray:
    """The standard deviation of unit noise along fitted axes that show these variances.

    A weak axis leans towards the noise that it was fitted to. With `aspect` = γ columns a row, a
    signal of variance s shows as (1 + s)(1 + γ/s), of which (1 + γ/s)² is noise.
    """
    excess = variances - 1 - aspect
    signals = (excess + np.sqrt(np.maximum(excess**2 - 4 * aspect, 0))) / 2
    return 1 + aspect / np.maximum(signals, np.sqrt(aspect))


STEP = StepType("Principal axes", Parameters, principal_axes, evidence)

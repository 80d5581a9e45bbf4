"""Counts, such as spikes or genes: their noise grows with their size, and their totals may vary."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..parameters import Switch, declare
from ..space.subsample import some_rows
from ..work import map_chunks
from .column_values import FEWEST_ROWS, STANDARD_ERRORS, is_noise, is_whole, nearest_rows
from .noise_bulk import Bulk, rows_to_read, uneven_bulk
from .step import Draft, Evidence, StepType, Transformed

#: Fewer columns leave no bulk of noise to be recognised by.
_FEWEST_COLUMNS = 8
_COLUMNS_READ, _ROWS_COMPARED, _NEIGHBOURS = 500, 500, 5
_CHUNK_VALUES = 1_000_000
#: The variance of the noise over the mean count: 1 for Poisson, less for regular spikes, and a few
#: for bursts. Ratings are below this range, and the grey levels of images far above it.
_DISPERSIONS = 0.5, 10
#: Counts thin out towards their largest value. A scale with a top has this many columns reach it.
_CEILING_SHARE = 0.5
#: Noise grows with the count if its variance rises by at least this power of the mean.
_LEAST_POWER = 0.5
#: Totals are a nuisance if those of like rows differ by this share beyond their Poisson noise,
#: and if that is at least this share of the variance of all totals.
_DEPTH_SPREAD, _UNEXPLAINED_SHARE = 0.1, 0.3


@dataclass(frozen=True)
class Parameters:
    equal_totals: bool = declare(Switch(False, "First scale every row to the same total."))


def counts(draft: Draft, parameters: Parameters) -> Transformed:
    """Each count x becomes 2√(x + 3/8), whose Poisson noise is about 1 at any size (Anscombe).

    With `equal_totals`, a row is multiplied by the factor q that brings its total to the first
    decile of the totals, and y = qx becomes 2√(y + 1) + (q − 1)y / 4(y + 1.3)^1.5. The second term
    offsets the bias of the root, which would otherwise bring the totals back as a direction of
    their own. An empty row then gets the mean of the others.
    """
    points = draft.cloud.points
    if points.min() < 0:
        column = draft.cloud.columns[points.min(axis=0).argmin()]
        raise InputError(f"{column} has negative values, so it holds no counts.")
    roots, action = _roots(points), "Took square roots of the counts"
    if parameters.equal_totals:
        roots = _equalised_roots(points, points.sum(axis=1))
        action = "Gave the rows equal totals and took square roots of the counts"
    columns = [f"root of {name}" for name in draft.cloud.columns]
    return Transformed(
        draft.with_points(roots, columns, unit="roots of counts"), parameters, action
    )


def evidence(draft: Draft) -> Evidence | None:
    points = draft.cloud.points
    if len(points) < FEWEST_ROWS or points.shape[1] < _FEWEST_COLUMNS:
        return None
    if len(draft.divisors) < points.shape[1] or not _could_be_counts(points[:FEWEST_ROWS]):
        return None
    table = points[rows_to_read(points)]
    if not _could_be_counts(table):
        return None
    table = table[table.any(axis=1)][:, np.ptp(table, axis=0) > 0]
    if len(table) < FEWEST_ROWS or table.shape[1] < _FEWEST_COLUMNS or _has_ceiling(table):
        return None
    totals = table.sum(axis=1)
    table = table[:, some_rows(table.shape[1], _COLUMNS_READ)]
    roots = _roots(table)
    if not (bulk := uneven_bulk(roots)):
        return None
    dispersion = _dispersion(table, roots, bulk)
    if dispersion is None or not _DISPERSIONS[0] <= dispersion <= _DISPERSIONS[1]:
        return None
    reason = f"They are whole numbers whose noise has {dispersion:.1f} times Poisson's variance"
    if spread := _nuisance_spread(table, totals):
        reason += f", and rows that are otherwise alike differ in total by {100 * spread:.0f} %"
    return Evidence(f"{reason}.", {"equal_totals": bool(spread)})


def _roots(table: np.ndarray) -> np.ndarray:
    roots = 4 * table
    roots += 1.5
    return np.sqrt(roots, out=roots)


def _equalised_roots(table: np.ndarray, totals: np.ndarray) -> np.ndarray:
    is_empty = totals == 0
    if is_empty.all():
        return table
    # The bias is offset well only in rows that are scaled down.
    common = np.quantile(totals[~is_empty], 0.1)
    factors = common / np.where(is_empty, common, totals)[:, None]
    roots = np.empty_like(table)

    def fill(rows: slice) -> None:
        scaled = table[rows] * factors[rows]
        # Taylor's series gives 1 here. With 1.3, the bias of a lone count comes out right too.
        shifted = scaled + 1.3
        bias = scaled / (4 * shifted * np.sqrt(shifted))
        roots[rows] = 2 * np.sqrt(scaled + 1) + (factors[rows] - 1) * bias

    map_chunks(fill, len(table), _CHUNK_VALUES // table.shape[1])
    roots[is_empty] = ~is_empty @ roots / np.count_nonzero(~is_empty)
    return roots


def _could_be_counts(table: np.ndarray) -> bool:
    """Beyond 2⁵³, every number is whole."""
    return table.min() >= 0 and table.max() < 2**53 and is_whole(table)


def _has_ceiling(table: np.ndarray) -> bool:
    """Whether values stop at a top that they often reach, as ratings, grey levels and bits do."""
    top, highest = table.max(), table.max(axis=0)
    at_top, just_below = np.count_nonzero(table == top), np.count_nonzero(table == top - 1)
    is_piled = at_top > just_below + STANDARD_ERRORS * np.sqrt(at_top + just_below)
    return bool(top == 1 or is_piled or np.mean(highest == top) >= _CEILING_SHARE)


def _dispersion(table: np.ndarray, roots: np.ndarray, bulk: Bulk) -> float | None:
    """The noise's variance over the expected count, in the median column.

    None unless the noise grows with the count, which that of rounded coordinates does not. Either
    the columns with higher means are noisier, or the noise is skewed upwards as Poisson's is.
    """
    scores = (roots - roots.mean(axis=0)) / bulk.scales @ bulk.axes.T
    basis = np.linalg.qr(np.column_stack([np.ones(len(table)), scores])).Q
    noise = table - basis @ (basis.T @ table)
    means, variances = table.mean(axis=0), np.mean(noise**2, axis=0)
    variances /= (1 - len(bulk.axes) / bulk.width) * (1 - basis.shape[1] / len(table))
    seen = variances > 1e-9 * means
    if np.count_nonzero(seen) < _FEWEST_COLUMNS:
        return None
    noise, means, variances = noise[:, seen], means[seen], variances[seen]
    log_means = np.log(means) - np.log(means).mean()
    is_rising = log_means.std() > 0.3 and (
        log_means @ np.log(variances) > _LEAST_POWER * (log_means @ log_means)
    )
    scaled = noise / np.sqrt(variances)
    is_skewed = np.mean(scaled * scaled * scaled) > STANDARD_ERRORS * np.sqrt(6 / noise.size)
    return float(np.median(variances / means)) if is_rising or is_skewed else None


def _nuisance_spread(table: np.ndarray, totals: np.ndarray) -> float:
    """By what share the totals of rows with like proportions differ; 0 if they are no nuisance.

    Totals that follow from the proportions are part of the signal. So are totals that are all there
    is to see, unless they scatter log-normally, as depths of sequencing do.
    """
    rows = some_rows(len(table), _ROWS_COMPARED)
    table, totals = table[rows], totals[rows]
    logs, poisson = np.log(totals), np.mean(1 / totals)
    if logs.var() - poisson < _DEPTH_SPREAD**2:
        return 0
    roots = _equalised_roots(table, totals)
    if not (bulk := uneven_bulk(roots)):
        return 0
    if len(bulk.axes):
        near = nearest_rows(roots / bulk.scales @ bulk.axes.T, _NEIGHBOURS)
        unexplained = np.mean((logs[near] - logs[:, None]) ** 2) / 2 - poisson
    else:
        is_log_normal = is_noise(logs[:, None])[0]
        unexplained = logs.var() - poisson if is_log_normal else 0
    least = max(_DEPTH_SPREAD**2, _UNEXPLAINED_SHARE * logs.var())
    return float(np.sqrt(unexplained)) if unexplained >= least else 0


STEP = StepType("Counts", Parameters, counts, evidence)

"""Counts, such as spikes or genes: their noise grows with their size, and their totals may vary."""

from dataclasses import dataclass

import numpy as np

from ..cloud import SMALLEST_EXTENT
from ..errors import InputError
from ..parameters import Real, Switch, declare
from ..space.subsample import some_rows
from ..work import map_chunks
from .column_values import (
    COMPARED_ROWS,
    FEWEST_ROWS,
    STANDARD_ERRORS,
    VALUES_AT_ONCE,
    is_noise,
    nearest_rows,
    some_of,
    standardised,
)
from .noise_bulk import Bulk, rows_to_read, uneven_bulk
from .step import Draft, Evidence, StepType, Transformed

#: Fewer columns leave no bulk of noise to be recognised by.
_FEWEST_COLUMNS = 8
#: This many columns give the typical dispersion to a few per cent.
_COLUMNS_READ = 250
#: A row's total is compared with those of this many nearest, which are still alike among 500.
_NEIGHBOURS = 5
#: The first so many rows hold a single count, if the values are small multiples of one.
_ROWS_FOR_UNIT = 100
#: Totals are brought to this quantile of theirs: the bias is offset well only in rows scaled down.
_COMMON_TOTAL = 0.1
#: Overdispersion shows in large counts, so it is read from the columns above this quantile.
_LARGE_COUNTS = 0.75
#: Taylor's series gives 1 for this shift. With 1.3, the bias of a lone count comes out right too.
_BIAS_SHIFT = 1.3
#: A rate that is printed to four digits is this near to a whole count.
_PRINTING_ERROR = 0.02
#: Beyond this, floating point holds no fraction that could tell a count from a measurement.
_LARGEST_COUNT = 2.0**48
#: The variance of the noise over the mean count, in the quietest tenth of the columns: 1 for
#: Poisson, less for regular spikes, and a few for bursts. That of ratings is lower.
_QUIETEST, _DISPERSIONS = 0.1, (0.4, 10)
#: Among few columns, one that is this overdispersed is likelier a quantity in another unit.
_MANY_COLUMNS, _MOST_DISPERSION = 20, 30
#: Counts thin out towards their largest value. A scale with a top has this many columns reach it.
_CEILING_SHARE = 0.5
#: What the axes leave of adjacent pixels correlates by 0.2 to 0.5. So may that of sharply tuned
#: neurons in the order of their tuning, but these seldom reach half the range of 8-bit grey levels.
_SHARED_CORRELATION, _LEAST_WHITE = 0.15, 128
#: Noise grows with the count if its variance rises by at least this power of the mean,
#: where the logarithms of the means have at least this spread.
_LEAST_POWER, _LEAST_RANGE = 0.5, 0.3
#: Totals are a nuisance if those of like rows differ by this share beyond their Poisson noise,
#: and if that is at least this share of the variance of all totals.
_DEPTH_SPREAD, _UNEXPLAINED_SHARE = 0.1, 0.3


@dataclass(frozen=True)
class Parameters:
    equal_totals: bool = declare(Switch(False, "First scale every row to the same total."))
    overdispersion: float = declare(
        Real(0.0, "The α in variance = mean + α·mean²; 0 for Poisson counts.", low=0, high=100)
    )


def counts(draft: Draft, parameters: Parameters) -> Transformed:
    """Each count x becomes 2√(x + 3/8), whose Poisson noise is about 1 at any size (Anscombe).

    Rates, which are whole multiples of the smallest, are first divided by that.

    With `equal_totals`, a row is multiplied by the factor q that brings its total to the first
    decile of the totals, and y = qx becomes 2√(y + 1) + (q − 1)y / 4(y + 1.3)^1.5. The second term
    offsets the bias of the root, which would otherwise bring the totals back as a direction of
    their own. An empty row then gets the mean of the others.

    With an `overdispersion` α, each root r then becomes 2·arsinh(r√α / 2) / √α, which does the same
    for negative binomial noise: large counts are compared by their ratios. A column
    of mean m then has the weight 1 / (1 + αm) in the totals.
    """
    points = draft.cloud.points
    if points.min() < 0:
        column = draft.cloud.columns[points.min(axis=0).argmin()]
        raise InputError(f"{column} has negative values, so it holds no counts.")
    if (single := _single_count(points)) != 1:
        points = points / single
    if parameters.equal_totals:
        # Large overdispersed counts would pass their noise through the total to the whole row.
        totals = points @ (1 / (1 + parameters.overdispersion * points.mean(axis=0)))
        roots, action = _equalised_roots(points, totals), "Equalised the totals and took"
    else:
        roots, action = _roots(points), "Took"
    action += " square roots of the counts"
    if bend := np.sqrt(parameters.overdispersion) / 2:
        roots *= bend
        np.arcsinh(roots, out=roots)
        roots /= bend
        action += ", bending to logarithms for large ones"
    columns = [f"root of {name}" for name in draft.cloud.columns]
    return Transformed(
        draft.with_points(roots, columns, unit="roots of counts"), parameters, action
    )


def evidence(draft: Draft) -> Evidence | None:
    """The labels may have asked already, of these very columns."""
    return draft.once(_evidence)


def _evidence(draft: Draft) -> Evidence | None:
    points = draft.cloud.points
    if len(points) < FEWEST_ROWS or points.shape[1] < _FEWEST_COLUMNS:
        return None
    if len(draft.divisors) < points.shape[1] or points[:FEWEST_ROWS].min() < 0:
        return None
    single = _single_count(points)
    if not _could_be_counts(points[:FEWEST_ROWS] / single):
        return None
    table = points[rows_to_read(points)] / single
    if not _could_be_counts(table):
        return None
    table = np.rint(table)
    table = table[table.any(axis=1)][:, np.ptp(table, axis=0) > 0]
    if len(table) < FEWEST_ROWS or table.shape[1] < _FEWEST_COLUMNS or _has_ceiling(table):
        return None
    totals = table.sum(axis=1)
    columns = _pairs_of_columns(table.shape[1])
    table = table[:, columns]
    roots = _roots(table)
    if not (bulk := uneven_bulk(roots)):
        return None
    noise, means = _noise(table, roots, bulk), table.mean(axis=0)
    is_image = table.max() >= _LEAST_WHITE and _is_shared(noise, np.diff(columns) == 1)
    if is_image or not _is_count_noise(noise, means):
        return None
    dispersion = np.median(np.mean(noise**2, axis=0) / means)
    overdispersion = _overdispersion(_noise(roots, roots, bulk), means)
    kind = "whole numbers" if single == 1 else f"multiples of {single:.4g}"
    reason = f"They are {kind} whose noise has {dispersion:.1f} times Poisson's variance"
    if spread := _nuisance_spread(table, totals):
        reason += f", and rows that are otherwise alike differ in total by {100 * spread:.0f} %"
    return Evidence(f"{reason}.", {"equal_totals": bool(spread), "overdispersion": overdispersion})


def _roots(table: np.ndarray) -> np.ndarray:
    roots = 4 * table
    roots += 1.5
    return np.sqrt(roots, out=roots)


def _equalised_roots(table: np.ndarray, totals: np.ndarray) -> np.ndarray:
    is_empty = totals == 0
    if is_empty.all():
        return table.copy()
    common = np.quantile(totals[~is_empty], _COMMON_TOTAL)
    factors = common / np.where(is_empty, common, totals)[:, None]
    roots = np.empty_like(table)

    def fill(rows: slice) -> None:
        scaled = np.multiply(table[rows], factors[rows], out=roots[rows])
        shifted = scaled + _BIAS_SHIFT
        shifted *= np.sqrt(shifted)
        bias = np.divide(scaled, shifted, out=shifted)
        bias *= (factors[rows] - 1) / 4
        scaled += 1
        np.sqrt(scaled, out=scaled)
        scaled *= 2
        scaled += bias

    map_chunks(fill, len(table), VALUES_AT_ONCE // table.shape[1])
    if is_empty.any():
        roots[is_empty] = ~is_empty @ roots / np.count_nonzero(~is_empty)
    return roots


def _single_count(points: np.ndarray) -> float:
    """What one count is worth: 1, unless the values are small multiples of their least (rates)."""
    first = points[:_ROWS_FOR_UNIT]
    least = float(first.min(where=first > 0, initial=np.inf))
    are_few = SMALLEST_EXTENT < least <= first.max() < _LEAST_WHITE * least
    return least if are_few and _could_be_counts(first / least) else 1


def _could_be_counts(table: np.ndarray) -> bool:
    if table.min() < 0 or table.max() > _LARGEST_COUNT:
        return False
    return bool(np.abs(table - np.rint(table)).max() <= _PRINTING_ERROR)


def _pairs_of_columns(width: int) -> np.ndarray:
    if width <= _COLUMNS_READ:
        return np.arange(width)
    firsts = 2 * some_rows(width // 2, _COLUMNS_READ // 2)
    return np.column_stack([firsts, firsts + 1]).ravel()


def _is_shared(noise: np.ndarray, are_adjacent: np.ndarray) -> bool:
    """Whether adjacent columns have like noise, as pixels do. That of counts is independent."""
    scores = standardised(noise)
    products = (scores[:, :-1] * scores[:, 1:]).mean(axis=0)
    return bool(products[are_adjacent].mean() > _SHARED_CORRELATION)


def _has_ceiling(table: np.ndarray) -> bool:
    """Whether values stop at a top that they often reach, as ratings, grey levels and bits do."""
    top, highest = table.max(), table.max(axis=0)
    return bool(top == 1 or np.mean(highest == top) >= _CEILING_SHARE)


def _noise(table: np.ndarray, roots: np.ndarray, bulk: Bulk) -> np.ndarray:
    """What the axes of the roots leave over of `table`, scaled up to the noise's full size."""
    scores = (roots - roots.mean(axis=0)) / bulk.scales @ bulk.axes.T
    basis = np.linalg.qr(np.column_stack([np.ones(len(table)), scores])).Q
    free = (1 - len(bulk.axes) / bulk.width) * (1 - basis.shape[1] / len(table))
    return (table - basis @ (basis.T @ table)) / np.sqrt(free)


def _is_count_noise(noise: np.ndarray, means: np.ndarray) -> bool:
    """Whether it is at least Poisson's and grows with the count, unlike that of coordinates.

    The signs are that columns with higher means are noisier, and that the noise is skewed upwards.
    One is enough where the noise has about Poisson's size.
    """
    variances = np.mean(noise**2, axis=0)
    dispersions = variances / means
    quiet = np.quantile(dispersions, _QUIETEST)
    is_mixed = len(means) < _MANY_COLUMNS and dispersions.max() > _MOST_DISPERSION
    if quiet < _DISPERSIONS[0] or is_mixed:
        return False
    seen = dispersions > _QUIETEST * _DISPERSIONS[0]  # A column with an axis of its own has none.
    logs = np.log(means[seen]) - np.log(means[seen]).mean()
    has_range = logs.std() > _LEAST_RANGE
    is_rising = has_range and logs @ np.log(variances[seen]) > _LEAST_POWER * (logs @ logs)
    scaled = noise[:, seen] / np.sqrt(variances[seen])
    is_skewed = np.mean(scaled * scaled * scaled) > STANDARD_ERRORS * np.sqrt(6 / scaled.size)
    if quiet > _DISPERSIONS[1]:
        return bool(is_rising and is_skewed)
    return bool(is_rising or is_skewed)


def _overdispersion(root_noise: np.ndarray, means: np.ndarray) -> float:
    """The α of a negative binomial, whose roots have noise of variance 1 + α·mean; or 0."""
    high = means >= np.quantile(means, _LARGE_COUNTS)
    excess = np.mean(root_noise[:, high] ** 2, axis=0) - 1
    return float(f"{np.median(excess / means[high]):.2g}") if np.median(excess) > 1 else 0


def _nuisance_spread(table: np.ndarray, totals: np.ndarray) -> float:
    """By what share the totals of rows with like proportions differ; 0 if they are no nuisance.

    Totals that follow from the proportions are part of the signal. So are totals that are all there
    is to see, unless they scatter log-normally, as depths of sequencing do.
    """
    table, totals = some_of(table, COMPARED_ROWS), some_of(totals, COMPARED_ROWS)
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

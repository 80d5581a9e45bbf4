"""The split of a table's spectrum into a few axes of signal and a bulk of independent noise."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from ..space.pca import smaller_gram
from ..space.subsample import some_rows
from ..work import progress
from .column_values import ROUNDING_ERROR, STANDARD_ERRORS, standardised

#: The spectrum is read from about this many values, within these limits on the rows: some 20 ms.
_VALUES, _FEWEST_ROWS, _MOST_ROWS = 200_000, 500, 3000
#: The largest eigenvalue of noise passes its edge by a few per cent (Tracy and Widom).
_EDGE_MARGIN = 1.12
#: A spectrum that is still falling after this many axes, or this share of them, has no bulk.
_MOST_AXES, _MOST_SHARE = 60, 0.6
#: While the levels settle, the first axis left out passes the edge by up to 1.4 in tables that do
#: have a bulk. In photographs and the layers of a network it stays near 2.
_HOPELESS = 1.6
#: The quietest columns or rows, which hold this share of all the noise, are not scaled up further.
_QUIET_SHARE = 0.03
#: Noise is even if the columns' variances differ by no more than this share, beyond chance.
_EVEN = 0.15
#: The levels are settled once a round changes them by this share.
_SETTLED, _MOST_ROUNDS = 0.07, 7
#: That of a Gaussian cut at 1.96 standard deviations, and √n times its standard error (simulated).
_TRIMMED_KURTOSIS, _KURTOSIS_ERROR = 2.345, 2.2


class Bulk(NamedTuple):
    """The spectrum of some rows, after each column is divided by its entry in `scales`.

    `variances` are along the axes that stand above the noise, largest first, and `axes` holds those
    as rows. Noise has the variance `level` in each of `width` columns, and alone would give no axis
    more than `edge`.
    """

    variances: np.ndarray
    axes: np.ndarray
    level: float
    width: float
    edge: float
    scales: np.ndarray

    def noise_share(self, centred: np.ndarray) -> float:
        """How much of the median row's square lies off the axes, in the table's own units."""
        noise = _left_over(centred / self.scales, self.axes) @ self.scales**2
        return float(np.median(noise) / (np.median(np.vecdot(centred, centred)) or np.inf))


def rows_to_read(points: np.ndarray) -> np.ndarray:
    size, width = points.shape
    return some_rows(size, int(np.clip(_VALUES // width, _FEWEST_ROWS, _MOST_ROWS)))


def even_bulk(table: np.ndarray) -> Bulk | None:
    """The bulk if the noise is the same in every column that varies. None if there is no bulk."""
    centred, varies = table - table.mean(axis=0), np.ptp(table, axis=0) > 0
    bulk, _ = _split(centred, int(varies.sum()), len(table), _EDGE_MARGIN)
    if not bulk:
        return None
    left = _left_over(centred, bulk.axes)
    levels = _column_noise(left.mean(axis=0), bulk.axes)[varies] / bulk.level
    by_chance = 2 / len(table)
    return bulk if levels.var() <= _EVEN**2 + 2 * by_chance else None


def uneven_bulk(table: np.ndarray, is_signal: np.ndarray | None = None) -> Bulk | None:
    """The bulk if each column and each row has a noise level of its own. None if there is no bulk.

    The levels are those of what the axes leave over, so the two are found in turn. Scaling both
    sides restores Marchenko and Pastur's law, as in Landa, Zhang and Kluger's biwhitening. A column
    that varies independently of the others is all noise, unless it is marked in `is_signal`.
    """
    centred = table - table.mean(axis=0)
    squares = centred**2
    columns = squares.mean(axis=0)
    if not columns.any():
        return None
    # Levels start too high and fall: a column that starts too low takes an axis and seems quiet.
    rows = _row_noise(squares @ (1 / _floored(columns)), np.sum(columns > 0))
    columns = (1 / _floored(rows)) @ squares / len(table)
    if is_signal is not None:
        usual = np.median(columns[columns > 0])
        columns = np.where(is_signal, np.minimum(columns, usual), columns)
    for _ in range(_MOST_ROUNDS):
        progress(0)
        column_levels, row_levels = _floored(columns), _floored(rows)
        scaled = centred - (1 / row_levels) @ centred / np.sum(1 / row_levels)
        scaled *= row_levels[:, None] ** -0.5
        scaled *= column_levels**-0.5
        width, size = np.sum(columns / column_levels), np.sum(rows / row_levels)
        bulk, is_found = _split(scaled, width, size, _HOPELESS)
        if not bulk:
            return None
        # Only an axis that noise of the present levels could not give is surely signal.
        edge = (np.sqrt(width) + np.sqrt(size)) ** 2 / len(table)
        axes = bulk.axes[bulk.variances > _EDGE_MARGIN * edge]
        left = _left_over(scaled, axes)
        rows, before = _row_noise(left.sum(axis=1) * row_levels, width - len(axes)), columns
        variances = (row_levels / _floored(rows)) @ left / len(table)
        columns = column_levels * _column_noise(variances, axes)
        found = bulk._replace(scales=np.sqrt(column_levels)) if is_found else None
        if found and np.mean(((columns - before) / column_levels) ** 2) < _SETTLED**2:
            break
    return found


def are_light_tailed(table: np.ndarray) -> np.ndarray:
    """For each column, whether its kurtosis is below a Gaussian's by more than chance.

    The furthest twentieth of its values is left out, so that outliers do not hide that.
    """
    kept = len(table) - len(table) // 20
    nearest = np.argpartition(np.abs(table - np.median(table, axis=0)), kept - 1, axis=0)[:kept]
    scores = standardised(np.take_along_axis(table, nearest, axis=0))
    kurtoses = np.where(scores.any(axis=0), np.mean(np.square(scores**2), axis=0), np.inf)
    return kurtoses < _TRIMMED_KURTOSIS - STANDARD_ERRORS * _KURTOSIS_ERROR / np.sqrt(len(table))


def _floored(variances: np.ndarray) -> np.ndarray:
    """Variances that are safe to divide by."""
    rising = np.sort(variances)
    quiet = np.searchsorted(np.cumsum(rising), _QUIET_SHARE * rising.sum())
    return np.maximum(variances, rising[quiet])


def _left_over(centred: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """The square of each value's part off the axes."""
    left = centred @ axes.T @ axes
    left -= centred
    return np.square(left, out=left)


def _column_noise(variances: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Each column's variance off the axes, with the share of its noise that they took put back."""
    return variances / np.maximum(1 - np.sum(axes**2, axis=0), ROUNDING_ERROR)


def _row_noise(sums: np.ndarray, freedom: float) -> np.ndarray:
    """Each row's share of the noise, about 1, less the scatter that few columns give by chance."""
    shares = sums / sums.mean()
    chance = 2 / max(freedom, 1)
    return 1 + (shares - 1) * (1 - chance / max(shares.var(), chance))


def _split(
    centred: np.ndarray, width: float, size: float, most_excess: float
) -> tuple[Bulk | None, bool]:
    """The fewest axes that leave a bulk, or else the most allowed; and whether they leave one.

    Noise of variance 1 in `width` columns and `size` rows has no squared singular value above
    (√width + √size)² (Marchenko and Pastur). Quiet columns and rows count as fractions. There are
    no axes if they leave no noise at all, or one that passes its edge by over `most_excess`.
    """
    (gram,) = smaller_gram(centred[None])
    variances = np.maximum(np.linalg.eigvalsh(gram)[::-1], 0) / len(centred)
    most = int(min(_MOST_AXES, _MOST_SHARE * min(width, size - 1)))
    taken = np.arange(most + 1)
    rests = np.cumsum(variances[::-1])[::-1][taken]
    columns, rows = width - taken, size - 1 - taken
    levels = rests / np.maximum(columns * rows, ROUNDING_ERROR)
    edges = levels * (np.sqrt(columns) + np.sqrt(np.maximum(rows, 0))) ** 2
    fits = variances[taken] <= _EDGE_MARGIN * edges
    count = int(fits.argmax()) if fits.any() else most
    level, scales = levels[count] * len(centred), np.ones(centred.shape[1])
    if level <= ROUNDING_ERROR * variances[0] or variances[count] > most_excess * edges[count]:
        return None, False
    axes = _leading_axes(centred, gram, count)
    return Bulk(variances[:count], axes, level, width, edges[count], scales), bool(fits.any())


def _leading_axes(centred: np.ndarray, gram: np.ndarray, count: int) -> np.ndarray:
    if not count:
        return np.empty((0, centred.shape[1]))
    # It holds the GIL, but only for some milliseconds, and takes a third of numpy's time for all.
    vectors = eigh(gram, subset_by_index=(len(gram) - count, len(gram) - 1))[1].T[::-1]
    if len(gram) == centred.shape[1]:
        return vectors.copy()
    axes = vectors @ centred
    return axes / np.linalg.norm(axes, axis=1, keepdims=True)

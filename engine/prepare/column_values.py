"""Small tests of columns' values, which several steps share."""

import numpy as np

from ..space.subsample import some_rows

#: Values alone decide nothing in a shorter table: a mean is then too far from normal to be tested.
FEWEST_ROWS = 30
#: Columns are judged on this many rows, which give a share to 1.5 %; on half as many where every
#: pair of rows is compared.
JUDGED_ROWS = 1000
COMPARED_ROWS = JUDGED_ROWS // 2
#: Above this `explained_share`, a column is a function of others: what is left is under half its
#: spread.
GRAPH_SHARE = 0.8
#: Passes over this many values at a time stay within the processor's cache.
VALUES_AT_ONCE = 100_000
#: Under this share of a value or of a sum of squares lies the error of floating point.
ROUNDING_ERROR = 1e-12
#: A test fails by chance about once in 15,000 at this many standard errors.
STANDARD_ERRORS, BY_CHANCE = 4, 1 / 15_000


def is_whole(values: np.ndarray) -> bool:
    return bool(((values == np.trunc(values)) | np.isnan(values)).all())


def as_label(values: np.ndarray) -> np.ndarray:
    """A copy, in integers if they hold every value."""
    fits = (np.abs(values) < np.iinfo(np.int64).max).all()
    return values.astype(np.int64) if fits and is_whole(values) else values.copy()


def some_of(table: np.ndarray, most: int = JUDGED_ROWS) -> np.ndarray:
    """Up to `most` of its rows, the same for every table of that length."""
    return table[some_rows(len(table), most)]


def extents(table: np.ndarray) -> np.ndarray:
    return np.ptp(table, axis=0)


def standardised(values: np.ndarray) -> np.ndarray:
    """Each column with mean 0 and variance 1; a constant one becomes 0."""
    centred = values - values[0]  # Exactly 0 in a constant column, which its mean need not give.
    centred -= centred.mean(axis=0)
    spread = centred.std(axis=0)
    return centred / np.where(spread > 0, spread, 1)


def is_noise(table: np.ndarray) -> np.ndarray:
    """For each column, whether it has one symmetric peak, as errors of measurement do.

    Its skewness is 0 and its kurtosis is at least a Gaussian's, but for chance.
    """
    scores, error = standardised(table), STANDARD_ERRORS / np.sqrt(len(table))
    squares = scores * scores
    skewness, kurtosis = (squares * scores).mean(axis=0), (squares * squares).mean(axis=0)
    skewness_spread = (scores * (squares - 3)).std(axis=0)
    # The kurtosis has the standard error √(24/n), and its reciprocal is nearer to normal.
    least_kurtosis = 1 / (1 / 3 + error * np.sqrt(24) / 9)
    return (np.abs(skewness) <= error * skewness_spread) & (kurtosis > least_kurtosis)


def nearest_rows(table: np.ndarray, count: int) -> np.ndarray:
    """Each row's `count` nearest others, in no order. For a few hundred rows: nothing compiles."""
    centred = table - table.mean(axis=0)
    squares = np.square(centred).sum(axis=1) - 2 * centred @ centred.T
    np.fill_diagonal(squares, np.inf)
    return np.argpartition(squares, count - 1, axis=1)[:, :count]


def explained_share(given: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each column, the share of its variance that a function of `given` can account for.

    Rows that are nearest in `given` differ by twice the rest (the Gamma test of Stefánsson et al.).
    """
    scores = standardised(columns)
    differences = scores - scores[nearest_rows(given, 1)[:, 0]]
    return scores.var(axis=0) - np.square(differences).mean(axis=0) / 2


def swings(rows: np.ndarray) -> float:
    """How often the busiest column goes from its lowest quarter to its highest and back."""
    low, high = np.quantile(rows, [0.25, 0.75], axis=0)
    sides = (rows > high).astype(int) - (rows < low)
    widest = sides.T[high - low >= (high - low).max() / 2]
    return max(np.count_nonzero(np.diff(side[side != 0])) for side in widest) / 2


def is_uniform(values: np.ndarray, low: float, high: float, level: float = 0.001) -> bool:
    """Kolmogorov's test, which a uniform sample fails with the chance `level`."""
    lag = np.abs(np.sort(values) - np.linspace(low, high, len(values))).max()
    return bool(lag < (high - low) * np.sqrt(np.log(2 / level) / (2 * len(values))))

"""A matrix too wide to hold, such as cells by genes, by its most variable columns."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from ...engine import cloud, work
from ...engine.errors import InputError
from ...engine.parameters import AUTO
from ...engine.prepare.column_values import is_whole
from .blocks import Matrix, columns_of
from .options import COORDINATE, NO, ReadOptions
from .roles import matching_columns
from .table import Table, check_size, complex_numbers, told_apart

#: Keys of a cloud's `reading`: the columns left in the file, a checksum of the matrix that holds
#: them, and the name of that array if it is not the one that was read.
OTHER_COLUMNS, FINGERPRINT, OTHER_ARRAY = "other_columns", "fingerprint", "other_array"
#: The usual number of variable genes, and the fewest that a very long matrix is left with.
_MOST_COLUMNS, _FEWEST_COLUMNS = 2000, 200
#: These fill 400 MB, of which preparation makes a few copies.
_MOST_VALUES = 50_000_000
#: Each column has a name and a few sums. No assay has more features than this.
_WIDEST = 5_000_000


def applies(shape: Sequence[int], options: ReadOptions, is_sparse: bool = True) -> bool:
    """Whether a matrix of this shape is read through some of its columns."""
    if len(shape) != 2 or options.most_variable is None:
        return False
    rows, width = map(int, shape[::-1] if options.transpose else shape)
    if width > _WIDEST or rows > cloud.MAX_VALUES:
        return False
    if options.most_variable != AUTO:
        return True
    is_wide = is_sparse and width > _MOST_COLUMNS and rows * width > _MOST_VALUES
    fits = rows * _FEWEST_COLUMNS <= cloud.MAX_VALUES
    return fits and (is_wide or rows * width > cloud.MAX_VALUES)


def may_be_distances(shape: Sequence[int], options: ReadOptions) -> bool:
    """A square matrix with no names for its columns may be a graph, which must stay whole."""
    return shape[0] == shape[1] and options.distance_matrix != NO and options.most_variable == AUTO


def table_of(
    matrix: Matrix,
    options: ReadOptions,
    limit: int | None,
    headings: Sequence[str] = (),
    taken: Collection[str] = (),
) -> Table:
    """The most variable columns, or those named as coordinates, and any that have another role.

    No column gets one of the names that are `taken`.
    """
    if matrix.dtype.kind == "c":
        raise complex_numbers("The array")
    matrix = matrix.transposed() if options.transpose else matrix
    rows, width = matrix.shape
    names = distinct_names(headings, width, taken)
    named = _named_columns(names, options)
    count = options.most_variable
    if count == AUTO:
        count = int(np.clip(_MOST_VALUES // rows, _FEWEST_COLUMNS, _MOST_COLUMNS))
    check_size(rows, len(named) + (0 if options.coordinates else min(count or width, width)))
    best, how = np.empty(0, int), [f"the columns named, of {width:,}"]
    if not options.coordinates:
        with work.stage(0, 0.6):
            scores, measure = variability(matrix)
        scores[named] = -np.inf
        best = np.argsort(-scores, kind="stable")[:count]
        best = best[scores[best] > -np.inf]
        if not len(best):
            raise InputError("No column of the matrix varies, so all its rows are equal.")
        how = [f"the {len(best):,} most variable of {width:,} columns, by {measure}"]
    kept = np.union1d(best, named)
    with work.stage(0.6, 1):
        table = Table(columns_of(matrix, kept)[:limit], [names[column] for column in kept], how=how)
    table.roles = dict.fromkeys(range(len(kept)), COORDINATE)
    table.is_transposed = options.transpose
    table.resolved["most_variable"] = count
    others = np.delete(np.array(names, object), kept).tolist()
    table.about_file = {OTHER_COLUMNS: others, FINGERPRINT: matrix.fingerprint()}
    return table


def variability(matrix: Matrix) -> tuple[np.ndarray, str]:
    """A score for each column, which is −∞ if it is constant, and the name of the measure."""
    rows, width = matrix.shape
    totals, (sums, squares, scaled_squares) = np.zeros(rows), np.zeros((3, width))
    are_counts = True
    if not matrix.by_rows:
        with work.uncounted():
            for *_, block in matrix.blocks():
                totals += block.sum(axis=1)
    for some, columns, block in matrix.blocks():
        if matrix.by_rows:
            totals[some] = block.sum(axis=1)
        are_counts = are_counts and not (block.data < 0).any() and is_whole(block.data)
        sums[columns] += block.sum(axis=0)
        block.data **= 2
        squares[columns] += block.sum(axis=0)
        scaled_squares[columns] += (1 / np.maximum(totals[some], 1)) @ block
    variances = squares / rows - (sums / rows) ** 2
    varies = variances > 0
    scores = np.where(varies, variances, -np.inf)
    if not np.isfinite(variances).all():
        # Such a column is kept, so that its bad cells are reported.
        return np.where(np.isfinite(variances), scores, np.inf), "variance"
    if not (are_counts and varies.any()):
        return scores, "variance"
    scores[varies] = _excess_over_noise(sums[varies], scaled_squares[varies], totals[totals > 0])
    return scores, "their excess over counting noise"


def _excess_over_noise(
    sums: np.ndarray, scaled_squares: np.ndarray, totals: np.ndarray
) -> np.ndarray:
    """By how many standard errors each column's Pearson residuals vary more than noise would.

    A count x is expected to be μ = row total × column's share. Then Σ(x − μ)²/μ = Σx²/μ − Σx, to
    which only the stored entries add. Its mean over the rows is 1 + α·mean for negative binomial
    noise, and α is that of the median column, as most columns hold nothing but noise.
    """
    rows, means = len(totals), sums / len(totals)
    dispersions = (scaled_squares * totals.sum() / sums - sums) / rows
    is_common = means >= np.median(means)
    overdispersion = max(0, np.median((dispersions[is_common] - 1) / means[is_common]))
    # A squared Poisson residual has the variance 2 + 1/μ, so a rare column needs a larger excess.
    errors = np.sqrt((2 + np.mean(totals.mean() / totals) / means) / rows)
    return (dispersions / (1 + overdispersion * means) - 1) / errors


def distinct_names(headings: Sequence[str], width: int, taken: Collection[str]) -> list[str]:
    """No two are alike, and none depends on which columns are kept."""
    if len(headings) != width:
        headings = [""] * width
    return told_apart([heading or f"x{n}" for n, heading in enumerate(headings, 1)], taken)


def _named_columns(names: list[str], options: ReadOptions) -> np.ndarray:
    found = []
    places = {name: place for place, name in enumerate(names)}
    for reference in options.named_columns:
        if reference in places:
            found.append(places[reference])
        elif re.fullmatch(r"\d+(-\d+)?", reference):
            raise InputError(
                f"Only some columns of this wide matrix are read, so {reference} is ambiguous. "
                f"Give their names, such as {names[0]}."
            )
        else:
            with suppress(InputError):  # It may be one of the labels.
                found += matching_columns(names, [reference])
    return np.unique(found).astype(int)

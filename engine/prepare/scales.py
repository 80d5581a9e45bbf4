"""One scale for columns that are in different units."""

from dataclasses import dataclass, replace

import numpy as np

from ..cloud import LARGEST_VALUE, SMALLEST_EXTENT
from ..errors import InputError
from ..parameters import AUTO, Auto, Reals, declare
from .column_names import is_axis, reading_option
from .column_values import FEWEST_ROWS, ROUNDING_ERROR, explained_share, extents, is_noise, some_of
from .hidden_columns import ALIKE, Hidden, are_equal, hidden_columns
from .step import Draft, Evidence, StepType, Transformed
from .units import Unit, is_worded, stated_unit, units_of

#: How many times smaller than the widest a column must be to be lost, by the kind of evidence:
#: units in the names, quantities in the names, values that look measured, and structure alone.
#: Ordinary shapes reach the third: a thin torus is ten times as wide as it is high.
_STATED, _WORDED, _MEASURED, _BARE = 2, 4, 8, 25
#: A street or a landscape is often this much wider than high. From cm to m is a factor of 100.
_FLATTEST_SCENE = 75
#: How many spreads from zero a positive quantity lies: most vary by 1 %, and air pressure by less.
_FURTHEST, _FURTHEST_IF_NAMED = 100, 1000
#: Error takes a few rows of a positive quantity below zero, and a table may have a signed one.
_MOST_NEGATIVE, _LEAST_POSITIVE = 0.05, 0.75
#: In standard deviations: a side spans 3.5, a disk 4, and a hundred draws from a bell 5.
_WIDEST_SHAPE = 4.5
#: A mean this many deviations above the median shows a tail, as a skewness of 0.75 gives.
_TAILED = 1 / 8
#: Wider tables are images, spectra or panels of genes, unless their names state units. Among
#: thousands of genes, some names only seem to.
_MOST_COLUMNS, _MOST_WITH_UNITS = 100, 1000
#: Fewer columns may well differ in unit and still change size gradually.
_FEWEST_IN_SERIES = 16
#: Values beyond these quantiles are pulled in, so that a few wild ones do not set the scale.
_KEPT_QUANTILES = 0.01, 0.99
#: These leave every column in one unit.
_EVENING_STEPS = frozenset(("alignment", "periodic-box", "logarithm", "counts"))


@dataclass(frozen=True)
class Parameters:
    divisors: tuple[float, ...] | Auto = declare(
        Reals(AUTO, "What each coordinate is divided by; auto is its spread.", above=0)
    )


def scales(draft: Draft, parameters: Parameters) -> Transformed:
    """Each column is divided by its standard deviation, with the outer 1 % at each end pulled in.

    Columns that share a unit are all divided by that of their widest, and keep their proportions.
    """
    cloud = draft.cloud
    some = some_of(cloud.points)
    units, spreads = units_of(cloud.columns), _spreads(some)
    if parameters.divisors != AUTO:
        divisors = np.array(parameters.divisors)
    elif len({unit.kind for unit in units}) > 1:
        divisors = _shared(spreads, units)
    else:
        divisors = np.where(spreads > 0, spreads, 1)
    if len(divisors) != len(cloud.columns):
        raise InputError(f"Give one divisor for each of the {len(cloud.columns):,} coordinates.")
    if not _fit(cloud.points, divisors):
        raise InputError(f"The divisors give values beyond {LARGEST_VALUE:g}.")
    by_name = dict(zip(cloud.columns, divisors.tolist(), strict=True))
    total = {name: earlier * by_name[name] for name, earlier in draft.divisors.items()}
    is_standard = np.isclose((spreads / divisors).max(), 1, rtol=0.01)
    unit = "standard deviations" if is_standard else "rescaled units"
    scaled = draft.with_points(cloud.points / divisors, divisors=total, unit=unit)
    used = replace(parameters, divisors=tuple(by_name.values()))
    return Transformed(scaled, used, "Put the columns on one scale")


def evidence(draft: Draft) -> Evidence | None:
    cloud = draft.cloud
    if _EVENING_STEPS & draft.applied.keys() or len(cloud.columns) > _MOST_WITH_UNITS:
        return None
    if len(cloud.columns) > _MOST_COLUMNS and not any(map(stated_unit, cloud.columns)):
        return None
    if reading_option(cloud, "standardise") or reading_option(cloud, "align"):
        return None
    some = some_of(cloud.points)
    varies = extents(some) > np.maximum(ROUNDING_ERROR * np.abs(some).max(axis=0), SMALLEST_EXTENT)
    if varies.sum() < 2:
        return None
    names = [name for name, is_kept in zip(cloud.columns, varies, strict=True) if is_kept]
    found = _weigh(some[:, varies], names)
    if found is None:
        return None
    divisors = np.full(len(varies), found.parameters["divisors"].max())
    divisors[varies] = [float(f"{value:.4g}") for value in found.parameters["divisors"]]
    is_usable = _fit(cloud.points, divisors)
    return found._replace(parameters={"divisors": divisors.tolist()}) if is_usable else None


def _weigh(table: np.ndarray, names: list[str]) -> Evidence | None:
    units, spreads = units_of(names), _spreads(table)
    shared = _shared(spreads, units)
    widest = int(np.argmax(np.where(shared == shared.max(), spreads, 0)))

    def case(lost: np.ndarray, why: str, divisors: np.ndarray) -> Evidence:
        narrowest = int(np.argmin(np.where(lost, spreads, np.inf)))
        ratio = float(f"{spreads[widest] / spreads[narrowest]:.2g}")
        seen = f"“{names[widest]}” spreads {ratio:,.10g} times as far as “{names[narrowest]}”"
        return Evidence(f"{seen}, {why}.", {"divisors": divisors})

    stated = {(unit.kind, unit.factor) for unit in units if unit.is_stated}
    if len(stated) > 1 and shared.max() > _STATED * shared.min():
        if len({unit.kind for unit in units}) == 1:
            return Evidence("The headings give different units of length.", {"divisors": shared})
        return case(shared == shared.min(), "and the headings give different units", shared)
    if len(table) < FEWEST_ROWS or len(names) > _MOST_COLUMNS:
        return None
    off_axis = [name for name in names if not is_axis(name)]
    is_named = bool(stated) or 2 * sum(map(is_worded, off_axis)) > len(off_axis)
    # Wild values in a small column already count in distances, so its plain deviation decides.
    smallness = shared.max() / _shared(np.maximum(spreads, table.std(axis=0)), units)
    is_small = smallness > (_WORDED if is_named else _MEASURED)
    if not is_small.any() or is_small.all() or _is_one_series(table, spreads):
        return None
    if not is_named and _is_scene(table, is_small, smallness):
        return None
    hidden, sizes = hidden_columns(table, is_small, not is_named), _sizes(table, spreads)
    padding = _padding(table[:, ~is_small], spreads, sizes, hidden, is_named)
    lost = hidden.any & ~padding
    if not lost.any():
        return None
    if is_named:
        return case(lost, "and the headings name different quantities", _sparing(shared, padding))
    in_proportion = "and their sizes differ likewise, as in different units"
    if _look_measured(table, sizes):
        return case(lost, in_proportion, _sparing(shared, padding))
    lost &= smallness > _BARE
    divisors = _sparing(_by_level(shared), padding)
    if not lost.any():
        return None
    if (lost & hidden.structured).any():
        return case(lost & hidden.structured, "which is more than noise", divisors)
    if _has_levels(spreads[hidden.noise], _BARE):
        return case(lost, "and the columns differ too much in size to be noise", divisors)
    if (lost & hidden.peaked).any() or (~is_small).sum() == 1:
        return case(lost, in_proportion, divisors)
    # Noise is the commoner cause, and magnifying it would add a dimension.
    doubt = case(lost, "which may be a side or only noise", divisors)
    return doubt._replace(doubtful=True, taken=False)


def _sizes(table: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """How many spreads each column's mean lies above zero. Infinite if it takes both signs."""
    is_positive = np.quantile(table, _MOST_NEGATIVE, axis=0) >= 0
    return np.where(is_positive, table.mean(axis=0) / spreads, np.inf)


def _look_measured(table: np.ndarray, sizes: np.ndarray) -> bool:
    """Whether most columns are positive quantities, with a peak or a tail as no shape's have."""
    has_tail = np.median(table, axis=0) < table.mean(axis=0) - _TAILED * table.std(axis=0)
    is_bell = is_noise(table) & ~_is_bounded(table)
    return bool((sizes < _FURTHEST).mean() >= _LEAST_POSITIVE and (is_bell | has_tail).mean() > 0.5)


def _padding(
    large: np.ndarray, spreads: np.ndarray, sizes: np.ndarray, hidden: Hidden, is_named: bool
) -> np.ndarray:
    """The small columns that hold only noise, as opposed to a quantity that varies at random."""
    noise = hidden.noise
    if are_equal(spreads[noise], len(large)):
        return noise
    is_bounded = _is_bounded(large).all()
    # Noise is noise only beside a shape: a lone column, or a bell, is no more of one than it is.
    is_shapeless = large.shape[1] == 1 or (is_noise(large).all() and not is_bounded)
    if is_shapeless and (is_named or _has_levels(spreads[noise], _BARE)):
        return np.zeros_like(noise)
    if is_named:
        return noise & (sizes > _FURTHEST_IF_NAMED)
    # A side in another unit lies as far from zero, for its length, as the longest side does.
    is_side = hidden.flat & (sizes < ALIKE * min(sizes[spreads.argmax()], _FURTHEST))
    is_among_quantities = hidden.structured.any() or not is_bounded
    return noise & ~(is_side | (is_among_quantities & (sizes < _FURTHEST)))


def _is_bounded(table: np.ndarray) -> np.ndarray:
    """For each column, whether it stops short as a shape's does, where a bell has tails."""
    return extents(table) < _WIDEST_SHAPE * table.std(axis=0)


def _is_scene(table: np.ndarray, is_small: np.ndarray, smallness: np.ndarray) -> bool:
    """Whether the table reads as x and y of some ground, and a height in the same unit."""
    if is_small.tolist() != [False, False, True] or not _is_bounded(table[:, :2]).all():
        return False
    return bool(
        smallness[2] < _FLATTEST_SCENE or explained_share(table[:, :2], table[:, 2:])[0] > 0.5
    )


def _is_one_series(table: np.ndarray, spreads: np.ndarray) -> bool:
    """Whether many columns start from one floor, as pixels do, or change size only gradually."""
    if len(spreads) < _FEWEST_IN_SERIES:
        return False
    lowest = table.min(axis=0)
    is_gradual = np.abs(np.diff(np.log(spreads))).max() < np.log(ALIKE)
    return bool(is_gradual or (lowest == lowest.min()).mean() > 0.5)


def _has_levels(spreads: np.ndarray, ratio: float = ALIKE) -> bool:
    return len(spreads) > 1 and bool(spreads.max() > ratio * spreads.min())


def _spreads(table: np.ndarray) -> np.ndarray:
    shifted = table - table[0]
    low, high = np.quantile(shifted, _KEPT_QUANTILES, axis=0)
    return np.where(high > low, shifted.clip(low, high).std(axis=0), shifted.std(axis=0))


def _shared(spreads: np.ndarray, units: list[Unit]) -> np.ndarray:
    """For each column, the spread of the widest of its kind, in the column's own unit."""
    widest: dict[str, float] = {}
    for spread, unit in zip(spreads, units, strict=True):
        widest[unit.kind] = max(widest.get(unit.kind, 0), spread * unit.factor)
    return np.array([widest[unit.kind] / unit.factor or 1 for unit in units])


def _by_level(spreads: np.ndarray) -> np.ndarray:
    """Where the spreads fall into tight groups far apart, each group is taken to share a unit."""
    rising = np.sort(spreads)
    levels = np.split(rising, np.flatnonzero(rising[1:] > _MEASURED * rising[:-1]) + 1)
    if any(map(_has_levels, levels)):
        return spreads
    tops = np.array([level[-1] for level in levels])
    return tops[np.searchsorted(tops, spreads)]


def _sparing(divisors: np.ndarray, padding: np.ndarray) -> np.ndarray:
    """Padding takes the least divisor that keeps it small, so that it never becomes a direction."""
    if not padding.any():
        return divisors
    real = divisors[~padding]
    ample = real[real > _MEASURED * divisors[padding].max()]
    return np.where(padding, ample.min() if len(ample) else real.max(), divisors)


def _fit(points: np.ndarray, divisors: np.ndarray) -> bool:
    sizes = np.maximum(points.max(axis=0), -points.min(axis=0))
    return bool((sizes / LARGEST_VALUE < divisors).all())


STEP = StepType("Scales", Parameters, scales, evidence)

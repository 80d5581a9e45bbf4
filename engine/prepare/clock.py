"""Telling a clock from a coordinate, and putting the rows in its order."""

import re
from typing import NamedTuple

import numpy as np

from ..cloud import Cloud
from .column_names import is_axis, named_columns, word_set, words
from .column_values import (
    COMPARED_ROWS,
    FEWEST_ROWS,
    extents,
    is_noise,
    is_uniform,
    is_whole,
    some_of,
    swings,
)

Runs = tuple[np.ndarray, ...]

_TIME_WORDS = word_set(
    "time times timestamp datetime date frame frames timestep timepoint iteration mjd"
)
# These name a clock only if the values behave as one: t is also a fourth axis, and days a duration.
_POSSIBLE_TIME_WORDS = word_set(
    "t ts it iter step tick epoch sample elapsed clock cycle year month week day days hour hours "
    "minute minutes second seconds sec secs ms millis"
)
_QUALIFIERS = word_set(
    "s ms us µs ns ps fs sec secs seconds min minutes h hr hours d days yr in utc gmt local unix "
    "posix epoch gps serial excel stamp step point index idx number num no id elapsed sim "
    "simulation sample acquisition"
)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
#: Seconds since 1970 for the years 1989 to 2065, and a spreadsheet's days for 1968 to 2064.
_EPOCH_SECONDS, _SERIAL_DAYS = (6e8, 3e9), (25_000, 60_000)
#: Dates span under this share of their size, which is 30 years. Sorted prices spread further.
_WIDEST_DATES = 0.25
#: Values in random order rise for two rows at a time, and almost never for eight on average.
SHORTEST_RUN = 8
#: A clock with gaps, as for weekends, still takes its usual step this often, to within this share.
_USUAL_STEP_SHARE, _JITTER = 0.7, 0.1
#: How many times the other columns' extent a clock spans. Tubes and strips are seldom longer.
_LONG, _LONG_IF_UNEVEN, _VERY_LONG = 5, 20, 100
#: A helix or a wave is drawn with up to about ten turns; a recording has more.
_MOST_DRAWN_TURNS = 12
#: With fewer turns, no state is seen twice, so it is a curve with or without the clock.
_FEWEST_RECORDED_TURNS = 1.5
#: An evenly sampled side of a shape is within this share of the length of another side.
_SAME_SIDE = 0.5
#: Noise that was added to a whole curve is alike in every column. A clock has this much less.
_QUIETER = 10
#: To bound the time, so many columns are tried as the clock, each beside so many of the widest.
_JUDGED_COLUMNS = 8


class Clock(NamedTuple):
    name: str
    #: A clause, such as "t rises in even steps".
    reason: str
    doubtful: bool = False
    #: If it is doubtful, whether it is likelier a clock than a coordinate.
    likely: bool = True


class _Rise(NamedTuple):
    """How a column rises. Its `length` is its `extent` over the largest of the other columns'."""

    extent: float
    length: float
    is_even: bool
    #: Row by row, in even steps of at most two digits.
    is_round: bool
    #: In even, whole steps.
    counts: bool
    #: In even steps without noise, beside columns that have some.
    is_quiet: bool


def runs_of(times: np.ndarray, cloud: Cloud) -> Runs | None:
    """The rows in time order, for each run of the clock. None if the times give no one order."""
    restarts = _restarts(times)
    as_they_stand = None if restarts is None else tuple(np.split(np.arange(len(times)), restarts))
    if as_they_stand and _mostly_rises(times):
        return as_they_stand
    order = np.argsort(times, kind="stable")
    if _mostly_rises(times[order]):
        return (order,)
    return _tracks(times, cloud) or as_they_stand


def finest(cloud: Cloud, names: list[str]) -> str | None:
    """Of several clocks, such as a time and a frame, the one that orders the rows.

    None if it only counts within another that never falls, as the day does within the year.
    """
    columns = {name: cloud.points[:, cloud.columns.index(name)] for name in names}
    if len(names) < 2:
        return next(iter(names), None)
    name = max(names, key=lambda name: len(np.unique(columns[name])))
    falls = {name: (np.diff(times) < 0).any() for name, times in columns.items()}
    return None if falls[name] and not all(falls.values()) else name


def label_clock(cloud: Cloud) -> tuple[str, Runs] | None:
    """The first label that tells the time, with its runs."""
    for name, values in cloud.labels.items():
        is_dated = values.dtype.kind == "M" or _ISO_DATE.fullmatch(str(values[0]))
        times = as_times(values) if is_dated or _is_time_name(name) else None
        if times is not None and (runs := runs_of(times, cloud)):
            return name, runs
    return None


def as_times(values: np.ndarray) -> np.ndarray | None:
    """Numbers in the order of these numbers or ISO dates. None if there is any other value."""
    if values.dtype.kind in "iuf":
        return values.astype(float) if np.isfinite(values).all() else None
    distinct, ranks = np.unique(values.astype(str), return_inverse=True)
    # Anything else sorts before the dates or after them, so the two ends tell.
    are_dates = all(map(_ISO_DATE.fullmatch, distinct[[0, -1]]))
    return ranks.astype(float) if are_dates else None


def named_clocks(cloud: Cloud) -> list[Clock]:
    found = []
    for name, values in named_columns(cloud, _TIME_WORDS | _POSSIBLE_TIME_WORDS).items():
        parts = words(name)
        if _is_time_name(name):
            found.append(Clock(name, f"“{name}” is named as a time"))
        elif parts & _POSSIBLE_TIME_WORDS and parts <= _POSSIBLE_TIME_WORDS | _QUALIFIERS:
            is_numbered = any(map(str.isdigit, name))
            if not is_numbered and (_rises(values) or _ticks(values)):
                found.append(Clock(name, f"“{name}” is named as a time and runs like a clock"))
        elif parts & _TIME_WORDS and _rises(values) and _has_usual_step(np.diff(values)):
            found.append(Clock(name, f"“{name}” is named as a time and rises in even steps"))
    return found


def unnamed_clock(cloud: Cloud, among: list[int]) -> Clock | None:
    """The first of these columns whose values are those of a clock beside the others."""
    if len(cloud) < FEWEST_ROWS or len(among) < 2:
        return None
    first_steps = np.diff(cloud.points[: SHORTEST_RUN**2, among], axis=0)
    is_rising = (first_steps > 0).mean(axis=0) >= 1 - 1 / SHORTEST_RUN
    some = some_of(cloud.points, COMPARED_ROWS)[:, among]
    sizes = extents(some)
    # Shuffled rows hide the rise, but not the length.
    is_longest = sizes > _LONG * np.sort(sizes)[-2]
    for place in np.flatnonzero(is_rising | is_longest)[:_JUDGED_COLUMNS]:
        column, name = among[place], cloud.columns[among[place]]
        widest = [p for p in np.argsort(-sizes)[:_JUDGED_COLUMNS] if p != place and sizes[p] > 0]
        if widest and not is_axis(name):
            others = [among[p] for p in widest]
            if clock := _judged(name, cloud.points[:, column], cloud.points, others):
                return clock
    return None


def _judged(name: str, times: np.ndarray, points: np.ndarray, others: list[int]) -> Clock | None:
    restarts = _restarts(times)
    if restarts is None:
        run = np.argsort(times)
    else:
        run = max(np.split(np.arange(len(times)), restarts), key=len)
    steps = np.diff(times[run])
    is_even = _has_usual_step(steps)
    if not is_even and restarts is None:
        return None
    rest = points[:, others][run]
    sizes = extents(rest)
    is_grid = restarts is not None and len(restarts) and len(others) <= 2 and not sizes.all()
    if is_grid or not sizes.any() or len(run) < FEWEST_ROWS:
        return None
    length = np.ptp(times) / sizes.max()
    stands_out = np.abs(rest).max() * _LONG < times.min() and (is_even or length > _LONG)
    if stands_out and (dates := _kind_of_dates(times)):
        return Clock(name, f"“{name}” rises through values that are {dates}")
    is_steady = is_uniform(times[run], times[run[0]], times[run[-1]])
    if not is_even and not (length > _LONG_IF_UNEVEN and is_steady):
        return None
    how = "in even steps" if is_even else "steadily"
    span = (
        f"over {length:,.0f} times the extent of the rest"
        if length > _LONG
        else "while the rest do not"
    )
    rest = rest[:, sizes > 0]
    is_round = is_even and restarts is not None and _is_round(np.median(steps))
    judge = _beside_jumping_columns if _jumps(rest) else _beside_smooth_columns
    is_quiet = is_even and _QUIETER * _roughness(times[run]) < _white_noise(rest)
    rise = _Rise(np.ptp(times), length, is_even, is_round, is_even and is_whole(times), is_quiet)
    return judge(Clock(name, f"“{name}” rises {how} {span}"), rise, rest)


def _beside_jumping_columns(clock: Clock, rise: _Rise, rest: np.ndarray) -> Clock | None:
    """The table may also be a tube or a strip, sampled in order along its length."""
    if rise.length < _LONG:
        # Beside columns in large units a clock is not long, but it fits none of their extents.
        fits_a_side = np.isclose(rise.extent, extents(rest), rtol=_SAME_SIDE, atol=0).any()
        if fits_a_side or not rise.is_round or rest.shape[1] == 1:
            return None
        return clock._replace(doubtful=rest.shape[1] == 2)
    if rise.counts or not is_noise(some_of(rest, COMPARED_ROWS)).all():
        return clock._replace(doubtful=not rise.is_even)
    # A straight line with noise looks the same, but is seldom sampled at a round step.
    return clock._replace(doubtful=True) if rise.is_round else None


def _beside_smooth_columns(clock: Clock, rise: _Rise, rest: np.ndarray) -> Clock | None:
    """The table may also be a graph or a helix, which need few columns and have few turns."""
    width, turns = rest.shape[1], swings(rest)
    if turns > _MOST_DRAWN_TURNS and (rise.length > _LONG or (width > 2 and rise.is_even)):
        return clock
    if turns > _MOST_DRAWN_TURNS and rise.is_even and (width == 1 or rise.is_round):
        return clock._replace(doubtful=width > 1 or turns <= 2 * _MOST_DRAWN_TURNS)
    if rise.is_even and width > 1 and rise.length > (_LONG if width > 2 else _VERY_LONG):
        return clock
    # A curve is drawn with a round number of points, and a recording made at a round rate.
    is_recorded = rise.is_round or rise.is_quiet or (rise.is_even and turns > _MOST_DRAWN_TURNS)
    is_open = is_recorded and turns >= _FEWEST_RECORDED_TURNS
    return clock._replace(doubtful=True, likely=False) if is_open else None


def _is_time_name(name: str) -> bool:
    """`time_s` and `GPS time` are; `reaction_time`, `lifetime` and `frame_12` are not."""
    parts = words(name)
    is_numbered = any(map(str.isdigit, name))
    return bool(parts & _TIME_WORDS) and parts <= _TIME_WORDS | _QUALIFIERS and not is_numbered


def _restarts(times: np.ndarray) -> np.ndarray | None:
    """The rows at which the clock starts again. None unless it runs forward between them."""
    restarts = np.flatnonzero(np.diff(times) < 0) + 1
    if len(restarts) and len(times) < SHORTEST_RUN * (len(restarts) + 1):
        return None
    # A step back to the middle of a run is a row out of order, or the fall of a wave.
    run_starts = times[np.append(0, restarts[:-1])] if len(restarts) else times[:0]
    is_back_at_start = 2 * times[restarts] <= run_starts + times[restarts - 1]
    is_single_fall = np.diff(restarts, prepend=0) > 1
    return restarts if (is_back_at_start & is_single_fall).all() else None


def _tracks(times: np.ndarray, cloud: Cloud) -> Runs | None:
    """Where several things are recorded at each time, one run for each value of their label."""
    for values in cloud.labels.values():
        _, track = np.unique(values.astype(str), return_inverse=True)
        order = np.lexsort((times, track))
        is_same = np.diff(track[order]) == 0
        if 0 < track.max() < len(times) / SHORTEST_RUN and np.diff(times[order])[is_same].all():
            return tuple(np.split(order, np.flatnonzero(~is_same) + 1))
    return None


def _mostly_rises(times: np.ndarray) -> bool:
    return bool(np.count_nonzero(np.diff(times) > 0) >= _USUAL_STEP_SHARE * (len(times) - 1))


def _rises(times: np.ndarray) -> bool:
    return len(times) >= SHORTEST_RUN and np.ptp(times) > 0 and _restarts(times) is not None


def _ticks(times: np.ndarray) -> bool:
    """Whether the values, in any order, are evenly spaced and about equally common."""
    distinct, counts = np.unique(times, return_counts=True)
    is_flat = counts.max() <= 2 * np.median(counts)
    return len(distinct) >= SHORTEST_RUN and is_flat and _has_usual_step(np.diff(distinct))


def _has_usual_step(steps: np.ndarray) -> bool:
    usual = np.median(steps)
    return bool(usual > 0 and (np.abs(steps - usual) < _JITTER * usual).mean() >= _USUAL_STEP_SHARE)


def _is_round(step: float) -> bool:
    return bool(np.isclose(float(f"{step:.1e}"), step, rtol=1e-6, atol=0))


def _kind_of_dates(times: np.ndarray) -> str:
    low, high = times.min(), times.max()
    if any(_EPOCH_SECONDS[0] < low / k < high / k < _EPOCH_SECONDS[1] for k in (1, 1e3, 1e6, 1e9)):
        return "Unix times"
    is_narrow = high - low < _WIDEST_DATES * low
    return "a spreadsheet's dates" if is_narrow and _SERIAL_DAYS[0] < low < _SERIAL_DAYS[1] else ""


def _roughness(rows: np.ndarray, order: int = 3) -> float:
    return float(np.sqrt(np.square(np.diff(rows, order, axis=0)).mean()))


def _white_noise(rows: np.ndarray) -> float:
    """Their `_roughness` if it is noise, whose differences grow with their order; or else 0."""
    return rough if (rough := _roughness(rows)) > _roughness(rows, order=2) else 0


def _jumps(rows: np.ndarray) -> bool:
    """Whether successive rows are nearly as far apart as any two (von Neumann's ratio is 2)."""
    return bool(np.square(np.diff(rows, axis=0)).mean(axis=0).sum() > rows.var(axis=0).sum())

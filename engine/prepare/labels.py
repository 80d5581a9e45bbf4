"""Columns that describe a point without placing it: times, classes, colours and intensities."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..cloud import Cloud
from ..errors import InputError
from ..parameters import Words, declare
from . import clock, counts
from .angles import ANGLE_WORDS
from .column_names import (
    CLASS_WORDS,
    is_axis,
    is_label_name,
    is_placeholder,
    named_columns,
    reading_option,
    word_set,
    words,
)
from .column_values import (
    COMPARED_ROWS,
    FEWEST_ROWS,
    as_label,
    extents,
    is_whole,
    nearest_rows,
    some_of,
)
from .step import Draft, Evidence, StepType, Transformed, listed

_GROUP_WORDS = word_set(
    "fold kfold split batch run trial replicate rep subject participant session condition "
    "treatment classification outcome diagnosis sex gender color colour genotype strain cohort "
    "plate well animal mouse patient donor particle track trajectory traj replica walker year"
)
_GROUP_QUALIFIERS = word_set("cv no num number index idx code")
_COLOURS = [("r", "g", "b", "a"), ("red", "green", "blue", "alpha")]
_COLOUR_QUALIFIERS = word_set("color colour diffuse")
_SCAN_WORDS = word_set(
    "intensity reflectance reflectivity remission brightness confidence rgb rgba gray grey return "
    "returns nx ny nz"
)
#: As many as the largest common sets of labelled shapes have, each with this many rows on average.
_MOST_CLASSES, _ROWS_PER_CLASS = 40, 10
#: Fewer equal parts that ignore the other columns are as likely to be parallel sheets.
_FEWEST_FOLDS = 5
#: Cohen's kappa between a row's class and its nearest row's: 0 by chance, and 1 at best.
_LEAST_AGREEMENT = 0.5
#: A patch of so many rows of a scanned surface is at most this thick for its width. In a solid it
#: is about 0.7.
_PATCH_ROWS, _THICKEST_PATCH = 12, 0.3
#: A scan is at most this many times as long as wide. Any table in mixed units has thin patches.
_LONGEST_SCAN = 10
#: After x, y and z, a scanner writes an intensity of 16 bits, a colour of three bytes, or both.
_SCAN_WIDTHS, _INTENSITIES, _SHADES = (4, 6, 7), 2**16, 2**8
#: The smallest pictures in use have 4 × 4 pixels.
_FEWEST_PIXELS = 16
#: With two other columns, fewer codes are the heights of lines or sheets in space.
_FEWEST_IN_SPACE = 4
#: What was measured beside a table of counts takes up no more of its columns than this.
_MOST_BESIDE_COUNTS = 0.2
#: A heading in whole degrees reaches three quarters of a turn or more.
_HIGHEST_DEGREES = range(270, 361)


@dataclass(frozen=True)
class Parameters:
    columns: tuple[str, ...] | None = declare(
        Words(None, "The coordinates that become labels.", none="none")
    )
    time: tuple[str, ...] | None = declare(
        Words(None, "The one column or label that orders the rows.", none="none")
    )


def labels(draft: Draft, parameters: Parameters) -> Transformed:
    """The columns stop being coordinates, and can be coloured by.

    A time puts the rows in order for the later steps, in several runs if it starts again.
    """
    cloud, names, actions = draft.cloud, parameters.columns or (), []
    if not names and not parameters.time:
        raise InputError("No column looks like a label. Name some in columns.")
    if names:
        moved = dict(zip(names, cloud.points[:, draft.positions(names)].T, strict=True))
        kept = [place for place, name in enumerate(cloud.columns) if name not in moved]
        if not kept:
            raise InputError("At least one column must stay a coordinate.")
        draft = draft.with_only(kept)
        added = {name: as_label(values) for name, values in moved.items()}
        draft = replace(draft, cloud=replace(draft.cloud, labels=cloud.labels | added))
        actions.append(f"made {listed(names)} {'a label' if len(names) == 1 else 'labels'}")
    if parameters.time:
        draft = replace(draft, runs=clock.runs_of(_times(draft, parameters.time), draft.cloud))
        if draft.runs and (not names or _reorders(draft.runs)):
            runs = f", in {len(draft.runs):,} runs" if len(draft.runs) > 1 else ""
            actions.append(f"ordered the rows by {listed(parameters.time)}{runs}")
        elif not names:
            raise InputError(f"{parameters.time[0]} repeats too often to order the rows.")
    action = " and ".join(actions)
    return Transformed(draft, parameters, action[0].upper() + action[1:])


def time_runs(draft: Draft) -> clock.Runs | None:
    """`draft.runs`, also where a label gives a time and the rows already stand in its order."""
    if draft.runs:
        return draft.runs
    found = clock.label_clock(draft.cloud)
    return found[1] if found and not _reorders(found[1]) else None


def evidence(draft: Draft) -> Evidence | None:
    cloud = draft.cloud
    reasons: dict[str, str] = {}
    clocks, doubts = list[clock.Clock](), list[bool]()

    def rest() -> list[int]:
        return [place for place, name in enumerate(cloud.columns) if name not in reasons]

    def add(found: dict[str, str], doubtful: bool = False) -> bool:
        """Unless no coordinate that varies would be left."""
        if not found or not any(
            np.ptp(cloud.points[:, p]) for p in rest() if cloud.columns[p] not in found
        ):
            return False
        reasons.update(found)
        doubts.append(doubtful)
        return True

    unnamed = None
    if not reading_option(cloud, "coordinates"):
        clocks = [c for c in clock.named_clocks(cloud) if add({c.name: c.reason})]
        add(_named_classes(cloud))
        add(_named_appearance(cloud, rest()))
        unnamed = None if clocks else clock.unnamed_clock(cloud, rest())
        if unnamed and unnamed.likely and add({unnamed.name: unnamed.reason}, unnamed.doubtful):
            clocks = [unnamed]
        if len(cloud) >= FEWEST_ROWS:
            some = some_of(cloud.points, COMPARED_ROWS)
            add(_unnamed_appearance(cloud, some, rest()))
            add(_beside_counts(draft, some, rest()))
            for end in (-1, -1, 0):
                add(*_unnamed_class(cloud, some, rest(), end))
    if unnamed and not unnamed.likely and not reasons:
        reason = f"{unnamed.reason}, as a clock does, but so does the axis of a graph or a helix."
        found: dict[str, Any] = {"columns": [unnamed.name], "time": [unnamed.name]}
        return Evidence(reason, found, doubtful=True, taken=False)
    time = clock.finest(cloud, [each.name for each in clocks])
    clauses = list(dict.fromkeys(reasons.values()))
    if not clocks and (labelled := clock.label_clock(cloud)) and _reorders(labelled[1]):
        time = labelled[0]
        clauses.append(f"“{time}” gives a time that does not simply rise from row to row")
    if not clauses:
        return None
    found = {"columns": list(reasons) or None, "time": [time] if time else None}
    is_doubtful = bool(doubts) and all(doubts)
    return Evidence("; ".join(clauses) + ".", found, is_doubtful)


def _times(draft: Draft, names: tuple[str, ...]) -> np.ndarray:
    if len(names) > 1:
        raise InputError(f"Only one column can order the rows; got {listed(names)}.")
    if names[0] not in draft.cloud.labels:
        return draft.cloud.points[:, draft.positions(names)[0]]
    if (times := clock.as_times(draft.cloud.labels[names[0]])) is None:
        raise InputError(f"{names[0]} must hold numbers, or dates such as 2024-01-31, in each row.")
    return times


def _reorders(runs: clock.Runs) -> bool:
    return len(runs) > 1 or bool((np.diff(runs[0]) < 0).any())


def _most_classes(cloud: Cloud) -> float:
    return min(_MOST_CLASSES, len(cloud) / _ROWS_PER_CLASS)


def _named_classes(cloud: Cloud) -> dict[str, str]:
    found = {}
    for name, values in named_columns(cloud, _GROUP_WORDS | CLASS_WORDS).items():
        parts = words(name) - _GROUP_QUALIFIERS
        is_group = bool(parts) and parts <= _GROUP_WORDS
        # trial_1, trial_2 and so on are repeated measurements.
        if (is_group or is_label_name(name)) and not any(map(str.isdigit, name)):
            count = len(np.unique(values))
            if is_whole(values) or count <= _most_classes(cloud):
                found[name] = f"“{name}” is named as a class and takes {count:,} values"
    return found


def _named_appearance(cloud: Cloud, among: list[int]) -> dict[str, str]:
    """Colours and what a scanner records, beside the position at which they were seen."""
    names = [cloud.columns[place] for place in among]
    if sum(is_axis(name) or name.lower().startswith(("lat", "lon")) for name in names) < 2:
        return {}
    names = [name for name in names if not is_placeholder(name)]
    by_word = {" ".join(sorted(words(name) - _COLOUR_QUALIFIERS)): name for name in names}
    found = [name for name in names if _SCAN_WORDS & words(name) or name in ("I", "i")]
    found = [name for name in found if not is_axis(name)]
    for channels in _COLOURS:
        if all(channel in by_word for channel in channels[:3]):
            found += [by_word[channel] for channel in channels if channel in by_word]
    return (
        dict.fromkeys(found, f"“{found[0]}” tells how a point looks, not where it is")
        if found
        else {}
    )


def _unnamed_appearance(cloud: Cloud, some: np.ndarray, among: list[int]) -> dict[str, str]:
    """A scanner's layout: x, y and z of a surface, then an intensity, a colour or both."""
    names = [cloud.columns[place] for place in among]
    if len(among) not in _SCAN_WIDTHS or not all(map(is_placeholder, names)):
        return {}
    position, readings = some[:, among[:3]], some[:, among[3:]]
    if not is_whole(readings) or any(map(is_whole, position.T)):
        return {}
    low, high, sizes = readings.min(axis=0), readings.max(axis=0), np.sort(extents(position))
    is_colour = (high < _SHADES) & (len(high) > 1)
    is_reading = (low >= 0) & (is_colour | (2 * low < high)) & (high > _MOST_CLASSES)
    if not (is_reading & (high < _INTENSITIES)).all() or sizes[2] > _LONGEST_SCAN * sizes[1]:
        return {}
    patches = position[nearest_rows(position, _PATCH_ROWS)]
    spreads = np.linalg.svd(patches - patches.mean(axis=1, keepdims=True), compute_uv=False)
    if np.median(spreads[:, 2]) >= _THICKEST_PATCH * np.median(spreads[:, 0]):
        return {}
    reason = f"“{names[3]}” holds whole numbers up to {high[0]:,.0f} after a surface's x, y and z"
    return dict.fromkeys(names[3:], f"{reason}, as a scanner's readings do")


def _beside_counts(draft: Draft, some: np.ndarray, among: list[int]) -> dict[str, str]:
    """The few columns that cannot be counts where all others are, such as an animal's heading."""
    columns = draft.cloud.columns
    is_odd = ((some < 0) | (some != np.trunc(some))).any(axis=0)
    for name, values in named_columns(draft.cloud, ANGLE_WORDS).items():
        is_odd[columns.index(name)] |= values.max() in _HIGHEST_DEGREES
    odd, rest = [columns[p] for p in among if is_odd[p]], [p for p in among if not is_odd[p]]
    if not 0 < len(odd) <= _MOST_BESIDE_COUNTS * len(among):
        return {}
    if not counts.evidence(draft.with_only(rest)):
        return {}
    return dict.fromkeys(odd, f"{listed(odd)} cannot be counts, as the other {len(rest):,} are")


def _unnamed_class(
    cloud: Cloud, some: np.ndarray, among: list[int], end: int
) -> tuple[dict[str, str], bool]:
    """The first or last column if it holds codes, and whether that is in doubt."""
    nothing: tuple[dict[str, str], bool] = {}, False
    name, codes = cloud.columns[among[end]], some[:, among[end]]
    if len(among) <= 2 or is_axis(name) or not is_whole(codes):
        return nothing
    every_code = cloud.points[:, among[end]]
    distinct, sizes = np.unique(every_code, return_counts=True)
    is_counted = distinct[0] in (-1, 0, 1) and (np.diff(distinct) == 1).all()
    most = _most_classes(cloud)
    if not (is_counted or distinct.tolist() == [-1, 1]) or not 2 <= len(distinct) <= most:
        return nothing
    rest = some[:, [place for place in among if place != among[end]]]
    rest = rest[:, extents(rest) > 0]
    levels = np.count_nonzero(np.diff(np.sort(rest, axis=0), axis=0), axis=0) + 1
    is_balanced = sizes.max() <= 2 * sizes.min()
    # Counts, lattices and rounded shapes hold such numbers in every column. Only images have many
    # whole columns and classes of equal size.
    may_be_images = is_balanced and len(levels) >= _FEWEST_PIXELS
    if (
        len(levels) < 2
        or np.median(levels) <= len(distinct)
        or (is_whole(rest) and not may_be_images)
    ):
        return nothing
    if len(levels) == 2 and len(distinct) < _FEWEST_IN_SPACE:
        return nothing
    chance = np.square(sizes / len(cloud)).sum()
    agreement = (codes[nearest_rows(rest / extents(rest), 1)[:, 0]] == codes).mean()
    holds = f"“{name}” holds {len(distinct)} codes"
    if agreement - chance > _LEAST_AGREEMENT * (1 - chance):
        return {name: f"{holds}, and {agreement:.0%} of rows share their nearest row's"}, False
    if is_balanced and len(distinct) >= _FEWEST_FOLDS and levels.min() > len(some) / 2:
        return {name: f"{holds} in equal shares, as folds do"}, True
    return nothing


STEP = StepType("Labels", Parameters, labels, evidence)

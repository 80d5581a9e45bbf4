"""Groups side by side: the classes of a label, several samples, or the classes of each sample."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .. import work
from ..errors import InputError
from ..results import Result
from ..words import in_words
from .groups import Grouping, Row, depends_on_size

#: No group is cut to fewer points, so that one small group does not spoil the others' answers.
_FEWEST_POINTS = 500
#: Half the points lower an estimate of 10 to 15 by about 1.
_MUCH_SMALLER = 0.5
_UNFINISHED = "Not finished yet."
ANSWERS = "dimension", "pieces", "loops"


@dataclass(frozen=True, repr=False)
class Comparison:
    """`rows` has a dict for each group, with its `sample`, its `group`, and its answers.

    For each sample, `results` has what can be stored, once that is whole. `failures` says why a
    sample has no rows.
    """

    by: str | None
    rows: tuple[Row, ...]
    results: tuple[Result | None, ...] = ()
    notes: tuple[str, ...] = ()
    failures: dict[str, str] = field(default_factory=dict)
    #: What the figure calls the label.
    title: str = ""

    @staticmethod
    def of_sample(stored: Result) -> "Comparison":
        """The groups that are stored with one sample."""
        by, rows = stored.requested["by"], tuple({"sample": ""} | row for row in stored.groups)
        return Comparison(by, rows, (stored,), stored.notes, title=by or "")

    @property
    def headings(self) -> dict[str, str]:
        """The keys that tell the rows apart, each with its title."""
        if self.by is None:
            return {"sample": "Sample"}
        several = len(self.results) > 1
        return ({"sample": "Sample"} if several else {}) | {"group": self.title}

    def table(self) -> list[list[Any]]:
        """A heading and the rows, with one plain value in each cell."""
        names = [key for key in self.rows[0] if key not in ("sample", "group")] if self.rows else []
        keys = [*self.headings, *sorted(names, key=lambda key: key.endswith(" text"))]
        return [keys, *([row[key] for key in keys] for row in self.rows)]

    def in_words(self) -> list[list[str]]:
        """A heading and the rows, for people to read."""
        heading = [*self.headings.values(), "Points", *(key.capitalize() for key in ANSWERS)]
        lines = (
            [
                *(row[key] for key in self.headings),
                f"{row['points']:,}",
                *(_cell(row, k) for k in ANSWERS),
            ]
            for row in self.rows
        )
        return [heading, *lines]

    def lines(self) -> list[str]:
        """`in_words`, in columns."""
        table = self.in_words()
        widths = [max(map(len, cells)) for cells in zip(*table, strict=True)]
        return ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table]

    def __repr__(self) -> str:
        return "\n".join([*self.lines(), *self.notes])


def compare(groupings: Sequence[Grouping], equal_sizes: bool = True) -> Comparison:
    """It publishes the comparison so far after each group. If every sample fails, it raises."""
    failures: dict[str, str] = {}

    def follow(steps: Iterable[None]) -> None:
        for _ in steps:
            so_far = _gathered(groupings, failures)
            work.monitor().publish(replace(so_far, notes=(_UNFINISHED,)))

    for done, grouping in enumerate(groupings):
        with work.stage(0.8 * done / len(groupings), 0.8 * (done + 1) / len(groupings)):
            try:
                follow(grouping.answer())
            except InputError as error:
                failures[grouping.name] = str(error)
    if len(failures) == len(groupings):
        raise InputError(next(iter(failures.values()), "There is no sample to compare."))
    size = _common_size(groupings) if equal_sizes else None
    with work.stage(0.8, 0.8, "Reading equally many points"):
        for grouping in groupings:
            follow(grouping.level(size))
    return _gathered(groupings, failures)


def known_comparison(groupings: Sequence[Grouping], equal_sizes: bool) -> Comparison | None:
    """What `compare` would give, if that needs no analysis."""
    size = _common_size(groupings) if equal_sizes else None
    is_known = all(each.result and not each.unlevelled(size) for each in groupings)
    return _gathered(groupings, {}) if is_known else None


def told_apart(names: Iterable[str]) -> list[str]:
    """The names of samples, with a number after each that an earlier one has."""
    distinct: dict[str, None] = {}
    for name in names:
        numbered = (f"{name} ({n})" if n > 1 else name for n in itertools.count(1))
        distinct[next(each for each in numbered if each not in distinct)] = None
    return list(distinct)


def _common_size(groupings: Sequence[Grouping]) -> int:
    sizes = (row["points"] for each in groupings for row in each.full_rows if depends_on_size(row))
    return max(min(sizes, default=0), _FEWEST_POINTS)


def _gathered(groupings: Sequence[Grouping], failures: dict[str, str]) -> Comparison:
    rows = tuple({"sample": each.name} | row for each in groupings for row in each.rows)
    results = {each.name: each.result for each in groupings if each.result}
    notes = [note for result in results.values() for note in result.notes]
    notes += [*_on_sizes(rows), *_on_steps(results)]
    stored = tuple(each.result for each in groupings)
    by = groupings[0].by
    return Comparison(by, rows, stored, tuple(dict.fromkeys(notes)), dict(failures), by or "")


def _on_sizes(rows: Sequence[Row]) -> Iterable[str]:
    if cut := [row["dimension points"] for row in rows if row["dimension points"] < row["points"]]:
        yield (
            f"Dimensions that are not sure grow with the number of points, so each is read from "
            f"at most about {max(cut):,}."
        )
    sizes = [row["dimension points"] for row in rows if depends_on_size(row)]
    if small := [size for size in sizes if size < _MUCH_SMALLER * max(sizes)]:
        yield f"With {max(small):,} points or fewer, a group may read lower than the larger ones."


def _on_steps(results: dict[str, Result]) -> Iterable[str]:
    users: dict[str, list[str]] = {}
    for name, result in results.items():
        for step in result.steps:
            users.setdefault(step["name"], []).append(name)
    # Setting labels aside changes no distance between the coordinates that are left.
    users.pop("labels", None)
    for title, names in users.items():
        if len(names) < len(results):
            yield f"The step “{title}” was applied only to {', '.join(names)}."


def _cell(row: Row, key: str) -> str:
    if row[key] is None:
        return "not found"
    words, low, high = in_words(row[key]), row.get(f"{key} low"), row.get(f"{key} high")
    if low is not None and high is not None and low < high:
        words += f" ({in_words(low)} to {in_words(high)})"
    return f"{words}, {row[f'{key} sureness']}"

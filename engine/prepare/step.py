"""What a step of preparation is, and the table that it works on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from ..cloud import Cloud
from ..errors import InputError
from ..words import in_series

T = TypeVar("T")

#: More names would not leave a sentence readable.
_MOST_LISTED = 4


@dataclass(frozen=True, eq=False)
class Draft:
    """A sample part of the way through its preparation.

    `cloud` always has one row for each row given, in the given order, so that every per-point
    result lines up with the file. Never write to its points: the first draft's are the user's.
    """

    cloud: Cloud
    #: For each coordinate that is still the given column of its name, divided by a number: that
    #: number. Equations can be written in the user's columns only if every coordinate has one.
    divisors: dict[str, float]
    #: The steps applied so far, by name, with their parameters.
    applied: dict[str, Any] = field(default_factory=dict)
    #: The rows in time order, for each run of the clock. None if no column or label gives a time.
    runs: tuple[np.ndarray, ...] | None = None
    #: The rows to analyse, or None for all. Any other gets the answers of the nearest of these.
    analysed: np.ndarray | None = None
    #: What a length is measured in, such as "standard deviations". Empty for the data's own unit.
    unit: str = ""
    #: The standard deviation of the noise in each coordinate, where a step has measured it.
    noise: tuple[float, ...] | None = None
    #: For each row, its distance from the principal axes to which a step has reduced the table.
    off_axes: np.ndarray | None = None
    #: What `once` has worked out. It stays true for as long as no coordinate's values change.
    known: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, given: Cloud) -> Self:
        return cls(given, dict.fromkeys(given.columns, 1.0))

    def once(self, function: Callable[..., T], *arguments: Any) -> T:
        """`function(self, *arguments)`, which is worked out only for the first step that asks."""
        key = function, self.cloud.columns, arguments
        if key not in self.known:
            self.known[key] = function(self, *arguments)
        return self.known[key]

    def with_points(self, points: np.ndarray, columns: Sequence[str] = (), **changes: Any) -> Self:
        """With new coordinates, under the same names unless `columns` are given.

        None of them counts as a given column any more, unless `divisors` is among the changes.
        """
        cloud = replace(self.cloud, points=points, columns=tuple(columns) or self.cloud.columns)
        return replace(self, cloud=cloud, **{"divisors": {}, "noise": None, "known": {}, **changes})

    def with_only(self, positions: Sequence[int]) -> Self:
        """Without the other coordinates."""
        names = [self.cloud.columns[position] for position in positions]
        divisors = {name: self.divisors[name] for name in names if name in self.divisors}
        points = self.cloud.points.take(positions, axis=1)
        return self.with_points(points, names, divisors=divisors, known=self.known)

    def positions(self, names: Sequence[str]) -> list[int]:
        """Where the coordinates of these names stand."""
        known = {name: position for position, name in enumerate(self.cloud.columns)}
        if missing := [name for name in names if name not in known]:
            raise InputError(f"There is no coordinate called {missing[0]!r} at this step.")
        return [known[name] for name in names]


class Evidence(NamedTuple):
    """The case for a step: the `parameters` to take it with, and the `reason` in one sentence.

    Where the data cannot decide, `doubtful` is set, and the findings are worked out both with the
    step and without it. `taken` then says which of the two is the likelier reading. With a
    `caveat`, neither reading can be trusted: every finding is unsure, and gives that sentence.
    """

    reason: str
    parameters: dict[str, Any]
    doubtful: bool = False
    taken: bool = True
    caveat: str = ""


class Transformed(NamedTuple):
    """`parameters` has the automatic ones resolved. `action` is what was done, in a few words."""

    draft: Draft
    parameters: Any
    action: str


@dataclass(frozen=True)
class StepType:
    """A frozen dataclass of declared parameters, and `transform(draft, parameters)`.

    The transform's docstring is the step's entry in the reference. It raises `InputError` if it
    cannot be applied. `evidence` looks at a draft and makes the case for the step, or gives None;
    it runs on every sample, so it must be quick. A step without it is only ever added by hand.
    """

    title: str
    parameters: type
    transform: Callable[[Draft, Any], Transformed]
    evidence: Callable[[Draft], Evidence | None] | None = None


def listed(names: Sequence[str]) -> str:
    """Column names for a sentence, each in quotation marks, or else "12 columns"."""
    if len(names) > _MOST_LISTED:
        return f"{len(names):,} columns"
    return in_series(f"“{name}”" for name in names)

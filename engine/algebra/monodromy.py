"""The degree of each component that a sample lies on, by monodromy and the trace test.

Sample points are carried to one general complex slice. Moving that slice round a loop permutes
the points of each component in it, and so finds new ones. A set of them is a whole component
exactly when its sum moves linearly as the slice moves parallel to itself.
"""

import time
from typing import NamedTuple

import numpy as np

from ..work import progress
from .tracking import Tracker

# The work that an ordinary two-core machine does in a second.
_WORK_PER_SECOND = 2_000_000_000
# The share of the time spent on a lower bound, once the whole degree would take too long.
_LOWER_BOUND_SHARE = 0.05
# Paths end to within 1e-12, and distinct points of a general slice are far apart.
_SAME_POINT = 1e-6
# An end that misses some equation by more than this is no point of a variety.
_INCONSISTENT = 0.02
# A lower bound has no trace test behind it, so it needs ends that miss by less than this.
_CONSISTENT = 1e-4
# A trace must be under this share of what one missing point would leave.
_LEAST_TRACE = 0.05
# A point that each loop finds one time in ten is missed by so many one time in seventy.
_FRUITLESS_LOOPS = 40
# How many sample points are carried to the slice, to tell each component's share.
_SORTED_POINTS = 1000


class Component(NamedTuple):
    """`degree` is a lower bound unless it is `certain`; `share` is of the points given.

    `points` are the rows of those that were followed to it.
    """

    degree: int
    certain: bool
    share: float
    points: np.ndarray


class Budget:
    """Seconds, counted as work so that results repeat. The clock is only a backstop."""

    def __init__(self, tracker: Tracker, seconds: float) -> None:
        self._tracker, self._work = tracker, seconds * _WORK_PER_SECOND
        self._deadline = time.monotonic() + 5 + 10 * seconds

    def paths(self, share: float = 1) -> int:
        """How many more paths there is time for, within this share of it."""
        progress(min(1, self._tracker.work / self._work))
        left = max(share * self._work - self._tracker.work, 0)
        return int(left / self._tracker.path_work) if time.monotonic() < self._deadline else 0


class WitnessSet:
    """Points of the variety in one slice. Points that a loop has joined share an `orbit`."""

    def __init__(
        self, tracker: Tracker, dimension: int, tolerance: float, random: np.random.Generator
    ) -> None:
        self._tracker, self._random, self._tolerance = tracker, random, tolerance
        self._slice = self._general(dimension, tracker.width)
        self.points = np.zeros((0, tracker.width), complex)
        self.orbit = np.zeros(0, int)
        #: Which points are in an orbit that has passed the trace test.
        self.whole = np.zeros(0, bool)
        self.inconsistency = 0.0

    def admit(self, points: np.ndarray) -> np.ndarray:
        """Carry points of the variety here. Returns the index of each, or -1 if it was lost."""
        through = self._general(len(points), *self._slice.shape)
        # A general slice through each point.
        through -= (through @ points[:, :, None]) * points.conj()[:, None, :]
        ends, errors = self._tracker.move(points, through, self._slice)
        self.inconsistency = max(self.inconsistency, np.sort(errors)[len(errors) // 2])
        return self._record(ends, errors)

    def complete(self, budget: Budget) -> None:
        """Loop until every orbit is whole, or the time is up, or loops have long found nothing."""
        fruitless, expected = 0, 0.0
        while not self.whole.all() and fruitless < _FRUITLESS_LOOPS:
            known, paths = len(self.points), budget.paths()
            if paths <= 4 * expected:
                paths = budget.paths(_LOWER_BOUND_SHARE)
            if not paths:
                break
            chosen = self._random.permutation(np.flatnonzero(~self.whole))[: paths // 2 + 1]
            met_again = self._loop(chosen)
            # Capture and recapture: the more known points come up again, the fewer are unknown.
            expected = known * (len(self.points) - known) / (met_again + 1)
            fruitless = fruitless + 1 if len(self.points) == known else 0
            if fruitless and budget.paths() >= np.count_nonzero(~self.whole):
                self._test_traces(together=fruitless > _FRUITLESS_LOOPS // 2)

    def _general(self, *shape: int) -> np.ndarray:
        """Random complex unit rows."""
        rows = self._random.normal(size=(*shape, 2)) @ [1, 1j]
        return rows / np.linalg.norm(rows, axis=-1, keepdims=True)

    def _record(self, ends: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """The index of each end among `points`, which gain the new ones; -1 if it failed."""
        indices = np.full(len(ends), -1)
        for place in np.flatnonzero(errors < _INCONSISTENT):
            if len(self.points):
                overlaps = self.points @ ends[place].conj()
                best = np.abs(overlaps).argmax()
                if np.linalg.norm(self.points[best] - overlaps[best] * ends[place]) < _SAME_POINT:
                    indices[place] = best
                    continue
            indices[place] = len(self.points)
            self.orbit = np.append(self.orbit, len(self.points))
            self.whole = np.append(self.whole, False)
            self.points = np.vstack([self.points, ends[place]])
        return indices

    def _loop(self, chosen: np.ndarray) -> int:
        """Out to another slice, and back by another way: a phase changes the way, not the slice.

        Returns how many points came back as a different one that was already known.
        """
        known = len(self.points)
        away = self._general(*self._slice.shape)
        ends, errors = self._tracker.move(self.points[chosen], self._slice, away)
        arrived = errors < _INCONSISTENT
        back = away * -np.exp(1j * self._random.uniform(-1, 1, (len(away), 1)))
        found = self._record(*self._tracker.move(ends[arrived], back, self._slice))
        for first, second in zip(chosen[arrived], found, strict=True):
            # A path into a whole orbit from outside it must have jumped.
            if second >= 0 and not self.whole[second]:
                self.orbit[self.orbit == self.orbit[second]] = self.orbit[first]
        return int(((found >= 0) & (found < known) & (found != chosen[arrived])).sum())

    def _test_traces(self, together: bool) -> None:
        """Mark the orbits that pass. If `together`, those that pass only jointly become one."""
        unsure = np.flatnonzero(~self.whole)
        # The trace is taken where ⟨affine, x⟩ = 1, so adding `affine` moves a slice in parallel.
        affine = self._general(self._tracker.width)
        shift = np.zeros_like(self._slice)
        shift[:1] = affine
        here = self.points[unsure]
        before, errors_before = self._tracker.move(here, self._slice, self._slice - shift)
        after, errors_after = self._tracker.move(here, self._slice, self._slice + shift)
        before, here, after = (each / (each @ affine)[:, None] for each in (before, here, after))
        bends = before + after - 2 * here
        sizes = np.linalg.norm([before, here, after], axis=2).max(axis=0)
        errors = np.maximum(errors_before, errors_after)
        groups = [self.orbit[unsure] == orbit for orbit in np.unique(self.orbit[unsure])]
        if together:
            groups.append(np.ones(len(unsure), bool))
        for group in groups:
            members = unsure[group]
            if errors[group].max() >= _INCONSISTENT or self.whole[members].any():
                continue
            slack = ((self._tolerance + 10 * errors[group]) * sizes[group]).sum()
            least = np.linalg.norm(bends[group], axis=1).min() if group.sum() > 1 else 0.02
            if np.linalg.norm(bends[group].sum(axis=0)) < min(slack, _LEAST_TRACE * least):
                self.whole[members], self.orbit[members] = True, self.orbit[members[0]]


def find_components(
    tracker: Tracker,
    sample: np.ndarray,
    starts: np.ndarray,
    dimension: int,
    noise: float,
    seconds: float,
    random: np.random.Generator,
) -> list[Component] | None:
    """The components through the rows `starts` of `sample`, with their shares of it.

    All those that are not certain count as one. None means that the equations are too
    inconsistent to define a variety.
    """
    witnesses = WitnessSet(tracker, dimension, np.clip(100 * noise, 1e-8, 1e-4), random)
    followed = starts
    homes = witnesses.admit(tracker.lift(sample[followed]))
    if witnesses.inconsistency > _INCONSISTENT / 2:
        return None
    # The clock starts after the first paths, which may have had to compile the tracker.
    budget = Budget(tracker, seconds)
    witnesses.complete(budget)
    if len(set(np.where(witnesses.whole, witnesses.orbit, -1))) > 1 and (paths := budget.paths()):
        followed = np.arange(min(paths, _SORTED_POINTS, len(sample)))
        homes = witnesses.admit(tracker.lift(sample[followed]))
        witnesses.complete(budget)
    if not witnesses.whole.all() and witnesses.inconsistency > _CONSISTENT:
        return None
    orbit = np.where(witnesses.whole, witnesses.orbit, -1)
    followed, homes = followed[homes >= 0], orbit[homes[homes >= 0]]
    found = []
    for label, degree in zip(*np.unique(orbit, return_counts=True), strict=True):
        points = followed[homes == label]
        found.append(
            Component(int(degree), bool(label >= 0), len(points) / max(len(homes), 1), points)
        )
    # Where another component of the zero set crosses the shape, noise puts a few points on it.
    least_share = min(np.sqrt(noise), 0.5 / len(found), 0.02) if noise > 1e-10 else 0
    return [component for component in found if component.share > least_share]

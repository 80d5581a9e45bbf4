"""Blank cells, filled from the nearest rows. docs/input.md gives the method.

The mean of the nearest rows would lie inside a curved shape, and between its sheets where the
known cells fit several. So one nearest row picks the sheet, and a quadratic is fitted round it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from .. import work
from ..space.neighbours import Index
from .column_values import is_whole

#: Rows in one fit: about twice the terms of a quadratic in one, two and three variables.
_PATCH_SIZES = (6, 12, 24)
_PATCH = max(_PATCH_SIZES)
#: From interpolation, for exact data, to nearly the patch's mean, for pure noise.
_RIDGES = (1e-8, 1e-5, 1e-3, 0.03, 1.0, 30.0)
#: A column with no more values than the months may be a class, with no value in between.
_MOST_CLASSES = 12
#: A clock may stand still, and start again with each run of this many rows or more.
_FEWEST_TICKS = 10
#: The weights of a clock or a class: at first it only breaks ties, and at most it rules alone.
_TIE_BREAKING, _RULING = 1e-3, 100.0
#: Other weights must do better by this many standard errors, as a dozen are tried.
_STANDARD_ERRORS = 3.0
#: In standard deviations of a column: the error of a solve at the least ridge.
_NEGLIGIBLE = 1e-7
#: What bounds the time: about a second's worth of each kind of work.
_TRIAL_ROWS, _MOST_SUSPECTS, _CHUNK_VALUES = 300, 6, 1_000_000
_PAIR_BUDGET, _DONOR_VALUES, _FEWEST_DONORS, _MOST_DONORS = 4e8, 1_000_000, 500, 20_000
#: A pair of rows costs about as much as this many of its coordinates.
_PAIR_COST = 30
#: With this share of the donors wanted, complete rows lie under twice as far apart on a surface.
_ENOUGH_COMPLETE = 1 / 3
#: Rounds in which donors with blanks are filled from each other.
_ROUNDS = 3


def filled(values: np.ndarray) -> np.ndarray:
    """A copy with a number for each NaN. Every row and every column must have a known cell."""
    table = values.copy()
    whole = np.array([is_whole(column) for column in table.T])
    for column in table.T:
        _interpolate_if_sorted(column)
    blank = np.isnan(table)
    if blank.any():
        _fill_from_neighbours(table, blank, whole)
    table[:, whole] = np.round(table[:, whole])
    return table


def _known(column: np.ndarray) -> np.ndarray:
    return column[~np.isnan(column)]


def _interpolate_if_sorted(column: np.ndarray) -> None:
    """In a column that only rises or only falls, a cell lies between those above and below it."""
    blank = np.isnan(column)
    rows, steps = np.flatnonzero(~blank), np.diff(column[~blank])
    if blank.any() and len(rows) >= _FEWEST_TICKS and (steps.min() > 0 or steps.max() < 0):
        wanted = np.flatnonzero(blank)
        after = np.clip(np.searchsorted(rows, wanted), 1, len(rows) - 1)
        slopes = (steps / np.diff(rows))[after - 1]
        column[wanted] = column[rows[after]] + slopes * (wanted - rows[after])


def _fill_from_neighbours(table: np.ndarray, blank: np.ndarray, whole: np.ndarray) -> None:
    lowest, highest = np.nanmin(table, axis=0), np.nanmax(table, axis=0)
    centre = np.array([np.median(_known(column)) for column in table.T])
    spread = np.array([_known(column).std() for column in table.T])
    spread = np.where((highest > lowest) & (spread > 0), spread, np.inf)
    scores = np.where(blank, 0, (table - centre) / spread)
    spread[np.isinf(spread)] = 0

    is_class = whole & [_has_few_values(_known(column)) for column in table.T]
    clocks = [place for place, column in enumerate(table.T) if _may_be_clock(_known(column))]
    suspects = sorted({*clocks, *np.flatnonzero(is_class & (spread > 0)).tolist()})
    # Many such columns are the data themselves, such as counts or ratings.
    suspects = suspects if len(suspects) <= _MOST_SUSPECTS else clocks[:_MOST_SUSPECTS]

    rows = np.flatnonzero(blank.any(axis=1))
    complete, donors = _donors(blank, len(rows))
    filler = _Filler(scores, blank, spread, is_class, suspects)
    # Donors with blanks of their own are filled first: roughly, and then from each other.
    if len(unfinished := np.setdiff1d(donors, complete)):
        with work.uncounted():
            if len(complete) >= _PATCH:
                filler.fill(unfinished, complete)
            else:
                filler.copy_nearest(unfinished, donors)
            for _ in range(_ROUNDS):
                filler.fill(unfinished, donors)
    filler.fill(rows, donors)
    table[blank] = np.clip(scores * spread + centre, lowest, highest)[blank]


def _has_few_values(column: np.ndarray) -> bool:
    return len(np.unique(column)) <= min(_MOST_CLASSES, len(column) / 2)


def _may_be_clock(column: np.ndarray) -> bool:
    steps = np.diff(column)
    back, forward = sorted((int(np.sum(steps > 0)), int(np.sum(steps < 0))))
    return bool(forward >= max((_FEWEST_TICKS - 1) * back, _FEWEST_TICKS))


def _donors(blank: np.ndarray, takers: int) -> tuple[np.ndarray, np.ndarray]:
    """The complete rows to fill from, and all the rows to fill from: more, if those are scarce."""
    size, width = blank.shape
    affordable = min(_PAIR_BUDGET / takers / (1 + width / _PAIR_COST), _DONOR_VALUES / width)
    wanted = min(int(np.clip(affordable, _FEWEST_DONORS, _MOST_DONORS)), size)
    gaps, shuffled = blank.sum(axis=1), np.random.default_rng(0).permutation(size)
    fullest = shuffled[np.argsort(gaps[shuffled], kind="stable")[:wanted]]
    complete = fullest[gaps[fullest] == 0]
    are_enough = len(complete) >= max(_ENOUGH_COMPLETE * wanted, min(wanted / 2, _PATCH), 2)
    return complete, complete if are_enough else fullest


class _Fit(NamedTuple):
    """How much each column counts in nearness, the rows in one fit, and its ridge."""

    weights: np.ndarray
    size: int
    ridge: float


@dataclass(frozen=True, eq=False)
class _Filler:
    """`scores` are the cells, standardised by `spread`. `suspects` may be clocks or classes."""

    scores: np.ndarray
    blank: np.ndarray
    spread: np.ndarray
    is_class: np.ndarray
    suspects: list[int]

    def fill(self, rows: np.ndarray, donors: np.ndarray) -> None:
        """Write into `scores`."""
        with work.uncounted():
            fit = self._best_fit(rows, donors)
        with work.stage(0, 0.5):
            patches = self._patches(fit.weights, rows, self.blank[rows], donors)[:, : fit.size]
        step = self._rows_at_once()
        for start in range(0, len(rows), step):
            work.progress(0.5 + start / len(rows) / 2)
            some, patch = rows[start : start + step], patches[start : start + step]
            (guess,) = self._guesses(fit.weights, some, self.blank[some], patch, [fit.ridge])
            self.scores[some] = np.where(self.blank[some], guess, self.scores[some])

    def copy_nearest(self, rows: np.ndarray, donors: np.ndarray) -> None:
        """Each blank takes the value of the nearest donor that has one, by the cells they share."""
        weights, has = self._first_weights(), ~self.blank[donors]
        theirs = self.scores[donors] * weights * has
        terms = np.hstack([theirs**2, -2 * theirs, has]).T
        step = min(self._rows_at_once(), 1 + _CHUNK_VALUES // len(donors))
        for start in range(0, len(rows), step):
            work.progress(start / len(rows))
            some = rows[start : start + step]
            own, known = self.scores[some] * weights, ~self.blank[some]
            shared = (known * weights**2) @ has.T
            squares = np.hstack([known, own, own**2]) @ terms
            squares = np.divide(
                squares, shared, out=np.full_like(squares, np.inf), where=shared > 0
            )
            near = np.argpartition(squares, min(_PATCH, len(donors) - 1))[:, :_PATCH]
            order = np.take_along_axis(squares, near, axis=1).argsort()
            near = donors[np.take_along_axis(near, order, axis=1)]
            source = np.take_along_axis(near, self.blank[near].argmin(axis=1), axis=1)
            copied = np.take_along_axis(self.scores, source, axis=0)
            self.scores[some] = np.where(known, self.scores[some], copied)

    def _first_weights(self) -> np.ndarray:
        weights = np.ones(len(self.spread))
        weights[self.suspects] = _TIE_BREAKING
        return weights

    def _rows_at_once(self) -> int:
        return 1 + _CHUNK_VALUES // (_PATCH * max(_PATCH, self.scores.shape[1]))

    def _best_fit(self, rows: np.ndarray, donors: np.ndarray) -> _Fit:
        """The one that best restores donors' cells, once they are hidden as in these rows."""
        random = np.random.default_rng(0)
        tried = random.permutation(donors)[: min(_TRIAL_ROWS, self._rows_at_once())]
        hidden = self.blank[random.choice(rows, len(tried))]
        weights = self._first_weights()
        best, errors = self._trial(weights, tried, hidden, donors)

        def consider(weights: np.ndarray) -> None:
            nonlocal best, errors
            fit, its_errors = self._trial(weights, tried, hidden, donors)
            gains = errors - its_errors
            if gains.mean() > _STANDARD_ERRORS * gains.std() / np.sqrt(len(gains)):
                best, errors = fit, its_errors

        # Columns that share a unit are best left in it, as some may hold only noise.
        if largest := np.delete(self.spread, self.suspects).max(initial=0):
            consider(np.where(weights == 1, self.spread / largest, weights))
        if len(self.suspects) > 1:
            consider(np.ones(len(weights)))
        for suspect, weight in product(self.suspects, (1, _RULING)):
            consider(np.where(np.arange(len(weights)) == suspect, weight, best.weights))
        return best

    def _trial(
        self, weights: np.ndarray, rows: np.ndarray, hidden: np.ndarray, donors: np.ndarray
    ) -> tuple[_Fit, np.ndarray]:
        """The best fit with these weights, and the logarithm of its error in each row."""
        unknown, scored = hidden | self.blank[rows], hidden & ~self.blank[rows]
        patches = self._patches(weights, rows, unknown, donors)
        fits, errors = [], []
        for size in _PATCH_SIZES:
            guesses = self._guesses(weights, rows, unknown, patches[:, :size], _RIDGES)
            for ridge, guess in zip(_RIDGES, guesses, strict=True):
                fits.append(_Fit(weights, size, ridge))
                misses = (guess - self.scores[rows]) * scored
                # Logarithms, so that cells that nothing predicts do not drown the others.
                errors.append(np.log((misses**2).sum(axis=1) + _NEGLIGIBLE**2))
        best = np.mean(errors, axis=1).argmin()
        return fits[best], errors[best]

    def _patches(
        self, weights: np.ndarray, rows: np.ndarray, unknown: np.ndarray, donors: np.ndarray
    ) -> np.ndarray:
        """For each row, the donor nearest in its known cells, and then that donor's neighbours."""
        places = self.scores[donors] * weights
        terms = np.vstack([places.T**2, -2 * places.T])
        own = np.full(len(self.scores), -1)
        own[donors] = np.arange(len(donors))
        nearest, step = np.empty(len(rows), int), 1 + _CHUNK_VALUES // max(terms.shape)
        for start in range(0, len(rows), step):
            work.progress(start / len(rows))
            some, known = rows[start : start + step], ~unknown[start : start + step]
            # Squared distances over the known cells, less a constant for each row.
            squares = np.hstack([known, known * self.scores[some] * weights]) @ terms
            is_donor = own[some] >= 0
            squares[is_donor, own[some][is_donor]] = np.inf
            nearest[start : start + step] = squares.argmin(axis=1)
        anchors, which = np.unique(nearest, return_inverse=True)
        patches = donors[Index(places).query(places[anchors], _PATCH + 1).indices][which]
        if (own[rows] < 0).all():
            return patches
        # A row in its own patch would only confirm what it holds.
        itself_last = np.argsort(patches == rows[:, None], axis=1, kind="stable")
        return np.take_along_axis(patches, itself_last[:, :-1], axis=1)

    def _guesses(
        self,
        weights: np.ndarray,
        rows: np.ndarray,
        unknown: np.ndarray,
        patches: np.ndarray,
        ridges: Sequence[float],
    ) -> Iterator[np.ndarray]:
        """For each ridge, the rows as a quadratic in their known cells gives them.

        In kernel form it has an unknown for each row of the patch, however wide the table is.
        """
        near, counted = self.scores[patches], ~unknown * weights
        middle, low, high = near.mean(axis=1), near.min(axis=1), near.max(axis=1)
        centred = near - middle[:, None]
        offsets, own = centred * counted[:, None], (self.scores[rows] - middle) * counted
        among, towards = offsets @ offsets.mT, offsets @ own[..., None]
        extent = np.einsum("pii->p", among) / patches.shape[1] + (own**2).sum(axis=1)
        extent = 2 * extent[:, None, None] + _NEGLIGIBLE**2
        among, towards = (1 + among / extent) ** 2, (1 + towards / extent) ** 2
        for ridge in ridges:
            shares = np.linalg.solve(among + ridge * np.eye(patches.shape[1]), towards)
            guess = middle + (shares.mT @ centred)[:, 0]
            # A fit is not to be trusted far outside its patch.
            guess = np.clip(guess, low - (high - low) / 2, high + (high - low) / 2)
            yield np.where(self.is_class, near[:, 0], guess)

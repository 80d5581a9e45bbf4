"""Whether columns that are too small to count hold anything but noise."""

from typing import NamedTuple

import numpy as np

from .column_values import (
    BY_CHANCE,
    GRAPH_SHARE,
    STANDARD_ERRORS,
    explained_share,
    is_noise,
    is_uniform,
    standardised,
)

#: A small column adds a direction if this share of its spread is not linear in the large ones,
#: which is a correlation under 0.98.
_LEAST_OWN_SHARE = 0.2
#: Sizes within this factor of each other count as alike, as the sides of most shapes are.
ALIKE = 4
#: Standard errors for a dependence: thousands of pairs are tried, so more than for one test.
_DEPENDENT = 5.5
#: Polynomials up to this degree are tried, which see a circle and a figure of eight.
_POWERS = 4
#: Fewer distinct values are the last digit of rounding, or parallel sheets.
_FEWEST_VALUES = 8
#: This share at each end of a column may be outliers, which would hide that the rest is uniform.
_STRAY_SHARE = 0.02


class Hidden(NamedTuple):
    """Masks of the columns. Each small column that adds a direction is in one of the last three."""

    #: Independent of the other columns, with one symmetric peak.
    peaked: np.ndarray
    #: Independent of the other columns, and uniform.
    flat: np.ndarray
    #: Dependent on other columns without being a function of the large ones, or of another shape.
    structured: np.ndarray

    @property
    def noise(self) -> np.ndarray:
        return self.peaked | self.flat

    @property
    def any(self) -> np.ndarray:
        return self.noise | self.structured


def hidden_columns(table: np.ndarray, is_small: np.ndarray, may_be_rotated: bool) -> Hidden:
    """What the small columns hold that the large ones do not show. Every column must vary."""
    hidden = Hidden(*np.zeros((3, len(is_small)), bool))
    scores, spreads = standardised(table), table.std(axis=0)
    large, small = scores[:, ~is_small], scores[:, is_small]
    own = small - large @ np.linalg.lstsq(large, small, rcond=1e-9)[0]
    own_shares = own.std(axis=0)
    adds = own_shares > _LEAST_OWN_SHARE
    if may_be_rotated:
        adds &= ~_is_common_thickness(large * spreads[~is_small], own_shares * spreads[is_small])
    if not adds.any():
        return hidden
    places, own = np.flatnonzero(is_small)[adds], standardised(own[:, adds])
    correlations = np.abs(own.T @ own / len(own) - np.eye(len(places)))
    is_correlated = correlations.max(axis=0) * np.sqrt(len(own)) > _DEPENDENT
    # Noise may grow with the signal, or lie on a slight sag, but it then keeps its tails.
    is_peaked = is_noise(own) & ~is_correlated
    level = BY_CHANCE / len(places)
    cut = int(_STRAY_SHARE * len(table))
    inner = np.sort(table[:, places], axis=0)[cut : len(table) - cut]
    is_flat = np.array([is_uniform(v, v[0], v[-1], level) for v in inner.T])
    # In the values as given: taking out a chance slope would tilt the ends of a uniform column.
    is_flat &= ~_is_dependent(scores[:, places], large)
    is_new = np.ones(len(places), bool)
    if _is_dependent(own, large).any():
        is_new = explained_share(table[:, ~is_small], own) < GRAPH_SHARE
    is_coarse = np.array([len(np.unique(v)) < _FEWEST_VALUES for v in table[:, places].T])
    is_new &= ~is_coarse
    hidden.flat[places] = is_new & is_flat
    hidden.peaked[places] = is_new & is_peaked & ~is_flat
    hidden.structured[places] = is_new & ~is_peaked & ~is_flat
    return hidden


def are_equal(spreads: np.ndarray, rows: int) -> bool:
    """Whether several spreads are the same but for chance, as those of padding are."""
    tolerance = 1 + 2 * STANDARD_ERRORS / np.sqrt(2 * rows)
    return len(spreads) > 1 and bool(spreads.max() <= tolerance * spreads.min())


def _is_common_thickness(large: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Whether the large columns are about as thin as each size, in some direction.

    A change of unit makes a table thin only along that axis. Noise and rotation favour none.
    """
    thicknesses = np.linalg.svd(large, compute_uv=False)[:, None] / np.sqrt(len(large))
    return ((thicknesses < ALIKE * sizes) & (sizes < ALIKE * thicknesses)).any(axis=0)


def _is_dependent(columns: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Whether polynomials in each column's ranks correlate with those of any other column.

    This is the smooth test of independence of Kallenberg and Ledwina.
    """
    table = np.column_stack([columns, others])
    rows, width = table.shape
    ranks = table.argsort(axis=0, kind="stable").argsort(axis=0)
    legendre = np.polynomial.legendre.legvander(np.linspace(-1, 1, rows), _POWERS)[:, 1:]
    waves = standardised(legendre)[ranks].reshape(rows, -1)
    count = columns.shape[1]
    sums = np.abs(waves[:, : count * _POWERS].T @ waves).reshape(count, _POWERS, width, _POWERS)
    strongest = sums.max(axis=(1, 3))
    np.fill_diagonal(strongest, 0)
    return strongest.max(axis=1) > _DEPENDENT * np.sqrt(rows)

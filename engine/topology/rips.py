"""Bars of the Vietoris–Rips filtration."""

import numpy as np

from .. import work
from ..spaces import Space


def rips_bars(
    space: Space, max_degree: int, field: int = 2, cutoff: float = np.inf
) -> list[np.ndarray]:
    """For each degree, rows of birth and death on every point of `space`, longest first."""
    return work.isolated(_bars, space.distances(), max_degree, field, cutoff)


def _bars(matrix: np.ndarray, max_degree: int, field: int, cutoff: float) -> list[np.ndarray]:
    from gudhi.sklearn.rips_persistence import RipsPersistence

    degrees = range(max_degree + 1)
    engine = RipsPersistence(degrees, cutoff, "full distance matrix", homology_coeff_field=field)
    found = engine.fit_transform([matrix])[0]
    return [bars[np.argsort(bars[:, 0] - bars[:, 1], kind="stable")] for bars in found]

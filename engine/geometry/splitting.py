"""Components that monodromy cannot find, as noise has joined them or the degree is too high.

Away from the singular locus, each connected part of a sample lies on one component. So the parts
are sorted by the polynomials that vanish on them and not on the whole sample.
"""

import numpy as np

from ..algebra.fitting.taubin import taubin
from ..space.graphs import linked_components
from ..space.monomials import count, up_to
from ..work import progress
from .arrays import distances_to
from .limits import FEW_POINTS, ROUGH, ROUNDING
from .loci import Marks
from .strata import Strata

# Neighbours that hold a surface together.
_LINKS = 10
# The band left out about the locus, in radii. Sheets that only touch need a wide one.
_BANDS = 1, 3, 9
# A smaller part may fit a polynomial by chance, and more of them take too long.
_FEWEST_POINTS, _MOST_PARTS, _MOST_MONOMIALS = 25, 40, 200


def candidate_components(strata: Strata, locus: Marks) -> list[list[np.ndarray]]:
    """Ways to group the points of a stratum, each with two groups or more."""
    assert strata.system is not None
    sheet, ways = strata.sheet_spaces[strata.dimension], []
    gaps = distances_to(sheet, sheet.coordinates, locus.places)
    for band in _BANDS if len(locus.radii) else _BANDS[:1]:
        clear = np.flatnonzero(
            gaps > band * np.median(locus.radii) if len(locus.radii) else gaps > 0
        )
        if len(clear) < max(2 * _FEWEST_POINTS, sheet.size / 4):
            break
        # Among all the points, so that no link jumps the band.
        colours = np.isin(np.arange(sheet.size), clear).astype(int)
        labels = linked_components(np.ascontiguousarray(sheet.nearest(_LINKS).indices), colours)
        sizes = np.bincount(labels[clear])
        largest = [k for k in np.argsort(-sizes)[:_MOST_PARTS] if sizes[k] >= _FEWEST_POINTS]
        parts = [strata.measured(strata.dimension)[labels == label] for label in largest]
        if len(parts) > 1 and len(groups := _grouped(strata, parts)) > 1:
            ways.append(groups)
    return ways


def _grouped(strata: Strata, parts: list[np.ndarray]) -> list[np.ndarray]:
    """The largest part left takes all that satisfy its own equations of least degree."""
    system = strata.system
    assert system is not None
    # A factor of a single equation has a lower degree.
    highest = int(system.exponents.sum(axis=1).max()) - (len(system) == 1)
    degrees = [d for d in range(1, highest + 1) if count(system.variables, d) <= _MOST_MONOMIALS]
    shared = {degree: _vanishing(strata, parts, degree) for degree in degrees}
    groups, rest, total = [], [], 0
    while parts:
        first, *parts = parts
        own = ((d, _vanishing(strata, [first], d)) for d in degrees)
        degree, wanted = next(((d, found) for d, found in own if found > shared[d]), (0, 0))
        if not degree:
            rest.append(first)
            continue
        group, others = [first], list[np.ndarray]()
        for part in parts:
            fits = _vanishing(strata, [*group, part], degree) >= wanted
            (group if fits else others).append(part)
        groups.append(np.concatenate(group))
        parts, total = others, total + degree
    if len(system) == 1 and (rest or total != highest + 1):
        return []
    return [*groups, np.concatenate(rest)] if rest else groups


def _vanishing(strata: Strata, parts: list[np.ndarray], degree: int) -> int:
    """How many independent polynomials of this degree vanish on all the parts."""
    system = strata.system
    assert system is not None
    progress(0)
    monomials = up_to(system.variables, degree)
    columns = np.flatnonzero(monomials.degrees >= (degree if system.homogeneous else 0))
    rows = np.concatenate([part[: max(FEW_POINTS, 2 * len(columns))] for part in parts])
    if len(rows) < 2 * len(columns):
        return 0
    table = monomials.at(strata.space.coordinates[rows])
    distances = taubin(monomials, columns, table).distances
    return int((distances <= ROUGH * system.noise + ROUNDING).sum())

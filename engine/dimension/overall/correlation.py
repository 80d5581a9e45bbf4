"""The correlation dimension, read on the plateau of its log–log plot."""

import numpy as np

from ...analysis import Analysis, Context
from ...results import Result
from ...space.spaces import Space
from ...space.subsample import some_rows
from ...work import map_chunks
from .estimate import SeedOnly, conclude, distinct_points, evidence
from .power_law import STEPS_PER_E, power_law

#: The pairs are counted among so many points, up to so many pairs or products of coordinates: a
#: second's work.
_MOST_POINTS, _PAIRS, _WORK = 20_000, 10_000_000, 1_000_000_000
#: Fewer pairs are counted to worse than 6 %, and a larger share of them feels the boundary.
_FEWEST_PAIRS, _LARGEST_SHARE = 300, 0.08


def global_correlation(context: Context, parameters: SeedOnly) -> Result:
    """The slope of log C(r) against log r, where C is the share of pairs within the distance r.

    The slope is read on the plateau: the straightest long range that starts at 300 pairs or more
    and ends at 8 % of them or fewer. In projective space r is the sine of the distance.
    (Grassberger and Procaccia, 1983.)
    """
    space = distinct_points(context, _MOST_POINTS, parameters.seed)
    pairs = min(_PAIRS, _WORK // min(space.ambient, 1000))
    random = np.random.default_rng(parameters.seed)
    centres = some_rows(space.size, max(pairs // space.size, 50), random)
    if len(centres) < space.size:
        context.note(f"Pairs were counted from {len(centres):,} centres, chosen at random.")
    distances = _sorted_distances(space, centres)
    total = len(distances)
    fewest = min(_FEWEST_PAIRS, 1 + total // 50)
    ranks = np.geomspace(fewest, total, 1 + int(STEPS_PER_E * np.log(total / fewest))).astype(int)
    radii = np.unique(distances[ranks - 1])
    # Distances that tie, as on a lattice, count half.
    below, up_to = np.searchsorted(distances, np.outer([1 - 1e-9, 1 + 1e-9], radii))
    shares = (below + up_to) / 2 / total
    inside = max(np.searchsorted(shares, _LARGEST_SHARE), 5)
    law = power_law(np.log(space.warp(radii[:inside])), np.log(shares[:inside]), shortest=9)
    lowest = shares[law.used.start]
    log_error = np.sqrt(2 / (lowest * total) + 4 / len(centres))
    fit = np.append(np.exp(law.line), np.full(len(radii) - len(law.line), np.nan))
    middle = np.sqrt(lowest * shares[law.used.stop - 1])
    plot = evidence(radii, "Distance", "Share of pairs within it", {"measured": shares, "fit": fit})
    return conclude(context, law.estimate(law.slope, log_error, middle, space), **plot)


def _sorted_distances(space: Space, centres: np.ndarray) -> np.ndarray:
    """From each centre to every other point."""
    size = 20_000_000 // (space.size * min(space.ambient + 20, 1000))
    blocks = map_chunks(lambda rows: space.distances(centres[rows]), len(centres), size)
    distances = np.concatenate(blocks, axis=None)
    distances.sort()
    return distances[len(centres) :]


ANALYSIS = Analysis("Correlation dimension", SeedOnly, global_correlation)

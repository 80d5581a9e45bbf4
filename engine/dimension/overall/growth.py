"""Dimension from how lengths shrink as subsamples grow."""

from collections.abc import Callable

import numpy as np

from ...analysis import Context
from ...parameters import AUTO, Auto, Real
from ...results import Result
from ...space.lattice import is_evenly_spaced
from ...space.likelihood import likelihood_dimension
from ...space.spaces import Space
from ...space.subsample import some_rows
from ...work import stage, uncounted
from .estimate import conclude, evidence
from .power_law import power_law

ALPHA = Real(
    AUTO,
    "Power of the lengths; keep it well below the dimension.",
    low=0.001,
    high=20,
    advanced=True,
)
# Sizes fall by this factor, down to the fewest points on which the boundary does not prevail.
_STEP, _SMALLEST = 1.5, 64
# So many subsamples of the smallest size give its length to 2 %.
_MOST_SUBSAMPLES = 80
# Of a lattice, at most one point in so many is taken.
_LATTICE_THINNING = 3
# Lengths are capped at this many medians, or a far outlier's edge would outweigh all the others.
_LONGEST = 100


def growth_dimension(
    context: Context,
    space: Space,
    measure: Callable[[Space], np.ndarray],
    alpha: float | Auto,
    random: np.random.Generator,
    largest: int,
    corrected: bool,
) -> Result:
    """The power of 1 / ℓ with which m grows, over subsamples of m points up to `largest`.

    ℓ is the mean of order α of the lengths that `measure` gives. Their number is proportional to m,
    so this is α / (1 − b) where the sum of length^α grows like m^b. Only a smooth curve can be
    `corrected` for the boundary.
    """
    with uncounted():
        if alpha == AUTO:
            rough = likelihood_dimension(space, 16, some_rows(space.size, 500, random))
            alpha = round(float(np.clip(np.nan_to_num(rough) / 4, 0.1, 1)), 2)
            context.chose(alpha=alpha)
        is_even = space.size > _LATTICE_THINNING * _SMALLEST and is_evenly_spaced(space)
    # Only a small share of a lattice is like a random sample.
    largest = min(largest, space.size // _LATTICE_THINNING if is_even else space.size)
    smallest = min(_SMALLEST, max(largest // 8, 2))
    steps = 1 + int(np.log(largest / smallest) / np.log(_STEP))
    sizes = np.geomspace(largest, smallest, steps).round()
    typical = np.empty(steps)
    for step, size in enumerate(sizes):
        with stage(step / steps, (step + 1) / steps):
            parts = min(space.size // int(size), _MOST_SUBSAMPLES)
            subsamples = random.permutation(space.size)[: parts * int(size)].reshape(parts, -1)
            typical[step] = _typical_length(space, subsamples, measure, alpha)
    sizes, typical = sizes[typical > 0], typical[typical > 0]
    log_lengths = np.log(typical)
    log_error = 2.6 / np.sqrt(min(space.size, _SMALLEST * _MOST_SUBSAMPLES))
    if is_even:
        # The spacing of a lattice lengthens the edges by about half the share that is taken.
        log_lengths -= sizes / space.size / 2
        log_error += 0.1
    law = power_law(log_lengths, -np.log(sizes), shortest=7)
    curves = {"measured": sizes, "fit": np.exp(-law.line)}
    plot = evidence(typical, "Typical length", "Points in the subsample", curves)
    dimension = law.corrected if corrected else law.slope
    return conclude(context, law.estimate(dimension, log_error, 2 / largest, space), **plot)


def _typical_length(
    space: Space, subsamples: np.ndarray, measure: Callable[[Space], np.ndarray], alpha: float
) -> float:
    """Over the `subsamples`, each a list of rows; 0 if each gives hardly any lengths."""
    parts, found = len(subsamples), []
    for part, rows in enumerate(subsamples):
        with stage(part / parts, (part + 1) / parts):
            found.append(measure(space.subset(np.sort(rows))))
    lengths = np.concatenate(found)
    if len(lengths) < 2 * parts:
        return 0.0
    median = np.median(lengths)
    return float(median * np.mean(np.minimum(lengths / median, _LONGEST) ** alpha) ** (1 / alpha))

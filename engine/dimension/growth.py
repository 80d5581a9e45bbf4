"""Dimension from how a sum of powers of lengths grows over subsamples."""

from collections.abc import Callable

import numpy as np

from ..analysis import Context
from ..parameters import AUTO, Auto, Real
from ..results import Result
from ..spaces import Space
from ..work import stage
from .estimate import conclude, evidence, some_rows
from .global_mle import likelihood_readings
from .power_law import power_law

ALPHA = Real(
    AUTO,
    "Power of the lengths, well below the dimension; the automatic one is a quarter of a rough "
    "estimate.",
    low=0.001,
    high=20,
    advanced=True,
)
_STEP = 1.5
_SMALLEST = 64
_MOST_SUBSAMPLES = 32


def growth_dimension(
    context: Context,
    space: Space,
    measure: Callable[[Space], np.ndarray],
    alpha: float | Auto,
    random: np.random.Generator,
    largest: int,
) -> Result:
    """α / (1 − b), where the sum E of `measure`'s lengths to the power α grows like m^b.

    Equivalently, m is a power of the typical length (E / m)^(1/α). The subsamples of one size, up
    to `largest`, are disjoint.
    """
    if alpha == AUTO:
        with stage(0, 0):
            rough = likelihood_readings(space, 10, some_rows(space.size, 500, random))[-1]
        alpha = round(float(np.clip(np.nan_to_num(rough) / 4, 0.1, 1)), 2)
        context.chose(alpha=alpha)
    largest = min(largest, space.size)
    smallest = min(_SMALLEST, max(largest // 8, 2))
    sizes = np.unique(
        np.geomspace(largest, smallest, 1 + int(np.log(largest / smallest) / np.log(_STEP))).round()
    )[::-1].astype(int)
    typical = np.zeros(len(sizes))
    for step, size in enumerate(sizes):
        parts = min(space.size // size, _MOST_SUBSAMPLES)
        groups = random.permutation(space.size)[: parts * size].reshape(parts, size)
        sums = np.zeros(parts)
        for part, rows in enumerate(groups):
            with stage(
                (step + part / parts) / len(sizes), (step + (part + 1) / parts) / len(sizes)
            ):
                sums[part] = np.sum(measure(space.subset(np.sort(rows))) ** alpha)
        typical[step] = (sums.mean() / (size - 1)) ** (1 / alpha)
    sizes, typical = sizes[typical > 0], typical[typical > 0]
    law = power_law(np.log(typical), -np.log(sizes), shortest=7)
    chance = 2.6 / np.sqrt(min(space.size, 2 * _SMALLEST * _MOST_SUBSAMPLES))
    plot = evidence(
        typical,
        "Typical length",
        "Points in the subsample",
        measured=sizes.astype(float),
        fit=np.exp(-law.line),
    )
    return conclude(context, law.estimate(law.corrected, chance, 2 / largest, space), **plot)

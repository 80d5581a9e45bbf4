"""The checks that an automatic dimension must pass to be sure.

They ask whether the points agree, whether there are enough of them to have shown otherwise, and
whether the answer survives a change of scale.
"""

from collections.abc import Iterator

import numpy as np

from ...space.spaces import Space
from ...words import in_words
from ..answers import BEYOND_DOUBT, LOW_CONFIDENCE, LOW_DIMENSION, SPARSE_SAMPLE, Doubt
from ..solids import ends_at, gaussian_reading, reads_lower
from .estimate import Estimate, principal_scores
from .mass_scaling import LONG_RANGE, NEAR_RANKS, TOLERANCE, MassScaling

#: A gap is one out at times until it has this much support. The absence of a gap is never so plain.
_GAP_BEYOND_DOUBT = 0.77
#: A solid's slopes keep this share of a bell's. Below it, it may be a thinner shape's noise.
_SOLID_SLOPE = 0.75
#: Squares and cubes keep this share, and Sierpinski's carpet and Menger's sponge do not.
_POROUS_SLOPE = 0.93
#: A curve whose slope rises this much at large scales may be a path that explores a surface.
_WINDING = 0.8
#: A fraction is right to 5 % if its interval is no wider than this share.
_WIDEST = 0.15
#: The variety of slopes reaches 1.16 on Hénon's attractor, and 1.25 on a fractal beside a disk.
_ONE_KIND = 1.2
#: Larger counts are written as powers of ten.
_LONGEST_COUNT = 1e9


def of_agreement(dimension: float, support: float, gap_share: float, size: int) -> Iterator[Doubt]:
    """`support` is the points' mean confidence in the dimension; see `Votes`."""
    if support < BEYOND_DOUBT + gap_share * (_GAP_BEYOND_DOUBT - BEYOND_DOUBT):
        text = f"The neighbourhoods show it only weakly. {_halving(dimension, size)}"
        yield Doubt(text, dimension, grave=support < LOW_CONFIDENCE)


def of_few_points(dimension: int, space: Space) -> Iterator[Doubt]:
    if reads_lower(space, dimension):
        text = f"Distances grow as in fewer dimensions. {_halving(dimension - 1, space.size)}"
        yield Doubt(text, dimension - 1)


def of_filling(dimension: int, space: Space, scaling: MassScaling | None) -> Iterator[Doubt]:
    """To fill a flat is the mere absence of a gap, which a thinner shape can mimic."""
    if not ends_at(principal_scores(space).std(axis=0), dimension):
        return
    needed = SPARSE_SAMPLE // 5 ** max(3 - dimension, 0)
    is_sparse = space.size < needed
    if is_sparse:
        text = f"So few points cannot rule out a thinner, folded shape; about {needed} could."
        yield Doubt(text, max(dimension - 1, 1))
    if not scaling or not len(scaling.slopes):
        return
    least, typical = np.quantile(scaling.slopes, [0, 0.25])
    if least < least_slope(dimension):
        text = f"At larger scales it reads {least:.2g}, so the rest may be noise."
        yield Doubt(
            f"{text} Half the noise would tell.",
            float(least) if dimension == 1 else max(int(least), 1),
            grave=True,
        )
    elif (
        dimension < LOW_DIMENSION
        and not is_sparse
        and typical < least_slope(dimension, _POROUS_SLOPE)
    ):
        text = f"At many scales it reads {typical:.2g}, as a shape full of holes would."
        yield Doubt(f"{text} {_halving(dimension, space.size)}", float(typical))


def least_slope(dimension: int, share: float = _SOLID_SLOPE) -> float:
    """Of a solid, in balls that hold as much of it as mass scaling follows."""
    return float(share * gaussian_reading(dimension, 1 / NEAR_RANKS))


def of_whole_number(dimension: int, scaling: MassScaling, measured: Estimate) -> Iterator[Doubt]:
    """`measured` is the slope of the mass scaling."""
    slopes = scaling.slopes
    falls_short = (
        scaling.is_steady
        and scaling.is_long
        and 1 < measured.dimension < (1 - TOLERANCE) * dimension
    )
    if dimension == 1 and len(slopes) and slopes[-1] - slopes.min() > _WINDING:
        text = f"The curve winds so densely that at larger scales it reads {slopes[-1]:.2g}."
        yield Doubt(text, float(slopes[-1]))
    elif (scaling.is_fractional or falls_short) and abs(measured.dimension - dimension) < 1:
        text = (
            f"Over a range of larger scales it reads {measured.dimension:.3g}, as a fractal would."
        )
        yield Doubt(text, measured.dimension)


def of_fractal(estimate: Estimate, scaling: MassScaling, size: int) -> Iterator[Doubt]:
    dimension, low, high = estimate
    if scaling.variety > _ONE_KIND:
        text = "Distances grow faster in some places than in others, so this is a mean over parts."
        yield Doubt(f"{text} Analyse each part alone.", dimension * scaling.variety, grave=True)
    elif (ratio := np.exp(scaling.law.span)) < LONG_RANGE:
        needed = _rounded(size * (LONG_RANGE / ratio) ** dimension)
        text = (
            f"The power law holds only over distances in the ratio {ratio:.1f}, as clumps on a "
            f"plain shape can make it. About {needed} points, with less noise, would tell."
        )
        yield Doubt(text, float(np.ceil(dimension)), grave=True)
    elif (excess := (high - low) / (_WIDEST * dimension)) > 1:
        text = f"The slope is unsteady. About {_rounded(size * excess**2)} points would steady it."
        yield Doubt(text, dimension, grave=excess > 2)


def of_slope(slope: float, voted: int, size: int) -> Doubt:
    text = (
        f"The neighbourhoods suggest {voted}, but at every scale distances grow as in {slope:.3g} "
        f"dimensions, as on a fractal. {_halving(slope, size)}"
    )
    return Doubt(text, voted, grave=True)


def of_estimate(dimension: float, scale: float, size: int) -> Doubt:
    text = (
        f"No whole number stands out. This is how distances grow at the scale {in_words(scale)}, "
        f"which can be compared between samples of one size. {_halving(dimension, size)}"
    )
    return Doubt(text, dimension, grave=True)


def _halving(dimension: float, size: int) -> str:
    needed = size * 2.0 ** min(dimension, 40)
    return f"Half the noise, or half the spacing (about {_rounded(needed)} points), would help."


def _rounded(count: float) -> str:
    return (
        f"{float(f'{count:.1g}'):,.0f}" if count < _LONGEST_COUNT else f"10^{np.log10(count):.0f}"
    )

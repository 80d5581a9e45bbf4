"""Dimension from the ratio of each point's two nearest distances."""

from dataclasses import dataclass

import numpy as np

from ...analysis import Analysis, Context
from ...parameters import Real, declare, declare_seed
from ...results import Result
from ...space.lattice import nearest_two_tie
from ...space.spaces import Space
from ...space.subsample import some_rows
from ...work import stage
from .estimate import THINNING, UNKNOWN, bracket, conclude, distinct_points, evidence

#: Enough for a smooth curve.
_PLOTTED_POINTS = 200
#: A random sample has no ties, and a lattice has them at nearly every point.
_MOST_TIES = 0.4
#: Fewer ratios give no line to fit.
_FEWEST_POINTS = 12


@dataclass(frozen=True)
class Parameters:
    discard: float = declare(
        Real(0.1, "Share of the largest ratios that the fit leaves out.", above=0, below=1)
    )
    seed: int = declare_seed()


def global_twonn(context: Context, parameters: Parameters) -> Result:
    """The slope through the origin of −log(1 − F(μ)) against log μ.

    μ is the ratio of a point's second to its first neighbour distance, and F is its empirical
    distribution. The interval also spans the estimate on an eighth of the points. A lattice, where
    the two distances tie, is first thinned at random. (Facco, d'Errico, Rodriguez and Laio, 2017.)
    """
    random = np.random.default_rng(parameters.seed)

    def thinned(space: Space) -> Space:
        return space.subset(
            some_rows(space.size, max(space.size // THINNING, _FEWEST_POINTS), random)
        )

    space = distinct_points(context)
    with stage(0, 0.85):
        ratios = _log_ratios(space)
    if (
        space.size > _FEWEST_POINTS
        and nearest_two_tie(space.nearest(2).distances).mean() > _MOST_TIES
    ):
        context.note("Nearest distances tie, as on a lattice, so a random part was used.")
        space = thinned(space)
        ratios = _log_ratios(space)
    dimension, kept, tail = _fit(ratios, parameters.discard)
    with stage(0.85, 1):
        coarse = _fit(_log_ratios(thinned(space)), parameters.discard)[0]
    estimate = UNKNOWN
    if len(kept) > 1:
        estimate = bracket(dimension, [coarse], 1.3 / np.sqrt(len(kept)), 2 / space.size, space)
    shown = np.linspace(0, len(kept) - 1, min(len(kept), _PLOTTED_POINTS)).astype(int)
    curves = {"measured": tail[shown], "fit": dimension * kept[shown]}
    x_title = "log μ, the ratio of the two nearest distances"
    plot = evidence(kept[shown], x_title, "−log(1 − F(μ))", curves, log=False)
    return conclude(context, estimate, **plot)


def _log_ratios(space: Space) -> np.ndarray:
    distances = space.nearest(2).distances
    return np.sort(np.log(distances[:, -1] / distances[:, 0]))


def _fit(ratios: np.ndarray, discard: float) -> tuple[float, np.ndarray, np.ndarray]:
    kept = ratios[: min(int(len(ratios) * (1 - discard)), len(ratios) - 1)]
    tail = -np.log1p(-np.arange(1, len(kept) + 1) / len(ratios))
    return (kept @ tail / (kept @ kept) if (kept > 1e-6).any() else np.nan), kept, tail


ANALYSIS = Analysis("TwoNN", Parameters, global_twonn)

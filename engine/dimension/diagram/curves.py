"""Dimension diagrams: six estimates of dimension as functions of scale."""

from dataclasses import dataclass

import numpy as np

from ...analysis import Analysis, Context
from ...errors import InputError
from ...parameters import AUTO, Auto, Choices, Reals, Whole, declare, declare_seed
from ...results import Array, Curves, Number, Result
from ...work import stage
from ..boxes import box_counts
from .balls import Balls, anova_curve, correlation_and_mle, resolved_scales
from .clusters import cluster_curves

METHODS = ("correlation", "box-counting", "ph-curve", "npca", "mle", "anova")
_NEED_COORDINATES = ("box-counting", "npca", "anova")
_STEPS, _MOST_STEPS = 32, 1000
_EVERY_CENTRE_UP_TO, _CENTRES, _MOST_CENTRES = 3000, 1000, 10_000
_ANGLE_CENTRES = 400
# What 1,500 points in R¹⁰ cost.
_EXACT_ANGLE_WORK = 1500**3 * (30 + 10)


@dataclass(frozen=True)
class Parameters:
    methods: tuple[str, ...] = declare(Choices(METHODS, "The curves to draw.", options=METHODS))
    scales: tuple[float, ...] | Auto = declare(
        Reals(AUTO, "The scales ε, as shares of the diameter.", above=0, high=1, advanced=True)
    )
    centres: int | Auto | None = declare(
        Whole(
            AUTO,
            "Points at the centre of a ball; all gives exact curves.",
            low=1,
            high=_MOST_CENTRES,
            none="all",
            advanced=True,
        )
    )
    seed: int = declare_seed()


def dimension_diagram(context: Context, parameters: Parameters) -> Result:
    """Dimension against scale ε, with distances divided by the sample's diameter.

    Write s(t) = t, or sin t in projective space. Clusters are single-linkage clusters at ε, and
    neighbours lie at a distance in (0, ε]. An undefined value is NaN.

    - `correlation`: the slope of log C against log s(ε), where C counts the pairs within ε.
    - `box-counting`: −ln N / ln ε, where N counts the occupied boxes of side ε.
    - `ph-curve`: the mean over clusters of |log size / log(mean edge of the spanning tree)|.
    - `npca`: the mean over clusters of the PCA dimension, cut at the largest gap in log σ.
    - `mle`: the mean over points of 1 / mean log(s(ε) / s(distance to a neighbour)).
    - `anova`: the mean over points of the dimension that best fits the angles between neighbours.

    Breiding, Kališnik, Sturmfels and Weinstein, *Learning algebraic varieties from samples* (2018).
    """
    space, methods = context.space, _possible_methods(context, parameters.methods)
    shuffled = np.random.default_rng(parameters.seed).permutation(space.size)
    count = space.size if parameters.centres is None else parameters.centres
    if count == AUTO:
        count = space.size if space.size <= _EVERY_CENTRE_UP_TO else _CENTRES
    if count > _MOST_CENTRES:
        raise InputError(f"centres must be at most {_MOST_CENTRES:,}, so it cannot be all here.")
    centres = shuffled[:count]
    context.chose(centres=len(centres))
    with stage(0, 0.1, "Measuring the sample"):
        diameter = space.diameter
        balls = Balls(space, shuffled, exact=len(centres) == space.size)
        if parameters.scales == AUTO:
            # Every row of a small sample, so that their order makes no difference.
            probes = centres if space.size <= _CENTRES else shuffled[:64]
            scales = resolved_scales(balls, probes, _STEPS)
            context.chose(scales=scales)
        else:
            scales = np.unique(parameters.scales)
    if len(scales) > _MOST_STEPS:
        raise InputError(f"scales may hold at most {_MOST_STEPS:,} values; got {len(scales):,}.")

    curves: dict[str, np.ndarray] = {}
    if "correlation" in methods or "mle" in methods:
        with stage(0.1, 0.3, "Counting pairs"):
            curves["correlation"], curves["mle"] = correlation_and_mle(balls, centres, scales)
        if len(centres) < space.size:
            context.note(
                f"Correlation and MLE are estimated from a random {len(centres):,} centre points."
            )
    if "anova" in methods:
        affordable = space.size**3 * (30 + space.ambient) <= _EXACT_ANGLE_WORK
        exact = len(centres) == space.size and (affordable or parameters.centres != AUTO)
        if not exact:
            centres = centres[: _ANGLE_CENTRES if parameters.centres == AUTO else None]
            context.note(
                f"ANOVA is estimated from a random {len(centres):,} centre points and a subsample "
                "of their farther neighbours."
            )
        with stage(0.3, 0.6, "Measuring angles"):
            curves["anova"] = anova_curve(balls, centres, scales, exact)
    if "ph-curve" in methods or "npca" in methods:
        with stage(0.6, 0.85, "Finding clusters"):
            both = cluster_curves(context, shuffled, scales, "npca" in methods, balls.matrix)
        curves["ph-curve"], curves["npca"] = both
    if "box-counting" in methods:
        with stage(0.85, 1, "Counting boxes"):
            boxes = box_counts(context.coordinate_space, scales)
        curves["box-counting"] = np.log(boxes) / np.where(scales < 1, -np.log(scales), np.nan)

    drawn = {name: np.where(np.isfinite(curves[name]), curves[name], np.nan) for name in methods}
    counted = "1 curve" if len(drawn) == 1 else f"{len(drawn)} curves"
    return context.result(
        f"{counted} from {scales[0]:.2g} to {scales[-1]:.2g} of the diameter",
        scales=Array(scales, "Scale ÷ diameter"),
        curves=Curves(drawn, "Dimension", log_x=parameters.scales == AUTO),
        diameter=Number(diameter, "Diameter"),
    )


def _possible_methods(context: Context, asked: tuple[str, ...]) -> list[str]:
    is_matrix = context.sample.cloud.is_distance_matrix
    possible = [name for name in asked if not (is_matrix and name in _NEED_COORDINATES)]
    if impossible := ", ".join(name for name in asked if name not in possible):
        message = f"A distance matrix has no coordinates, so it gives no {impossible} curve."
        if not possible:
            raise InputError(f"{message} Choose correlation, ph-curve or mle.")
        context.note(message)
    return possible


ANALYSIS = Analysis(
    "Dimension diagram", Parameters, dimension_diagram, prepares=lambda given: given.scales == AUTO
)

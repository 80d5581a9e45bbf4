"""The dimension of the whole sample, with nothing to set."""

from dataclasses import dataclass

import numpy as np

from ..analysis import Analysis, Context
from ..parameters import declare_seed
from ..results import Result, Table
from ..spaces import Space
from ..work import stage
from .distinct import unequal_rows, without_near_repeats
from .estimate import Estimate, affordable_points, conclude, evidence, some_rows
from .mass_scaling import MassScaling, mass_scaling
from .sparse_sample import MOST_POINTS, pooled_dimension

_SCALING_POINTS = 30_000
_LEAST_SHARE = 0.04
_LEAST_POINTS = 20
_SURE = 0.7


@dataclass(frozen=True)
class Parameters:
    seed: int = declare_seed()


def global_auto(context: Context, parameters: Parameters) -> Result:
    """A whole number on a manifold, noisy or not, and a fraction on a fractal.

    The sample is a fractal if the distance to the k-th neighbour follows one power of k over a
    long range, with a dimension well clear of the whole numbers. Otherwise the automatic local
    dimension decides, and where the points are unsure their evidence is pooled. If the sample mixes
    dimensions, `mixture` lists them, `dimension` is the highest and the interval spans them all.
    """
    random = np.random.default_rng(parameters.seed)
    with stage(0, 0.8):
        local = context.need("local")
    with stage(0.8, 1, "Measuring how mass grows with distance"):
        rows = unequal_rows(context.space)
        inliers = rows[np.isfinite(local.dimension[rows])]
        rows = inliers if len(inliers) > len(rows) / 2 else rows
        chosen = some_rows(len(rows), affordable_points(context.space, _SCALING_POINTS), random)
        thinning = len(rows) / len(chosen)
        rows, space = without_near_repeats(context.space, rows[chosen])
        votes = np.nan_to_num(local.dimension[rows]).astype(int)
        leading = int(np.bincount(votes, votes > 0).argmax())
        agreeing = np.flatnonzero(votes == leading)
        scaling = mass_scaling(space, np.arange(space.size), random)
    law = scaling.law
    measured = law.estimate(law.limit, scaling.error, 2 / space.size, space)
    mixture: list[dict[str, float]] = []
    with stage(1, 1):
        # A mixture's mean is a fraction too, but that of its leading part is not.
        if scaling.is_fractal and (
            len(agreeing) == space.size or _is_fractional(mass_scaling(space, agreeing, random))
        ):
            estimate = measured
            summary = f"Fractal of dimension {estimate.dimension:.2f}"
        elif len(parts := _parts(space, votes, local.neighbors[rows] / thinning, random)) > 1:
            mixture = [{"dimension": d, "share": float(np.mean(votes == d))} for d in parts]
            estimate = Estimate(parts[-1], parts[0], parts[-1])
            shares = (f"{part['dimension']} ({100 * part['share']:.0f} %)" for part in mixture)
            summary = "Mixes dimensions " + " and ".join(shares)
            context.note(f"{summary}. The highest is given; the local dimension shows each part.")
        else:
            estimate = Estimate(leading, leading, leading)
            if np.nansum(local.confidence[rows[agreeing]]) < _SURE * space.size or not leading:
                few = space.subset(some_rows(space.size, MOST_POINTS, random))
                estimate = pooled_dimension(few, leading, random)
            summary = _whole_summary(estimate)
            if abs(law.limit - estimate.dimension) < 0.5:
                # The scaling cannot rule out a fractal this close to the whole number.
                low, high = min(estimate.low, measured.low), max(estimate.high, measured.high)
                estimate = Estimate(estimate.dimension, low, high)
    plot = evidence(
        np.exp(scaling.log_radii),
        "Distance",
        "Neighbours within that distance",
        measured=np.exp(scaling.log_masses),
        fit=np.exp(law.line),
    )
    return conclude(context, estimate, summary, mixture=Table(mixture, "Mixture"), **plot)


def _is_fractional(scaling: MassScaling) -> bool:
    return bool(abs(scaling.law.slope - np.rint(scaling.law.slope)) > 0.08)


def _whole_summary(estimate: Estimate) -> str:
    dimension, low, high = estimate
    if low == high:
        return f"Dimension {dimension:.0f}"
    return f"Dimension about {dimension:.0f} ({low:.0f} to {high:.0f})"


def _parts(
    space: Space, votes: np.ndarray, neighbours: np.ndarray, random: np.random.Generator
) -> list[int]:
    """The dimensions that have a fair share of the votes, and whose distances bear them out.

    Rims, crossings and sparse patches get stray votes too, but distances there grow nearly as in
    the leading part. A true part's growth differs by at least half of what its dimension implies.
    """
    counts = np.bincount(votes, votes > 0)
    leading = int(counts.argmax())
    common = np.flatnonzero(counts >= max(_LEAST_SHARE * len(votes), _LEAST_POINTS))
    if len(common) < 2:
        return [leading]
    log_slopes = {}
    for dimension in common:
        members = np.flatnonzero(votes == dimension)
        rank = int(np.clip(np.median(neighbours[members]), 16, min(256, len(members) / 2 + 8)))
        distances = space.nearest(rank, members[some_rows(len(members), 400, random)]).distances
        growth = np.log(distances[:, -1] / distances[:, rank // 4 - 1]).mean()
        log_slopes[dimension] = np.log(np.log(rank / (rank // 4)) / max(growth, 1e-9))
    return [
        int(d)
        for d in common
        if d == leading or (log_slopes[d] - log_slopes[leading]) / np.log(d / leading) > 0.5
    ]


ANALYSIS = Analysis("Automatic dimension", Parameters, global_auto)

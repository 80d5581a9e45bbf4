"""The dimension of the whole sample, with nothing to set."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma

from ..analysis import Analysis, Context
from ..parameters import declare_seed
from ..results import Result, Table
from ..spaces import Space
from ..work import stage
from .distinct import unequal_rows, without_near_repeats
from .estimate import (
    Estimate,
    affordable_points,
    conclude,
    evidence,
    gaussian_reading,
    likelihood_readings,
    some_rows,
)
from .local_auto import LOW_CONFIDENCE
from .mass_scaling import MassScaling, mass_scaling
from .whole_dimension import whole_dimension

_MOST_POINTS = 30_000
_LEAST_SHARE = 0.04
_LEAST_POINTS = 20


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
        rows = inliers if len(inliers) > max(2, len(rows) / 2) else rows
        chosen = some_rows(len(rows), affordable_points(context.space, _MOST_POINTS), random)
        rows, space = without_near_repeats(context.space, rows[chosen])
        scaling = mass_scaling(space, np.arange(space.size), random)
    votes = np.nan_to_num(local.dimension[rows]).astype(int)
    confidence = np.nan_to_num(local.confidence[rows])
    leading = int(np.bincount(votes, votes > 0).argmax())
    law, mixture = scaling.law, []
    with stage(1, 1):
        measured = law.estimate(law.corrected, 2 * scaling.chance, 2 / space.size, space)
        if scaling.is_fractal and _scales_alike(space, scaling, votes, leading, random):
            estimate, summary = measured, f"Fractal of dimension {measured.dimension:.2f}"
        elif scaling.is_thinner_than(leading) and _scales_alike(
            space, scaling, votes, leading, random
        ):
            whole = round(law.slope)
            estimate = Estimate(whole, min(whole, measured.low), max(whole, measured.high))
            summary = f"Dimension {whole}"
        elif coil := _coil_dimension(space):
            estimate, summary = Estimate(coil, coil, coil), f"Dimension {coil}, tightly coiled"
        elif len(parts := _parts(space, votes, confidence, leading, random)) > 1:
            mixture = [{"dimension": d, "share": float(np.mean(votes == d))} for d in parts]
            estimate = Estimate(parts[-1], parts[0], parts[-1])
            shares = (f"{part['dimension']} ({100 * part['share']:.0f} %)" for part in mixture)
            summary = "Mixes dimensions " + " and ".join(shares)
            context.note(f"{summary}. The highest is given; the local dimension shows each part.")
        else:
            support = float(np.mean(confidence * (votes == leading)))
            dimension, low, high = whole_dimension(space, leading, support, random)
            summary = f"Dimension {dimension}"
            if low < high:
                summary = f"Dimension about {dimension} ({low:.0f} to {high:.0f})"
            if abs(law.corrected - dimension) < 0.25 and law.span > np.log(5):
                # The scaling cannot rule out a fractal this close to the whole number.
                low, high = min(low, measured.low), max(high, measured.high)
            estimate = Estimate(dimension, low, high)
    plot = evidence(
        np.exp(scaling.log_radii),
        "Distance",
        "Neighbours within it",
        measured=np.exp(scaling.log_masses),
        fit=np.exp(law.line),
    )
    return conclude(context, estimate, summary, mixture=Table(mixture, "Mixture"), **plot)


def _scales_alike(
    space: Space, whole: MassScaling, votes: np.ndarray, leading: int, random: np.random.Generator
) -> bool:
    """A mixture's mean slope is a fraction too, but its leading part keeps its own dimension."""
    if not leading or np.mean(votes == leading) > 1 - _LEAST_SHARE:
        return True
    slope = mass_scaling(space, np.flatnonzero(votes == leading), random).law.slope
    return abs(slope - whole.law.slope) < abs(slope - leading)


def _coil_dimension(space: Space) -> int:
    """The whole number that only the very nearest neighbours show, or 0.

    Noise, boundaries and uneven density all make the reading fall as the neighbourhood grows. It
    rises where the turns of a coil come into it.
    """
    chance = 3 / np.sqrt(space.size)
    readings = likelihood_readings(space, 16)
    if chance > 0.15 or not readings[-1] > readings[1] * (1.12 + chance):
        return 0
    near = space.nearest(2).distances
    # On a manifold the log ratios are exponential, so their median tells the same as their mean.
    median = np.median(np.log(near[:, 1] / near[:, 0])) / np.log(2)
    whole = round(readings[1])
    fits = np.abs(np.array([whole / readings[1], whole * median]) - 1) < 0.06 + chance
    return whole if fits.all() else 0


def _parts(
    space: Space,
    votes: np.ndarray,
    confidence: np.ndarray,
    leading: int,
    random: np.random.Generator,
) -> list[int]:
    """The dimensions that a fair share of points are sure of, and that their distances bear out.

    Rims, crossings and sparse patches get stray votes too, but distances there grow nearly as in
    the leading part. A true part's growth differs, at some scale, by half of what it should.
    """
    counts = np.bincount(votes, votes > 0)
    common = counts >= max(_LEAST_SHARE * len(votes), _LEAST_POINTS)
    candidates = np.flatnonzero(
        common & (np.bincount(votes, confidence) >= LOW_CONFIDENCE * counts)
    )

    def readings(dimension: int, most: float) -> np.ndarray:
        members = np.flatnonzero(votes == dimension)
        ranks = np.array([rank for rank in (4, 16, 64, 256) if rank <= max(most, 16)])
        near = space.nearest(ranks[-1], members[some_rows(len(members), 300, random)])
        growth = np.diff(np.log(near.distances[:, ranks - 1]).mean(axis=0))
        return np.diff(digamma(ranks)) / np.maximum(growth, 1e-9)

    def is_borne_out(dimension: int) -> bool:
        size = counts[dimension]
        own = readings(dimension, size)
        contrast = np.log(own / readings(leading, size)) / np.log(dimension / leading)
        return own[0] > 0.8 * gaussian_reading(dimension, 8 / size) and contrast.max() > 0.5

    return sorted({leading, *(d for d in candidates.tolist() if d != leading and is_borne_out(d))})


ANALYSIS = Analysis("Automatic dimension", Parameters, global_auto)

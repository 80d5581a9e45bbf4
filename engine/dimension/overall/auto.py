"""The dimension of the whole sample, with nothing to set."""

import numpy as np

from ...analysis import Analysis, Context, always
from ...results import Number, Result, Table
from ...space.likelihood import levina_bickel, mean_log_distances
from ...space.outliers import sparseness
from ...space.repeats import distinct
from ...space.spaces import Space
from ...work import stage, uncounted
from ..multiscale.above_noise import UNCONFIRMED
from .cone import is_cone
from .estimate import Estimate, SeedOnly, affordable_points, conclude, evidence
from .mass_scaling import MassScaling, mass_scaling
from .mixture import dimensions_present
from .whole_dimension import BEYOND_DOUBT, whole_dimension

_MOST_POINTS = 30_000
_UNANIMOUS = 0.96


def global_auto(context: Context, parameters: SeedOnly) -> Result:
    """A whole number on a manifold, noisy or not, and a fraction on a fractal.

    The sample is a fractal if the distance to the k-th neighbour follows one power of k over a
    long range, with a dimension well clear of the whole numbers. Otherwise the automatic local
    dimension decides, and where the points are unsure their evidence is pooled. If the sample mixes
    dimensions, `mixture` lists them, `dimension` is the highest and the interval spans them all.
    `cone` says whether the sample looks like a cone over the origin, which suits projective space.
    """
    random = np.random.default_rng(parameters.seed)
    with stage(0, 0.8):
        local = context.need("local")
    with stage(0.8, 1, "Measuring how mass grows with distance"):
        rows, space = _points_to_read(context.space, np.isnan(local.dimension), random)
        scaling = mass_scaling(space, np.arange(space.size), random)
    # Each point votes for its local dimension, and an outlier for 0.
    votes = np.nan_to_num(local.dimension[rows]).astype(int)
    confidence = np.nan_to_num(local.confidence[rows])
    leading = int(np.bincount(votes, votes > 0).argmax())
    support = float(confidence[votes == leading].sum() / max(1, np.count_nonzero(votes)))
    law, plateau = scaling.law, scaling.whole_number
    is_thinned = space.size < context.space.size / 2
    overrules = _overrules(scaling, leading, support < BEYOND_DOUBT, is_thinned, space.ambient)
    mixture = []
    with uncounted():
        measured = law.estimate(law.corrected, 2 * scaling.log_mass_error, 2 / space.size, space)
        if (scaling.is_fractional or overrules) and _scales_alike(scaling, space, votes, random):
            estimate, summary = measured, f"Fractal of dimension {measured.dimension:.2f}"
            if not scaling.is_fractional:
                estimate, summary = _as_whole(
                    Estimate(plateau, plateau, plateau), scaling, measured
                )
        elif coil := _coil_dimension(space):
            estimate, summary = Estimate(coil, coil, coil), f"Dimension {coil}, tightly coiled"
        elif len(parts := dimensions_present(space, votes, confidence, leading, random)) > 1:
            mixture = [{"dimension": d, "share": float(np.mean(votes == d))} for d in parts]
            estimate = Estimate(parts[-1], parts[0], parts[-1])
            shares = (f"{part['dimension']} ({100 * part['share']:.0f} %)" for part in mixture)
            summary = "Mixes dimensions " + " and ".join(shares)
            context.note(f"{summary}. The highest is given; the local dimension shows each part.")
        else:
            found = whole_dimension(space, leading, support, random)
            estimate, summary = _as_whole(found, scaling, measured)
        if context.sample.origin.noise and support <= UNCONFIRMED:
            estimate = Estimate(estimate.dimension, 0, max(estimate.high, space.ambient))
            summary = f"Dimension at most {estimate.high:.0f}: the noise hides the rest"
        cone = Number(is_cone(context.space, local), "Is a cone")
    radii, masses, fit = np.exp([scaling.log_radii, scaling.log_masses, law.line])
    plot = evidence(radii, "Distance", "Neighbours within it", {"measured": masses, "fit": fit})
    table = Table(mixture, "Mixture")
    return conclude(context, estimate, summary, mixture=table, cone=cone, **plot)


def _points_to_read(
    given: Space, is_outlier: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, Space]:
    """Distinct rows, few enough to search quickly, without the outliers; and their space."""
    space, rows, _ = distinct(given, affordable_points(given, _MOST_POINTS), random)
    marked = is_outlier[rows]
    if not 0 < marked.mean() < 0.5 or space.size < 8:
        return rows, space
    # A fractal's own loneliest points get marked too, and to drop them would bend its curve.
    with uncounted():
        radii = space.nearest(16).distances[:, -1]
    kept = np.flatnonzero(~marked | (sparseness(radii, ~marked, 0.99) < 1.5))
    return rows[kept], space if len(kept) == space.size else space.subset(kept)


def _overrules(
    scaling: MassScaling, voted: int, is_doubted: bool, is_thinned: bool, ambient: int
) -> bool:
    """Whether a plateau at another whole number outweighs the vote.

    A fractal of whole dimension has no tangent spaces, so its points may vote for anything.
    """
    plateau, used = scaling.whole_number, scaling.law.used
    if 0 < plateau < voted:
        starts_at_finest = used.start < 4
        return starts_at_finest or is_doubted
    # Noise has a higher plateau too, but one that ends, and so has a coil once it is thinned.
    lasts_to_coarsest = used.stop > len(scaling.log_radii) - 3
    return voted < plateau < ambient and lasts_to_coarsest and (is_doubted or not is_thinned)


def _as_whole(found: Estimate, scaling: MassScaling, measured: Estimate) -> tuple[Estimate, str]:
    """A whole number with its final interval, and the summary."""
    dimension, low, high = found
    summary = f"Dimension {dimension}"
    if low < high:
        summary = f"Dimension about {dimension} ({low:.0f} to {high:.0f})"
    if abs(measured.dimension - dimension) < 0.25 and scaling.law.span > np.log(5):
        # The scaling cannot rule out a fractal this close to the whole number.
        low, high = min(low, measured.low), max(high, measured.high)
    return Estimate(dimension, low, high), summary


def _scales_alike(
    scaling: MassScaling, space: Space, votes: np.ndarray, random: np.random.Generator
) -> bool:
    """Whether the points with the leading vote scale as the whole sample does, as in a fractal.

    A mixture's mean slope is a fraction too, but its leading part keeps its own dimension.
    """
    leading = np.bincount(votes).argmax()
    if not leading or np.mean(votes == leading) > _UNANIMOUS:
        return True
    slope = mass_scaling(space, np.flatnonzero(votes == leading), random).law.slope
    return bool(abs(slope - scaling.law.slope) < abs(slope - leading))


def _coil_dimension(space: Space) -> int:
    """The whole number that only the very nearest neighbours show, or 0.

    Noise, boundaries and uneven density all make the reading fall as the neighbourhood grows. It
    rises where the turns of a coil come into it.
    """
    error = 3 / np.sqrt(space.size)
    logs = mean_log_distances(space, 16)
    finest, coarser = float(levina_bickel(logs[:2])), levina_bickel(logs)
    if error > 0.15 or not coarser > finest * (1.12 + error):
        return 0
    near = space.nearest(2).distances
    # On a manifold the log ratios are exponential, so their median tells the same as their mean.
    median = np.median(np.log(near[:, 1] / near[:, 0])) / np.log(2)
    whole = round(finest)
    fits = np.abs(np.array([whole / finest, whole * median]) - 1) < 0.06 + error
    return whole if fits.all() else 0


ANALYSIS = Analysis("Automatic dimension", SeedOnly, global_auto, prepares=always)

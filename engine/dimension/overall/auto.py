"""The dimension of the whole sample, with nothing to set."""

from typing import NamedTuple

import numpy as np

from ...analysis import Analysis, Context, always
from ...results import Number, Result, Table
from ...space.outliers import sparseness
from ...space.repeats import distinct
from ...space.spaces import Euclidean, Space
from ...words import in_series, in_words
from ...work import stage, uncounted
from ..answers import BEYOND_DOUBT, LOW_CONFIDENCE, LOW_DIMENSION, PROBABLE, UNCONFIRMED, Doubt
from ..multiscale.above_noise import KnownNoise, known_noise
from ..multiscale.parts import is_borne_out
from . import doubts as checks
from .cone import is_cone
from .estimate import (
    Estimate,
    SeedOnly,
    affordable_points,
    conclude,
    evidence,
    fractional_estimate,
)
from .mass_scaling import NEAR_RANKS, TOLERANCE, MassScaling, mass_scaling
from .votes import Votes
from .whole_dimension import whole_dimension

#: Chance moves a slope by under 0.01 among so many points.
_MOST_POINTS = 30_000
#: Rims and crossings draw stray votes from up to this share of the points.
_LEAST_SHARE = 0.04
#: Noise under this share of the distance to the nearest neighbour leaves the finest scales true.
_SLIGHT_NOISE = 0.1
#: A steady slope this near a whole number may be a fractal's all the same.
_NEARLY_WHOLE = 0.25
#: A marked outlier is dropped only if it is this many times sparser than nearly all other points.
_SPARSER, _NEARLY_ALL = 1.5, 0.99


class _Answer(NamedTuple):
    estimate: Estimate
    summary: str
    doubts: list[Doubt]
    mixture: tuple[dict[str, float], ...] = ()
    is_fractal: bool = False


def global_auto(context: Context, parameters: SeedOnly) -> Result:
    """A whole number on a manifold, a fraction on a fractal, and an estimate where neither shows.

    The sample is a `fractal` if the distance to the k-th neighbour follows one power of k over a
    long range, with a dimension well clear of the whole numbers. Otherwise the automatic local
    dimension decides, and where the points are unsure their evidence is pooled. A weak vote gives
    way to a power that holds at every scale. If nothing supports a whole number, the answer is
    `reading`: how distances to the nearest neighbours grow at `scale`. Every sample has one, so
    samples of one size can be compared by it.

    If the sample mixes dimensions, `mixture` lists them, `dimension` is the highest and the
    interval spans them all. The notes name each check that the answer fails, and the interval spans
    what those allow. `cone` says whether the sample looks like a cone over the origin, which suits
    projective space.
    """
    random = np.random.default_rng(parameters.seed)
    with stage(0, 0.8):
        local = context.need("local")
    with stage(0.8, 1, "Measuring how mass grows with distance"):
        rows, given = _points_to_read(context.space, np.isnan(local.dimension), random)
        space = _on_signal_axes(given, known_noise(context.sample))
        scaling = mass_scaling(space, np.arange(space.size), random)
    votes = Votes.of(local, rows)
    with uncounted():
        reading, scale = fractional_estimate(given)
        answer = (
            _of_mixture(space, votes)
            or _of_fractal(space, scaling, votes, local)
            or _of_manifold(space, scaling, votes, local, whole_dimension(given, votes, random))
            or _of_distances(reading, scale, space.size)
        )
        if context.sample.origin.noise and votes.support <= UNCONFIRMED:
            answer = _hidden_by_noise(answer.estimate, space.ambient)
        cone = Number(is_cone(context.space, given, local), "Is a cone")
    dimension, low, high = answer.estimate
    for doubt in answer.doubts:
        low, high = min(low, doubt.other), max(high, doubt.other)
        context.note(doubt.text)
    if answer.mixture:
        context.note(
            f"{answer.summary}. The highest is given; the local dimension shows each part."
        )
    radii, masses, fit = np.exp([scaling.log_radii, scaling.log_masses, scaling.law.line])
    return conclude(
        context,
        Estimate(dimension, low, high),
        answer.summary,
        mixture=Table(list(answer.mixture), "Mixture"),
        fractal=Number(answer.is_fractal, "Is a fractal"),
        reading=Number(reading.dimension, "Reading from distances"),
        scale=Number(scale, "Scale of the reading"),
        cone=cone,
        doubts=Table([doubt._asdict() for doubt in answer.doubts], "Doubts", listed=False),
        **evidence(radii, "Distance", "Neighbours within it", {"measured": masses, "fit": fit}),
    )


def _of_fractal(space: Space, scaling: MassScaling, votes: Votes, local: Result) -> _Answer | None:
    if not scaling.is_fractional or _is_plain_close_up(scaling, votes, local, space.ambient):
        return None
    measured = scaling.estimate(space)
    doubts = list(checks.of_fractal(measured, scaling, space.size))
    return _Answer(measured, f"Fractal of dimension {measured.dimension:.2f}", doubts, (), True)


def _of_mixture(space: Space, votes: Votes) -> _Answer | None:
    counts, leading = np.bincount(votes.dimension, votes.dimension > 0), votes.leading
    is_sure = np.bincount(votes.dimension, votes.confidence) >= LOW_CONFIDENCE * counts
    others = np.flatnonzero(is_sure & (counts >= _LEAST_SHARE * space.size)).tolist()
    parts = sorted(
        {leading}
        | {d for d in others if d != leading and is_borne_out(space, votes.dimension, d, leading)}
    )
    if len(parts) < 2:
        return None
    mixture = tuple({"dimension": d, "share": float(np.mean(votes.dimension == d))} for d in parts)
    shares = (f"{part['dimension']} ({100 * part['share']:.0f} %)" for part in mixture)
    # The answer is the highest part's, so that is the one to check.
    top = np.flatnonzero(votes.dimension == parts[-1])
    doubts = [
        *checks.of_agreement(parts[-1], float(votes.confidence[top].mean()), 0, space.size),
        *checks.of_filling(parts[-1], space.subset(top), None),
    ]
    summary = f"Mixes dimensions {in_series(shares)}"
    return _Answer(Estimate(parts[-1], parts[0], parts[-1]), summary, doubts, mixture)


def _of_manifold(
    space: Space, scaling: MassScaling, votes: Votes, local: Result, found: Estimate | None
) -> _Answer | None:
    """The whole number that was `found`, with its doubts, unless a steady slope outweighs it."""
    if found is None:
        return None
    dimension = int(found.dimension)
    support = votes.support if dimension == votes.leading else 0
    if found.low < found.high:
        # The vote alone did not settle it, however confident the points are.
        support = min(support, PROBABLE)
    doubts = [Doubt(**row) for row in getattr(local, "doubts", [])]
    by_scale = [
        *checks.of_filling(dimension, space, scaling),
        *checks.of_whole_number(dimension, scaling, scaling.estimate(space)),
    ]
    # A short side or scan lines explain why other scales read otherwise.
    doubts = [
        *checks.of_agreement(dimension, support, votes.gap_share, space.size),
        *(doubts or by_scale or checks.of_few_points(dimension, space)),
    ]
    is_weak = any(doubt.grave for doubt in doubts) or (support < BEYOND_DOUBT and scaling.is_long)
    if is_weak and (steady := _of_steady_slope(space, scaling, dimension)):
        return steady
    return _Answer(*_as_whole(found, scaling, space), doubts)


def _of_steady_slope(space: Space, scaling: MassScaling, voted: int) -> _Answer | None:
    """One slope at every scale, where a manifold of the `voted` dimension would not have it.

    A fractal has no tangent spaces, so its points vote weakly, and for anything.
    """
    slope = scaling.law.slope
    # Noise fills the space with a steady slope too, and distances read a high dimension too low.
    is_above = voted == 1 and 1 + TOLERANCE < slope < space.ambient * (1 - 2 * TOLERANCE)
    is_below = voted <= LOW_DIMENSION and slope < checks.least_slope(voted)
    if not (scaling.is_steady and (is_above or is_below)):
        return None
    _, low, high = scaling.estimate(space)
    estimate = Estimate(slope, min(low, slope), high)
    summary = f"Dimension about {slope:.2f} ({estimate.low:.1f} to {high:.1f})"
    return _Answer(estimate, summary, [checks.of_slope(slope, voted, space.size)])


def _of_distances(reading: Estimate, scale: float, size: int) -> _Answer:
    dimension, low, high = reading
    summary = f"Dimension about {dimension:.1f} ({low:.1f} to {high:.1f})"
    summary += f" at the scale {in_words(scale)}"
    return _Answer(reading, summary, [checks.of_estimate(dimension, scale, size)])


def _hidden_by_noise(estimate: Estimate, ambient: int) -> _Answer:
    high = max(estimate.high, ambient)
    doubt = Doubt("The spread that is seen may be noise alone.", 0, grave=True)
    summary = f"Dimension at most {high:.0f}: the noise hides the rest"
    return _Answer(estimate._replace(high=high), summary, [doubt])


def _points_to_read(
    given: Space, is_outlier: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, Space]:
    """Distinct rows, few enough to search quickly, without the outliers; and their space."""
    space, rows, _ = distinct(given, affordable_points(given, _MOST_POINTS), random)
    marked = is_outlier[rows]
    if not 0 < marked.mean() < 0.5 or space.size <= NEAR_RANKS:
        return rows, space
    # A fractal's own loneliest points get marked too, and to drop them would bend its curve.
    with uncounted():
        radii = space.nearest(NEAR_RANKS).distances[:, -1]
    kept = np.flatnonzero(~marked | (sparseness(radii, ~marked, _NEARLY_ALL) < _SPARSER))
    return rows[kept], space if len(kept) == space.size else space.subset(kept)


def _on_signal_axes(space: Space, noise: KnownNoise | None) -> Space:
    """Without the many directions that hold only noise, and so hide the finer scales."""
    if noise is None or noise.stated or not isinstance(space, Euclidean):
        return space
    axes = noise.axes / np.linalg.norm(noise.axes, axis=1, keepdims=True)
    return Euclidean((space.coordinates - space.coordinates[0]) @ axes.T)


def _is_plain_close_up(scaling: MassScaling, votes: Votes, local: Result, ambient: int) -> bool:
    """Whether the finest scales show the voted dimension, with too little noise to have made it.

    A dimension is a limit at small scales. An uneven density can mimic a fractal at larger ones.
    """
    noise = float(np.median(local.noise)) * np.sqrt(ambient)
    # Where the points fill their space, no direction is left to measure the noise in, and it is 0.
    is_clean = 0 < noise < _SLIGHT_NOISE * np.exp(scaling.log_radii[0])
    is_shown = scaling.slopes[:1].sum() >= (1 - TOLERANCE) * votes.leading
    return bool(is_clean and is_shown and votes.support >= BEYOND_DOUBT and votes.leading > 1)


def _as_whole(found: Estimate, scaling: MassScaling, space: Space) -> tuple[Estimate, str]:
    """A whole number with its final interval, and the summary."""
    dimension, low, high = found
    summary = f"Dimension {dimension}"
    if low < high:
        summary = f"Dimension about {dimension} ({low:.0f} to {high:.0f})"
    measured = scaling.estimate(space)
    is_steady = scaling.is_fractional or scaling.is_steady
    if abs(measured.dimension - dimension) < _NEARLY_WHOLE and is_steady:
        # The scaling cannot rule out a fractal this close to the whole number.
        reach = abs(measured.dimension - dimension)
        low, high = min(low, measured.low), max(high, measured.high, dimension + reach)
    return Estimate(dimension, low, high), summary


ANALYSIS = Analysis("Automatic dimension", SeedOnly, global_auto, prepares=always)

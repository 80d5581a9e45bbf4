"""Local dimension with the scale chosen point by point."""

from dataclasses import dataclass

import numpy as np

from ...analysis import Analysis, Context, always
from ...cloud import MAX_VALUES
from ...errors import InputError
from ...parameters import Switch, declare
from ...results import Array, Field, Number, PerPoint, Result, Table
from ...space.repeats import distinct
from ...space.spaces import CoordinateSpace, Space
from ...space.subsample import some_rows
from ...work import stage, uncounted
from ..answers import LOW_CONFIDENCE, LOW_DIMENSION
from ..multiscale.above_noise import known_noise
from ..multiscale.estimator import PointEstimates, estimate_points
from ..multiscale.reduced import fixed_random, reduced_sample
from ..multiscale.tangents import tangent_spaces
from ..overall.estimate import READ_POINTS, fractional_estimate
from ..overall.votes import Votes
from ..overall.whole_dimension import MOST_VOTES, whole_dimension
from .outlier_score import outlier_scores

#: A dimension that under this share of the points have is left out of the summary.
_NOTABLE_SHARE = 0.01
#: First colours from so many points come in a fifth of a second.
_PREVIEW_POINTS = 1500
#: The whole run takes over a second on so many values, or in so many coordinates from 3,000 rows.
_PREVIEW_VALUES, _PREVIEW_WIDTH = 1_000_000, 20


@dataclass(frozen=True)
class Parameters:
    tangents: bool = declare(
        Switch(False, "Also give an orthonormal basis of each tangent space.", advanced=True)
    )


def local_auto(context: Context, parameters: Parameters) -> Result:
    """A whole-number dimension at each point, read above the noise and below the curvature.

    The 10, 20, 40, … nearest points are measured for their thickness t₁ ≥ t₂ ≥ … in each
    direction, both as they lie (PCA) and with their curvature removed by quadrics. The dimension
    is the least d whose gap log(t_d / t_{d+1}) stands clear of chance and of the gaps above it,
    or the number of directions where there is no such gap. An isolated point that lies on no
    nearby patch is an outlier, and gets NaN.

    `confidence` runs from 0 to 1. `scale` is the radius, and `neighbors` the number of distinct
    points, at which the dimension was read. `noise` is the standard deviation in each normal
    direction. `piece` numbers the connected parts of one dimension, which `pieces` lists. With
    `tangents=True`, `tangents[i]` holds orthonormal rows that span the tangent space at row i,
    followed by zero rows. `outlier_score` is higher the further a row lies off the shape.

    After Little, Maggioni and Rosasco, *Multiscale geometric methods for data sets I*.
    """
    space = context.space
    if parameters.tangents and not isinstance(space, CoordinateSpace):
        raise InputError("Tangent spaces need coordinates, and this is a distance matrix.")
    with stage(0, 0.1, "Merging repeats"):
        if context.shows_partial and isinstance(space, CoordinateSpace):
            _preview(context, space)
        reduced = reduced_sample(space)
    end = 0.5 if parameters.tangents else 1
    with stage(0.1, 0.85 * end):
        found = estimate_points(reduced, space.ambient, noise=known_noise(context.sample))
    with uncounted():
        dimension = _pooled(space, Votes(found.dimension, found.confidence, found.gap_share))
    with stage(0.85 * end, end, "Scoring outliers"):
        outlier_score = outlier_scores(context.sample)
    piece, pieces = _number_pieces(found.part, dimension)
    fields: dict[str, Field] = {
        "dimension": _dimension_field(dimension),
        "confidence": PerPoint(found.confidence, "Confidence"),
        "scale": PerPoint(found.scale, "Scale"),
        "noise": PerPoint(found.noise, "Noise"),
        "neighbors": PerPoint(found.neighbors, "Neighbours"),
        "piece": PerPoint(piece, "Piece", whole=True, missing="outlier"),
        "outlier_score": PerPoint(outlier_score, "Outlier score"),
        "pieces": Table(pieces, "Pieces"),
        "has_scan_lines": Number(reduced.has_scan_lines, "Has scan lines", listed=False),
        **_evidence(found),
    }
    for doubt in found.doubts:
        context.note(doubt.text)
    summary = _summary(dimension)
    if np.median(found.confidence[dimension > 0]) < LOW_CONFIDENCE:
        summary += " (low confidence)"
        context.note(
            "The sample is too sparse or too noisy to be sure of its dimension. More points "
            "would help."
        )
    if parameters.tangents:
        if space.size * dimension.max() * reduced.axes.shape[1] > MAX_VALUES:
            raise InputError(
                f"The tangent spaces would hold over {MAX_VALUES:,} values; use fewer points."
            )
        with stage(0.5, 1, "Fitting tangent spaces"):
            bases = tangent_spaces(space, context.result(summary, **fields), np.arange(space.size))
        fields["tangents"] = Array(bases, "Tangent spaces")
    return context.result(summary, **fields)


def _evidence(found: PointEstimates) -> dict[str, Field]:
    """What the global dimension and the findings read."""
    label, fewest, most = found.pieces
    sizes = np.bincount(label[label >= 0])
    return {
        "separate_sizes": Array(-np.sort(-sizes[sizes > 0]), "Points in each", listed=False),
        "separate_range": Array([fewest, most], "Fewest and most pieces", listed=False),
        "gap_share": Number(found.gap_share, "Share read at a gap", listed=False),
        "doubts": Table([doubt._asdict() for doubt in found.doubts], "Doubts", listed=False),
    }


def _preview(context: Context, space: CoordinateSpace) -> None:
    """On a large sample, show each row with the dimension of the nearest row of a small one."""
    is_slow = space.coordinates.size >= _PREVIEW_VALUES or space.ambient >= _PREVIEW_WIDTH
    if not is_slow or space.size < 2 * _PREVIEW_POINTS:
        return
    rows = fixed_random().choice(space.size, min(_PREVIEW_POINTS, space.size // 5), replace=False)
    some = space.subset(rows)
    if some.distances(slice(0, 1)).max() <= space.resolution:
        return
    with stage(0, 0.5):
        rough = estimate_points(reduced_sample(some), space.ambient, least_sites=200).dimension
    # A few hundred landmarks colour a million rows in a moment; outliers would each colour many.
    landmarks = np.flatnonzero(rough)[:256]
    with stage(0.5, 0.8):
        dimension = rough[landmarks][space.nearest_among(rows[landmarks])]
    context.publish(f"{_summary(dimension)} (first look)", dimension=_dimension_field(dimension))


def _pooled(space: Space, votes: Votes) -> np.ndarray:
    """Points that agree but are unsure may only see the sample's span. Together they see more."""
    dimension, leading = votes.dimension, votes.leading
    alike = np.flatnonzero(dimension == leading)
    agree = leading > LOW_DIMENSION and len(alike) >= MOST_VOTES * space.size
    if not agree or votes.confidence[alike].mean() >= LOW_CONFIDENCE:
        return dimension
    part = distinct(space.subset(alike[some_rows(len(alike), READ_POINTS, fixed_random())])).space
    found = whole_dimension(part, votes, fixed_random()) or fractional_estimate(part)[0]
    return np.where(dimension == leading, min(leading, max(1, round(found.dimension))), dimension)


def _dimension_field(dimension: np.ndarray) -> PerPoint:
    values = np.where(dimension > 0, dimension, np.nan)
    return PerPoint(values, "Dimension", whole=True, missing="outlier")


def _number_pieces(roots: np.ndarray, dimension: np.ndarray) -> tuple[np.ndarray, list[dict]]:
    """Number the pieces from 1, largest first."""
    inliers = dimension > 0
    sizes = np.bincount(roots[inliers], minlength=roots.max() + 1)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    numbers, dimensions = np.zeros((2, len(sizes)), int)
    numbers[order] = np.arange(1, len(order) + 1)
    dimensions[roots[inliers]] = dimension[inliers]
    table = [
        {"piece": int(numbers[root]), "dimension": int(dimensions[root]), "size": int(sizes[root])}
        for root in order
    ]
    return np.where(inliers, numbers[roots], np.nan), table


def _summary(dimension: np.ndarray) -> str:
    """The commonest dimensions, and the number of outliers, which have dimension 0."""
    counts = np.bincount(dimension)
    shares = counts / len(dimension)
    common = 1 + np.argsort(-counts[1:], kind="stable")[:4]
    common = common[shares[common] >= min(_NOTABLE_SHARE, shares[common[0]])]
    if len(common) == 1 and shares[common[0]] + shares[0] > 1 - _NOTABLE_SHARE / 2:
        text = f"Dimension {common[0]}"
    else:
        listed = ", ".join(f"{d} ({100 * shares[d]:.0f} %)" for d in sorted(common))
        text = f"Dimension {listed}" if len(common) == 1 else f"Dimensions {listed}"
    if counts[0]:
        text += "; 1 outlier" if counts[0] == 1 else f"; {counts[0]:,} outliers"
    return text


ANALYSIS = Analysis("Automatic local dimension", Parameters, local_auto, prepares=always)

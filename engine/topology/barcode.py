"""The barcode analysis: it tries the ways of looking at the sample, and reports the clearest."""

from dataclasses import replace

import numpy as np

from ..analysis import Analysis, Context
from ..cloud import Cloud
from ..errors import InputError
from ..parameters import AUTO, RequestedParameters
from ..results import Array, Bars, Field, Interval, Number, Result, Rows, Text
from ..space.spaces import Space
from ..work import stage
from .advice import what_would_help
from .alpha import Alpha
from .barcode_parameters import Parameters
from .betti import TOO_BENT
from .candidates import candidates
from .clearest import Seen, clearest
from .ellipsoids import Ellipsoids
from .from_equations import OnEquations, on_equations, with_vertices
from .measured import Measurement, allows_alpha, filtration_on
from .rips import Rips
from .starting_points import may_treat, starting_points
from .treatment import Candidate, Treatment

#: How a detail names the barcode that it is about.
BARCODE = RequestedParameters(None, "The parameters that the barcode was asked for with.")


def barcode(context: Context, parameters: Parameters) -> Result:
    """Persistent homology, a p-value for each bar, and the Betti numbers read from them.

    `bars[k]` has rows of birth and death in degree k, longest first, with an infinite death for a
    bar alive at the `cutoff`. Scales are diameters in the data's units: edge lengths for Rips, and
    twice the radius for alpha. `p_values[k]` holds each bar's chance of arising from gaps in the
    sampling, allowing for the number of bars. `betti` counts those under 0.01, from degree 0 up as
    far as the degrees can be read, and is None if none can. They alone are alive in `window`.

    With `complex=auto`, noise and clutter are removed if that shows more; `treatment` says how.
    The complex is built on farthest-point `landmarks`, which leave out the `outliers`. If they
    cover the other points within r, no end of a bar has moved by more than `error` = 2r. With
    `ellipsoid`, an edge along the unit vector h has the length
    2‖uᵢ − uⱼ‖ / (√(hᵀQᵢh) + √(hᵀQⱼh)), where Qᵢ is 1 on the tangent space at uᵢ and
    λ = `normal_weight` on the normal space.

    With automatic settings, a sparse sample whose equations are known gets the bars of evenly
    spread points on them. Those are its `vertices`, and `landmarks` are the rows nearest to them.
    They have no chance gaps, so each p-value is 0 or 1; `doubt` says what could still mislead.

    After Breiding, Kališnik, Sturmfels and Weinstein, *Learning algebraic varieties from samples*.
    """
    space = context.space
    if parameters.complex == "alpha" and not allows_alpha(space, parameters):
        raise InputError(
            "The alpha complex needs Euclidean coordinates and no ellipsoids. Use complex=rips."
        )
    if space.joined is not None:
        context.note("Pairs that the matrix does not join are never edges, so more bars never end.")
        # Leaving out points would cut the graph.
        if parameters.landmarks == AUTO:
            parameters = replace(parameters, landmarks=None)
            context.chose(landmarks=space.size)
    with stage(0, 0.3, "Looking for noise"):
        start = starting_points(context, parameters)
        tried = candidates(context, start) if may_treat(parameters) else [start.plain]
    with stage(0.3, 0.8):
        own = _result(
            context, parameters, clearest(context, parameters, tried, start), start.outliers
        )
    with stage(0.8, 1):
        more = on_equations(context, parameters, own)
    return _in_place_of(own, context, parameters, more) if more else own


def treated_space(space: Space, result: Result, rows: np.ndarray | None = None) -> Space:
    """The space in which a barcode of `space` was measured: these of its rows, or all."""
    return Treatment(**getattr(result, "treatment_record", {})).apply(space, rows)


def filtration_of(space: Space, result: Result) -> Rips | Alpha:
    """The filtration behind a barcode of `space`. Its vertices number the landmarks."""
    space, result = with_vertices(space, result)
    vertices = treated_space(space, result, result.landmarks)
    if result.tangents is None:
        return filtration_on(vertices, result.complex, None)
    weights = getattr(result, "normal_weights", result.parameters["normal_weight"])
    return filtration_on(vertices, result.complex, Ellipsoids(result.tangents, weights))


def _result(context: Context, parameters: Parameters, seen: Seen, outliers: np.ndarray) -> Result:
    candidate, found, readings, bent, confidence, runner_up = seen
    treatment, reading = candidate.treatment, readings[0]
    context.chose(max_degree=len(found.bars[0]) - 1, complex=found.kind, max_distance=found.cutoff)
    if parameters.landmarks == AUTO:
        context.chose(landmarks=len(found.landmarks))
    if (bent or 0) > TOO_BENT and sum(reading.betti) == 1:
        readings = [each._replace(betti=[], window=None) for each in readings]
        reading = readings[0]
    if len(outliers):
        context.note(
            f"Outliers and other points too sparse to be vertices are left out: {len(outliers):,}. "
            "With landmarks=all, every point is used."
        )
    if treatment.caption:
        context.note(f"{treatment.caption}. With complex=rips or alpha, the points stay as given.")
    betti = [each.betti or None for each in readings]
    bars = [[placed.bars for placed in each] for each in found.bars]
    dimension = found.sampling.dimension if confidence is None else candidate.usual_dimension
    advice = what_would_help(found, reading, dimension)
    if None in betti:
        context.note(f"The bars do not settle the Betti numbers. {advice}")
    tangents, weights = found.ellipsoids or (None, None)
    fields: dict[str, Field] = {
        "bars": Bars(bars[0], "Bars"),
        "p_values": Array(reading.p_values, "p-values of the bars"),
        "significant": Array(reading.holes, "Significant bars", listed=False),
        "betti": Array(betti[0], "Betti numbers"),
        "strict_betti": Array(reading.strict, "Betti numbers by a stricter test", listed=False),
        "lenient_betti": Array(reading.lenient, "Betti numbers by a looser test", listed=False),
        "next_p_value": Number(runner_up, "Least p-value of a further bar", listed=False),
        "advice": Text(advice, "What would help", listed=False),
        "distinct_points": Number(candidate.space.size, "Distinct points", listed=False),
        "shape_dimension": Number(dimension, "Median local dimension", listed=False),
        "bent_share": Number(bent, "Share too sparse for its bends", listed=False),
        "dimension_confidence": Number(confidence, "Confidence of the dimension", listed=False),
        "window": Interval(reading.window, "Supporting scales", of="betti"),
        "treatment": Text(treatment.caption, "Treatment"),
        "treatment_record": Array(treatment.record(), "Treatment", listed=False),
        "complex": Text(found.kind, "Complex"),
        "cutoff": Number(found.end, "Cut-off"),
        "error": Number(_error(context, found, treatment), "Error from subsampling"),
        "landmarks": Rows(candidate.rows[found.landmarks], "Landmarks", listed=False),
        "outliers": Rows(outliers, "Outliers left out", listed=False),
        "tangents": Array(tangents, "Tangent spaces at the landmarks", listed=False),
        "normal_weights": Array(weights, "The ellipsoids' λ", listed=False),
    }
    if parameters.compare_fields:
        fields["other_field"] = Number(found.primes[1], "Other field")
        fields["other_bars"] = Bars(bars[1], f"Bars over Z/{found.primes[1]}")
        fields["other_betti"] = Array(betti[1], f"Betti numbers over Z/{found.primes[1]}")
    return context.result(_summary(context, found.primes, betti), **fields)


def _in_place_of(
    own: Result, context: Context, parameters: Parameters, more: OnEquations
) -> Result:
    """The barcode of more points on the sample's equations."""
    part, count = context.of_part(Cloud(more.points)), len(more.measurement.landmarks)
    part.chose(landmarks=count)
    plain = Candidate(Treatment(), part.space, np.arange(len(more.points)), np.empty(0))
    seen = Seen(plain, more.measurement, more.readings)
    found = _result(part, replace(parameters, landmarks=count), seen, np.empty(0, int))
    return more.standing_for(context.coordinate_space, own, found)


def _error(context: Context, found: Measurement, treatment: Treatment) -> float | None:
    if found.radius <= context.space.resolution:
        return 0.0
    size = treatment.drawn or context.space.size
    used = f"Computed on {len(found.landmarks):,} of the {size:,} points"
    if found.ellipsoids or context.space.joined is not None:
        context.note(f"{used}. The edge lengths are no metric, so the error has no bound.")
        return None
    context.note(f"{used}, which moves no end of a bar by more than {2 * found.radius:.3g}.")
    return 2 * found.radius


def _summary(context: Context, primes: list[int], betti: list[list[int] | None]) -> str:
    """The answer in one line, with notes on what it leaves open."""
    words = [", ".join(map(str, each)) if each else "unclear" for each in betti]
    if not any(betti):
        return "No clear Betti numbers"
    if len(set(words)) == 1:
        over = " over both fields" if len(words) > 1 else ""
        return f"Betti numbers {words[0]}{over}"
    if all(betti):
        context.note(
            f"The Betti numbers over Z/{primes[0]} and Z/{primes[1]} differ. That reveals torsion: "
            "a twist such as that of a Klein bottle or a projective plane."
        )
    return "Betti numbers " + "; ".join(
        f"{each} over Z/{prime}" for each, prime in zip(words, primes, strict=True)
    )


ANALYSIS = Analysis("Barcode", Parameters, barcode, prepares=lambda given: given.complex == AUTO)

"""Measuring each way of looking at a sample, and choosing the one that shows the most."""

from typing import NamedTuple

import numpy as np

from ..analysis import Context
from ..parameters import AUTO
from ..work import stage, uncounted
from .barcode_parameters import Parameters
from .betti import Reading, bent_share
from .ellipsoids import Ellipsoids, fitted_ellipsoids, tangents_at
from .measured import COARSE, FULL, Measurement, measure
from .significance import BLIND_DIMENSION, HIGH_DIMENSION
from .starting_points import Start, may_treat
from .treatment import Candidate

# The automatic degree is this quantile of the local dimensions.
_DEGREE_QUANTILE = 0.9
# On the tuning families, longer edges showed more only where over twice this share was bent.
_HARDLY_BENT = 0.02
# An alpha complex on more vertices takes a third of a second or longer.
_LARGE_ALPHA = 2000


class Seen(NamedTuple):
    """What one candidate shows, over each field.

    `bent` is its `bent_share`, and `confidence` that of the local dimension. `runner_up` is the
    least p-value, in any candidate, of a bar beyond those that this one counts.
    """

    candidate: Candidate
    measurement: Measurement
    readings: list[Reading]
    bent: float | None = None
    confidence: float | None = None
    runner_up: float = 1.0


def clearest(
    context: Context, parameters: Parameters, tried: list[Candidate], start: Start
) -> Seen:
    """The candidate that shows the most holes; among equals a clear one, and then the first.

    Noise hides holes far more readily than its removal makes them, and the p-values of the later
    candidates allow for the number tried.
    """
    seen: list[Seen] = []
    for place, candidate in enumerate(tried):
        if seen and _leaves_nothing_for(max(seen, key=_merit), candidate):
            continue
        with stage(place / len(tried), (place + 1) / len(tried)):
            found = _measured(context, parameters, candidate)
        bent = None
        if start.survey and parameters.landmarks == AUTO:
            vertices = candidate.space.subset(found.landmarks)
            noise = start.survey.trusted_noise(context.sample.origin.noise)
            with uncounted():
                dimension = candidate.dimension[found.landmarks]
                bent = bent_share(vertices, dimension, noise)
        seen.append(Seen(candidate, found, found.readings(len(tried) if place else 1), bent))
    best = max(seen, key=_merit)
    counted = best.readings[0].betti
    uncounted_bars = (
        np.sort(p_values)[count:]
        for each in seen
        for p_values, count in zip(each.readings[0].p_values, counted, strict=False)
    )
    runner_up = float(np.concatenate([[1], *uncounted_bars]).min())
    return best._replace(confidence=start.survey and start.survey.confidence, runner_up=runner_up)


def _merit(seen: Seen) -> tuple[int, bool, int, int]:
    """Pieces weigh less than holes, since every treatment can tear a sparse curve.

    Lengthened edges can triple any bar, so they earn nothing for a hole that is barely significant.
    """
    reading = seen.readings[0]
    is_telling = sum(reading.betti) > 1 and reading.is_clear
    holes = reading.strict if seen.candidate.treatment.stretched else reading.betti
    return sum(reading.strict[1:]), is_telling, sum(reading.strict), sum(holes[1:])


def _leaves_nothing_for(best: Seen, candidate: Candidate) -> bool:
    """Whether a further large complex, which takes a second, is unlikely to show more."""
    reading, found = best.readings[0], best.measurement
    if not reading.is_clear or candidate.budget != FULL:
        return False
    if candidate.treatment.stretched:
        is_large = found.kind == "rips" or len(found.landmarks) > _LARGE_ALPHA
        return is_large and best.bent is not None and best.bent < _HARDLY_BENT
    is_closed_surface = len(reading.betti) > 2 and reading.betti[2] >= reading.betti[0]
    is_smoothed = bool(candidate.treatment.neighbours or best.candidate.treatment.neighbours)
    return found.kind == "rips" and is_closed_surface and is_smoothed


def _measured(context: Context, parameters: Parameters, candidate: Candidate) -> Measurement:
    def ellipsoids_at(vertices: np.ndarray) -> Ellipsoids:
        if candidate.treatment.stretched:
            return fitted_ellipsoids(candidate.space, vertices, candidate.dimension[vertices])
        tangents = tangents_at(context, candidate.rows[vertices], parameters.tangents)
        return Ellipsoids(tangents, parameters.normal_weight)

    def up_to(degree: int) -> Measurement:
        has_ellipsoids = parameters.ellipsoid or candidate.treatment.stretched
        return measure(
            candidate.space,
            parameters,
            degree,
            budget=candidate.budget,
            blur=candidate.blur,
            ellipsoids_at=ellipsoids_at if has_ellipsoids else None,
        )

    if parameters.max_degree != AUTO:
        return up_to(parameters.max_degree)
    known = candidate.dimension[np.isfinite(candidate.dimension)]
    top = np.quantile(known, _DEGREE_QUANTILE, method="lower") if len(known) else 1
    if may_treat(parameters) and len(known) and np.median(known) >= HIGH_DIMENSION:
        top = 2 if candidate.treatment.neighbours else 1
        if np.median(known) >= BLIND_DIMENSION:
            candidate = candidate._replace(budget=COARSE)
    with stage(0, 0.7):
        found = up_to(int(np.clip(top, 1, 3)))
    if top < 2 or parameters.max_distance != AUTO or len(found.readings()[0].betti) > 1:
        return found
    # The higher degrees have cut the loops short.
    with stage(0.7, 1):
        return up_to(1) if np.isfinite(found.cutoff) else found

"""The reach: the radius of the largest ball that can touch the shape anywhere and not cut it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..algebra.standing import APPROXIMATE, CONFIRMED
from ..algebra.system import PolynomialSystem
from ..work import stage
from .arrays import squares, unit
from .bends import bend_sites, tightest_bend
from .limits import CHANCE, EXACT
from .model import Model
from .pairs import least_radii, tightest_pair
from .sheets import THIN, Sheet, sheet_on
from .strata import Strata

# Pairs are refined from this many places, if their radius is within this factor of the least.
_MOST_STARTS, _RIVAL = 6, 1.5
# Limits that hold the search from one place to about 0.1 s.
_MOST_ROUNDS, _TRIALS = 200, 40
# The search ends once its trials lie within this share of the radius: the rest is of second order.
_FINEST = 0.05
# Errors in the reach, as shares of it. Fitted equations err by this many standard errors of their
# points, and any fit by this many squared noises: so do noisy spheres, tori and ellipsoids at most.
_SCATTER, _BIAS = 10, 25
# What no search removes, as it stops once a round gains under twice as much.
_LEAST_ERROR = 0.01
# A pair across a gap is two radii apart. One within this many is on a bend, which patches see too.
_GAP = 1.5


class Reach(NamedTuple):
    """A `radius` in local units, which is off by less than the share `error` 95 times in 100.

    `pair` has the two points of the strata that come closest to it, if any.
    """

    radius: float
    error: float
    pair: np.ndarray


def reach_of(strata: Strata, model: Model | None, random: np.random.Generator) -> Reach:
    """Of a shape with no singular point. `model` has the equations that its sheets lie on."""
    if strata.is_solid:
        return Reach(np.inf, 0, np.zeros(0, int))
    if model is None:
        return _from_neighbourhoods(strata, random)
    without = replace(strata, system=None, known_sheets=None)
    # On the zero set itself, the search would run into whatever crosses the sample.
    is_clear = strata.has_jacobian and not (strata.drops.is_crossed or strata.drops.loci)
    radius, pair = least_radius(strata, random, refine=is_clear)
    noise = model.system.noise * model.system.scale / strata.scale
    if radius <= max(noise, EXACT) and strata.can_be_estimated:
        # So small a radius is the equations' own error.
        return _from_neighbourhoods(without, random)
    if radius <= EXACT:
        return Reach(EXACT, np.inf, pair)
    # Where the equations fail, a tighter bend may go unmeasured.
    error = np.inf if strata.drops.loci else _LEAST_ERROR
    if strata.drops.is_crossed and len(pair):
        # Unrefined, the pair may be a spacing away from the tightest place.
        near = strata.sheet_spaces[strata.dimension].nearest_to(strata.space.coordinates[pair], 5)
        error += (near.distances.max() / radius) ** 2 / 2
    if not model.is_rational:
        scatter = noise / radius * np.sqrt(len(model.system.exponents) / len(strata.rows))
        # A quadric's curvature is as sure as its coefficients; higher degrees magnify their errors.
        is_quadric = model.standing == CONFIRMED and model.system.exponents.sum(axis=1).max() <= 2
        scatters, biases = (CHANCE, 1) if is_quadric else (_SCATTER, _BIAS)
        error += scatters * scatter + biases * (noise / radius) ** 2
    if model.standing == APPROXIMATE:
        # An approximation has errors of its own, which only an independent estimate can show.
        if not strata.can_be_estimated:
            return Reach(radius, np.inf, pair)
        other = _from_neighbourhoods(without, random)
        if other.error < error:
            return other
        error = max(error, abs(radius / other.radius - 1) - other.error / 2)
    return Reach(radius, error, pair)


def _from_neighbourhoods(strata: Strata, random: np.random.Generator) -> Reach:
    """The lesser of what pairs show, which is right across a gap, and of the tightest bend."""
    with stage(0, 0.5):
        radius, pair = least_radius(strata, random)
    ends, of_pairs = strata.space.coordinates[pair], radius
    is_on_bend = len(pair) and strata.space.between(ends, ends).max() < _GAP * radius
    bends = []
    for dimension, sheet in strata.sheets.items():
        if dimension < strata.space.ambient:
            with stage(0.5, 1):
                space = strata.space.subset(strata.members[dimension])
                sites = bend_sites(strata.sheet_spaces[dimension], dimension, strata.seed)
                bend = tightest_bend(space, sheet.part(sites))
            if bend is None:
                return Reach(radius, np.inf, pair)
            bends.append(bend)
            if 1 / radius < bend.curvature < THIN / bend.noise:
                radius, pair = 1 / bend.curvature, _pair_at(strata, dimension, sites[bend.site])
    if radius == np.inf or not bends:
        return Reach(radius, np.inf, pair)
    error = max(
        radius * each.margin + max(radius * each.unseen - 1, 0) + _BIAS * (each.noise / radius) ** 2
        for each in bends
    )
    if len(pair) and not is_on_bend and radius == of_pairs:
        error += _overshoot(strata, pair, radius)
    if is_on_bend:
        error += max(1 - radius * max(each.curvature for each in bends), 0)
    return Reach(radius, _LEAST_ERROR + error, pair)


def _overshoot(strata: Strata, pair: np.ndarray, radius: float) -> float:
    """The share by which a pair may overstate a gap, by its noise and by missing the narrowest."""
    measured = np.concatenate([strata.measured(d) for d in strata.sheets])
    errors = np.concatenate([sheet.place_errors for sheet in strata.sheets.values()])
    noise = np.linalg.norm(errors[np.isin(measured, pair)]) / (2 * radius)
    spacing = strata.space.subset(measured).nearest_to(strata.space.coordinates[pair], 2).distances
    return float(CHANCE * noise + (spacing.max() / (2 * radius)) ** 2)


def _pair_at(strata: Strata, dimension: int, row: int) -> np.ndarray:
    """A point of a sheet and its neighbour."""
    neighbour = strata.sheet_spaces[dimension].nearest(1, np.array([row])).indices[0, 0]
    return strata.measured(dimension)[[row, neighbour]]


def least_radius(
    strata: Strata, random: np.random.Generator, refine: bool = False
) -> tuple[float, np.ndarray]:
    """The least radius over all pairs, and the two points that come closest to it, if any."""
    sheets = list(strata.sheets.values())
    # Every point, as its sheet and its row there.
    points = [(sheet, row) for sheet in sheets for row in range(len(sheet.places))]
    places = np.concatenate([sheet.places for sheet in sheets])
    errors = np.concatenate([sheet.place_errors for sheet in sheets])
    found = [least_radii(sheet, places, errors, strata.space.homogeneous) for sheet in sheets]
    radii, partners = map(np.concatenate, zip(*found, strict=True))
    if strata.system is None and not strata.known_sheets:
        # Among thousands of fitted tangent spaces a few are far off, so both ends must agree.
        radii = np.maximum(radii, radii[partners])
    origin = int(radii.argmin())
    if (radius := float(radii[origin])) == np.inf:
        return radius, np.zeros(0, int)
    best, left = origin, np.where(radii <= _RIVAL * radius, radii, np.inf)
    # Between the points, the tightest place may be another than the one that they show.
    for _ in range(_MOST_STARTS if strata.system is not None and refine else 0):
        assert strata.system is not None
        if left[origin := int(left.argmin())] == np.inf:
            break
        ends, spacing = [], 0.0
        for sheet, row in (points[end] for end in (origin, partners[origin])):
            ends.append(sheet.part([row]))
            near = strata.sheet_spaces[sheet.tangents.shape[1]].nearest(4, np.array([row]))
            spacing = max(spacing, near.distances.max())
        if (refined := _refine(strata.system, ends, spacing, random)) < radius:
            radius, best = refined, origin
        left[strata.space.between(places[[origin]], places)[0] <= 2 * spacing] = np.inf
    pair = [best, partners[best]]
    return radius, np.concatenate([strata.measured(d) for d in strata.sheets])[pair]


def _refine(
    system: PolynomialSystem, pair: list[Sheet], spacing: float, random: np.random.Generator
) -> float:
    """The least radius near a pair of points, by trials on the zero set itself.

    The window of the trials shrinks whenever they stop lowering the radius. At a singular point
    the radius falls to the noise, and is returned as 0.
    """
    homes, radius, window = [sheet.places for sheet in pair], np.inf, spacing
    for _ in range(_MOST_ROUNDS):
        lengths = np.r_[0, np.geomspace(_FINEST * window, window, _TRIALS - 1)][:, None]
        steps = [
            lengths * unit(random.normal(size=(_TRIALS, len(frame)))) @ frame
            for frame in (sheet.tangents[0] for sheet in pair)
        ]
        # Where two sheets touch, only moving both points together leads on.
        lower, higher = np.argsort([sheet.tangents.shape[1] for sheet in pair])
        frame = pair[higher].tangents[0]
        steps[higher][::2] = steps[lower][::2] @ frame.T @ frame
        trials = []
        for sheet, home, step in zip(pair, homes, steps, strict=True):
            places = sheet.places + step
            # The zero set may go on past the sample.
            near = squares(places - home) <= (2 * spacing) ** 2
            near[0] = True
            trials.append(sheet_on(system, places[near], sheet.tangents.shape[1]))
        origins, targets = trials
        found, origin, target = tightest_pair(
            origins, targets.places, targets.place_errors, system.homogeneous
        )
        pair = [origins.part([origin]), targets.part([target])]
        if found >= (1 - 2 * _LEAST_ERROR) * radius:
            window /= np.sqrt(2)
        radius = min(radius, found)
        if radius <= max(system.noise, EXACT):
            return 0
        if window < _FINEST * min(spacing, radius):
            break
    return radius

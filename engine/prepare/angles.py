"""Angles onto the circle, and longitude and latitude onto the sphere."""

from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, product

import numpy as np

from ..cloud import Cloud
from ..errors import InputError
from ..parameters import Words, declare
from .circles import DEGREES, RADIANS, Columns, on_circle, with_replaced
from .column_names import is_axis, named_columns, reading_option, word_set, words
from .column_values import (
    FEWEST_ROWS,
    GRAPH_SHARE,
    explained_share,
    is_uniform,
    some_of,
    standardised,
)
from .step import Draft, Evidence, StepType, Transformed, listed
from .units import METRES, stated_unit

ANGLE_WORDS = word_set(
    "angle angles phi psi theta chi omega φ ψ θ dihedral torsion azimuth heading bearing phase "
    "yaw pitch roll direction dir orientation hue longitude lon"
)
_TURNS = dict.fromkeys(("deg", "degrees", "°"), DEGREES) | {"rad": RADIANS, "radians": RADIANS}
_TEMPERATURE_WORDS = word_set("temp temperature")
_LONGITUDES, _LATITUDES = word_set("lon long lng longitude ra"), word_set("lat latitude dec")
_HEIGHTS = word_set("alt altitude elev elevation ele height")
_NAMING_WORDS = ANGLE_WORDS.union(_TURNS, _LONGITUDES, _LATITUDES, _HEIGHTS)
_EARTH_RADIUS_METRES = 6_371_000
#: A named angle that covers less of a turn has no cut to mend. Noise may carry it a little over.
_LEAST_NAMED_TURN, _MOST_NAMED_TURN = 0.75, 1.25
#: Printing π to three digits moves it by less than this share of a turn.
_ROUNDING = 5e-4
#: The rows nearest to the cut, by which it is judged, and the least share of them on each side.
_ROWS_AT_CUT, _LEAST_SIDE = 40, 0.15
#: They lie within this share of a turn, and this many of them in the inner half; at a steady
#: density it would be half. The two tails of a bell fail both.
_FURTHEST_FROM_CUT, _LEAST_INNER = 0.1, 0.25
#: The gap at the cut exceeds this many mean gaps once in 2,000 samples.
_WIDEST_GAP = 10
#: Rayleigh's statistic exceeds this once in three million times if the angles are uniform.
_UNEVEN = 15
#: A quadratic in three variables explains this share of those rows' variance once in 50,000.
_EXPLAINED = 0.7
#: It is taken of so many harmonics, as gears of 2 : 3 need, and of pairs among so many angles.
_HARMONICS, _MOST_PAIRED = 3, 8
#: Beside angles in degrees, a column that fits the turn and sweeps this share of it is one too. A
#: torsion that stays in one basin does.
_LEAST_SWEEP = 0.1
#: The latitude of a pole, with room for its rounding.
_POLE = RADIANS * (1 / 4 + _ROUNDING)


@dataclass(frozen=True)
class Parameters:
    degrees: tuple[str, ...] | None = declare(Words(None, "Angles in degrees.", none="none"))
    radians: tuple[str, ...] | None = declare(Words(None, "Angles in radians.", none="none"))
    sphere: tuple[str, ...] | None = declare(
        Words(
            None,
            "A longitude, a latitude and perhaps a height; in degrees unless listed in radians.",
            none="none",
        )
    )


def angles(draft: Draft, parameters: Parameters) -> Transformed:
    """Each angle becomes its cosine and sine, and a longitude and latitude a point of the sphere.

    With a height, the sphere is the Earth, in metres. A latitude that runs from 0 to beyond a
    right angle is measured from the pole.
    """
    turns = dict.fromkeys(parameters.degrees or (), DEGREES)
    turns |= dict.fromkeys(parameters.radians or (), RADIANS)
    sphere = parameters.sphere or ()
    if not turns and not sphere:
        raise InputError("No column looks like an angle. Name some in degrees, radians or sphere.")
    names = [*turns, *sphere]
    values = dict(zip(names, draft.cloud.points[:, draft.positions(names)].T, strict=True))
    new = {n: on_circle(n, values[n], turn) for n, turn in turns.items() if n not in sphere}
    places = [f"{listed(list(new))} on {'a circle' if len(new) == 1 else 'circles'}"] if new else []
    unit = "radians"
    if sphere:
        if len(set(sphere)) != len(sphere) or len(sphere) not in (2, 3):
            raise InputError("sphere takes a longitude, a latitude and perhaps a height.")
        new |= {name: [] for name in sphere} | {sphere[0]: _on_sphere(sphere, values, turns)}
        places.append(f"{listed(sphere)} on the {'sphere' if len(sphere) == 2 else 'Earth'}")
        unit = "radians" if len(sphere) == 2 else "metres"
    return Transformed(with_replaced(draft, new, unit), parameters, f"Put {', and '.join(places)}")


def _on_sphere(
    names: tuple[str, ...], values: dict[str, np.ndarray], turns: dict[str, float]
) -> Columns:
    longitude, latitude = (values[n] * (RADIANS / turns.get(n, DEGREES)) for n in names[:2])
    if latitude.min() >= 0 and latitude.max() > _POLE:
        latitude = np.pi / 2 - latitude
    across = np.cos(latitude)
    point = across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)
    if len(names) == 2:
        east, north = names
        titles = f"cos {east} cos {north}", f"sin {east} cos {north}", f"sin {north}"
        return list(zip(titles, point, strict=True))
    radius = _EARTH_RADIUS_METRES + values[names[2]] * METRES.get(stated_unit(names[2]), 1)
    return [(f"Earth {axis} (m)", radius * along) for axis, along in zip("xyz", point, strict=True)]


def evidence(draft: Draft) -> Evidence | None:
    cloud = draft.cloud
    if reading_option(cloud, "standardise") or reading_option(cloud, "align"):
        return None
    # Where the user has marked angles on reading, the columns left unmarked are none.
    if reading_option(cloud, "angles_in_degrees") or reading_option(cloud, "angles_in_radians"):
        return None
    columns = named_columns(cloud, _NAMING_WORDS)
    sphere, turns = _named_sphere(columns)
    named = _named_angles({name: v for name, v in columns.items() if name not in sphere})
    clauses = []
    if sphere:
        clauses.append(f"{listed(sphere[:2])} are named as a longitude and a latitude")
    if named:
        widest = max(named, key=lambda name: np.ptp(columns[name]) / named[name])
        share = np.ptp(columns[widest]) / named[widest]
        clauses.append(f"“{widest}” is named as an angle and covers {share:.0%} of a turn")
        sphere = sphere or _even_sphere({name: columns[name] for name in named}, named)
    if clauses:
        return _case(f"By the headings, {', and '.join(clauses)}.", turns | named, sphere)
    return _by_values(cloud) if len(cloud) >= FEWEST_ROWS else None


def _case(reason: str, turns: dict[str, float], sphere: list[str]) -> Evidence:
    degrees = [name for name, turn in turns.items() if turn == DEGREES and name not in sphere]
    radians = [name for name, turn in turns.items() if turn == RADIANS]
    lists = {"degrees": degrees, "radians": radians, "sphere": sphere}
    return Evidence(reason, {key: names or None for key, names in lists.items()})


def _named_sphere(columns: dict[str, np.ndarray]) -> tuple[list[str], dict[str, float]]:
    def first(vocabulary: frozenset[str]) -> str:
        named = (name for name in columns if vocabulary & words(name))
        return next((name for name in named if not name.startswith(("cos ", "sin "))), "")

    if not (east := first(_LONGITUDES)) or (north := first(_LATITUDES)) in ("", east):
        return [], {}
    widest, highest = np.abs(columns[east]).max(), np.abs(columns[north]).max()
    if widest > DEGREES or np.radians(highest) > _POLE or stated_unit(east) in METRES:
        return [], {}
    fits_radians = np.pi / 2 < widest < RADIANS * (1 + _ROUNDING) and highest < _POLE
    guess = RADIANS if fits_radians and np.ptp(columns[east]) > np.pi else DEGREES
    turn = _TURNS.get(stated_unit(east), guess)
    height = first(_HEIGHTS)
    has_height = height not in ("", east, north) and stated_unit(height) in ("", *METRES)
    return [east, north, height] if has_height else [east, north], {east: turn, north: turn}


def _named_angles(columns: dict[str, np.ndarray]) -> dict[str, float]:
    """The turn of each named angle, if any of them goes most of the way round."""
    stated, sizes = {}, {}
    for name, values in columns.items():
        parts, unit = words(name), stated_unit(name)
        is_angle = unit in _TURNS or (not unit and parts & ANGLE_WORDS)
        if is_angle and not parts & (_TEMPERATURE_WORDS | {"cos", "sin"}):
            stated[name], sizes[name] = _TURNS.get(unit), np.abs(values).max()
    # Angles in one table are in one unit, so a small one beside degrees is in degrees too.
    unstated = [size for name, size in sizes.items() if not stated[name]]
    guess = RADIANS if max(unstated, default=0) <= _MOST_NAMED_TURN * RADIANS else DEGREES
    turns = {name: turn or guess for name, turn in stated.items()}
    turns = {name: turn for name, turn in turns.items() if sizes[name] <= _MOST_NAMED_TURN * turn}
    is_round = any(np.ptp(columns[n]) >= _LEAST_NAMED_TURN * turn for n, turn in turns.items())
    return turns if is_round else {}


def _even_sphere(columns: dict[str, np.ndarray], turns: dict[str, float]) -> list[str]:
    """A full turn and a half turn whose rows thin out towards its ends as a sphere's do."""
    if len(columns) != 2:
        return []
    north, east = sorted(columns, key=lambda name: np.ptp(columns[name]))
    angle = some_of(columns[north]) * RADIANS / turns[east]
    latitude = angle if angle.min() < 0 else np.pi / 2 - angle
    if np.abs(latitude).max() > _POLE:
        return []
    heights = np.sin(latitude)
    reaches_poles = 2 - np.ptp(heights) < 2 * _WIDEST_GAP / len(heights)
    # The density of a sphere's latitudes, over that of a rectangle's side.
    odds = np.maximum(np.cos(latitude), _ROUNDING) * np.pi / 2
    is_sphere = reaches_poles and np.log(odds).mean() > 0 and is_uniform(heights, -1, 1)
    return [east, north] if is_sphere else []


def _by_values(cloud: Cloud) -> Evidence | None:
    some = some_of(cloud.points)
    for turn, word in ((DEGREES, "360°"), (RADIANS, "2π")):
        lowest, highest = some.min(axis=0) / turn, some.max(axis=0) / turn
        starts = np.where(lowest < -_ROUNDING, -0.5, 0)
        is_inside = (lowest >= starts - _ROUNDING) & (highest <= starts + 1 + _ROUNDING)
        is_wide = is_inside & (highest - lowest > _LEAST_NAMED_TURN)
        wide = [place for place in np.flatnonzero(is_wide) if not is_axis(cloud.columns[place])]
        from_cut = {p: (some[:, p] / turn - starts[p] + 0.5) % 1 - 0.5 for p in wide}
        tight = [p for p in wide if _is_tight(from_cut[p]) and _fits(cloud.points[:, p], turn)]
        if not tight:
            continue
        if _only_touches(np.delete(some, tight[0], axis=1), from_cut[tight[0]]):
            continue
        phases = np.exp(1j * RADIANS / turn * some[:, tight])
        rest = standardised(np.delete(some, tight, axis=1))
        table = np.column_stack([phases.real, phases.imag, rest])
        if not all(_continues(table, from_cut[place]) for place in tight[:_MOST_PAIRED]):
            continue
        names = [cloud.columns[place] for place in tight]
        seen = f"The values of {listed(names)} reach both ends of a turn of {word}"
        every = dict.fromkeys(cloud.columns, turn)
        pair = dict(zip(cloud.columns, some.T, strict=True))
        if len(tight) == 1 and (sphere := _even_sphere(pair, every)) and not is_axis(sphere[1]):
            return _case(
                f"{seen}, and {listed(sphere[1:])} is spread as a latitude is.", every, sphere
            )
        if _is_uneven(phases):
            is_alike = turn == DEGREES and (is_inside & (highest - lowest > _LEAST_SWEEP)).all()
            turns = every if is_alike else dict.fromkeys(names, turn)
            return _case(f"{seen}, and the sample continues across the cut.", turns, [])
        if rest.any() and explained_share(some[:, tight], rest).max() > GRAPH_SHARE:
            return None
        reason = f"{seen}, but fill it as evenly as they would a flat side."
        # Sides of 2π are common in mathematics, but a side of just 360 is seldom a length.
        case = _case(reason, dict.fromkeys(names, turn), [])
        return case._replace(doubtful=True, taken=turn == DEGREES)
    return None


def _fits(values: np.ndarray, turn: float) -> bool:
    return bool(np.ptp(values) <= turn * (1 + 2 * _ROUNDING))


def _only_touches(others: np.ndarray, from_cut: np.ndarray) -> bool:
    """Whether the sample turns back at the cut, as a circle or a torus of radius π does.

    The other columns then tell how far a row is from the cut, but not on which side.
    """
    rows = _at_cut(from_cut)
    along = np.linalg.svd(others[rows] - others[rows].mean(axis=0), full_matrices=False).U[:, :3]
    factors = np.column_stack([np.ones(len(rows)), along]).T
    terms = np.column_stack([a * b for a, b in combinations_with_replacement(factors, 2)])
    targets = standardised(np.column_stack([np.abs(from_cut[rows]), from_cut[rows]]))
    depth, side = (terms @ np.linalg.lstsq(terms, targets)[0]).var(axis=0)
    return bool(len(rows) > terms.shape[1] and depth > max(side, _EXPLAINED))


def _at_cut(from_cut: np.ndarray) -> np.ndarray:
    return np.argsort(np.abs(from_cut))[: min(_ROWS_AT_CUT, len(from_cut) // 8)]


def _is_tight(from_cut: np.ndarray) -> bool:
    """Whether rows lie on both sides of the cut, with no wider gap there than beside it."""
    near = from_cut[_at_cut(from_cut)]
    reach = np.abs(near).max()
    thins_out = reach > _FURTHEST_FROM_CUT or (np.abs(near) < reach / 2).mean() < _LEAST_INNER
    if thins_out or not _LEAST_SIDE <= (near < 0).mean() <= 1 - _LEAST_SIDE:
        return False
    before, after = np.unique(near[near < 0]), np.unique(near[near >= 0])
    gaps = np.append(np.diff(before), np.diff(after))
    return len(gaps) > 0 and bool(after[0] - before[-1] <= _WIDEST_GAP * gaps.mean())


def _continues(table: np.ndarray, from_cut: np.ndarray) -> bool:
    """Whether rows at the cut find rows across it, as near as half of those on their own side."""
    rows = _at_cut(from_cut)
    near, is_before = table[rows], from_cut[rows] < 0
    distances = np.linalg.norm(near[:, None] - near, axis=2)
    across = distances[is_before][:, ~is_before]
    is_same_side = (is_before[:, None] == is_before) & ~np.eye(len(rows), dtype=bool)
    nearest = np.append(across.min(axis=0), across.min(axis=1))
    return bool(np.quantile(nearest, 0.25) <= 2 * np.median(distances[is_same_side]))


def _is_uneven(phases: np.ndarray) -> bool:
    """Rayleigh's test on the first harmonics of each angle, and of each pair of angles."""
    first, orders = phases.T[:_MOST_PAIRED], range(1, _HARMONICS + 1)
    waves = [(phases**order).mean(axis=0) for order in orders]
    for (one, other), j, k in product(combinations(first, 2), orders, orders):
        waves.append([(one**j * other**k).mean(), (one**j / other**k).mean()])
    return bool(len(phases) * np.abs(np.concatenate(waves)).max() ** 2 > _UNEVEN)


STEP = StepType("Angles", Parameters, angles, evidence)

"""The irreducible components that a sample lies on, each with its own equations and degree."""

from dataclasses import dataclass, replace

import numpy as np

from ..algebra.monodromy import find_components
from ..algebra.tracking import Tracker
from ..analysis import Context
from ..space.farthest import farthest_points
from ..work import stage, uncounted
from .loci import merged
from .model import Model
from .sheets import Sheet
from .splitting import candidate_components
from .strata import EXACT, Strata, stratify

# Spread evenly, so many points reach every component that has a thirtieth of the shape.
_STARTS = 32
# A component's own equations are learned from at most this many of its points.
_LEARNED_FROM = 2000
# How often a group of points may be split again: into planes, say, and then into circles.
_DEPTH = 2
# Pieces get equations of their own if they are this few and this large, and hold this share.
_MOST_PIECES, _FEWEST_POINTS, _COVERED = 20, 20, 0.98
# Equations hold on a group of points if they hold on this share, since some lie at crossings.
_MOST = 0.9
_APPROXIMATE = (
    "Its equations may only approximate the shape, and any shape has such equations. More points "
    "or less noise would tell."
)
_INEXACT = (
    "The equations are too inexact to have a degree: they outnumber the codimension, and do not "
    "share their complex zeros. More points or less noise would help."
)


@dataclass(frozen=True, eq=False)
class Component:
    """`degree` is a lower bound unless it is `certain`. `rows` are some of the sample's on it.

    `model` has its own equations, once they are known.
    """

    dimension: int
    degree: int
    certain: bool
    rows: np.ndarray
    model: Model | None = None


@dataclass(frozen=True)
class Decomposition:
    """The search on the sample of a `context`, whose `strata` come from its `model`."""

    context: Context
    model: Model
    strata: Strata
    seconds: float
    seed: int
    depth: int = _DEPTH

    def components(self) -> list[Component] | str:
        """With their equations, highest dimension and most points first; or why there are none."""
        found = self._found()
        if isinstance(found, str):
            return found
        if len(found) == 1:
            # Typed equations may well hold more than the one component that has points.
            with uncounted():
                own = self._with_equations(found[0]).model if self.model.is_typed else None
            return [replace(found[0], model=own if own and own.confirmed else self.model)]
        with stage(0.5, 1, "Components"), uncounted():
            found = [each if each.model else self._with_equations(each) for each in found]
        return sorted(found, key=lambda each: (-each.dimension, -len(each.rows)))

    def _found(self) -> list[Component] | str:
        found = self._of_whole()
        if isinstance(found, str) and self.depth == _DEPTH and len(pieces := self._pieces()) > 1:
            # A union has equations of a higher degree than its pieces, so theirs are found sooner.
            separate = self._of_groups(pieces, self.depth - 1)
            return found if isinstance(separate, str) else separate
        return found

    def _pieces(self) -> list[tuple[int, np.ndarray]]:
        """The dimension and the points of each piece, largest first; none if some are left out."""
        piece, pieces = self.context.need("local").piece[self.strata.rows], []
        for dimension, members in self.strata.members.items():
            labels, sizes = np.unique(piece[members], return_counts=True)
            pieces += [
                (dimension, members[piece[members] == label])
                for label in labels[sizes >= _FEWEST_POINTS]
            ]
        if len(pieces) > _MOST_PIECES or sum(len(each) for _, each in pieces) < _COVERED * len(
            piece
        ):
            return []
        return sorted(pieces, key=lambda each: -len(each[1]))

    def _of_whole(self) -> list[Component] | str:
        strata = self.strata
        is_exact = strata.system is not None and self.model.exact
        if len(strata.members) > 1 and not is_exact:
            # Inexact equations of the whole hold on its larger parts only roughly, and would cut
            # out a false curve through the smaller ones. So each gets equations of its own.
            return self._of_groups(list(strata.members.items()), self.depth)
        whole: list[Component] = []
        for number, dimension in enumerate(strata.members):
            with stage(number / len(strata.members) / 2, (number + 1) / len(strata.members) / 2):
                found = self._by_monodromy(dimension, strata.measured(dimension))
            if isinstance(found, str):
                return self._split(None) or found
            whole += found
        return self._split(whole) or whole

    def _by_monodromy(self, dimension: int, members: np.ndarray) -> list[Component] | str:
        """Those through `members`, which are points of the sheet of this dimension."""
        strata, system = self.strata, self.strata.system
        if system is None or dimension not in strata.sheets:
            return self.model.shortfall
        if self.model.is_empty:
            return "The sample fills its space, so it has no equations."
        if not self.model.stand_out:
            return _APPROXIMATE
        if not len(system):
            return [Component(dimension, 1, True, strata.rows[members])]
        members = np.sort(members)
        places = strata.sheets[dimension].places[np.isin(strata.measured(dimension), members)]
        starts = farthest_points(strata.space.holding(places), _STARTS, self.seed)[0]
        seconds, random = self.seconds / len(strata.members), np.random.default_rng(self.seed)
        found = find_components(
            Tracker(system), places, starts, dimension, system.noise, seconds, random
        )
        if not found:
            return _INEXACT
        rows = strata.rows[members]
        return [
            Component(
                dimension, each.degree, each.certain, rows[each.points] if len(found) > 1 else rows
            )
            for each in found
        ]

    def _split(self, whole: list[Component] | None) -> list[Component] | None:
        """A finer answer than that of monodromy, if the sample bears one out."""
        strata, system = self.strata, self.strata.system
        if (
            system is None
            or not (len(system) and self.depth)
            or [*strata.sheets] != [strata.dimension]
        ):
            return None
        degree = sum(each.degree for each in whole) if whole and _are_certain(whole) else None
        if degree and (system.noise < EXACT or self.model.is_rational):
            return None
        locus = merged(strata.space, (each.marks for each in strata.drops.loci))
        with uncounted():
            ways = candidate_components(strata, locus)
        for groups in ways:
            found = self._of_groups([(strata.dimension, group) for group in groups], self.depth - 1)
            if isinstance(found, str) or len(found) <= len(whole or [None]):
                continue
            if not self.model.stand_out and any(_is_unconfirmed(each) for each in found):
                continue
            # The parts must account for the whole, or they only approximate its arcs.
            if degree is None or (_are_certain(found) and sum(e.degree for e in found) == degree):
                return found
        return None

    def _of_groups(self, groups: list[tuple[int, np.ndarray]], depth: int) -> list[Component] | str:
        """The components of groups of points, each of one dimension and with its own equations."""
        every, points = list[Component](), self.context.coordinate_space.coordinates
        for dimension, members in groups:
            rows = self.strata.rows[np.sort(members)[:_LEARNED_FROM]]
            if any(each.dimension == dimension and _holds(each, points, rows) for each in every):
                continue
            with uncounted():
                context = self.context.of_rows(rows)
                model = Model.learned(context.need("equations"))
                strata = stratify(context, model, self.seed)
                if not model.complete or list(strata.members) != [dimension]:
                    return model.shortfall
                seconds = self.seconds / len(groups)
                # With the same equations again, another search for a split would find the same.
                is_new = model.system.coefficients.shape != self.model.system.coefficients.shape
                found = Decomposition(
                    context, model, strata, seconds, self.seed, depth * is_new
                ).components()
            if isinstance(found, str):
                return found
            every += [replace(each, rows=rows[each.rows]) for each in found]
        return every

    def _with_equations(self, component: Component) -> Component:
        """Without, if its points are too few to give equations that cut it out."""
        rows = component.rows[:_LEARNED_FROM]
        if len(rows) < component.dimension + 3:
            return component
        model = Model.learned(self.context.of_rows(rows).need("equations"))
        points = model.system.to_local(self.context.coordinate_space.coordinates[rows])
        is_cut_out = not model.is_empty and model.system.dimension_at(points) == component.dimension
        return replace(component, model=model) if is_cut_out else component


def _holds(component: Component, points: np.ndarray, rows: np.ndarray) -> bool:
    """Whether these rows are on a component of known degree, as its own points are."""
    if component.model is None or not component.certain:
        return False
    system = component.model.system
    own, others = (
        np.quantile(system.distances(points[each]), _MOST) for each in (component.rows, rows)
    )
    return bool(others <= 2 * own + EXACT * system.scale)


def _is_unconfirmed(component: Component) -> bool:
    return component.model is None or not component.model.confirmed


def _are_certain(components: list[Component]) -> bool:
    return all(each.certain for each in components)


def component_of_rows(context: Context, components: list[Component]) -> np.ndarray:
    """For every row, the index of the component that it is on, or else nearest to."""
    space = context.coordinate_space
    labels = np.zeros(space.size, int)
    if len(components) == 1:
        return labels
    known = np.concatenate([each.rows for each in components])
    known_labels = np.repeat(range(len(components)), [len(each.rows) for each in components])
    least, is_claimed, are_told = np.full(space.size, np.inf), np.zeros(space.size, bool), True
    for label, each in enumerate(components):
        if each.model is None:
            are_told = False
            continue
        system = each.model.system
        with stage(label / len(components), (label + 1) / len(components)):
            rank = system.variables - system.homogeneous - each.dimension
            distances = system.distances(space.coordinates, rank)
        is_on = distances <= 2 * np.quantile(distances[each.rows], 0.99) + EXACT * system.scale
        # Equations that hold on another component too, as the whole's do, tell nothing apart.
        if any(
            is_on[other.rows].mean() > _MOST
            for other in components
            if other is not each and other.dimension >= each.dimension
        ):
            are_told = False
            continue
        is_nearer = distances < least
        labels[is_nearer], least[is_nearer] = label, distances[is_nearer]
        is_claimed |= is_on
    if not are_told:
        others = np.flatnonzero(~is_claimed)
        nearest = space.subset(known).nearest_to(space.coordinates[others]).indices[:, 0]
        labels[others] = known_labels[nearest]
    return labels


def sheets_of(
    context: Context, strata: Strata, components: list[Component], labels: np.ndarray
) -> dict[int, Sheet] | None:
    """The strata's sheets, with each point on its own component; None unless all can be."""
    sheets, frame = {}, strata.frame
    for dimension in strata.measurable:
        rows = strata.rows[strata.measured(dimension)]
        points = context.coordinate_space.coordinates[rows]
        sheet = Sheet(*(values.copy() for values in strata.sheets[dimension]))
        for label in np.unique(labels[rows]):
            each, on = components[label], labels[rows] == label
            if each.model is None or not each.model.exact:
                return None
            if each.dimension == dimension:
                system = each.model.system
                places = system.project(
                    points[on], system.variables - system.homogeneous - dimension
                )
                tangents = system.tangents(places, dimension) @ frame.axes
                sheet.places[on] = frame.to_local(places)
                sheet.tangents[on] = np.linalg.qr(tangents.mT).Q.mT
                # They are exact on the component, whose own error is far below the noise.
                sheet.place_errors[on] = system.distances(places) / frame.scale + EXACT
                sheet.tangent_errors[on] = EXACT
        sheets[dimension] = sheet
    return sheets

"""The ideal of a sample, built up one degree at a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...space.monomials import Monomials, count
from ...threads import cached_property
from ..system import PolynomialSystem
from .confirmation import hidden_miss
from .easiness import is_graph
from .flats import FEWEST_AXES
from .robust import FLOAT_NOISE, LARGEST_NOISE, Observations, RobustFit, held_count
from .taubin import taubin

# This share of the points speaks for the sample. The rest may be edges and crossings, misread.
_MOST = 0.8
# Where the next polynomial misses by m radii, no approximation of 400 noisy shapes that are not
# algebraic could be shown to miss by less than m² / 3.5, or than m / 600. Those of short graphs,
# such as one period of a sine, went down to m to the power 3.1.
_CLOSER, _CLOSEST, _POWER_ON_A_GRAPH = 5, 2000, 3.5


def points_for(unknowns: int) -> int:
    """How many points fix a polynomial with this many coefficients, and confirm it."""
    return unknowns + max(6, unknowns // 8)


def points_to_tell(dimension: int) -> int:
    """About how many points neighbourhoods need to tell this dimension from its neighbours."""
    return 10 * 2**dimension


@dataclass(frozen=True)
class Piece:
    """A connected part of the sample, with `size` points, as the local dimension sees it.

    `rows` is its mask among the observations, and `sure` says whether `dimension` can be relied on.
    """

    rows: np.ndarray
    size: int
    dimension: int
    noise: float
    sure: bool


@dataclass(frozen=True)
class Generators:
    """The `polynomials` of one degree that vanish on the sample and follow from no lower ones.

    `implied` is the dimension of the space of those that do follow, and `unknowns` is how many
    monomials were left to `fit` modulo them. They `are_surplus` if they stand far apart from the
    rest and only trim a zero set that has their dimension already.
    """

    fit: RobustFit
    polynomials: np.ndarray
    implied: int
    unknowns: int
    are_surplus: bool = False

    def __len__(self) -> int:
        return len(self.polynomials)

    @property
    def monomials(self) -> Monomials:
        return self.fit.spectrum.monomials

    @property
    def noise(self) -> float:
        return self.fit.noise(len(self)) if self else 0.0

    @property
    def best_rejected(self) -> float:
        """The distance of the best polynomial that is not an equation."""
        return self.fit.following(len(self))

    @property
    def measures_noise(self) -> bool:
        """Whether these are linear, and the sample is equally thin across all of them."""
        return 0 < len(self) == self.fit.noise_axes

    @property
    def next_miss(self) -> float:
        """By how much that polynomial misses the shape itself, without the noise."""
        return float(np.sqrt(max(self.best_rejected**2 - self.noise**2, FLOAT_NOISE**2)))

    @cached_property
    def hidden_miss(self) -> float:
        is_vouched = self.fit.observed.is_made or self.are_surplus
        return 0.0 if is_vouched else hidden_miss(self.fit, len(self))

    @cached_property
    def doubt(self) -> float:
        """How many times less noise would show that these are no mere approximations.

        The less the next polynomial misses by, the easier the shape is to approximate.
        """
        miss = self.next_miss
        is_easy = self.hidden_miss and is_graph(self.fit, self.polynomials[-1])
        closest = miss**_POWER_ON_A_GRAPH if is_easy else miss**2 / _CLOSER
        return self.hidden_miss / max(closest, miss / _CLOSEST)

    @property
    def points_needed(self) -> int | None:
        """None if there were enough points to settle this degree."""
        size = len(self.fit.inliers)
        if self or size - held_count(size, self.unknowns) >= self.unknowns:
            return None
        return points_for(self.unknowns)


@dataclass(frozen=True)
class Ideal:
    """The equations found so far, with the generators of each degree tried in `by_degree`.

    `system` holds those past the linear ones, and `observed` is in its coordinates. With a
    `tolerance`, every polynomial within that distance, in the data's units, is an equation;
    without, none may have more than the `largest_noise`. `is_simple` tells whether an ideal's last
    generators have coefficients too simple to be an approximation's.
    """

    system: PolynomialSystem
    observed: Observations
    pieces: list[Piece]
    tolerance: float | None = None
    largest_noise: float = LARGEST_NOISE
    is_simple: Callable[["Ideal"], bool] = lambda _: False
    by_degree: tuple[Generators, ...] = ()
    #: For each degree tried, rows that span the polynomials of `system`'s ideal up to it.
    bases: tuple[np.ndarray, ...] = (np.zeros((0, 1)),)

    @property
    def last(self) -> Generators:
        return self.by_degree[-1]

    @property
    def top_degree(self) -> int:
        """The highest degree of a generator, or 1."""
        return max((each.monomials.degree for each in self.by_degree if each), default=1)

    def up_to(self, degree: int) -> "Ideal":
        """This ideal with the later degrees forgotten. Its `system` keeps their generators."""
        return replace(self, by_degree=self.by_degree[:degree], bases=self.bases[:degree])

    @cached_property
    def dimensions(self) -> list[int]:
        """The zero set's dimension on each piece."""
        return [self.system.dimension_at(self.observed.points[each.rows]) for each in self.pieces]

    @property
    def flat_noise(self) -> float:
        """The noise that the linear equations measure; 0 if they are exact."""
        flat = self.by_degree[0]
        noise = np.linalg.norm(flat.fit.spectrum.distances[: len(flat)]) / np.sqrt(len(flat) or 1)
        return float(noise) if noise > FLOAT_NOISE else 0.0

    def monomials_of(self, degree: int) -> int:
        return count(self.system.variables, degree, self.system.homogeneous)

    @property
    def is_dimension_sure(self) -> bool:
        """Whether the local dimension is sure on most of the sample."""
        sizes = np.array([piece.rows.sum() for piece in self.pieces])
        return bool(sizes[[piece.sure for piece in self.pieces]].sum() >= _MOST * sizes.sum())

    def not_cut_out(self) -> list[Piece]:
        """The pieces on which the zero set has more dimensions than the sample."""
        pairs = zip(self.pieces, self.dimensions, strict=True)
        uncut = [piece for piece, dimension in pairs if dimension > piece.dimension]
        return [] if uncut and self._lie_within_the_rest(uncut) else uncut

    def _lie_within_the_rest(self, pieces: list[Piece]) -> bool:
        """Whether the other pieces' variety holds these, as a sphere holds a grid's polar rings.

        It does if leaving them out frees no further polynomial to vanish, and one more degree has
        not cut them out.
        """
        found = [each for each in self.by_degree if each and not each.fit.observed.is_made]
        rest = [each.rows for each in self.pieces if not any(each is other for other in pieces)]
        if not (found and rest) or self.last:
            return False
        # Any shape lies within its flat. There, and where a polynomial of the next degree is within
        # the noise, the other pieces must be most of the sample.
        is_clear = (
            self.system and self.by_degree[self.top_degree].best_rejected > 2 * self.system.noise
        )
        if not is_clear and np.any(rest, axis=0).mean() < _MOST:
            return False
        top = found[-1]
        points = top.fit.observed.points[np.any(rest, axis=0) & top.fit.fitted]
        if len(points) < 2 * top.unknowns:
            return False
        table, columns = top.monomials.at(points), top.fit.spectrum.polynomials.any(axis=0)
        distances = taubin(top.monomials, np.flatnonzero(columns), table).distances
        return bool(np.r_[distances, 1][len(top)] > max(top.best_rejected / 2, 2 * top.noise))

    def with_generators(self, new: Generators) -> "Ideal":
        system, observed, found = self.system, self.observed, new.polynomials
        if new.monomials.degree == 1 and new.unknowns + system.homogeneous > system.variables:
            # Linear equations become a change of coordinates. The other linear polynomials are the
            # principal axes of what is left.
            axes = np.linalg.qr(new.fit.spectrum.polynomials[:, 1:].T).Q[:, len(found) :]
            shift = np.linalg.lstsq(found[:, 1:], -found[:, 0])[0]
            system = PolynomialSystem.empty(
                system.to_data(shift), system.axes @ axes, system.scale, system.homogeneous
            )
            points = observed.points - shift
            across = points @ found[-FEWEST_AXES:, 1:].T if new.measures_noise else None
            observed = replace(observed, points=points @ axes, across_flat=across)
        elif new:
            system = replace(
                system,
                exponents=new.monomials.exponents,
                coefficients=np.vstack([new.monomials.padded(system.coefficients), found]),
                noise=max(system.noise, new.noise),
            )
        if new and new.fit.observed.is_made == observed.is_made:
            observed = replace(observed, trusted=new.fit.inliers)
            # Outliers can lie in the flat of a shape, but hardly on its curved equations.
            if system and system.noise < FLOAT_NOISE:
                # Rounding errors are uneven, so the fit may have set aside some true points.
                are_on = np.abs(system.values(observed.points)).max(axis=1) < FLOAT_NOISE
                observed = replace(observed, trusted=observed.trusted | are_on, vetted=True)
        return replace(self, system=system, observed=observed, by_degree=(*self.by_degree, new))

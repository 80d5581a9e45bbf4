"""The climb through the degrees, keeping in each the equations that are new."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np

from ...space.monomials import Monomials, count, up_to
from ...work import progress
from ..system import PolynomialSystem
from .confirmation import FLOAT_NOISE, LARGEST_NOISE, confirmed, slices_a_lattice
from .robust import Fit, Rows, held_out, robust_fit
from .spans import consequences, pivots
from .taubin import steepness, taubin

# Noise past this share of the radius may be a solid's thickness, so the dimension must agree.
_THIN = 0.04
# Limits on the doubtful equations whose coefficients are looked at.
_MOST_DOUBTFUL = 6
_DOUBTFUL_MONOMIALS = 130


@dataclass(frozen=True)
class Piece:
    """A mask of rows, their local dimension and noise, and whether those estimates are `sure`.

    `size` is how many points the piece has in the whole sample.
    """

    rows: np.ndarray
    size: int
    dimension: int
    noise: float
    sure: bool


@dataclass(frozen=True)
class Rung:
    """One degree: its fit, its new `polynomials`, and how many `follow` from lower degrees."""

    fit: Fit
    polynomials: np.ndarray
    follow: int
    columns: int

    @property
    def monomials(self) -> Monomials:
        return self.fit.spectrum.monomials

    @property
    def noise(self) -> float:
        return self.fit.noise(len(self.polynomials)) if len(self.polynomials) else 0.0

    @property
    def turned_down(self) -> float:
        """The distance of the best polynomial that is not an equation."""
        return self.fit.following(len(self.polynomials))

    @property
    def points_needed(self) -> int | None:
        """None if there were enough points to settle this degree."""
        size = len(self.fit.close)
        if len(self.polynomials) or size - held_out(size, self.columns) >= self.columns:
            return None
        return self.columns + max(6, self.columns // 8)


@dataclass
class Ladder:
    """The equations found so far.

    `system` holds those past the linear ones, and `rows` are in its coordinates. `dimensions`
    holds the zero set's dimension on each of `pieces`. With a `tolerance`, every polynomial
    within that distance, in the data's units, is an equation. `simple` tells whether a ladder's
    last equations have coefficients too simple to be an approximation's.
    """

    system: PolynomialSystem
    rows: Rows
    pieces: list[Piece]
    tolerance: float | None = None
    ceiling: float = LARGEST_NOISE
    simple: Callable[["Ladder"], bool] = lambda _: False
    rungs: list[Rung] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.dimensions = self._dimensions(self.system, self.rows.points)
        self._ideal = np.zeros((0, 1))

    def monomials_of(self, degree: int) -> int:
        return count(self.system.variables, degree, self.system.homogeneous)

    @property
    def sure(self) -> bool:
        """Whether the local dimension is sure on most of the sample."""
        sizes = np.array([piece.rows.sum() for piece in self.pieces])
        return bool(sizes[[piece.sure for piece in self.pieces]].sum() >= 0.8 * sizes.sum())

    def short_of(self) -> list[Piece]:
        """The pieces on which the zero set has more dimensions than the sample."""
        pairs = zip(self.pieces, self.dimensions, strict=True)
        return [piece for piece, dimension in pairs if dimension > piece.dimension]

    def climb(self) -> Rung:
        """Try the next degree."""
        degree, homogeneous = len(self.rungs) + 1, self.system.homogeneous
        monomials = up_to(self.system.variables, degree)
        error = max((r.noise / r.turned_down for r in self.rungs[1:] if r.noise), default=0.0)
        following = consequences(monomials, self._ideal, homogeneous, error / 10)
        # Modulo the consequences, every polynomial is one in the remaining monomials.
        (columns,) = np.nonzero(monomials.degrees >= degree * homogeneous)
        columns = np.setdiff1d(columns, pivots(following, columns[columns > 0][::-1], 0.3))
        rung = self.attempt(monomials, columns, len(following))
        if degree > 1:
            self._ideal = np.vstack([following, rung.polynomials])
        return rung

    def attempt(self, monomials: Monomials, columns: np.ndarray, follow: int = 0) -> Rung:
        """Look for equations in the monomials at the places `columns`."""
        fit = robust_fit(monomials, columns, self.rows)
        progress(0)

        def extended(found: int) -> Ladder:
            return self._extended(Rung(fit, _refined(fit, found), follow, len(columns)))

        def simple(found: int) -> bool:
            few = found <= _MOST_DOUBTFUL and len(monomials) <= _DOUBTFUL_MONOMIALS
            return few and self.simple(extended(found))

        if self.tolerance is None:
            previous = self.rungs[-1].turned_down if self.rungs else np.inf
            found = confirmed(fit, previous, self.ceiling, simple)
        else:
            found = _within(fit, len(columns), self.tolerance / self.system.scale)
        ladder = extended(found)
        if (
            found
            and self.tolerance is None
            and self._cuts_too_deep(ladder.rungs[-1], ladder.dimensions)
        ):
            ladder = extended(0)
        vars(self).update(vars(ladder))
        return self.rungs[-1]

    def _extended(self, rung: Rung) -> "Ladder":
        """A copy with one more rung."""
        ladder = copy(self)
        ladder.rungs = [*self.rungs, rung]
        ladder.system, points = self._with(rung)
        if points is not self.rows.points:
            ladder.rows = replace(self.rows, points=points)
        if len(rung.polynomials):
            ladder.rows = replace(ladder.rows, trusted=rung.fit.close)
            ladder.dimensions = self._dimensions(ladder.system, points)
        return ladder

    def _with(self, rung: Rung) -> tuple[PolynomialSystem, np.ndarray]:
        """The system with this rung's equations, and the rows in its coordinates."""
        system, found, monomials = self.system, rung.polynomials, rung.monomials
        if monomials.degree == 1 and rung.columns + system.homogeneous > system.variables:
            # The other linear polynomials are the principal axes of what is left.
            turn = np.linalg.qr(rung.fit.spectrum.polynomials[:, 1:].T)[0][:, len(found) :]
            shift = np.linalg.lstsq(found[:, 1:], -found[:, 0])[0]
            flat = replace(
                system,
                exponents=np.zeros((1, turn.shape[1]), int),
                centre=system.to_data(shift),
                axes=system.axes @ turn,
            )
            return flat, (self.rows.points - shift) @ turn
        if len(found):
            system = replace(
                system,
                exponents=monomials.exponents,
                coefficients=np.vstack([monomials.padded(system.coefficients), found]),
                noise=max(system.noise, rung.noise),
            )
        return system, self.rows.points

    def _dimensions(self, system: PolynomialSystem, points: np.ndarray) -> list[int]:
        return [system.dimension_at(points[piece.rows]) for piece in self.pieces]

    def _cuts_too_deep(self, rung: Rung, dimensions: list[int]) -> bool:
        """Whether the equations only slice up a sample that has more dimensions than they allow."""
        main = self.pieces[0]
        # What passes for noise may be detail, as in small ovals set round a circle.
        measured = max(piece.noise for piece in self.pieces)
        finer = rung.noise * self.system.scale > 4 * measured
        # High degrees follow any smooth shape roughly, so they must come as close as the noise.
        rough = rung.monomials.degree > 2 and measured > 0 and rung.noise > _THIN / 10
        if main.sure and finer and (rough or rung.noise > _THIN / 2):
            return True
        below, degree = dimensions[0] < main.dimension, rung.monomials.degree
        # Enough polynomials pass through any few clusters.
        widths = [self.rows.points[piece.rows].std(axis=0).max() for piece in self.pieces]
        clusters = np.median(widths) < 3 * rung.noise
        if below and (dimensions[0] == 0 or clusters or (main.sure and rung.noise > _THIN)):
            return True
        suspect = (below and degree > 1) or (main.sure and degree > 2)
        return suspect and slices_a_lattice(rung.fit, len(rung.polynomials))


def _within(fit: Fit, columns: int, tolerance: float) -> int:
    """How many polynomials are within `tolerance`, if the held-out points agree."""
    found = int((fit.spectrum.distances <= tolerance).sum())
    # A point or a line must be left, and too few points fit anything.
    found = min(found, columns - 1 - (fit.spectrum.monomials.degree == 1))
    unconfirmed = found > 0 and fit.noise(found) > 3 * max(tolerance, fit.rows.rounding)
    return 0 if unconfirmed else max(found, 0)


def _refined(fit: Fit, found: int) -> np.ndarray:
    """The first polynomials, fitted again with every point counting by its distance."""
    monomials, polynomials = fit.spectrum.monomials, fit.spectrum.polynomials[:found]
    if not found or monomials.degree == 1 or fit.noise(found) < FLOAT_NOISE:
        return polynomials
    points = fit.rows.points[fit.fitted]
    table = monomials.at(points)
    # Weights taken at the noisy points themselves would bias the fit.
    none = np.zeros(monomials.variables), np.eye(monomials.variables), 1.0
    own = PolynomialSystem(monomials.exponents, polynomials, *none, noise=fit.noise(found))
    feet = points - np.clip(own.newton_step(points), -0.3, 0.3)
    table /= steepness(monomials, polynomials, monomials.at(feet))[:, None]
    (columns,) = np.nonzero(polynomials.any(axis=0))
    spectrum = taubin(monomials, columns, table, table[:1])
    polynomials = spectrum.polynomials[:found]
    if fit.rows.homogeneous:
        return polynomials
    # Under noise σ in every direction, Taubin's fit tends to f − σ²Δf/2, and not to f.
    drift = monomials.laplacians(polynomials) * spectrum.distances[:found, None] ** 2 / 2
    return polynomials + drift * polynomials.any(axis=0)

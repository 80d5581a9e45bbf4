"""Following the points of a variety in a linear slice, as the slice moves.

Paths run in complex projective space, as unit vectors, so none escapes to infinity. The corrector
is Gauss–Newton on all the equations at once, so surplus equations add no false component.
"""

from itertools import chain

import numpy as np
from numba import njit

from ..space.monomials import Monomials, from_exponents
from ..work import map_chunks
from .system import PolynomialSystem

_MOST_SOLVES = 1500
# Arithmetic that takes one core about 0.05 s, and the solves of a usual path.
_CHUNK_WORK, _USUAL_SOLVES = 50_000_000, 100


class Tracker:
    """The homogenised system. `work` counts the arithmetic done, and does not depend on timing."""

    def __init__(self, system: PolynomialSystem) -> None:
        self.homogeneous = system.homogeneous
        self.width = system.variables + (not system.homogeneous)
        self.work = 0
        terms = [from_exponents(row) for row in system.exponents.tolist()]
        degrees = ((system.coefficients != 0) * system.exponents.sum(axis=1)).max(axis=1)
        # The last variable fills each term up to its polynomial's degree.
        polynomials = [
            {
                terms[column] + (system.variables,) * (degree - len(terms[column])): row[column]
                for column in np.flatnonzero(row)
            }
            for row, degree in zip(system.coefficients, degrees.tolist(), strict=True)
        ]
        monomials = Monomials(self.width, chain.from_iterable(polynomials))
        table = np.zeros((len(system), len(monomials)))
        for row, polynomial in zip(table, polynomials, strict=True):
            row[[monomials.index[term] for term in polynomial]] = list(polynomial.values())
        slopes = monomials.derivatives(table / np.linalg.norm(table, axis=1, keepdims=True))
        used = np.flatnonzero(slopes.any(axis=(0, 1)))
        slopes = np.ascontiguousarray(slopes[:, :, used])
        recipe = np.c_[monomials.parent, monomials.factor][1 : monomials.below]
        self._tables = recipe, used, slopes, degrees.astype(float)
        solving = (len(system) + 12) * self.width**2
        self._solve_work = 400 + 3 * len(recipe) + slopes.size // 2 + solving
        self.path_work = _USUAL_SOLVES * self._solve_work

    def lift(self, local: np.ndarray) -> np.ndarray:
        """Local points of the system as complex unit vectors."""
        points = local if self.homogeneous else np.c_[local, np.ones(len(local))]
        return (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(complex)

    def move(self, points: np.ndarray, start: np.ndarray, end: np.ndarray) -> list[np.ndarray]:
        """Follow points from the slice `start`·x = 0, shared or one each, to `end`·x = 0.

        Returns their ends, and how far each is from solving every equation: inf if it failed.
        """
        ends, errors = points.copy(), np.full(len(points), np.inf)
        starts = np.broadcast_to(start, (len(points), *end.shape)).copy()

        def follow(chunk: slice) -> int:
            return _follow(ends[chunk], errors[chunk], starts[chunk], end.copy(), *self._tables)

        solves = map_chunks(follow, len(points), _CHUNK_WORK // self.path_work)
        self.work += sum(solves) * self._solve_work
        return [ends, errors]


@njit(nogil=True, cache=True)
def _follow(
    points: np.ndarray,
    errors: np.ndarray,
    starts: np.ndarray,
    end: np.ndarray,
    recipe: np.ndarray,
    used: np.ndarray,
    slopes: np.ndarray,
    degrees: np.ndarray,
) -> int:
    """Move `points` in place, by a second-order predictor, and count the linear solves.

    Row m of `recipe` makes monomial m + 1 from an earlier one and a variable. `slopes[k, j]` holds
    the coefficients of ∂fₖ/∂xⱼ on the monomials `used`.
    """
    width, equations = points.shape[1], len(degrees)
    # Each row is a linear condition on a step, then what the correction and the velocity must give.
    rows = np.zeros((equations + len(end) + 1, width + 2), np.complex128)
    normal = np.zeros((width + 2, width + 2), np.complex128)
    table = np.ones(len(recipe) + 1, np.complex128)
    parts = np.zeros((2, len(used)))
    state = np.zeros((3, width), np.complex128)
    trial, velocity, bend = state[0], state[1], state[2]
    total = 0
    for path in range(len(points)):
        point, start = points[path], starts[path]
        time, step, solves = 0.0, 0.0, 0
        while solves < _MOST_SOLVES:
            reached = min(time + step, 1.0)
            step = reached - time
            for j in range(width):
                trial[j] = point[j] + step * (velocity[j] + step * bend[j])
            first, last, error, good = 0.0, 0.0, 0.0, False
            for attempt in range(12):
                _linearise(trial, recipe, used, slopes, degrees, table, parts, rows)
                _add_slice(trial, start, end, reached, rows, equations)
                error = _solve(rows, normal)
                solves += 1
                # Inconsistent equations also pull along the point's own line, which is no move.
                size, along = 0.0, 0j
                for j in range(width):
                    along += trial[j].conjugate() * normal[j, width]
                for j in range(width):
                    change = normal[j, width] - along * trial[j]
                    trial[j] -= change
                    size += change.real**2 + change.imag**2
                size = size**0.5
                if attempt == 0:
                    first = size
                # Only a fast contraction shows that this is still the same path.
                allowed = 0.03 if attempt == 0 else (0.1 if attempt == 1 else 0.5) * last
                if not (error < np.inf and size < allowed):
                    # Corrections also stop shrinking when they are down at rounding error.
                    good = error < np.inf and attempt > 1 and last < 1e-8
                    break
                last = size
                if size < (1e-12 if reached == 1 else 1e-5 if attempt else 1e-9):
                    good = True
                    break
            if not good:
                step /= 3
                if step < 1e-10:
                    break
                continue
            speed = 0.0
            for j in range(width):
                point[j] = trial[j]
                bend[j] = (normal[j, width + 1] - velocity[j]) / (2 * step) if step else 0
                velocity[j] = normal[j, width + 1]
                speed += velocity[j].real ** 2 + velocity[j].imag ** 2
            time = reached
            if time == 1:
                errors[path] = error
                break
            # The predictor's error, which the first correction measures, grows as the step cubed.
            step = step * min(2.0, (1e-3 / (first + 1e-12)) ** (1 / 3)) if step else 0.05
            step = min(step, 0.2 / (speed**0.5 + 1e-12))
        total += solves
    return total


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _linearise(
    point: np.ndarray,
    recipe: np.ndarray,
    used: np.ndarray,
    slopes: np.ndarray,
    degrees: np.ndarray,
    table: np.ndarray,
    parts: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Normalise the point, and fill the first rows with the Jacobian and the values there."""
    width, size = len(point), 0.0
    for j in range(width):
        size += point[j].real ** 2 + point[j].imag ** 2
    for j in range(width):
        point[j] *= size**-0.5
    for m in range(len(recipe)):
        table[m + 1] = table[recipe[m, 0]] * point[recipe[m, 1]]
    for m in range(len(used)):
        parts[0, m], parts[1, m] = table[used[m]].real, table[used[m]].imag
    size = 1e-300
    for k in range(len(degrees)):
        value = 0j
        for j in range(width):
            real, imaginary = 0.0, 0.0
            for m in range(len(used)):
                real += slopes[k, j, m] * parts[0, m]
                imaginary += slopes[k, j, m] * parts[1, m]
            rows[k, j] = complex(real, imaginary)
            value += rows[k, j] * point[j]
            size += real**2 + imaginary**2
        # Euler's identity: x·∇f = f·degree.
        rows[k, width] = value * (1 / degrees[k])
    size = (len(degrees) / size) ** 0.5
    for k in range(len(degrees)):
        for j in range(width + 1):
            rows[k, j] *= size


@njit(nogil=True, cache=True)
def _add_slice(
    point: np.ndarray, start: np.ndarray, end: np.ndarray, time: float, rows: np.ndarray, top: int
) -> None:
    """Fill the rows from `top` with the slice at this time, and with steps orthogonal to x."""
    width = len(point)
    for i in range(len(end)):
        value, drift = 0j, 0j
        for j in range(width):
            rows[top + i, j] = start[i, j] + time * (end[i, j] - start[i, j])
            value += rows[top + i, j] * point[j]
            drift += (start[i, j] - end[i, j]) * point[j]
        rows[top + i, width], rows[top + i, width + 1] = value, drift
    for j in range(width):
        rows[-1, j] = point[j].conjugate()


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _solve(rows: np.ndarray, normal: np.ndarray) -> float:
    """Least squares by the normal equations; the solutions are left in the last two columns.

    Returns the residual over the least pivot's root, or inf if the system is singular.
    """
    width = len(normal) - 2
    for i in range(width + 1):
        for j in range(i, width + 2):
            total = 0j
            for k in range(len(rows)):
                total += rows[k, i].conjugate() * rows[k, j]
            normal[i, j] = total
    least = 1.0
    for i in range(width):
        pivot = normal[i, i].real
        if not pivot > 1e-13:
            return np.inf
        least = min(least, pivot)
        for k in range(i + 1, width + 1):
            factor = normal[i, k].conjugate() * (1 / pivot)
            for j in range(k, width + 2):
                normal[k, j] -= factor * normal[i, j]
    for i in range(width - 1, -1, -1):
        for column in range(width, width + 2):
            total = normal[i, column]
            for j in range(i + 1, width):
                total -= normal[i, j] * normal[j, column]
            normal[i, column] = total * (1 / normal[i, i].real)
    return (max(normal[width, width].real, 0.0) / least) ** 0.5

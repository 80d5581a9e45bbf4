"""Federer's radius ‖u − v‖² / 2h over pairs of points, for the height h of u over Tᵥ.

It is the radius of the ball that touches at v and passes through u. On the unit sphere it is the
tangent of the ball's angular radius.
"""

import numpy as np
from numba import njit

from .arrays import in_chunks
from .limits import CHANCE, ROUNDING
from .sheets import Sheet

# In standard errors, the least height over a tangent space that counts; fits have long tails.
_LEAST_HEIGHT = 12


def tightest_pair(
    origins: Sheet, targets: np.ndarray, target_errors: np.ndarray, antipodal: bool
) -> tuple[float, int, int]:
    """The least radius, and the rows of the origin v and the target u that attain it."""
    radii, partners = least_radii(origins, targets, target_errors, antipodal)
    origin = int(radii.argmin())
    return float(radii[origin]), origin, int(partners[origin])


def least_radii(
    origins: Sheet, targets: np.ndarray, target_errors: np.ndarray, antipodal: bool
) -> list[np.ndarray]:
    """The least radius at each origin, and the target that attains it."""
    others = np.array(targets, order="C"), np.array(target_errors)

    def search(chunk: slice) -> tuple[np.ndarray, ...]:
        own = Sheet(*(np.array(each, order="C") for each in origins.part(chunk)))
        return _search(own, *others, antipodal)

    return in_chunks(search, len(origins.places), len(targets))


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _search(
    origins: Sheet,
    targets: np.ndarray,
    target_errors: np.ndarray,
    antipodal: bool,
) -> tuple[np.ndarray, np.ndarray]:
    places, tangents, place_errors, tangent_errors, _ = origins
    count, dimension, width = tangents.shape
    radii, partners, chord = np.empty(count), np.zeros(count, np.int64), np.empty(width)
    for v in range(count):
        least = np.inf
        for u in range(len(targets)):
            inner = square = 0.0
            for k in range(width if antipodal else 0):
                inner += places[v, k] * targets[u, k]
            for k in range(width):
                chord[k] = (-targets[u, k] if inner < 0 else targets[u, k]) - places[v, k]
                square += chord[k] ** 2
            # No ball through both points is narrower than their chord.
            if square >= (2 * least) ** 2:
                continue
            # On the sphere, this much of the chord points to its centre.
            flat = (square / 2) ** 2 if antipodal else 0.0
            for axis in range(dimension):
                along = 0.0
                for k in range(width):
                    along += tangents[v, axis, k] * chord[k]
                flat += along**2
            height = square * (1 - ROUNDING) - flat
            if square**2 >= (2 * least) ** 2 * height:
                continue
            variance = tangent_errors[v] ** 2 * flat + place_errors[v] ** 2 + target_errors[u] ** 2
            if height > _LEAST_HEIGHT**2 * variance:
                radius = square / (np.sqrt(height) - CHANCE * np.sqrt(variance)) / 2
                if radius < least:
                    least, partners[v] = radius, u
        radii[v] = least
    return radii, partners

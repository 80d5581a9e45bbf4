"""Local dimension by the tight-locality estimator."""

import numpy as np

from .pointwise import Nearest, pointwise_analysis, ratio

# A length below this share of the radius is left out: its logarithm would outweigh the rest.
_SHORTEST = 1e-4


def local_tle(near: Nearest) -> np.ndarray:
    """−1 / mean log s, over lengths s measured between all pairs of neighbours.

    Scale the neighbours' ball to radius 1. From a neighbour u towards another, v, or its mirror
    image −v, s is the radius at which a ball that grows from u into the whole ball reaches it: the
    positive root of (1 − ‖u‖²)s² + 2⟨u, u − v⟩s = ‖u − v‖². Each pair adds the mean of its two
    logarithms, and each neighbour adds that of its own distance.

    Amsaleg et al., *Intrinsic dimensionality estimation within tight localities* (2019).
    """
    lengths = near.distances / near.distances[:, -1:]
    offsets = near.offsets() / near.distances[:, -1:, None]
    gram = offsets @ offsets.mT.copy()
    own = (lengths * lengths)[:, :, None]

    def radius(products: np.ndarray) -> np.ndarray:
        squares, lead = np.abs(own + own.mT - 2 * products), own - products
        # This form of the root holds on the ball's rim too, where the equation is linear.
        return squares / np.maximum(lead + np.sqrt(lead * lead + squares * (1 - own)), 1e-12)

    direct, mirrored = radius(gram), radius(-gram)
    pairs = (np.minimum(direct, mirrored) >= _SHORTEST) & ~np.eye(lengths.shape[1], dtype=bool)
    single = lengths >= _SHORTEST
    total = np.log(np.where(pairs, direct * mirrored, 1)).sum(axis=(1, 2)) / 2
    total += np.log(np.where(single, lengths, 1)).sum(axis=1)
    return ratio(1, -total / (pairs.sum(axis=(1, 2)) + single.sum(axis=1)))


ANALYSIS = pointwise_analysis("Tight localities", local_tle, neighbors=20)

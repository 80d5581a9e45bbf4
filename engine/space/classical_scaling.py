"""Classical scaling: coordinates whose distances are the given ones, as nearly as can be."""

import numpy as np


def scaling_axes(squares: np.ndarray, to_origin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of the points' Gram matrix, largest first, and its eigenvectors as columns.

    `squares[..., i, j]` are squared distances between the points, and `to_origin[..., i]` those to
    the origin. A point's coordinates are its row of the vectors, times the roots of the values.
    """
    gram = (to_origin[..., :, None] + to_origin[..., None, :] - squares) / 2
    values, vectors = np.linalg.eigh(gram)
    return values[..., ::-1], vectors[..., ::-1]


def landmark_scaling(distances: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Coordinates from `distances[point, landmark]`, widest first; none if the landmarks coincide.

    `landmarks` are the landmarks' own rows. (de Silva and Tenenbaum.)
    """
    unit = distances[landmarks].max() or 1
    # Beyond this the squares would overflow.
    squares = np.minimum(distances / unit, 1e140) ** 2
    among = squares[landmarks]
    means = among.mean(axis=0)
    values, vectors = scaling_axes(among, means - means.mean() / 2)
    # Negative eigenvalues show how far the distances are from Euclidean ones. A positive one of
    # their size is no more than that error, unless it is a fair share of the largest.
    error = min(-0.2 * values[-1], 0.01 * values[0])
    kept = values > max(1e-10 * values[0], error)
    squares -= means
    squares -= squares.mean(axis=1, keepdims=True)
    return squares @ (signed(vectors[:, kept].T).T * (-unit / 2 / np.sqrt(values[kept])))


def signed(axes: np.ndarray) -> np.ndarray:
    """Each row with its largest entry positive, so that every machine gives the same axes."""
    return axes * np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))

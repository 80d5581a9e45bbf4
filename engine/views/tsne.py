"""t-SNE (van der Maaten and Hinton), by scikit-learn: a flat map that keeps neighbours together."""

import numpy as np
from scipy.sparse import csr_array

from ..errors import InputError
from ..space.neighbours import Neighbours
from ..space.repeats import unequal_rows
from ..space.spaces import Space
from ..space.subsample import some_rows
from ..work import isolated, stage
from .extension import extended

#: These take about ten seconds. The other rows are placed among them.
MOST_POINTS = 5000
#: With fewer, the perplexity that they allow is at most 1.
_FEWEST_POINTS = 5
#: The library's default.
_PERPLEXITY = 30
#: Half the library's default. With its automatic rate of learning, the map has settled by then.
_ITERATIONS = 500
#: Neighbours that the map puts further apart than this share of its width are in other clusters.
_TEAR = 0.05


def tsne(space: Space, start: np.ndarray) -> np.ndarray:
    """Two coordinates for each row. Starting from a linear view keeps the overall arrangement."""
    rows = unequal_rows(space)
    if len(rows) < _FEWEST_POINTS:
        raise InputError(f"t-SNE needs at least {_FEWEST_POINTS} distinct points.")
    rows = rows[some_rows(len(rows), MOST_POINTS)]
    with stage(0, 0.1, "Finding neighbours"):
        # The sample's own distances, so that this serves projective space and a matrix too.
        near = space.subset(rows).nearest(3 * _PERPLEXITY + 2)
    with stage(0.1, 0.9, "Arranging neighbours"):
        positions = isolated(_arranged, near, start[rows])
    with stage(0.9, 1, "Placing the other rows"):
        return extended(space, rows, positions, _TEAR * np.ptp(positions, axis=0).max())


def _arranged(near: Neighbours, start: np.ndarray) -> np.ndarray:
    from sklearn.manifold import TSNE

    size, count = near.indices.shape
    # The library works in single precision, and wants each point among its own neighbours.
    distances = np.c_[np.zeros(size), near.distances / np.median(near.distances)].clip(max=1e15)
    indices = np.c_[np.arange(size), near.indices]
    starts = np.arange(size + 1) * (count + 1)
    graph = csr_array((distances.ravel(), indices.ravel(), starts), (size, size))
    # Jitter parts the points that the linear view puts in one place, or on one line.
    start = start.clip(-2, 2) + np.random.default_rng(0).normal(0, 1e-3, start.shape)
    return TSNE(
        perplexity=min(_PERPLEXITY, (count - 1) / 3),
        metric="precomputed",
        init=(1e-4 * start / start.std()).astype(np.float32),
        max_iter=_ITERATIONS,
        angle=0.8,
        random_state=0,
    ).fit_transform(graph)

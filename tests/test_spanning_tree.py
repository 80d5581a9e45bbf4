import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from variscope.engine.space.spaces import Euclidean, GivenDistances, Projective
from variscope.engine.space.spanning_tree import spanning_tree


def prim_lengths(distances):
    outside, reach, lengths = np.arange(1, len(distances)), distances[0, 1:], []
    while len(outside):
        nearest = reach.argmin()
        lengths.append(reach[nearest])
        reach = np.delete(np.minimum(reach, distances[outside[nearest], outside]), nearest)
        outside = np.delete(outside, nearest)
    return np.sort(lengths)


def clusters(rng, columns):
    centres = rng.normal(size=(30, columns))
    return centres[rng.integers(30, size=900)] + 0.01 * rng.normal(size=(900, columns))


CLOUDS = {
    "two points": lambda rng: rng.normal(size=(2, 3)),
    "few points": lambda rng: rng.normal(size=(12, 3)),
    "square": lambda rng: rng.normal(size=(900, 2)),
    "clusters": lambda rng: clusters(rng, 3),
    "wide clusters": lambda rng: clusters(rng, 40),
    "far away": lambda rng: clusters(rng, 3) + 1e6,
    "lattice with repeats": lambda rng: rng.integers(1, 7, size=(900, 2)).astype(float),
    "dust": lambda rng: rng.integers(2, size=(900, 2, 12)) @ 3.0 ** -np.arange(12) + 0.1,
}


@pytest.mark.parametrize("name", CLOUDS)
@pytest.mark.parametrize("kind", [Euclidean, Projective, lambda p: GivenDistances(cdist(p, p))])
def test_tree_is_minimal_and_spans(name, kind):
    space = kind(CLOUDS[name](np.random.default_rng(0)))
    distances = space.distances()
    edges, lengths = spanning_tree(space)
    assert lengths == pytest.approx(prim_lengths(distances), rel=1e-7, abs=1e-14)
    assert lengths == pytest.approx(distances[*edges.T], rel=1e-7, abs=1e-14)
    graph = coo_array((np.ones(len(edges)), edges.T), shape=distances.shape)
    assert connected_components(graph)[0] == 1


def test_one_point_has_no_edges():
    edges, lengths = spanning_tree(Euclidean(np.zeros((1, 2))))
    assert edges.shape == (0, 2) and lengths.shape == (0,)

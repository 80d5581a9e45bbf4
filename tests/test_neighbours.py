import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from variscope.engine import work
from variscope.engine.space.neighbours import Index
from variscope.engine.space.spaces import Euclidean, GivenDistances, Projective

CHANGES = {
    "plain": lambda x: x,
    "offset": lambda x: x + 1e9,
    "tiny units": lambda x: x * 1e-120,
    "huge units": lambda x: x * 1e120,
    "lattice": np.round,
    "repeated rows": lambda x: np.repeat(x[:7], 200, axis=0),
    "one repeated row": lambda x: np.vstack([x, np.tile(x[0], (2000, 1))]),
    "nearly repeated rows": lambda x: np.vstack([x, x + 1e-9, x - 3e-9]),
    "far outlier": lambda x: np.vstack([x[:1] * 1e100, x]),
    "far clusters": lambda x: np.vstack([x, x + 1e7]),
    "constant columns": lambda x: np.c_[x, np.ones((len(x), 3))],
    "column order": np.asfortranarray,
}


def assert_exact(points, origins, count):
    indices, distances = Index(points).query(origins, count)
    every = cdist(origins, points)
    np.testing.assert_allclose(distances, np.sort(every)[:, :count], rtol=1e-12)
    np.testing.assert_allclose(np.take_along_axis(every, indices, 1), distances, rtol=1e-12)
    assert (np.diff(np.sort(indices)) > 0).all()


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("width", [1, 3, 10, 120])
def test_search_is_exact(change, width):
    points = CHANGES[change](np.random.default_rng(width).normal(size=(900, width)))
    for count in 1, 9, 150:
        assert_exact(points, points[::30], count)


@pytest.mark.parametrize("size", [1, 2, 63, 64, 65, 128, 129, 200, 700])
@pytest.mark.parametrize("width", [2, 60])
def test_every_point_can_be_asked_for_from_anywhere(size, width):
    random = np.random.default_rng(size)
    points = random.normal(size=(size, width))
    origins = random.normal(size=(4, width)) * [[1], [10], [1e8], [1e60]]
    assert_exact(points, origins, size)
    assert sorted(Index(points).order) == list(range(size))


def test_no_queries():
    assert Index(np.eye(5)).query(np.empty((0, 5)), 3).indices.shape == (0, 3)


def test_a_repeated_row_is_not_its_own_neighbour():
    indices, distances = Euclidean(np.repeat(np.eye(3), 100, axis=0)).nearest(5)
    assert (indices != np.arange(300)[:, None]).all()
    assert not distances.any()


@pytest.mark.parametrize("kind", [Euclidean, Projective])
def test_nearest_rows_to_other_points_and_to_landmarks(kind):
    random = np.random.default_rng(0)
    space, origins = kind(random.normal(size=(300, 3))), kind.place(random.normal(size=(400, 3)))
    every = space.between(origins, space.coordinates)
    np.testing.assert_array_equal(space.nearest_to(origins, 999).indices, every.argsort())
    assert space.nearest_to(origins[:0], 2).distances.shape == (0, 2)
    landmarks, matrix = np.arange(5, 300, 7), space.distances()
    for each in space, GivenDistances(matrix):
        np.testing.assert_array_equal(each.nearest_among(landmarks), matrix[landmarks].argmin(0))


def test_a_thread_paused_in_its_progress_holds_up_no_other():
    points = np.random.default_rng(0).normal(size=(1500, 3))
    space, paused, resume = Euclidean(points), threading.Event(), threading.Event()

    class Pausing(work.Monitor):
        def progress(self, fraction, message):
            if fraction > 0:
                paused.set()
                assert resume.wait(20)

    def slowly():
        with work.monitored(Pausing()):
            return space.diameter

    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(slowly)
        assert paused.wait(20)
        diameter = space.diameter
        resume.set()
        assert diameter == slow.result() == cdist(points, points).max()

"""Betti numbers of noisy and awkward samples, the p-values behind them, and the finding's words."""

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

from variscope import Cloud, analyse, barcode, cycle
from variscope.engine.space.spaces import Euclidean
from variscope.engine.topology.background import background_of


def ring(turns):
    return np.c_[np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)]


def buried(random, points, width, noise):
    padded = np.pad(points, ((0, 0), (0, width - points.shape[1])))
    return padded + noise * random.normal(size=padded.shape)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_a_buried_ring_has_its_loop_and_a_buried_arc_has_none(random):
    whole = buried(random, ring(random.random(800)), 50, 0.25)
    found = barcode(whole, prepare=False)
    assert found.betti[:2] == [1, 1] and found.treatment.startswith("On 2 principal axes")
    arc = barcode(buried(random, 1.5 * ring(0.7 * random.random(800)), 50, 0.2))
    assert arc.betti[:2] == [1, 0] and arc.p_values[1].min() > 0.05


def test_clutter_is_left_out_unless_a_complex_is_named(random):
    points = np.r_[
        buried(random, ring(random.random(600)), 2, 0.04), random.uniform(-1.6, 1.6, (400, 2))
    ]
    found, plain = barcode(points), barcode(points, complex="alpha")
    assert found.betti[:2] == [1, 1] and "background" in found.treatment
    assert np.isin(np.arange(600), found.landmarks).mean() > 0.9
    assert plain.treatment == "" and len(plain.outliers) <= 100


def test_near_repeats_are_one_point(random):
    points = buried(random, np.repeat(ring(random.random(150)), 8, axis=0), 2, 1e-7)
    found = barcode(points)
    assert found.betti == [1, 1] and len(found.landmarks) == 150


def test_a_small_loop_counts_beside_a_large_one(random):
    points = np.r_[ring(random.random(200)), ring(random.random(200)) / 40 + [2, 0]]
    found = barcode(points, complex="alpha")
    (large_birth, _), (_, small_death) = found.bars[1][found.significant[1]]
    assert found.betti == [2, 2] and small_death < large_birth


def test_close_strands_stay_apart_and_keep_their_cycle_and_angle(random):
    turns = random.random(220)
    tube = ring(3 * turns)
    knot = np.c_[(2 + 0.6 * tube[:, :1]) * ring(2 * turns), 0.6 * tube[:, 1]]
    study = analyse(buried(random, knot, 3, 0.02))
    found = study.result("barcode")
    assert found.betti == [1, 1] and "made longer" in found.treatment
    assert len(np.unique((12 * turns[study.result("cycle", degree=1).rows]).astype(int))) == 12
    offsets = study.result("coordinates").angles * [1, -1] - 2 * np.pi * turns[:, None]
    assert np.abs(np.exp(1j * offsets).mean(axis=0)).max() > 0.95


def test_few_points_that_follow_one_another_in_many_coordinates(random):
    places = random.permutation(40)
    steps = (places[:, None] - np.arange(40) + 20) % 40 - 20
    points = buried(random, np.exp(-(steps**2.0)), 300, 0.005)
    assert barcode(points).betti == [1, 1]
    assert not any((barcode(points[places < 32]).betti or [])[1:])


def test_p_values_are_small_no_more_often_than_they_say(random):
    clouds = [make(size=(250, 2)) for make in (random.random, random.normal) for _ in range(40)]
    least = [barcode(c, 1, complex="alpha", landmarks=None).p_values[1].min() for c in clouds]
    assert np.mean(np.less(least, 0.05)) <= 0.05 < np.mean(np.less(least, 0.5))


def test_a_large_shapeless_cloud_is_read_from_some_of_its_rows(random):
    study = analyse(random.normal(size=(6000, 40)))
    found, finding = study.result("barcode"), study.findings["betti"]
    assert found.treatment == "4,000 rows drawn at random" and found.landmarks.max() > 4000
    assert finding.answer.startswith("one piece with no hole") and finding.sureness != "sure"


def test_drawn_and_projected_rows_keep_their_numbers(random):
    turns = random.random(4200)
    points = buried(random, ring(turns), 20, 0.1)
    rows = cycle(points, 1, prepare=False).rows
    assert np.diff(np.sort(turns[rows]), prepend=0, append=1).max() < 0.3


def test_tied_distances_make_no_false_pieces(random):
    """A dense core and sparse leaves, which all hang on edges as long as those of the core."""
    weights = np.zeros((90, 90))
    weights[:30, :30] = np.triu(random.choice([0.1, 1.0], (30, 30), p=[0.9, 0.1]), 1)
    weights[random.integers(30, size=60), np.arange(30, 90)] = 1
    distances = shortest_path(weights, directed=False)
    found = barcode(Cloud(distances, is_distance_matrix=True), 1, landmarks=None)
    assert found.significant[0].sum() == 1


def test_a_sample_that_is_too_small_says_how_many_points_it_needs(random):
    finding = analyse(random.normal(size=(12, 3))).findings["betti"]
    assert finding.value is None
    assert finding.remark == "At least 20 distinct points are needed, and there are 12."


def test_a_sparse_surface_beside_a_dense_curve_is_no_background(random):
    sphere = random.normal(size=(500, 3))
    sphere /= np.linalg.norm(sphere, axis=1, keepdims=True)
    space = Euclidean(np.r_[sphere, buried(random, ring(random.random(700)), 3, 0) + 3])
    dimension, no_suspects = np.repeat([2.0, 1.0], [500, 700]), np.zeros(1200, bool)
    assert not background_of(space, dimension, no_suspects).any()
